"""A file as a list of events."""

import re
from pathlib import Path

import numpy as np

from warpwise.core.clock import Clock, SteadyClock
from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.names import bare_name
from warpwise.core.types import Array, File
from warpwise.io.calendar import with_date
from warpwise.io.choosing import Name
from warpwise.io.clock import FEWEST_STEPS, Claim, ColumnClock
from warpwise.io.dates import Times
from warpwise.io.files import split_source
from warpwise.io.headings import heading_of
from warpwise.io.reader import Asked
from warpwise.io.roles import Choice, Roles, roles_of
from warpwise.io.source import Origin, TableSource, as_given
from warpwise.io.streams import table_of_marks
from warpwise.io.table import Column, Contents, Marks, Part, Table

MOSTLY_RISING = 0.9  # of the steps, in a column whose name does not say that it is a time
_IN_TIME = r"(?:[ _-]+(?:time|frame|sample|[mu]?s|m?sec|seconds|(?:hh:mm:)?ss\.ms(?:ec)?))*"
_ONSETS = rf"(?:onsets?|start|begin){_IN_TIME}|t_?(?:min|start)"
_ENDS = rf"(?:duration|offsets?|end|stop){_IN_TIME}|t_?(?:max|end)"


def read_events(file: File, *, clock: Name | None = None, rate: float | None = None) -> Events:
    """Read a list of events: a bare column, dates, a table with labels, or a BIDS ``events.tsv``.

    Parameters
    ----------
    file : path
        A recording's own markers or annotations may follow a colon, as in ``night.edf:annotation``.
    clock : str or int, optional
        The column of times. By default the file shows which it is. Numbers with no unit are seconds.
    rate : float, optional
        Samples a second, if that column counts samples.

    Returns
    -------
    Events
        The other columns are its labels, but for one named ``duration``.

    Raises
    ------
    WarpwiseError
        If the file has no times, or one of them is missing or is text. The message gives the line.
    """
    asked = Asked(clock=clock, rate=rate, wide=True)
    return events_of(asked.contents(file), split_source(file)[0], asked)


def is_list(contents: Contents, file: Path, asked: Asked) -> bool:
    """Whether it has times and no channel."""
    if len(contents.streams) != 1 or asked.columns:
        return False
    table = contents.streams[0]
    choice = asked.choice(table.columns, str(file))
    numbers = [
        own for own in table.columns if own.kind == "number" and own.part != "label" and own not in choice.labels
    ]
    if table.clock:
        return not numbers and not contents.events
    if (times := choice.clock or times_in(table)) is None or (asked.rate and not _counts_samples(times)):
        return False
    others, heading = [own for own in numbers if own is not times], heading_of(times.name, times.unit)
    if times is start_column(table):
        return True
    if times is not choice.clock and (heading.axis or heading.measured or heading.signal):
        return False
    if len(coded := [own for own in others if _is_duration(own) or heading_of(own.name).event]) == len(others) > 0:
        others = coded if _clock_of(times, table, None).even else []  # On even steps, codes are a signal.
    return not others or not roles_of(Table([times, *others]), Choice(labels=[times]), str(file)).having("channel")


def events_of(contents: Contents, file: Path, asked: Asked) -> Events:
    if len(contents.streams) != 1 or (contents.events and asked.clock is None):
        names = ", ".join(f"{file.name}:{marks.name}" for marks in contents.events)
        raise WarpwiseError(f"{file} is a recording, and no list." + f" Its events are: {names}." * bool(names))
    table = contents.streams[0]
    if isinstance(table.clock, SteadyClock) and asked.clock is None:
        table = _where_marked(table)
    column = (
        None if table.clock and asked.clock is None else asked.choice(table.columns, str(file)).clock or times_in(table)
    )
    clock = _clock_of(column, table, asked.rate) if column else table.clock
    if clock is None or not len(table):
        raise WarpwiseError(f"{file} has no column of times. Name it with `clock`.")
    if column and clock.even and (sparse := next((own for own in table.columns if _is_mostly_empty(own)), None)):
        marked = Table([sparse], Clock(clock.shown * (clock.unit or 1), 1.0).dated_as(clock))
        return events_of(contents._replace(streams=[_where_marked(marked)]), file, Asked())
    return events_at(column, table, contents, file, asked)


def events_at(column: Column | None, table: Table, contents: Contents, file: Path, asked: Asked) -> Events:
    """One for each row: at the times in a column, or else at those that the format states."""
    clock = _clock_of(column, table, asked.rate) if column else table.clock
    assert clock
    notes = getattr(clock, "notes", [])
    if (
        asked.resets
        and isinstance(clock, ColumnClock)
        and _starts_again(clock.times)
        and (mended := clock.without_resets())
    ):
        clock, notes = mended, [f"{clock.name} starts again, as after a reset, so its times were carried on from there"]
    duration = next((own for own in table.columns if _is_duration(own)), None)
    parts: dict[Column, Part] = {own: "clock" if own is column else "label" for own in table.columns}
    labels = {own.name: as_given(own) for own in table.columns if own is not column and own is not duration}
    events = Events.on(clock, labels, _seconds_of(duration) if duration else None, file.name)
    clocks = {column: clock} if column and isinstance(clock, ColumnClock) else {}
    events.source = TableSource(str(file), Roles(table, clock, parts, clocks, notes), Origin.of(file, contents))
    return events


