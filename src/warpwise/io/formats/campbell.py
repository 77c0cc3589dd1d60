"""Campbell Scientific's TOA5: a line on the logger, then the fields' names, their units and their processing."""

from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

NAMES, UNITS, BODY = 1, 2, 4  # lines
_PARTS = {"TS": "clock", "RN": "label"}  # by their units. Record numbers also start again when a program is loaded.


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r'"?TOA5\b', 1) is not None


def read(sheet: Sheet) -> Contents:
    table = sheet.table(BODY, sheet.cells_of(NAMES), sheet.cells_of(UNITS))
    for column in table.columns:
        if column.unit in _PARTS:
            column.part, column.unit = _PARTS[column.unit], ""  # type: ignore[assignment]
        else:
            column.part, column.coded = "channel" if column.kind == "number" else "label", True
    return Contents([table])
