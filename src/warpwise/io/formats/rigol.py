"""Rigol oscilloscopes' CSV, whose header also holds the time of the first sample and the step."""

import re

from warpwise.io.clock import steady
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

_IN_ONE_LINE = r'"?CH\d.*\bt0 ?= ?([-+.\deE]+).*\btInc ?= ?([-+.\deE]+)'  # as newer models have it
OPENING = rf'"?X\W.*\WStart\W+Increment\W*$|{_IN_ONE_LINE}'
STATED = 2  # cells after the channels' names


def recognises(sheet: Sheet) -> bool:
    return sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    names = [name for name in sheet.cells_of(0) if name][:-STATED]
    if stated := re.match(_IN_ONE_LINE, sheet.line(0), re.I):
        at, (start, step), first = 0, stated.groups(), 0.0
        table = sheet.table(1, [name.rstrip("VAW") for name in names], [name.lstrip("CH0123456789") for name in names])
        table.stating([])
    else:
        _, at = sheet.first_filled(2)
        units = sheet.cells_of(at)
        start, step = [*units[len(names) :], "", ""][:STATED]
        table = sheet.table(at + 1, names, ["", *units[1:]]).stating(["clock"])
        first = table.columns[0].floats()[0]
    seconds = sheet.number(at, step, "the time between samples")
    table.clock = steady(len(table), 1 / seconds, sheet.signed(start) + seconds * first)
    return Contents([table])
