"""OpenSim's files: markers in TRC, and motions and storage in MOT and STO."""

import re

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.sheet import Sheet
from warpwise.io.table import Column, Contents, Table

LONGEST_HEADER = 60  # lines
KEYS, VALUES, MARKERS, AXES = range(1, 5)  # the lines of a TRC header
_PARTS = {"vec3": "XYZ", "quaternion": "WXYZ", "spatialvec": "123456", "vec6": "123456"}
_MOTIONS = r"coordinates|.*kinematics|ik"
_TRANSLATION = r".*_t[xyz]"
_ANGLE = (  # Muscles have names such as add_long and flex_dig.
    r"flexion|extension|angle|rotation|a[bd]duction|tilt|list|bending|obliquity|pro_sup|deviation|elv|"
    r"_(flex|ext|rot|add|abd|bend|dev)(_[lr])?$"
)
_NEVER_AN_ANGLE = r"force|torque|moment|activation|fiber|speed|_u$|_beta$|_[vp]?[xyz]$|^(cop|[fm])[xyz]"


def recognises(sheet: Sheet) -> bool:
    return sheet.line(0).lower().startswith("pathfiletype") or _end_of_header(sheet) is not None


def _end_of_header(sheet: Sheet) -> int | None:
    return sheet.find(r"\s*endheader", LONGEST_HEADER) if sheet.mentions("endheader") else None


def read(sheet: Sheet) -> Contents:
    end = _end_of_header(sheet)
    return Contents([_markers(sheet) if end is None else _storage(sheet, end)])


def _markers(sheet: Sheet) -> Table:
    keys, values, markers = ([cell for cell in sheet.cells_of(k) if cell] for k in (KEYS, VALUES, MARKERS))
    header = dict(zip(map(str.lower, keys), values))
    rate = sheet.number(VALUES, header.get("datarate", ""), "the DataRate")
    names = [*markers[:2], *(f"{marker} {axis}" for marker in markers[2:] for axis in "XYZ")]
    units = ["", "s"] + [header.get("units", "")] * (len(names) - 2)
    table = sheet.table(AXES + 1, names, units).stating(["clock", "clock"])
    if (frames := header.get("numframes", "")).isdecimal() and int(frames) > len(table):
        table.notes.append(f"has {len(table):,} of the {int(frames):,} frames that its header states")
    times = table.columns[1].floats()
    # The times are rounded, so the rate is the better clock unless frames are missing or the header is out of date.
    if np.abs(times - times[0] - np.arange(len(times)) / rate).max() < 0.5 / rate:
        table.clock = steady(len(table), rate, times[0])
    return table


def _storage(sheet: Sheet, end: int) -> Table:
    pairs = (re.match(r"\s*(\w+)\s*[= ]\s*([^\s,;]+)", sheet.line(k)) for k in range(end))
    header = {pair[1].lower(): pair[2].lower() for pair in pairs if pair}
    body, parts = sheet.below(end + 1), _PARTS.get(header.get("datatype", ""))
    if parts:
        body.separator = "\t"  # Commas stand within each cell.
    at, names = next(body.rows(), (0, []))
    if not names or names[0].lower() != "time":
        raise WarpwiseError(f"{body.place(at)} should name the columns, with time as the first.")
    angle = {"yes": "deg", "no": "rad"}.get(header.get("indegrees", ""), "")
    motion = angle == "deg" or bool(re.fullmatch(_MOTIONS, sheet.line(0).strip(" \t,;"), re.I))
    units = ["s", *(_unit(name, angle, motion) if angle else "" for name in names[1:])]
    table = body.table(at + 1, names, units).stating(["clock"])
    if parts:
        table.columns[1:] = [part for column in table.columns[1:] for part in _split(column, parts)]
    return table


def _unit(name: str, angle: str, motion: bool) -> str:
    """inDegrees speaks only of the coordinates that are angles, and every file has it."""
    name = name.lower().removesuffix("/value").rpartition("/")[2]
    if re.search(_NEVER_AN_ANGLE, name):
        return ""
    return "m" if re.fullmatch(_TRANSLATION, name) else angle if motion or re.search(_ANGLE, name) else ""


def _split(column: Column, parts: str) -> list[Column]:
    cells = [str(cell).strip("~[]").split(",") for cell in column.cells]
    if any(odd := [len(cell) != len(parts) for cell in cells]):
        raise column.fault(odd.index(True), f"should have {len(parts)} numbers. Mend that line")
    values = np.array(cells, object).T
    return [
        Column(f"{column.name} {part}", own, part="channel", place=column.place) for part, own in zip(parts, values)
    ]