def ends_of(events: Events) -> Array | None:
    """Among its `times`, if it has durations, or a column of ends that are spelt as its starts are."""
    if events.durations is not None:
        return events.times + events.durations
    if not isinstance(events.source, TableSource) or not isinstance(clock := events.source.roles.clock, ColumnClock):
        return None
    spans = _span_columns(events.source.roles.table)
    if not spans or spans[0] is not clock.column or (column := spans[1]).kind != clock.column.kind:
        return None
    ends = column.times() if column.kind == "time" else Times(column.floats())
    later = (ends.origin - clock.read.origin).total_seconds() if ends.origin and clock.read.origin else 0
    lengths = (ends.seconds + later - clock.times * ("duration" not in bare_name(column.name))) * (clock.unit or 1)
    return None if (lengths < 0).any() else events.times + lengths[events.order]


def start_column(table: Table) -> Column | None:
    """Of a list of spans."""
    return spans[0] if (spans := _span_columns(table)) else None


def _span_columns(table: Table) -> tuple[Column, Column] | None:
    """The starts, and the ends or the durations: by their names, or as Audacity has them, unnamed before a text."""
    if not table.named:
        if [own.kind for own in table.columns] != ["number", "number", "text"]:
            return None
        starts, ends, _ = table.columns
        in_turn = (starts.parsed[0] <= ends.parsed[0]).all() and np.mean(
            ends.parsed[0][:-1] <= starts.parsed[0][1:]
        ) > 0.5
        return (starts, ends) if in_turn else None
    valued = [own for own in table.columns if own.kind != "text"]
    found = [[own for own in valued if re.fullmatch(words, bare_name(own.name))] for words in (_ONSETS, _ENDS)]
    return (found[0][0], found[1][0]) if all(found) else None


def counts_frames(column: Column) -> bool:
    return bool(re.search(r"(?<![a-z])(frame|sample)s?([ _]?(no|nr|number|index|idx|id))?$", bare_name(column.name)))


def times_in(table: Table) -> Column | None:
    """The one that is named so, or else the first, if it holds dates or mostly rises."""
    if starts := start_column(table):
        return starts
    valued = [column for column in table.columns if column.kind != "text"]
    for column in valued:
        heading = heading_of(column.name, column.unit)
        if heading.only_time or heading.stamps or re.fullmatch(_ONSETS, bare_name(column.name)):
            return column
    for column in valued:
        if column.kind == "time":
            return column
        steps = np.diff(column.parsed[0][: column.parsed[1]])
        rising = not len(steps) or (np.mean(steps >= 0) >= MOSTLY_RISING and steps.any())
        if rising and not (len(valued) > 1 and (steps == 1).all()):  # That would only number the rows.
            return column
    return None


def _counts_samples(column: Column) -> bool:
    return column.kind == "number" and not (column.parsed[0] % 1).any() and (np.diff(column.parsed[0]) != 1).any()


def _clock_of(column: Column, table: Table, rate: float | None) -> Clock:
    read = column.times() if column.kind == "time" else Times(column.floats())
    if np.isnan(read.seconds).any():
        raise column.fault(int(np.isnan(read.seconds).argmax()), "is no time. Mend that row")
    clock = ColumnClock(column, read, Claim.TIME)
    if column.kind == "time":
        beside = (ColumnClock(own, own.times(), Claim.TIME) for own in table.columns if own.kind == "time")
        return next(filter(None, (with_date(own, table, ()) for own in beside)), clock)
    if rate and not (clock.heading.seconds and not counts_frames(column)):
        clock.unit, clock.began = 1 / rate, None
    elif counts_frames(column):
        raise column.fault(0, "counts frames or samples. Give their `rate`")
    elif clock.began is None:
        clock.unit, clock.notes = clock.heading.seconds or 1.0, []
    return clock


def _is_mostly_empty(column: Column) -> bool:
    return column.is_text and bool(np.mean(column.cells == "") > 1 / 2)


def _starts_again(times: Array) -> bool:
    """Whether it goes over the same times twice. Stretches that only stand in the wrong order do not."""
    stretches = np.split(times, np.flatnonzero(np.diff(times) < 0) + 1)
    firsts, lasts = np.array(sorted((own[0], own[-1]) for own in stretches)).T
    return min(map(len, stretches)) >= FEWEST_STEPS and bool((firsts[1:] < lasts[:-1]).any())


def _is_duration(column: Column) -> bool:
    return bare_name(column.name) == "duration"


def _seconds_of(column: Column) -> Array:
    return column.floats() * (heading_of("time", column.unit).seconds or 1)


def _where_marked(table: Table) -> Table:
    """Of a column of marks on a recording's own rows: those at which a mark begins."""
    column, clock = table.columns[0], table.clock
    assert clock
    cells = column.cells if column.is_text else np.nan_to_num(column.cells)
    begins = np.r_[True, cells[1:] != cells[:-1]] & (cells != ("" if column.is_text else 0))
    return table_of_marks(Marks(column.name, clock.times[begins], cells[begins]), clock)
