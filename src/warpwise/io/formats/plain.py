"""A table that no instrument's header explains: finding its names, its units and its first row."""

import re
from collections import Counter
from itertools import islice

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import folded
from warpwise.io import cells
from warpwise.io.headings import is_measure
from warpwise.io.sheet import COMMENT, Row, Sheet, under_groups
from warpwise.io.streams import by_own_clocks
from warpwise.io.table import Contents, Table

LONGEST_DETAILS = 40  # rows that look like data, and may yet be followed by the header
COUNTED_ROWS = 30  # below a row of 0, 1, 2, which is a header if they have no whole numbers
LONGEST_REMARKS = 4  # rows between the names and the data
_OTHER_UNITS = r"[(\[].*[)\]]|[-1]?|[mμun]?s|sec(?:ond)?s?|min(?:utes?)?|a\.?u\.?|units?|text|frames?|[hms:.]{5,}"
_FIELD_FORMAT = re.compile(r"\d+[sdn]")  # under each name, in the US Geological Survey's tables
_RATE = r"(?:\bfs|(?:sampl(?:e|ing)|frame|data)[ _]?(?:rate|frequency)|^\W*rate)\b"


def read(sheet: Sheet) -> Contents:
    layout = _Layout(sheet)
    start = layout.first_data_row(0) if layout.valued else None
    if start is None:
        raise WarpwiseError(f"{sheet.opening.file} has no rows of numbers: it is empty, or all text.")
    above = [k for k in range(start) if any(sheet.cells_of(k))]
    names, units, used = layout.header(above)
    width, first = layout.width, sheet.cells_of(start)
    date_apart = sheet.separator == " " and len(names) == width - 1 and layout.valued[:2] == [0, 1] and ":" in first[1]
    if date_apart or (len(names) == width - 1 and all(row[-1] for row in layout.probe)):  # R's row numbers are unnamed.
        names, units = ["", *names], ["", *units]
    table = sheet.table(start, [*names, *[""] * (width - len(names))], units, grouped=True)
    if date_apart:
        _join_date_and_time(table)
    table.rate = _stated_rate([sheet.line(k) for k in above[: len(above) - used]])
    if len(above) > used:
        table.notes.insert(0, f"skipped {len(above) - used} line(s) above the table")
    return Contents(by_own_clocks(table, names))


def _stated_rate(titles: list[str]) -> float | None:
    """In Hz, if just one line gives a rate."""
    lines = [line for line in titles if re.search(r"\bfs\b|rate|frequency", line, re.I)]
    given = rf"{_RATE}\s*(?:[(\[]Hz[)\]])?[\s:=,;\"]*(\d+(?:\.\d+)?)[\s,;\"]*(k?Hz)?[\s,;\"]*$"
    if (
        len(lines) != 1
        or not (match := re.search(given, lines[0], re.I))
        or not re.search(r"hz|\bfs\b", lines[0], re.I)
    ):
        return None
    return float(match[1]) * (1000 if (match[2] or "").lower() == "khz" else 1) or None


def _join_date_and_time(table: Table) -> None:
    date, time = table.columns[:2]
    time.cells = date.cells + " " + time.cells
    del table.columns[0]


