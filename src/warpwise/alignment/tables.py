"""An alignment of two files, as tables to write."""

from typing import Any

import numpy as np

from warpwise.alignment.result import Alignment
from warpwise.files.recording import Recording
from warpwise.files.table import Column, folded
from warpwise.series import Array


def path_table(alignment: Alignment, x: Recording, y: Recording) -> dict[str, Any]:
    """The path as indices of the files' data rows, how sure they are, and the files' own times there."""
    table: dict[str, Any] = {"x_index": alignment.path[:, 0], "y_index": alignment.path[:, 1]}
    if alignment.x_index_std is not None and alignment.y_index_std is not None:
        table["x_index_std"] = alignment.x_index_std[alignment.path[:, 1]].round(3)
        table["y_index_std"] = alignment.y_index_std[alignment.path[:, 0]].round(3)
    for side, recording, rows in zip("xy", (x, y), alignment.path.T):
        if recording.clock and recording.clock.column.kind == "number":
            table[f"{side}_time"] = _as_given(recording.clock.column)[rows]
        elif recording.clock:
            table[f"{side}_time"] = recording.clock.shown[rows]
    return table


def joined_table(alignment: Alignment, x: Recording, y: Recording) -> dict[str, Any]:
    """Every column of x as it is, then every column of y carried to x's rows."""
    table = {column.name: _as_given(column) for column in x.table.columns}
    clocks = {clock.column: clock for clock in y.clocks}
    for column in y.table.columns:
        if column in clocks:
            values = clocks[column].written(alignment.to_x(clocks[column].times))
        elif column in y.channels:
            values = alignment.to_x(y.rows[:, y.channels.index(column)])
        elif column in y.labels or not _is_measurement(column):
            values = alignment.to_x(_as_given(column), labels=True)
        else:
            values = alignment.to_x(column.numbers)
        name = column.name
        while folded(name) in map(folded, table) or (name != column.name and name in (c.name for c in y.table.columns)):
            name += "_y"
        table[name] = values
    return table


def _as_given(column: Column) -> Array:
    """Text as it was written, and numbers in plain spelling, with whole ones kept whole."""
    if isinstance(column.cells, np.ndarray):
        return column.cells
    if column.kind != "number" or column.mark is None or column.parsed[1] is not None:
        return np.array(column.cells, dtype=object)
    if not any(mark in cell for cell in column.cells for mark in ".,") or np.isnan(column.numbers).all():
        return np.array([int(c) if c.isdecimal() and c == str(int(c)) else c for c in column.cells], dtype=object)
    return column.numbers


def _is_measurement(column: Column) -> bool:
    """An unused column of a few whole numbers is more likely a code, which must not be interpolated."""
    values, bad = column.parsed
    known = values[np.isfinite(values)]
    return bad is None and column.mark is not None and bool((known % 1).any() or len(np.unique(known)) > 20)
