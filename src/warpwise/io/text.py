"""A text file as a sheet. pandas reads its body."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise, zip_longest
from typing import Any, Self

import numpy as np
import pandas as pd

from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import Runner
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.aligned import tabbed_by_position
from warpwise.io.files import read_text
from warpwise.io.sheet import COMMENT, PROBED, Body, Row, Sheet
from warpwise.io.table import Opening

SEPARATORS = "\t;|,"
USUALLY_MISSING = ["", "NaN", "nan", "NA"]
EXACT = 2**53  # Floats hold every whole number up to this.
HEAD, PADDED_WITHIN = 4096, 1 << 20  # bytes
SCANNED = 1 << 16  # bytes at once, which stay in the cache
BYTES_A_PART, WIDE = 1 << 21, 100  # Each column of each part takes time, so parts grow with every WIDE columns.
NUMERALS = b"-./0123456789"  # Neighbours in ASCII. Most lines begin with one, and need no closer look.
EMPTY_CELL = 4  # bytes, at the most, with its separator, quotes and a space
LOOKED_AT = 200  # rows, in doubt between one column and two
# Where spaces separate, these keep "# time" and "Time [s]" as one name each.
_GLUED_HASH, _GLUED_UNIT = re.compile(r"^#\s*(?=\S)"), re.compile(r' +(?=[(\[][^\s"]*[)\]])')
_FIRST_ROW = re.compile(rb"\n*.*\n?")
_ONE_COMMA = re.compile(r"[^,.]*,[^,.]*")
_PADDED = re.compile(r"0\d+|\d{10}\.\d{8,}")  # A code keeps its zeros, and a stamp its nanoseconds, only as text.
_ONLY_A_POINT = re.compile(r"(?:^|\0)-?(?:0|\d{4,})\.|\.(?:\d\d?(?:\0|$)|\d{4})")  # No thousands mark stands so.


class Text(Sheet):
    def __init__(self, opening: Opening, content: bytes, first_line: int = 1) -> None:
        """`content` is in UTF-8, and ends with a line feed."""
        self.opening, self.content, self.first_line = opening, content, first_line
        self._starts = [0]  # where each line so far begins, and where the next one does
        self._read: list[str] = []
        self._rows: list[Row] = []
        self._firsts: dict[int, int] = {}  # the first line of a row that takes several, by its last

    @classmethod
    def of(cls, opening: Opening) -> Self:
        text = read_text(opening.file)
        return cls(opening, (text if text.endswith("\n") else text + "\n").encode("utf-8", "replace"))

    def __len__(self) -> int:
        return self.content.count(b"\n")

    def _has(self, k: int) -> bool:
        """Whether there is a line k. The lines are split off only as far as they are asked for."""
        while len(self._read) <= k and (start := self._starts[-1]) < len(self.content):
            self._starts.append(self.content.index(b"\n", start) + 1)
            self._read.append(self.content[start : self._starts[-1] - 1].decode())
        return k < len(self._read)

    def _start_of(self, k: int) -> int:
        return self._starts[k if self._has(k) else -1]

    def line(self, k: int) -> str:
        return self._read[k] if self._has(k) else ""

    def _lines(self, k: int = 0) -> Iterator[str]:
        while self._has(k):
            yield self._read[k]
            k += 1

    def head(self, most: int) -> Iterator[tuple[int, str]]:
        self._has(most)
        return enumerate(self._read[:most])

    def mentions(self, word: str) -> bool:
        return word.encode() in self._head

    @cached_property
    def _head(self) -> bytes:
        return self.content[:HEAD].lower()

    def row(self, k: int) -> Row | None:
        while len(self._rows) <= k:
            if not self._has(at := len(self._rows)):
                return None
            try:
                row, lines = _split(self._lines(at), self.separator)
            except csv.Error as error:
                raise WarpwiseError(f"{self.place(at)}: {error}. Look for a quote that is not closed.") from None
            self._rows += [[]] * (lines - 1) + [row]  # A cell may hold line breaks.
            self._firsts |= {at + lines - 1: at} if lines > 1 else {}
        return self._rows[k]

    @cached_property
    def _later_lines(self) -> list[str]:
        size = len(self.content.rstrip()) if self.content.endswith(b"\n\n") else len(self.content) - 1
        places = (size * (PROBED + k) // (2 * PROBED) for k in range(PROBED))
        starts = {self.content.find(b"\n", place, size) + 1 for place in places} - {0}
        starts.add(self.content.rfind(b"\n", 0, size) + 1)
        lines = (self.content[start : self.content.index(b"\n", start)].decode() for start in sorted(starts))
        return [line for line in lines if line.strip(f' "{SEPARATORS}')]

    def later_rows(self) -> list[Row]:
        return self._later_rows

    @cached_property
    def _later_rows(self) -> list[Row]:
        return _rows_of(self._later_lines, self.separator)

    @cached_property
    def separator(self) -> str:  # type: ignore[override]
        lines = self._later_lines
        marks = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)]
        if not marks:  # The name of a lone column may have spaces.
            return " " if any(len(line.split()) > 1 for line in lines) else "\t"
        best = max(marks, key=lambda mark: _legible(_rows_of(lines, mark))) if len(marks) > 1 else marks[0]
        if any(" " in line for line in lines) and _spaces_separate(lines, best):
            return " "
        return ";" if best == "," and self._is_one_column_of_decimal_commas() else best

    def _is_one_column_of_decimal_commas(self) -> bool:
        """One name above rows such as 1,5; or rows such as 1,05, which no program writes as two numbers."""
        number = re.compile(r"-?\d+(,\d+(e[+-]?\d+)?)?", re.I)
        if not all(map(number.fullmatch, self._later_lines)):
            return False
        rows = [row for row in _rows_of([line for _, line in self.head(LOOKED_AT)], ",") if row]
        words, body = ([row for row in rows if cells.is_number(row[0]) == numeric] for numeric in (False, True))
        if not all(number.fullmatch(",".join(row)) for row in body):
            return False
        return len(words[-1]) == 1 if words else any(re.match(r"0\d", cell) for row in body for cell in row[1:])

    def row_borders(self, start: int, count: int) -> Array | None:
        """The line at which each of so many rows begins, and where the last ends. None if it has another number."""
        if self.content.rstrip().count(b"\n") + 1 - start == count:
            return start + np.arange(count + 1)
        ends = [k + 1 for k, _ in self.data_rows(start)]
        return np.array([self._firsts.get(start, start), *ends]) if len(ends) == count else None

    def below(self, k: int) -> Self:
        return type(self)(self.opening, self.content[self._start_of(k) :], self.first_line + k)

    def sections(self, title: str) -> list[Self]:
        starts = [match.start() for match in re.finditer(f"\n(?:{title})".encode(), b"\n" + self.content, re.I | re.M)]
        found, line = [], self.first_line + self.content.count(b"\n", 0, starts[0] if starts else 0)
        for start, stop in pairwise([*starts, len(self.content)]):
            found.append(type(self)(self.opening, self.content[start:stop], line))
            line += len(found[-1])
        return found

    def body(self, start: int, width: int, grouped: bool) -> Body:
        content, empty_rows, comments = self._without_blanks(start, width)
        head = [row for _, row in islice(self.data_rows(start), PROBED)]
        probe = head + [row for row in self.later_rows() if len(head) == PROBED and len(row) >= min(map(len, head))]
        samples = list(zip_longest(*probe, fillvalue=""))
        texts = {k for k, sample in enumerate(samples) if _stays_text(sample)}
        numbers = [cell for k, sample in enumerate(samples) if k not in texts for cell in sample]
        mark = _decimal_mark(numbers, grouped)
        absent = [] if cells.all_simple(numbers) else [*{cell for cell in numbers if cells.is_missing(cell)}]

        options = {"decimal": mark or ".", "na_values": USUALLY_MISSING + absent}
        if mark == self.separator:  # Each number is then in quotes.
            texts, options = set(range(len(samples))), options | {"decimal": "."}
        try:
            columns = self._columns(content, max(width, len(samples)), texts, options)
        except pd.errors.ParserError:  # Some row is longer than those that were looked at.
            columns = self._columns(content, max(width, *(len(row) for _, row in self.rows(start))), texts, options)
        doubtful = {k for k, values in enumerate(columns) if k not in texts and _is_doubtful(values)}
        if grouped and not mark and any(map(_may_have_thousands, columns)):
            doubtful = set(range(len(columns))) - texts
        if doubtful:
            columns = self._columns(content, len(columns), texts | doubtful, options)
        if self.separator == " " and (short := self._short_row(start, columns[:width], samples)):
            if (tabbed := tabbed_by_position(content.read().decode().splitlines(), width)) is None:
                k, row = short
                raise WarpwiseError(
                    f"{self.place(k)} has {len(row)} cells where the table has {width}. Mend that line."
                )
            aligned = Text(self.opening, tabbed.encode(), self.first_line + start)
            aligned.separator = "\t"
            return aligned.body(0, width, grouped)._replace(empty_rows=empty_rows, comments=comments)
        return Body(columns, mark, empty_rows, comments)

    def _without_blanks(self, start: int, width: int) -> tuple[io.BytesIO, int, int]:
        """The body without its empty rows and comments, and the number of each."""
        content, first = self.content, self._start_of(self._firsts.get(start, start))
        blank = (" \t\n" + self.separator + '"' * (width > 1)).encode()
        spans = list(_lines_led_by(content, first, blank + b"#`", EMPTY_CELL * (width + 2)))
        empty = [(a, b) for a, b in spans if not content[a:b].strip(blank)]
        comments = [(a, b) for a, b in spans if re.match(COMMENT.encode(), content[a:b])]
        dropped, end = sorted((a, b) for a, b in empty + comments if b - a > 1), len(content)
        while empty and empty[-1][1] == end:  # Those at the end are not worth a note.
            end = empty.pop()[0]
        if dropped:
            kept = zip([first, *(b for _, b in dropped)], [*(a for a, _ in dropped), len(content)])
            content, first = b"".join(memoryview(content)[a:b] for a, b in kept), 0
        stream = io.BytesIO(content)
        stream.seek(first)
        return stream, len(empty), len(comments)

    def _columns(self, content: io.BytesIO, width: int, texts: set[int], options: dict) -> list[Array]:
        first = content.tell()
        if texts:
            absent = {k: options["na_values"] for k in range(width) if k not in texts}
            options = options | {"dtype": dict.fromkeys(texts, object), "na_values": absent}
        try:
            with warnings.catch_warnings(action="ignore"):  # A column of mixed types is read again, as text.
                table = _parsed(
                    content,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    header=None,
                    names=range(width),
                    index_col=False,
                    keep_default_na=False,
                    skipinitialspace=True,
                    **options,
                )
        except pd.errors.ParserError as error:
            if "Expected" in str(error):
                raise
            line = max((k for k, line in enumerate(self._lines()) if line.count('"') % 2), default=0)
            raise WarpwiseError(f"{self.place(line)} has a quote that is not closed. Mend that line.") from None
        finally:
            content.seek(first)
        padded = bool(texts) and re.search(rb" [\n\t;|,]", self.content[first : first + PADDED_WITHIN])
        return [_text(own, bool(padded)) if k in texts else own.to_numpy() for k, own in table.items()]

    def _short_row(self, start: int, columns: list[Array], samples: list[tuple[str, ...]]) -> tuple[int, Row] | None:
        """Between spaces, a cell that is left out moves all those after it."""
        last = max((k for k, own in enumerate(samples[: len(columns)]) if cells.kind_of(own) != "text"), default=0)
        if (columns[last] == "").any() if columns[last].dtype.kind == "O" else np.isnan(columns[last]).any():
            return next(((k, row) for k, row in self.data_rows(start) if len(row) <= last), None)
        return None


def _lines_led_by(content: bytes, first: int, marks: bytes, longest: int) -> Iterator[tuple[int, int]]:
    """Where those start and stop that begin with one of the marks, and are short or may be comments.

    A row of empty cells is short, and many tables begin every row with a quote or an empty cell.
    """
    while first < len(content):
        stop = content.find(b"\n", first + SCANNED) + 1 or len(content)
        text = np.frombuffer(content, np.uint8, stop - first, first)
        begins = np.r_[True, text[:-1] == ord("\n")]
        if (begins & (text - np.uint8(NUMERALS[0]) > NUMERALS[-1] - NUMERALS[0])).any():
            starts = np.flatnonzero(begins)
            stops, leads = np.r_[starts[1:], len(text)], text[starts]
            wanted = np.isin(leads, list(marks)) & ((stops - starts <= longest) | (leads == ord("#")))
            yield from zip((first + starts[wanted]).tolist(), (first + stops[wanted]).tolist())
        first = stop


def _parsed(content: io.BytesIO, **options: Any) -> pd.DataFrame:
    """From where the stream stands. A long body is parsed on every core, if no quote can hide a line's end."""
    whole, first = content.getvalue(), content.tell()
    size = BYTES_A_PART * (1 + len(options["names"]) // WIDE)
    if len(whole) - first < 2 * size or whole.find(b'"', first) >= 0:
        return pd.read_csv(content, **options)
    head = _FIRST_ROW.match(whole, first)
    assert head is not None
    cuts = [whole.index(b"\n", at) + 1 for at in range(head.end(), len(whole), size)[1:-1]]

    def part(start: int, stop: int) -> pd.DataFrame:
        # pandas takes the width of a table from its first row, so every part begins with the same one.
        table = pd.read_csv(io.BytesIO(head[0] + memoryview(whole)[start:stop]), **options)
        return table if start == head.end() else table[1:]

    with Runner(None) as runner:
        return pd.concat(runner.map(part, pairwise([head.end(), *cuts, len(whole)])), ignore_index=True)


def _split(lines: Iterator[str], separator: str) -> tuple[Row, int]:
    """The first row, and the number of lines that it takes."""
    if separator == " ":
        lines = (_GLUED_UNIT.sub("\u00a0", _GLUED_HASH.sub("#", " ".join(line.split()))) for line in lines)
    if not (first := next(lines)).strip():
        return [], 1
    if '"' not in first:
        return [cell.strip() for cell in first.split(separator)], 1
    whole = (line + "\n" for part in ([first], lines) for line in part)
    reader = csv.reader(whole, delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)], reader.line_num


