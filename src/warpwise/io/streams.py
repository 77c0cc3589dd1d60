"""Streams at several rates: gathering channels by their clocks, and bringing all onto the fastest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.carry import carried_to
from warpwise.core.clock import Clock, utc_offset_of
from warpwise.core.errors import WarpwiseError
from warpwise.core.long_gaps import SKIPPED
from warpwise.core.memory import require_memory
from warpwise.core.names import folded
from warpwise.core.types import Array
from warpwise.io.choosing import matching
from warpwise.io.claims import as_clock
from warpwise.io.clock import stated
from warpwise.io.files import named_part
from warpwise.io.headings import heading_of
from warpwise.io.roles import Roles
from warpwise.io.table import Column, Contents, Marks, Opening, Table


def by_clock(channels: Iterable[tuple[Column, Clock]]) -> list[Table]:
    """One stream for the channels of each clock, named by its rate."""
    groups: dict[tuple, tuple[list[Column], Clock]] = {}
    for column, clock in channels:
        key = len(column.cells), clock.earliest, clock.step or clock.times[-1], clock.last_place
        groups.setdefault(key, ([], clock))[0].append(column)
    tables = [
        Table(columns, clock, f"{1 / clock.step:.6g} Hz" if clock.step else "") for columns, clock in groups.values()
    ]
    names = [table.name for table in tables]
    for table in tables:
        table.name = table.columns[0].name if names.count(table.name) > 1 else table.name
    return tables


def starting_at(streams: list[Table], start: datetime | time | None) -> list[Table]:
    """Streams whose seconds count from a date, with or without a zone, or from a time of day."""
    for clock in (table.clock for table in streams if table.clock and start is not None):
        if isinstance(start, datetime):
            clock.utc_offset = utc_offset_of(start)
            clock.began = start.replace(tzinfo=start.tzinfo or UTC).timestamp() + clock.earliest
        elif start and start != time():  # Many programs write midnight where they know no time.
            clock.undated_start = (datetime.combine(date.min, start) - datetime.min).total_seconds() + clock.earliest
    return streams


def only_the_part(contents: Contents, opening: Opening) -> Contents:
    """With only the stream or the marks that follow the file's colon, if any do."""
    if not opening.part:
        return contents
    for marks in (own for own in contents.events if folded(own.name) == folded(opening.part).strip("/")):
        clock = next((table.clock for table in contents.streams), None)
        return contents._replace(streams=[table_of_marks(marks, clock)], events=())
    stream = _stream(contents, opening.part, opening.file)
    only_marks = all(column.part == "label" for column in stream.columns)
    return contents._replace(streams=[stream], events=() if only_marks else contents.events)


def table_of_marks(marks: Marks, beside: Clock | None) -> Table:
    """One row for each, on the clock of a stream of the same file."""
    times = np.asarray(marks.times, float)
    columns = [Column(marks.name, np.array(marks.texts, object).astype(str).astype(object), part="label")]
    if marks.durations is not None:
        columns.append(Column("duration", np.asarray(marks.durations, float), "s", "label"))
    clock = stated(times)
    return Table(
        columns,
        clock.dated_as(beside, beside.earliest - clock.earliest) if beside and len(times) else clock,
        marks.name,
    )


def _stream(contents: Contents, wanted: str, file: Path) -> Table:
    """The stream of this name, or else the columns of this name at their own rate."""
    names = [table.name for table in contents.streams]
    try:
        return contents.streams[names.index(named_part(file, "stream", wanted, names))]
    except WarpwiseError:
        found = [(table, own) for table in contents.streams if (own := matching(wanted, table.columns))]
        if len(found) != 1 or not found[0][0].clock or wanted.isdecimal():
            raise
        table, columns = found[0]
        stream = Table(columns, table.clock, table.name, notes=table.notes)
        return stream if all(column.part == "label" for column in columns) else stream.stating([])


def by_own_clocks(table: Table, names: Sequence[str]) -> list[Table]:
    """A table with a column of times before each group of channels, as streams. Any other table is one stream."""
    heading = heading_of(names[0]) if names else None
    timed = [k for k, name in enumerate(names) if name == names[0]]
    if len(timed) < 2 or not (heading and (heading.time or heading.perhaps_time)):
        return [table]
    if len(table.columns) != len(names) or (np.diff(timed) < 2).any():
        return [table]
    if all(np.array_equal(table.columns[k].cells, table.columns[0].cells) for k in timed[1:]):
        return [table]
    channels = []
    for start, stop in zip(timed, [*timed[1:], None]):
        times, *columns = table.columns[start:stop]
        if times.kind != "number" or not columns:
            return [table]
        length = _own_length(times.floats())
        own = replace(times, name=names[start], cells=times.cells[:length])
        if not (np.diff(own.floats()) >= 0).all() or (clock := as_clock(own, True, insisted=True)) is None:
            return [table]
        own_clock = stated(clock.times * clock.unit).dated_as(clock) if clock.unit else clock
        channels += [(replace(column, cells=column.cells[:length]), own_clock) for column in columns]
    streams = by_clock(channels)
    streams[0].notes += table.notes
    return streams


