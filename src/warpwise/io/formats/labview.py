"""LabVIEW's measurement files, after National Instruments' specification of .lvm: a header, then segments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from warpwise.core.clock import Clock
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io.clock import stated
from warpwise.io.dates import unix_time
from warpwise.io.sheet import Sheet
from warpwise.io.streams import by_clock
from warpwise.io.table import Column, Contents

LONGEST_HEADER = 200  # lines


class Piece(NamedTuple):
    """One channel in one segment."""

    column: Column
    times: Array
    dated: float | None  # the Unix time from which they count
    axis: str


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r'"?LabVIEW Measurement', 1) is not None


def read(sheet: Sheet) -> Contents:
    channels: dict[str, list[Piece]] = {}
    for segment in sheet.sections(r'"?Channels\b'):
        for piece in _pieces(segment):
            channels.setdefault(piece.column.name, []).append(piece)
    if not channels:
        raise WarpwiseError(f"{sheet.opening.file} has a LabVIEW header, but no segment of samples.")
    return Contents(by_clock(map(_joined, channels.values())))


def _pieces(segment: Sheet) -> Iterator[Piece]:
    at = segment.find(r'"?X_Value', LONGEST_HEADER)
    if at is None:
        return
    segment.separator = segment.separator and re.sub(r'"?X_Value"?', "", segment.line(at), count=1, flags=re.I)[:1]
    if not any(segment.rows(at + 1)):
        return
    header = {row[0]: row for row in map(segment.cells_of, range(at)) if row}
    names = segment.cells_of(at)
    table = segment.table(at + 1, [name or f"Untitled {k}" for k, name in enumerate(names)])
    x = table.columns[0]
    last: tuple[float | None, str] = None, "Time"
    for k, (name, column) in enumerate(zip(names, table.columns)):

        def told(key: str, k: int = k) -> str:
            row = header.get(key, [])
            return row[k] if k < len(row) else ""

        if name == "X_Value":
            x = column
        elif name == "Comment":
            if column.is_text and len(x.cells) and np.isfinite(x.floats()).all():
                yield Piece(replace(column, part="label"), x.floats(), *last)
        elif len(filled := np.flatnonzero(np.isfinite(column.floats()))):
            times = x.floats()[: filled[-1] + 1]
            if np.isnan(times).all():
                step = segment.number(0, told("Delta_X"), "each channel's Delta_X")
                times = segment.signed(told("X0") or "0") + step * np.arange(len(times))
            last = unix_time(f"{told('Date')} {told('Time')[:15]}"), told("X_Dimension") or "Time"
            own = replace(column, cells=column.floats()[: len(times)], part="channel")
            yield Piece(replace(own, unit=told("Y_Unit_Label") or own.unit), times, *last)


def _joined(pieces: list[Piece]) -> tuple[Column, Clock]:
    first, times = pieces[0], np.concatenate([piece.times for piece in pieces])
    again = len(pieces) > 1 and pieces[1].times[0] <= first.times[-1]
    if again and first.dated is not None:  # Each segment counts from its own start.
        times = np.concatenate([piece.times + ((piece.dated or first.dated) - first.dated) for piece in pieces])
    if not (forwards := np.diff(times, prepend=-np.inf) >= 0).all() or (again and not np.ptp(times)):
        raise WarpwiseError(
            f"{first.column.place(0)}: the times of {first.column.name!r} are missing or start again at its sample "
            f"{forwards.argmin()}, and no date tells when. Save each segment to its own file."
        )
    column = replace(first.column, cells=np.concatenate([piece.column.cells for piece in pieces]))
    if first.axis.lower() != "time":
        return column, Clock(times, None, name=first.axis)
    return column, stated(times, None if first.dated is None else first.dated + times[0])
