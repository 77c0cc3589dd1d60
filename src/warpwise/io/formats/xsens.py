"""Exports of Xsens's MT Manager and of Movella's DOT: details, then a table that begins with a packet counter."""

import re

import numpy as np

from warpwise.io.clock import by_counter, stated, steady
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

LONGEST_HEADER = 40  # lines
_RATE = r"(?:Sample|Update|Output) ?rate\W*(\d+(?:[.,]\d+)?) ?Hz"
_TIMING = r"Time|(Packet)?Counter|SampleTime(Fine|Coarse)|(UTC_)?(Year|Month|Day|Hour|Minute|Second|Nano|Valid)"
_STATUS = r"Status\w*|RSSI|Trig.*"
# SampleTimeFine has 32 bits. It ticks at 10 kHz in an MT, and at 1 MHz in a DOT, whose steps are never this short.
MT_TICKS, DOT_TICKS, LEAST_DOT_STEP, WRAP = 1e4, 1e6, 5000, 2**32


def _header(sheet: Sheet) -> int | None:
    return sheet.find(r'"?(PacketCounter|Counter)\b', LONGEST_HEADER) if sheet.mentions("counter") else None


def recognises(sheet: Sheet) -> bool:
    header = _header(sheet)
    if header is None:
        return False
    details = "\n".join(map(sheet.line, range(header + 1)))
    return "sampletimefine" in details.lower() or (
        details.startswith("//") and bool(re.search(f"{_RATE}|PacketCounter", details, re.I))
    )


def read(sheet: Sheet) -> Contents:
    header = _header(sheet) or 0
    body = sheet.below(header)
    table = body.table(1, body.cells_of(0))
    for column in table.columns:
        empty = column.kind == "number" and np.isnan(column.parsed[0]).all()
        label = column.kind != "number" or re.fullmatch(_STATUS, column.name, re.I)
        timing = re.fullmatch(_TIMING, column.name, re.I)
        column.part = "unused" if empty else "clock" if timing else "label" if label else "channel"
    counter = table.columns[0]
    ticks = next((c.floats() for c in table.columns if c.name.lower() == "sampletimefine" and c.part == "clock"), None)
    if rate := re.search(_RATE, "\n".join(map(sheet.line, range(header))), re.I):
        hertz = sheet.number(0, rate[1], "the rate")
        table.clock = by_counter(counter, hertz) if counter.part == "clock" else steady(len(table), hertz)
    elif ticks is not None and len(ticks) > 1 and (np.diff(ticks) % WRAP < WRAP / 2).all():
        steps = np.diff(ticks) % WRAP
        table.clock = stated(
            np.r_[0, steps.cumsum()]
            / (MT_TICKS if sheet.line(0).startswith("//") or np.median(steps) < LEAST_DOT_STEP else DOT_TICKS)
        )
    else:
        for column in table.columns[1:]:
            column.part = "label" if column.part == "clock" else column.part
    return Contents([table])