def _own_length(times: Array) -> int:
    """Below a slower channel's last row, its times are empty or 0."""
    length = len(np.trim_zeros(np.nan_to_num(times), "b"))
    return length + bool(0 < length < len(times) and times[length - 1] < times[length])  # Times may rise to 0.


def merged(streams: list[Roles], events: Sequence[Marks], title: str) -> tuple[Table, dict[Column, Column]]:
    """All on the clock of the fastest, which goes on for as long as any other does, and what each column became."""
    untimed = [own.table.name for own in streams if not (own.clock and own.clock.step)]
    if untimed:
        raise WarpwiseError(f"{title}: stream {untimed[0]!r} has no clock in seconds. Name one as {title}:STREAM.")
    fastest = min(streams, key=lambda own: (not own.having("channel"), own.clock.step))  # type: ignore[union-attr]
    clock = _covering(fastest, streams, title)
    times, carried = _seconds(clock), {}
    names = [column.name for own in streams for column in own.table.columns if own.parts[column] != "clock"]
    shared = {name for name in set(names) if names.count(name) > 1} if len(set(names)) < len(names) else set()
    for own in streams:
        rows = None if own.clock is clock else _rows_at(own.clock, times)  # type: ignore[arg-type]
        for column in own.table.columns:
            part, name = own.parts[column], f"{own.table.name} {column.name}" if column.name in shared else column.name
            if rows is None:
                carried[column] = replace(column, name=name, part=part)
            elif part != "clock":
                carried[column] = Column(name, _carried(column, rows, part == "label"), column.unit, part)
    marks = [Column(own.name, _marked(own, times, clock.step or 0), part="label") for own in events]
    notes = [note for own in streams for note in (*own.table.notes, *own.notes)]
    if len(streams) > 1:
        listed = ", ".join(own.table.name for own in streams)
        notes.append(f"put the streams {listed} on the clock of {fastest.table.name}; name one as FILE:STREAM")
    named = all(own.table.named for own in streams)
    return Table([*carried.values(), *marks], clock, named=named, notes=notes), carried


def _seconds(clock: Clock) -> Array:
    return clock.times * (clock.unit or 1)


def _covering(fastest: Roles, streams: list[Roles], title: str) -> Clock:
    clocks = [own.clock for own in streams if own.clock and own.having("channel")]
    clock = fastest.clock
    assert clock and clock.step
    times, step = _seconds(clock), clock.step
    early = max((times[0] - _seconds(own)[0] for own in clocks), default=0)
    late = max((_seconds(own)[-1] - times[-1] for own in clocks), default=0)
    before, after = (max(round(seconds / step), 0) for seconds in (early, late))
    width = sum(len(own.table.columns) for own in streams)
    what = f"Putting every stream of {title} on its fastest clock"
    require_memory(16 * width * (len(times) + before + after), what, f"Name one as {title}:STREAM, or give `columns`.")
    if not before and not after:
        return clock
    longer = np.r_[times[0] - step * np.arange(before, 0, -1), times, times[-1] + step * np.arange(1, after + 1)]
    return stated(longer).dated_as(clock, before * step)


def _rows_at(clock: Clock, times: Array) -> Array:
    """A stream's fractional rows, or NaN where it was not running. Its last sample lasts for one step."""
    own, step = _seconds(clock), clock.step or 0
    rows = np.interp(times, own, np.arange(len(own)))
    rows[(times < own[0] - step / 2) | (times > own[-1] + 0.999 * step)] = np.nan
    if not clock.even:
        after = np.searchsorted(own, times).clip(1, len(own) - 1)
        since, until = times - own[after - 1], own[after] - times
        rows[(since + until > SKIPPED * step) & (np.minimum(since, until) > step / 2)] = np.nan
    return rows


def _carried(column: Column, rows: Array, label: bool) -> Array:
    outside = np.isnan(rows)
    if column.kind != "number":
        return np.where(outside, "", carried_to(column.cells, rows, len(column.cells), column.name, True))
    inside = np.nan_to_num(rows)
    return np.where(outside, np.nan, sample_at(column.floats(), np.rint(inside) if label else inside))


def _marked(events: Marks, times: Array, step: float) -> Array:
    """Each event at its nearest row, and for as long as it lasts."""
    marks, starts = np.full(len(times), "", object), np.asarray(events.times, float)
    stops = starts + (0 if events.durations is None else np.asarray(events.durations))
    firsts, lasts = (np.rint(np.interp(own, times, np.arange(len(times)))).astype(int) for own in (starts, stops))
    during = (stops >= times[0] - step) & (starts <= times[-1] + step)
    for k in np.flatnonzero(during).tolist():
        rows = slice(firsts[k], max(lasts[k], firsts[k] + 1))
        marks[rows] = np.where(marks[rows] == "", "", marks[rows] + "; ") + str(events.texts[k])
    return marks
