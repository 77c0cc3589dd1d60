"""An alignment as tables."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import pandas as pd

from warpwise.core.names import folded
from warpwise.core.recording import Column, Recording
from warpwise.core.types import Array, Table

if TYPE_CHECKING:
    from warpwise.alignment.result import Alignment

TIME = "time [s]"


def path_table(alignment: Alignment) -> pd.DataFrame:
    x_rows, y_rows = alignment.path.T
    table = {"x_index": x_rows, "y_index": y_rows}
    if alignment.x_index_std is not None and alignment.y_index_std is not None:
        table["x_index_std"] = alignment.x_index_std[y_rows].round(3)
        table["y_index_std"] = alignment.y_index_std[x_rows].round(3)
    for name, recording, rows in (("x_time", alignment.x_recording, x_rows), ("y_time", alignment.y_recording, y_rows)):
        if (times := _times(recording)) is not None:
            table[name] = times[rows]
    return pd.DataFrame(table)


def joined_table(alignment: Alignment, keep_area: bool) -> pd.DataFrame:
    described = {column.name: column for column in alignment.x_recording.as_columns()}
    table: Table = {name: column.given for name, column in described.items()}
    columns = alignment.y_recording.as_columns()
    taken, own_names = set(map(folded, table)), {column.name for column in columns}
    for column in columns:
        name = column.name
        while folded(name) in taken or (name != column.name and name in own_names):
            name += "_y"
        taken.add(folded(name))
        scaled = keep_area and column.name in alignment.y_recording.names
        carried = alignment.to_x(column.values, labels=column.is_label, keep_area=scaled, insist=True)
        table[name], described[name] = column.written(carried), column
    return frame_of(table, described, [*alignment.x_recording.labels, *alignment.y_recording.labels], copy=True)


def frame_beside(times: Table, recording: Recording) -> pd.DataFrame:
    """New times, and then every column of the recording as it was."""
    table, described = dict(times), {}
    for column in recording.as_columns():
        name = f"own {column.name}" if folded(column.name) in map(folded, table) else column.name
        described[add_column(table, name, column.given)] = column
    return frame_of(table, described, recording.labels, copy=True)


def add_column(table: Table, name: str, column: Array) -> str:
    """Under a name that no other has, which it gives."""
    while name in table:
        name += "_"
    table[name] = column
    return name


def frame_of(table: Table, described: dict[str, Column], labels: Collection[str], copy: bool = False) -> pd.DataFrame:
    """With the units and the labels among its `attrs`, for a file to keep."""
    frame = pd.DataFrame(table, copy=copy)
    frame.attrs["units"] = {name: column.unit for name, column in described.items() if column.unit}
    frame.attrs["labels"] = [name for name, column in described.items() if column.name in labels]
    return frame


def _times(recording: Recording) -> Array | None:
    """A clock's numbers as they were given, and its dates as seconds."""
    if (clock := recording.clock) is None:
        return None
    if clock.kind != "numbers":
        return clock.shown
    return next(column.given for column in recording.as_columns() if column.name == clock.name)
