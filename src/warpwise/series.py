"""The one door: whatever users pass becomes a checked array here."""

import numbers
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import psutil

from warpwise.errors import WarpwiseError

Array = np.ndarray
SeriesLike = Any  # (time,) or (time, channels): an array, a list, a pandas Series or a DataFrame
CollectionLike = Any  # a list or dict of series, or an array with one series along its first axis

TRANSPOSED = 20  # channels for each sample
LARGEST, SMALLEST = 1e100, 1e-100  # Beyond these, sums of squares leave the range of float64.


_WIDE = "warpwise_wide"


class _Wide(np.ndarray):
    """Marks a series whose many channels are meant."""


def wide(series: SeriesLike) -> SeriesLike:
    """Insist that a series with twenty or more times as many channels as samples is not transposed."""
    if hasattr(series, "columns"):  # A table keeps its names.
        series = series.copy(deep=False)
        series.attrs = {**series.attrs, _WIDE: True}
        return series
    return np.asanyarray(np.ma.filled(series.astype(float), np.nan) if np.ma.isMaskedArray(series) else series).view(
        _Wide
    )


def as_series(values: SeriesLike, name: str) -> Array:
    """A fresh float64 array of (time, channels), or an error that names the fault."""
    series = as_numbers(values, name)
    if series.ndim not in (1, 2):
        raise WarpwiseError(
            f"{name} has shape {series.shape}, but a series is (time,) or (time, channels). Reshape it."
        )
    if series.size == 0:
        raise WarpwiseError(f"{name} is empty (shape {series.shape}). It needs at least one sample and one channel.")
    series = series.reshape(len(series), -1)
    if series.shape[1] >= TRANSPOSED * len(series) and not (
        isinstance(values, _Wide) or _WIDE in getattr(values, "attrs", ())
    ):
        raise WarpwiseError(
            f"{name} has {len(series)} samples of {series.shape[1]} channels, so it is probably transposed. Time runs "
            "down the rows: transpose it. If the shape is right, insist with warpwise.wide(series), or --wide."
        )
    peak = np.abs(series).max()
    if not peak < np.inf:
        sample, channel = np.argwhere(~np.isfinite(series))[0]
        fault = "NaN" if np.isnan(series[sample, channel]) else "infinity"
        raise WarpwiseError(f"{name} has {fault} at sample {sample}, channel {channel}. Fill it in or cut it out.")
    if peak > LARGEST or 0 < peak < SMALLEST:
        raise WarpwiseError(f"{name} peaks at {peak:.3g}, outside {SMALLEST:g} to {LARGEST:g}. Give it in other units.")
    return series


