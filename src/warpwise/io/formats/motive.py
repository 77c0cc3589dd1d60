"""OptiTrack Motive's CSV: a line of settings, then rows that give each column's type, name, quantity and axis."""

import re
from itertools import zip_longest

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import by_counter
from warpwise.io.dates import unix_time
from warpwise.io.formats.vicon import without_subject
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

OPENING = r'"?Format\sVersion\b.*Take\sName'
LONGEST_HEADER = 12  # lines
FIRST_VALUE = 2  # the column after the frame and the time
_LENGTHS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}
_MEASURED = ("Position", "Rotation")  # The others say how well the markers were seen.


def recognises(sheet: Sheet) -> bool:
    return sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    settings = dict(zip(sheet.cells_of(0)[::2], sheet.cells_of(0)[1::2]))
    if (at := sheet.find(r'"?Frame\b', LONGEST_HEADER)) is None:
        raise WarpwiseError(f"{sheet.opening.file} has Motive's settings, but no row that begins with Frame.")
    kinds, objects = [row[FIRST_VALUE:] for row in map(sheet.cells_of, range(1, at)) if any(row)][:2]
    quantities, axes = (sheet.cells_of(k)[FIRST_VALUE:] for k in (at - 1, at))
    described = list(zip_longest(kinds, without_subject(objects), quantities, axes, fillvalue=""))
    length = _LENGTHS.get(settings.get("Length Units", "").lower(), "")
    angle = "" if settings.get("Rotation Type", "Quaternion") == "Quaternion" else "deg"
    names = ["Frame", "Time", *(_name(*parts) for parts in described)]
    units = ["", "s", *(angle if "Rotation" in own else length if "Position" in own else "" for own in described)]
    parts = ["channel" if own[2] in _MEASURED else "unused" for own in described]
    table = sheet.table(at + 1, names, units).stating(["clock", "clock", *parts])  # type: ignore[list-item]
    rate = sheet.number(0, settings.get("Export Frame Rate", ""), "the Export Frame Rate")
    start = re.sub(r" (\d+)\.(\d\d)\.(\d\d)", r" \1:\2:\3", settings.get("Capture Start Time", ""))
    began, first = unix_time(start), float(table.columns[1].floats()[0])
    table.clock = by_counter(table.columns[0], rate, None if began is None else began + first, first)
    return Contents([table])


def _name(kind: str, name: str, quantity: str, axis: str) -> str:
    """A body's markers come twice: as they were seen, and where the body's model puts them."""
    modelled = "modelled" * (kind.endswith(" Marker"))
    return " ".join(filter(None, [name, modelled, quantity * (quantity != "Position"), axis]))
