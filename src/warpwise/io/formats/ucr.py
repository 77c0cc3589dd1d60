"""The UCR and UEA archives, which have one series on each line: .ts, and .tsv with the class first."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import marked_wide
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.files import read_text, suffix_of

Columns = Sequence[str | int]
_SPLIT = re.compile(r".*_(TRAIN|TEST)\.(tsv|txt)(\.\w+)?")


class Archive(NamedTuple):
    series: list[tuple[Recording, str | None]]  # each with its class
    regression: bool = False  # whether the classes are numbers to be predicted


def read(file: Path, columns: Columns) -> Archive | None:
    """None for any other kind of file."""
    if suffix_of(file) == ".ts":
        return _ts(file, columns)
    return _tsv(file) if _SPLIT.fullmatch(file.name) else None


def _lines(file: Path) -> list[tuple[str, str]]:
    lines = enumerate(read_text(file).split("\n"), 1)
    return [(f"{file}, line {number},", line.strip()) for number, line in lines if line.strip()]


def _tsv(file: Path) -> Archive | None:
    rows = [(place, re.split(r"\s*,\s*|\s+", line)) for place, line in _lines(file)]
    if not rows or not all(cells.is_value(cell) or cells.is_missing(cell) for cell in rows[0][1][1:]):
        return None  # A table with a header only happens to be named so.
    classes = [row[0] for _, row in rows]
    if len(set(classes)) == len(classes) > len(rows[0][1]) or len(rows[0][1]) < 3:
        return None  # So does one that begins with its times, or has a single channel.
    return Archive([(_recording(place, [_numbers(place, row[1:])]), row[0]) for place, row in rows])


def _ts(file: Path, columns: Columns) -> Archive:
    lines = _lines(file)
    header = [line.lower().split()[:2] for _, line in lines if line.startswith("@")]
    rows = [(place, line) for place, line in lines if line[0] not in "@#%"]
    if ["@data"] not in header or not rows:
        raise WarpwiseError(f"{file} must be a .ts file, with series below an @data line, but is empty or has none.")
    regression, stamped = ["@targetlabel", "true"] in header, ["@timestamps", "true"] in header
    series = []
    for place, line in rows:
        line, _, label = line.rpartition(":") if regression or ["@classlabel", "true"] in header else (line, "", None)
        parts = _chosen(place, re.split(r"(?<=\))\s*:", line) if stamped else line.split(":"), columns)
        if regression:
            _numbers(place, [label or ""])
        recording = (
            _stamped(place, parts) if stamped else _recording(place, [_numbers(place, p.split(",")) for p in parts])
        )
        series.append((recording, label and label.strip()))
    return Archive(series, regression)


def _chosen(place: str, parts: list[str], columns: Columns) -> list[str]:
    try:
        return [parts[int(column)] for column in columns] or parts
    except (ValueError, IndexError):
        raise WarpwiseError(f"{place} has {len(parts)} channel(s), which are chosen by number from 0.") from None


def _numbers(place: str, text: Sequence[str]) -> Array:
    try:
        return np.array(["nan" if cell.strip() == "?" else cell for cell in text], float)
    except ValueError as error:
        raise WarpwiseError(f"{place} has a value that is no number ({error}).") from None


def _recording(place: str, channels: list[Array]) -> Recording:
    if len({len(channel) for channel in channels}) > 1:
        raise WarpwiseError(f"{place} has channels of different lengths. Choose some of one length with `columns`.")
    values = np.array(channels).T
    seen = np.flatnonzero(~np.isnan(values).all(1))
    return Recording(marked_wide(values[: seen[-1] + 1 if len(seen) else 0]), name=place)  # Some sets pad with NaN.


def _stamped(place: str, parts: list[str]) -> Recording:
    """Each channel is a list of (time, value), and has times of its own."""
    channels = []
    for part in parts:
        pairs = re.findall(r"\(([^()]*),([^(),]*)\)", part)
        stamps, values = [time.strip() for time, _ in pairs], _numbers(place, [value for _, value in pairs])
        try:
            kind = _numbers if cells.all_simple(stamps) else None
            times = kind(place, stamps) if kind else (pd.to_timedelta if "day" in part else pd.to_datetime)(stamps)
        except ValueError as error:
            raise WarpwiseError(f"{place} has a time that cannot be read ({error}).") from None
        channels.append(pd.Series(values, times).groupby(level=0).mean())
    table = pd.concat(channels, axis=1).sort_index()
    return Recording(marked_wide(table.to_numpy()), time=table.index, name=place)
