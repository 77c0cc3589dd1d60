"""Dates and times of day, as files spell them."""

import re
import warnings
from datetime import timedelta, timezone
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from warpwise.core.clock import DAY, Clock
from warpwise.core.types import Array
from warpwise.io import zones

JUDGED = 2000  # cells from which the order of day and month is told
MONTHS = 12
JUMP = 5  # usual steps
MONTH_FIRST, DAY_FIRST, YEAR_FIRST = "month first", "day first", "year first"
OLDEST_YEAR = 69  # Of two digits. Those below it are in this century, as POSIX has it.

_TIME_OF_DAY = r"(\d+)(?::|h(?=\d\dmin))(\d\d)(?:(?::|min)(\d\d)s?)?([.,:]\d+)?(?:\s?([ap])\.?\s?m\.?)?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d{2,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
_DAYS = r"(?:(\d+) days?,? )?"
_ZONE_NAME = rf"{zones.NAME}(?:{zones.OFFSET})?"
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.])(\d\d)\b"
_MIDNIGHT = r"(?<=[ T])24:00"
COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[0-2]\d(?:[0-5]\d){1,2})?")
_TIME = re.compile(
    rf"(?:(?:{_DATE})(?:[T ,_]+{_TIME_OF_DAY})?|{_DAYS}{_TIME_OF_DAY}) ?(?:Z|[+-][\d:]+|{_ZONE_NAME})?",
    re.I,
)
# What pandas cannot read, and what to put there.
_RESPELLED: dict[str, Any] = {
    r"(\d)h(\d\d)min(\d\d)s": r"\1:\2:\3",
    r"(?<=\d)\s?(?:([ap])\.?\s?m|([AP])\.\s?M)\.?(?![a-z])": lambda half: f" {(half[1] or half[2]).upper()}M",
    r"(:\d\d:\d\d)[,:](\d+)": r"\1.\2",
    rf"(?<=[\dM])(?: {_ZONE_NAME}|(?<=\d){_ZONE_NAME})$": "",
}


class Times(NamedTuple):
    """Seconds, with NaN where a cell is no time."""

    seconds: Array
    origin: pd.Timestamp | None = None  # the moment that they count from, which times of day lack
    spelling: str | None = None  # how to write them back, where day and month could be either way round
    shifts: Array | None = None  # for each row, the seconds by which summer time has put it ahead of the origin's clock
    notes: tuple[str, ...] = ()

    def in_zone(self, utc_offset: float | None) -> "Times":
        """Dates that give no zone themselves, in the one that their heading gives."""
        if utc_offset is None or self.origin is None or self.origin.tzinfo:
            return self
        return self._replace(origin=self.origin.tz_localize(_zone(utc_offset)))

    def without_summer_time(self) -> "Times":
        """Local dates, as the time that passed."""
        if self.origin is None or self.origin.tzinfo or self.spelling or self.shifts is not None:
            return self
        if (shifts := zones.summer_time_shifts(self.origin, self.seconds)) is None:
            return self
        note = "repeats or skips an hour where summer time ends or begins, which was allowed for"
        return self._replace(seconds=self.seconds - shifts, shifts=shifts, notes=(*self.notes, note))

    def dates_at(self, seconds: Array, finest: str) -> Array:
        """In the zone and the spelling that the rows around them have."""
        assert self.origin is not None
        stamps = self.origin + pd.to_timedelta(np.rint(1e9 * seconds), "ns").round(finest)
        dates = (stamps.strftime(self.spelling) if self.spelling else stamps).to_numpy(object)
        if self.shifts is None or self.spelling:
            return dates
        order = np.argsort(self.seconds)
        shifts = self.shifts[order][(np.searchsorted(self.seconds[order], seconds + 1e-6) - 1).clip(0)]
        for shift in set(shifts.tolist()) - {0}:
            own, offset = stamps[shifts == shift], self.origin.utcoffset()
            moved = (
                own + timedelta(seconds=shift)
                if offset is None
                else own.tz_convert(_zone(offset.total_seconds() + shift))
            )
            dates[shifts == shift] = moved.to_numpy(object)
        return dates


def _zone(utc_offset: float) -> timezone:
    return timezone(timedelta(seconds=utc_offset))


