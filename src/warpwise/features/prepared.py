"""A recording made ready for comparison, from which signals are taken at whatever times and steps are needed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from warpwise.core.filtering import SMOOTH, filtered
from warpwise.core.parallel import Runner
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array
from warpwise.features.cleaning import artefacts
from warpwise.features.orientation import with_angular_velocity

THINNER = 4  # times, from one level of the pyramid to the next
LARGEST_LEVEL = 1 << 21  # Values. A larger level is not kept.
LOUD_PERCENT, LOUDNESS_POINTS = 90, 2000  # A channel's power counts against this percentile of it, over so many points.


class Sampled(NamedTuple):
    """Channels at some times, filtered of what those steps cannot hold."""

    values: Array
    missing: Array
    power: Array | None = None  # (time, 1): of what was filtered out, as a sound's or a muscle's detail is


class Prepared:
    """Channels on even steps, with artefacts marked as missing and orientations as angular velocity."""

    def __init__(self, values: Array, missing: Array, runner: Runner) -> None:
        self.values, self.missing, self.runner = values, missing, runner
        self._levels: dict[int, Sampled] = {}

    @classmethod
    def of(cls, values: Array, missing: Array, runner: Runner) -> "Prepared":
        values = np.asarray(values)
        if faults := artefacts(values):
            missing = missing.copy()
            for rows, channels in faults:
                missing[rows, channels] = True
        return cls(*with_angular_velocity(values, missing), runner)

    def __len__(self) -> int:
        return len(self.values)

    def serial(self) -> "Prepared":
        """For use within one of the runner's own jobs."""
        return Prepared(self.values, self.missing, Runner(1))

    @cached_property
    def whole(self) -> bool:
        return not self.missing.any()

    def at(self, times: Array, step: float) -> Sampled:
        """At fractional indices that lie about `step` apart. Beyond its ends, all is missing."""
        thinning = THINNER ** int(np.log(max(step / 2, 1)) / np.log(THINNER))
        found = self._from_level(thinning if self._keeps(thinning) else 1, times, step)
        found.missing[(times < -step / 2) | (times > len(self) - 1 + step / 2)] = True
        return found

    def _keeps(self, thinning: int) -> bool:
        return thinning > 1 and self.values.size <= thinning * LARGEST_LEVEL

    def _level(self, thinning: int) -> Sampled:
        if thinning == 1:
            return Sampled(self.values, self.missing)
        if thinning not in self._levels:
            finer = thinning // THINNER if self._keeps(thinning // THINNER) else 1
            times = np.arange(0, len(self) + thinning - 1, thinning, dtype=float)
            self._levels[thinning] = self._from_level(finer, times, thinning)
        return self._levels[thinning]

    def _from_level(self, thinning: int, times: Array, step: float) -> Sampled:
        level, times, step = self._level(thinning), times / thinning, step / thinning
        found = filtered(level.values, None if self.whole else level.missing, times, step, SMOOTH, self.runner)
        if step < 2:
            return Sampled(found.values, found.seen < 1 / 2)
        some = found.power[:: len(times) // LOUDNESS_POINTS + 1]
        loud = np.percentile(some, LOUD_PERCENT, axis=0) + found.power.mean(0) / 100 + NOT_ZERO
        power = (found.power / loud).mean(1, keepdims=True)
        if level.power is not None:
            power += filtered(level.power, None, times, step, SMOOTH, self.runner).values
        return Sampled(found.values, found.seen < 1 / 2, power)
