"""When each row of a recording was taken, and how even steps lie over uneven ones."""

import numbers
from datetime import datetime, timedelta, timezone
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_numbers
from warpwise.core.types import Array

Kind = Literal["numbers", "times of day", "dates"]

DAY, HOUR = 86400, 3600  # seconds

# In usual steps:
DROPPED, LONG_STEP, BURST_PAUSE = 1.9, 1.5, 3.0
FEW_DROPPED, MANY_BURSTS = 0.05, 0.02  # shares of the steps
ROUNDED = 1.25  # Of the times' last digit. A clock that strays no further from a line is only rounded.
JITTER = 0.02  # Of a step. A clock that strays no further from a line is even.
STOPWATCH = 600  # Seconds. A clock that starts this near midnight, or 1970, is only counting from zero.
UNIX_RANGE, UNIX_SPAN = (9e8, 4e9), 3e7  # seconds: the years 1998 to 2096, and one year


class Clock:
    """A time for each row, which rises throughout, or falls throughout as the depth of a well logged upwards does.

    `times` are in the clock's own unit, and `unit` is its length in seconds, where that is known. Dates and times of
    day are in seconds. `began` is the Unix time of the earliest row, where the clock tells it. A date with no zone
    counts as UTC there.
    """

    was_reset = False  # whether its times were carried on where the device's own stepped back
    counts = False  # whether it only numbers rows, frames or packets
    utc_offset: float | None = None  # the seconds by which its zone is ahead at the earliest row, if it has a zone
    undated_start: float | None = None  # the seconds from midnight to the earliest row, if a header gives no date

    def __init__(
        self, times: Array, unit: float | None, *, name: str = "", kind: Kind = "numbers", began: float | None = None
    ) -> None:
        self.times, self.unit, self.name, self.kind, self.began = times, unit, name, kind, began

    @property
    def falls(self) -> bool:
        return bool(self.times[-1] < self.times[0])

    @property
    def forwards(self) -> slice:
        """What puts the rows in the order of their times."""
        return slice(None, None, -1 if self.falls else 1)

    @property
    def earliest(self) -> float:
        return float(min(self.times[0], self.times[-1]))

    @property
    def shown(self) -> Array:
        """The times as a person gives them: the clock's own numbers, or for dates the seconds since the earliest."""
        return self.times if self.kind == "numbers" else self.times - self.earliest

    @property
    def step(self) -> float | None:
        """The seconds between even steps."""
        if self.unit is None or len(self.times) < 2:
            return None
        repeats = self.times[-1] == self.times[-2]  # as where a packet's rows share one time
        span = self._elapsed[0][-1] if repeats and not self.even else abs(self.times[-1] - self.times[0])
        if repeats and self.even:
            span = abs(np.polyfit(np.linspace(0, 1, len(self.times)), self.times - self.earliest, 1)[0])
        return float(span * self.unit / self.last_place)

    @property
    def spacing(self) -> tuple[str, float]:
        """What lies between even steps: in seconds or else on which axis, and how much."""
        if self.step:
            return "seconds", self.step
        return self.name.casefold(), float(np.ptp(self.times)) / max(self.last_place, 1)

    @cached_property
    def even(self) -> bool:
        """Whether the steps differ by no more than the rounding of the times, repeats included."""
        times = self.times[self.forwards] - self.earliest
        steps = np.diff(times)
        if len(times) < 3 or np.ptp(steps) * len(steps) <= JITTER * steps.min():
            return True
        usual = np.median(steps)
        if steps.min() > 0 and steps.max() > DROPPED * usual and np.mean(steps > LONG_STEP * usual) < FEW_DROPPED:
            return False
        rows = np.arange(len(times)) - (len(times) - 1) / 2
        wander = np.ptp(times - rows * (rows @ times) / (rows @ rows))
        if wander <= max(JITTER * steps.mean(), 4 * np.spacing(abs(self.times).max())):
            return True
        # Times written to a number of significant digits are coarsest at the end.
        grain = max(_grain(steps), _grain(steps[-(len(steps) // 10 + 20) :]) if steps.min() == 0 else 0)
        return bool(wander <= ROUNDED * grain)

    @cached_property
    def places(self) -> Array:
        """Each row's fractional index among even steps from the earliest time to the latest."""
        if self.even:
            return np.arange(len(self.times), dtype=float)[self.forwards]
        elapsed, mean_step = self._elapsed
        steps = np.diff(elapsed)
        usual = np.median(steps)
        # Loggers that write in bursts have a tiny median step.
        in_bursts = usual < mean_step / 2 and np.sum(steps > BURST_PAUSE * usual) > max(MANY_BURSTS * len(steps), 2)
        return (elapsed / elapsed[-1] * max(1, round(elapsed[-1] / (mean_step if in_bursts else usual))))[self.forwards]

    @cached_property
    def _elapsed(self) -> tuple[Array, float]:
        """Rising, with rows that share a time spread evenly up to the next one; and the mean step."""
        rows, elapsed = np.arange(len(self.times), dtype=float), self.times[self.forwards] - self.earliest
        firsts = np.r_[0, np.flatnonzero(np.diff(elapsed)) + 1]
        mean_step = elapsed[firsts[-1]] / firsts[-1]
        end = elapsed[-1] + mean_step * (len(rows) - firsts[-1])
        return np.interp(rows, np.r_[firsts, len(rows)], np.r_[elapsed[firsts], end]), mean_step

    @property
    def last_place(self) -> int:
        return len(self.times) - 1 if self.even else round(max(self.places[0], self.places[-1]))

    def of_even_steps(self) -> "Clock":
        if step := self.step:
            return SteadyClock(self.last_place + 1, step)
        clock = Clock(np.linspace(self.earliest, self.times.max(), self.last_place + 1), None, name=self.name)
        clock.counts = self.counts
        return clock

    def taken_as_even(self) -> "Clock":
        """The same times, for rows that are used as they stand."""
        clock = Clock(self.times, self.unit, name=self.name, kind=self.kind).dated_as(self)
        clock.even = True
        return clock

    def dated_as(self, other: "Clock | None", earlier: float = 0.0) -> Self:
        """This clock, changed to start when another does, or so many seconds earlier."""
        if other:
            self.utc_offset = other.utc_offset
            self.began = None if other.began is None else other.began - earlier
            self.undated_start = (
                None if other.began is not None or other.time_of_day is None else other.time_of_day - earlier
            )
        return self

    def in_utc(self) -> Self:
        """This clock, changed to say that it began at a true Unix time."""
        self.utc_offset = 0.0
        return self

    @property
    def time_of_day(self) -> float | None:
        """The seconds from midnight to the earliest row, in its own zone."""
        if self.began is not None:
            return (self.began + (self.utc_offset or 0)) % DAY
        return self.earliest if self.kind == "times of day" else self.undated_start

    @property
    def zone(self) -> timezone | None:
        return None if self.utc_offset is None else timezone(timedelta(seconds=self.utc_offset))

    @property
    def first_date(self) -> datetime | None:
        """That of its earliest row, with its zone if it has one."""
        if self.began is None:
            return None
        wall = datetime(1970, 1, 1) + timedelta(seconds=self.began + (self.utc_offset or 0))
        return wall.replace(tzinfo=self.zone)

    @property
    def axis(self) -> str:
        """What `shown` is, for a picture."""
        return self.name if self.kind == "numbers" else "seconds"

    @property
    def absolute(self) -> bool:
        """Whether it gives the date or the time of day, and does not merely count from some start."""
        start = self.time_of_day if self.began is None else abs(self.began)
        return start is not None and start >= STOPWATCH

    def rounded(self, seconds: Array) -> Array:
        """Without the noise of arithmetic: to a nanosecond, or finer if its steps need it."""
        return seconds.round(max(9, 4 - int(np.log10(self.step or 1))))

    @property
    def duration(self) -> float:
        return (self.step or 0) * self.last_place

    def reads_ahead_of(self, other: "Clock") -> float | None:
        """How many seconds more this reads at its first row than the other at its own, if they can be compared.

        A clock with no zone is taken to keep the other's, and one with no date to run on the day that suits it best.
        """
        both = self, other
        if self.began is not None and other.began is not None:
            zoned = self.utc_offset is not None and other.utc_offset is not None
            return self.began - other.began + (0 if zoned else (self.utc_offset or 0) - (other.utc_offset or 0))
        if self.time_of_day is not None and other.time_of_day is not None:
            if any(clock.began is not None for clock in both) and not all(clock.absolute for clock in both):
                return None
            ahead, concentric = self.time_of_day - other.time_of_day, (other.duration - self.duration) / 2
            apart = ahead > other.duration or ahead < -self.duration
            return ahead - DAY * round((ahead - concentric) / DAY) * apart
        if any(clock.began is not None or clock.kind == "dates" for clock in both):
            return None
        return self.earliest * (self.unit or 1) - other.earliest * (other.unit or 1)

    def tells_the_time_with(self, other: "Clock") -> bool:
        """Whether both do. One that reads a few minutes past midnight does if the other was running then."""
        if self.absolute == other.absolute:
            return self.absolute
        sure, early = (self, other) if self.absolute else (other, self)
        ahead = early.reads_ahead_of(sure)
        return (early.time_of_day or 0) >= 1 and ahead is not None and 0 < ahead < sure.duration


class SteadyClock(Clock):
    """A clock that is known by its rate. Its times take no memory until they are asked for."""

    even, falls = True, False

    def __init__(
        self, length: int, step: float, start: float = 0.0, *, name: str = "seconds", began: float | None = None
    ) -> None:
        self._length, self._step, self._start = length, step, start
        self.unit, self.name, self.kind, self.began = 1.0, name, "numbers", began

    @property
    def earliest(self) -> float:
        return self._start

    @property
    def last_place(self) -> int:
        return self._length - 1

    @cached_property
    def times(self) -> Array:  # type: ignore[override]
        return self._start + self._step * np.arange(self._length)

    @property
    def step(self) -> float:
        return self._step


def unix_unit(times: Array) -> float | None:
    """The unit in seconds, if the numbers are times since 1970 that lie within a year of each other."""
    earliest, latest = UNIX_RANGE
    fitting = (u for u in (1, 1e-3, 1e-6, 1e-9) if earliest < times[0] * u < latest and np.ptp(times) * u < UNIX_SPAN)
    return next(fitting, None)


def as_rate(rate: object) -> float:
    if isinstance(rate, bool) or not isinstance(rate, numbers.Real) or not 0 < float(rate) < np.inf:
        raise WarpwiseError(f"`rate` must be a positive number of samples a second, not {rate!r}.")
    return float(rate)


def clock_of_times(time: ArrayLike, length: int) -> Clock:
    """A clock from a user's seconds, durations or dates."""
    if np.shape(time) != (length,):
        raise WarpwiseError(f"time has shape {np.shape(time)}, but needs one time for each of the {length} rows.")
    clock = clock_of_moments(time)
    if (back := np.diff(clock.times) < 0).any():
        raise WarpwiseError(f"time steps back at row {back.argmax() + 1}. Sort the rows.")
    if length > 1 and clock.times[-1] == clock.times[0]:
        raise WarpwiseError("time never moves. Give the rate instead.")
    return clock


def clock_of_moments(time: ArrayLike) -> Clock:
    """The same, in any order."""
    first = np.asarray(time)[0]
    if isinstance(first, numbers.Real) and not isinstance(first, np.timedelta64):
        clock = Clock(as_numbers(time, "time"), 1.0, name="seconds")
        if unix_unit(clock.times) == 1:
            clock.in_utc().began = clock.earliest
    else:
        clock = _clock_of_stamps(time)
    if not np.isfinite(clock.times).all():
        raise WarpwiseError(f"time is missing at row {np.isfinite(clock.times).argmin()}. Leave that row out.")
    return clock


def _clock_of_stamps(time: ArrayLike) -> Clock:
    import pandas as pd

    stamps = pd.Index(time)
    if isinstance(stamps, pd.PeriodIndex):
        stamps = stamps.to_timestamp()
    if isinstance(stamps, pd.TimedeltaIndex):
        return Clock(stamps.total_seconds().to_numpy(), 1.0, name="seconds")
    if stamps.inferred_type not in ("datetime64", "datetime", "date"):
        raise WarpwiseError(f"time must be seconds, durations or dates, not {stamps[0]!r}. Try pandas.to_datetime.")
    first, stamps = pd.Timestamp(stamps[0]), pd.to_datetime(stamps, utc=True)
    seconds = (stamps - stamps[0]).total_seconds().to_numpy()
    clock = Clock(seconds, 1.0, name="seconds", kind="dates")
    clock.began = None if stamps.hasnans else stamps[0].timestamp() + clock.earliest
    clock.utc_offset = utc_offset_of(first)
    return clock


def utc_offset_of(moment: datetime) -> float | None:
    offset = moment.utcoffset() if moment.tzinfo else None
    return None if offset is None else offset.total_seconds()


def _grain(steps: Array) -> float:
    """The largest amount that every step is a multiple of, to five digits of the largest step."""
    if steps.max() <= 0:
        return 0.0
    tiny = 10.0 ** (np.floor(np.log10(steps.max())) - 4)
    return float(np.gcd.reduce(np.rint(steps / tiny).astype(np.int64)) * tiny)
