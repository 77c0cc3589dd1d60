"""Vicon Nexus's CSV export: sections, each with a title, a rate, and rows of groups, names and units."""

import re

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import stated
from warpwise.io.sheet import Row, Sheet, under_groups
from warpwise.io.table import Contents, Marks, Table

_TITLES = r"Devices|Trajectories|Model Outputs|Joints|Segments|Objects|Events|Gait Cycle Parameters"
_TITLE = rf'"?(?:{_TITLES})"?[,;\t ]*$'
RATE, GROUPS, NAMES, UNITS, BODY = range(1, 6)  # lines below a title
ABOVE = 12  # lines that may stand above the first title


def recognises(sheet: Sheet) -> bool:
    if not (sheet.mentions("frame") or sheet.mentions("subject")) or sheet.find(_TITLE, ABOVE) is None:
        return False
    return any(_is_stream(section) for section in sheet.sections(_TITLE))


def _is_stream(section: Sheet) -> bool:
    return bool(re.match(r"\W*Frame\W+Sub ?Frame", section.line(NAMES), re.I))


def read(sheet: Sheet) -> Contents:
    sections = sheet.sections(_TITLE)
    streams = [_stream(own) for own in sections if _is_stream(own) and any(own.rows(BODY))]
    if not streams:
        raise WarpwiseError(f"{sheet.opening.file} is empty: none of its sections has any rows.")
    for table in streams:
        if sum(other.name == table.name for other in streams) > 1:
            table.name = f"{table.name} {1 / table.clock.step:.6g} Hz" if table.clock and table.clock.step else ""
    events = [_events(own) for own in sections if own.cells_of(0)[0].lower() == "events"]
    return Contents(streams, events)


def _stream(section: Sheet) -> Table:
    rate = section.number(RATE, "".join(section.cells_of(RATE)[:1]), "the rate")
    names = under_groups(without_subject(section.cells_of(GROUPS)), section.cells_of(NAMES))
    table = section.table(BODY, names, section.cells_of(UNITS)).stating(["clock", "clock"])
    frames, parts = (column.floats() for column in table.columns[:2])
    samples = (frames - 1) * (np.nanmax(parts) + 1) + parts
    if not (forwards := np.diff(samples, prepend=-np.inf) > 0).all():
        raise table.columns[0].fault(int(forwards.argmin()), "does not follow the frame before it. Mend that line")
    table.name, table.clock = section.cells_of(0)[0], stated(samples / rate)
    return table


def without_subject(names: Row) -> Row:
    """Markers are named as Subject:LASI. With one subject, they should match another's."""
    subjects = {name.partition(":")[0] for name in names if ":" in name}
    return [name.partition(":")[2] or name for name in names] if len(subjects) == 1 else names


def _events(section: Sheet) -> Marks:
    """Rows of subject, context, name and time, below the rate and a header."""
    rows = [row for _, row in section.rows(3) if len(row) > 3]
    return Marks("event", [section.signed(row[3]) for row in rows], [f"{row[1]} {row[2]}".strip() for row in rows])
