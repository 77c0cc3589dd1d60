"""Separating files: the trials that they hold, and the result as tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.types import Array, SeriesLike, Table
from warpwise.io.choosing import required_one
from warpwise.io.collection import Collection
from warpwise.io.source import TableSource
from warpwise.separation.cycles import Cycles, cycles
from warpwise.separation.modes import FEWEST
from warpwise.separation.result import Separation
from warpwise.separation.sampling import Trial


class Cut(NamedTuple):
    """Where to cut each recording, if anywhere: at rows, by a column of labels, or at a column's peaks."""

    rows: list[float] | None = None
    labels: str | None = None
    start: str | None = None
    peaks: str | None = None


class Trials(NamedTuple):
    series: dict[str, SeriesLike]
    file_rows: dict[str, Array]  # for a cycle, the file's fractional row at each of its own
    notes: list[str]
    sources: list[str]  # the name in the collection of what each came from


def trials_of(collection: Collection, cut: Cut) -> Trials:
    if cut == Cut():
        return Trials({**collection.series, **collection.recordings}, {}, [], list(collection.series))
    trials = Trials({}, {}, [], [])
    for name in collection.series:
        if (recording := collection.recordings.get(name)) is None:
            raise WarpwiseError(f"{name} is a series of an archive, and only tables can be cut into cycles.")
        found, used = _cycles(recording, cut), np.zeros(len(recording.values), bool)
        for cycle, (first, last), (a, b) in zip(found, found.bounds, found.spans):
            own = f"{name}[{first}:{last}]"
            trials.series[own], trials.file_rows[own] = cycle, recording.rows_of(np.arange(a, b + 1.0))
            used[a : b + 1] = True
            trials.sources.append(name)
        left_out = np.sum(~used)
        trials.notes.append(f"{name}: cut into {len(found)} cycles, leaving out {left_out:,} samples that lie in none")
        if found.broken:
            trials.notes.append(f"{name}: left out {found.broken} cycle(s) with a long gap")
    return trials


def _cycles(recording: Recording, cut: Cut) -> Cycles:
    source = recording.source
    assert isinstance(source, TableSource)
    columns = source.roles.table.columns
    labels = None if cut.labels is None else np.asarray(required_one(cut.labels, columns, source.name).cells)
    peaks = None if cut.peaks is None else required_one(cut.peaks, columns, source.name).floats()
    try:
        return cycles(recording, events=cut.rows, labels=labels, start=cut.start, peaks=peaks)
    except WarpwiseError as error:
        raise WarpwiseError(f"{recording.title}: {error}") from None


def tables(found: Separation, file_rows: dict[str, Array], channels: Sequence[str]) -> list[Table]:
    """The shape, the aligned trials, their timings, and a row for each trial."""
    trials, (count, length) = found.trials, found.timings.shape
    names, samples = np.array([trial.name for trial in trials], object), np.arange(length)
    steps = np.array([trial.step or np.nan for trial in trials])
    timed = bool(np.isfinite(steps).all())
    each: Table = {"trial": names.repeat(length), "sample": np.tile(samples, count)}
    rows = [sample_at(file_rows[name], own) if file_rows else own for name, own in zip(names, found.timings)]

    along = {found.axis: found.positions} if found.axis and found.axis not in (*each, "percent", "row", "pace") else {}
    shape: Table = {"sample": samples, **along}
    aligned = each | {axis: np.tile(positions, count) for axis, positions in along.items() if not timed}
    for c, name in enumerate(channels):
        while any(key in (*each, *shape, "percent") for key in (name, f"{name}_std")):
            name += "_"
        shape |= {name: found.shape[:, c], f"{name}_std": found.shape_std[:, c]}
        aligned[name] = found.aligned[..., c].ravel()
    timings = each | {
        "row": np.concatenate(rows),
        "row_std": found.timings_std.ravel(),
        "pace": found.paces.ravel(),
        **{axis: np.concatenate([*map(_on_axis, trials, found.even_timings)]) for axis in along},
    }
    percent = {"percent": np.tile(found.percent, count)}
    return [shape | {"percent": found.percent}, aligned | percent, timings | percent, trial_table(found)]


def _on_axis(trial: Trial, samples: Array) -> Array:
    assert trial.ends
    return np.interp(samples, [0, len(trial.values) - 1], trial.ends)


def trial_table(found: Separation) -> Table:
    """A row for each trial, with its scores on the main modes if there are enough trials to have any."""
    count, steps = len(found.trials), np.array([trial.step or np.nan for trial in found.trials])
    lengths = np.array([len(trial.values) for trial in found.trials])
    table = {
        "trial": np.array([trial.name for trial in found.trials], object),
        "samples": lengths,
        **({"seconds": (lengths - 1) * steps} if np.isfinite(steps).all() else {}),
        "shape_distance": found.shape_distances,
        "time_distance": found.time_distances,
        "odd_in_shape": np.isin(range(count), found.odd_in_shape),
        "odd_in_timing": np.isin(range(count), found.odd_in_timing),
    }
    for part, variation in zip(("shape", "timing"), found.modes()[:2]) if count >= FEWEST else ():
        table |= {f"{part}_mode{k}": scores for k, scores in enumerate(variation.scores.T, 1)}
    return table
