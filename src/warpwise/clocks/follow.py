"""Following a line along the whole of two recordings, as it drifts and jumps.

With the relation known from the seed, each block of y is correlated with x at thousands of lags around the line. The
best path through those gives the segments between jumps. A stretch that finds nothing there is looked for in all of x.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d

from warpwise.clocks.fit import Pairing, pairing_of
from warpwise.clocks.scan import Line
from warpwise.clocks.search import DISTINCT, SIGNIFICANT
from warpwise.clocks.signals import Signal
from warpwise.clocks.significance import significance
from warpwise.core.arrays import MAD_TO_STD, runs, sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.lags import best_lags

SMOOTHING = 0.8  # Samples. A narrower peak would fall between two lags.
WEAKEST = 0.5  # Of the first correlation. Each further mixture costs as much time, and tells little.
REACH = 2048  # lags to each side
SHORTEST_BLOCK, MOST_BLOCKS, FEWEST_BLOCKS = 32, 1024, 6
STEADY_SUPPORT = 0.25  # Blocks are made long enough for their correlations to vary by this share of the usual one.
CHANCE = 8  # The usual correlation must also be this many times what chance gives a block.
MOMENT = 6  # A lone block's must be this many.
CRYSTAL = 3e-4  # A change of lag that so much drift explains, between two related moments, is no jump.
QUIET = 0.05  # Of the usual power. It keeps a quiet block from correlating by chance.
# In usual correlations of one block:
SUPPORTED = 0.5  # Less is hardly a vote for any lag, so that quiet blocks cannot outvote a few that are related.
STEP_PRICE, JUMP_PRICE = 0.3, 0.55
AS_GOOD = 0.75  # that a doubtful segment needs
NEAR = 8  # lags, and blocks for each lag more, that a path may drift
SOUGHT_BLOCKS, SEARCHES = 12, 24  # the blocks of a lost stretch that are looked for in all of x, and how often
RIVALS, JUDGED = 16, 8192  # lags, and samples, by which a segment is judged
NEARBY = 128  # lags
ROWS_A_CALL = 128


class Segment(NamedTuple):
    """Blocks between two jumps."""

    blocks: slice
    doubtful: bool = False  # whether another lag, such as the next cycle's, may be the right one


class Follower:
    """Sample k of y lies at `line(k + lag)` in x."""

    def __init__(self, x: Signal, y: Signal, line: Line, stretch: slice) -> None:
        self.x, self.y, self.line = x, y, line
        seeded = line.overlap(len(x), len(y))
        self.seeded = seeded = seeded[(seeded >= stretch.start) & (seeded < stretch.stop)]
        a, b = (own.usable(own.features, SMOOTHING) for own in (x, y))
        self.pairing: Pairing = pairing_of(sample_at(a, line(seeded)), b[seeded], WEAKEST)
        first, last = line.inverse()(np.array([0, len(x) - 1]))
        self.origin = int(np.ceil(first))  # the k of u's first sample
        self.u = sample_at(a @ self.pairing.x_axes, line(np.arange(self.origin, last + 1e-9)))
        self.v = b @ self.pairing.y_axes
        self.size, self.usual, self.steady = self._block_size(self.u_at(seeded), self.v[seeded])
        self.starts = np.arange(0, len(y) - self.size // 2, self.size)
        self.lags = np.zeros(len(self.starts), np.int64)

    @property
    def middles(self) -> Array:
        return self.starts + self.size / 2

    @property
    def places(self) -> Array:
        """Where each block's middle lies in x."""
        return self.line(self.middles + self.lags)

    @property
    def overlapping(self) -> Array:
        """Which blocks both devices saw."""
        inside = (self.places >= 0) & (self.places < len(self.x))
        return inside & (sample_at(self.x.seen, self.places) * sample_at(self.y.seen, self.middles) > SUPPORTED)

    def at_stated_rate(self) -> Line | None:
        """The line of slope 1 through the related moments, if they lie too close to show the seed's own slope."""
        products = np.add.reduceat(
            (self.u_at(self.seeded) * self.v[self.seeded]).sum(1), np.arange(0, len(self.seeded), self.size)
        )
        middles = self.seeded[:: self.size] + self.size / 2
        related = middles[products >= products.max() / 4]
        if (np.ptp(related) + self.size) * abs(self.line.slope - 1) > 1 or np.ptp(related) > len(self.seeded) / 2:
            return None
        return Line(float(self.line(related.mean()) - related.mean()), 1.0)

    def u_at(self, k: Array) -> Array:
        """Zero beyond x's ends."""
        k = k - self.origin
        return self.u[np.clip(k, 0, len(self.u) - 1)] * ((k >= 0) & (k < len(self.u)))[..., None]

    def _block_size(self, u: Array, v: Array) -> tuple[int, float, bool]:
        """The least at which blocks correlate steadily, their usual correlation, and whether there is such a size.

        If none does, only some moments are related, and they set both.
        """
        size = max(SHORTEST_BLOCK, len(self.v) // MOST_BLOCKS)
        moments: list[tuple[float, int, float]] = []
        while not moments or size * FEWEST_BLOCKS <= len(v):
            starts = np.arange(0, max(len(v) - size, 0) + 1, size)
            products, u_energy, v_energy = (
                np.add.reduceat((a * b).sum(1), starts) for a, b in ((u, v), (u, u), (v, v))
            )
            found = np.sort(products / self._norms(u_energy, v_energy, size)).clip(TINY)
            upper = found[len(found) // 3 :]  # The seed's line may itself hold only up to a jump.
            usual = float(np.median(upper))
            steady = MAD_TO_STD * np.median(np.abs(upper - usual)) < STEADY_SUPPORT * usual
            if steady and usual * np.sqrt(size) > CHANCE:
                return size, usual, True
            beyond = found[found >= min(MOMENT / np.sqrt(size), found[-1])]
            moments.append((found[-1] * size ** (1 / 3), size, float(np.median(beyond))))
            size *= 2
        return *max(moments)[1:], False

    @staticmethod
    def _norms(u_energy: Array, v_energy: Array, size: int) -> Array:
        return np.sqrt((np.abs(u_energy) + QUIET * size) * (v_energy + QUIET * size))

    def _scores(self, starts: Array, size: int, lowest: Array, cells: int) -> Array:
        """(blocks, cells): each block's correlation at the lags from its lowest on, over the usual one."""
        length = next_fast_len(cells + size, True)
        scores = np.empty((len(starts), cells), np.float32)
        for at in range(0, len(starts), ROWS_A_CALL):
            rows = slice(at, at + ROWS_A_CALL)
            k = starts[rows, None] + np.arange(size)
            v = (self.v[np.minimum(k, len(self.v) - 1)] * (k < len(self.v))[..., None]).astype(np.float32)
            u = self._windows(starts[rows] + lowest[rows], cells + size - 1)
            spectrum = (rfft(u, length) * rfft(v.transpose(2, 0, 1), length).conj()).sum(0)
            energy = np.cumsum(np.pad(np.square(u).sum(0), ((0, 0), (1, 0))), axis=1, dtype=np.float64)
            energy = (energy[:, size:] - energy[:, :-size]).astype(np.float32)
            norms = self._norms(energy, np.square(v).sum((1, 2))[:, None], size)
            scores[rows] = irfft(spectrum, length)[:, :cells] / (np.float32(self.usual) * norms)
        return _at_their_peaks(scores)

    def _windows(self, firsts: Array, length: int) -> Array:
        """(components, windows, length) of u."""
        windows = np.zeros((self.u.shape[1], len(firsts), length), np.float32)
        for row, first in enumerate((firsts - self.origin).tolist()):
            low, high = np.clip([first, first + length], 0, len(self.u))
            windows[:, row, low - first : high - first] = self.u[low:high].T
        return windows

    def segments(self) -> list[Segment]:
        """Sets each block's `lags`, its `support`, and whether it has `slipped`: it fits well, but at another lag."""
        reach = min(REACH, len(self.u))
        lowest = self.lags - reach
        scores = self._scores(self.starts, self.size, lowest, 2 * reach + 1)
        home = slice(*np.searchsorted(self.starts, [self.seeded[0] - self.size // 2, self.seeded[-1]]))
        tried: set[tuple[int, int]] = set()
        for _ in range(SEARCHES):
            self.lags = best_lags(scores, lowest, SUPPORTED, STEP_PRICE, JUMP_PRICE)
            self.support = scores[np.arange(len(scores)), self.lags - lowest]
            if (lost := self._lost_stretch(tried)) is None:
                break
            blocks, lag = lost
            lowest[blocks] = lag - reach
            scores[blocks] = self._scores(self.starts[blocks], self.size, lowest[blocks], 2 * reach + 1)
        borders = [0, *(np.flatnonzero(np.abs(np.diff(self.lags)) > 1) + 1).tolist(), len(self.lags)]
        parts = [slice(a, b) for a, b in pairwise(borders)]
        found = self._judged(parts, home, scores, lowest)
        for segment in () if self.steady else found:
            self._join_moments(segment.blocks, scores, lowest)
        cells = ((self.lags - lowest)[:, None] + np.arange(-NEARBY, NEARBY + 1)).clip(0, scores.shape[1] - 1)
        nearby = np.take_along_axis(scores, cells, axis=1).max(1)
        beyond_chance = nearby * self.usual * np.sqrt(self.size) > CHANCE
        self.slipped = (nearby > AS_GOOD) & (self.support < AS_GOOD * nearby) & beyond_chance & self.overlapping
        return found

    def _join_moments(self, part: slice, scores: Array, lowest: Array) -> None:
        """A lone moment, such as a second shake, cannot pay for the drift that leads to it. It needs only be in reach."""
        blocks = np.arange(part.start, part.stop)
        least = max(SUPPORTED, MOMENT / (self.usual * np.sqrt(self.size)))
        known = blocks[self.support[part] >= SUPPORTED].tolist()
        others = blocks[(self.support[part] < SUPPORTED) & (scores[part].max(1) >= least)]
        for block in others[np.argsort(-scores[others].max(1))] if known else ():
            nearest = min(known, key=lambda own: abs(own - block))
            lags = lowest[block] + np.arange(scores.shape[1])
            within = np.abs(lags - self.lags[nearest]) <= CRYSTAL * abs(block - nearest) * self.size + 1
            if (own := scores[block] * within).max() >= least:
                self.lags[block], self.support[block] = lags[own.argmax()], own.max()
                known.append(block)
        if known:
            self.lags[part] = np.rint(np.interp(blocks, sorted(known), self.lags[sorted(known)]))

    def _lost_stretch(self, tried: set[tuple[int, int]]) -> tuple[slice, int] | None:
        """A run of blocks without support, and the lag at which part of it is found between its neighbours."""
        supported = (self.support >= SUPPORTED) & (np.convolve(self.support, np.ones(3) / 3, "same") >= SUPPORTED)
        places = self.starts + self.lags
        for start, stop in sorted(runs(~supported).tolist(), key=lambda run: run[0] - run[1]):
            count = min(stop - start, SOUGHT_BLOCKS)
            low = places[start - 1] if start else self.origin
            high = places[stop] if stop < len(places) else self.origin + len(self.u)
            cells = int(high - low - count * self.size // 2)
            for first in dict.fromkeys(np.linspace(start, stop - count, 3).astype(int).tolist()):
                if count < FEWEST_BLOCKS or cells < self.size or (first, count) in tried or len(tried) >= SEARCHES:
                    continue
                tried.add((first, count))
                sought = self.starts[first : first + 1]
                (scores,) = self._scores(sought, count * self.size, low - sought, cells)
                lag = int(scores.argmax() + low - sought[0])
                if scores.max() >= SUPPORTED and abs(lag - self.lags[first]) > DISTINCT:
                    return slice(start, stop), lag
        return None

    def _judged(self, parts: list[slice], home: slice, scores: Array, lowest: Array) -> list[Segment]:
        """The seed's own segment stands. Going out from it, each other must earn its jump."""

        def at_home(part: slice) -> float:
            blocks = np.arange(max(part.start, home.start), min(part.stop, home.stop))
            return float((self.support[blocks] * (np.abs(self.lags[blocks]) <= DISTINCT)).sum())

        first = max(range(len(parts)), key=lambda k: at_home(parts[k]))
        if not at_home(parts[first]):  # Only a few moments are related, and the seed knows best.
            self.lags[:], self.support = 0, scores[np.arange(len(scores)), np.clip(-lowest, 0, scores.shape[1] - 1)]
            return [Segment(slice(0, len(self.lags)))]
        found = [Segment(parts[first])]
        for part in [*parts[first + 1 :], *reversed(parts[:first])]:
            later = part.start >= found[-1].blocks.stop
            near = found[-1] if later else found[0]
            neighbour = near.blocks.stop - 1 if later else near.blocks.start
            lags, support = self._unmoved(part, neighbour, scores, lowest)
            jump = abs(self.lags[part.start if later else part.stop - 1] - self.lags[neighbour])
            if self._is_drift(near.blocks, part):
                lags, support = self.lags[part], self.support[part]
            elif jump > 1 and (doubt := self._earns_its_jump(part, lags, support, scores, lowest)):
                found.insert(len(found) if later else 0, Segment(part, doubt == "doubtful"))
                continue
            self.lags[part], self.support[part] = lags, support
            joined = slice(min(near.blocks.start, part.start), max(near.blocks.stop, part.stop))
            found[-1 if later else 0] = near._replace(blocks=joined)
        return found

    def _is_drift(self, known: slice, part: slice) -> bool:
        ours, theirs = (np.flatnonzero(self.support[own] >= AS_GOOD) + own.start for own in (known, part))
        if not (len(ours) and len(theirs)):
            return False
        a, b = (ours[-1], theirs[0]) if part.start > known.start else (ours[0], theirs[-1])
        return bool(1 < abs(self.lags[a] - self.lags[b]) <= CRYSTAL * abs(a - b) * self.size)

    def _unmoved(self, part: slice, neighbour: int, scores: Array, lowest: Array) -> tuple[Array, Array]:
        """The lags and the support that the part would have with no jump from its neighbouring block."""
        blocks = np.arange(part.start, part.stop)
        rows = np.r_[neighbour, blocks if neighbour < part.start else blocks[::-1]]
        near = min(NEAR + len(blocks) // NEAR, REACH)
        cells = self.lags[neighbour] - lowest[rows, None] + np.arange(-near, near + 1)
        own = scores[rows[:, None], cells.clip(0, scores.shape[1] - 1)] * ((cells >= 0) & (cells < scores.shape[1]))
        own[0, near] = len(rows) + 1  # This holds the path to where it comes from.
        path = best_lags(own, np.zeros(len(rows), np.int64), SUPPORTED, STEP_PRICE, 1e9)
        order = np.argsort(rows[1:]) + 1
        return (self.lags[neighbour] + path - near)[order], own[np.arange(len(rows)), path][order]

    def _earns_its_jump(self, part: slice, lags: Array, support: Array, scores: Array, lowest: Array) -> str | None:
        """Either "sure", if it tells its cycle, or "doubtful", if it is only plain that the old lag fails."""
        places = self.starts[part] + lags - self.origin
        inside = (places >= 0) & (places + self.size <= len(self.u))
        inside &= np.maximum(self.support[part], support) >= SUPPORTED
        if not inside.any():
            return None
        own, old = self.support[part][inside].mean(), support[inside].mean()
        if np.median(np.abs(self.lags[part] - lags)) <= 1:  # It is so near that drifting gets there too.
            return "sure" if own > AS_GOOD and inside.sum() >= FEWEST_BLOCKS / 2 else None
        if old >= AS_GOOD and inside.sum() < FEWEST_BLOCKS:  # In a rhythm, a few blocks always fit better somewhere.
            return None
        if own > old and self._is_significant(part, scores, lowest):
            return "sure"
        fails = old < AS_GOOD * min(own, 1)
        return "doubtful" if inside.sum() >= FEWEST_BLOCKS / 2 and own > AS_GOOD and fails else None

    def _is_significant(self, part: slice, scores: Array, lowest: Array) -> bool:
        """On its best blocks in a row, against the other lags that they favour."""
        count = min(part.stop - part.start, max(JUDGED // self.size, 2))
        first = part.start + int(np.convolve(self.support[part], np.ones(count), "valid").argmax())
        blocks = np.arange(first, first + count)
        k = np.arange(self.starts[first], min(self.starts[blocks[-1]] + self.size, len(self.v)))
        slope, lag = (
            np.polyfit(self.starts[blocks] + self.size / 2 - k[0], self.lags[blocks], 1)
            if count > 2
            else (0, self.lags[first])
        )
        totals = scores[blocks[lowest[blocks] == lowest[first]]].sum(0)
        peaks = np.flatnonzero(totals == maximum_filter1d(totals, 2 * DISTINCT + 1))
        others = peaks[np.argsort(-totals[peaks])] + lowest[first] - self.lags[blocks].mean()
        others = others[np.abs(others) > DISTINCT + np.ptp(self.lags[blocks])][:RIVALS]
        line, *rivals = (Line(k[0] + lag + other - self.origin, 1 + slope) for other in (0, *others))
        if len(line.overlap(len(self.u), len(k))) < SHORTEST_BLOCK:
            return False
        return significance(self.u, self.v[k], line, rivals) >= SIGNIFICANT


def _at_their_peaks(scores: Array) -> Array:
    """Each peak raised to the top of its parabola, so that no lag wins by happening to fall on a whole sample."""
    left, middle, right = scores[:, :-2], scores[:, 1:-1], scores[:, 2:]
    rows, cells = np.nonzero((middle > SUPPORTED / 2) & (middle > left) & (middle >= right))
    a, b, c = left[rows, cells], middle[rows, cells], right[rows, cells]
    scores[rows, cells + 1] = b + np.square(a - c) / (8 * (2 * b - a - c))
    return scores