def as_numbers(values: Any, name: str) -> Array:
    """A fresh float64 array of any shape, with NaN for what is missing or masked."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise WarpwiseError(f"{name} has rows of different lengths. Every sample needs the same channels.") from None
    if array.dtype.kind == "c":
        raise WarpwiseError(f"{name} has complex numbers. Pass the real and imaginary parts as two channels.")
    if array.dtype.kind not in "biuf":
        array = array.copy()
        for place, item in np.ndenumerate(array):
            if item is None or type(item).__name__ == "NAType":
                array[place] = np.nan
            elif isinstance(item, complex | np.timedelta64) or not isinstance(item, numbers.Number | np.bool_):
                kind = "text" if isinstance(item, str | bytes) else f"a {type(item).__name__}"
                raise WarpwiseError(
                    f"{name} has {kind} ({str(item)[:40]!r}) at {list(place)}. Pass real numbers only, without labels "
                    "or times. warpwise.read(file).values gives those of a file."
                )
    result = np.array(array, dtype=np.float64, order="C")
    if np.ma.isMaskedArray(values):
        result[np.ma.getmaskarray(values)] = np.nan
    return result


def as_pair(x: SeriesLike, y: SeriesLike) -> tuple[Array, Array]:
    """Two series. Tables that name the same columns are matched by name."""
    return as_series(x, "x"), as_series(in_order_of(x, y), "y")


def as_collection(collection: CollectionLike, name: str, like: SeriesLike = None) -> tuple[list[str], list[Array]]:
    """Series with the same channels, and what to call each in a message. Tables are matched by name to `like`."""
    if isinstance(collection, str | bytes) or not isinstance(collection, Iterable) or hasattr(collection, "columns"):
        raise WarpwiseError(
            f"{name} must be a list of series, or an array with one series along its first axis, not a "
            f"{type(collection).__name__}. warpwise.read_collection(files).series gives those of files."
        )
    named = isinstance(collection, Mapping)
    items = list(collection.values() if named else collection)  # type: ignore[attr-defined]
    names = [str(key) for key in collection] if named else [f"{name}[{k}]" for k in range(len(items))]
    if not items:
        raise WarpwiseError(f"{name} is empty. It needs at least one series.")
    if np.isscalar(items[0]):
        raise WarpwiseError(f"{name} holds numbers, so it is one series. Put it in a list: [series].")
    like = items[0] if like is None else like
    series = [as_series(in_order_of(like, item), own) for own, item in zip(names, items)]
    counts = [s.shape[1] for s in series]
    if len(set(counts)) > 1:
        usual = max(dict.fromkeys(counts), key=counts.count)
        odd = next(k for k, count in enumerate(counts) if count != usual)
        raise WarpwiseError(
            f"{names[odd]} has {counts[odd]} channels, but {names[counts.index(usual)]} has {usual}. All need the same."
        )
    return names, series


def first_of(collection: CollectionLike) -> SeriesLike:
    """A collection's first series as it was given, to learn its column names from; None if it has no such thing."""
    if isinstance(collection, Collection) and not isinstance(collection, np.ndarray):
        return next(iter(collection.values() if isinstance(collection, Mapping) else collection), None)
    return None


def in_order_of(model: SeriesLike, series: SeriesLike) -> SeriesLike:
    """`series` with its columns in the order of `model`'s, if both are tables with the same names."""
    wanted, found = (list(getattr(table, "columns", ())) for table in (model, series))
    return series[wanted] if wanted != found and set(wanted) == set(found) and len(set(found)) == len(found) else series


def as_count(value: Any, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0 or value < least:
        raise WarpwiseError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(float(value))


def as_band(band: Any) -> int | None:
    return None if band is None else as_count(band, "band (in samples)")


def as_choice(value: Any, name: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise WarpwiseError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value.lower()


def require_same_channels(x: Array, y: Array, method: str) -> None:
    if x.shape[1] != y.shape[1]:
        raise WarpwiseError(
            f"x has {x.shape[1]} channels and y has {y.shape[1]}, but {method} compares them one to one. "
            "Choose matching channels, or use align, which takes any two sensors."
        )


def require_variation(series: Array, name: str) -> None:
    if not (series != series[0]).any():
        raise WarpwiseError(f"{name} is constant, so nothing in it tells one time from another. Choose other channels.")


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse at once a job that would take more than most of the free memory."""
    if needed > 1e8 and needed > 0.8 * (free := psutil.virtual_memory().available):
        raise WarpwiseError(f"{what} needs {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {advice}")


def standardised(series: Array) -> Array:
    """Each channel at mean 0 and standard deviation 1. A constant channel becomes 0."""
    centred = series - series[0]  # exact for a constant channel, unlike the mean
    centred -= centred.mean(0)
    spread = centred.std(0)
    return centred / np.where(spread > 0, spread, 1)


def channel_scales(series: Sequence[Array]) -> Array:
    """Each channel's standard deviation over a whole collection, or 1 where it has none."""
    count = sum(map(len, series))
    mean = series[0][0] + sum((s - series[0][0]).sum(0) for s in series) / count
    spread = np.sqrt(sum(np.square(s - mean).sum(0) for s in series) / count)
    return np.where(spread > 0, spread, 1.0)


def sample_at(series: Array, times: Array) -> Array:
    """Linear interpolation along the first axis, at fractional indices held within the ends."""
    times = np.clip(times, 0, len(series) - 1)
    below = np.floor(times).astype(np.int64)
    above = np.ceil(times).astype(np.int64)
    share = (times - below).reshape(times.shape + (1,) * (series.ndim - 1))
    return series[below] + share * (series[above] - series[below])


def resampled(series: Array, length: int) -> Array:
    return sample_at(series, np.linspace(0, len(series) - 1, length))
