"""ActiLife's CSV export for ActiGraph: ten lines of details, then raw accelerations or counts for each epoch."""

import re

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io import cells
from warpwise.io.clock import steady
from warpwise.io.dates import times_of_text, unix_time
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

LONGEST_HEADER = 14  # lines
_LABELS = r"date|time|timestamp|inclinometer.*"
_DATE_FIELDS = {"d": "%d", "dd": "%d", "M": "%m", "MM": "%m", "MMM": "%b", "yy": "%y", "yyyy": "%Y"}


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r"\W*Data (Table )?File Created By ActiGraph", 1) is not None


def read(sheet: Sheet) -> Contents:
    end = sheet.find(r"\W?-{20,}[^\w-]*$", LONGEST_HEADER)
    header = "\n".join(map(sheet.line, range(end or 0)))
    epoch = re.search(r"Epoch Period \(hh:mm:ss\)\W(\d+):(\d+):(\d+)", header, re.I)
    seconds = sum(int(part) * unit for part, unit in zip(epoch.groups(), (3600, 60, 1))) if epoch else 0
    hertz = re.search(r" at ([1-9]\d*) Hz", header, re.I)
    if end is None or not (seconds or hertz):
        raise WarpwiseError(f"{sheet.opening.file} has an ActiGraph header that gives no rate or epoch, or has no end.")
    body = sheet.below(end + 1)
    at, first = next(body.rows(), (0, []))
    if first and not any(map(cells.is_value, first)):
        table = body.table(at + 1, first)
    else:
        table = body.table(
            at, ["Accelerometer " + axis for axis in "XYZ"] if len(first) == 3 and not seconds else [""] * len(first)
        )
    for column in table.columns:
        label = column.kind != "number" or re.fullmatch(_LABELS, column.name, re.I)
        column.part, column.unit = "label" if label else "channel", "g" * column.name.startswith("Accelerometer")
    table.clock = steady(len(table), int(hertz[1]) if hertz and not seconds else 1 / seconds, began=_began(header))
    stamps = table.columns[0]
    if stamps.name.lower() == "timestamp" and stamps.kind == "time" and table.clock.step:
        ends = times_of_text(stamps.cells[[0, -1]])
        if table.clock.began is None and ends.origin is not None and not ends.spelling:
            table.clock.began = ends.origin.tz_localize(None).timestamp() + ends.seconds[0]
        lasted = np.ptp(ends.seconds)
        if lasted > len(table) * table.clock.step + 1:  # Rows are missing, and only the stamps show where.
            stamps.part, table.clock = "clock", None
    return Contents([table])


def _began(header: str) -> float | None:
    """The header says how it spells its dates."""
    found = [re.search(rf"{key}\W([^\s,;]+)", header, re.I) for key in ("date format", "Start Date", "Start Time")]
    spelling, date, time = (own[1] if own else "" for own in found)
    spelling = re.sub(r"([dMy])\1*", lambda field: _DATE_FIELDS.get(field[0], "?"), spelling or "M/d/yyyy")
    return unix_time(f"{date} {time}", f"{spelling} %H:%M:%S")
