"""What a time map keeps of each of its clocks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from warpwise.core.clock import Clock, SteadyClock

if TYPE_CHECKING:
    from warpwise.core.recording import Recording


class ClockFacts(NamedTuple):
    start: float  # the earliest of the recording's `times`
    duration: float
    began: float | None = None  # the Unix time of `start`
    utc_offset: float | None = None
    time_of_day: float | None = None  # in seconds from midnight, if there is no date
    was_reset: bool = False

    @classmethod
    def of(cls, recording: Recording) -> ClockFacts | None:
        """None if its times are not seconds."""
        if not (clock := recording.clock) or not recording.step:
            return None
        undated = clock.time_of_day if clock.began is None else None
        return cls(recording.start, recording.duration, clock.began, clock.utc_offset, undated, clock.was_reset)

    @classmethod
    def checked(cls, stored: dict) -> ClockFacts:
        facts = cls(**stored)
        if not all(math.isfinite(own) for own in (*facts[:2], *(own or 0 for own in facts[2:]))):
            raise ValueError("its clocks are not finite")
        return facts

    @property
    def clock(self) -> Clock:
        """One of two rows, at its ends."""
        clock = SteadyClock(2, self.duration, self.start, began=self.began)
        clock.utc_offset, clock.undated_start = self.utc_offset, self.time_of_day
        return clock
