"""Separating files: the trials that they hold, and the result as tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from warpwise.errors import WarpwiseError
from warpwise.files.collection import Collection
from warpwise.files.recording import Recording
from warpwise.separation.cycles import Bounds, cycles
from warpwise.separation.result import Separation
from warpwise.series import Array, resampled, sample_at


class Cut(NamedTuple):
    """Where to cut each recording, if anywhere: at rows, by a column of labels, or at a column's peaks."""

    rows: list[float] | None = None
    labels: str | None = None
    start: str | None = None
    peaks: str | None = None


class Trial(NamedTuple):
    name: str
    values: Array
    rows: Array  # the file's fractional data row at each sample
    step: float | None  # seconds


def trials_of(collection: Collection, cut: Cut) -> tuple[list[Trial], list[str]]:
    """The trials, and notes on what was left out or resampled."""
    trials, notes = [], []
    for name, values in collection.series.items():
        recording, samples = collection.recordings.get(name), np.arange(len(values), dtype=float)
        rows = samples if recording is None else np.interp(samples, recording.places, np.arange(len(recording.places)))
        step = recording.step if recording else None
        if cut == Cut():
            trials.append(Trial(name, values, rows, step))
            continue
        if recording is None:
            raise WarpwiseError(f"{name} is a series of a .ts file, and only tables can be cut into cycles.")
        bounds = _bounds(recording, cut, rows)
        trials += [
            Trial(f"{name}[{rows[a]:.0f}:{rows[b]:.0f}]", values[a : b + 1], rows[a : b + 1], step) for a, b in bounds
        ]
        used = np.zeros(len(values), bool)
        for a, b in bounds:
            used[a : b + 1] = True
        notes.append(f"{name}: cut into {len(bounds)} cycles, leaving out {np.sum(~used):,} samples that lie in none")

    # Timings count samples, so a file logged at twice the rate would look twice as slow.
    steps = [trial.step for trial in trials if trial.step]
    usual = sorted(steps)[len(steps) // 2] if steps else 0.0
    for k, (name, values, rows, step) in enumerate(trials):
        if step and abs(step / usual - 1) > 0.05:
            length = max(2, round((len(values) - 1) * step / usual) + 1)
            trials[k] = Trial(name, resampled(values, length), resampled(rows, length), usual)
            notes.append(f"{name}: interpolated from {1 / step:.4g} Hz to the others' {1 / usual:.4g} Hz")
    return trials, notes


def _bounds(recording: Recording, cut: Cut, rows: Array) -> Bounds:
    way: dict[str, Any]
    if cut.rows is not None:
        way = {"events": [recording.place_of(row, False) for row in cut.rows]}
    elif cut.labels is not None:
        labels = np.asarray(recording.table.require(cut.labels).cells)
        way = {"labels": labels[np.rint(rows).astype(int)], "start": cut.start}
    else:
        way = {"peaks": sample_at(recording.filled(recording.table.require(cut.peaks or "")), rows)}
    try:
        return cycles(recording.values, **way).bounds
    except WarpwiseError as error:
        raise WarpwiseError(f"{recording.table.file}: {error}") from None


def tables(found: Separation, trials: list[Trial], channels: Sequence[str]) -> list[dict[str, Any]]:
    """The shape, the aligned trials, their timings, and a row for each trial."""
    count, length = found.timings.shape
    names, samples = np.array([trial.name for trial in trials], object), np.arange(length)
    steps = np.array([trial.step or np.nan for trial in trials])
    timed = bool(np.isfinite(steps).all())
    lengths = np.array([len(trial.values) for trial in trials])
    each = {"trial": names.repeat(length), "sample": np.tile(samples, count)}

    shape = {"sample": samples, **({"seconds": samples * steps.mean()} if timed else {})}
    aligned = dict(each)
    for c, name in enumerate(channels):
        while any(key in (*each, *shape) for key in (name, f"{name}_std")):
            name += "_"
        shape |= {name: found.shape[:, c], f"{name}_std": found.shape_std[:, c]}
        aligned[name] = found.aligned[..., c].ravel()
    timings = each | {
        "row": np.concatenate([sample_at(trial.rows, timing) for trial, timing in zip(trials, found.timings)]),
        "row_std": found.timings_std.ravel(),
        "pace": 1 / np.maximum(np.gradient(found.timings, axis=1), 0.01).ravel(),
        **({"seconds": (found.timings * steps[:, None]).ravel()} if timed else {}),
    }
    summary = {
        "trial": names,
        "samples": lengths,
        **({"seconds": (lengths - 1) * steps} if timed else {}),
        "shape_distance": found.shape_distances,
        "time_distance": found.time_distances,
        "odd_in_shape": np.isin(range(count), found.odd_in_shape),
        "odd_in_timing": np.isin(range(count), found.odd_in_timing),
    }
    return [shape, aligned, timings, summary]
