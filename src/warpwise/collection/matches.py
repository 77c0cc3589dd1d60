"""What `find` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.recording import Recording
from warpwise.core.types import Array, File, Json
from warpwise.elastic.rules import Charges
from warpwise.elastic.sweep import solver

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

LISTED = 20  # matches, in words


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """The places where a pattern occurs, best first. No two overlap.

    Attributes
    ----------
    starts, stops : ndarray
        Each match is the recording's rows ``start:stop``.
    distances : ndarray
        The DTW distance of each from the pattern, after any standardising.
    """

    pattern: Recording
    recording: Recording
    sought: Array  # the pattern's values, at the recording's rate
    searched: Recording  # the recording, or its spectral frames
    found: Array  # (matches, 2): the first and the last of each in the `values` of that
    distances: Array
    band: int | None
    standardise: bool | str
    scales: Array | None  # by which the channels were divided
    charges: Charges

    @property
    def in_frames(self) -> bool:
        return self.searched is not self.recording

    @cached_property
    def spans(self) -> Array:
        """The first and the last of each in the recording's `values`."""
        return np.rint(self.found * ((self.recording.length - 1) / max(self.searched.length - 1, 1))).astype(np.int64)

    @cached_property
    def _rows(self) -> Array:
        if not self.recording.resampled:
            return self.spans
        # Each row goes with its nearest even step, so no two matches share one.
        forwards = self.recording.forwards
        first, stop = np.searchsorted(self.recording.places[forwards], self.spans + np.array([-0.5, 0.5])).T
        rows = np.arange(len(self.recording))[forwards]
        return np.sort(rows[np.column_stack([first, np.maximum(stop - 1, first)])], axis=1)

    @property
    def starts(self) -> Array:
        return self._rows[:, 0]

    @property
    def stops(self) -> Array:
        return self._rows[:, 1] + 1

    def __len__(self) -> int:
        return len(self.distances)

    def compared(self, rank: int) -> tuple[Array, Array, Array]:
        """The pattern and a match, from 0 for the best, as they were compared, and the path between them."""
        first, last = self.found[rank]
        x, y = self.sought, np.asarray(self.searched.values[first : last + 1])
        if self.standardise == "each":
            x, y = standardised(x), standardised(y)
        scales = 1 if self.scales is None else self.scales
        a, b = self.charges.prepared([x / scales, y / scales])
        path = solver(a, b, self.band, self.charges.rule).path()
        assert path is not None
        return x, y, path

    def _columns(self) -> dict[str, Array]:
        columns = {"rank": np.arange(len(self)) + 1, "start": self.starts, "stop": self.stops}
        if clock := self.recording.clock:
            columns |= dict(zip(("start_time", "end_time"), clock.shown[self._rows.T]))
        if (dates := self._dates()) is not None:
            columns |= dict(zip(("start_date", "end_date"), dates.T))
        return columns | {"distance": self.distances}

    def _dates(self) -> Array | None:
        """Of each match's first and last row: as a file spells them, or else in ISO's way."""
        clock = self.recording.clock
        if clock is None or clock.kind == "numbers":
            return None
        if self.recording.source:
            own = next(column for column in self.recording.as_columns() if column.name == clock.name)
            return np.asarray(own.given)[self._rows].astype(str)
        wall = (clock.began or 0) + (clock.utc_offset or 0) + clock.shown[self._rows]
        dates = np.datetime_as_string(
            np.rint(1e6 * wall).astype("datetime64[us]"), "us" if clock.utc_offset else "auto"
        )
        return np.char.add(dates, f"{clock.first_date:%z}" if clock.utc_offset else "")

    def table(self) -> pd.DataFrame:
        """List the matches.

        Returns
        -------
        DataFrame
            ``rank``, ``start``, ``stop`` and ``distance``. With a clock also ``start_time`` and ``end_time``, those of
            the first and the last row: in the clock's own numbers, or for dates in seconds from the first row.
            Dates, as text, are then in ``start_date`` and ``end_date``.
        """
        import pandas as pd

        return pd.DataFrame(self._columns())

    def summary(self) -> Json:
        """Gather what was found.

        Returns
        -------
        dict
            What ``warpwise find --json`` prints.
        """
        columns = {name: values.tolist() for name, values in self._columns().items()}
        return {
            "pattern": self.pattern.summary(),
            "recording": self.recording.summary(),
            "pattern_samples": len(self.sought),
            "band": self.band,
            "cost": self.charges.cost,
            "steps": self.charges.steps,
            "standardise": self.standardise,
            "matches": [dict(zip(columns, row)) for row in zip(*columns.values())],
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            A line for each of the best matches, as ``warpwise find`` prints them.
        """
        lines, clock = ["The best places. Some place is always best, so compare their distances:"], self.recording.clock
        if self.in_frames:
            lines.insert(0, "The sounds were compared on spectral frames.")
        elif len(self.sought) != self.pattern.length:
            lines.insert(0, f"The pattern was brought to the recording's rate, as {len(self.sought):,} samples.")
        dates, shown = self._dates(), clock.shown[self._rows] if clock else self._rows
        for rank, (rows, distance) in enumerate(zip(self._rows[:LISTED], self.distances), 1):
            times = ", {} {:.10g} to {:.10g}".format(clock.axis, *shown[rank - 1]) if clock else ""
            times = times if dates is None else ", {} to {}".format(*dates[rank - 1])
            lines.append(f"{rank:>4}  distance {distance:<10.5g} rows {rows[0]:,} to {rows[1]:,}{times}")
        return "\n".join(lines + [f"and {len(self) - LISTED:,} more"] * (len(self) > LISTED))

    def plot(self, file: File | None = None) -> Figure:
        """Draw the recording with the matches marked, and the best of them beside the pattern.

        Parameters
        ----------
        file : path, optional
            Where to save the picture, as png, svg, pdf or jpg.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.matches import draw_matches

        return picture(file, lambda figure: draw_matches(figure, self))

    def __repr__(self) -> str:
        return f"<{len(self)} Matches, the best at rows {self.starts[0]}:{self.stops[0]}>"
