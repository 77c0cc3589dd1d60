"""Blocks of one recording, correlated with another at many lags, under the relation that a seed line shows."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from warpwise.clocks.fit import Pairing, pairing_of
from warpwise.clocks.scan import Line
from warpwise.clocks.signals import Signal
from warpwise.core.arrays import MAD_TO_STD, sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array

SMOOTHING = 0.8  # Samples. A narrower peak would fall between two lags.
WEAKEST = 0.5  # Of the first correlation. Each further mixture costs as much time, and tells little.
SHORTEST_BLOCK, MOST_BLOCKS, FEWEST_BLOCKS = 32, 1024, 6
STEADY_SUPPORT = 0.25  # Blocks are made long enough for their correlations to vary by this share of the usual one.
CHANCE = 8  # The usual correlation must also be this many times what chance gives a block.
MOMENT = 6  # A lone block's must be this many.
QUIET = 0.05  # Of the usual power. It keeps a quiet block from correlating by chance.
# Of the usual correlation. Less is hardly a vote for any lag, so that quiet blocks cannot outvote a few related ones.
SUPPORTED = 0.5
ROWS_A_CALL = 128


class Correlator:
    """u and v are the mixtures of x and y that go together, both on y's samples along the line."""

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

    @property
    def middles(self) -> Array:
        return self.starts + self.size / 2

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

    def scores(self, starts: Array, size: int, lowest: Array, cells: int) -> Array:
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


def _at_their_peaks(scores: Array) -> Array:
    """Each peak raised to the top of its parabola, so that no lag wins by happening to fall on a whole sample."""
    left, middle, right = scores[:, :-2], scores[:, 1:-1], scores[:, 2:]
    rows, cells = np.nonzero((middle > SUPPORTED / 2) & (middle > left) & (middle >= right))
    a, b, c = left[rows, cells], middle[rows, cells], right[rows, cells]
    scores[rows, cells + 1] = b + np.square(a - c) / (8 * (2 * b - a - c))
    return scores
