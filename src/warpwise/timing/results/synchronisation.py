"""What `sync` returns, and how it is put in words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from warpwise.core.arrays import merged
from warpwise.core.clock_facts import ClockFacts
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap, map_writer
from warpwise.core.types import Array, File, Json
from warpwise.core.writing import Writer, check_outputs, write_all
from warpwise.timing.clocks.link import Jump
from warpwise.timing.clocks.pair import dated_line
from warpwise.timing.results.network import Placement
from warpwise.timing.results.sync_words import described

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from warpwise.timing.results.trimming import Trimmed


class _Computed(Sequence[Array]):
    """A list of arrays that are made when they are first asked for."""

    def __init__(self, count: int, make: Callable[[int], Array]) -> None:
        self.made: list[Array | None] = [None] * count
        self.make = make

    def __len__(self) -> int:
        return len(self.made)

    def __getitem__(self, k: Any) -> Any:
        if isinstance(k, slice):
            return [self[number] for number in range(len(self))[k]]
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
        return [placed.reliable for placed in self.placements]

    @cached_property
    def times(self) -> Sequence[Array]:
        """The time of each row, in seconds on the first one's clock, also beyond its ends. NaN if nothing tells."""
        return _Computed(len(self.names), self._times_of)

    @cached_property
    def times_std(self) -> Sequence[Array]:
        """The standard deviation of each of `times`."""
        return _Computed(len(self.names), partial(self._at_rows, part="std"))

    def _times_of(self, k: int) -> Array:
        return self.recordings[0].start + self._at_rows(k, "target")

    def _at_rows(self, k: int, part: str) -> Array:
        recording, time_map = self.recordings[k], self.placements[k].map
        if time_map is None:
            return np.full(len(recording), np.nan)
        elapsed = recording.places * recording.step
        return np.interp(elapsed, time_map.source, getattr(time_map, part)) if k else elapsed * (part == "target")

    @property
    def confirmed(self) -> list[Array]:
        """The (start, stop) spans of each, in its own times, whose place the signals confirm.

        Beyond them, `times_std` allows for a jump. The first one's are those that confirm any other.
        """
        links = [(placed.through, placed.link) if placed.reliable else (None, None) for placed in self.placements]
        spans = [link.confirmed if link else np.empty((0, 2)) for _, link in links]
        spans[0] = merged([link.map(link.confirmed) for through, link in links if link and through == 0])
        return [recording.start + span for recording, span in zip(self.recordings, spans)]

    @cached_property
    def time_maps(self) -> list[TimeMap]:
        """From each one's `times` to the first one's."""
        first = self.recordings[0]
        return [
            TimeMap(placed.map.source + own.start, placed.map.target + first.start, placed.map.std).between(
                ClockFacts.of(own), ClockFacts.of(first)
            )
            if placed.map
            else TimeMap([], [])
            for own, placed in zip(self.recordings, self.placements)
        ]

    @property
    def offsets(self) -> list[float | None]:
        """The seconds by which each starts after the first."""
        return [float(placed.map(0)) if placed.map and placed.how != "clocks" else None for placed in self.placements]

    @property
    def offsets_std(self) -> list[float | None]:
        """The standard deviation of each of `offsets`."""
        return [
            float(placed.map.std_at(0)) if placed.map and placed.how != "clocks" else None for placed in self.placements
        ]

    @property
    def drifts(self) -> list[float | None]:
        """The seconds that the first one's clock gains in each of its seconds, on average and jumps aside."""
        return [placed.drift for placed in self.placements]

    @property
    def drifts_std(self) -> list[float | None]:
        """The standard deviation of each of `drifts`."""
        return [placed.drift_std for placed in self.placements]

    @property
    def jumps(self) -> list[list[Jump]]:
        """Each has `at`, `earliest` and `latest` in the recording's own times, and the `size` in seconds that it lost.

        A negative size is time that the first one lost, or by which this one's clock was set forward.
        """
        return [
            [Jump(j.at + r.start, j.size, j.earliest + r.start, j.latest + r.start) for j in placed.jumps]
            for r, placed in zip(self.recordings, self.placements)
        ]

    def table(self, rate: float | None = None) -> pd.DataFrame:
        """Join all that were placed on one clock, from the earliest start to the latest stop.

        Parameters
        ----------
        rate : float, optional
            Rows a second. By default, the first signal's. A faster recording is filtered before it is thinned.

        Returns
        -------
        DataFrame
            ``time [s]``, then each one's channels and labels after its name. Outside its span and in its gaps they
            are empty. A list has the number of its ``events`` in their nearest rows.

        Raises
        ------
        WarpwiseError
            If the rate is not a positive number, or the table would not fit in memory.
        """
        from warpwise.timing.results.tables import joined_table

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
        from warpwise.timing.results.tables import retimed_table

        if not self.reliable[k]:
            raise WarpwiseError(f"{self.names[k]} could not be placed, so it has no corrected times.")
        return retimed_table(self, k)

    def save_maps(self, folder: File) -> list[Path]:
        """Save the `TimeMap` of each that was placed, all or none.

        Parameters
        ----------
        folder : path
            It gets ``STEM.json`` for each one's file, or else for its name.

        Returns
        -------
        list of Path

        Raises
        ------
        WarpwiseError
            If a file cannot be written.
        """
        writers = self.map_writers(Path(folder))
        self._write(writers)
        return list(writers)

    def map_writers(self, folder: Path) -> dict[Path, Writer]:
        from warpwise.timing.results.files import map_files

        files = map_files(self.recordings, self.names, folder)
        return {file: map_writer(own) for file, own, placed in zip(files, self.time_maps, self.reliable) if placed}

    def trim(self, folder: File) -> list[Trimmed]:
        """Cut the file of each that was placed to the span that all of those share, and write all or none.

        Parameters
        ----------
        folder : path
            Each keeps its name and its format there. One whose format cannot be written, or that was not read from a
            file, becomes a CSV table.

        Returns
        -------
        list
            For each, the ``file``, its ``rows``, the ``start`` and ``stop`` of the span in its own times, and ``notes``
            on what changed. ``start_error`` and ``worst_error`` are the seconds by which things happen too early in
            it, since cutting undoes neither a drift nor its ``jumps``.

        Raises
        ------
        WarpwiseError
            If no span is shared, an input has changed or would be overwritten, or a file cannot be written.
        """
        from warpwise.timing.results.trimming import trimmed_files

        cuts = list(trimmed_files(self, Path(folder)))
        check_outputs((cut.file, ()) for cut, _ in cuts)
        self._write({cut.file: writer for cut, writer in cuts})
        return [cut for cut, _ in cuts]

    def _write(self, writers: dict[Path, Writer]) -> None:
        from warpwise.io.cutting import file_of

        check_outputs([(file, ()) for file in writers], filter(None, map(file_of, self.recordings)))
        write_all(writers)

    def summary(self) -> Json:
        """Gather what was found.

        Returns
        -------
        dict
            What ``warpwise sync --json`` prints: under ``devices``, an entry for each.
        """
        return {"devices": [self._summary_of(k) for k in range(len(self.names))]}

    def _summary_of(self, k: int) -> Json:
        placed = self.placements[k]
        return {
            "name": self.names[k],
            **self.recordings[k].summary(),
            "reliable": placed.reliable,
            "placed_by": placed.how,
            "through": None if placed.through is None else self.names[placed.through],
            "view": (placed.link and placed.link.views.y) or None,
            "through_view": (placed.link and placed.link.views.x) or None,
            "offset": self.offsets[k],
            "offset_std": self.offsets_std[k],
            "drift": placed.drift,
            "drift_std": placed.drift_std,
            "wander": placed.link and placed.link.wander,
            "jumps": [jump._asdict() for jump in self.jumps[k]],
            "support": placed.link and placed.link.support,
            "confirmed": self.confirmed[k].tolist(),
            "evidence": placed.link and placed.link.evidence,
            "events": placed.link.counts._asdict() if placed.link and placed.link.counts else None,
            "guessed_anchor": self.guessed_anchor(k),
            "dates_off": self.dates_off(k),
            "overruled": placed.overruled,
            "disagreement": placed.disagreement,
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            A few lines for each device, as ``warpwise sync`` prints them.
        """
        return described(self, lambda k, first, other: f"anchors={{{k}: [({first}, {other})]}}")

    def guessed_anchor(self, k: int) -> tuple[float, float] | None:
        """If one event is all that places recording k: its time on the first clock and on its own, as an anchor."""
        placement = self.placements[k]
        if placement.how != "event" or not placement.link or placement.link.event is None:
            return None
        moment = self.recordings[k].start + placement.link.event
        return round(float(self.time_maps[k](moment)), 6), round(moment, 6)

    def dates_off(self, k: int) -> float | None:
        """The seconds by which the signals put recording k later than its dates and the first one's do."""
        dated, offset = dated_line(self.recordings[0], self.recordings[k]), self.offsets[k]
        return offset - dated.offset if dated and offset is not None and self.placements[k].link else None

    def plot(self, file: File | None = None) -> Figure:
        """Draw each device's span, its offset against time, and close views that include the least convincing.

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
