"""What `sync` returns, and how it is put in words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from warpwise.clocks.link import Jump
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, File, Json
from warpwise.synchronise.network import Placement

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

LISTED_JUMPS = 6
SHOWN_WANDER = 2.0  # standard deviations of the offset
PARTLY = 0.75  # Of the overlap. A relation that shows along less is said to.
_UNRELIABLE = {
    "nothing": "NOT PLACED: no relation to the others was found that a recording of another session would not fit as "
    "well. Try other `columns`, `max_offset` or `anchors`.",
    "clocks": "NOT PLACED: the signals do not show how it lines up. Its times are only what the clocks' dates say.",
    "contradicted": "NOT RELIABLE: the devices disagree around a loop, as when one is a cycle off. Give `anchors`.",
    "doubted": "NOT RELIABLE: part of it lines up, but other parts fit as well or better elsewhere. It may have lost "
    "samples in a way that the signals cannot tell. Split it, or give `anchors`.",
}


class _Computed(Sequence[Array]):
    """A list of arrays that are made when they are first asked for."""

    def __init__(self, count: int, make: Callable[[int], Array]) -> None:
        self.made: list[Array | None] = [None] * count
        self.make = make

    def __len__(self) -> int:
        return len(self.made)

    def __getitem__(self, k: Any) -> Any:
        if isinstance(k, slice):
            return [self[own] for own in range(len(self))[k]]
        if self.made[k] is None:
            self.made[k] = self.make(k)
        return self.made[k]

    def __repr__(self) -> str:
        return repr(list(self))


@dataclass(frozen=True, eq=False, repr=False)
class Synchronisation:
    """Devices on the clock of the first. Every list has an entry for each recording, the first included.

    Attributes
    ----------
    recordings : list of Recording
    names : list of str
        What each is called in tables and messages.
    """

    recordings: list[Recording]
    names: list[str]
    placements: list[Placement]

    @property
    def reliable(self) -> list[bool]:
        """False for one that could not be placed."""
        return [own.reliable for own in self.placements]

    @cached_property
    def times(self) -> Sequence[Array]:
        """The time of each row, in seconds on the first one's clock, also beyond its ends. NaN if nothing tells."""
        return _Computed(len(self.names), lambda k: self.recordings[0].start + self._at_rows(k, "target"))

    @cached_property
    def times_std(self) -> Sequence[Array]:
        """The standard deviation of each of `times`."""
        return _Computed(len(self.names), lambda k: self._at_rows(k, "std"))

    def _at_rows(self, k: int, part: str) -> Array:
        recording, time_map = self.recordings[k], self.placements[k].map
        if time_map is None:
            return np.full(len(recording), np.nan)
        elapsed = recording.places * recording.step
        return np.interp(elapsed, time_map.source, getattr(time_map, part)) if k else elapsed * (part == "target")

    @cached_property
    def time_maps(self) -> list[TimeMap]:
        """From each one's `times` to the first one's."""
        first = self.recordings[0].start
        return [
            TimeMap(own.map.source + recording.start, own.map.target + first, own.map.std)
            if own.map
            else TimeMap([], [])
            for recording, own in zip(self.recordings, self.placements)
        ]

    @property
    def offsets(self) -> list[float | None]:
        """The seconds by which each starts after the first."""
        return [float(own.map(0)) if own.map and own.how != "clocks" else None for own in self.placements]

    @property
    def offsets_std(self) -> list[float | None]:
        """The standard deviation of each of `offsets`."""
        return [float(own.map.std_at(0)) if own.map and own.how != "clocks" else None for own in self.placements]

    @property
    def drifts(self) -> list[float | None]:
        """The seconds that the first one's clock gains in each of its seconds, on average and jumps aside."""
        return [own.drift for own in self.placements]

    @property
    def drifts_std(self) -> list[float | None]:
        """The standard deviation of each of `drifts`."""
        return [own.drift_std for own in self.placements]

    @property
    def jumps(self) -> list[list[Jump]]:
        """Each has `at`, `earliest` and `latest` in the recording's own times, and the `size` in seconds that it lost.

        A negative size is time that the first one lost, or by which this one's clock was set forward.
        """
        return [
            [Jump(j.at + r.start, j.size, j.earliest + r.start, j.latest + r.start) for j in own.jumps]
            for r, own in zip(self.recordings, self.placements)
        ]

    def table(self, rate: float | None = None) -> pd.DataFrame:
        """Join all that were placed on one clock, from the earliest start to the latest stop.

        Parameters
        ----------
        rate : float, optional
            Rows a second. By default, the first one's. A faster recording is filtered before it is thinned.

        Returns
        -------
        DataFrame
            ``time [s]``, then each one's channels and labels after its name. Outside its span and in its gaps they
            are empty.

        Raises
        ------
        WarpwiseError
            If the rate is not a positive number, or the table would not fit in memory.
        """
        from warpwise.synchronise.tables import joined_table

        return joined_table(self, rate)

    def retimed(self, k: int) -> pd.DataFrame:
        """Give one recording's own rows with their corrected times, in place of resampling it.

        Parameters
        ----------
        k : int
            Its number, from 0.

        Returns
        -------
        DataFrame
            ``time [s]`` on the first one's clock, then every column as it was.

        Raises
        ------
        WarpwiseError
            If it could not be placed.
        """
        from warpwise.synchronise.tables import retimed_table

        if not self.reliable[k]:
            raise WarpwiseError(f"{self.names[k]} could not be placed, so it has no corrected times.")
        return retimed_table(self, k)

    def summary(self) -> Json:
        """Gather what was found.

        Returns
        -------
        dict
            What ``warpwise sync --json`` prints: under ``devices``, an entry for each.
        """
        return {"devices": [self._summary_of(k) for k in range(len(self.names))]}

    def _summary_of(self, k: int) -> Json:
        own = self.placements[k]
        return {
            "name": self.names[k],
            **self.recordings[k].summary(),
            "reliable": own.reliable,
            "placed_by": own.how,
            "through": None if own.through is None else self.names[own.through],
            "offset": self.offsets[k],
            "offset_std": self.offsets_std[k],
            "drift": own.drift,
            "drift_std": own.drift_std,
            "wander": own.link and own.link.wander,
            "jumps": [jump._asdict() for jump in self.jumps[k]],
            "support": own.link and own.link.support,
            "overruled": own.overruled,
            "disagreement": own.disagreement,
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            A few lines for each device, as ``warpwise sync`` prints them.
        """
        lines = [f"On the clock of {self.names[0]}:"]
        for k, name in enumerate(self.names[1:], 1):
            first, *rest = self._lines(k)
            lines += [f"{name}: {first}", *(f"   {line}" for line in rest)]
        return "\n".join(lines)

    def _lines(self, k: int) -> list[str]:
        own, offset, std = self.placements[k], self.offsets[k], self.offsets_std[k]
        if not own.reliable or offset is None or std is None:
            return [_UNRELIABLE[own.how]]
        decimals = int(np.clip(np.ceil(-np.log10(std + 1e-9)), 0, 6))
        starts = f"starts {abs(offset):,.{decimals}f} ± {std:.{decimals}f} s {'later' if offset >= 0 else 'earlier'}"
        if own.drift is not None and own.drift_std is not None:
            pace = f"{abs(1e6 * own.drift):,.0f} ± {max(1e6 * own.drift_std, 1):,.0f} ppm"
            starts += f", and its clock runs {pace} {'slow' if own.drift > 0 else 'fast'}"
        lines = [f"{starts}."]
        for jump in self.jumps[k][:LISTED_JUMPS]:
            what = "it lost" if jump.size > 0 else "its clock was set forward, or the other lost,"
            lines.append(
                f"Between its {jump.earliest:,.2f} and {jump.latest:,.2f} s {what} {abs(jump.size):.{decimals}f} s."
            )
        if len(own.jumps) > LISTED_JUMPS:
            lines.append(f"It has {len(own.jumps) - LISTED_JUMPS:,} more jumps.")
        if own.link is None or own.through is None:
            off = (
                "" if own.overruled is None else f" CHECK THEM: the signals put it {own.overruled:+,.3f} s from there."
            )
            return [*lines, f"Placed by the anchors alone.{off}"]
        start = self.recordings[k].start
        for first, last in own.link.astray[:LISTED_JUMPS] + start:
            lines.append(f"Its times from {first:,.1f} to {last:,.1f} s are unsure: it may have lost samples there.")
        if own.link.wander > SHOWN_WANDER * np.median(own.link.map.std):
            lines.append(f"Its drift wanders, by up to {own.link.wander:.{decimals}f} s.")
        if own.disagreement > std:
            lines.append(f"The devices disagree about it by up to {own.disagreement:.{decimals}f} s.")
        first, last = start + np.array(own.link.confirmed)
        partly = f", along {own.link.support:.0%} of their overlap, from its {first:,.0f} to {last:,.0f} s"
        partly *= own.link.support < PARTLY
        return [*lines, f"Placed by {self.names[own.through]} (correlation {own.link.correlations[0]:.2f}{partly})."]

    def plot(self, file: File | None = None) -> Figure:
        """Draw each device's span, its offset against time, and a close view at the start and at the end.

        Parameters
        ----------
        file : path, optional
            Where to save the picture, as png, svg, pdf or jpg.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.sync import draw_sync

        return picture(file, lambda figure: draw_sync(figure, self))

    def __repr__(self) -> str:
        return f"<Synchronisation of {len(self.names)} recordings, {sum(self.reliable)} of them placed>"
