"""A file as a recording: which columns are its clock, its channels and its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from warpwise.errors import WarpwiseError
from warpwise.files.clock import Clock, as_clock, ignore, is_time_label
from warpwise.files.table import Column, Table, bare_name, folded, read_table
from warpwise.series import Array, as_series, wide

Names = Sequence[str | int]
SHORT_GAP = 10  # samples, or a twentieth of the recording if that is more


@dataclass(eq=False)
class Recording:
    """The channels of a file, on even steps, beside all that the file held."""

    table: Table
    channels: list[Column]
    clocks: list[Clock]  # the first is the one that counts
    labels: list[Column]
    insist: bool = False  # that more channels than samples are meant

    @property
    def name(self) -> str:
        return self.table.file.name

    @property
    def names(self) -> list[str]:
        """The channels' names."""
        return [column.name for column in self.channels]

    @property
    def clock(self) -> Clock | None:
        return self.clocks[0] if self.clocks else None

    @cached_property
    def places(self) -> Array:
        """For each data row of the file, its fractional index in `values`."""
        return self.clock.places if self.clock else np.arange(len(self.table), dtype=float)

    @property
    def resampled(self) -> bool:
        return self.clock is not None and not self.clock.even

    @property
    def step(self) -> float | None:
        """The seconds between samples of `values`, where the clock's unit is known."""
        if self.clock is None or self.clock.stated_unit is None:
            return None
        return float(np.ptp(self.clock.times) * self.clock.stated_unit / self.places[-1])

    def place_of(self, moment: float, by_time: bool) -> float:
        """The index in `values` of a data row, or of a time on the file's clock."""
        if by_time and self.clock is None:
            raise WarpwiseError(f"{self.table.file} has no clock, so give its rows instead of times.")
        scale = self.clock.shown if by_time and self.clock else np.arange(len(self.places))
        if not scale[0] <= moment <= scale[-1]:
            what = "times" if by_time else "rows"
            raise WarpwiseError(
                f"{moment:g} lies outside {self.table.file}, whose {what} run from {scale[0]:g} to {scale[-1]:g}."
            )
        return float(np.interp(moment, scale, self.places))

    @cached_property
    def rows(self) -> Array:
        """(data rows, channels), with short gaps filled in."""
        if self.clock and self.resampled and (jumps := np.diff(self.places)).max() > self._longest_gap + 1.5:
            what = f"comes after a gap of {jumps.max() - 1:,.0f} samples, too long to bridge. Split the file there, or "
            raise self.clock.column.fault(int(jumps.argmax()) + 1, what + ignore(self.clock.column))
        filled = np.column_stack([self.filled(column) for column in self.channels])
        return as_series(wide(filled) if self.insist else filled, str(self.table.file))

    @cached_property
    def values(self) -> Array:
        """(time, channels): the rows, brought to even steps if the clock is uneven."""
        values = self.rows
        if self.resampled:
            steps = np.arange(round(self.places[-1]) + 1)
            values = np.column_stack([np.interp(steps, self.places, channel) for channel in values.T])
        return wide(values) if self.insist else values

    @property
    def notes(self) -> list[str]:
        """All that was skipped, filled in or resampled."""
        notes = list(self.table.notes)
        if missing := sum(int(np.isnan(column.numbers).sum()) for column in self.channels):
            notes.append(f"filled {missing} missing value(s) by linear interpolation")
        if self.resampled:
            notes.append(f"uneven clock: interpolated {len(self.rows)} rows onto {len(self.values)} even steps")
        return notes

    def summary(self) -> dict[str, Any]:
        """Which columns played which part."""
        used = [*self.channels, *self.labels, *(clock.column for clock in self.clocks)]
        return {
            "file": str(self.table.file),
            "rows": len(self.table),
            "channels": self.names,
            "clock": [clock.column.name for clock in self.clocks],
            "labels": [column.name for column in self.labels],
            "unused": [column.name for column in self.table.columns if column not in used],
            "notes": self.notes,
        }

    def in_order_of(self, model: "Recording") -> "Recording":
        """This recording, with each channel that `model` also names in the place that it has there."""
        if not (self.table.named and model.table.named) or len(self.channels) != len(model.channels):
            return self
        key = bare_name if all(len({bare_name(n) for n in r.names}) == len(r.names) for r in (self, model)) else folded
        own = {key(column.name): column for column in self.channels}
        if len(own) < len(self.channels):
            return self
        matched = [own.pop(key(name), None) for name in model.names]
        others = iter(own.values())
        return replace(self, channels=[column or next(others) for column in matched])

    @property
    def _longest_gap(self) -> int:
        return max(SHORT_GAP, len(self.table) // 20)

    def filled(self, column: Column) -> Array:
        """A column's numbers, with short gaps filled in."""
        values = column.numbers
        known = np.flatnonzero(np.isfinite(values))
        if len(known) == len(values):
            return values
        borders = np.r_[-1, known, len(values)]
        gaps = np.diff(borders) - 1
        if gaps.max() > self._longest_gap or not len(known):
            raise WarpwiseError(
                f"{self.table.place(borders[gaps.argmax()] + 1)}, column {column.name!r}: {gaps.max()} values in a row "
                f"are missing, and at most {self._longest_gap} are filled in. Cut those rows, or choose other columns."
            )
        return np.interp(self.places, self.places[known], values[known])


def read(file: str | Path, *, columns: Names | None = None, labels: Names = (), wide: bool = False) -> Recording:
    """Read a CSV, TSV, whitespace, xlsx, npy or mat file. The result's `values` are ready for any method.

    `columns` chooses the channels, and `labels` marks numeric columns that are codes; both take names, or numbers
    from 0. `wide` insists that a table with far more columns than rows is not transposed.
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
    recording = Recording(table, channels, clocks, labels, wide)
    recording.rows  # noqa: B018  Faults in the file surface now.
    return recording


def _is_sparse(column: Column) -> bool:
    """A note or an event marker, such as a sampling rate written once."""
    values, bad = column.parsed
    return bad is None and len(values) > 2 and np.isfinite(values).sum() <= max(1, len(values) // 50)


def _listed(names: Names | str | int) -> Names:
    return [names] if isinstance(names, str | int) else names
