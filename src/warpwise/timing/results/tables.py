"""Synchronised devices as tables."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from warpwise.alignment.tables import TIME, add_column, frame_beside, frame_of
from warpwise.core.carry import carried_to
from warpwise.core.clock import as_rate
from warpwise.core.events import Events
from warpwise.core.long_gaps import SKIPPED
from warpwise.core.memory import require_memory
from warpwise.core.names import with_unit
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.recording import Column, Recording
from warpwise.core.resampling import places_at, resampled_at
from warpwise.core.types import Array, Table
from warpwise.io.clock import ColumnClock
from warpwise.io.dates import dates_after

if TYPE_CHECKING:
    from warpwise.timing.results.synchronisation import Synchronisation

ROWS_AN_EVENT = 10  # at the least
# Samples that may lie on either side of lost ones are left out, unless they last this many times as long as those.
BESIDE_A_GAP = 4
MOSTLY = 0.5  # A label that has one value for this share of its rows marks events with the others.
CELL_BYTES = 24  # at work


def joined_table(found: Synchronisation, rate: float | None) -> pd.DataFrame:
    step = 1 / as_rate(rate) if rate is not None else _usual_step(found.recordings)
    placed = [
        (name, recording, p.map, p.jumps)
        for name, recording, p in zip(found.names, found.recordings, found.placements)
        if p.reliable and p.map
    ]
    ends = np.array([time_map([0, recording.duration]) for _, recording, time_map, _ in placed]) / step
    ends = np.where([[isinstance(recording, Events)] for _, recording, *_ in placed], np.rint(ends), ends)
    low, high = int(np.ceil(ends.min() - 1e-6)), int(np.floor(ends.max() + 1e-6))
    width = sum(max(len(recording.names), 1) + len(recording.labels) for _, recording, *_ in placed) + 2
    require_memory(CELL_BYTES * width * (high - low), f"A table of {high - low:,} rows", "Give a lower `rate`.")
    times = step * np.arange(low, high + 1)
    table, described = _times(found, times), {}
    with Runner(None) as runner, progress("Joining", len(placed)) as advance:
        for name, recording, time_map, jumps in placed:
            if isinstance(recording, Events):
                rows = np.rint(time_map(recording.elapsed) / step).astype(np.int64) - low
                for label, column in _marks(recording, rows, len(times)).items():
                    described[add_column(table, f"{name} {label}", column)] = Column(
                        label, column, column, is_label=True
                    )
                continue
            places = places_at(time_map, times, recording)
            for jump in (jump for jump in jumps if jump.latest - jump.earliest < BESIDE_A_GAP * jump.size):
                places[slice(*np.searchsorted(times, time_map([jump.earliest, jump.latest])))] = np.nan
            values = resampled_at(recording, places, step / (recording.step or 1), runner)
            for channel, unit, column in zip(recording.names, recording.units, values.T):
                add_column(
                    table,
                    f"{name} {with_unit(channel, unit)}" if recording.named or len(recording.names) > 1 else name,
                    column,
                )
            rows = _rows_at(recording, places) if recording.labels else places
            for label, column in recording.labels.items():
                labels = carried_to(column, rows, len(recording), name, True)
                labels = _with_every_event(
                    labels, column, (time_map(recording.places * recording.step) - times[0]) / step
                )
                described[add_column(table, f"{name} {label}", labels)] = Column(label, column, column, is_label=True)
            advance()
    return frame_of(table, described, [column.name for column in described.values()])


def _usual_step(recordings: list[Recording]) -> float:
    """The first signal's. Lists alone get a power of ten that gives most events a row of their own."""
    if signals := [own for own in recordings if not isinstance(own, Events)]:
        return signals[0].step or 1.0
    return float(10 ** np.floor(np.log10(min(own.step or 1 for own in recordings) / ROWS_AN_EVENT)))


def _marks(events: Events, rows: Array, length: int) -> Table:
    """How many events each row has, and their labels and durations, joined where it has several."""
    counts = np.bincount(rows, minlength=length)
    table: Table = {"events": np.where(counts > 0, counts, np.nan)}
    for label, column in (events.labels | ({} if events.durations is None else {"duration": events.durations})).items():
        marks = table[label] = np.full(length, "", object)
        for row, cell in zip(rows.tolist(), column.tolist()):
            if cell == cell and cell != "":
                marks[row] = cell if marks[row] == "" else f"{marks[row]}; {cell}"
    return table


def _rows_at(recording: Recording, places: Array) -> Array:
    """NaN where no row is near, as in a gap of its clock."""
    rows = recording.rows_of(np.nan_to_num(places))
    apart = np.abs(recording.places[np.rint(rows).astype(np.int64)] - places)
    return np.where(apart <= SKIPPED / 2, rows, np.nan)


def _with_every_event(carried: Array, column: Array, rows: Array) -> Array:
    """A mark that is too brief for any of the new rows goes to the nearest. `rows` has one for each of the column's."""
    codes, _ = pd.factorize(column)
    usual = np.bincount(codes + 1).argmax() - 1
    changes = np.flatnonzero(np.diff(codes, prepend=usual) != 0)
    if np.mean(codes == usual) < MOSTLY:
        return carried
    background = column[np.argmax(codes == usual)]
    for start, stop in pairwise([*changes.tolist(), len(column)]):
        first, last = np.rint(rows[[start, stop - 1]]).astype(int).clip(0, len(carried) - 1)
        if codes[start] not in (usual, -1) and column[start] not in carried[first : last + 1]:
            taken = isinstance(carried[first], str) and carried[first] != background
            carried = carried.astype(object, copy=False) if taken else carried
            carried[first] = f"{carried[first]}; {column[start]}" if taken else column[start]
    return carried


def retimed_table(found: Synchronisation, k: int) -> pd.DataFrame:
    return frame_beside(_times(found, found.times[k] - found.recordings[0].start), found.recordings[k])


def _times(found: Synchronisation, elapsed: Array) -> Table:
    """Seconds on the first one's clock, and its dates if it has them and the seconds do not show them."""
    first = found.recordings[0]
    assert first.clock
    table = {TIME: first.clock.rounded(first.start + elapsed)}
    if isinstance(clock := first.clock, ColumnClock) and clock.kind != "numbers":  # in the file's own zone and spelling
        table["date" if clock.kind == "dates" else "time of day"] = clock.written(clock.earliest + elapsed)
    elif first.clock and first.clock.absolute and first.clock.began != first.start:
        table["time of day" if first.clock.began is None else "date"] = dates_after(first.clock, elapsed)
    return table
