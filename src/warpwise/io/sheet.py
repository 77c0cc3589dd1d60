"""Lines of cells, from a text or a workbook. Only the head is looked at cell by cell; the body is read by columns."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, takewhile, zip_longest
from typing import NamedTuple, Self

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.headings import heading_of
from warpwise.io.table import JUDGED, MANY_COLUMNS, Column, Opening, Table
from warpwise.io.time_units import seconds_of_cells

Row = list[str]
PROBED = 8  # rows from the start of a table, and as many from its second half
COMMENT = r"#(?![A-Z/\d]+[!?]?(?:[,;|\t]|$))|```"  # A spreadsheet's #DIV/0! is none, and nor is a row's #12.
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum(me)?|mean|average|gesamt):?", re.I)


class Body(NamedTuple):
    columns: list[Array]
    mark: str | None  # the decimal mark, if the numbers among them showed it
    empty_rows: int
    comments: int


class Sheet(ABC):
    opening: Opening
    first_line: int  # its own first line's number in the file
    separator = ""

    @abstractmethod
    def row(self, k: int) -> Row | None:
        """The cells of line k: none for an empty line, and None beyond the end."""

    @abstractmethod
    def line(self, k: int) -> str: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def later_rows(self) -> list[Row]:
        """A few from the second half, which no title reaches."""

    @abstractmethod
    def below(self, k: int) -> Self:
        """From line k on."""

    @abstractmethod
    def sections(self, title: str) -> list[Self]:
        """Each part that begins with a line that begins with this pattern."""

    @abstractmethod
    def body(self, start: int, width: int, grouped: bool) -> Body:
        """The columns from line `start` on, with any beyond `width`. Only `grouped` numbers have thousands marks."""

    def rows(self, start: int = 0) -> Iterator[tuple[int, Row]]:
        """Those with anything in them. In a table of one column, a quoted empty cell is a missing value."""
        for k in count(start):
            if (row := self.row(k)) is None:
                return
            if any(row) or row == [""]:
                yield k, row

    def first_filled(self, count: int) -> list[int]:
        """The first lines with anything in them, which a header must have."""
        if len(lines := [k for k, _ in islice(self.rows(), count)]) < count:
            raise WarpwiseError(f"{self.opening.file} ends within its header.")
        return lines

    def data_rows(self, start: int) -> Iterator[tuple[int, Row]]:
        return ((k, row) for k, row in self.rows(start) if not re.match(COMMENT, row[0]))

    def head(self, most: int) -> Iterator[tuple[int, str]]:
        """The first lines as text."""
        return ((k, self.line(k)) for k in takewhile(lambda k: self.row(k) is not None, range(most)))

    def find(self, pattern: str, within: int) -> int | None:
        """The first line that begins so."""
        return next((k for k, line in self.head(within) if re.match(pattern, line, re.I)), None)

    def mentions(self, word: str) -> bool:
        """A quick test of whether the head may have this word, which is in lower case."""
        return True

    def cells_of(self, k: int) -> Row:
        return self.row(k) or []

    def place(self, k: int) -> str:
        return f"{self.opening.file}, line {self.first_line + k}"

    def number(self, k: int, cell: str, what: str) -> float:
        """A positive number that line k of a header must give."""
        if not cells.all_simple([cell.replace(",", ".")]) or not 0 < (value := self.signed(cell)) < 1e300:
            raise WarpwiseError(f"{self.place(k)} should give {what}, but has {cell[:40]!r}.")
        return value

    def signed(self, cell: str) -> float:
        """Any number in a header."""
        if not re.fullmatch(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?", cell):
            raise WarpwiseError(f"{self.opening.file} has {cell[:40]!r} in its header, where a number belongs.")
        return float(cell.replace(",", "."))

    def table(self, start: int, names: Sequence[str], units: Sequence[str] = (), *, grouped: bool = False) -> Table:
        """The rows from line `start` on, with one of `names` for each column. Blank, unnamed columns are left out."""

        def place(row: int) -> str:
            return self.place(next(islice(self.data_rows(start), row, None), (start, None))[0])

        if next(self.data_rows(start), None) is None:
            raise WarpwiseError(f"{self.opening.file} has no rows of numbers below line {self.first_line + start - 1}.")
        if len(names) > MANY_COLUMNS:
            self.opening.require_upright(len(self) - start, len(names))
        body = self.body(start, len(names), grouped)
        columns = []
        for k, (values, name, unit) in enumerate(zip_longest(body.columns, names, units[: len(names)])):
            if name or (filled := _filled(values)).any():
                if name is None:
                    what = f"has {k + 1} cells where the table has {len(names)}"
                    raise WarpwiseError(f"{place(int(filled.argmax()))} {what}. Mend that line.")
                columns.append(_column(cells.unescaped(name) or str(k), values, unit or "", body.mark, place))
        texts = [column for column in columns if column.is_text]
        _require_no_summary(texts)
        if grouped:
            _choose_decimal_marks([column for column in texts if column.kind == "number"], body.mark, self.separator)
        for column in () if grouped else texts:  # With no thousands marks, either mark is a decimal one.
            column.mark = "," if any("," in str(cell) for cell in column.cells[:JUDGED]) else "."
        skipped = {"empty row(s)": body.empty_rows, "comment line(s)": body.comments}
        notes = [f"skipped {number} {what}" for what, number in skipped.items() if number]
        return Table(columns, named=any(names), first_line=self.first_line + start, notes=notes)


def _column(name: str, values: Array, unit: str, mark: str | None, place: Callable[[int], str]) -> Column:
    if values.dtype.kind == "O" and heading_of(name).only_time and (seconds := seconds_of_cells(values)) is not None:
        return Column(name, seconds, "s", place=place)
    column = Column(name, values, unit, mark=mark or ".", place=place)
    if column.is_text and column.kind == "text":
        column.cells = cells.all_unescaped(values)
    return column


def under_groups(groups: Row, names: Row) -> Row:
    """Each name after that of its group, which stands only above the group's first column."""
    group, joined = "", []
    for heading, name in zip_longest(groups[: len(names)], names, fillvalue=""):
        group = heading or group
        joined.append(f"{group} {name}".strip() if name else "")
    return joined


def _filled(values: Array) -> Array:
    return values != "" if values.dtype.kind == "O" else values == values


def _require_no_summary(columns: list[Column]) -> None:
    for column in columns:
        last = column.cells[-1]
        if _SUMMARY.fullmatch(str(last)) and (column.cells == last).sum() == 1:
            raise column.fault(len(column.cells) - 1, "marks a summary row, which is no sample. Delete that row")


def _choose_decimal_marks(columns: list[Column], shown: str | None, separator: str) -> None:
    """By each column's own cells where they tell, or else by the other columns', or else by the separator."""
    texts = [[cell for cell in column.cells.tolist() if isinstance(cell, str)] for column in columns]
    marks = [cells.decimal_mark(text[:: len(text) // JUDGED // 4 + 1]) for text in texts]
    told = {*marks, shown} - {None}
    for column, text, mark in zip(columns, texts, marks):
        commas = mark is None and any("," in cell for cell in text)
        if mark is None and len(told) == 1:
            column.mark = next(iter(told))
        elif mark is None and not commas and _hundreds_beside_points(text):
            column.mark = None
        else:
            column.mark = mark or ("." if not commas else "," if separator == ";" else None)


def _hundreds_beside_points(text: list[str]) -> bool:
    """As in 980 and 1.020, where the point may well mark thousands."""
    return any("." in cell for cell in text) and any(re.fullmatch(r"-?\d{3}", cell) for cell in text)
