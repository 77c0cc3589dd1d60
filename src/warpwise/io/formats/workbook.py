"""An Excel workbook as a sheet, whose cells keep their types."""

import io
import re
import warnings
from itertools import pairwise, zip_longest
from typing import Any, Self

import numpy as np
from openpyxl import load_workbook

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io.dates import COMPACT_DATE
from warpwise.io.files import named_part, read_bytes
from warpwise.io.sheet import COMMENT, PROBED, Body, Row, Sheet
from warpwise.io.table import Opening

ReadOnlyWorksheet = Any  # openpyxl keeps the class private.
Cell = str | int | float
Cells = list[list[Cell | None]]


class Worksheet(Sheet):
    def __init__(self, opening: Opening, cells: list[list[Cell]], first_line: int = 1) -> None:
        self.opening, self.cells, self.first_line = opening, cells, first_line

    def __len__(self) -> int:
        return len(self.cells)

    def row(self, k: int) -> Row | None:
        if k >= len(self.cells):
            return None
        return list(map(str, self.cells[k])) if any(cell != "" for cell in self.cells[k]) else []

    def line(self, k: int) -> str:
        return ",".join(self.cells_of(k))

    def later_rows(self) -> list[Row]:
        rows = map(self.row, range(len(self) // 2, len(self), len(self) // (2 * PROBED) + 1))
        return [row for row in rows if row]

    def below(self, k: int) -> Self:
        return type(self)(self.opening, self.cells[k:], self.first_line + k)

    def sections(self, title: str) -> list[Self]:
        worded = (k for k, row in enumerate(self.cells) if isinstance(row[0], str))
        starts = [k for k in worded if re.match(title, self.line(k), re.I)]
        return [
            type(self)(self.opening, self.cells[a:b], self.first_line + a) for a, b in pairwise([*starts, len(self)])
        ]

    def body(self, start: int, width: int, grouped: bool) -> Body:
        filled = [row for row in self.cells[start:] if any(cell != "" for cell in row)]
        rows = [row for row in filled if not (isinstance(row[0], str) and re.match(COMMENT, row[0]))]
        columns = [_typed(column) for column in zip(*rows)]
        columns += [np.full(len(rows), np.nan)] * (width - len(columns))
        return Body(columns, None, len(self) - start - len(filled), len(filled) - len(rows))


def _typed(cells: tuple[Cell, ...]) -> Array:
    kinds = {type(cell) for cell in cells if cell != ""}
    if kinds == {int} and all(COMPACT_DATE.fullmatch(str(cell)) for cell in cells):
        return np.array(list(map(str, cells)), object)
    if str in kinds:
        return np.array(cells, object)
    return np.array([np.nan if cell == "" else cell for cell in cells], None if kinds == {int} else float)


def sheet_of(opening: Opening) -> tuple[Worksheet, str, list[str]]:
    """The sheet that is named or else the longest visible one, its name, and the other visible ones' names."""
    file, content = opening.file, read_bytes(opening.file)
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of the styles and extensions that it drops.
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        names = [named_part(file, "sheet", opening.part, book.sheetnames)] if opening.part else visible
        sheets = {name: cells for name in names if (cells := _cells(book[name]))}
        if not sheets:
            raise WarpwiseError(f"{file} is empty" + ", but for hidden sheets." * (len(book.worksheets) > len(names)))
        name = max(sheets, key=lambda own: len(sheets[own]))
        if any(cell is None for row in sheets[name] for cell in row):
            _require_stored_values(load_workbook(io.BytesIO(content), read_only=True)[name], sheets[name], opening)
    rows = [["" if cell is None else cell for cell in row] for row in sheets[name]]
    return Worksheet(opening, rows), name, [own for own in sheets if own != name]


def _cells(sheet: ReadOnlyWorksheet) -> Cells:
    """Rows of one length, up to the last that has anything."""
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = [[_value(cell.value, cell.data_type) for cell in row] for row in sheet.rows]
    while rows and all(cell is None for cell in rows[-1]):
        rows.pop()
    return [list(row) for row in zip(*zip_longest(*rows))]


def _value(value: object, kind: str) -> Cell | None:
    if value is None:
        return "" if kind == "str" else None  # A formula may give an empty text.
    return value if type(value) is int or type(value) is float else str(value).strip()


def _require_stored_values(formulas: ReadOnlyWorksheet, cells: Cells, opening: Opening) -> None:
    formulas.reset_dimensions()
    for k, row in enumerate(formulas.rows):
        for c, cell in enumerate(row):
            if cell.data_type == "f" and (k >= len(cells) or c >= len(cells[k]) or cells[k][c] is None):
                raise WarpwiseError(
                    f"{opening.file}, cell {cell.coordinate}: the formula {str(cell.value)[:40]!r} has no stored "
                    "value. Open the workbook in a spreadsheet program and save it again."
                )
