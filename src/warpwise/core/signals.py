"""Smoothing, thinning and summarising a series of (time, channels)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from warpwise.core.arrays import resampled, standardised
from warpwise.core.types import Array

NOT_ZERO = 1e-300  # added to a divisor of any size
TINY = 1e-12  # added to a divisor of about unit size
NEGLIGIBLE_VARIANCE = 1e-6  # of the leading component's
WEAK_COMPONENT = 0.02  # Of the leading one's variance. Anything weaker is mostly noise, and is not brought up.
WILD_SHARE = 100  # One sample in this many, at each extreme, may be a fault.
MOST_CHANNELS, MIXTURES = 24, 16  # More channels than the first number are mixed down to the second.
MIXING_POINTS = 3000  # samples from which the mixtures are found
ALIASING_STEP = 1.05  # Thinning by less than this needs no filter.


def smoothed(series: Array, width: float, order: int = 0) -> Array:
    """Under a Gaussian of `width` samples, or its derivative of some order."""
    return gaussian_filter1d(series, width, axis=0, order=order, mode="nearest" if order else "reflect")


def at_length(series: Array, length: int) -> Array:
    """Resampled, after removing what the new steps could not hold."""
    step = len(series) / length
    return resampled(smoothed(series, np.sqrt(step**2 - 1) / 2) if step > ALIASING_STEP else series, length)


def principal(features: Array, most: int) -> Array:
    """The leading principal components, at their own relative sizes and with a total variance of 1."""
    centred = features - features.mean(0)
    if centred.shape[1] > len(centred):
        left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        centred = left * lengths
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = np.flatnonzero(variances >= NEGLIGIBLE_VARIANCE * variances[-1])[::-1][:most]
    components = centred @ axes[:, kept] / np.sqrt(max(variances[kept].sum(), NOT_ZERO))
    # The skew fixes each sign, so that the channels' own do not matter.
    skewed_down = np.einsum("tc,tc,tc->c", components, components, components) < 0
    return np.ascontiguousarray(components * np.where(skewed_down, -1, 1))


def evened(components: Array, floor: float = WEAK_COMPONENT) -> Array:
    """Components brought to one size, except those too small to trust."""
    variances = components.var(0)
    return components / np.sqrt(variances + floor * variances.max() + NOT_ZERO)


def time_scale(series: Array) -> float:
    """The samples over which a series changes by about its own size."""
    change = np.square(np.diff(series, axis=0)).mean(0).sum()
    return float(np.sqrt((series.var(0).sum() + TINY) / (change + TINY)))


def tamed(series: Array) -> Array:
    """With wild outliers held to within one range of the other values."""
    spared = min(len(series) // WILD_SHARE + 1, len(series) - 1)
    low, high = np.sort(series, axis=0)[[spared, -1 - spared]]
    room = np.where(high > low, high - low, np.inf)  # A channel that is almost always still keeps its few events.
    return np.clip(series, low - room, high + room)


def manageable(series: Array) -> Array:
    """Free of units and of wild outliers. Many channels become the mixtures of them that are least like noise."""
    series = standardised(tamed(series))
    if series.shape[1] <= MOST_CHANNELS:
        return series
    return series @ mixing_axes(series)[0][:MIXTURES].T


def mixing_axes(series: Array) -> tuple[Array, Array]:
    """The mixtures of the channels, from the one that is least like noise, and the power of each."""
    _, sizes, axes = np.linalg.svd(smoothed(series, 1.0)[:: len(series) // MIXING_POINTS + 1], full_matrices=False)
    return axes, sizes**2
