"""A file as a recording: which columns are its clock, its channels and its labels."""

from collections.abc import Sequence

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import SKIPPED, Recording
from warpwise.core.series import checked, marked_wide
from warpwise.core.types import File
from warpwise.io.clock import as_clock, ignore, is_time_label
from warpwise.io.source import TableSource, as_given
from warpwise.io.table import Column, Table, read_table

Names = Sequence[str | int]


def read(file: File, *, columns: Names | None = None, labels: Names = (), wide: bool = False) -> Recording:
    """Read a CSV, TSV, whitespace, xlsx, npy or mat file.

    Parameters
    ----------
    file : path
        A sheet or a variable may follow a colon, as in ``trial.mat:knee``.
    columns : sequence of str or int, optional
        The channels, by name or by number from 0. By default, every column that is neither a clock nor a label.
    labels : sequence of str or int
        Numeric columns that are codes.
    wide : bool
        Insist that a table with far more columns than rows is not transposed.

    Returns
    -------
    Recording

    Raises
    ------
    WarpwiseError
        If the file cannot be read or is ambiguous. The message gives the line and the cell.
    """
    table = read_table(file)
    return recording_of(table, columns, [table.require(name) for name in _listed(labels)], wide)


def recording_of(table: Table, columns: Names | None, labels: list[Column], wide: bool = False) -> Recording:
    chosen = [table.require(name) for name in _listed(columns or ())]
    valued = [column for column in table.columns if column.kind != "text"]
    clocks = []
    for column in valued:
        # A chosen column is a clock only if its name or its dates say so, however evenly it rises.
        clock = (
            None
            if column in labels or (column.kind == "number" and is_time_label(column))
            else as_clock(column, column is valued[0], len(valued) == 1 or column in chosen)
        )
        if clock:
            clocks.append(clock)
    # Times count before row numbers, and fine ones before coarse.
    clocks.sort(key=lambda clock: (clock.counts_rows, -np.count_nonzero(np.diff(clock.times))))
    timing = [clock.column for clock in clocks]
    for column in chosen:
        if column in timing or column in labels or column.kind != "number":
            part = "the clock" if column in timing else "a label"
            raise WarpwiseError(
                f"{table.file}: column {column.name!r} is {part}, so it cannot be a channel. Choose others."
            )
    rest = [column for column in table.columns if column not in timing and column not in chosen]
    labels = [
        column
        for column in rest
        if column in labels or column.kind != "number" or _is_sparse(column) or is_time_label(column)
    ]
    channels = chosen or [column for column in rest if column not in labels]
    if not channels:
        raise WarpwiseError(f"{table.file} has no channels: each of its columns is a clock or a label.")
    recording = _recording(TableSource(table, channels, clocks, labels), wide)
    recording.ordered = bool(chosen)
    return recording


def read_pair(
    files: tuple[File, File], columns: tuple[Names, Names], labels: Names, wide: bool
) -> tuple[Recording, Recording]:
    """Two files, or two choices of columns from one. Each of `labels` need be in only one of them."""
    tables = {file: read_table(file) for file in dict.fromkeys(files)}
    for name in labels:
        if not any(table.find(name) for table in tables.values()):
            tables[files[1]].require(name)
    x, y = (
        recording_of(tables[file], chosen, [found for name in labels if (found := tables[file].find(name))], wide)
        for file, chosen in zip(files, columns)
    )
    return x, y


def _recording(source: TableSource, wide: bool) -> Recording:
    values = np.column_stack([column.numbers for column in source.channels])
    given = checked(marked_wide(values) if wide else values, source.name, gaps=True)
    clock, names = next(iter(source.clocks), None), [column.name for column in source.channels]
    recording = Recording.of_checked(given, clock, names, source.table.file.name)
    recording.named, recording.source = source.table.named, source
    recording.units = [column.unit.strip("[]()") or unit for column, unit in zip(source.channels, recording.units)]
    recording.labels = {column.name: as_given(column) for column in source.labels}

    if clock and not clock.even and (jumps := np.diff(clock.places)).max() > recording.longest_gap + SKIPPED:
        what = f"comes after a gap of {jumps.max() - 1:,.0f} samples, too long to bridge. Split the file there, or "
        raise clock.column.fault(int(jumps.argmax()) + 1, what + ignore(clock.column))
    for k in np.flatnonzero(np.isnan(given).any(0)):
        source.require_short_gaps(source.channels[k], recording.longest_gap)
    return recording


def _is_sparse(column: Column) -> bool:
    """A note or an event marker, such as a sampling rate written once."""
    values, bad = column.parsed
    return bad is None and len(values) > 2 and np.isfinite(values).sum() <= max(1, len(values) // 50)


def _listed(names: Names | str | int) -> Names:
    return [names] if isinstance(names, str | int) else names
