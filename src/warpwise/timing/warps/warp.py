"""Warps as offsets over mean time, and the process that their speed follows.

A warp pairs x at s + d(s) with y at s - d(s). Swapping the series only changes the sign of d, and a pause in
either is a slope of 1 or -1.
"""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import runs
from warpwise.core.types import Array

USUAL_SLOPE = 0.17  # The prior's standard deviation of d'(s): relative speeds of about 0.7 to 1.4.
SLOPES_IN_A_RECORDING = 6  # A slope persists for about one part in this many of the shorter series.
TURN_TAILS = 4  # Degrees of freedom of a change of speed: most are small, and a few are sudden.
PARTS = 32  # A warp is usually straight within each of so many equal parts,
SHORTEST_PART, LONGEST_PART = 4, 5  # of at least the first in samples, and at most the second in time scales.
USUAL_TURN = 0.07  # the change of slope from one such part to the next, in a smooth replay
CRAMPED = 1 / 5  # A standard deviation above this share of a lattice's reach has felt its edge.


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
        s = np.linspace(self.s[0], self.s[-1], PARTS + 1)
        turns = np.diff(self.at(s), 2) / (s[1] - s[0])
        return -float(log_student(turns / USUAL_TURN).sum())

    def uncramped(self, reach: float) -> "Warp":
        """From a lattice of this reach. Where the data says little, as in a long rest, the spread is the prior's."""
        std, memory = self.std.copy(), np.ptp(self.s) / SLOPES_IN_A_RECORDING
        for start, stop in runs(std > CRAMPED * reach):
            times = self.s[max(start - 1, 0) : stop + 1]
            left, right = (drift_variance(np.abs(self.s[start:stop] - end) + 1, memory) for end in times[[0, -1]])
            std[start:stop] = np.hypot(std[start:stop], np.sqrt(left * right / (left + right)))
        return self._replace(std=std)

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
