"""Delsys's exports, in which each channel has a clock of its own: EMGworks's, and Trigno Discover's."""

import re
from dataclasses import replace

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.sheet import Sheet, under_groups
from warpwise.io.streams import by_clock
from warpwise.io.table import Contents

LONGEST_HEADER = 600  # lines
_LABEL = re.compile(
    r"Label: (?P<name>.*?) Sampling frequency: (?P<rate>\S+) Number of points: (?P<count>\d+) X start: (?P<start>\S+)"
    r"(?: Unit: (?P<unit>.*?) Domain)?"
)
_TIMES = r"X ?\[s\]|.*Time Series \(s\)"
SENSORS, NAMES, RATES = 3, 5, 6  # the lines of Trigno Discover


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r'"?(Label: .* Sampling frequency: |Application:.*Trigno Discover)', 1) is not None


def read(sheet: Sheet) -> Contents:
    return _discover(sheet) if "Trigno Discover" in sheet.line(0) else _emgworks(sheet)


def _emgworks(sheet: Sheet) -> Contents:
    header = sheet.find(r'"?X ?\[s\]', LONGEST_HEADER)
    labels = [(k, label) for k in range(header or 0) if (label := _LABEL.search(sheet.line(k)))]
    body = sheet.below(header or 0)
    columns = body.table(1, body.cells_of(0)).columns if labels else []
    columns = [column for column in columns if not re.match(_TIMES, column.name)]
    if not labels or len(columns) != len(labels):
        raise WarpwiseError(f"{sheet.opening.file} describes {len(labels)} channel(s), but has {len(columns)}.")
    channels = []
    for column, (k, label) in zip(columns, labels):
        cells = column.cells[: int(label["count"])]  # Zeros may follow.
        clock = steady(len(cells), sheet.number(k, label["rate"], "the rate"), sheet.signed(label["start"]))
        channels.append(
            (replace(column, name=label["name"], cells=cells, unit=label["unit"] or "", part="channel"), clock)
        )
    return Contents(by_clock(channels))


def _discover(sheet: Sheet) -> Contents:
    names, rates = under_groups(sheet.cells_of(SENSORS), sheet.cells_of(NAMES)), sheet.cells_of(RATES)
    # A sensor's serial number would keep files from matching.
    names = [re.sub(r" \(\d+\)", "", name) for name in names]
    body = RATES + 1 + any(cell.endswith(" s") for cell in sheet.cells_of(RATES + 1))  # The steps may follow the rates.
    widest = max(len(sheet.cells_of(k)) for k in (body - 1, body))  # Marks may stand to the right of the samples.
    table = sheet.table(body, [own or f"column {k}" for k, own in enumerate(names + [""] * (widest - len(names)))])
    channels = []
    for column, rate in zip(table.columns, rates):
        if rate.endswith("Hz") and len(filled := np.flatnonzero(np.isfinite(column.floats()))):
            clock = steady(filled[-1] + 1, sheet.number(RATES, rate.removesuffix("Hz").strip(), "the rate"))
            channels.append((replace(column, cells=column.cells[: filled[-1] + 1], part="channel"), clock))
    if not channels:
        raise WarpwiseError(f"{sheet.place(RATES)} should give each channel's rate in Hz.")
    return Contents(by_clock(channels))
