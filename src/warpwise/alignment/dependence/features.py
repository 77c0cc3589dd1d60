"""What one series offers for explaining another: its channels, their context in time, and functions of both."""

from functools import cached_property

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from warpwise.series import Array, resampled, sample_at, standardised

CHANNELS = 8  # principal components kept of a series
FEATURES = 28  # and of a richer description of it
LEAST_SMOOTHING = 0.6  # Samples. With less, interpolation would favour the offsets at which it averages noise away.


def smoothed(series: Array, width: float, order: int = 0) -> Array:
    return gaussian_filter1d(series, width, axis=0, order=order, mode="nearest" if order else "reflect")


def principal(features: Array, most: int) -> Array:
    """The leading principal components, at their own relative sizes and with a total variance of 1."""
    centred = features - features.mean(0)
    if centred.shape[1] > len(centred):
        left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        centred = left * lengths
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = np.flatnonzero(variances >= 1e-6 * variances[-1])[::-1][:most]
    components = centred @ axes[:, kept] / np.sqrt(max(variances[kept].sum(), 1e-300))
    return np.ascontiguousarray(components * np.where((components**3).sum(0) < 0, -1, 1))


def evened(components: Array, floor: float = 0.02) -> Array:
    """Components brought to one size, except those too small to trust."""
    variances = components.var(0)
    return components / np.sqrt(variances + floor * variances.max() + 1e-300)


def time_scale(series: Array) -> float:
    """The samples over which a series changes by about its own size."""
    return float(np.sqrt((series.var(0).sum() + 1e-12) / (np.square(np.diff(series, axis=0)).mean(0).sum() + 1e-12)))


def repeats_after(series: Array) -> int | None:
    """The lag at which a centred series most resembles itself again, if it does."""
    likeness = irfft(np.square(np.abs(rfft(series, 2 * len(series), axis=0))).sum(1))[: len(series) // 2]
    unlike = int(np.argmax(likeness < 0))
    lag = unlike + int(likeness[unlike:].argmax())
    return lag if unlike and likeness[lag] > 0.2 * likeness[0] else None


def _manageable(series: Array) -> Array:
    """Free of units and of wild outliers. Many channels become the mixtures of them that are least like noise."""
    spared = len(series) // 100 + 1
    low, high = np.sort(series, axis=0)[[min(spared, len(series) - 1), -1 - min(spared, len(series) - 1)]]
    room = np.where(high > low, high - low, np.inf)  # A channel that is almost always still keeps its few events.
    series = standardised(np.clip(series, low - room, high + room))
    if series.shape[1] <= 3 * CHANNELS:
        return series
    axes = np.linalg.svd(smoothed(series, 1.0)[:: len(series) // 3000 + 1], full_matrices=False)[2]
    return series @ axes[: 2 * CHANNELS].T


def denoised(series: Array) -> Array:
    """Standardised channels, each smoothed by the width that best predicts a sample from its neighbours."""
    series = _manageable(series)
    best, least = smoothed(series, LEAST_SMOOTHING), np.full(series.shape[1], np.inf)
    width = LEAST_SMOOTHING
    while width < min(len(series) / 12, 100):
        own = 1 / (np.sqrt(2 * np.pi) * width)
        smooth = smoothed(series, width)
        error = np.square((series - smooth) / (1 - own)).mean(0)
        if not (better := error < least).any():
            break
        best[:, better], least = smooth[:, better], np.minimum(error, least)
        width *= 1.4
    return best


def envelope(series: Array) -> Array | None:
    """The intensity of a series' fast part, as of a muscle's signal or a sound; None if that hardly varies."""
    series, width = _manageable(series), max(4.0, len(series) / 400)
    intensity = smoothed(np.abs(series - smoothed(series, width)), width)
    buzzing = time_scale(series) < 2.5 and (intensity.std(0) > 0.3 * intensity.mean(0)).any()
    return standardised(intensity) if buzzing else None


def at_length(series: Array, length: int) -> Array:
    """Resampled, after removing what the new steps could not hold."""
    step = len(series) / length
    return resampled(smoothed(series, 0.5 * np.sqrt(step**2 - 1)) if step > 1.05 else series, length)


def bumps(points: Array, count: int, width: float) -> Array:
    """Gaussian kernels about centres that k-means spreads over the points."""
    some = points[:: len(points) // 1500 + 1]
    centres = some[np.linspace(0, len(some) - 1, min(count, len(some))).astype(int)]
    for _ in range(4):
        members = np.eye(len(centres))[cdist(some, centres, "sqeuclidean").argmin(1)]
        centres = (members.T @ some + centres) / (members.sum(0) + 1)[:, None]
    return np.exp(-cdist(points, centres, "sqeuclidean") / (2 * width**2 * points.var(0).sum() + 1e-300))


def _joined(*parts: Array) -> Array:
    return principal(np.hstack([part / np.sqrt(part.var(0).sum() + 1e-300) for part in parts]), FEATURES)


class Features:
    """Descriptions of one denoised series. `scale` is the time scale that the pair shares, in samples."""

    def __init__(self, channels: Array, scale: float) -> None:
        self.channels, self.scale = channels, scale

    def __len__(self) -> int:
        return len(self.channels)

    @cached_property
    def plain(self) -> Array:
        return principal(evened(principal(self.channels, CHANNELS)), CHANNELS)

    @cached_property
    def smooth(self) -> Array:
        return principal(smoothed(self.plain, self.scale / 3), CHANNELS)

    @cached_property
    def slopes(self) -> Array:
        return smoothed(self.plain, max(self.scale / 3, 1), 1)

    @cached_property
    def context(self) -> Array:
        """The channels with their first and second derivatives."""
        return _joined(self.plain, self.slopes, smoothed(self.slopes, max(self.scale / 4, 1), 1))

    @cached_property
    def history(self) -> Array:
        """The channels over a long window, from which any delay or linear filter can be made."""
        blurred, times = smoothed(self.plain, self.scale / 2), np.arange(len(self))
        taps = np.hstack([sample_at(blurred, times + k * self.scale) for k in range(-4, 5)])
        return _joined(self.plain, evened(principal(taps, FEATURES), 0.1))

    @cached_property
    def quadratic(self) -> Array:
        main = self.plain[:, :4]
        a, b = np.triu_indices(main.shape[1])
        products = main[:, a] * main[:, b] * np.where(a == b, 1, np.sqrt(2))
        return _joined(self.plain, products / np.sqrt(1 + np.square(main).sum(1, keepdims=True)))

    @cached_property
    def curved(self) -> Array:
        """Any smooth function of the channels."""
        return _joined(self.plain, evened(principal(bumps(self.plain, 40, 0.7), FEATURES), 0.05))

    @cached_property
    def curved_context(self) -> Array:
        """Any smooth function of the channels and their motion."""
        moving = _joined(self.smooth, self.slopes)
        return _joined(self.context, evened(principal(bumps(moving, 40, 0.7), FEATURES), 0.05))
