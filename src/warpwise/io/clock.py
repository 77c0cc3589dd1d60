"""Clock columns: reading them, and writing their times back."""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np

from warpwise.core.clock import DAY, DROPPED, HOUR, Clock, Kind, SteadyClock, utc_offset_of
from warpwise.core.types import Array
from warpwise.io.counters import counted
from warpwise.io.dates import Times, times_of_day
from warpwise.io.headings import heading_of
from warpwise.io.table import JUDGED, Column
from warpwise.io.time_units import Counting, counting_of

STATED_NAME = "time [s]"  # for a clock that a header gives
GLANCE = 64  # rows, within which nearly every signal shows that it is no clock
JITTER, JITTERED = 0.6, 0.9  # A clock's steps lie within the first share of the usual one, for the second of them.
RATE_CHANGE = 0.03  # between quarters of the rows
FEWEST_STEPS = 8
ANTICORRELATED = -0.25  # of a step with the next. It is -0.5 for late stamps, and 0 for steps that add up.
RESET, MOST_RESETS = 10, 20  # usual steps back, and how often
EVENLY = ", or name the column in `labels` to take the rows as evenly spaced"


class Claim(IntEnum):
    """Why a column is taken for a clock, the strongest reason first."""

    TIME = 0
    AXIS = 1  # depth, distance, age and the like
    STEADY = 2  # It rises steadily, or has a name that is also a signal's.
    COUNT = 3
    NUMBERING = 4  # It is named as a count and rises, but not by ones.


class ColumnClock(Clock):
    def __init__(self, column: Column, read: Times, claim: Claim) -> None:
        read = read.without_summer_time()
        self.column, self.read, self.claim = column, read, claim
        self.heading, self.counts = heading_of(column.name, column.unit), claim >= Claim.COUNT
        self.times = read.seconds
        if not (known := np.isfinite(self.times)).all():
            self.times = np.interp(np.arange(len(known)), np.flatnonzero(known), self.times[known])
        kind: Kind = "numbers" if column.kind != "time" else "times of day" if read.origin is None else "dates"
        counting = self._counting()
        began = None if counting.epoch is None else counting.epoch + self.earliest * (counting.unit or 1)
        began = round(began, 3) if began and counting.unit == DAY else began  # Days are written to few digits.
        super().__init__(self.times, counting.unit, name=column.name, kind=kind, began=began)
        self.utc_offset = (
            utc_offset_of(read.origin) if read.origin is not None else 0.0 if counting.epoch == 0 else None
        )
        self.notes = [f"{column.name} {note}" for note in (*read.notes, counting.doubt) if note]
        if claim == Claim.NUMBERING and self.heading.packets:  # Other kinds of message took the numbers between.
            self.even = True

    @property
    def axis(self) -> str:
        return "row" if self.name.isdigit() and self.claim >= Claim.COUNT else super().axis

    @cached_property
    def ticks(self) -> int:
        """How often it moves."""
        return int(np.count_nonzero(self.times[1:] != self.times[:-1]))

    @cached_property
    def as_written(self) -> bool:
        """False for a counter whose wraps were undone."""
        if self.claim != Claim.COUNT:
            return True
        return np.array_equal(self.times, self.column.parsed[0])

    def _counting(self) -> Counting:
        heading, origin = self.heading, self.read.origin
        if self.column.kind == "time":
            return Counting(1.0, None if origin is None or self.read.spelling else origin.timestamp())
        if self.counts or self.claim == Claim.AXIS or heading.axis or heading.signal or heading.measured:
            return Counting(None)
        return counting_of(
            self.times, heading, self.column.unit, lambda: is_steady(np.diff(self.times[:JUDGED]), True, False)
        )

    def without_resets(self) -> Clock | None:
        """With one usual step in place of each long step back, if there are a few."""
        steps = np.diff(self.times)
        usual = np.median(steps[steps > 0]) if (steps > 0).any() else np.inf
        back = steps < -RESET * usual
        if not (self.unit and 0 < back.sum() <= MOST_RESETS and (steps[~back] >= 0).all()):
            return None
        elapsed = np.r_[0, np.cumsum(np.where(back, usual, steps))]
        mended = stated(self.unit * (self.times[0] * (self.kind == "numbers") + elapsed))
        mended.was_reset = True
        return mended

    def require_order(self, blank_rows: Array | None, may_fall: bool) -> "ColumnClock":
        """With rows that hold only an event put between their neighbours, since their stamps come from elsewhere."""
        if blank_rows is not None and (snapped := _with_ends_on_steps(self.read.seconds, blank_rows)) is not None:
            return ColumnClock(self.column, self.read._replace(seconds=snapped), self.claim).require_order(
                None, may_fall
            )
        seconds, earlier, later = self.read.seconds, self.times[:-1], self.times[1:]
        ups, downs = np.count_nonzero(later > earlier), np.count_nonzero(later < earlier)
        if ups == len(later) and np.isfinite(seconds).all():
            return self
        may_fall = may_fall or self.claim == Claim.AXIS or self.began is not None or self.kind == "dates"
        direction = -1 if may_fall and downs > ups else 1
        if blank_rows is not None and (ups if direction > 0 else downs) < len(later):
            seconds = _without_strays(direction * self.times, blank_rows) * direction
            return ColumnClock(self.column, self.read._replace(seconds=seconds), self.claim).require_order(
                None, may_fall
            )
        known = np.flatnonzero(np.isfinite(seconds))
        if (back := direction * np.diff(seconds[known]) < 0).any():
            what = "is earlier than the time before it" if direction > 0 else "rises where the others fall"
            row = known[back.argmax() + 1]
            raise self.column.fault(row, f"{what}. {self._remedy(row)}{EVENLY}")
        if self.claim != Claim.COUNT and (known[0] > 0 or known[-1] < len(seconds) - 1):
            raise self.column.fault(0 if known[0] else len(seconds) - 1, f"is no time. Mend that row{EVENLY}")
        return self

    def _remedy(self, row: int) -> str:
        """For a step back at this row. Sorting would shuffle two stretches that are each in order."""
        step, after = self.times[row - 1] - self.times[max(row - 2, 0)], self.times[row : row + 2]
        if step and len(after) > 1 and (after == self.times[:2]).all():
            return "It starts again here, as if recordings were stacked. Give it where a collection is taken"
        if self.kind != "numbers" and 0 < step < HOUR and abs(self.times[row - 1] + step - after[0] - HOUR) < step / 2:
            return "The clock was put back an hour, as when summer time ends. Give the times in UTC or with their zone"
        return "Sort the rows"

    @cached_property
    def _first_whole(self) -> int | None:
        """The first cell, if the column has whole numbers that floats would round."""
        cells = self.column.cells
        if self.kind != "numbers" or abs(self.times[0]) < 2**53 or not str(cells[0]).isdecimal():
            return None
        return int(cells[0])

    @property
    def carried(self) -> Array:
        """The times as they are interpolated to another clock, for `written` to take."""
        if self._first_whole is None:
            return self.times
        elapsed = np.array([int(c) - self._first_whole if str(c).isdecimal() else np.nan for c in self.column.cells])
        return np.where(np.isnan(elapsed), self.times - self.times[0], elapsed)

    def written(self, times: Array) -> Array:
        """Carried times, in the way that the file gives them."""
        if self._first_whole is not None:
            return np.array([self._first_whole + round(t) if t == t else None for t in times.tolist()], object)
        if self.kind == "numbers":
            return times
        if self.read.origin is not None:
            finest = "ns" if (np.rint(1e9 * self.times[:GLANCE]) % 1000).any() and np.ptp(self.times) < 1e6 else "us"
            return self.read.dates_at(times, finest)
        beyond_a_day = re.match(r"\d{3}|2[4-9]|[3-9]\d|.*day", str(self.column.cells[-1]))
        return times_of_day(times % DAY if self.absolute and not beyond_a_day else times)


