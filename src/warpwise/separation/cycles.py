"""Cutting one long recording into its repetitions."""

from itertools import pairwise
from typing import Any

import numpy as np

from warpwise.errors import WarpwiseError
from warpwise.series import Array, SeriesLike, as_numbers, as_series, require_variation

Bounds = list[tuple[int, int]]


class Cycles(list[Array]):
    """A list of series. `bounds` holds the first and last sample of each in the recording."""

    bounds: Bounds


def cycles(
    series: SeriesLike, *, events: Any = None, labels: Any = None, peaks: Any = None, start: Any = None
) -> Cycles:
    """Cut a recording into cycles for `separate`, in one of three ways. What lies outside whole cycles is left out.

    Args:
        events: The samples at which one cycle ends and the next begins.
        labels: One label for each sample, or the name of a table's column of them. Labels that never come back,
            such as 1, 1, 2, 2, number the cycles. Otherwise a cycle begins wherever the label turns to `start`,
            which by default is the first label that is not blank or 0.
        peaks: A channel, by name or number, or a signal of the same length, whose main peaks are the events.
            Stretches between peaks that are over twice the usual length are pauses, and are left out.

    >>> cycles(np.arange(10), events=[1, 4, 8]).bounds
    [(1, 4), (4, 8)]
    """
    if sum(way is not None for way in (events, labels, peaks)) != 1:
        raise WarpwiseError("Give exactly one of events, labels and peaks, to say where to cut.")
    if start is not None and labels is None:
        raise WarpwiseError("start names the label that begins a cycle, so it needs labels.")
    names = list(getattr(series, "columns", ()))
    if np.isscalar(labels):
        labels, series = series[names[_column(labels, names)]], series.drop(columns=labels)
    values = as_series(series, "The recording")
    if events is not None:
        bounds = _between(_as_events(events, len(values)))
    elif labels is not None:
        bounds = _by_labels(labels, start, len(values))
    else:
        bounds = _by_peaks(_signal(peaks, values, names))
    if not bounds:
        raise WarpwiseError(
            "The recording has no whole cycle: it takes two events, changes of label or peaks to make one."
        )
    found = Cycles(values[first : last + 1] for first, last in bounds)
    found.bounds = bounds
    return found


def _column(name: Any, names: list[Any]) -> int:
    if name not in names:
        raise WarpwiseError(f"The recording has no column {name!r}. Its columns are: {names or 'not named'}.")
    return names.index(name)


def _signal(peaks: Any, values: Array, names: list[Any]) -> Array:
    if isinstance(peaks, str):
        return values[:, _column(peaks, names)]
    if np.ndim(peaks) == 0 and peaks in range(values.shape[1]):
        return values[:, int(peaks)]
    if np.shape(peaks) != (len(values),):
        raise WarpwiseError(
            f"peaks must name one of the {values.shape[1]} channels, or be a signal of {len(values)} samples."
        )
    return as_series(peaks, "peaks")[:, 0]


def _as_events(events: Any, length: int) -> Array:
    points = np.rint(as_numbers(events, "events")).ravel()
    if not ((points >= 0) & (points <= length)).all() or (np.diff(points) <= 0).any():
        raise WarpwiseError(f"events must be rising sample numbers from 0 to {length - 1}.")
    return np.unique(np.minimum(points, length - 1))


def _between(events: Array) -> Bounds:
    return [(int(first), int(last)) for first, last in pairwise(events)]


def _by_labels(labels: Any, start: Any, length: int) -> Bounds:
    def spelled(label: Any) -> str:
        text = str(label).strip().casefold().removesuffix(".0")
        return "" if text in ("nan", "none", "<na>") else text

    text = np.array([spelled(label) for label in labels])
    if len(text) != length:
        raise WarpwiseError(f"There are {len(text)} labels for {length} samples. Give one for each.")
    turns = np.r_[0, np.flatnonzero(text[1:] != text[:-1]) + 1]
    blank = ["", "false"] + ["0"] * bool(np.count_nonzero(text[turns] == "0") > 1)
    runs = [(int(a), int(b) - 1) for a, b in pairwise([*turns, length]) if text[a] not in blank]
    if start is None and len({text[a] for a, _ in runs}) == len(runs):
        return runs if any(b > a for a, b in runs) else _between(np.array([a for a, _ in runs]))
    wanted = text[runs[0][0]] if start is None else spelled(start)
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
    # The period is the first lag at which the signal's upper half resembles itself almost as well as it ever does.
    upper = gaussian_filter1d(np.maximum(signal - gaussian_filter1d(signal, min(len(signal) / 8, 500)), 0), 1.5)
    likeness = correlate(upper - upper.mean(), upper - upper.mean())[len(signal) - 1 :][: 2 * len(signal) // 3]
    lags = find_peaks(likeness, prominence=0.1 * likeness[0])[0]
    if not len(lags) or likeness[lags].max() < 0.2 * likeness[0]:
        raise WarpwiseError("The channel for peaks does not repeat. Choose another, or cut at events or by labels.")
    period = lags[np.argmax(likeness[lags] > 0.75 * likeness[lags].max())]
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
