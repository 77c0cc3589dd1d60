"""Each trial's own size, set aside while its timing is looked for."""

from typing import NamedTuple

import numpy as np

from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array
from warpwise.kernels.timing import ORDERS

MOST_UNEVEN = 3.0  # Times. A channel's gain stays so near the trial's own, so that a still channel's noise stays small.
MOST_CHANNELS = 8  # More are mixed down to these, since the work grows with their square.


class Size(NamedTuple):
    """Of each channel."""

    mean: Array
    spread: Array

    @classmethod
    def of(cls, series: Array) -> "Size":
        moved = series - series[0]  # exact for a constant channel, unlike the mean
        return cls(series[0] + moved.mean(0), moved.std(0))

    @classmethod
    def usual(cls, sizes: list["Size"]) -> "Size":
        means, spreads = zip(*sizes)
        return cls(np.median(means, axis=0), np.median(spreads, axis=0))

    def brought_to(self, usual: "Size", series: Array) -> Array:
        """The series has this size."""
        whole, wanted = np.linalg.norm(self.spread), np.linalg.norm(usual.spread)
        gain = wanted / whole if whole and wanted else 1.0
        gains = np.divide(usual.spread, self.spread, np.full(len(self.spread), gain), where=self.spread > 0)
        return usual.mean + (series - self.mean) * gains.clip(gain / MOST_UNEVEN, gain * MOST_UNEVEN)


def trend_of(series: Array) -> Array:
    """(orders, channels): the weights of the Legendre polynomials that follow its level."""
    return np.linalg.lstsq(_polynomials(len(series)), series, rcond=None)[0]


def with_trend(series: Array, trend: Array | None) -> Array:
    """In place of its own."""
    return series if trend is None else series + _polynomials(len(series)) @ (trend - trend_of(series))


def _polynomials(length: int) -> Array:
    return np.polynomial.legendre.legvander(np.linspace(-1, 1, length), ORDERS - 1)


class Mixture(NamedTuple):
    """From a series' channels to a few of about unit size."""

    mean: Array
    unit: float
    axes: Array | None

    @classmethod
    def of(cls, shape: Array) -> "Mixture":
        mean, spread = Size.of(shape)
        many = shape.shape[1] > MOST_CHANNELS
        axes = np.linalg.svd(shape - mean, full_matrices=False)[2][:MOST_CHANNELS].T if many else None
        return cls(mean, float(np.sqrt(np.square(spread).mean())) + NOT_ZERO, axes)

    def values(self, series: Array) -> Array:
        own = (series - self.mean) / self.unit
        return own if self.axes is None else own @ self.axes

    def seen(self, series: Array, missing: Array | None) -> Array:
        seen = np.ones(series.shape) if missing is None else 1.0 - missing
        return seen if self.axes is None else seen @ np.square(self.axes)
