"""The table behind a recording, kept so that an export can give back every column as the file had it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warpwise.core import recording as core
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io.clock import ColumnClock
from warpwise.io.table import Column, Table

MOST_CODES = 20  # An unused column of no more whole numbers than this is taken for codes.


@dataclass(eq=False)
class TableSource:
    table: Table
    channels: list[Column]
    clocks: list[ColumnClock]  # the first is the one that counts
    labels: list[Column]

    @property
    def name(self) -> str:
        return str(self.table.file)

    @property
    def notes(self) -> list[str]:
        return self.table.notes

    def parts(self) -> dict[str, list[str]]:
        timing = [clock.column for clock in self.clocks]
        unused = [column for column in self.table.columns if column not in (*self.channels, *self.labels, *timing)]
        return {"clock": [column.name for column in timing], "unused": [column.name for column in unused]}

    def columns(self, recording: core.Recording) -> list[core.Column]:
        clocks, found = {clock.column: clock for clock in self.clocks}, []
        for column, given in zip(self.table.columns, self._given):
            if column in clocks:
                found.append(core.Column(column.name, given, clocks[column].times, written=clocks[column].written))
            elif column in self.channels:
                found.append(core.Column(column.name, given, recording.filled(column.numbers)))
            elif column in self.labels or not _is_measurement(column):
                found.append(core.Column(column.name, given, given, is_label=True))
            else:
                found.append(core.Column(column.name, given, column.numbers))
        return found

    def require_short_gaps(self, column: Column, longest: int) -> None:
        known = np.flatnonzero(np.isfinite(column.numbers))
        borders = np.r_[-1, known, len(self.table)]
        gaps = np.diff(borders) - 1
        if gaps.max() > longest or not len(known):
            raise WarpwiseError(
                f"{self.table.place(borders[gaps.argmax()] + 1)}, column {column.name!r}: {gaps.max()} values in a row "
                f"are missing, and at most {longest} are filled in. Cut those rows, or choose other columns."
            )

    @cached_property
    def _given(self) -> list[Array]:
        return [as_given(column) for column in self.table.columns]


def as_given(column: Column) -> Array:
    """Text as it was written, and numbers in plain spelling, with whole ones kept whole."""
    if isinstance(column.cells, np.ndarray):
        return column.cells
    if column.kind != "number" or column.mark is None or column.parsed[1] is not None:
        return np.array(column.cells, dtype=object)
    if not any(mark in cell for cell in column.cells for mark in ".,") or np.isnan(column.numbers).all():
        return np.array([int(c) if c.isdecimal() and c == str(int(c)) else c for c in column.cells], dtype=object)
    return column.numbers


def _is_measurement(column: Column) -> bool:
    """Codes must not be interpolated."""
    values, bad = column.parsed
    known = values[np.isfinite(values)]
    return bad is None and column.mark is not None and bool((known % 1).any() or len(np.unique(known)) > MOST_CODES)
