"""What clocks are compared on: a few mixtures of the channels and their activity, each with a nearly flat spectrum.

A repeating signal correlates with every cycle of itself. Prewhitening turns its harmonics down, so that the small
irregularities count, and those tell one cycle from the next.
"""

from functools import cached_property

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from warpwise.core.arrays import bridged
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.features.cleaning import large_changes
from warpwise.features.prepared import Sampled

COMPONENTS, RECTIFIED = 10, 3  # principal components that are kept, and the leading ones whose size is a feature too
WEAK = 1e-4  # Of the leading component's variance. A marker's small turns matter beside its long travel.
CLIPPED = 2  # times a channel's large changes
FLATTENING = 0.4  # The power of the spectrum that is divided out. At 0.5 it would be white, and mostly noise.
SPECTRUM_BINS = 15  # that are averaged, since one bin's power is mostly chance
LONGEST_FILTER = 1024  # Samples. A rare event would ring on through a longer one.
NOISE_FLOOR = 1e-5  # of the mean power
SLOWEST = 8  # Samples. What lasts longer is a coarser level's, and would tie neighbouring blocks together.
FASTEST = 0.7  # Samples. A narrower peak of correlation would fall between two lags.
TREND = 100  # Samples. What lasts longer fits at any shift.
BODY = 2.0  # samples of smoothing, which leaves a sensor's physics and takes its own finest detail


class Prewhitened:
    """Every feature is (time, features), has a mean square of 1 or less, and is 0 where nothing was seen."""

    def __init__(self, sampled: Sampled, joins: Array | None = None) -> None:
        """At each of `joins` the times leap, so that the change there means nothing."""
        live = ~sampled.missing.all(0)
        self.weights = 1 - sampled.missing[:, live].mean(1) if live.any() else np.zeros(len(sampled.values))
        self._joins = np.empty(0, int) if joins is None else joins
        self.weights[np.add.outer(self._joins, np.arange(-2, 2)).clip(0, len(self.weights) - 1)] = 0
        self._changes = _decorrelated(self._changes_of(sampled.values, sampled.missing))
        self._power = sampled.power

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def _spectrum(self) -> Array:
        return _flat_spectrum(self._changes)

    @cached_property
    def linear(self) -> Array:
        return self._of_spectrum(self._spectrum)

    @cached_property
    def quadrature(self) -> Array:
        """The Hilbert transform, which is what a derivative or an integral comes to once spectra are flat."""
        return self._of_spectrum(1j * self._spectrum)

    def body(self, quarter_turns: int = 0) -> Array:
        """The slower part of `linear`, or of `quadrature`, down to the very slowest."""
        return self._of_spectrum(1j**quarter_turns * self._spectrum, BODY, None)

    def plain(self, order: int) -> Array:
        """The mixtures themselves, or their derivative, without prewhitening."""
        spectrum = _spectrum_of(self._changes)
        if not order:
            spectrum[1:] /= np.sin(_angles(spectrum)[1:] / 2)
        return self._of_spectrum(1j**order * spectrum, 1.0, TREND)

    @cached_property
    def activity(self) -> Array:
        """How fast the channels change, and how loud their finer detail is. Unlike sensors most often share that."""
        speed = np.linalg.norm(self._changes + np.roll(self._changes, -1, axis=0), axis=1, keepdims=True)
        return self._each(speed if self._power is None else np.c_[speed, np.sqrt(self._power)])

    @cached_property
    def sizes(self) -> Array:
        """What does not depend on a sign."""
        return np.c_[self.activity, self._each(np.abs(self.linear[:, :RECTIFIED]))]

    @cached_property
    def features(self) -> Array:
        return np.c_[self.linear, self.sizes]

    @cached_property
    def at_any_phase(self) -> Array:
        return np.c_[self.features, self.quadrature]

    def outline(self, channels: int = 6) -> Array:
        """A few features, for a scan of every offset."""
        return np.c_[self.linear[:, :channels], self.activity]

    def _each(self, series: Array) -> Array:
        changes = self._changes_of(series, np.broadcast_to(self.weights[:, None] == 0, series.shape))
        return np.hstack([self._of_spectrum(_flat_spectrum(channel[:, None])) for channel in changes.T])

    def _changes_of(self, values: Array, missing: Array) -> Array:
        """From each sample to the next, across gaps. A step in level is clipped, so that it weighs as one event."""
        if missing.any():
            values = np.column_stack([bridged(channel) for channel in np.where(missing, np.nan, values).T])
        changes = np.diff(values, axis=0, prepend=values[:1])
        changes[self._joins] = 0
        sizes = np.abs(changes)
        largest = sizes.max(0)
        limits = np.maximum(CLIPPED * large_changes(sizes), largest / 1000)
        changes = changes.clip(-limits, limits) * (largest > TINY * np.abs(values[0])) / np.where(limits > 0, limits, 1)
        changes -= changes.mean(0)
        return changes / (changes.std(0) + TINY)

    def _of_spectrum(self, spectrum: Array, fastest: float = FASTEST, slowest: float | None = SLOWEST) -> Array:
        """The band between two Gaussian widths."""
        angles = _angles(spectrum)
        gains = np.exp(-np.square(fastest * angles) / 2)
        if slowest:
            gains *= np.square(1 - np.exp(-np.square(slowest * angles) / 2))
        series = irfft(spectrum * gains, axis=0)[: len(self)] * self.weights[:, None].astype(np.float32)
        return series / np.sqrt(np.square(series).sum(0) / np.float32(self.weights.sum() + TINY) + np.float32(TINY))


def _decorrelated(changes: Array) -> Array:
    """The leading principal components, brought to one size unless they are too weak to trust."""
    variances, axes = np.linalg.eigh(changes.T @ changes / len(changes))
    kept = np.flatnonzero(variances >= WEAK**2 * variances[-1])[::-1][:COMPONENTS]
    return changes @ (axes[:, kept] / np.sqrt(variances[kept] + WEAK * variances[-1] + TINY))


def _angles(spectrum: Array) -> Array:
    return np.linspace(0, np.pi, len(spectrum), dtype=np.float32)[:, None]


def _spectrum_of(changes: Array) -> Array:
    """With the size of the changes' own, and the phase of the values', so that there is no delay."""
    size = 2 * next_fast_len((len(changes) + len(changes) // 8) // 2 + 1, True)
    spectrum = rfft(changes.astype(np.float32), size, axis=0)
    halves = _angles(spectrum) / 2
    return spectrum * (np.sin(halves) - 1j * np.cos(halves))


def _flat_spectrum(changes: Array) -> Array:
    """One filter serves all channels, so that a linear relation among them still holds."""
    spectrum = _spectrum_of(changes)
    bins = max(SPECTRUM_BINS, 2 * len(spectrum) // LONGEST_FILTER)
    power = np.abs(uniform_filter1d(np.square(np.abs(spectrum)).mean(1, keepdims=True), bins, axis=0))
    return spectrum * (power + NOISE_FLOOR * power.mean() + TINY) ** -FLATTENING
