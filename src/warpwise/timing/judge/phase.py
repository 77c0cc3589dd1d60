"""Where exactly two prewhitened series line up, once they are paired to within a few samples."""

from typing import NamedTuple

import numpy as np

from warpwise.core.cca import cca
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.features.prewhitened import Prewhitened
from warpwise.timing.judge.relation import RIDGE, information

REACH = 8  # samples
NEAR_TIE = 0.1  # Of the information. Another phase that comes this close may as well be the right one.


class Phase(NamedTuple):
    """Either two sensors are in phase, or one feels the other's rate of change.

    A relation that sees both at once can slide in time, since a shift is a value plus a slope. So each is tried alone.
    """

    x: Array
    y: Array
    shift: float  # x's sample k + shift belongs with y's sample k
    information: float  # nats a sample
    correlation: float
    std: float = 0.0  # of the shift, if the other phase fits about as well


def best_phase(*descriptions: tuple[Array, Array]) -> Phase:
    """Among descriptions of x and y, each at its best shift."""
    *_, other, best = sorted((_best_shift(x, y) for x, y in descriptions), key=lambda phase: phase.information)
    odds = np.exp((other.information / (best.information + TINY) - 1) / NEAR_TIE)
    return best._replace(std=abs(other.shift - best.shift) * np.sqrt(odds / (1 + odds)))


def plain_phase(x: Prewhitened, y: Prewhitened) -> Phase:
    a, b = x.plain(0), y.plain(0)
    return best_phase((a, b), (x.plain(1), b), (a, y.plain(1)))


def body_phase(x: Prewhitened, y: Prewhitened) -> Phase:
    b = y.body()
    return best_phase((x.body(), b), (x.body(1), b))


def activity_phase(x: Prewhitened, y: Prewhitened) -> Phase:
    return best_phase((x.features, y.features), (np.c_[x.quadrature, x.sizes], y.features))


def same_phase(x: Prewhitened, y: Prewhitened) -> Phase:
    return _best_shift(x.features, y.features)


def _best_shift(x: Array, y: Array) -> Phase:
    reach = min(REACH, len(x) // 4)
    shifts, count = np.arange(-reach, reach + 1), len(x) - 2 * reach
    cross = np.array([x[reach + shift :][:count].T @ y[reach:][:count] for shift in shifts])
    correlations = cca(x.T @ x / count, y.T @ y / count, cross / count, RIDGE).correlations
    shared = information(correlations)
    k = int(np.clip(shared.argmax(), 1, len(shifts) - 2))
    left, middle, right = np.sqrt(shared[k - 1 : k + 2])
    fraction = np.clip((right - left) / (2 * abs(2 * middle - left - right) + TINY), -1, 1)
    return Phase(x, y, shifts[k] + fraction, shared.max(), correlations[k, 0])
