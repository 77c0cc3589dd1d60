"""Where exactly two series line up, once they are paired to within a time scale.

A relation that sees values and slopes together can slide in time, since a shift is a value plus a slope. So they are
tried one at a time: either the sensors are in phase, or one feels the other's rate of change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.clocks.fit import CLOSEST, RIDGE, information
from warpwise.clocks.signals import Signal, flattened
from warpwise.core.cca import cca
from warpwise.core.signals import smoothed
from warpwise.core.types import Array

SMOOTHING = 2.0  # Samples. A sensor's physics shows in the body of its signal, and not in the finest detail.
MOST_POINTS = 20_000
SHIFTS = 25  # that are tried
LEAST_REACH, MOST_REACH = 3, 1 / 8  # samples, and of the series
NEAR_TIE = 0.1  # Of the information. Another description that comes this close may as well be the right one.


class Description(NamedTuple):
    """Which derivative of each series is compared."""

    x_order: int
    y_order: int
    flat: bool  # With a flat spectrum, only the difference between the orders matters.
    whole: bool = False  # all the features at once, for sensors that have no one phase

    def of(self, x: Signal, y: Signal) -> tuple[Array, Array]:
        return self._of(x, self.x_order), self._of(y, self.y_order)

    def _of(self, signal: Signal, order: int) -> Array:
        if self.whole:
            return signal.features
        if self.flat:
            return signal.usable(flattened(signal.values, order) if order else signal.flat, SMOOTHING)
        return signal.usable(smoothed(signal.values, 1.0, order), 1.0)


PLAIN = [Description(*orders, False) for orders in ((0, 0), (1, 0), (0, 1))]
FEATURES = Description(0, 0, True, True)
FLAT = [Description(*orders, True) for orders in ((0, 0), (1, 0))]


class Phase(NamedTuple):
    description: Description
    shift: float  # a[k + shift] belongs with b[k]
    information: float  # nats for each sample
    correlation: float
    std: float = 0.0  # the shift's standard deviation, from other descriptions that fit about as well


def best_phase(a: Signal, b: Signal, reach: float, descriptions: Sequence[Description]) -> Phase:
    """The description, and the shift of up to `reach` samples, under which paired signals share most."""
    reach = min(max(reach, LEAST_REACH), len(a) * MOST_REACH)
    shifts = np.unique(np.rint(np.linspace(-reach, reach, SHIFTS)).astype(int))
    found = [_at_best_shift(*own.of(a, b), shifts, own) for own in descriptions]
    best = max(found, key=lambda phase: phase.information)
    weights = [np.exp((own.information - best.information) / (NEAR_TIE * best.information + 1e-9)) for own in found]
    return best._replace(std=float(np.sqrt(np.average([(own.shift - best.shift) ** 2 for own in found], 0, weights))))


def _at_best_shift(u: Array, v: Array, shifts: Array, description: Description) -> Phase:
    points = np.arange(shifts[-1], len(u) - shifts[-1], len(u) // MOST_POINTS + 1)
    v = v[points] - v[points].mean(0)
    own, cross = [], []
    for shift in shifts:
        moved = u[points + shift] - u[points + shift].mean(0)
        own.append(moved.T @ moved / len(v))
        cross.append(moved.T @ v / len(v))
    correlations = cca(np.array(own), v.T @ v / len(v), np.array(cross), RIDGE).correlations
    shared = information(correlations)
    return Phase(description, _peak(shifts, shared), shared.max(), min(correlations[shared.argmax(), 0], CLOSEST))


def _peak(shifts: Array, values: Array) -> float:
    """The top of a parabola through the largest value and its neighbours."""
    k = int(values.argmax())
    if not 0 < k < len(values) - 1:
        return float(shifts[k])
    curve, slope, _ = np.polyfit(shifts[k - 1 : k + 2] - shifts[k], values[k - 1 : k + 2], 2)
    return float(shifts[k] - slope / (2 * curve)) if curve < 0 else float(shifts[k])
