"""Clock columns: telling them from channels, reading them, and writing their times back."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from warpwise.core.clock import Clock, Kind, unix_unit
from warpwise.core.names import folded
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.table import Column

_TIMES = r"time|times|timestamps?|stamp|datetime|date|clock|elapsed|epoch|zeit|uhrzeit|temps|tiempo|tempo|tijd|czas"
_COUNTS = r"frames?|samples?|index|idx|rows?|unnamed|ticks?|counter|nr|no|n|i"
_UNITS = {  # in seconds
    r"s|secs?|seconds?": 1.0, r"ms|msec|millis|milliseconds?": 1e-3, r"us|μs|usec|micros|microseconds?": 1e-6,
    r"ns|nanos|nanoseconds?": 1e-9, r"min|minutes?": 60.0, r"h|hours?": 3600.0,
}  # fmt: skip


class ColumnClock(Clock):
    """A column of times or of row numbers.

    `origin` is the moment that dates count from. `spelling` is how to write them back, where day and month could be
    either way round.
    """

    def __init__(self, column: Column, times: Array, origin: pd.Timestamp | None, spelling: str | None) -> None:
        self.column, self.times, self.origin, self.spelling = column, times, origin, spelling
        kind: Kind = "numbers" if column.kind != "time" else "times of day" if origin is None else "dates"
        super().__init__(times, self._stated_unit(), name=column.name, kind=kind, began=self._began())

    @property
    def axis(self) -> str:
        return "row" if self.name.isdigit() and self.counts_rows else super().axis

    @cached_property
    def counts_rows(self) -> bool:
        words = _words(self.column.name)
        if self.column.kind == "time" or _has(words, _TIMES + "|t"):
            return False
        return _has(words, _COUNTS) or bool(np.median(np.diff(self.times)) == 1)

    def _stated_unit(self) -> float | None:
        """The unit in seconds, where the file says or shows it."""
        if self.column.kind == "time":
            return 1.0
        words = _words(f"{self.column.name} {self.column.unit}")
        for pattern, unit in _UNITS.items():
            if _has(words, pattern):
                return unit
        step = np.diff(self.times).mean()
        if 2e4 < self.times[0] < 8e4 and step < 5e-5:
            return 86400.0  # a spreadsheet's serial dates
        fine = not self.counts_rows and step < 0.5  # Only seconds run so fine.
        return unix_unit(self.times) or (1.0 if fine else None)

    def _began(self) -> float | None:
        """The Unix time of the first row, where the clock tells it."""
        if self.origin is not None:
            return None if self.spelling else self.origin.timestamp() + float(self.times[0])
        unit = unix_unit(self.times)
        return float(self.times[0]) * unit if unit else None

    def written(self, times: Array) -> Array:
        """Times of this clock, in the way that the file gives them."""
        if self.column.kind != "time":
            return times
        if self.origin is not None:
            stamps = self.origin + pd.to_timedelta(times, "s").round("us")
            return (stamps.strftime(self.spelling) if self.spelling else stamps).to_numpy(object)
        micro = np.rint(np.nan_to_num(times) * 1e6).astype(np.int64)
        text = [f"{t // 3_600_000_000:02}:{t // 60_000_000 % 60:02}:{t % 60_000_000 / 1e6:09.6f}" for t in micro]
        return np.where(np.isnan(times), "", text).astype(object)


def as_clock(column: Column, first: bool, alone: bool) -> ColumnClock | None:
    """The column as a clock, if it is one. `first` and `alone` say where it stands among the columns of values."""
    if column.kind == "text" or len(column.cells) < 2:
        return None
    words = _words(column.name)
    certain = column.kind == "time" or (
        _has(words[:1], _TIMES) and all(_has([w], "|".join([_TIMES, *_UNITS])) for w in words)
    )
    if not certain and column.parsed[1] is not None:
        return None
    times, origin, spelling = read_times(column) if column.kind == "time" else (column.numbers, None, None)
    known = np.flatnonzero(np.isfinite(times))
    steps = np.diff(times[known])
    if not steps.any():
        return None
    if not certain and (2 * len(known) < len(times) or not _runs_like_a_clock(times[known], words, first, alone)):
        return None
    if steps.min() < 0:
        raise column.fault(
            known[np.argmax(steps < 0) + 1], f"is earlier than the time before it. Sort the rows, or {ignore(column)}"
        )
    if known[0] > 0 or known[-1] < len(times) - 1:
        raise column.fault(0 if known[0] else len(times) - 1, f"is no time. Mend that row, or {ignore(column)}")
    return ColumnClock(column, np.interp(np.arange(len(times)), known, times[known]), origin, spelling)


def _runs_like_a_clock(times: Array, words: list[str], first: bool, alone: bool) -> bool:
    steps = np.diff(times)
    ups, downs, usual = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0), np.median(steps)
    if min(ups, downs) > 0.05 * max(ups, downs) or ups + downs < 2:
        return False
    if _has(words, f"{_TIMES}|ts") or (len(words) == 1 and _has(words, "|".join(_UNITS))):
        return True
    if ups > downs and (_has(words, "t") or (len(words) == 1 and _has(words, _COUNTS))):  # T may be a temperature.
        return True
    # Without a telling name, only Unix times or regularity give a clock away.
    return not alone and bool(unix_unit(times) or (not downs and usual > 0 and _regular(steps, usual, first)))


def is_time_label(column: Column) -> bool:
    """A column that tells the time but is no clock: one that never moves, or one part of a date spread over several."""
    parts = [
        c
        for c in column.table.columns
        if re.fullmatch(r"year|month|day|hour|min(ute)?|(milli)?sec(ond)?", folded(c.name))
    ]
    stuck = column.parsed[1] is None and len(np.unique(column.parsed[0])) == 1
    return (len(parts) > 2 and column in parts) or (stuck and _has(_words(column.name), f"{_TIMES}|ts"))


def ignore(column: Column) -> str:
    return f"take the rows as evenly spaced with --labels {column.name!r}"


def _regular(steps: Array, usual: float, first: bool) -> bool:
    if np.ptp(steps) <= 1e-6 * usual:
        return True
    if not first or len(steps) < 8 or np.mean(np.abs(steps / usual - 1) < 0.6) < 0.9:
        return False
    # A clock jitters about one rate, whereas a rising signal speeds up and slows down.
    rates = [np.mean(part[part < 1.9 * usual]) for part in np.array_split(steps, 4) if part.min() < 1.9 * usual]
    return bool(
        np.ptp(rates) < max(0.03 * usual, 4 * np.std(np.diff(steps[steps < 1.9 * usual])) / np.sqrt(len(steps) / 4))
    )


def read_times(column: Column) -> tuple[Array, pd.Timestamp | None, str | None]:
    """A column of dates or times of day, as a Clock's times, origin and spelling."""
    text = list(column.cells)
    present = np.array([not cells.is_missing(cell) for cell in text])

    def misfit(reading: tuple[Array, object]) -> tuple[int, int, bool, float]:
        """Of two readings of a date, the right one reads more rows, steps back less, jumps less, and spans less."""
        known = reading[0][np.isfinite(reading[0])]
        steps = np.diff(np.unique(known))
        jumps = len(steps) > 1 and steps.max() > 5 * np.median(steps)
        return -len(known), int(np.sum(np.diff(known) < 0)), bool(jumps), round(float(steps.sum()), 3)

    readings = sorted(cells.to_seconds(text), key=misfit)
    seconds, origin = readings[0]
    if (unread := present & np.isnan(seconds)).any():
        advice = f"Write times as 2024-03-05 14:00:00.5, or {ignore(column)}"
        raise column.fault(int(unread.argmax()), f"is not a time that can be read. {advice}")
    either = origin != readings[-1][1] and misfit(readings[0]) == misfit(readings[-1])
    mark = re.search(r"[-/.]", text[int(present.argmax())])
    return seconds, origin, f"%m{mark[0]}%d{mark[0]}%Y %H:%M:%S.%f" if either and mark else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _has(words: list[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words)
