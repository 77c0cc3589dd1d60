"""Each device's own file, cut to the span that all share."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array
from warpwise.core.video import Video
from warpwise.core.writing import Writer
from warpwise.io.cutting import cutting_of
from warpwise.timing.results.files import trimmed_file

if TYPE_CHECKING:
    from warpwise.timing.results.synchronisation import Synchronisation


class Trimmed(NamedTuple):
    """One file that was cut. A positive error is the seconds by which things happen too early in it."""

    name: str
    file: Path
    rows: int
    start: float  # the shared span, in its own `times` before the cut
    stop: float
    start_error: float  # since a file starts with a whole sample
    worst_error: float  # with its drift and its jumps, which cutting does not undo
    jumps: int
    notes: tuple[str, ...]


def trimmed_files(found: Synchronisation, folder: Path) -> Iterator[tuple[Trimmed, Writer]]:
    """Of every device that was placed."""
    maps = {k: placed.map for k, placed in enumerate(found.placements) if placed.reliable and placed.map}
    if len(maps) < 2:
        return
    span = _shared_span(found, maps)
    for k, time_map in maps.items():
        recording = found.recordings[k]
        start, stop = time_map.inverse()(span)
        rows, first = _rows_within(recording, start, stop)
        if not len(rows) and not isinstance(recording, Events):
            raise WarpwiseError(f"{found.names[k]} has no rows in the span that all share, so `trim` cannot cut it.")
        ends = recording.start + np.array([start, stop])
        if isinstance(recording, Video):  # By the frames' own stamps, which may be rounded.
            ends = np.array([recording.times[rows[0]], max(ends[1], recording.times[rows[-1]])])
        cutting = cutting_of(recording, rows, *ends)
        file = trimmed_file(found.recordings, found.names, k, folder, cutting.suffix)
        knots = np.r_[first, time_map.source[(time_map.source > first) & (time_map.source < stop)], stop]
        errors = time_map(knots) - span[0] - (knots - first)
        jumps = sum(start < jump.at < stop for jump in found.placements[k].jumps)
        numbers = *(recording.start + np.array([start, stop])), errors[0], errors[np.abs(errors).argmax()]
        start, stop, start_error, worst_error = map(float, numbers)
        cut = Trimmed(found.names[k], file, len(rows), start, stop, start_error, worst_error, jumps, cutting.notes)
        yield cut, cutting.write


def _shared_span(found: Synchronisation, maps: dict[int, TimeMap]) -> Array:
    """From a frame of the slowest camera, if there is one. A list does not show when its device ran."""
    signals = [k for k in maps if not isinstance(found.recordings[k], Events)]
    ends = {k: maps[k]([0, found.recordings[k].duration]) for k in signals or maps}
    latest, earliest = max(ends, key=lambda k: ends[k][0]), min(ends, key=lambda k: ends[k][1])
    start, stop = ends[latest][0], ends[earliest][1]
    if start >= stop:
        raise WarpwiseError(
            f"{found.names[latest]} starts after {found.names[earliest]} has stopped, so no span is shared by all, and "
            "`trim` has nothing to keep. Leave one of them out."
        )
    if cameras := [k for k in signals if isinstance(found.recordings[k], Video)]:
        k = max(cameras, key=lambda k: found.recordings[k].step or 0)
        frames = found.times[k] - found.recordings[0].start
        start = next(iter(frames[(frames >= start - 1e-9) & (frames < stop)]), start)
    return np.array([start, stop])


def _rows_within(recording: Recording, start: float, stop: float) -> tuple[range | Array, float]:
    """As its file has them; and the seconds from its own start at which the cut file starts."""
    if isinstance(recording, Events):
        within = (recording.elapsed >= start - 1e-9) & (recording.elapsed <= stop + 1e-9)
        return np.sort(np.arange(len(recording))[recording.order][within]), start
    step = recording.step or 1
    low, high = start / step - 1 / 2, stop / step + 1 / 2
    if not recording.resampled:
        rows = range(max(int(np.ceil(low)), 0), min(int(high) + 1, len(recording)))
        return rows, step * rows.start
    kept = np.flatnonzero((recording.places >= low) & (recording.places <= high))
    return kept, step * recording.places[kept].min(initial=high)
