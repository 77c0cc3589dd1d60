"""A list of events: times on a device's own clock, with no signal between them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.clock import Clock, clock_of_moments
from warpwise.core.errors import WarpwiseError
from warpwise.core.long_gaps import Gap
from warpwise.core.recording import Column, Recording
from warpwise.core.series import as_numbers
from warpwise.core.types import Array

SHORT_INTERVAL = 25  # a percentile, which a few bounces do not reach
SAMPLED = 1 << 16  # events, from which a list's intervals are judged


def short_interval(times: Array) -> float:
    intervals = np.diff(times[:SAMPLED])
    return float(np.percentile(intervals[intervals > 0], SHORT_INTERVAL)) if intervals.any() else 1.0


def misses(x: Array, times: Array) -> Array:
    """From each time to the nearest event of x."""
    after = np.searchsorted(x, times).clip(1, len(x) - 1)
    earlier, later = x[after - 1] - times, x[after] - times
    return np.where(-earlier < later, earlier, later)


class Events(Recording):
    """Moments, such as pulses, heartbeats or heel strikes, which `sync` puts on one clock with other devices.

    Parameters
    ----------
    times : array_like
        Seconds on the device's own clock, or dates. If they are out of order they are sorted, with a note.
    labels : array_like or mapping, optional
        A text or code for each event, or several columns of them by name.
    durations : array_like, optional
        In seconds, one for each event.
    name : str, optional
        What to call the list in messages and pictures.

    Attributes
    ----------
    times : ndarray
        Rising, in seconds. Dates count from the first.
    labels : dict of ndarray
    durations : ndarray or None

    Raises
    ------
    WarpwiseError
        If there is no event, a time is missing or is no time, or the parts differ in length.

    Examples
    --------
    >>> licks = Events([2.5, 0.4, 1.0], labels=["left", "right", "left"])
    >>> licks.times.tolist(), licks.labels["label"].tolist()
    ([0.4, 1.0, 2.5], ['right', 'left', 'left'])
    """

    clock: Clock
    resampled = False

    def __init__(
        self,
        times: ArrayLike,
        labels: ArrayLike | Mapping[str, ArrayLike] | None = None,
        durations: ArrayLike | None = None,
        *,
        name: str = "",
    ) -> None:
        if np.ndim(times) != 1 or not np.size(times):
            raise WarpwiseError(f"The times of events must be a list of one or more, not of shape {np.shape(times)}.")
        clock = clock_of_moments(times)
        columns = {"label": labels} if not (labels is None or hasattr(labels, "items")) else labels
        lengths = None if durations is None else as_numbers(durations, "durations")
        self._hold(clock, {} if columns is None else dict(columns.items()), lengths, name)  # type: ignore[union-attr]

    @classmethod
    def on(cls, clock: Clock, labels: Mapping[str, ArrayLike], durations: Array | None, name: str) -> Events:
        """One at each time of a clock with a unit, in any order."""
        events = cls.__new__(cls)
        events._hold(clock, labels, durations, name)
        return events

    def _hold(self, clock: Clock, labels: Mapping[str, ArrayLike], durations: Array | None, name: str) -> None:
        for key, column in [*labels.items(), *[("durations", durations)] * (durations is not None)]:
            if np.shape(column) != clock.times.shape:  # type: ignore[arg-type]
                raise WarpwiseError(f"{key!r} must have one entry for each of the {len(clock.times)} events.")
        back = int(np.count_nonzero(np.diff(clock.times) < 0))
        self.order = np.argsort(clock.times, kind="stable") if back else slice(None)  # of the events as they were given
        rising = Clock(clock.times[self.order], clock.unit, name=clock.name, kind=clock.kind)
        earlier = (clock.earliest - rising.earliest) * (clock.unit or 1)
        self._set(np.empty((len(clock.times), 0)), rising.dated_as(clock, earlier), None, name)
        self.labels = {str(key): np.array(column)[self.order] for key, column in labels.items()}
        self.durations = None if durations is None else durations[self.order]
        self.own_notes = [f"sorted the events, whose times step back {back:,} time(s)"] * bool(back)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Events{name}: {len(self):,} over {self.duration:.6g} s>"

    @cached_property
    def elapsed(self) -> Array:
        """Seconds since the first event."""
        return (self.clock.times - self.clock.earliest) * (self.clock.unit or 1)

    @property
    def duration(self) -> float:
        return float(self.elapsed[-1])

    @property
    def step(self) -> float:
        """The mean seconds between events."""
        return self.duration / max(len(self) - 1, 1) or 1.0

    @property
    def length(self) -> int:
        return len(self)

    @cached_property
    def places(self) -> Array:
        return self.elapsed / self.step

    @cached_property
    def gaps(self) -> list[Gap]:
        return []

    @property
    def notes(self) -> list[str]:
        return [*(self.source.notes if self.source else ()), *self.own_notes]

    def as_columns(self) -> list[Column]:
        if self.source:
            columns = self.source.columns(self)
            return [own._replace(given=own.given[self.order], values=own.values[self.order]) for own in columns]
        durations = [] if self.durations is None else [Column("duration", self.durations, self.durations, unit="s")]
        return super().as_columns() + durations
