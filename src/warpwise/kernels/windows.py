"""DTW of a pattern against every window of a long series, as in the UCR Suite (Rakthanmanon et al., 2012).

Keogh's bound is taken for LANES neighbouring windows at once, straight from the series. The windows that pass wait in
a queue until they fill a group.
"""

import numpy as np

from warpwise.kernels import lanes
from warpwise.kernels.bounds import fill_tails, outside
from warpwise.kernels.dtw import channel_major
from warpwise.kernels.jit import FAR, Array, Flag, U, kernel, lean
from warpwise.kernels.lanes import LANES, Group
from warpwise.kernels.recursion import SLACK

TERMS = 8  # of the bound, between looks at whether any lane is still within the limit


@kernel
def _standardisers(channel: Array, places: int, m: int, means: Array, scales: Array) -> None:
    """Each window's mean, and the inverse of its standard deviation, which is 0 for a constant one.

    Running sums would carry the rounding of loud samples into a quiet window. So m windows at a time are summed
    outwards from the one sample that they share, and nothing is ever taken away.
    """
    sums, squares = np.empty(m), np.empty(m)
    for first in range(0, places, m):
        count, own = min(m, places - first), channel[first:]
        shared, total, square = own[m - 1], 0.0, 0.0
        for k in range(m - 1, -1, -1):
            total, square = total + (own[U(k)] - shared), square + (own[U(k)] - shared) ** 2
            sums[U(k)], squares[U(k)] = total, square
        total, square, later = 0.0, 0.0, own[m - 1 :]
        for k in range(count):
            total, square = total + (later[k] - shared), square + (later[k] - shared) ** 2
            sums[k], squares[k] = sums[k] + total, squares[k] + square
        own_means, own_scales = means[first:], scales[first:]
        for k in range(count):
            mean = sums[k] * (1 / m)
            variance = squares[k] * (1 / m) - mean * mean
            own_means[k], own_scales[k] = shared + mean, 1 / np.sqrt(variance) if variance > 0 else 0.0


@lean
def _bounds(
    y: Array, place: int, means: Array, scales: Array, envelope: Array, order: Array, limit: float, zeros: Array,
    out: Array,
) -> bool:  # fmt: skip
    """For the LANES windows from this place on. False, and perhaps unfinished, if all are over the limit."""
    out[:] = 0.0
    for first in range(0, len(order), TERMS):
        for c in range(len(y)):
            mean, scale = means[c, place:], scales[c, place:]
            for j in order[first : first + TERMS]:
                values, low, high = y[c, place + j :], envelope[0, j, c], envelope[1, j, c]
                for lane in range(LANES):
                    out[lane] += outside(None, (values[lane] - mean[lane]) * scale[lane], low, high)
        if not lanes.any_within(out, zeros, limit):
            return False
    return True


@lean
def _gather(y: Array, places: Array, means: Array, scales: Array, group: Group) -> None:
    for c in range(len(y)):
        laid = group.values[c]
        for lane in range(LANES):
            place = places[min(lane, len(places) - 1)]
            values, mean, scale = y[c, place:], means[c, place], scales[c, place]
            for k in range(group.lengths[0]):
                laid[U(k * LANES + lane)] = (values[k] - mean) * scale


@kernel
def window_sums(
    x: Array, series: Array, band: int, standardise: Flag, envelope: Array, order: Array, bin_width: int, least: Array
) -> Array:
    """The least sum for each window, or FAR if it is over the limit.

    `least` has the least sums of as many bins of places, and follows what is found. The largest of them is the limit.
    `order` lists the pattern's samples, those first that add most to the bound.
    """
    (m, channels), places = x.shape, len(series) - len(x) + 1
    y, sums = channel_major(series, np.bool_(False)), np.full(places, FAR)
    means, scales = np.zeros((channels, places + LANES)), np.ones((channels, places + LANES))
    for c in range(channels if standardise else 0):
        _standardisers(y[c], places, m, means[c], scales[c])
    group, queue, waiting = lanes.empty_group(m, channels), np.empty(2 * LANES, np.int64), 0
    bounds, found, zeros = np.empty(LANES), np.empty(LANES), np.zeros(LANES)
    limit, last_bin, slot = least.max() * SLACK, -1, 0
    for first in range(0, places, LANES):
        if _bounds(y, first, means, scales, envelope, order, limit, zeros, bounds):
            for lane in range(min(LANES, places - first)):
                queue[waiting] = first + lane
                waiting += bounds[lane] <= limit
        while waiting >= LANES or (waiting and first + LANES >= places):
            taken = queue[: min(waiting, LANES)]
            _gather(y, taken, means, scales, group)
            fill_tails(None, group, envelope)
            lanes.least_sums(None, x.T, group, band, limit, found)
            for lane, place in enumerate(taken):
                if found[lane] <= limit:
                    if place // bin_width != last_bin:
                        last_bin, slot = place // bin_width, int(least.argmax())
                    sums[place], least[slot] = found[lane], min(least[slot], found[lane])
                    limit = least.max() * SLACK
            waiting -= len(taken)
            for k in range(waiting):
                queue[k] = queue[k + LANES]
    return sums
