"""Qualisys Track Manager's TSV: keys in capitals, and perhaps a row of names."""

import re
from dataclasses import replace

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io import cells
from warpwise.io.clock import by_counter, steady
from warpwise.io.dates import unix_time
from warpwise.io.sheet import Row, Sheet
from warpwise.io.table import Column, Contents, Marks, Part

OPENING = r'"?NO_OF_(FRAMES|SAMPLES)\b'
LONGEST_HEADER = 500  # lines, since each event has one
_UNITS = {r".* [XYZ]|COP_.": "mm", r".* (Roll|Pitch|Yaw)": "deg", r"Force_.": "N"}
_POSE = ["X", "Y", "Z", "Roll", "Pitch", "Yaw", "Residual", *(f"Rot[{k}]" for k in range(9))]
_COUNTERS = {0: [], 1: ["Frame"], 2: ["Frame", "Time"]}  # which an export may put before the values


def recognises(sheet: Sheet) -> bool:
    return sheet.mentions("time_stamp") and sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    header: dict[str, Row] = {}
    events = []
    for at, row in sheet.rows():
        if not re.fullmatch(r"[A-Z_]+", row[0]) or row[0] == "SAMPLE" or at > LONGEST_HEADER:
            break
        header[row[0]] = [cell for cell in row[1:] if cell]
        events += [row[1:4]] * (row[0] == "EVENT")
    named = not all(cells.is_value(cell) or cells.is_missing(cell) for cell in row)
    names = _grouped(row) if named else _names(header, sheet)
    counters = sum(name.lower() in ("frame", "sample", "time") for name in names[:2])
    units = [""] * counters + (header.get("CHANNEL_UNITS") or [_unit(name) for name in names[counters:]])
    parts: list[Part] = ["clock"] * counters
    table = sheet.table(at + named, names, units).stating(parts)
    for column in table.columns:
        column.part = "unused" if column.name.endswith("Residual") else column.part
    if "MARKER_NAMES" in header:
        _hide_lost_markers(table.columns)

    rate = sheet.number(0, "".join(header.get("FREQUENCY", [])[:1]), "the FREQUENCY")
    counted = names[0].lower() in ("frame", "sample")
    first = table.columns[0].floats()[0] if counted else sheet.signed(header.get("FIRST_SAMPLE", ["1"])[0])
    start, began = (first - 1) / rate, unix_time("".join(header.get("TIME_STAMP", [])[:1]).replace(", ", " "))
    began = None if began is None else began + start
    table.clock = (
        by_counter(table.columns[0], rate, began, start) if counted else steady(len(table), rate, start, began)
    )
    marks = Marks("event", [sheet.signed(own[2]) for own in events], [own[0] for own in events])
    return Contents([table], [marks] if events else [])


def _grouped(row: Row) -> Row:
    """A body's name stands only in its first column, and a segment's in an empty column before its own."""
    names, group = [], ""
    for name, following in zip(row, [*row[1:], ""]):
        if following == "X" or (following == "Y" and name.endswith(" X")):
            group = name.removesuffix(" X")
        names.append("" if following == "X" else f"{group} {name}" if group and name and " " not in name else name)
    return names


def _unit(name: str) -> str:
    return next((unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, name)), "")


def _names(header: dict[str, Row], sheet: Sheet) -> list[str]:
    width = max(len("\t".join(row).rstrip().split("\t")) for row in [[], *sheet.later_rows()])
    names = header.get("CHANNEL_NAMES") or [f"{own} {axis}" for own in header.get("MARKER_NAMES", []) for axis in "XYZ"]
    for body in header.get("BODY_NAMES", []):  # An empty column stands between two bodies.
        names += [""] * bool(names) + [f"{body} {part}" for part in _POSE]
    width = max(width, len(names))
    if width - len(names) not in _COUNTERS:
        raise WarpwiseError(
            f"{sheet.opening.file} names {len(names)} columns, but has {width}. Export it with column headers."
        )
    return [*_COUNTERS[width - len(names)], *names]


def _hide_lost_markers(columns: list[Column]) -> None:
    """A marker that was not seen is written as three zeros."""
    for k in range(len(columns) - 2):
        trio = columns[k : k + 3]
        if [column.name[-2:] for column in trio] == [" X", " Y", " Z"]:
            values = np.array([column.floats() for column in trio])
            seen = np.where(values.any(0), values, np.nan)
            columns[k : k + 3] = [replace(column, cells=own) for column, own in zip(trio, seen)]
