"""Cutting one long recording into its repetitions."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.arrays import bridged, sample_at
from warpwise.core.clock import SteadyClock
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording
from warpwise.core.names import position_of
from warpwise.core.period import period_of
from warpwise.core.recording import Recording
from warpwise.core.series import as_numbers, checked, require_variation
from warpwise.core.types import Array, SeriesLike

Bounds = list[tuple[int, int]]
MOST_MISSING = 1 / 5  # of a cycle


class Cycles(list[Array | Recording]):
    """A list of series. `bounds` holds the first and last row of each in the recording."""

    bounds: Bounds
    spans: Bounds  # the same in even steps
    broken: int  # the cycles that were left out for a long gap


def cycles(
    series: SeriesLike,
    *,
    events: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    peaks: ArrayLike | None = None,
    start: Hashable = None,
) -> Cycles:
    """Cut a recording into cycles for `separate`, in one of three ways. What lies outside whole cycles is left out.

    So is a cycle that is missing for over a fifth of its length, since its ends may be hidden too.

    Parameters
    ----------
    series : array_like, DataFrame or Recording
    events : array_like, optional
        The rows at which one cycle ends and the next begins.
    labels : array_like or str, optional
        One label for each row, or the name of a column of them. Labels that never come back, such as 1, 1, 2, 2, number
        the cycles. Otherwise a cycle begins wherever the label turns to `start`.
    peaks : int, str or array_like, optional
        A channel, by name or number, or a signal of the same length, whose main peaks are the events. Stretches between
        peaks that are over twice the usual length are pauses, and are left out.
    start : optional
        The label that begins a cycle. By default, the first that is not blank or 0.

    Returns
    -------
    Cycles
        A list of arrays, or of Recordings if one was given. Its `bounds` are the first and last row of each.

    Raises
    ------
    WarpwiseError
        If not exactly one way is given, or there is no whole cycle.

    Examples
    --------
    >>> cycles(np.arange(10), events=[1, 4, 8]).bounds
    [(1, 4), (4, 8)]
    """
    if sum(way is not None for way in (events, labels, peaks)) != 1:
        raise WarpwiseError("Give exactly one of events, labels and peaks, to say where to cut.")
    if start is not None and labels is None:
        raise WarpwiseError("start names the label that begins a cycle, so it needs labels.")
    if np.isscalar(labels):
        series, labels = _without_labels(series, str(labels))
    recording = as_recording(series, "The recording", gaps=True)
    values = recording.values
    rows = recording.rows_of(np.arange(len(values), dtype=float))
    if events is not None:
        spans = _between(_as_events(events, recording))
    elif labels is not None:
        spans = _by_labels(_spelled_labels(labels, len(recording))[np.rint(rows).astype(int)], start)
    else:
        spans = _by_peaks(sample_at(bridged(_signal(peaks, recording)), rows))
    whole = [(a, b) for a, b in spans if recording.missing[a : b + 1].mean(0).max() <= MOST_MISSING]
    spans, broken = whole, len(spans) - len(whole)
    if not spans:
        raise WarpwiseError(
            "The recording has no whole cycle: it takes two events, changes of label or peaks to make one."
        )
    bounds = [(round(rows[first]), round(rows[last])) for first, last in spans]
    if isinstance(series, Recording):
        found = Cycles(_part(recording, span, own) for span, own in zip(spans, bounds))
    else:
        gapped = np.where(recording.missing, np.nan, values)
        found = Cycles(gapped[first : last + 1] for first, last in spans)
    found.bounds, found.spans, found.broken = bounds, spans, broken
    return found


def _part(recording: Recording, span: tuple[int, int], rows: tuple[int, int]) -> Recording:
    within, step = slice(span[0], span[1] + 1), recording.step
    values = np.where(recording.missing[within], np.nan, recording.values[within])
    clock = SteadyClock(len(values), step, recording.times[recording.forwards][0] + span[0] * step) if step else None
    part = Recording.of_checked(values, clock, recording.names, f"{recording.title}[{rows[0]}:{rows[1]}]")
    part.named, part.units, part.ordered = recording.named, recording.units, recording.ordered
    return part


def _without_labels(series: Any, name: str) -> tuple[SeriesLike, ArrayLike]:
    if isinstance(series, Recording):
        return series, list(series.labels.values())[_column(name, list(series.labels))]
    columns = list(getattr(series, "columns", ()))
    column = columns[_column(name, [str(own) for own in columns])]
    return series.drop(columns=column), series[column]


def _column(name: str, names: Sequence[str]) -> int:
    if (k := position_of(name, names)) is None:
        raise WarpwiseError(f"The recording has no column {name!r} to cut by. It has: {list(names) or 'no names'}.")
    return k


def _signal(peaks: ArrayLike | None, recording: Recording) -> Array:
    rows = recording.rows
    if isinstance(peaks, str):
        return rows[:, _column(peaks, recording.names * recording.named)]
    signal = as_numbers(peaks, "peaks")
    if signal.ndim == 0 and signal in range(rows.shape[1]):
        return rows[:, int(signal)]
    if signal.shape != (len(rows),):
        raise WarpwiseError(
            f"peaks must name one of the {rows.shape[1]} channels, or be a signal of {len(rows)} samples."
        )
    return checked(signal, "peaks", gaps=True)[:, 0]


def _as_events(events: ArrayLike, recording: Recording) -> Array:
    rows, length = as_numbers(events, "events").ravel(), len(recording)
    if not ((rows >= -0.5) & (rows <= length + 0.5)).all() or (np.diff(np.rint(rows)) <= 0).any():
        raise WarpwiseError(f"`events` must be rising sample numbers from 0 to {length - 1}.")
    return np.unique(np.rint(sample_at(recording.places, rows)))


def _between(events: Array) -> Bounds:
    return [(int(first), int(last)) for first, last in pairwise(events)]


def _spelled(label: object) -> str:
    text = str(label).strip().casefold().removesuffix(".0")
    return "" if text in ("nan", "none", "<na>") else text


def _spelled_labels(labels: ArrayLike, length: int) -> Array:
    text = np.array([_spelled(label) for label in np.array(labels, dtype=object).ravel()])
    if len(text) != length:
        raise WarpwiseError(f"There are {len(text)} labels for {length} samples. Give one for each.")
    return text


def _by_labels(text: Array, start: Hashable) -> Bounds:
    length = len(text)
    turns = np.r_[0, np.flatnonzero(text[1:] != text[:-1]) + 1]
    blank = ["", "false"] + ["0"] * bool(np.count_nonzero(text[turns] == "0") > 1)
    runs = [(int(a), int(b) - 1) for a, b in pairwise([*turns, length]) if text[a] not in blank]
    if start is None and len({text[a] for a, _ in runs}) == len(runs):
        return runs if any(b > a for a, b in runs) else _between(np.array([a for a, _ in runs]))
    wanted = text[runs[0][0]] if start is None else _spelled(start)
    if wanted not in text:
        raise WarpwiseError(f"No sample has the label {start!r}. The labels are: {', '.join(np.unique(text)[:12])}.")
    begins = turns[text[turns] == wanted]
    # A phase that is under way at the first sample may have begun before it. A mark on one sample cannot have.
    return _between(begins[(begins > 0) | (text[min(1, length - 1)] != wanted)])


def _by_peaks(signal: Array) -> Bounds:
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import correlate, find_peaks
    from scipy.spatial.distance import cdist

    require_variation(signal, "The channel for peaks")
    # Only the signal's upper half sets the period, since its peaks are what is wanted.
    upper = gaussian_filter1d(np.maximum(signal - gaussian_filter1d(signal, min(len(signal) / 8, 500)), 0), 1.5)
    if (rhythm := period_of(upper[:, None])) is None:
        raise WarpwiseError("The channel for peaks does not repeat. Choose another, or cut at events or by labels.")
    period = rhythm.samples
    smooth = gaussian_filter1d(signal, period / 30)

    def tall(curve: Array) -> Array:
        found, about = find_peaks(curve, distance=max(1, 0.6 * period), prominence=0, wlen=max(3, 2 * period))
        return found[about["prominences"] > 0.35 * np.percentile(about["prominences"], 75)] if len(found) else found

    if len(found := tall(smooth)) < 2:
        return []
    # Where a cycle has two peaks, each is sometimes the taller. So peaks are chosen by how much their surroundings
    # resemble those of the most typical one.
    half, near = int(period // 2), max(1, period // 8)
    padded = np.pad(smooth - smooth.mean(), half)
    windows = np.array([padded[k : k + 2 * half + 1] for k in found[:: len(found) // 200 + 1]])
    typical = windows[np.median(cdist(windows, windows), axis=1).argmin()]
    found = tall(correlate(padded, typical - typical.mean(), "valid"))
    found = np.unique([max(k - near, 0) + smooth[max(k - near, 0) : k + near + 1].argmax() for k in found])
    found = found[(found > 0) & (found < len(signal) - 1)]
    return [(a, b) for a, b in _between(found) if b - a <= 2 * np.median(np.diff(found))]
