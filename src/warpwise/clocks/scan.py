"""Every offset at once: blocks of one series are cross-correlated with all of the other, and summed along lines."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from warpwise.core.arrays import MAD_TO_STD
from warpwise.core.signals import TINY
from warpwise.core.types import Array

BLOCKS, SHORTEST_BLOCK = 32, 48  # samples
MOST_DRIFT = 0.04
SMEAR = 2  # Samples by which a block may drift and still correlate. Lines are tried this far apart.
PIECE_BLOCKS, SHORTEST_PIECE = 8, 4096  # the length of a transform, in blocks and in samples
QUIET = 0.1  # Of the usual power. It keeps a quiet stretch from correlating by chance.
PEAK_WIDTH = 7  # Strides. Offsets any nearer are one line.
LEVELLED = 20_000  # places, from which a block's level is judged
PEAK_PERCENT = 98  # A block's level here is that of a repeating signal's wrong cycles.


class Line(NamedTuple):
    """Sample j of y lies at `offset + slope * j` in x."""

    offset: float
    slope: float

    def __call__(self, j: Array) -> Array:
        return self.offset + self.slope * j

    def inverse(self) -> "Line":
        return Line(-self.offset / self.slope, 1 / self.slope)

    def scaled(self, x_step: float, y_step: float) -> "Line":
        """From samples that are these steps long to those that the steps are counted in."""
        return Line(self.offset * x_step, self.slope * x_step / y_step)

    def moved(self, x_origin: float, y_origin: float) -> "Line":
        """With the samples counted from these."""
        return Line(self.offset + self.slope * y_origin - x_origin, self.slope)

    def ends(self, n: int, m: int) -> tuple[int, int]:
        """The first and the last sample of y that lie within x."""
        first, last = self.inverse()(np.array([0, n - 1]))
        return max(int(np.ceil(first)), 0), min(int(np.floor(last)), m - 1)

    def overlap(self, n: int, m: int) -> Array:
        first, last = self.ends(n, m)
        return np.arange(first, last + 1)


class Scan(NamedTuple):
    lines: list[Line]  # the likeliest first
    prominence: float  # of the first, in robust deviations of all


def tolerated_drift(length: int) -> float:
    return min(MOST_DRIFT, 2 * SMEAR / _block_size(length))


def scan(
    x: Array, y: Array, count: int, most_drift: float = MOST_DRIFT, near: tuple[Line, float] | None = None
) -> Scan:
    """About `count` lines, of slope near 1, along which flattened series depend on each other most.

    `near` is a line and a number of samples. The best lines within so many of it are given too.
    """
    if len(y) > len(x):
        lines, prominence = scan(y, x, count, most_drift, near and (near[0].inverse(), near[1]))
        return Scan([line.inverse() for line in lines], prominence)
    size = _block_size(len(y))
    starts = np.linspace(0, len(y) - size, -(-len(y) // size)).astype(int)
    scores = maximum_filter1d(block_scores(y, x, starts, size), SMEAR + 1, axis=1)[:, ::SMEAR]
    middles = starts + (size - len(y)) / 2
    most = int(min(tolerated_drift(len(y)), most_drift) * len(y) / SMEAR + 0.5)
    drifts = SMEAR / len(y) * np.arange(-most, most + 1)

    lines, prominence = [], 0.0
    # Against its median, a weak relation adds up over the blocks. Against its peaks, a long overlap earns nothing.
    for level in np.percentile(scores[:, :: scores.shape[1] // LEVELLED + 1], [50, PEAK_PERCENT], axis=1).astype(
        np.float32
    ):
        totals, best_drifts, margin = _along_lines(scores - level[:, None], middles, size, drifts)
        peaks = np.flatnonzero((totals == maximum_filter1d(totals, PEAK_WIDTH)) & (totals != 0))
        if not lines:
            spread = MAD_TO_STD * np.median(np.abs(totals - np.median(totals)))
            prominence = float((totals.max() - np.median(totals)) / (spread + TINY))
        peaks = peaks[np.argsort(-totals[peaks])]
        close = (
            peaks[np.abs((peaks - margin) * SMEAR - near[0](np.array(len(y) / 2))) <= near[1] + SMEAR] if near else []
        )
        for peak in (*peaks[: count // 2], *close[: count // 8]):
            slope = 1 + best_drifts[peak]
            lines.append(Line(float((peak - margin) * SMEAR - slope * len(y) / 2), float(slope)))
    return Scan(list(dict.fromkeys(lines)), prominence)


def block_scores(short: Array, long: Array, starts: Array, size: int) -> Array:
    """(blocks, places): each block's summed squared correlations with the long series there, which is linear SMI."""
    length = next_fast_len(min(len(long) + size, max(PIECE_BLOCKS * size, SHORTEST_PIECE)), True)
    hop = length - size + 1  # Overlap-save: many short transforms fit the cache, and one long one does not.
    padded = np.pad(long.T.astype(np.float32), ((0, 0), (0, -len(long) % hop + size - 1)))
    spectrum = rfft(np.lib.stride_tricks.sliding_window_view(padded, length, axis=1)[:, ::hop])
    energy = uniform_filter1d(np.square(long).sum(1), size, origin=-(size // 2), mode="constant")
    scores = np.zeros((len(starts), len(long)), np.float32)
    for row, start in zip(scores, starts):
        block = short[start : start + size] - short[start : start + size].mean(0)
        for channel in rfft(block.T.astype(np.float32), length).conj():
            products = irfft(channel * spectrum, length, overwrite_x=True)[..., :hop]
            row += np.einsum("cpk,cpk->pk", products, products).ravel()[: len(long)]
        row /= np.square(block).sum() + QUIET * block.size
    return scores / (np.abs(energy) + QUIET * long.shape[1]).astype(np.float32)


def _block_size(length: int) -> int:
    return min(max(length // BLOCKS, SHORTEST_BLOCK), length)


def _along_lines(scores: Array, middles: Array, size: int, drifts: Array) -> tuple[Array, Array, int]:
    """For each place of the short series' middle, from a margin before the start: the best sum and its drift."""
    margin = int((np.abs(middles).max() * (1 + MOST_DRIFT) + size) / SMEAR) + 2
    padded, count = np.pad(scores, ((0, 0), (2 * margin, 2 * margin))), scores.shape[1] + 2 * margin
    places = margin + np.rint((np.outer(1 + drifts, middles) - size / 2) / SMEAR).astype(int)
    best, best_drifts = np.full(count, -np.inf, np.float32), np.zeros(count)
    windows, blocks = np.lib.stride_tricks.sliding_window_view(padded, count, axis=1), np.arange(len(middles))
    for drift, own in zip(drifts, places):
        totals = windows[blocks, own].sum(0)
        best_drifts[totals > best] = drift
        np.maximum(best, totals, out=best)
    return best, best_drifts, margin
