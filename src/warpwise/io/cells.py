"""What the text in a cell means: a number, a time, nothing, or words."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np

from warpwise.core.types import Array
from warpwise.io.dates import COMPACT_DATE, is_time

Kind = Literal["number", "time", "text"]
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "-nan", "nat", "null", "none", "-", "--", "?", "kz", "n. def."})

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WRITTEN = {  # by decimal mark
    ".": re.compile(rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[, '’]\d{{3}})+|\d+)(?:\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[. '’]\d{{3}})+|\d+)(?:,\d+)?|,\d+){_EXPONENT}"),
}
_RUNNABLE = re.compile(r"'*[-=+@\t\r].|'+#", re.S)
_SIMPLE = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+\0)++")
# Looser than a number, so that a column of "(1.5)" or "2.5 kg" is an error and not quietly a label.
_NUMERIC = re.compile(r"[-+(<>$€£ ]*(?:[\d.,'’ ]*\d[.)\-%° ]*|\d*[.,]\d+ ?[^\d\s]{1,6}|inf(?:inity)?)", re.I)
_COMPLEX_OR_ERROR = re.compile(r"\(?[-+\d.e]*\d[ij]\)?|#[A-Z/0]+[!?]", re.I)


def plain(cell: str) -> str:
    """The cell with typographic minus signs, wide digits and special spaces made ordinary."""
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")


def escaped(cell: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _RUNNABLE.match(cell) and not is_number(cell) else cell


def unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and (_RUNNABLE.match(cell) or cell[1:2] == "#") else cell


def all_unescaped(cells: Array) -> Array:
    escapes = {cell: unescaped(cell) for cell in set(cells.tolist()) if isinstance(cell, str) and cell[:1] == "'"}
    return np.array([escapes.get(cell, cell) for cell in cells.tolist()], object) if escapes else cells


def all_simple(cells: Sequence[str]) -> bool:
    """Whether every cell is a number as programs write them. Most are, and this test is quick."""
    return bool(_SIMPLE.fullmatch("\0".join(cells) + "\0"))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    cell = plain(cell)
    return cell.isdecimal() or bool(_WRITTEN["."].fullmatch(cell) or _WRITTEN[","].fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether the cell is meant as a number or a time, well formed or not."""
    if cell[:1].isalpha() and " " not in cell:
        return cell.lower() in ("inf", "infinity")
    return is_number(cell) or is_time(cell) or any(p.fullmatch(plain(cell)) for p in (_NUMERIC, _COMPLEX_OR_ERROR))


def kind_of(cells: Sequence[str]) -> Kind:
    if all_simple(cells):
        return "time" if all(map(COMPACT_DATE.fullmatch, cells)) else "number"
    known = [cell for cell in cells if not is_missing(cell)]
    if 2 * sum(map(is_value, known)) < len(known) or not known:
        return "text"
    return "time" if 2 * sum(map(is_time, known)) > len(known) else "number"


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark that more of the cells can be read with, or None where both serve."""
    cells = [plain(cell) for cell in cells if not cell.isdigit()]
    point, comma = (sum(bool(pattern.fullmatch(cell)) for cell in cells) for pattern in _WRITTEN.values())
    return None if point == comma else "." if point > comma else ","


def to_numbers(cells: Array, mark: str) -> tuple[Array, int | None]:
    """The values, with NaN for missing ones, and the row of the first cell that is no number."""
    values = np.full(len(cells), np.nan)
    written, grouping = _WRITTEN[mark], str.maketrans(mark, ".", ",. '’".replace(mark, ""))
    for row, cell in enumerate(cells.tolist()):
        if not isinstance(cell, str) or (cell.isdigit() and cell.isascii()):  # A workbook's numbers are not text.
            values[row] = float(cell)
        elif written.fullmatch(text := plain(cell)):
            values[row] = float(text.translate(grouping))
        elif not is_missing(text):
            return values, row
    return values, None
