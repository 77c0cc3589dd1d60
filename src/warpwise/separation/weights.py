"""How much each channel tells about timing, whatever its unit.

A channel counts by the inverse of what still differs between the trials once they are aligned. Any one channel can be
made to fit by a warp of its own, such as a switch that comes early or late. So each is judged under the others' timing.
"""

import numpy as np

from warpwise.core.arrays import channel_scales, sample_at
from warpwise.core.types import Array
from warpwise.elastic.sweep import Sweep
from warpwise.separation.centroid import medoids

JUDGED_TRIALS, JUDGED_SAMPLES = 12, 400
FOLDS = 4  # of the channels
CLOSEST = 0.01  # Of a channel's spread. No more than this is believed to agree.


def channel_weights(series: list[Array]) -> Array:
    """For trials of one size. They keep the trials' overall spread."""
    channels, spreads = series[0].shape[1], channel_scales(series)
    if channels == 1 or len(series) == 1:
        return np.ones(channels)
    stride = -(-max(map(len, series)) // JUDGED_SAMPLES)
    some = [own[::stride] / spreads for own in series[:: -(-len(series) // JUDGED_TRIALS)]]
    model, left = medoids(some)[0], np.empty(channels)
    for fold in range(min(channels, FOLDS)):
        out = np.arange(channels) % FOLDS == fold
        aligned = [sample_at(own[:, out], _timing(model[:, ~out], own[:, ~out])) for own in some]
        left[out] = np.sqrt(np.var(aligned, axis=0).mean(0) + CLOSEST**2)
    varies = np.any([np.ptp(own, axis=0) > 0 for own in some], axis=0)
    if not varies.any():
        return np.ones(channels)
    weights = 1 / (spreads * np.where(varies, left, 1))
    return weights * np.linalg.norm(spreads[varies]) / np.linalg.norm((weights * spreads)[varies])


def _timing(model: Array, series: Array) -> Array:
    i, j = Sweep(np.ascontiguousarray(model), np.ascontiguousarray(series), None).path().T
    return np.bincount(i, j) / np.bincount(i)