def is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def times_of_stamps(stamps: pd.DatetimeIndex) -> Times:
    if stamps.isna().all():
        return Times(np.full(len(stamps), np.nan))
    origin = stamps.min()
    origin -= pd.Timedelta(microseconds=origin.microsecond, nanoseconds=origin.nanosecond)
    return Times(((stamps - origin) / pd.Timedelta(1, "s")).to_numpy(), origin)


def times_of_text(cells: Array, minutes_first: bool = False) -> Times:
    first = next(cell for cell in cells if is_time(cell) or COMPACT_DATE.fullmatch(cell))
    if "days" in first:
        return Times(pd.to_timedelta(cells, errors="coerce").total_seconds().to_numpy())
    if re.fullmatch(_DAYS + _TIME_OF_DAY, first, re.I):
        return Times(_since_midnight(cells, first, minutes_first))
    if re.match(r"\d{4}", first):
        return _dates(cells, first, MONTH_FIRST)
    stride = len(cells) // JUDGED + 1
    no_month = [int(number) > MONTHS for number in re.findall(r"\d+", first)]
    orders = [DAY_FIRST] if no_month[0] else [MONTH_FIRST, DAY_FIRST]
    orders += [YEAR_FIRST] * bool(re.match(r"\d\d[-/]\d\d[-/]\d\d\b", first))
    readings = {order: _dates(cells[::stride], first, order) for order in orders}
    misfits = {order: _misfit(reading.seconds) for order, reading in readings.items()}
    best = min(orders, key=misfits.__getitem__)
    times = readings[best] if stride == 1 else _dates(cells, first, best)
    # The span decides only between readings that both run evenly, and then it may well decide wrongly.
    rivals = [
        own for own in orders if misfits[own][:-1] == misfits[best][:-1] and _differ(readings[own], readings[best])
    ]
    if not (rivals and (mark := re.match(r"\d+([-/.])\d", first))):
        return times
    if best == MONTH_FIRST and DAY_FIRST in rivals and misfits[DAY_FIRST] == misfits[best]:
        return times._replace(spelling=f"%m{mark[1]}%d{mark[1]}%Y %H:%M:%S.%f")
    return times._replace(notes=(*times.notes, f"was read {best}, though {first!r} could be {rivals[0]}"))


def _differ(one: Times, other: Times) -> bool:
    return one.origin != other.origin or not np.array_equal(one.seconds, other.seconds, equal_nan=True)


def _misfit(seconds: Array) -> tuple[int, int, bool, float]:
    """Of two readings of a date, the right one reads more rows, turns back less, jumps less, and spans less."""
    known = seconds[np.isfinite(seconds)]
    steps = np.diff(np.unique(known))
    jumps = len(steps) > 1 and steps.max() > JUMP * np.median(steps)
    turns = min(np.sum(np.diff(known) < 0), np.sum(np.diff(known) > 0))
    return -len(known), int(turns), bool(jumps), round(float(steps.sum()), 3)


def _dates(cells: Array, first: str, order: str) -> Times:
    def parsed(text: Array, spelling: str | None) -> pd.Series:
        series = pd.Series(text, dtype=object)
        for pattern, mended in _RESPELLED.items():
            if spelling == "mixed" or re.search(pattern, first):
                series = series.str.replace(pattern, mended, regex=True)
        if re.match(_SHORT_YEAR, first):
            series = series.str.replace(
                r"^()(\d\d)\b" if order == YEAR_FIRST else _SHORT_YEAR, _with_century, regex=True
            )
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the guess, which our caller weighs.
            day_first = order == DAY_FIRST
            if not spelling and len(series):  # pandas can guess a spelling with AM or PM only from a morning.
                morning = re.sub(r"\b\d\d?(:[\d:.]+ ?)[AP]M", r"01\1AM", series.iloc[0])
                spelling = guess_datetime_format(morning, dayfirst=day_first)
            return pd.to_datetime(series, dayfirst=day_first, errors="coerce", utc=True, format=spelling, cache=False)

    stamps = parsed(cells, "ISO8601" if re.match(r"\d{4}-\d\d-", first) else None)
    if (unread := stamps.isna().to_numpy()).any():  # Whole seconds are often written without their fraction.
        text = pd.Series(cells[unread], dtype=object)
        midnights = text.str.contains(_MIDNIGHT)  # Some loggers write it as 24:00 of the day before.
        others = parsed(text.str.replace(_MIDNIGHT, "00:00", regex=True).to_numpy(object), "mixed")
        others = (others + pd.to_timedelta(midnights.astype(int), "D")).set_axis(np.flatnonzero(unread))
        stamps = pd.concat([stamps[~unread], others]).sort_index()
    return _in_own_zones(pd.DatetimeIndex(stamps), cells, first)


