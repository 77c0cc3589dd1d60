"""Dates and times of day, as files spell them."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from warpwise.core.types import Array

DAY, HOUR = 86400, 3600  # seconds
JUDGED = 2000  # cells from which the order of day and month is told
JUMP = 5  # usual steps

_TIME_OF_DAY = r"(\d+):(\d\d)(?::(\d\d))?([.,:]\d+)?(?: ?([ap])\.?m\.?)?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d{2,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
_ZONE_NAME = r"(?-i:[A-Z]{1,4}T)(?:[+-][\d:]+)?"
COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[0-2]\d(?:[0-5]\d){1,2})?")
_TIME = re.compile(
    rf"(?:(?:{_DATE})(?:[T ,_]+{_TIME_OF_DAY})?|(?:\d+ days? )?{_TIME_OF_DAY}) ?(?:Z|UTC|[+-][\d:]+|{_ZONE_NAME})?",
    re.I,
)
# What pandas cannot read, and what to put there. Zones' names are ambiguous, and move no step.
_RESPELLED = {r"(:\d\d:\d\d)[,:](\d+)": r"\1.\2", rf"(?<=\d) ?{_ZONE_NAME}$": ""}


class Times(NamedTuple):
    """Seconds, with NaN where a cell is no time."""

    seconds: Array
    origin: pd.Timestamp | None = None  # the moment that they count from, which times of day lack
    spelling: str | None = None  # how to write them back, where day and month could be either way round


def is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def times_of_stamps(stamps: pd.DatetimeIndex) -> Times:
    if stamps.isna().all():
        return Times(np.full(len(stamps), np.nan))
    origin = stamps.min().floor("s")
    return Times(((stamps - origin) / pd.Timedelta(1, "s")).to_numpy(), origin)


def times_of_text(cells: Array, minutes_first: bool = False) -> Times:
    first = next(cell for cell in cells if is_time(cell) or COMPACT_DATE.fullmatch(cell))
    if re.fullmatch(_TIME_OF_DAY, first, re.I):
        return Times(_since_midnight(cells, first, minutes_first))
    if "day" in first:
        return Times(pd.to_timedelta(cells, errors="coerce").total_seconds().to_numpy())
    if re.match(r"\d{4}", first):
        return _dates(cells, first, day_first=False)
    stride = len(cells) // JUDGED + 1
    readings = [_dates(cells[::stride], first, day_first) for day_first in (False, True)]
    misfits = [_misfit(reading.seconds) for reading in readings]
    day_first = misfits[1] < misfits[0]
    times = readings[day_first] if stride == 1 else _dates(cells, first, day_first)
    mark = re.search(r"[-/.]", first)
    if mark and misfits[0] == misfits[1] and readings[0].origin != readings[1].origin:
        return times._replace(spelling=f"%m{mark[0]}%d{mark[0]}%Y %H:%M:%S.%f")
    return times


def _misfit(seconds: Array) -> tuple[int, int, bool, float]:
    """Of two readings of a date, the right one reads more rows, turns back less, jumps less, and spans less."""
    known = seconds[np.isfinite(seconds)]
    steps = np.diff(np.unique(known))
    jumps = len(steps) > 1 and steps.max() > JUMP * np.median(steps)
    turns = min(np.sum(np.diff(known) < 0), np.sum(np.diff(known) > 0))
    return -len(known), int(turns), bool(jumps), round(float(steps.sum()), 3)


def _dates(cells: Array, first: str, day_first: bool) -> Times:
    def parsed(text: Array, spelling: str | None) -> pd.Series:
        series = pd.Series(text, dtype=object)
        for pattern, mended in _RESPELLED.items():
            if spelling == "mixed" or re.search(pattern, first):
                series = series.str.replace(pattern, mended, regex=True)
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the guess, which our caller weighs.
            return pd.to_datetime(series, dayfirst=day_first, errors="coerce", utc=True, format=spelling, cache=False)

    stamps = parsed(cells, "ISO8601" if re.match(r"\d{4}-\d\d-", first) else None)
    if (unread := stamps.isna().to_numpy()).any():  # Whole seconds are often written without their fraction.
        others = parsed(cells[unread], "mixed").set_axis(np.flatnonzero(unread))
        stamps = pd.concat([stamps[~unread], others]).sort_index()
    zoned = re.search(r":\d\d(\.\d+)? ?(Z|UTC|[+-][\d:]+)$", first)
    stamps = pd.DatetimeIndex(stamps)
    return times_of_stamps(stamps if zoned else stamps.tz_localize(None))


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
    match = re.fullmatch(_TIME_OF_DAY, cell, re.I)
    if not match:
        return np.nan
    hours, minutes, seconds, fraction, half = match.groups()
    if seconds is None and (fraction or minutes_first):  # A stopwatch's 12:34.5
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    return 3600 * hour + 60 * int(minutes) + int(seconds or 0) + float("0." + (fraction or ".0")[1:])


def unix_time(text: str, spelling: str | None = None) -> float | None:
    """A header's date and time, if it can be read. Like any date without a zone, it counts as UTC."""
    stamp = pd.to_datetime(re.sub(r",(\d+)$", r".\1", text), errors="coerce", format=spelling or "mixed", utc=True)
    return None if pd.isna(stamp) else stamp.timestamp()
