"""Rigol oscilloscopes' CSV, whose row of units also holds the time of the first sample and the step."""

from warpwise.io.clock import steady
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

OPENING = r'"?X\W.*\WStart\W+Increment\W*$'
STATED = "Start", "Increment"


def recognises(sheet: Sheet) -> bool:
    return sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    _, at = sheet.first_filled(2)
    names, units = sheet.cells_of(0), sheet.cells_of(at)
    width = len([name for name in names if name]) - len(STATED)
    start, step = [*units[width:], "", ""][:2]
    table = sheet.table(at + 1, names[:width], ["", *units[1:width]]).stating(["clock"])
    seconds = sheet.number(at, step, "the Increment")
    table.clock = steady(len(table), 1 / seconds, sheet.signed(start) + seconds * table.columns[0].floats()[0])
    return Contents([table])
