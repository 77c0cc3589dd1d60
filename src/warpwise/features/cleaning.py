"""Samples that are a device's faults and not its signal: wild values, and dropouts that were written as zeros."""

from itertools import pairwise

import numpy as np

from warpwise.core.types import Array

ABRUPT = 4  # times a channel's large changes, or those just beside the change
RARE, RARE_SHARE = 8, 1e-3  # A channel's large change is its eighth largest, or this share down if that is further.
LONGEST_SPIKE = 2  # samples
SAMPLED = 1 << 15  # changes, from which a long recording's large ones are judged
AT_ONCE = 1 << 16  # values


def large_changes(sizes: Array) -> Array:
    """For each channel, the size of change that only a few exceed."""
    rank = min(max(RARE, round(RARE_SHARE * len(sizes))), (len(sizes) + 1) // 2)
    return np.partition(sizes, -rank, axis=0)[-rank]


def artefacts(values: Array) -> list[tuple[slice, Array]]:
    """The rows and the channels of each."""
    if len(values) < 2 * RARE:
        return []
    limits = _abrupt_changes(values)
    leaps = _leaps(values, limits)
    found = []
    for start, stop in pairwise([0, *leaps.tolist(), len(values)] if len(leaps) else []):
        if not values[start].any() and not values[start:stop].any():
            found.append((slice(start, stop), np.ones(values.shape[1], bool)))
        elif stop - start <= LONGEST_SPIKE:
            found.append((slice(start, stop), _is_spike(values, start, stop, limits)))
    return [(rows, channels) for rows, channels in found if channels.any()]


def _abrupt_changes(values: Array) -> Array:
    """For each channel, the least. One that hardly ever changes, such as a trigger's, has none."""
    stride = len(values) // SAMPLED + 1
    before, after = values[:-1:stride], values[1::stride]
    sizes = np.nan_to_num(np.abs(after - before))
    sizes[~before.any(1) | ~after.any(1)] = 0
    large = large_changes(sizes)
    return np.where(large > 0, ABRUPT * large, np.inf)


def _leaps(values: Array, limits: Array) -> Array:
    """The rows at which some channel has changed abruptly."""
    count = max(AT_ONCE // values.shape[1], 1)
    found = []
    for first in range(0, len(values) - 1, count):
        sizes = np.abs(np.diff(values[first : first + count + 1], axis=0))
        found.append(first + 1 + np.flatnonzero(sizes > limits) // values.shape[1])
    return np.unique(np.concatenate(found))


def _is_spike(values: Array, start: int, stop: int, limits: Array) -> Array:
    """Which channels leave their course for these rows alone. A clap does not, since it rings on."""
    around = np.r_[values[max(start - RARE, 0) : start], values[stop : stop + RARE]]
    low, high = np.fmin.reduce(around), np.fmax.reduce(around)
    beyond = np.maximum(values[start:stop].min(0) - high, low - values[start:stop].max(0))
    return beyond > np.maximum(limits, ABRUPT * (high - low))
