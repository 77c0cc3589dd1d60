"""What every format's reader gives: tables of typed columns, with all that the file states about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from warpwise.core.clock import Clock
from warpwise.core.errors import WarpwiseError
from warpwise.core.names import unit_in
from warpwise.core.series import require_upright
from warpwise.core.types import Array
from warpwise.io import dates, zones
from warpwise.io.cells import Kind, is_missing, kind_of, to_numbers
from warpwise.io.headings import heading_of

Part = Literal["clock", "channel", "label", "unused"]
MANY_COLUMNS = 2000  # More are slow to read, so a table that lies on its side is refused beforehand.
JUDGED = 500  # cells from which a column's kind is told
NULL_CODES = (-999.0, -999.25, -999.9, -999.99, -9999.0, -9999.9, -9999.99, -99999.0)  # as loggers mark what is missing
NULL_APART = 0.25  # Of the range of the other values. A code that lies nearer to them may be one of them.


class Opening(NamedTuple):
    """A file, and what the user said that bears on opening it."""

    file: Path
    part: str | None = None  # the stream, sheet or variable that follows a colon
    wide: bool = False
    chosen: bool = False  # whether only some columns are wanted

    def require_upright(self, rows: int, columns: int) -> None:
        if not (self.wide or self.chosen):
            require_upright(rows, columns, str(self.file))


@dataclass(eq=False)
class Column:
    name: str
    cells: Array  # numbers, dates, or text, among which a workbook may have numbers
    unit: str = ""
    part: Part | None = None  # where the format says
    mark: str | None = "."  # the text's decimal mark, or None if it cannot be told
    place: Callable[[int], str] = "row {}".format
    coded: bool = False  # whether a number may stand for a missing value, though the format says what part it plays

    def __post_init__(self) -> None:
        unit = self.unit.strip().removeprefix("-")
        self.unit = (unit_in(unit) if unit[:1] in ("(", "[") and unit[-1] in ")]" else unit) or unit_in(self.name)

    @property
    def is_text(self) -> bool:
        return self.cells.dtype.kind == "O"

    @cached_property
    def kind(self) -> Kind:
        if self.is_text:
            filled = self.cells[self.cells != ""]
            return kind_of(list(map(str, filled[:: len(filled) // JUDGED + 1])))
        return "time" if self.cells.dtype.kind == "M" else "number"

    @cached_property
    def parsed(self) -> tuple[Array, int | None]:
        """The cells as numbers, and the first row, if any, that is not a finite one."""
        values, bad = self._as_written
        return (values if self.null_code is None else np.where(values == self.null_code, np.nan, values)), bad

    @cached_property
    def null_code(self) -> float | None:
        """The number, such as -999.25, that stands for a missing value here."""
        values = self._as_written[0]
        if (self.part and not self.coded) or values.dtype.kind not in "if" or not len(values):
            return None
        if (least := float(np.fmin.reduce(values))) not in NULL_CODES:
            return None
        others = values[values > least].astype(float)
        return least if len(others) and others.min() - least > NULL_APART * np.ptp(others) else None

    @cached_property
    def _as_written(self) -> tuple[Array, int | None]:
        values, bad = to_numbers(self.cells, self.mark or ".") if self.is_text else (self.cells, None)
        if bad is None and values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
            bad = int(infinite.argmax())
        return values, bad

    def numbers(self, advice: str = "") -> Array:
        """The values, with NaN for missing ones."""
        values, bad = self.parsed
        if self.mark is None:
            row = next(row for row, cell in enumerate(self.cells) if isinstance(cell, str) and {*cell} & {*",."})
            raise self.fault(row, "could have a decimal mark or a thousands mark. Save it without thousands marks")
        if bad is not None:
            raise self.fault(bad, f"is not a finite number. Mend or empty the cell{advice}")
        return values

    def floats(self) -> Array:
        return np.asarray(self.numbers(), float)

    def times(self, advice: str = "") -> dates.Times:
        if not self.is_text:
            return dates.times_of_stamps(pd.DatetimeIndex(self.cells))
        times = dates.times_of_text(self.cells, heading_of(self.name, self.unit).minutes_first)
        for row in np.flatnonzero(np.isnan(times.seconds)).tolist():
            if not is_missing(self.cells[row]):
                raise self.fault(row, f"is not a time that can be read. Write times as 2024-03-05 14:00:00.5{advice}")
        return times.in_zone(zones.utc_offset(f"{self.name} {self.unit}"))

    def fault(self, row: int, what: str) -> WarpwiseError:
        return WarpwiseError(f"{self.place(row)}, column {self.name!r}: {str(self.cells[row])[:60]!r} {what}.")


@dataclass(eq=False)
class Table:
    """Columns of one length: a plain table, or one stream of a file."""

    columns: list[Column]
    clock: Clock | None = None  # where the format states it
    name: str = ""
    named: bool = True  # whether the columns' names come from the file
    first_line: int = 1  # that of its first row, in a text
    notes: list[str] = field(default_factory=list)
    rate: float | None = None  # that a title mentions. It counts only if no column gives seconds.

    def __post_init__(self) -> None:
        """An unnamed column is called by its number, and a repeated name gets that number as well."""
        seen = set()
        for k, column in enumerate(self.columns):
            column.name = str(k) if not column.name else f"{column.name}_{k}" if column.name in seen else column.name
            seen.add(column.name)

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def stating(self, parts: Sequence[Part]) -> "Table":
        """With the parts that the first columns play. All other numbers are channels."""
        for k, column in enumerate(self.columns):
            column.part = parts[k] if k < len(parts) else "channel" if column.kind == "number" else "label"
        return self


class Marks(NamedTuple):
    """Marks at moments of their own, in the streams' seconds."""

    name: str
    times: Sequence[float] | Array
    texts: Sequence[str] | Array
    durations: Sequence[float] | None = None


class Contents(NamedTuple):
    streams: list[Table]  # that ran at the same time
    events: Sequence[Marks] = ()
    members: Sequence["Contents"] = ()  # if the file is a collection
    others: Sequence[str] = ()  # the parts that could be named instead
    format: str = ""