class _Layout:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.probe = sheet, sheet.later_rows()
        self.width = Counter(map(len, self.probe)).most_common(1)[0][0] if self.probe else 0
        samples = ([row[k] for row in self.probe if k < len(row)] for k in range(self.width))
        self.valued = [k for k, sample in enumerate(samples) if cells.kind_of(sample) != "text"]

    def census(self, row: Row) -> tuple[int, int]:
        """How many values and how many words a row has where values belong."""
        if len(row) >= self.width and cells.all_simple(row):
            return len(self.valued), 0
        known = [row[c] for c in self.valued if c < len(row) and not cells.is_missing(row[c])]
        values = sum(map(cells.is_value, known))
        return values, len(known) - values

    def is_names(self, k: int, row: Row) -> bool:
        values, words = self.census(row)
        numbers = row if values == len(row) else [cell for cell in row if cells.is_value(cell)] if values else []
        counting = len(numbers) > 1 and any(all(n == str(c) for c, n in enumerate(numbers, s)) for s in (0, 1))
        if counting and not words:  # pandas names unnamed columns 0, 1, 2.
            rows = islice(self.sheet.rows(k + 1), COUNTED_ROWS)
            later = [cell for _, own in rows for cell in own[self.width - len(numbers) :]]
            unlike = numbers[0] == "0" and not any(map(str.isdigit, later))
            return k == next(self.sheet.rows())[0] and (not row[0] or unlike)
        no_units = not values and "-" in row
        return words > values or (words > 0 and counting) or no_units or bool(re.match(COMMENT, row[0]))

    def is_complete(self, k: int, row: Row) -> bool:
        values, words = self.census(row)
        return not words and 2 * values > len(self.valued) and not self.is_names(k, row)

    def first_data_row(self, start: int) -> int | None:
        above: list[tuple[int, Row]] = []
        for k, row in self.sheet.rows(start):
            if self.is_complete(k, row):
                break
            above.append((k, row))
        else:  # Streams at several rates may share no row.
            return next((k for k, row in above if self.census(row)[0] and not self.is_names(k, row)), None)
        headed = any(len(own) >= self.width and self.is_names(at, own) for at, own in above)
        if (header := self.later_header(k, [own for _, own in above])) is not None:
            return self.first_data_row(header)
        # Rows with missing or bad cells are data too, unless they are details such as "Rate:,100" above a bare table.
        for at, own in reversed(above):
            if self.is_names(at, own) or _is_detail(own) or (not headed and len(own) < self.width):
                break
            k = at
        return k

    def later_header(self, start: int, above: list[Row]) -> int | None:
        """Export details can look like data, but then a fuller row of names follows them than any above."""
        fullest = max((sum(map(bool, row)) for row in above), default=0)
        if fullest >= self.width:
            return None
        before = start
        for k, row in islice(self.sheet.rows(start + 1), max(min(LONGEST_DETAILS, len(self.sheet) // 2 - start), 0)):
            apart, before = k - before > 1 or len(self.valued) > 1, k
            names = apart and self.census(row) == (0, len(self.valued))
            if names and sum(map(bool, row)) > fullest and len(set(row)) > 1:  # A row of error marks is none.
                return k
        return None

    def header(self, above: list[int]) -> tuple[Row, Row, int]:
        """The names, the units below them if any, and how many rows they take."""
        row, valued = self.sheet.cells_of, self.valued

        def could_name(k: int) -> bool:
            return k in above and 2 * sum(c < len(row(k)) and bool(row(k)[c]) for c in valued) >= len(valued)

        if not above:
            return [], [], 0
        keyed = {row(k)[0].lower().rstrip(":= s"): ["", *row(k)[1:]] for k in above if _is_detail(row(k))}
        if _is_detail(row(above[-1])) and len(names := keyed.get("name", [])) == self.width:
            return names, keyed.get("unit", []), 1 + ("unit" in keyed)
        k, units = above[-1], []
        if all(map(_FIELD_FORMAT.fullmatch, row(k))) and could_name(k - 1):
            return row(k - 1), [], 2
        if not could_name(k) or (len(row(k)) == 1 and len(valued) > 1):
            # Remarks may stand between the data and a row that names every column.
            if not (full := [at for at in above[-LONGEST_REMARKS - 1 :] if self.names_all(at)]):
                return [], [], 0
            return _continued(row(full[-1]), [row(at) for at in above if at > full[-1]])
        if could_name(k - 1) and could_name(k - 2) and not _are_units(row(k)) and self.has_units(k - 1):
            k -= 1  # The last row says something else of each column, such as its type.
        if could_name(k - 1) and not any(row(k)[len(row(k - 1)) :]) and _are_units(row(k)):
            units, k = row(k), k - 1
        names = [" ".join(name.split()) for name in row(k)]
        names[0] = names[0].lstrip("#% ") or names[0]
        if k - 1 in above and len(set(filter(None, names))) < sum(map(bool, names)):  # X, Y, X, Y
            return under_groups(row(k - 1), names), units, 2 + bool(units)
        return names, units, 1 + bool(units)

    def names_all(self, k: int) -> bool:
        row = self.sheet.cells_of(k)
        return len(row) == self.width > 1 and self.census(row) == (0, len(self.valued)) and not _is_detail(row)

    def has_units(self, k: int) -> bool:
        """Whether the row has real ones, under a name for every column."""
        row = self.sheet.cells_of(k)
        return _are_units(row) and sum(map(is_measure, row)) > 1 and self.names_all(k - 1)


def _continued(names: Row, below: list[Row]) -> tuple[Row, Row, int]:
    """Sparse rows under the names hold units, the second halves of long names, and remarks."""
    names, units = list(names), [""] * len(names)
    for depth, row in enumerate(own for own in below if len(own) == len(names)):
        for k, cell in enumerate(row):
            if cell.startswith("(") and "/" not in cell and not is_measure(cell[1:-1]):
                continue
            if _are_units([cell]):
                units[k] = units[k] or cell
            elif not depth:
                names[k] += f" {cell}"
    return names, units, 1 + any(units)


def _is_detail(row: Row) -> bool:
    """As "Rate:,100" is."""
    return row[0].endswith((":", "="))


def _are_units(row: Row) -> bool:
    return 3 * sum(is_measure(cell) or bool(re.fullmatch(_OTHER_UNITS, folded(cell))) for cell in row) >= 2 * len(row)