def _with_ends_on_steps(times: Array, blank: Array) -> Array | None:
    """If the readings rise in equal steps, events before and after them go on those steps, and so do not shift them."""
    rows = np.flatnonzero(~blank)
    steps, (first, last) = np.diff(times[rows]), rows[[0, -1]]
    if not (blank[0] or blank[-1]) or len(steps) < FEWEST_STEPS or not (np.diff(times[first : last + 1]) >= 0).all():
        return None
    usual, outer = np.median(steps), np.r_[:first, last + 1 : len(times)]
    if not usual > 0 or np.abs(steps / usual - np.rint(steps / usual)).max() > 1e-6:
        return None
    edges = np.where(outer < first, first, last)
    counts = (times[outer] - times[edges]) / usual
    if np.allclose(counts, np.rint(counts)) or np.abs(outer - edges).max() > FEWEST_STEPS:  # So many are no events.
        return None
    snapped = times.copy()
    snapped[outer] = times[edges] + usual * (outer - edges)
    return snapped


def _without_strays(times: Array, blank: Array) -> Array:
    rows = np.arange(len(times))
    before = np.maximum.accumulate(np.where(blank, -np.inf, times))
    after = np.minimum.accumulate(np.where(blank, np.inf, times)[::-1])[::-1]
    stray = blank & ((times <= before) | (times >= after) | (times < np.maximum.accumulate(np.minimum(times, after))))
    return np.interp(rows, rows[~stray], times[~stray])


def steady(length: int, rate: float, start: float = 0.0, began: float | None = None) -> Clock:
    """The clock that a header states by its rate."""
    return SteadyClock(length, 1 / rate, start, name=STATED_NAME, began=began)


def stated(seconds: Array, began: float | None = None) -> Clock:
    return Clock(seconds, 1.0, name=STATED_NAME, began=began)


def by_counter(column: Column, rate: float, began: float | None = None, start: float = 0.0) -> Clock:
    """A header's rate, with the gaps that a counter shows."""
    counts = counted(column.floats(), named=True)
    if counts is None or (np.diff(counts) == 1).all():
        return steady(len(column.cells), rate, start, began)
    return stated(start + (counts - counts[0]) / rate, began)


def is_steady(steps: Array, first: bool, unnamed: bool) -> bool:
    """A clock jitters about one rate, whereas a rising signal speeds up and slows down, and its changes add up."""
    usual = np.median(steps)
    if np.ptp(steps) <= 1e-6 * usual:
        return True
    if not first or usual <= 0 or len(steps) < FEWEST_STEPS or np.mean(np.abs(steps / usual - 1) < JITTER) < JITTERED:
        return False
    steps = steps[steps < DROPPED * usual]
    rates = [part.mean() for part in np.array_split(steps, 4)]
    if np.ptp(rates) >= max(RATE_CHANGE * usual, 4 * np.std(np.diff(steps)) / np.sqrt(len(steps) / 4)):
        return False
    changes = steps - steps.mean()
    exact = np.mean(np.abs(steps / usual - 1) < 1e-6) >= JITTERED
    return bool(unnamed or exact or changes[1:] @ changes[:-1] < ANTICORRELATED * (changes @ changes))
