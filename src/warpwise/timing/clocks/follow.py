"""Following a map along the whole of two recordings, as it drifts and jumps.

With the relation known, each block of y is correlated with x at thousands of lags around the map. The best path through
those may drift cheaply, and jumps at a price.
"""

from functools import cached_property

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from warpwise.core.arrays import runs
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.lags import best_lags
from warpwise.timing.clocks.pair import Hint, Level
from warpwise.timing.clocks.scan import block_scores
from warpwise.timing.judge.relation import Mixtures, information, mixtures_of
from warpwise.timing.judge.rivals import DISTINCT, QUIET, STRIPE
from warpwise.timing.judge.verdict import BEYOND_DOUBT, STEP_PRICE, STRAY

REACH = 1024  # lags to each side
MOST_BLOCKS = 128
JUMP_PRICE = 13.0  # nats, for its place and its size
LONG_BLOCKS = 12
CLOSER = 1.25  # times the information, by which one fit is plainly closer than another


class Proposal:
    """Each stripe of y lies so many samples beyond a level's smooth map. It comes with its judgement."""

    def __init__(self, level: Level, lags: Array, hint: Hint) -> None:
        self.level, self.lags, self.judgement = level, lags, level.judged(lags, hint)

    @property
    def stretches(self) -> Array:
        """Those that it rests on, in samples of y."""
        return self.judgement.event[None] if self.judgement.one_event else self.judgement.stretches

    def lags_at(self, samples: Array) -> Array:
        return self.lags[np.minimum(samples // STRIPE, len(self.lags) - 1).astype(int)]

    def everywhere(self, times: Array) -> Array:
        """From seconds of y to seconds of x."""
        return self.level.base(times + self.level.step * self.lags_at((times / self.level.step).clip(0)))

    def __call__(self, times: Array) -> Array:
        """The same, but NaN where it is not confirmed."""
        confirmed = np.searchsorted(self.stretches.ravel(), times / self.level.step, "right") % 2 == 1
        return np.where(confirmed, self.everywhere(times), np.nan)

    @property
    def information(self) -> float:
        """How closely it fits on held-out data, in nats a sample."""
        return float(information(np.array([max(self.judgement.correlation, 0)])))

    @cached_property
    def _fitted(self) -> tuple[Mixtures, int]:
        """The relation, and a sample of y where it surely holds.

        In a rhythm, one relation can be made to fit both sides of a jump, though loosely. One half then fits closer.
        """
        level = self.level
        k = np.concatenate([np.arange(start, min(stop, len(level.y))) for start, stop in self.stretches])
        a, b = level.x.at_any_phase[(k + self.lags_at(k) - level.origin).clip(0, len(level.x) - 1)], level.y.features[k]
        parts = slice(None), slice(len(k) // 2), slice(len(k) // 2, None)
        fits = [mixtures_of(a[part], b[part]) for part in parts]
        best = int(np.argmax([information(fit.correlations) for fit in fits] / np.array([1, CLOSER, CLOSER])))
        return fits[best], int(np.percentile(k[parts[best]], 50, method="lower"))

    @property
    def correlation(self) -> float:
        return float(self._fitted[0].correlations[0])

    @cached_property
    def u(self) -> Array:
        """The mixtures of x's features that go with `v`, of y's."""
        return self.level.x.at_any_phase @ self._fitted[0].x_axes

    @cached_property
    def v(self) -> Array:
        return self.level.y.features @ self._fitted[0].y_axes

    def u_at(self, k: Array) -> Array:
        """Beside samples of y, and 0 beyond x's ends."""
        rows = k - self.level.origin
        return self.u[rows.clip(0, len(self.u) - 1)] * ((rows >= 0) & (rows < len(self.u)))[..., None]

    def agreement(self) -> Array:
        """Each stripe's correlation, up to a level that will do: the very best are often shared artefacts."""
        k = np.arange(len(self.v))
        u, v = self.u_at(k + self.lags_at(k)), self.v
        products, *energies = (np.add.reduceat(np.vecdot(*two), k[::STRIPE]) for two in ((u, v), (u, u), (v, v)))
        correlations = products / np.sqrt(np.prod(np.add(energies, STRIPE), axis=0))
        return np.minimum(correlations, correlations.max() / 4)

    def followed(self, hint: Hint) -> list["Proposal"]:
        """Of this one and the best paths near it, those that fit about as closely as any."""
        if self.judgement.evidence <= 0:  # A line that holds only up to a jump still has some.
            return [self]
        paths = [self._best_lags()] + (
            [self._lags_under_any_relation()] if self.judgement.evidence < BEYOND_DOUBT else []
        )
        found = [self, *(Proposal(self.level, lags, hint) for lags in paths if not np.array_equal(lags, self.lags))]
        closest = max(proposal.information for proposal in found if proposal.judgement.evidence > 0)
        return [proposal for proposal in found if CLOSER * proposal.information >= closest]

    def _lags_under_any_relation(self) -> Array:
        """Of a few long blocks, each at any relation of its own. A walker who turns round changes the relation."""
        level, stripes = self.level, -(-len(self.lags) // LONG_BLOCKS)
        size, reach = STRIPE * stripes, min(REACH, len(level.x))
        starts = np.arange(0, STRIPE * len(self.lags), size)
        y = np.pad(level.y.outline(), ((0, size + STRIPE), (0, 0)))
        scores = np.pad(block_scores(y, level.x.outline(), starts, size), ((0, 0), (1, 1)))
        lowest = self.lags[np.minimum(starts // STRIPE, len(self.lags) - 1)] - reach
        places = (starts + size + lowest - level.origin)[:, None] + np.arange(2 * reach + 1)
        scores = np.take_along_axis(scores, places.clip(0, scores.shape[1] - 1), axis=1)
        scores *= self._may_vote(size)[:, None]
        scores /= np.percentile(scores.max(1), 75) + TINY
        scores[min(self._fitted[1] // size, len(scores) - 1), np.abs(np.arange(-reach, reach + 1)) > DISTINCT] -= 3
        return best_lags(scores, lowest, 0.1, 1.0).repeat(stripes)[: len(self.lags)]

    def _best_lags(self) -> Array:
        judgement, reach = self.judgement, min(REACH, len(self.u) + len(self.v))
        stripes = max(judgement.block // STRIPE, -(-len(self.lags) // MOST_BLOCKS))
        size, lowest = stripes * STRIPE, self.lags[::stripes] - reach
        nats = self._correlations(size, lowest, 2 * reach + 1)
        nats /= np.float32(judgement.spacing * np.sqrt(judgement.block / size))
        weights = np.exp(np.maximum(nats - nats.max(1, keepdims=True), -30))
        scores = np.log(STRAY + weights / weights.mean(1, keepdims=True))
        scores /= np.float32(max(judgement.memory * judgement.block / size, 1))
        scores *= self._may_vote(size)[:, None]
        surest = min(self._fitted[1] // size, len(scores) - 1)
        scores[surest, np.abs(np.arange(-reach, reach + 1)) > DISTINCT] -= 2 * JUMP_PRICE
        return best_lags(scores, lowest, STEP_PRICE, JUMP_PRICE).repeat(stripes)[: len(self.lags)]

    def _may_vote(self, size: int) -> Array:
        """Which blocks lie within x. Others would jump to wherever a loop is repeated, merely to have a partner.

        But after a gap in y's times, its clock may have been set forward.
        """
        level, starts = self.level, np.arange(0, STRIPE * len(self.lags), size)
        rows = starts + size // 2 + self.lags_at(starts) - level.origin
        return ((rows >= 0) & (rows < len(level.x))) | (np.diff(runs(level.y.weights == 0)).max(initial=0) > size)

    def _correlations(self, size: int, lowest: Array, cells: int) -> Array:
        """(blocks, cells): each block's, at the lags from its lowest on."""
        length, blocks = next_fast_len(cells + size, True), len(lowest)
        v = np.pad(self.v, ((0, size), (0, 0)))[: blocks * size].T.reshape(-1, blocks, size)
        u = np.zeros((len(v), blocks, length), np.float32)
        for block, first in enumerate((size * np.arange(blocks) + lowest - self.level.origin).tolist()):
            low, high = (min(max(end, 0), len(self.u)) for end in (first, first + length))
            u[:, block, low - first : high - first] = self.u[low:high].T
        products = irfft((rfft(u) * rfft(v, length).conj()).sum(0), length)[:, :cells]
        running = np.cumsum(np.pad(np.square(u).sum(0), ((0, 0), (1, 0))), axis=1)
        u_energies = np.abs(running[:, size : size + cells] - running[:, :cells]) + np.float32(QUIET * size)
        v_energies = np.square(v).sum((0, 2))[:, None] + np.float32(QUIET * size)
        return _at_their_peaks(products / np.sqrt(u_energies * v_energies))


def evidence_of(proposal: Proposal) -> float:
    return proposal.judgement.evidence


def _at_their_peaks(correlations: Array) -> Array:
    """Each high peak raised to the top of its parabola, so that no lag wins by happening to fall on a whole sample."""
    left, middle, right = correlations[:, :-2], correlations[:, 1:-1], correlations[:, 2:]
    rows, cells = np.nonzero((middle > 0.7 * middle.max(1, keepdims=True)) & (middle > left) & (middle >= right))
    a, b, c = left[rows, cells], middle[rows, cells], right[rows, cells]
    correlations[rows, cells + 1] = b + np.square(a - c) / (8 * (2 * b - a - c))
    return correlations
