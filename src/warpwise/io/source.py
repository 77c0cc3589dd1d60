"""The table behind a recording, kept so that an export can give back every column as the file had it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warpwise.core import recording as core
from warpwise.core.clock import Clock
from warpwise.core.names import folded
from warpwise.core.types import Array
from warpwise.io.clock import ColumnClock
from warpwise.io.dates import dates_after
from warpwise.io.files import signature_of
from warpwise.io.roles import LONGEST_EXACT, Roles
from warpwise.io.table import Column, Contents, Part

MOST_DIGITS = 18  # characters of a number that a float can give back
MOST_CODES = 20  # An unused column of no more whole numbers than this is taken for codes.


class Origin(NamedTuple):
    """The file as it was when it was read."""

    file: Path
    format: str
    signature: tuple[int, int] | None

    @classmethod
    def of(cls, file: Path, contents: Contents) -> "Origin":
        return cls(file.absolute(), contents.format, signature_of(file))


@dataclass(eq=False)
class TableSource:
    name: str
    roles: Roles
    origin: Origin

    @property
    def notes(self) -> list[str]:
        return self.roles.table.notes + self.roles.notes

    def parts(self) -> dict[str, list[str]]:
        roles = self.roles
        clocks = {**roles.clocks, **dict.fromkeys(roles.having("clock"))}
        timing = [column.name for column in clocks if column in roles.table.columns]
        stated = [roles.clock.name] if roles.clock and not timing else []
        return {"clock": timing or stated, "unused": [column.name for column in roles.having("unused")]}

    def with_labels(self, names: Collection[str]) -> "TableSource":
        codes: dict[Column, Part] = {column: "label" for column in self.roles.table.columns if column.name in names}
        return replace(self, roles=self.roles._replace(parts=self.roles.parts | codes))

    def columns(self, recording: core.Recording) -> list[core.Column]:
        roles, found = self.roles, []
        for column, given in zip(roles.table.columns, self._given):
            if (clock := roles.clocks.get(column)) and clock.as_written:
                found.append(
                    core.Column(column.name, given, clock.carried, written=clock.written, unit=_unit_of(clock))
                )
            elif roles.parts[column] == "channel":
                found.append(core.Column(column.name, given, recording.filled(column.floats()), unit=column.unit))
            elif roles.parts[column] == "unused" and _is_measurement(column):
                found.append(core.Column(column.name, given, column.floats(), unit=column.unit))
            else:
                found.append(core.Column(column.name, given, given, is_label=True, unit=column.unit))
        if roles.clock and not isinstance(roles.clock, ColumnClock):  # No column gives the times that a header states.
            found = [own._replace(name=own.name + " as written" * (own.name == roles.clock.name)) for own in found]
            found.insert(0, core.Column(roles.clock.name, roles.clock.rounded(roles.clock.shown), roles.clock.shown))
            found += _stated_dates(roles.clock, [own.name for own in found])
        return found

    @cached_property
    def _given(self) -> list[Array]:
        return [as_given(column) for column in self.roles.table.columns]


def _unit_of(clock: ColumnClock) -> str:
    return clock.column.unit if clock.kind == "numbers" else ""


def _stated_dates(clock: Clock, taken: list[str]) -> list[core.Column]:
    """The dates or times of day of a clock whose start only a header gave."""
    if not clock.absolute or clock.began == clock.earliest:
        return []
    name = "time of day" if clock.began is None else "date"
    while name in map(folded, taken):
        name += "_"
    elapsed = clock.times - clock.earliest
    return [core.Column(name, dates_after(clock, elapsed), elapsed, written=partial(dates_after, clock))]


def as_given(column: Column) -> Array:
    """Text as it was written, and numbers in plain spelling, with whole ones kept whole."""
    cells = column.cells
    if cells.dtype.kind == "f" and (empty := np.isnan(cells)).any():
        known = cells[~empty]
        if (known % 1).any() or (np.abs(known) > LONGEST_EXACT).any():
            return cells
        whole = np.full(len(cells), "", object)
        whole[~empty] = known.astype(np.int64).tolist()
        return whole
    if not column.is_text or column.kind != "number" or column.mark is None or column.parsed[1] is not None:
        return cells
    if any(mark in str(cell) for cell in cells for mark in ".,"):
        return cells if len(str(cells[0])) > MOST_DIGITS and column.mark == "." else column.floats()
    return np.array([int(c) if str(c).isdecimal() and str(c) == str(int(c)) else c for c in cells], object)


def _is_measurement(column: Column) -> bool:
    """Codes must not be interpolated."""
    if column.kind != "number" or column.mark is None or column.parsed[1] is not None:
        return False
    known = column.floats()[np.isfinite(column.floats())]
    return bool((known % 1).any() or len(np.unique(known)) > MOST_CODES)
