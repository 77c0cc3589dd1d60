"""What was understood of a file."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from warpwise.core.clock import Clock
from warpwise.core.events import Events
from warpwise.core.types import File, Json
from warpwise.io.choosing import Name, Names
from warpwise.io.events import events_of, is_list
from warpwise.io.files import split_source
from warpwise.io.formats import ucr
from warpwise.io.reader import Asked, columns_of, recording_of
from warpwise.io.roles import roles_of
from warpwise.io.table import Contents, Table


def info(
    file: File, *, labels: Names = (), clock: Name | None = None, rate: float | None = None, wide: bool = False
) -> Json:
    """Say what is understood of a file: its streams, the part that each column plays, its rate, length and gaps.

    Parameters
    ----------
    file : path
    labels, clock, rate, wide
        As for `read`.

    Returns
    -------
    dict
        What ``warpwise info --json`` prints: ``format``, ``streams``, ``events``, and the ``others`` that could follow
        a colon. For a file of many series, ``series`` counts them, and the streams are the first one's. A stream's
        ``began`` is its start in ISO's spelling: a date and time, with its zone if it has one; a time of day; or None.
        A list of events has ``list``.

    Raises
    ------
    WarpwiseError
        If the file cannot be read.
    """
    path, asked = split_source(file)[0], Asked(None, labels, wide, clock, rate)
    if archive := ucr.read(path, ()):
        lengths = [len(recording) for recording, _ in archive.series]
        classes = [] if archive.regression else sorted({label for _, label in archive.series if label is not None})
        return _summary(path, Contents([], format="UCR archive"), []) | {
            "series": len(lengths),
            "lengths": [min(lengths), max(lengths)],
            "channels": len(archive.series[0][0].names),
            "classes": classes,
        }
    contents = asked.contents(file)
    if is_list(contents, path, asked):
        return _summary(path, contents, [_listed(events_of(contents, path, asked), contents.streams[0])])
    if not contents.members:
        return _summary(path, contents, _streams(contents, path, asked))
    lengths = [len(member.streams[0]) for member in contents.members]
    several = {"series": len(lengths), "lengths": [min(lengths), max(lengths)]}
    return _summary(path, contents, _streams(contents.members[0], path, asked)) | several


def _summary(file: Path, contents: Contents, streams: list[Json]) -> Json:
    return {
        "file": str(file),
        "format": contents.format,
        "streams": streams,
        "events": {events.name: len(events.times) for events in contents.events},
        "others": list(contents.others),
    }


def _streams(contents: Contents, file: Path, asked: Asked) -> list[Json]:
    numbers = {column: k for k, column in enumerate(columns_of(contents))}
    choice, found = asked.choice(list(numbers), str(file)), []
    for table in contents.streams:
        roles = roles_of(table, choice, str(file))
        stream = {"name": table.name, "rows": len(table), **_timing(roles.clock), "gaps": [], "notes": table.notes}
        if roles.having("channel") or len(contents.streams) == 1:
            labels = [k for k, column in enumerate(table.columns) if column in choice.labels]
            own = asked._replace(labels=labels, clock=asked.clock if choice.clock in table.columns else None)
            summary = recording_of(Contents([table]), file, own).summary()
            stream |= {"gaps": summary["gaps"], "notes": summary["notes"]}
        stream["columns"] = [
            {"number": numbers[column], "name": column.name, "unit": column.unit, "part": roles.parts[column]}
            for column in table.columns
        ]
        found.append(stream)
    return found


def _listed(events: Events, table: Table) -> Json:
    columns = [
        {"number": k, "name": own.name, "unit": own.unit, "part": "clock" if own.name == events.clock.name else "label"}
        for k, own in enumerate(table.columns)
    ]
    timing = _timing(events.clock) | {"rate": None, "seconds": events.duration, "list": True}
    return {"name": table.name, "rows": len(events), **timing, "gaps": [], "notes": events.notes, "columns": columns}


def _timing(clock: Clock | None) -> Json:
    step = clock.step if clock else None
    return {
        "clock": clock.name if clock else None,
        "rate": 1 / step if step else None,
        "seconds": step * clock.last_place if clock and step else None,
        "span": np.sort(clock.shown[[0, -1]]).tolist() if clock else None,
        "began": _began(clock) if clock else None,
    }


def _began(clock: Clock) -> str | None:
    if date := clock.first_date:
        return date.isoformat(" ")
    if clock.time_of_day is None or not (clock.absolute or clock.undated_start):
        return None
    return (datetime.min + timedelta(seconds=clock.time_of_day)).time().isoformat()