def _rows_of(lines: list[str], separator: str) -> list[Row]:
    longest = csv.field_size_limit()
    return [_split(iter([line]), separator)[0] for line in lines if len(line) < longest or '"' not in line]


def _spaces_separate(lines: list[str], mark: str) -> bool:
    """Spaces win over a mark that most lines have only if it leaves numbers side by side in one cell."""
    if mark == ",":  # It is then a decimal mark, or one between thousands.
        words = [word for line in lines for word in line.split() if "," in word]
        return all(map(cells.is_number, words)) and any(
            " " in cell.strip() for line in lines for cell in line.split(",")
        )
    spaced = (cell for row in _rows_of(lines, mark) for cell in row if " " in cell and not cells.is_number(cell))
    crowded = {cell for cell in spaced if all(map(cells.is_number, cell.split()))}  # A label would repeat.
    return mark == "\t" and 2 * len(crowded) > len(lines)


def _legible(rows: list[Row]) -> float:
    """How much of the text lies in cells that are meant as values. Well-formed ones count twice."""
    every = [cell for row in rows for cell in row]
    credit = sum(len(c) * (2 if cells.is_number(c) or cells.is_time(c) else cells.is_value(c)) for c in every)
    return credit / (sum(map(len, every)) or 1)


def _stays_text(sample: tuple[str, ...]) -> bool:
    """Words, times, and codes such as 007."""
    if cells.kind_of(sample) == "number":
        return any(map(_PADDED.fullmatch, sample))
    return not all(map(cells.is_missing, sample))


def _decimal_mark(numbers: list[str], grouped: bool) -> str | None:
    joined = "\0".join(numbers)
    if "," in joined:
        return cells.decimal_mark(numbers) if grouped or not any(map(_ONE_COMMA.fullmatch, numbers)) else ","
    return "." if not grouped or _ONLY_A_POINT.search(joined) else None


def _is_doubtful(values: Array) -> bool:
    """Whether pandas found more than numbers, or had to round long whole ones."""
    if values.dtype.kind != "f":
        return values.dtype.kind not in "iu"
    return bool(EXACT < np.fmax.reduce(values) < 2**64)


def _may_have_thousands(values: Array) -> bool:
    if values.dtype.kind != "f":
        return False
    sizes = np.abs(values)
    whole = sizes == np.floor(sizes)
    return bool(((sizes >= 100) & (sizes < 1000) & whole).any() and (sizes > np.floor(sizes)).any())


def _text(cells: pd.Series, padded: bool) -> Array:
    text = cells.to_numpy(object, na_value="")
    return np.array([cell.strip() for cell in text.tolist()], object) if padded else text
