"""Finds the table in a file: its header, its rows and the kind of each column."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import position_of
from warpwise.core.types import Array, File
from warpwise.io import cells, formats
from warpwise.io.formats import Grid

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%1]?|(?:[mµμunkcd]?(?:s|m|g|v|a|n|t|w|pa|hz|nm)|sec(?:ond)?s?|min|deg(?:rees?)?|rad(?:ians?)?|°[cf]?"
    r"|bpm|px|mmhg|a\.?u\.?|units?|counts?|text|frames?|[hms:.]{5,})(?:[/*·]\S+)?",
    re.I,
)
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum(me)?|mean|average|gesamt):?", re.I)


@dataclass(eq=False)
class Column:
    """One column, as the file has it: text, or numbers if it comes from an array."""

    name: str
    kind: Literal["number", "time", "text"]
    cells: list[str] | Array
    table: "Table"
    mark: str | None = "."  # the decimal mark, or None if it cannot be told
    unit: str = ""  # from a row of units below the header

    @cached_property
    def parsed(self) -> tuple[Array, int | None]:
        """The cells as numbers, and the first row, if any, that is not one."""
        if isinstance(self.cells, np.ndarray):
            return self.cells, int(np.isinf(self.cells).argmax()) if np.isinf(self.cells).any() else None
        return cells.to_numbers(self.cells, self.mark or ".")

    @property
    def numbers(self) -> Array:
        """The values, with NaN for missing ones."""
        values, bad = self.parsed
        if self.mark is None:
            row = next(row for row, cell in enumerate(self.cells) if "," in cell or "." in cell)
            raise self.fault(row, "could have a decimal mark or a thousands mark. Save it without thousands marks")
        if bad is not None:
            raise self.fault(bad, "is not a finite number. Mend or empty the cell, or name the column in --labels")
        return values

    def fault(self, row: int, what: str) -> WarpwiseError:
        return WarpwiseError(f"{self.table.place(row)}, column {self.name!r}: {str(self.cells[row])[:60]!r} {what}.")


@dataclass(eq=False)
class Table:
    file: Path
    columns: list[Column] = field(default_factory=list)
    named: bool = True  # whether the names come from the file
    lines: list[int] | None = None  # each row's line in the file
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def place(self, row: int) -> str:
        return f"{self.file}, line {self.lines[row]}" if self.lines else f"{self.file}, row {row}"

    def find(self, wanted: str | int) -> Column | None:
        """A column by its name, in any letter case and with or without its unit, or by its number from 0."""
        text = str(wanted).strip()
        if isinstance(wanted, str) and (k := position_of(text, [column.name for column in self.columns])) is not None:
            return self.columns[k]
        return self.columns[int(text)] if text.isdecimal() and int(text) < len(self.columns) else None

    def require(self, wanted: str | int) -> Column:
        column = self.find(wanted)
        if column is None:
            listed = ", ".join(f"{k} {column.name!r}" for k, column in enumerate(self.columns[:40]))
            raise WarpwiseError(f"{self.file} has no column {wanted!r}. Its columns are: {listed}.")
        return column


def read_table(source: File) -> Table:
    file, part = formats.split_source(source)
    if file.suffix.lower() in formats.ARRAYS:
        arrays = formats.array_columns(file, part)
        table = Table(file, named=not all(name.isdigit() for name in arrays))
        table.columns = [Column(name, "number", values, table) for name, values in arrays.items()]
        return table
    workbook = file.suffix.lower() in formats.WORKBOOKS
    return _table_in(formats.workbook_grid(file, part) if workbook else formats.text_grid(file), file)


def _table_in(grid: Grid, file: Path) -> Table:
    # In a table of one column, a quoted empty cell is a missing value. Elsewhere a row of empty cells is no row.
    filled = [k for k, row in enumerate(grid.rows) if any(row) or row == [""]]
    probe = [grid.rows[k] for k in filled[len(filled) // 2 :: len(filled) // 400 + 1]]
    width = Counter(map(len, probe)).most_common(1)[0][0] if probe else 0
    valued = [k for k in range(width) if _kind([row[k] for row in probe if k < len(row)]) != "text"]
    start = _first_data_row(grid.rows, filled, valued, width) if valued else None
    if start is None:
        raise WarpwiseError(f"{file} has no rows of numbers: it is empty, or all text.")
    above, below = [k for k in filled if k < start], [k for k in filled if k >= start]
    names, units, used = _header(grid.rows, above, valued)
    comments = {k for k in below if re.match(r"#(?![A-Z/0]+[!?]?$)|```", grid.rows[k][0])}
    body = [k for k in below if k not in comments]
    table = Table(file, named=bool(names), lines=[grid.lines[k] for k in body], notes=list(grid.notes))
    skipped = {
        "line(s) above the table": len(above) - used,
        "empty row(s)": below[-1] - start + 1 - len(below),
        "comment line(s)": len(comments),
    }
    table.notes += [f"skipped {count} {what}" for what, count in skipped.items() if count]

    rows = [grid.rows[k] for k in body]
    if grid.separator == " " and len(names) == width - 1 and valued[:2] == [0, 1] and ":" in rows[0][1]:
        rows, width = [[" ".join(row[:2]), *row[2:]] for row in rows], width - 1  # A date and its time, split apart.
    elif len(names) == width - 1 and all(row[-1] for row in probe):  # R leaves its row numbers unnamed.
        names = ["", *names]
    width = max(width, len(names))
    for at, row in enumerate(rows):
        if any(row[width:]) or (grid.separator == " " and len(row) < width and len(row) <= valued[-1]):
            raise WarpwiseError(f"{table.place(at)} has {len(row)} cells where the table has {width}. Mend that line.")
    for k, name in enumerate(_distinct([*names, *[""] * (width - len(names))])):
        column = [row[k] if k < len(row) else "" for row in rows]
        if any(column) or (k < len(names) and names[k]):
            kind = _kind(column[:: len(column) // 500 + 1] if k in valued else column)
            table.columns.append(Column(name, kind, column, table, unit=units[k] if k < len(units) else ""))
            if _SUMMARY.fullmatch(column[-1]) and column.count(column[-1]) == 1:
                raise table.columns[-1].fault(len(rows) - 1, "marks a summary row, which is no sample. Delete that row")
    _choose_decimal_marks(table, grid.separator)
    return table


def _kind(column: list[str]) -> Literal["number", "time", "text"]:
    if cells.all_simple(column):
        return "time" if all(map(cells.COMPACT_DATE.fullmatch, column)) else "number"
    known = [cell for cell in column if not cells.is_missing(cell)][:2000]
    if 2 * sum(map(cells.is_value, known)) < len(known) or not known:
        return "text"
    return "time" if 2 * sum(map(cells.is_time, known)) > len(known) else "number"


def _first_data_row(rows: list[list[str]], filled: list[int], valued: list[int], width: int) -> int | None:
    def census(k: int) -> tuple[int, int]:
        """How many values and how many words a row has where values belong."""
        known = [rows[k][c] for c in valued if c < len(rows[k]) and not cells.is_missing(rows[k][c])]
        values = sum(map(cells.is_value, known))
        return values, len(known) - values

    def is_names(k: int) -> bool:
        values, words = census(k)
        numbers = [cell for cell in rows[k] if cells.is_value(cell)]
        counting = len(numbers) > 1 and numbers in ([str(c + s) for c in range(len(numbers))] for s in (0, 1))
        if counting and not words:  # pandas names unnamed columns 0, 1, 2.
            later = [cell for at in filled[1:30] for cell in rows[at][width - len(numbers) :]]
            return k == filled[0] and (not rows[k][0] or (numbers[0] == "0" and not any(map(str.isdigit, later))))
        no_units = not values and "-" in rows[k]
        return words > values or (words > 0 and counting) or no_units or rows[k][0].startswith("#")

    complete = (
        at for at, k in enumerate(filled) if census(k)[1] == 0 and 2 * census(k)[0] > len(valued) and not is_names(k)
    )
    at = next(complete, None)
    if at is None:
        return None
    # Export details can look like data, but then a full row of names follows them.
    for later in range(at + 1, min(at + 40, len(filled) // 2)):
        apart = filled[later] - filled[later - 1] > 1 or len(valued) > 1
        if apart and census(filled[later]) == (0, len(valued)) and _is_new_header(rows, filled[:at], filled[later]):
            return _first_data_row(rows, filled[later:], valued, width)
    # Rows with missing or bad cells are data too, unless they are details such as "Rate:,100" above a bare table.
    headed = any(is_names(k) and len(rows[k]) >= width for k in filled[:at])
    while at and not is_names(k := filled[at - 1]):
        if not headed and (len(rows[k]) < width or rows[k][0].endswith(":")):
            break
        at -= 1
    return filled[at]


def _is_new_header(rows: list[list[str]], above: list[int], k: int) -> bool:
    """False for a repeat of the header or a row of error marks, which are faults within the data."""
    return all(sum(map(bool, rows[at])) < sum(map(bool, rows[k])) for at in above) and len(set(rows[k])) > 1


def _header(rows: list[list[str]], above: list[int], valued: list[int]) -> tuple[list[str], list[str], int]:
    """The names, the units below them if any, and how many rows the two take."""

    def could_name(k: int) -> bool:
        return k in above and 2 * sum(c < len(rows[k]) and bool(rows[k][c]) for c in valued) >= len(valued)

    if not above or not could_name(k := above[-1]) or (len(rows[k]) == 1 and len(valued) > 1):
        return [], [], 0
    units = []
    if (
        could_name(k - 1)
        and len(rows[k - 1]) >= len(rows[k])
        and 3 * sum(bool(_UNIT.fullmatch(cell)) for cell in rows[k]) >= 2 * len(rows[k])
    ):
        units, k = rows[k], k - 1
    names = [" ".join(name.split()) for name in rows[k]]
    names[0] = names[0].lstrip("#% ") or names[0]
    if k - 1 in above and len(set(filter(None, names))) < sum(map(bool, names)):  # X, Y, X, Y under names of groups
        group = ""
        for c, heading in enumerate([*rows[k - 1], *[""] * len(names)][: len(names)]):
            group = heading or group
            names[c] = f"{group} {names[c]}".strip()
        return names, units, 2 + bool(units)
    return names, units, 1 + bool(units)


def _distinct(names: list[str]) -> list[str]:
    """An unnamed column is called by its number, and a repeated name gets that number as well."""
    return [str(k) if not name else f"{name}_{k}" if name in names[:k] else name for k, name in enumerate(names)]


def _hundreds_beside_points(column: list[str]) -> bool:
    """As in 980 and 1.020, where the point may well mark thousands."""
    return any("." in cell for cell in column) and any(re.fullmatch(r"-?\d{3}", cell) for cell in column)


def _choose_decimal_marks(table: Table, separator: str) -> None:
    """By each column's own cells where they tell, or else by the other columns', or else by the separator."""
    numeric = [column for column in table.columns if column.kind == "number"]
    marks = [cells.decimal_mark(list(column.cells[:: len(table) // 2000 + 1])) for column in numeric]
    told = set(marks) - {None}
    for column, mark in zip(numeric, marks):
        commas = mark is None and any("," in cell for cell in column.cells)
        if mark is None and len(told) == 1:
            column.mark = next(iter(told))
        elif mark is None and not commas and _hundreds_beside_points(list(column.cells)):
            column.mark = None
        else:
            column.mark = mark or ("." if not commas else "," if separator == ";" else None)
