"""Small operations on checked series, which are float64 arrays of (time, channels)."""

from collections.abc import Sequence

import numpy as np

from warpwise.core.types import Array

MAD_TO_STD = 1.4826  # A normal distribution's standard deviation, in median absolute deviations.


def standardised(series: Array) -> Array:
    """Each channel at mean 0 and standard deviation 1. A constant channel becomes 0."""
    centred = series - series[0]  # exact for a constant channel, unlike the mean
    centred -= centred.mean(0)
    spread = centred.std(0)
    return centred / np.where(spread > 0, spread, 1)


def channel_scales(series: Sequence[Array]) -> Array:
    """Each channel's standard deviation over a whole collection, or 1 where it has none."""
    count = sum(map(len, series))
    mean = series[0][0] + sum((s - series[0][0]).sum(0) for s in series) / count
    spread = np.sqrt(sum(np.square(s - mean).sum(0) for s in series) / count)
    return np.where(spread > 0, spread, 1.0)


def sample_at(series: Array, times: Array) -> Array:
    """Linear interpolation along the first axis, at fractional indices held within the ends."""
    times = np.clip(times, 0, len(series) - 1)
    below = np.floor(times).astype(np.int64)
    above = np.ceil(times).astype(np.int64)
    share = (times - below).reshape(times.shape + (1,) * (series.ndim - 1))
    return series[below] + share * (series[above] - series[below])


def resampled(series: Array, length: int) -> Array:
    return sample_at(series, np.linspace(0, len(series) - 1, length))


def bridged(column: Array) -> Array:
    """With a straight line across each run of NaN. If all is NaN, all is 0."""
    seen = np.flatnonzero(~np.isnan(column))
    return np.interp(np.arange(len(column)), seen, column[seen]) if len(seen) else np.zeros(len(column))


def runs(mask: Array) -> Array:
    """(runs, 2): where each run of True starts, and where it has stopped."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def merged(spans: Sequence[Array]) -> Array:
    """(start, stop) of what any of some lists of spans covers."""
    starts, stops = np.sort(np.vstack([np.empty((0, 2)), *spans]), axis=0).T
    apart = np.flatnonzero(starts[1:] > stops[:-1])
    return np.c_[np.r_[starts[:1], starts[apart + 1]], np.r_[stops[apart], stops[-1:]]]


def evenly(times: Array, count: int) -> Array:
    """So many even steps from the first of some times to the last."""
    return np.linspace(times[0], times[-1], count)
