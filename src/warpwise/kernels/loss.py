"""Soft-DTW (Cuturi and Blondel, 2017) of a batch of pairs: minus gamma times the log of the summed weight of all paths.

Its gradient at a cell's cost is the chance that the path visits that cell.
"""

import numpy as np

from warpwise.kernels import soft
from warpwise.kernels.dtw import channel_major
from warpwise.kernels.jit import Array, kernel, signed


@kernel
def _moved(series: Array, origin: Array) -> Array:
    """The channels from a nearby origin, which keeps their digits in products, and then a channel of ones."""
    moved = np.ones((len(series), series.shape[1] + 1))
    for i in range(len(series)):
        for c in range(series.shape[1]):
            moved[i, c] = series[i, c] - origin[c]
    return moved


@kernel
def _squared_lengths(series: Array) -> Array:
    return np.array([series[i] @ series[i] for i in range(len(series))])


@kernel
def _squares(x: Array, y: Array, room: Array) -> Array:
    """Of the distances between all samples, by one product of matrices."""
    squares, of_y = np.dot(x, y.T, room[: len(x) * len(y)].reshape(len(x), len(y))), _squared_lengths(y)
    for i, own in enumerate(_squared_lengths(x)):
        for j in range(len(y)):
            squares[i, j] = max(own + of_y[j] - 2 * squares[i, j], 0.0)
    return squares


@kernel
def _gradient(moved: Array, partners: Array, out: Array) -> None:
    """`partners` has each sample's visits times the other moved series, so its last channel counts the visits."""
    for i in range(len(moved)):
        for c in range(out.shape[1]):
            out[i, c] = 2 * (moved[i, c] * partners[i, -1] - partners[i, c])


@kernel
def _pair(x: Array, y: Array, nu: float, band: int, room: Array, x_gradient: Array, y_gradient: Array) -> float:
    n, m, nothing, forwards, backwards = len(x), len(y), np.empty((0, 0)), np.bool_(False), np.bool_(True)
    moved_x, moved_y, by_products = _moved(x, x[0]), _moved(y, x[0]), room.size > 0
    laid_x = channel_major(np.empty((n, 0)) if by_products else x, forwards)
    laid_y = channel_major(np.empty((m, 0)) if by_products else y, backwards)
    weight = nu, 0.0, _squares(x - x[0], y - x[0], room[0]) if by_products else nothing
    stride, first, stop = soft.plan(n, m, band)[0], signed(0), n + m - 1
    work, saved = soft.forward_room(n, m, band)
    soft.forward(laid_x, laid_y, weight, band, first, stop, stride, work, saved)
    value = -soft.log_total(work, n, m) / nu
    if not (len(x_gradient) or len(y_gradient)):
        return value

    if by_products:
        room[1, : n * m] = 0.0
        tallies = soft.Tallies(laid_y, nothing, laid_x, nothing, room[1, : n * m].reshape(n, m))
    else:
        of_x, of_y = channel_major(moved_x, forwards), channel_major(moved_y, backwards)
        by_row = np.zeros((len(of_y), n)) if len(x_gradient) else nothing
        by_column = np.zeros((len(of_x), m)) if len(y_gradient) else nothing
        tallies = soft.Tallies(of_y, by_row, of_x, by_column, nothing)
    shares, chances, rows = soft.backward_room(n, m, stride)
    soft.backward(laid_x, laid_y, weight, band, first, stop, stride, work, saved, shares, chances, rows, tallies)
    if len(x_gradient):
        _gradient(moved_x, tallies.dense @ moved_y if by_products else tallies.by_row.T, x_gradient)
    if len(y_gradient):
        _gradient(moved_y, tallies.dense.T @ moved_x if by_products else tallies.by_column.T[::-1], y_gradient)
    return value


@kernel
def soft_dtw(
    xs: Array, ys: Array, lengths: Array, nu: float, band: int, room: Array,
    values: Array, x_gradients: Array, y_gradients: Array,
) -> None:  # fmt: skip
    """The batches are (pairs, time, channels), and `lengths` (pairs, 2). nu is 1 / gamma.

    Gradients are zeros like the batches, or have no samples where they are not wanted. Unless it is empty, `room` holds
    a pair's costs and its visits as two matrices, and the work on the channels is left to BLAS.
    """
    for k in range(len(xs)):
        n, m = lengths[k]
        values[k] = _pair(xs[k, :n], ys[k, :m], nu, min(band, max(n, m)), room, x_gradients[k], y_gradients[k])
