"""Soft-DTW (Cuturi and Blondel, 2017) of a batch of pairs: minus gamma times the log of the summed weight of all paths.

Its gradient at a cell's cost is the chance that the path visits that cell.
"""

import numpy as np

from warpwise.kernels import soft
from warpwise.kernels.dtw import channel_major
from warpwise.kernels.jit import Array, Flag, kernel, signed


@kernel
def _carried(series: Array, origin: Array, reverse: Flag) -> Array:
    """Laid out: ones, and then the channels. They are taken from a nearby origin, which keeps their digits."""
    carried = np.ones((len(series), series.shape[1] + 1))
    for i in range(len(series)):
        for c in range(series.shape[1]):
            carried[i, c + 1] = series[i, c] - origin[c]
    return channel_major(carried, reverse)


@kernel
def _gradient(own: Array, sums: Array, length: int, reverse: Flag, out: Array) -> None:
    """Twice the visits times each sample's difference from its partners."""
    for c in range(1, len(sums)):
        for k in range(length):
            out[length - 1 - k if reverse else k, c - 1] = 2 * (own[c, k] * sums[0, k] - sums[c, k])


@kernel
def soft_dtw(
    xs: Array, ys: Array, lengths: Array, nu: float, band: int, values: Array, x_gradients: Array, y_gradients: Array
) -> None:
    """The batches are (pairs, time, channels), and `lengths` (pairs, 2). nu is 1 / gamma.

    Gradients are zeros like the batches, or have no samples where they are not wanted.
    """
    forwards, backwards, weight = np.bool_(False), np.bool_(True), (nu, 0.0)
    for pair in range(len(xs)):
        n, m = lengths[pair]
        x, y, own_band = xs[pair, :n], ys[pair, :m], min(band, max(n, m))
        laid_x, laid_y = channel_major(x, forwards), channel_major(y, backwards)
        stride, first, stop = soft.plan(n, m, own_band)[0], signed(0), n + m - 1
        work, saved = soft.forward_room(n, m, own_band)
        soft.forward(laid_x, laid_y, weight, own_band, first, stop, stride, work, saved)
        values[pair] = -soft.log_total(work, n, m) / nu
        if x_gradients.size or y_gradients.size:
            of_x, of_y = _carried(x, x[0], forwards), _carried(y, x[0], backwards)
            by_row = np.zeros((len(of_y) if x_gradients.size else 0, n))
            by_column = np.zeros((len(of_x) if y_gradients.size else 0, m))
            tallies = soft.Tallies(of_y, by_row, of_x, by_column, np.empty((0, 0)))
            shares, chances, rows = soft.backward_room(n, m, stride)
            soft.backward(
                laid_x, laid_y, weight, own_band, first, stop, stride, work, saved, shares, chances, rows, tallies
            )
            _gradient(of_x, by_row, n, forwards, x_gradients[pair])
            _gradient(of_y, by_column, m, backwards, y_gradients[pair])
