"""A recording: channels in time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.arrays import runs, sample_at
from warpwise.core.clock import Clock, SteadyClock, as_rate, clock_of_times
from warpwise.core.errors import WarpwiseError
from warpwise.core.long_gaps import SKIPPED, Gap, long_gaps
from warpwise.core.memory import require_memory, within_memory
from warpwise.core.names import bare_name, matching_order, unit_in, with_unit
from warpwise.core.series import TRANSPOSED, Marked, checked, marked_wide
from warpwise.core.types import Array, Json
from warpwise.core.units import SAME, conversion

SHORT_GAP, SHORT_SHARE = 10, 20  # A gap is short up to this many samples, or one in this many if that is more.
NOTED_GAPS = 5  # the longest


class Column(NamedTuple):
    """One column of a recording as a table, for export."""

    name: str
    given: Array  # as its source wrote it
    values: Array  # what is carried to another clock
    is_label: bool = False
    written: Callable[[Array], Array] = np.asarray  # from carried values to the source's way of writing them
    unit: str = ""


class Source(Protocol):
    """Where a recording came from. A reader leaves this, so that nothing it set aside is lost to an export."""

    @property
    def name(self) -> str: ...

    @property
    def notes(self) -> list[str]: ...

    def parts(self) -> dict[str, list[str]]:
        """The names of the columns that were taken for clocks, and of those left unused."""

    def columns(self, recording: Recording) -> list[Column]: ...


class Recording:
    """Values in time: named channels, a clock, a mask of what is missing, and labels.

    Every function that takes a series takes a Recording, and the indices that it returns count the Recording's rows.

    Parameters
    ----------
    values : array_like, Series or DataFrame
        (rows,) or (rows, channels). NaN marks a missing value. A pandas object brings its names and its time index.
    rate : float, optional
        Samples a second.
    time : array_like, optional
        In place of `rate`, a time for each row: seconds, durations or dates, even or not.
    names, units : sequence of str, optional
        One for each channel. By default, units come from names such as ``knee [deg]``.
    labels : mapping, optional
        Columns of text or codes by name, with one entry for each row. They are carried, and never aligned.
    name : str, optional
        What to call the recording in messages and pictures.

    Attributes
    ----------
    values : ndarray
        (time, channels) on even steps of a rising clock. Short gaps are filled in, and long ones are NaN.
    missing : ndarray of bool
        The shape of `values`: True in every gap, filled in or not.
    rows : ndarray
        (rows, channels): the recording's own rows, with short gaps filled in.
    places : ndarray
        Each row's fractional index in `values`.
    times : ndarray
        Each row's time: in seconds where the clock's unit is known, and from the first row for dates. With no clock,
        the row's number.
    step : float or None
        The seconds between samples of `values`, where the clock's unit is known.

    Raises
    ------
    WarpwiseError
        If the values are not real numbers, the time steps back, or the parts differ in length.

    Examples
    --------
    >>> knee = Recording([10, 20, np.nan, 50], rate=10, names=["knee [deg]"])
    >>> knee.units, knee.step, knee.values.ravel().tolist()
    (['deg'], 0.1, [10.0, 20.0, 35.0, 50.0])
    """

    units: list[str]
    labels: dict[str, Array]

    @within_memory("Holding a recording", "Give fewer channels, or a part of it.")
    def __init__(
        self,
        values: ArrayLike,
        *,
        rate: float | None = None,
        time: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        units: Sequence[str] | None = None,
        labels: Mapping[str, ArrayLike] | None = None,
        name: str = "",
    ) -> None:
        given = checked(values, name or "The recording", gaps=True)
        length, channels = given.shape
        if rate is not None and time is not None:
            raise WarpwiseError("Give a rate or a time for each row, not both.")
        clock: Clock | None = SteadyClock(length, 1 / as_rate(rate)) if rate is not None else None
        clock = clock_of_times(time, length) if time is not None else clock or clock_of_index(values)
        self._set(given, clock, _texts(names, "names", channels) or names_of(values), name)
        self.units = _texts(units, "units", channels) or self.units
        if not (labels is None or hasattr(labels, "items")):
            raise WarpwiseError("labels must give each column a name, as in labels={'phase': column}.")
        self.labels = {str(key): np.array(column) for key, column in ({} if labels is None else labels).items()}
        for key, column in self.labels.items():
            if column.shape != (length,):
                raise WarpwiseError(
                    f"The labels {key!r} have shape {column.shape}. Give one for each of {length} rows."
                )

    def _set(self, given: Array, clock: Clock | None, names: list[str] | None, name: str) -> None:
        self.given, self.clock, self.name = given, clock, name  # `given` has NaN in every gap.
        self.named = names is not None  # whether the names mean anything
        self.names = names or [str(k) for k in range(given.shape[1])]
        self.units = [unit_in(own) for own in names] if names else [""] * given.shape[1]
        self.labels = {}
        self.ordered = False  # whether the user chose the order of the channels, which names then do not change
        self.source: Source | None = None

    @classmethod
    def of_checked(
        cls, given: Array, clock: Clock | None = None, names: list[str] | None = None, name: str = ""
    ) -> Recording:
        """A recording of an array that `checked` has passed, without a copy."""
        recording = cls.__new__(cls)
        recording._set(given, clock, names, name)
        return recording

    def __len__(self) -> int:
        return len(self.given)

    def __repr__(self) -> str:
        rate = f" at {1 / self.step:.6g} Hz" if self.step else ""
        name = f" {self.name!r}" if self.name else ""
        return f"<Recording{name} of {len(self):,} rows, {len(self.names)} channel(s){rate}>"

    @property
    def title(self) -> str:
        """What to call it in a message."""
        return self.source.name if self.source else self.name

    @property
    def step(self) -> float | None:
        return self.clock.step if self.clock else None

    @property
    def times(self) -> Array:
        return self.clock.shown * (self.clock.unit or 1) if self.clock else self.places

    @property
    def resampled(self) -> bool:
        return self.clock is not None and (self.clock.falls or not self.clock.even)

    @property
    def forwards(self) -> slice:
        """What puts the rows in the order of their times."""
        return self.clock.forwards if self.clock else slice(None, None, 1)

    @property
    def start(self) -> float:
        """The earliest of `times`."""
        return self.clock.earliest * (self.clock.unit or 1) if self.clock and self.clock.kind == "numbers" else 0.0

    @property
    def duration(self) -> float:
        """From the first of `values` to the last: in seconds, or with no `step` in samples."""
        return (self.length - 1) * (self.step or 1)

    @property
    def length(self) -> int:
        """That of `values`."""
        return self.clock.last_place + 1 if self.clock else len(self)

    @cached_property
    def places(self) -> Array:
        return self.clock.places if self.clock else np.arange(len(self), dtype=float)

    @property
    def longest_gap(self) -> int:
        """The most samples in a row that are filled in."""
        return max(SHORT_GAP, len(self) // SHORT_SHARE)

    @cached_property
    def rows(self) -> Array:
        if not np.isnan(self.given).any():
            return self.given
        return np.column_stack([self.filled(channel) for channel in self.given.T])

    @cached_property
    def values(self) -> Array:
        values = self._on_even_steps(self.rows)
        if self.resampled:
            values[self._within_gaps(self.longest_gap + SKIPPED)] = np.nan
        return marked_wide(values) if values.shape[1] >= TRANSPOSED * len(values) else values

    @cached_property
    def missing(self) -> Array:
        if not self.resampled:
            return np.isnan(self.given)
        return (self._on_even_steps(np.isnan(self.given)) >= 0.5) | self._within_gaps(SKIPPED)[:, None]

    @property
    def notes(self) -> list[str]:
        """All that was skipped, filled in or resampled."""
        notes = list(self.source.notes) if self.source else []
        if self.rows is not self.given and (filled := np.isnan(self.given).sum() - np.isnan(self.rows).sum()):
            notes.append(f"filled {filled} missing value(s) by linear interpolation")
        if self.clock and self.clock.falls:
            notes.append(f"{self.clock.name} falls, so the rows are taken from the last to the first")
        if self.clock and not self.clock.even:
            notes.append(f"uneven clock: interpolated {len(self)} rows onto {self.length} even steps")
        notes += [f"left missing: {gap}" for gap in self.gaps[:NOTED_GAPS]]
        if len(self.gaps) > NOTED_GAPS:
            notes.append(f"left missing: {len(self.gaps) - NOTED_GAPS:,} more gap(s), none longer")
        return notes

    @cached_property
    def gaps(self) -> list[Gap]:
        """Those that are too long to fill in, the longest first."""
        return long_gaps(self)

    def require_whole(self, name: str) -> None:
        if self.gaps:
            raise WarpwiseError(
                f"{self.title or name} has {self.gaps[0]}. That is too long to fill in, and this job cannot leave it "
                "out. Cut the recording there, choose other columns, or use the method align."
            )

    def marked_values(self) -> Array:
        """`values`, as an array from which `as_recording` can still tell its clock and what was filled in."""
        whole = self.rows is self.given and not self.resampled
        if whole and not self.clock:
            return self.values
        values = self.values.view(Marked)
        values.missing, values.names = None if whole else self.missing, self.names
        values.clock = self.clock and self.clock.of_even_steps()
        return values

    def summary(self) -> Json:
        """Say which columns played which part.

        Returns
        -------
        dict
            ``file``, ``rows``, ``gaps`` and ``notes``, and the names under ``channels``, ``clock``, ``labels`` and
            ``unused``.
        """
        parts = self.source.parts() if self.source else {"clock": [self.clock.name] if self.clock else [], "unused": []}
        return {
            "file": self.title,
            "rows": len(self),
            "channels": self.names,
            "clock": parts["clock"],
            "labels": list(self.labels),
            "unused": parts["unused"],
            "gaps": [gap._asdict() for gap in self.gaps],
            "notes": self.notes,
        }

    def row_at(self, time: float) -> float:
        """Find the row that was taken at a time.

        Parameters
        ----------
        time : float
            In the clock's own numbers, or for dates in seconds from the first row.

        Returns
        -------
        float
            The fractional row.

        Raises
        ------
        WarpwiseError
            If there is no clock, or the time lies outside the recording.
        """
        if self.clock is None:
            raise WarpwiseError(f"{self.title or 'The recording'} has no clock, so give its rows instead of times.")
        times = self.clock.shown[self.forwards]
        self._require_within(time, "times", times)
        return float(np.interp(time, times, np.arange(len(self))[self.forwards]))

    def place_of(self, row: float) -> float:
        """The index in `values` of a fractional row."""
        self._require_within(row, "rows", np.array([0, len(self) - 1]))
        return float(sample_at(self.places, np.array(row)))

    def rows_of(self, places: Array) -> Array:
        """The fractional rows of indices in `values`."""
        return np.interp(places, self.places[self.forwards], np.arange(len(self))[self.forwards])

    def filled(self, column: Array) -> Array:
        """A number for each row, with the short gaps among them filled in."""
        lost = np.isnan(column)
        if not lost.any() or lost.all():
            return column
        spans, filled = runs(lost), column.copy()
        edges = np.setdiff1d(spans - [1, 0], [-1, len(column)])[self.forwards]
        filled[lost] = np.interp(self.places[lost], self.places[edges], column[edges])
        for start, stop in spans[np.diff(spans)[:, 0] > self.longest_gap]:
            filled[start:stop] = np.nan
        return filled

    def of_channels(self, kept: Sequence[int]) -> Recording:
        """The same recording with only these channels, in this order."""
        given = np.ascontiguousarray(self.given[:, kept])
        other = Recording.of_checked(given, self.clock, [self.names[k] for k in kept], self.name)
        other.units, other.labels, other.source = [self.units[k] for k in kept], self.labels, self.source
        other.named, other.ordered = self.named, self.ordered
        return other

    def peaks(self, step: int) -> Recording:
        """One row for each `step` of `values`: by turns the largest and the smallest, which keeps their outline."""
        starts = np.arange(0, self.length, step)
        extremes = (way.reduceat(np.asarray(self.values), starts) for way in (np.fmax, np.fmin))
        clock = (
            SteadyClock(len(starts), step * self.step, self.start) if self.step else Clock(starts, None, name="sample")
        )
        other = Recording.of_checked(
            np.where((starts // step % 2 == 0)[:, None], *extremes), clock, self.names, self.name
        )
        other.named = self.named
        return other

    def in_order_of(self, names: Sequence[str]) -> Recording:
        """This recording, with each channel that is among the names in the place that it has there."""
        order = matching_order(self.names, names)
        return self if not self.named or self.ordered or order == sorted(order) else self.of_channels(order)

    def in_units_of(self, names: Sequence[str], title: str) -> Recording:
        """This recording, with each channel in the unit that its namesake in the same place has in brackets."""
        converted = self
        for k, (own, unit, other) in enumerate(zip(self.names, self.units, names)):
            if bare_name(with_unit(own, unit)) != bare_name(other):
                continue
            if (change := conversion(unit, unit_in(other))) == SAME:
                continue
            if change is None:
                raise WarpwiseError(
                    f"{self.title or title} has {bare_name(own)!r} in {unit}, where another has it in "
                    f"{unit_in(other)}, and nothing converts one to the other. Give them all in one unit."
                )
            converted = self.of_channels(range(len(self.names))) if converted is self else converted
            converted.given[:, k] = converted.given[:, k] * change.factor + change.shift
            converted.names[k], converted.units[k] = other if unit_in(own) else own, unit_in(other)
        return converted

    def as_columns(self) -> list[Column]:
        """All that the recording holds, and all else that its source did."""
        if self.source:
            return self.source.columns(self)
        clock = [Column(self.clock.name, self.clock.shown, self.clock.shown)] if self.clock else []
        parts = zip(self.names, self.given.T, self.rows.T, self.units)
        channels = [Column(name, given, rows, unit=unit) for name, given, rows, unit in parts]
        return clock + channels + [Column(name, labels, labels, True) for name, labels in self.labels.items()]

    def _require_within(self, moment: float, what: str, scale: Array) -> None:
        if not scale[0] <= moment <= scale[-1]:
            name = self.title or "the recording"
            raise WarpwiseError(f"{moment:g} lies outside {name}, whose {what} run from {scale[0]:g} to {scale[-1]:g}.")

    @property
    def _steps(self) -> Array:
        count = self.length
        what = f"Bringing {self.title or 'the recording'} to {count:,} even steps"
        require_memory(8 * count * (2 * len(self.names) + 3), what, "Its clock has a long gap: split it there.")
        return np.arange(count)

    def _on_even_steps(self, rows: Array) -> Array:
        if not self.resampled:
            return rows
        steps, places = self._steps, self.places[self.forwards]
        return np.column_stack([np.interp(steps, places, channel) for channel in rows[self.forwards].T])

    def _within_gaps(self, longer_than: float) -> Array:
        """Which even steps lie between two rows that are further apart than this, and are near neither."""
        steps, places = self._steps, self.places[self.forwards]
        after = np.searchsorted(places, steps).clip(1, len(self) - 1)
        since, until = steps - places[after - 1], places[after] - steps
        return (since + until > longer_than) & (np.minimum(since, until) > 0.5)


def names_of(values: object) -> list[str] | None:
    """The names of a table's columns."""
    return [str(name) for name in values.columns] if hasattr(values, "columns") else None


def clock_of_index(values: object) -> Clock | None:
    """A pandas object's index, if it tells the time. Plain numbers may be in any unit, so they give only spacing."""
    index = getattr(values, "index", None)
    if index is None or not hasattr(index, "is_monotonic_increasing"):
        return None
    if not index.is_monotonic_increasing or len(index) < 2 or index[0] == index[-1]:
        return None
    if index.inferred_type in ("datetime64", "timedelta64", "period"):
        return clock_of_times(index, len(index))
    if index.inferred_type == "floating" and np.isfinite(times := index.to_numpy(float)).all():
        return Clock(times, None, name=str(index.name or "time"))
    return None


def _texts(texts: Sequence[str] | None, what: str, channels: int) -> list[str] | None:
    if texts is None:
        return None
    listed = [texts] if isinstance(texts, str) else [str(text) for text in texts]
    if len(listed) != channels:
        raise WarpwiseError(f"There are {len(listed)} {what} for {channels} channel(s). Give one for each.")
    return listed
