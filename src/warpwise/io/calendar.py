"""One clock from a date that is spread over several columns."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from warpwise.core.clock import DAY
from warpwise.core.types import Array
from warpwise.io.clock import Claim, ColumnClock
from warpwise.io.dates import MONTHS, Times, times_of_stamps
from warpwise.io.headings import heading_of
from warpwise.io.table import Column, Table

FEWEST_DATE_PARTS = 3  # without a year and a month among them
FIRST_YEAR = 1000  # A year of fewer digits would be misread.
PARTS = ("year", "month", "day", "hour", "minute", "second", "millisecond")


def date_parts(table: Table) -> dict[str, Column]:
    """The columns that give the year, the month and so on, if there are enough to be a date."""
    parts = {heading_of(column.name).date_part: column for column in table.columns if not column.part}
    parts.pop("", None)
    return parts if len(parts) >= FEWEST_DATE_PARTS or {"year", "month"} <= set(parts) else {}


def clock_of_parts(parts: dict[str, Column]) -> ColumnClock | None:
    """Their dates, if they run from the year down, and move one way from row to row."""
    if set(parts) != set(PARTS[: max(len(parts), 2)]):
        return None
    if any(column.kind != "number" or column.parsed[1] is not None for column in parts.values()):
        return None
    if not (parts["year"].parsed[0] >= FIRST_YEAR).all():
        return None
    numbers = pd.DataFrame({"day": 1} | {part: column.parsed[0] for part, column in parts.items()})
    stamps = pd.DatetimeIndex(pd.to_datetime(numbers, errors="coerce"))
    in_order = stamps.is_monotonic_increasing or stamps.is_monotonic_decreasing
    if len(stamps) < 2 or stamps.hasnans or not (in_order and stamps.is_unique):
        return None
    name = " + ".join(parts[part].name for part in PARTS if part in parts)
    if "day" not in parts:  # Months count as equal steps, though their days differ.
        years = np.asarray(stamps.year + (stamps.month - 1) / MONTHS)
        return ColumnClock(Column(name, years, place=parts["year"].place), Times(years), Claim.AXIS)
    column = Column(name, stamps.to_numpy(), place=parts["year"].place)
    return ColumnClock(column, times_of_stamps(stamps), Claim.TIME)


def with_date(clock: ColumnClock, table: Table, taken: Collection[Column]) -> ColumnClock | None:
    """Times of day, joined to a column of dates beside them."""
    if clock.kind != "times of day" or clock.heading.stopwatch:
        return None
    at = table.columns.index(clock.column)
    for column in table.columns[max(at - 1, 0) : at + 2]:
        if column is clock.column or column in taken or column.kind != "time":
            continue
        days = column.times()
        if days.origin is None or days.origin != days.origin.normalize() or (days.seconds % DAY != 0).any():
            continue
        if days.seconds.any():
            seconds = days.seconds + _within_the_day(clock)
        elif clock.absolute and not days.spelling:  # One date for the whole file is that of its start.
            seconds = clock.read.seconds
        else:
            continue
        both = Column(f"{column.name} + {clock.name}", clock.column.cells, place=clock.column.place)
        return ColumnClock(both, days._replace(seconds=seconds), Claim.TIME)
    return None


def _within_the_day(clock: ColumnClock) -> Array:
    """Some loggers write midnight as 24:00 of the day before."""
    seconds = clock.read.seconds % DAY
    for row in np.flatnonzero(seconds == 0):
        seconds[row] = DAY * str(clock.column.cells[row]).startswith("24")
    return seconds
