"""Qualisys Track Manager's TSV of markers or analog channels: keys in capitals, and perhaps a row of names."""

import re
from dataclasses import replace

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io import cells
from warpwise.io.clock import by_counter, steady
from warpwise.io.dates import unix_time
from warpwise.io.sheet import Row, Sheet
from warpwise.io.table import Column, Contents, Events, Part

OPENING = r'"?NO_OF_(FRAMES|SAMPLES)\b'
LONGEST_HEADER = 500  # lines, since each event has one
_COUNTERS = {0: [], 1: ["Frame"], 2: ["Frame", "Time"]}  # which an export may put before the values


def recognises(sheet: Sheet) -> bool:
    return sheet.mentions("data_included") and sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    header: dict[str, Row] = {}
    events = []
    for at, row in sheet.rows():
        if not re.fullmatch(r"[A-Z_]+", row[0]) or row[0] == "SAMPLE" or at > LONGEST_HEADER:
            break
        header[row[0]] = [cell for cell in row[1:] if cell]
        events += [row[1:4]] * (row[0] == "EVENT")
    named = not all(cells.is_value(cell) or cells.is_missing(cell) for cell in row)
    names = [name for name in row if name] if named else _names(header, len("\t".join(row).rstrip().split("\t")), sheet)
    counters = sum(name.lower() in ("frame", "sample", "time") for name in names[:2])
    markers = "MARKER_NAMES" in header
    units = [""] * counters + (["mm"] * len(names) if markers else header.get("CHANNEL_UNITS", []))
    parts: list[Part] = ["clock"] * counters
    table = sheet.table(at + named, names, units).stating(parts)
    if markers:
        _hide_lost_markers(table.columns)
    rate = sheet.number(0, "".join(header.get("FREQUENCY", [])[:1]), "the FREQUENCY")
    began = unix_time("".join(header.get("TIME_STAMP", [])[:1]).replace(", ", " "))
    first = (table.columns[0].floats()[0] - 1) / rate if names[0].lower() in ("frame", "sample") else None
    if first is None:
        table.clock = steady(len(table), rate, began=began)
    else:
        table.clock = by_counter(table.columns[0], rate, None if began is None else began + first, first)
    marks = Events("event", [sheet.signed(own[2]) for own in events], [own[0] for own in events])
    return Contents([table], [marks] if events else [])


def _names(header: dict[str, Row], width: int, sheet: Sheet) -> list[str]:
    names = header.get("CHANNEL_NAMES") or [f"{own} {axis}" for own in header.get("MARKER_NAMES", []) for axis in "XYZ"]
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
