"""The nearest series of a block, exactly: in the order of their lower bounds, until those pass the k-th least sum."""

import numpy as np

from warpwise.kernels import lanes
from warpwise.kernels.bounds import envelope_of, fill_tails, lower_bound
from warpwise.kernels.jit import Array, kernel
from warpwise.kernels.lanes import LANES
from warpwise.kernels.recursion import SLACK, Rule

TOO_FAR = -1.0


@kernel
def nearest(
    rule: Rule | None, x_values: Array, x_starts: Array, values: Array, starts: Array, band: int, rows: int, k: int,
    limits: Array,
) -> Array:  # fmt: skip
    """As `all_pairs`, but a sum above its query's limit, or above its k-th least, may be given as TOO_FAR."""
    count, channels, flat = len(starts) - 1, values.shape[1], values.reshape(-1)
    out, bounds, found = np.full((len(limits), count), TOO_FAR), np.empty(count), np.empty(LANES)
    longest = lanes.longest_of(starts, np.arange(count))
    group, even = lanes.empty_group(min(longest, lanes.WIDEST), channels), longest * count == len(values)
    for q in range(len(limits)):
        x, envelope = x_values[x_starts[q] : x_starts[q + 1]], np.empty((2, 0, channels))
        low = high = flat[:0]
        for member in range(count):
            start, stop = starts[member], starts[member + 1]
            if envelope.shape[1] != stop - start:
                envelope = envelope_of(x, stop - start, band)
                low, high = envelope[0].reshape(-1), envelope[1].reshape(-1)
            bounds[member] = lower_bound(rule, flat[start * channels : stop * channels], low, high, channels)
        order, best, limit = np.flatnonzero(bounds <= limits[q] * SLACK), np.full(k, limits[q]), limits[q] * SLACK
        order = order[np.argsort(bounds[order])]
        step = LANES if lanes.suits_lanes(rule, starts, order) else 1
        for first in range(0, len(order), step):
            members = order[first : first + step]
            while len(members) and bounds[members[-1]] > limit:
                members = members[:-1]
            if not len(members):
                break
            if len(members) >= lanes.FEWEST:
                lanes.gather(values, starts, members, group)
                if even:
                    fill_tails(rule, group, envelope)
                lanes.least_sums(rule, x.T, group, band, limit, found)
            else:
                lanes.one_by_one(rule, x, values, starts, members, band, limit, rows, found)
            for lane, member in enumerate(members):
                if found[lane] <= limit:
                    out[q, member], worst = found[lane], best.argmax()
                    best[worst] = min(best[worst], found[lane])
                    limit = best.max() * SLACK
    return out
