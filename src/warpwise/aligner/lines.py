"""Starts for the rigid mode: every offset at once, by cross-correlating pieces of one series with all of the other."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from warpwise.aligner.features import Features
from warpwise.aligner.warp import Warp
from warpwise.core.signals import TINY, evened, smoothed
from warpwise.core.types import Array

DRIFT = 0.04  # The largest that is scanned. The beam finds larger ones.
PIECES = 24
LINES = 4
PIECE_SHARE, PIECE_SCALES = 1 / 6, (8, 48)  # A piece is this share of the shorter series, within these time scales.
COMPONENTS = 10
PEAK_WIDTH = 9  # Strides of half a time scale. Offsets any nearer are one line.
QUIET = 0.1  # Of the usual power. It keeps a quiet stretch from correlating by chance.


def likely_lines(x: Features, y: Features) -> list[Warp]:
    """The few straight warps along which the pieces' dependence adds up to most."""
    short, long = (y, x) if len(y) <= len(x) else (x, y)
    scale, size = (
        x.scale,
        int(min(max(len(short) * PIECE_SHARE, PIECE_SCALES[0] * x.scale), PIECE_SCALES[1] * x.scale, len(short))),
    )
    starts = np.linspace(0, len(short) - size, min(PIECES, -(-len(short) // size))).astype(int)
    stride = max(1, int(scale / 2))
    a, b = (
        evened(f.curved_context[:, :COMPONENTS] - smoothed(f.curved_context[:, :COMPONENTS], size / 3))
        for f in (short, long)
    )
    scores = maximum_filter1d(_dependence(a, b, starts, size), stride, axis=1)[:, ::stride]

    # An offset is the index in the long series of the middle of the short one, counted from -len(short).
    margin = len(short) // stride + 2
    padded, count = np.pad(scores, ((0, 0), (2 * margin, 2 * margin))), scores.shape[1] + 2 * margin
    drifts = np.linspace(-DRIFT, DRIFT, 2 * int(DRIFT * len(short) / scale) + 1) if DRIFT * len(short) >= scale else [0]
    best, best_drift = np.full(count, -np.inf), np.zeros(count)
    for drift in drifts:
        places = margin + np.rint(((starts + (size - len(short)) / 2) * (1 + drift) - size / 2) / stride).astype(int)
        total = sum(row[place : place + count] for row, place in zip(padded, places))
        best_drift[total > best] = drift
        best = np.maximum(best, total)

    peaks = np.flatnonzero(best == maximum_filter1d(best, PEAK_WIDTH))
    own, lines = np.array([0.0, len(short) - 1]), []
    for peak in peaks[np.argsort(-best[peaks])[:LINES]]:
        other = (peak - margin) * stride + (own - len(short) / 2) * (1 + best_drift[peak])
        lines.append(Warp.through(other, own) if short is y else Warp.through(own, other))
    return lines


def _dependence(short: Array, long: Array, starts: Array, size: int) -> Array:
    """(pieces, places): the summed squared correlations of each piece with the long series there, above the usual."""
    length = next_fast_len(len(long) + size, True)
    spectrum = rfft(long.T.astype(np.float32), length)
    energy = uniform_filter1d(np.square(long).sum(1), size, origin=-(size // 2))
    scores = np.zeros((len(starts), len(long)))
    for row, start in zip(scores, starts):
        piece = short[start : start + size] - short[start : start + size].mean(0)
        for channel in rfft(piece.T.astype(np.float32), length).conj():
            row += np.square(irfft(spectrum * channel, length)[:, : len(long)]).sum(0)
        row /= (energy + QUIET * energy.mean() + TINY) * (np.square(piece).sum() + QUIET * size * piece.shape[1])
    return scores - np.median(scores, axis=1, keepdims=True)
