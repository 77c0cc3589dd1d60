"""A smooth curve through many trials' values: Whittaker's smoother, as stiff as other trials bear out."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

DIFFERENCE = np.array([1.0, -3.0, 3.0, -1.0])  # The third, so that peaks and ends keep their curvature.
NARROWEST, WIDEST, WIDENING = 0.05, 60.0, 1.5  # Samples. A wider one would need more than double precision.


def difference_band(weights: Array, difference: Array) -> Array:
    """The lower band of Dᵀ diag(weights) D, where D takes this difference along the last axis."""
    order, count = len(difference) - 1, weights.shape[-1]
    band = np.zeros((order + 1, *weights.shape[:-1], count + order))
    for apart in range(order + 1):
        for k in range(order + 1 - apart):
            band[apart, ..., k : k + count] += difference[k] * difference[k + apart] * weights
    return band


class Sums(NamedTuple):
    """The normal equations of a curve that is straight between its samples, for one channel."""

    band: Array
    pulls: Array

    @classmethod
    def of(cls, places: Array, values: Array, weights: Array, length: int) -> "Sums":
        below = np.minimum(places.astype(np.int64), length - 2)
        late = places - below

        def spread(at_below: Array, at_above: Array) -> Array:
            return np.bincount(below, at_below, length) + np.bincount(below + 1, at_above, length)

        lower, upper = weights * (1 - late), weights * late
        band = np.array([spread(lower * (1 - late), upper * late), np.bincount(below, lower * late, length)])
        return cls(band, spread(lower * values, upper * values))

    def curve(self, width: float) -> Array:
        usual = self.band[0].mean() + NOT_ZERO
        band = difference_band(np.full(max(len(self.pulls) - 3, 0), width**6), DIFFERENCE)[:, : len(self.pulls)]
        band[:2] += self.band / usual
        band[0] += 1e-9 + 1e-14 * width**6
        return solveh_banded(band, self.pulls / usual, lower=True, check_finite=False)

    def misfit(self, curve: Array) -> float:
        """The weighted squares, less those of the values themselves."""
        return float(
            self.band[0] @ curve**2 + 2 * self.band[1, :-1] @ (curve[1:] * curve[:-1]) - 2 * self.pulls @ curve
        )


def best_width(places: Array, values: Array, weights: Array, odd: Array, length: int) -> float:
    """The width at which the curve through the odd trials best predicts the even ones, and the reverse."""
    halves = [
        [Sums.of(places[half], own[half], weight[half], length) for half in (odd, ~odd)]
        for own, weight in zip(values.T, weights.T)
    ]
    widths = [NARROWEST, *0.4 * WIDENING ** np.arange(np.log(min(WIDEST, length / 8 + 0.4) / 0.4) / np.log(WIDENING))]
    misfits: list[float] = []
    for width in widths:
        misfits.append(sum(a.misfit(b.curve(width)) + b.misfit(a.curve(width)) for a, b in halves))
        if len(misfits) > np.argmin(misfits) + 2:
            break
    return float(widths[np.argmin(misfits)])


def curve_through(places: Array, values: Array, weights: Array, length: int, width: float) -> Array:
    """(length, channels)."""
    return np.column_stack([Sums.of(places, *own, length).curve(width) for own in zip(values.T, weights.T)])


def smoothed_mean(aligned: Array, weights: Array) -> tuple[Array, float]:
    """Of (trials, time, channels), and the width that it took."""
    count, length, channels = aligned.shape
    mean = np.average(aligned, 0, weights)
    if count < 2:
        return mean, NARROWEST
    places, values = np.tile(np.arange(float(length)), count), (aligned - mean.mean(0)).reshape(-1, channels)
    width = best_width(places, values, weights.reshape(-1, channels), np.arange(count).repeat(length) % 2 == 1, length)
    return smoothed_at(mean, width), width


def smoothed_at(series: Array, width: float) -> Array:
    if width <= NARROWEST:
        return series
    level, places = series.mean(0), np.arange(float(len(series)))
    return level + curve_through(places, series - level, np.ones_like(series), len(series), width)
