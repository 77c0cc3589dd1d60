"""Every offset at once: blocks of one series are cross-correlated with all of the other, and summed along lines."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from warpwise.core.arrays import MAD_TO_STD
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.lags import best_sums
from warpwise.timing.judge.rivals import DISTINCT, QUIET

SMEAR = 2  # samples by which a block may drift and still correlate
PIECE_BLOCKS, SHORTEST_PIECE = 8, 4096  # the length of a transform, in blocks and in samples
LEVELLED = 5000  # places, from which the usual score is judged


class Line(NamedTuple):
    """Time t of y lies at `offset + slope * t` in x."""

    offset: float
    slope: float

    def __call__(self, times: Array | float, /) -> Array:
        return self.offset + self.slope * np.asarray(times)

    def inverse(self) -> "Line":
        return Line(-self.offset / self.slope, 1 / self.slope)

    def scaled(self, x_step: float, y_step: float) -> "Line":
        """From samples that are these steps long to the units that the steps are counted in."""
        return Line(self.offset * x_step, self.slope * x_step / y_step)


class Peaks(NamedTuple):
    """Lines, the likeliest first."""

    offsets: Array
    slopes: Array
    heights: Array  # in robust deviations of all lines' scores

    def line(self, k: int) -> Line:
        return Line(float(self.offsets[k]), float(self.slopes[k]))


def scan(x: Array, y: Array, blocks: int, most_drift: float) -> Peaks:
    """The lines of slope near 1 along which prewhitened series depend on each other most.

    Few blocks find a weak relation, and many find one that drifts or changes.
    """
    if len(y) > len(x):
        offsets, slopes, heights = scan(y, x, blocks, most_drift)
        return Peaks(-offsets / slopes, 1 / slopes, heights)
    size = len(y) // blocks
    starts = np.linspace(0, len(y) - size, blocks).astype(int)
    scores = block_scores(y, x, starts, size)
    scores -= np.median(scores[:, size - 1 : len(x) : len(x) // LEVELLED + 1], axis=1, keepdims=True)
    most = int(min(2 * SMEAR / size, most_drift) * len(y) / SMEAR + 0.5) * (blocks > 1)
    drifts, middles = SMEAR / len(y) * np.arange(-most, most + 1), starts + (size - len(y)) / 2
    totals, best = _along_lines(scores, np.rint(starts + np.outer(drifts, middles)).astype(int), len(y) - size)

    peaks = np.flatnonzero(totals == maximum_filter1d(totals, 2 * DISTINCT + 1))
    peaks = peaks[np.argsort(-totals[peaks])]
    some = totals[len(y) // 2 : -len(y) // 2 : len(x) // LEVELLED + 1]
    heights = (totals[peaks] - np.median(some)) / (MAD_TO_STD * np.median(np.abs(some - np.median(some))) + TINY)
    drift = drifts[best[peaks]]
    return Peaks(peaks - (len(y) - 1) - drift * len(y) / 2, 1 + drift, heights)


def block_scores(short: Array, long: Array, starts: Array, size: int) -> Array:
    """(blocks, places): each block's summed squared correlations, or linear SMI, ending at each place of `long`."""
    places = len(long) + size - 1
    length = next_fast_len(min(places + size - 1, max(PIECE_BLOCKS * size, SHORTEST_PIECE)), True)
    hop = length - size + 1  # Overlap-save: many short transforms fit the cache, and one long one does not.
    padded = np.pad(long.T, ((0, 0), (size - 1, -places % hop + size - 1)))
    spectrum = rfft(sliding_window_view(padded, length, axis=1)[:, ::hop])
    scores = np.zeros((len(starts), places), np.float32)
    for row, start in zip(scores, starts):
        block = short[start : start + size]
        for channel in rfft(block.T, length).conj():
            products = irfft(channel * spectrum, length, overwrite_x=True)[..., :hop]
            row += np.einsum("cpk,cpk->pk", products, products).ravel()[:places]
        row /= np.square(block).sum() + QUIET * block.size
    energy = uniform_filter1d(np.square(padded).sum(0), size, origin=-(size // 2), mode="constant")[:places]
    return scores / (np.abs(energy) + np.float32(QUIET * long.shape[1]))


def _along_lines(scores: Array, starts: Array, room: int) -> tuple[Array, Array]:
    """For each place at which the short series may end: the best sum of its blocks' scores, and which drift gives it.

    `starts` has each block's start in the short series, as each drift moves it.
    """
    margin = room + int(np.abs(starts - starts[len(starts) // 2]).max())
    return best_sums(np.pad(scores, ((0, 0), (margin, margin))), starts + margin - room, scores.shape[1] + room)
