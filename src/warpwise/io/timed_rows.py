"""A file whose rows are to keep their own times, whether it is a recording or a list."""

import re

from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.types import File
from warpwise.io.events import counts_frames, events_at, events_of, is_list, start_column, times_in
from warpwise.io.files import split_source
from warpwise.io.headings import heading_of
from warpwise.io.reader import Asked, recording_of
from warpwise.io.table import Column, Table

_TIME_CODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")


def read_timed_rows(source: File, asked: Asked) -> Recording:
    """A recording counts its frames from its first row, and must be in order. Annotations do neither."""
    contents, file, asked = asked.contents(source), split_source(source)[0], asked._replace(resets=True)
    if len(contents.streams) == 1 and not (table := contents.streams[0]).clock:
        _refuse_time_codes(table)
        chosen = asked.choice(table.columns, str(file)).clock
        if column := chosen or start_column(table) or (_counter(table) if asked.rate else None):
            return events_at(column, table, contents, file, asked)
    return (events_of if is_list(contents, file, asked) else recording_of)(contents, file, asked)


def _counter(table: Table) -> Column | None:
    numbers = [own for own in table.columns if own.kind == "number"]
    named = (own for own in numbers if counts_frames(own) or heading_of(own.name, own.unit).counts)
    timed = times_in(table)
    return next(named, timed if timed and heading_of(timed.name, timed.unit).time else None)


def _refuse_time_codes(table: Table) -> None:
    for column in table.columns:
        if column.is_text and all(_TIME_CODE.fullmatch(str(cell)) for cell in column.cells[:100]):
            raise WarpwiseError(
                f"{column.place(0)}: {column.cells[0]!r} is a time code, whose last field counts frames. "
                "Export the times as seconds, or as frame numbers with `rate`."
            )
