"""What is compared of two signatures, and how far apart they lie."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from warpwise.core.arrays import standardised
from warpwise.core.types import Array
from warpwise.elastic.rules import Charges
from warpwise.elastic.sweep import Sweep
from warpwise.signatures.trace import Trace

SIDE_STEP = 0.1  # the cost of a step off the diagonal, in standard deviations of a feature
TILT = 0.5  # the weight of the pen's two angles, where every other feature has 1
STILL = 0.05  # Of the mean speed. A slower pen has no direction to speak of.
WILD = 4  # standard deviations, at which a feature is clipped
# Widths of smoothing, in samples: two to hide a tablet's rounding, and one over a stroke.
ACCELERATION_WIDTH, PRESSING_WIDTH, STROKE_WIDTH = 0.5, 1, 6
BEST_PERCENT = 25


class Mismatch(NamedTuple):
    """Mean absolute differences of features along the best path."""

    whole: float  # with the side steps
    # Where they match best. A writer's steadiest strokes stay so from week to week, whatever the flourishes do.
    steady: float
    median: float


def features(trace: Trace) -> Array:
    """Position, velocity, speed, direction, acceleration, rate of turn, the pressure and its rate of change, and tilt.

    Their weights sum to 1.
    """
    speed = np.hypot(*trace.velocity.T)
    direction = trace.velocity / (speed + STILL * speed.mean() + 1e-12)[:, None]
    acceleration = np.gradient(gaussian_filter1d(trace.velocity, ACCELERATION_WIDTH, axis=0), axis=0)
    turning = np.gradient(direction, axis=0)
    turn = direction[:, 0] * turning[:, 1] - direction[:, 1] * turning[:, 0]
    pressure = trace.extras[:, : trace.extras.shape[1] % 2]  # if there is one
    pressing = np.gradient(gaussian_filter1d(pressure, PRESSING_WIDTH, axis=0), axis=0)
    movement = np.c_[trace.velocity, speed, direction, acceleration, turn]
    values = standardised(np.c_[trace.position, movement, pressing, trace.extras])
    weights = np.ones(values.shape[1])
    weights[len(weights) - 2 * (trace.extras.shape[1] >= 2) :] = TILT
    return np.clip(values, -WILD, WILD) * weights / weights.sum()


def path_between(a: Array, b: Array) -> Array:
    """Under a sum of absolute differences, which one wild feature cannot dominate."""
    return Sweep(a, b, rule=Charges("cityblock", SIDE_STEP).rule).path()


def mismatch(a: Array, b: Array) -> Mismatch:
    path, length = path_between(a, b), (len(a) + len(b)) / 2
    gaps = np.abs(a[path[:, 0]] - b[path[:, 1]]).sum(1)
    whole = (gaps.sum() + 2 * SIDE_STEP * (len(path) - length)) / length
    smooth = np.sort(gaussian_filter1d(gaps, STROKE_WIDTH))
    return Mismatch(float(whole), float(smooth[len(smooth) * BEST_PERCENT // 100]), float(smooth[len(smooth) // 2]))
