"""`retime`: a saved time map, applied to another table or list from the same device."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from warpwise.alignment.tables import TIME, frame_beside
from warpwise.core.clock import DAY
from warpwise.core.clock_facts import ClockFacts
from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, File, Table
from warpwise.io.clock import ColumnClock
from warpwise.io.dates import dates_after
from warpwise.io.events import ends_of
from warpwise.io.reader import Asked
from warpwise.io.source import TableSource
from warpwise.io.timed_rows import read_timed_rows

END = "end [s]"
MINUTE = 60  # seconds
SAME_COUNT = (
    2.0  # Seconds. Two files whose numbers and dates agree this well count on one clock, and dates are coarser.
)


class Retimed(NamedTuple):
    table: pd.DataFrame
    std: Array  # of each row's time
    notes: list[str]


def retime(time_map: TimeMap | File, recording: Recording | File) -> pd.DataFrame:
    """Put another table or list from a device on the clock that the device was matched to.

    Parameters
    ----------
    time_map : TimeMap or path
        From `sync` or `align`, or as they saved it.
    recording : Recording, Events or path
        Such as annotations, or a second export. Its times must be the device's own, as seconds or as dates.

    Returns
    -------
    DataFrame
        ``time [s]`` on the other clock, its ``date`` if it has dates, ``end [s]`` for events that last, and then every
        column as it was, with the rows in their own order. A time that the map does not reach is NaN.

    Raises
    ------
    WarpwiseError
        If it has no times, the map reaches none of them, or they cannot be related to the map's.

    Examples
    --------
    >>> retime(TimeMap([0, 100], [3, 103]), Events([20, 10], ["stop", "go"])).values.tolist()
    [[23.0, 20.0, 'stop'], [13.0, 10.0, 'go']]
    """
    if isinstance(time_map, str | Path):
        time_map = TimeMap.load(time_map)
    if isinstance(recording, str | Path):
        recording = read_timed_rows(recording, Asked())
    if not isinstance(time_map, TimeMap) or not isinstance(recording, Recording):
        raise WarpwiseError("retime takes a TimeMap or its file, and then a Recording, Events or a file.")
    return retimed(time_map, recording).table


def retimed(time_map: TimeMap, recording: Recording) -> Retimed:
    (source, target), title = time_map.clocks, recording.title or "The recording"
    own, notes = _on_the_maps_clock(recording, source, title)
    times = time_map(own)
    if np.isnan(times).all() or (source and _beyond(own, source, source.duration).all()):
        reach = (source.start, source.start + source.duration) if source else time_map.source[[0, -1]]
        raise WarpwiseError(
            f"{title} runs from {own.min():.10g} to {own.max():.10g}, and the map was found from {reach[0]:.10g} to "
            f"{reach[1]:.10g}. Check that both are of one device and one session, and the unit of its times."
        )
    if lost := int(np.isnan(times).sum()):
        notes.append(f"{lost:,} row(s) lie where the map does not reach, and have no time")
    if source and (beyond := int((_beyond(own, source, 0) & np.isfinite(times)).sum())):
        notes.append(
            f"{beyond:,} row(s) lie beyond the recording that the map was found on, so its drift was carried on"
        )
    table: Table = {TIME: times.round(9)}
    if target and target.clock.absolute and target.began != target.start:
        table["time of day" if target.began is None else "date"] = dates_after(target.clock, times - target.start)
    order: Array | slice = slice(None)
    if isinstance(recording, Events):
        order = np.argsort(np.arange(len(recording))[recording.order])
        if (ends := ends_of(recording)) is not None:
            pace = np.ptp(own) / recording.duration if recording.duration else 1.0  # A player's minutes were hours.
            table[END] = time_map(own + pace * (ends - recording.times)).round(9)
    frame = frame_beside(table, recording).iloc[order].reset_index(drop=True)
    return Retimed(frame, time_map.std_at(own)[order], notes)


def _beyond(times: Array, facts: ClockFacts, margin: float) -> Array:
    return np.abs(times - facts.start - facts.duration / 2) > facts.duration / 2 + margin + 1e-6


def _on_the_maps_clock(recording: Recording, facts: ClockFacts | None, title: str) -> tuple[Array, list[str]]:
    """Dates count from a file's first row, and a header's clock from 0, and two files seldom share those."""
    clock = recording.clock
    if clock is None or (facts and not clock.unit):
        raise WarpwiseError(f"{title} has no times in a known unit. Put one in the heading, or give `clock`.")
    if facts and facts.was_reset and not clock.was_reset:
        raise WarpwiseError(
            f"The map is of a clock that was reset, and {title} does not show the reset, so its times could lie on "
            "either side. Cut the recording at the reset, and sync each part."
        )
    ahead = None
    if facts and facts.clock.time_of_day is not None and clock.time_of_day is not None:
        ahead = clock.reads_ahead_of(facts.clock)
        if ahead is None and (past_midnight := (clock.time_of_day - facts.clock.time_of_day) % DAY) < facts.duration:
            ahead = past_midnight
    if facts and ahead is not None:
        by_dates = recording.times - recording.start + facts.start + ahead
        counted = isinstance(clock, ColumnClock) and clock.kind == "numbers"
        return recording.times if counted and abs(by_dates[0] - recording.times[0]) < SAME_COUNT else by_dates, []
    if clock.kind == "dates" or (clock.kind == "times of day" and facts is None):
        raise WarpwiseError(f"{title} gives {clock.kind}, and the map's clock does not. Give its times in seconds.")
    if clock.kind == "times of day":  # A stopwatch, as a video player's.
        if not _in_minutes(recording):
            return clock.times, ["took its times for hours, minutes and seconds from the start of the recording"]
        return clock.times / MINUTE, ["took its times for minutes and seconds from the start of the recording"]
    dated = facts and facts.clock.absolute and facts.start == 0 and isinstance(clock, ColumnClock)
    return recording.times, ["took its times for seconds from the start of the recording"] * bool(dated)


def _in_minutes(recording: Recording) -> bool:
    """Whether its times have two fields, as a player's 12:30 has, and were read as hours and minutes."""
    clock = recording.source.roles.clock if isinstance(recording.source, TableSource) else None
    if not isinstance(clock, ColumnClock) or clock.heading.minutes_first:
        return False
    return all(re.fullmatch(r"\d+:\d\d", str(cell)) for cell in clock.column.cells)
