"""Warps as offsets over mean time, and the process that their speed follows.

A warp pairs x at s + d(s) with y at s - d(s). Swapping the series only changes the sign of d, and a pause in
either is a slope of 1 or -1.
"""

from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array

USUAL_SLOPE = 0.17  # The prior's standard deviation of d'(s): relative speeds of about 0.7 to 1.4.
SLOPES_IN_A_RECORDING = 6  # A slope persists for about one part in this many of the shorter series.
TURN_TAILS = 4  # Degrees of freedom of a change of speed: most are small, and a few are sudden.
ROUGHNESS_PARTS = 32  # Roughness is judged between this many equal parts, whatever the knots.
USUAL_TURN = 0.07  # the change of slope from one such part to the next, in a smooth replay


class Warp(NamedTuple):
    s: Array
    d: Array
    std: Array  # of d

    @classmethod
    def through(cls, i: Array, j: Array, std: float = 0.0) -> "Warp":
        return cls((i + j) / 2, (i - j) / 2, np.full(len(i), std))

    def at(self, s: Array) -> Array:
        return np.interp(s, self.s, self.d)

    def std_at(self, s: Array) -> Array:
        return np.interp(s, self.s, self.std)

    def roughness(self) -> float:
        """Minus the log prior of its changes of speed, in nats above a straight warp's."""
        s = np.linspace(self.s[0], self.s[-1], ROUGHNESS_PARTS + 1)
        turns = np.diff(self.at(s), 2) / (s[1] - s[0])
        return -float(log_student(turns / USUAL_TURN).sum())

    def apart(self, other: "Warp") -> float:
        """The root mean square of the difference in offsets."""
        return float(np.sqrt(np.mean(np.square(self.d - other.at(self.s)))))


def log_student(z: Array) -> Array:
    """The log density of Student's t, relative to its peak."""
    return -(TURN_TAILS + 1) / 2 * np.log1p(z**2 / TURN_TAILS)


def drift_variance(time: Array, memory: float) -> Array:
    """The prior variance of the change in offset over some time, for slopes that persist for `memory` samples.

    The slope is an Ornstein-Uhlenbeck process, and this is the variance of its integral.
    """
    return 2 * USUAL_SLOPE**2 * memory**2 * (time / memory + np.expm1(-time / memory))
