"""File formats: each becomes rows of text or columns of numbers, with nothing yet decided about them."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from bs4.dammit import UnicodeDammit

from warpwise.core.errors import WarpwiseError
from warpwise.core.memory import require_memory
from warpwise.core.series import as_numbers
from warpwise.core.types import Array, File
from warpwise.io.cells import is_number, is_time, is_value

TEXT = (".csv", ".tsv", ".txt", ".dat")
WORKBOOKS = (".xlsx", ".xlsm")
ARRAYS = (".npy", ".mat")
ENCODINGS = ["utf-8", "cp1252"]  # in turn, unless a byte order mark says otherwise
# Where spaces separate, these keep "# time" and "Time [s]" as one name each.
_GLUED_HASH, _GLUED_UNIT = re.compile(r"^#\s*(?=\S)"), re.compile(r' +(?=[(\[][^\s"]*[)\]])')


@dataclass
class Grid:
    """Rows of cells, each with its line number in the file. An empty line has no cells."""

    rows: list[list[str]]
    lines: list[int]
    separator: str = ""
    notes: list[str] = field(default_factory=list)


def split_source(source: File) -> tuple[Path, str | None]:
    """The file, and the sheet or variable that follows a colon, as in `trial.mat:knee`."""
    match = re.fullmatch(r"(.+\.(?:mat|xls[xm])):(.+)", str(source), re.I)
    return (Path(match[1]), match[2]) if match and not Path(source).exists() else (Path(source), None)


def read_bytes(file: Path) -> bytes:
    try:
        # Cells as Python strings take about ten times the room of their text.
        require_memory(12 * file.stat().st_size, f"Reading {file}", "Cut it into parts.")
        content = file.read_bytes()
    except OSError as error:
        raise WarpwiseError(f"Cannot read {file}: {error.strerror}.") from None
    if not content.strip():
        raise WarpwiseError(f"{file} is empty.")
    return content


def read_text(file: Path) -> str:
    text = UnicodeDammit(read_bytes(file), user_encodings=ENCODINGS).unicode_markup
    if not text or "\0" in text:
        raise WarpwiseError(f"{file} has binary data or control characters. Save it as CSV (UTF-8), xlsx, npy or mat.")
    return text


def text_grid(file: Path) -> Grid:
    lines = io.StringIO(read_text(file), newline=None).readlines()
    filled = [line for line in lines if line.strip()]
    probe = filled[len(filled) // 2 :][:60]
    present = [mark for mark in "\t;|," if 2 * sum(mark in line for line in probe) > len(probe)]
    separator = max([*present, " "], key=lambda mark: _legible(_split(file, probe[:20], mark).rows)) if present else " "
    grid = _split(file, lines, separator)
    if separator == "," and _one_column_of_decimal_commas(grid.rows):
        return _split(file, lines, ";")
    if separator == " " and all(len(line.split()) == 1 for line in probe):  # One column, whose name may have spaces.
        return _split(file, lines, "\t")
    return grid


def _split(file: Path, lines: list[str], separator: str) -> Grid:
    if separator == " ":
        lines = [_GLUED_HASH.sub("#", line.strip()).replace("\t", " ") for line in lines]
        lines = [_GLUED_UNIT.sub("\u00a0", line) for line in lines]
    grid = Grid([], [], separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            blank = len(row) == 1 and not lines[reader.line_num - 1].strip()
            grid.rows.append([] if blank else [cell.strip() for cell in row])
            grid.lines.append(reader.line_num)
    except csv.Error as error:
        raise WarpwiseError(f"{file}, line {reader.line_num}: {error}. Look for a quote that is not closed.") from None
    return grid


def _legible(rows: list[list[str]]) -> float:
    """How much of the text lies in cells that are meant as values. Well-formed ones count twice."""
    cells = [cell for row in rows for cell in row]
    credit = sum(len(cell) * (is_value(cell) + (is_number(cell) or is_time(cell))) for cell in cells)
    return credit / (sum(map(len, cells)) or 1)


def _one_column_of_decimal_commas(rows: list[list[str]]) -> bool:
    """One name above rows such as 1,5; or rows such as 1,05, which no program writes as two numbers."""
    words = [row for row in rows[:50] if row and not is_number(row[0])]
    body = [row for row in rows[:2000] if row and is_number(row[0])]
    if not body or not all(re.fullmatch(r"-?\d+(,\d+(e[+-]?\d+)?)?", ",".join(row), re.I) for row in body):
        return False
    return len(words[-1]) == 1 if words else any(re.match(r"0\d", cell) for row in body for cell in row[1:])


def workbook_grid(file: Path, sheet: str | None) -> Grid:
    import pandas as pd

    content = io.BytesIO(read_bytes(file))
    try:
        sheets = pd.read_excel(content, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except Exception as error:  # A damaged workbook can fail in any of several libraries.
        raise WarpwiseError(f"{file} is not a readable workbook ({error}). Save it again as xlsx or CSV.") from None
    sheets = {name: table for name, table in sheets.items() if table.size}
    name = (
        _named(file, "sheet", sheet, list(sheets)) if sheet else max(sheets, key=lambda s: len(sheets[s]), default="")
    )
    if not name:
        raise WarpwiseError(f"{file} is empty.")
    rows = [[str(cell).strip() for cell in row] for row in sheets[name].itertuples(index=False)]
    notes = [f"read sheet {name!r}, the longest; choose another as {file.name}:SHEET"] * (len(sheets) > 1 and not sheet)
    return Grid(rows, list(range(1, len(rows) + 1)), notes=notes)


def array_columns(file: Path, variable: str | None) -> dict[str, Array]:
    """The columns of an npy or mat file, by name. Those of a lone matrix are named by their numbers."""
    arrays = _load_arrays(file)
    if variable:
        arrays = {variable: arrays[_named(file, "variable", variable, list(arrays))]}
    arrays = {name: array for name, array in arrays.items() if array.size > 1}
    if not arrays:
        raise WarpwiseError(f"{file} is empty: it holds no array of two or more numbers.")
    if len(Counter(len(array) for array in arrays.values())) > 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise WarpwiseError(f"{file} holds arrays of different lengths: {shapes}. Choose one as {file.name}:NAME.")
    columns = {}
    for name, array in arrays.items():
        if array.ndim > 2:
            raise WarpwiseError(f"{file} holds an array of shape {array.shape}. Save it as (time, channels).")
        values = as_numbers(array, str(file)).reshape(len(array), -1)
        for k, column in enumerate(values.T):
            columns[name if name and array.ndim == 1 else str(k) if len(arrays) == 1 else f"{name}_{k}"] = column
    return columns


def _load_arrays(file: Path) -> dict[str, Array]:
    from scipy.io import loadmat

    content = io.BytesIO(read_bytes(file))
    try:
        if file.suffix.lower() == ".mat":
            return _flattened(loadmat(content, simplify_cells=True))
        array = np.lib.format.read_array(content, allow_pickle=False)
    except NotImplementedError:
        raise WarpwiseError(f"{file} is in MATLAB's v7.3 format. Save it again with save(..., '-v7').") from None
    except Exception as error:  # A damaged file can fail in any of several libraries.
        raise WarpwiseError(f"{file} is not a readable {file.suffix} file of numbers ({error}).") from None
    return {name: array[name] for name in array.dtype.names} if array.dtype.names else {"": array}


def _flattened(variables: dict[str, object], prefix: str = "") -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name, value in variables.items():
        if isinstance(value, dict):
            arrays |= _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufc" and not name.startswith("__"):
            arrays[prefix + name] = value
    return arrays


def _named(file: Path, kind: str, wanted: str, names: list[str]) -> str:
    matches = [name for name in names if name == wanted] or [name for name in names if name.lower() == wanted.lower()]
    if not matches:
        raise WarpwiseError(f"{file} has no {kind} {wanted!r}. It has: {', '.join(names)}.")
    return matches[0]
