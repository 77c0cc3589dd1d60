"""Campbell Scientific's TOA5: a line on the logger, then the fields' names, their units and their processing."""

from dataclasses import replace

import numpy as np

from warpwise.io.sheet import Sheet
from warpwise.io.table import Column, Contents

OPENING = r'"?TOA5\b'
_PARTS = {"TS": "clock", "RN": "label"}  # by their units. Record numbers also start again when a program is loaded.


def recognises(sheet: Sheet) -> bool:
    return sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    _, names, units = sheet.first_filled(3)
    table = sheet.table(units + 2, sheet.cells_of(names), sheet.cells_of(units))  # The processing may all be blank.
    for column in table.columns:
        if column.unit in _PARTS:
            column.part, column.unit = _PARTS[column.unit], ""  # type: ignore[assignment]
        else:
            column.part, column.coded = "channel" if column.kind == "number" else "label", True
    table.columns = list(map(_within_range, table.columns))
    return Contents([table])


def _within_range(column: Column) -> Column:
    """The logger writes INF where a sensor is out of range."""
    if column.part != "channel" or column.parsed[1] is None:
        return column
    beyond = np.isin(np.char.lower(column.cells.astype(str)), ["inf", "-inf"])
    return replace(column, cells=np.where(beyond, np.nan, column.cells))