def _with_century(match: re.Match) -> str:
    """pandas would otherwise take any number that is no day for the year."""
    return f"{match[1]}{19 if int(match[2]) >= OLDEST_YEAR else 20}{match[2]}"


def _in_own_zones(stamps: pd.DatetimeIndex, cells: Array, first: str) -> Times:
    """pandas has heeded the zones that are given in figures, and taken the others for UTC."""
    if not (zone := zones.zone_of(first)):
        return times_of_stamps(stamps.tz_localize(None))
    written = zones.zones_of(cells, first)
    if (offsets := zones.utc_offsets(written)) is None:
        note = f"is in the zone {' and '.join(np.unique(written))}, which names several, so it was taken as local time"
        return times_of_stamps(stamps.tz_localize(None))._replace(notes=(note,))
    if re.match(zones.NAME, zone):
        stamps -= pd.to_timedelta(np.broadcast_to(offsets, len(stamps)), "s")
    own = offsets[stamps.argmin() if len(offsets) > 1 else 0]
    return times_of_stamps(stamps.tz_convert(_zone(own)))._replace(shifts=offsets - own if np.ptp(offsets) else None)


def _since_midnight(cells: Array, first: str, minutes_first: bool) -> Array:
    seconds = np.full(len(cells), np.nan)
    if re.fullmatch(r"\d\d:\d\d:\d\d(\.\d+)?", first):  # The usual spelling is read all at once.
        stamps = pd.to_datetime("1970-01-01T" + cells, errors="coerce", format="ISO8601", utc=True, cache=False)
        seconds[:] = (stamps - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(1, "s")
    unread = np.isnan(seconds)
    seconds[unread] = [_time_of_day(cell, minutes_first) for cell in cells[unread]]
    known = np.isfinite(seconds)
    seconds[known] += DAY * np.r_[0, np.cumsum(np.diff(seconds[known]) < -DAY / 2)]
    return seconds


def _time_of_day(cell: str, minutes_first: bool) -> float:
    match = re.fullmatch(_DAYS + _TIME_OF_DAY, cell, re.I)
    if not match:
        return np.nan
    days, hours, minutes, seconds, fraction, half = match.groups()
    if seconds is None and (fraction or minutes_first):  # A stopwatch's 12:34.5
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    hour += 24 * int(days or 0)
    return 3600 * hour + 60 * int(minutes) + int(seconds or 0) + float("0." + (fraction or ".0")[1:])


def dates_after(clock: Clock, elapsed: Array) -> Array:
    """The dates so many seconds after a clock's earliest row, or the times of day if that is all that it tells."""
    if (first := clock.first_date) is None:
        return times_of_day(((clock.time_of_day or 0) + elapsed) % DAY)
    return (pd.Timestamp(first) + pd.to_timedelta(np.rint(1e6 * elapsed), "us")).to_numpy()


def times_of_day(seconds: Array) -> Array:
    micro = np.rint(np.nan_to_num(seconds) * 1e6).astype(np.int64).tolist()
    text = [f"{t // 3_600_000_000:02}:{t // 60_000_000 % 60:02}:{t % 60_000_000 / 1e6:09.6f}" for t in micro]
    return np.where(np.isnan(seconds), "", text).astype(object)


def unix_time(text: str, spelling: str | None = None) -> float | None:
    """A header's date and time, if it can be read. Like any date without a zone, it counts as UTC."""
    text = re.sub(r"(?i)\b([ap])\.m\.", r"\1m", re.sub(r",(\d+)$", r".\1", text))
    stamp = pd.to_datetime(text, errors="coerce", format=spelling or "mixed", utc=True)
    return None if pd.isna(stamp) else stamp.timestamp()
