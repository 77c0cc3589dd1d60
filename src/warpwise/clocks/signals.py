"""What the clock search correlates: a series with its channels whitened and its spectrum flattened.

A repeating signal correlates with every cycle of itself. Flattening turns its harmonics down, so that the small
irregularities count, and those tell one cycle from the next.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.cca import whitener
from warpwise.core.gaps import Observed
from warpwise.core.signals import NOT_ZERO, TINY, at_length, evened, manageable, principal, smoothed, time_scale
from warpwise.core.types import Array

COMPONENTS = 10
WEAK = 1e-4  # Of the leading component's variance. A marker's small turns matter beside its long travel.
FLATTENING = 0.4  # The power of the spectrum that is divided out. At 0.5 it would be white, and mostly noise.
SPECTRUM_BINS = 15  # that are averaged, since one bin's power is mostly chance
NOISE_FLOOR = 1e-7  # Of the mean power. Below it lies only rounding.
SMOOTHING = 0.6  # Samples. With less, interpolation would favour the offsets at which it averages noise away.
RECTIFIED = 3  # leading components whose size is a feature too


@dataclass(frozen=True)
class Signal:
    """A device's principal components, and the share of each sample that was seen."""

    components: Array
    seen: Array
    loudness: Array | None = None  # (time, 1): of the detail that was lost in thinning, as a sound's or a muscle's is

    @classmethod
    def of(cls, series: Observed, loudness: Array | None = None) -> "Signal":
        return cls(principal(manageable(series.values), COMPONENTS), series.weights, loudness)

    def __len__(self) -> int:
        return len(self.components)

    @cached_property
    def scale(self) -> float:
        return time_scale(self.components)

    @cached_property
    def values(self) -> Array:
        return evened(self.components, WEAK)

    def at(self, times: Array) -> "Signal":
        return self._changed(lambda part: sample_at(part, times))

    def thinned(self, step: float) -> "Signal":
        length = max(round((len(self) - 1) / step) + 1, 2)
        return self if length == len(self) else self._changed(lambda part: at_length(part, length))

    def _changed(self, change: Callable[[Array], Array]) -> "Signal":
        return Signal(
            change(self.components), change(self.seen), None if self.loudness is None else change(self.loudness)
        )

    @cached_property
    def flat(self) -> Array:
        return flattened(self.values)

    @cached_property
    def activity(self) -> Array:
        """How fast the series is changing, and any loudness. That is what unlike sensors most often share."""
        change = np.gradient(self.values, axis=0)
        speed = flattened(np.sqrt(np.square(change / (change.std(0) + TINY)).sum(1, keepdims=True)))
        return speed if self.loudness is None else np.c_[speed, flattened(self.loudness)]

    def outline(self, channels: int) -> Array:
        """A few features, for a scan of every offset."""
        if channels not in self._outlines:
            self._outlines[channels] = self.usable(np.c_[evened(principal(self.flat, channels)), self.activity])
        return self._outlines[channels]

    @cached_property
    def _outlines(self) -> dict[int, Array]:
        return {}

    @cached_property
    def features(self) -> Array:
        """All of them, for judging one line."""
        sizes = [flattened(np.abs(channel[:, None])) for channel in self.flat.T[:RECTIFIED]]
        return self.usable(np.hstack([self.flat, self.activity, *sizes]))

    def usable(self, features: Array, smoothing: float = SMOOTHING) -> Array:
        return standardised(smoothed(features, smoothing)) * self.seen[:, None]


def flattened(series: Array, quarter_turns: int = 0) -> Array:
    """With the spectrum flattened, and the phase turned as by so many derivatives.

    Every channel gets the same filter, so that a linear relation among them still holds.
    """
    ramp = np.linspace(series[0], series[-1], len(series))  # A step between the ends would flatten to a spike.
    size = next_fast_len(len(series) + len(series) // 8, True)
    spectrum = rfft(series - ramp, size, axis=0)
    spectrum *= np.sin(np.linspace(0, np.pi / 2, len(spectrum)))[:, None]  # the size of a first difference
    covariance = (spectrum.conj().T @ spectrum).real
    spectrum = spectrum @ whitener(covariance + (TINY * covariance.trace() + TINY) * np.eye(len(covariance))).T
    power = np.abs(uniform_filter1d(np.square(np.abs(spectrum)).mean(1), SPECTRUM_BINS))
    gains = 1j**quarter_turns / (power + NOISE_FLOOR * power.mean() + NOT_ZERO) ** FLATTENING
    return standardised(irfft(spectrum * gains[:, None], size, axis=0)[: len(series)])
