"""What the text in a cell means: a number, a time, nothing, or words."""

import re
import unicodedata
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from warpwise.core.types import Array

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "-nan", "nat", "null", "none", "-", "--", "?"})

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WRITTEN = {  # by decimal mark
    ".": re.compile(rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[, '’]\d{{3}})+|\d+)(?:\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[. '’]\d{{3}})+|\d+)(?:,\d+)?|,\d+){_EXPONENT}"),
}
_SIMPLE = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+\0)++")
# Looser than a number, so that a column of "(1.5)" or "2.5 kg" is an error and not quietly a label.
_NUMERIC = re.compile(r"[-+(<>$€£ ]*(?:[\d.,'’ ]*\d[.)\-%° ]*|\d*[.,]\d+ ?[^\d\s]{1,6}|inf(?:inity)?)", re.I)
_COMPLEX = re.compile(r"\(?[-+\d.e]*\d[ij]\)?", re.I)
_TIME_OF_DAY = r"(\d+):(\d\d)(?::(\d\d))?([.,:]\d+)?(?: ?([ap])\.?m\.?)?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d{2,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
_ZONE_NAME = r"(?-i:[A-Z]{1,4}T)(?:[+-][\d:]+)?"
COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[0-2]\d[0-5]\d[0-5]\d)?")
_TIME = re.compile(
    rf"(?:(?:{_DATE})(?:[T ,_]+{_TIME_OF_DAY})?|(?:\d+ days? )?{_TIME_OF_DAY}) ?(?:Z|UTC|[+-][\d:]+|{_ZONE_NAME})?",
    re.I,
)


def plain(cell: str) -> str:
    """The cell with typographic minus signs, wide digits and special spaces made ordinary."""
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")


def all_simple(cells: Sequence[str]) -> bool:
    """Whether every cell is a number as programs write them. Most columns are, and this test is quick."""
    return bool(_SIMPLE.fullmatch("\0".join(cells) + "\0"))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def is_number(cell: str) -> bool:
    cell = plain(cell)
    return cell.isdecimal() or bool(_WRITTEN["."].fullmatch(cell) or _WRITTEN[","].fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether the cell is meant as a number or a time, well formed or not."""
    return is_number(cell) or is_time(cell) or any(p.fullmatch(plain(cell)) for p in (_NUMERIC, _COMPLEX))


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark that more of the cells can be read with, or None where both serve."""
    cells = [plain(cell) for cell in cells if not cell.isdigit()]
    point, comma = (sum(bool(pattern.fullmatch(cell)) for cell in cells) for pattern in _WRITTEN.values())
    return None if point == comma else "." if point > comma else ","


def to_numbers(cells: Sequence[str], mark: str) -> tuple[Array, int | None]:
    """The values, with NaN for missing ones, and the row of the first cell that is not a finite number."""
    if mark == "." and all_simple(cells):
        values = np.array(cells, dtype=float)
        return values, int(np.isinf(values).argmax()) if np.isinf(values).any() else None
    values = np.full(len(cells), np.nan)
    written, grouping = _WRITTEN[mark], str.maketrans(mark, ".", ",. '’".replace(mark, ""))
    for row, cell in enumerate(cells):
        if written.fullmatch(text := plain(cell)):
            values[row] = float(text.translate(grouping))
        elif not is_missing(text):
            return values, row
    return values, int(np.isinf(values).argmax()) if np.isinf(values).any() else None


def to_seconds(cells: Sequence[str]) -> list[tuple[Array, pd.Timestamp | None]]:
    """Each way of reading the cells as times: seconds, with NaN where it fails, and the moment that they count from.

    There are two where a date could have its day or its month first. Times of day have no such moment.
    """
    first = next(cell for cell in cells if is_time(cell) or COMPACT_DATE.fullmatch(cell))
    if re.fullmatch(_TIME_OF_DAY, first, re.I):
        seconds = np.array([_since_midnight(cell) for cell in cells])
        known = np.isfinite(seconds)
        seconds[known] += 86400 * np.r_[0, np.cumsum(np.diff(seconds[known]) < -43200)]
        return [(seconds, None)]
    text = pd.Series(cells, dtype=object).str.replace(r"(:\d\d:\d\d)[,:](\d+)", r"\1.\2", regex=True)
    text = text.str.replace(rf"(?<=\d) ?{_ZONE_NAME}$", "", regex=True)  # Such names are ambiguous, and move no step.
    if "day" in first:
        return [(pd.to_timedelta(text, errors="coerce").dt.total_seconds().to_numpy(), None)]
    readings: list[tuple[Array, pd.Timestamp | None]] = []
    for day_first in (False,) if re.match(r"\d{4}", first) else (False, True):
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the guess, which our caller weighs.
            stamps = pd.to_datetime(text, dayfirst=day_first, errors="coerce", utc=True)
            if stamps.isna().any():  # Whole seconds are often written without their fraction.
                stamps = pd.to_datetime(text, dayfirst=day_first, errors="coerce", utc=True, format="mixed")
        origin = stamps.min().floor("s")
        zoned = re.search(r":\d\d(\.\d+)? ?(Z|UTC|[+-][\d:]+)$", first)
        seconds = (
            (stamps - origin).dt.total_seconds().to_numpy() if stamps.notna().any() else np.full(len(text), np.nan)
        )
        readings.append((seconds, origin if zoned else origin.tz_localize(None)))
    return readings


def _since_midnight(cell: str) -> float:
    match = re.fullmatch(_TIME_OF_DAY, cell, re.I)
    if not match:
        return np.nan
    hours, minutes, seconds, fraction, half = match.groups()
    if seconds is None and fraction:  # A stopwatch's 12:34.5
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    return 3600 * hour + 60 * int(minutes) + int(seconds or 0) + float("0." + (fraction or ".0")[1:])
