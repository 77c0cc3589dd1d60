"""Keogh's lower bound: every sample of y is matched, and costs at least its distance from x's envelope."""

import numpy as np

from warpwise.kernels.dtw import band_columns
from warpwise.kernels.jit import Array, inlined, kernel, lean, summing
from warpwise.kernels.lanes import LANES, Group
from warpwise.kernels.recursion import Rule, part, whole


@kernel
def envelope_of(x: Array, m: int, band: int) -> Array:
    """(2, m, channels): the least and greatest of x that each sample of a series of length m may be matched to.

    Every path has the two corners, so the ends are x's own.
    """
    bounds, (n, channels) = np.empty((2, m, x.shape[1])), x.shape
    queue = np.empty(n, np.int64)  # of the samples that no later one outdoes (Lemire, 2006)
    for c in range(channels):
        for side in range(2):
            sign, head, tail, entered = 2.0 * side - 1.0, 0, 0, 0
            for j in range(m):
                first, last = band_columns(j, m, n, band)
                while entered <= last:
                    while tail > head and sign * x[queue[tail - 1], c] <= sign * x[entered, c]:
                        tail -= 1
                    queue[tail], tail, entered = entered, tail + 1, entered + 1
                while queue[head] < first:
                    head += 1
                bounds[side, j, c] = x[queue[head], c]
            bounds[side, 0, c], bounds[side, m - 1, c] = x[0, c], x[n - 1, c]
    return bounds


@inlined
def outside(rule: Rule | None, value: float, low: float, high: float) -> float:
    """What one channel of a sample adds to its cost, at the least."""
    return part(rule, value - min(max(value, low), high))


@summing
def lower_bound(rule: Rule | None, y: Array, low: Array, high: Array, channels: int) -> float:
    """The series and its envelope are flat, sample after sample."""
    bound = 0.0
    if rule is not None:  # noqa: SIM102  As in `one_by_one`.
        if rule.root is not None and channels > 1:
            for first in range(0, len(y), channels):
                parts = 0.0
                for k in range(first, first + channels):
                    parts += outside(rule, y[k], low[k], high[k])
                bound += whole(rule, parts)
            return bound
    for k in range(len(y)):
        bound += whole(rule, outside(rule, y[k], low[k], high[k]))
    return bound


@lean
def fill_tails(rule: Rule | None, group: Group, envelope: Array) -> None:
    """The bound on what follows each column, for a group whose series are all as long as the envelope."""
    _, m, channels = envelope.shape
    group.tails[(m - 1) * LANES : m * LANES] = 0.0
    for j in range(m - 1, 0, -1):
        own, later = group.tails[(j - 1) * LANES :], group.tails[j * LANES :]
        for lane in range(LANES):
            own[lane] = 0.0
        for c in range(channels):
            values, low, high = group.values[c, j * LANES :], envelope[0, j, c], envelope[1, j, c]
            for lane in range(LANES):
                own[lane] += outside(rule, values[lane], low, high)
        for lane in range(LANES):
            own[lane] = whole(rule, own[lane]) + later[lane]
