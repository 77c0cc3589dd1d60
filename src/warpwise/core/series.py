"""The checks on what users pass: numbers become a checked array, and options their plain values."""

import numbers
from collections.abc import Collection
from typing import Any, TypeGuard

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array, SeriesLike

TRANSPOSED = 20  # channels for each sample
LARGEST, SMALLEST = 1e100, 1e-100  # Beyond these, sums of squares leave the range of float64.

_WIDE = "warpwise_wide"


class _Wide(np.ndarray):
    """Marks a series whose many channels are meant."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """A mean or a sum is a plain number."""
        return array[()] if return_scalar or not array.ndim else super().__array_wrap__(array, context, False)


class Marked(_Wide):
    """A recording's values that remember their clock, and where they were filled in. What is made of them does not."""

    missing: Array | None = None
    names: list[str] | None = None
    clock: Any = None  # of their even steps


_PLAIN = (np.ndarray, np.memmap, _Wide)


def wide(series: SeriesLike) -> SeriesLike:
    """Insist that a series with twenty or more times as many channels as samples is not transposed.

    An array of (series, time, channels) needs this as soon as it has more channels than samples.

    Parameters
    ----------
    series : array_like or DataFrame
        (time, channels), or (series, time, channels).

    Returns
    -------
    ndarray or DataFrame
        The same values, marked so that every function takes them as they are.
    """
    if hasattr(series, "places"):  # A Recording has passed this check already.
        return series
    if hasattr(series, "columns") and hasattr(series, "copy"):  # A table keeps its names.
        table = series.copy(deep=False)
        table.attrs = {**table.attrs, _WIDE: True}
        return table
    return marked_wide(np.ma.filled(series.astype(float), np.nan) if isinstance(series, np.ma.MaskedArray) else series)


def marked_wide(values: object) -> Array:
    return np.asanyarray(values).view(_Wide)


def is_wide(values: object) -> bool:
    return isinstance(values, _Wide) or _WIDE in getattr(values, "attrs", ())


def is_plain(values: object) -> TypeGuard[Array]:
    """Whether this is an array with some real numbers, and nothing beside them such as a mask or names."""
    return isinstance(values, np.ndarray) and type(values) in _PLAIN and values.dtype.kind in "biuf" and values.size > 0


def checked(values: object, name: str, *, gaps: bool = False) -> Array:
    """A fresh float64 array of (time, channels), or an error that names the fault. With `gaps`, NaN may stand."""
    series = as_numbers(values, name)
    if series.ndim not in (1, 2):
        raise WarpwiseError(
            f"{name} has shape {series.shape}, but a series is (time,) or (time, channels). Reshape it."
        )
    if series.size == 0:
        raise WarpwiseError(f"{name} is empty (shape {series.shape}). It needs at least one sample and one channel.")
    series = series.reshape(len(series), -1)
    if not is_wide(values):
        require_upright(*series.shape, name)
    require_in_range(series, name, gaps=gaps)
    return series


def require_upright(samples: int, channels: int, name: str) -> None:
    if channels >= TRANSPOSED * samples:
        raise WarpwiseError(
            f"{name} has {samples} samples of {channels} channels, so it is probably transposed. Time runs down the "
            "rows: transpose it. If the shape is right, insist with `wide`."
        )


def require_in_range(series: Array, name: str, *, gaps: bool = False) -> None:
    largest, least = (np.fmax, np.fmin) if gaps else (np.maximum, np.minimum)
    peak = max(largest.reduce(series, axis=None, initial=0), -least.reduce(series, axis=None, initial=0))
    if not peak < np.inf:
        sample, channel = np.argwhere(np.isinf(series) if gaps else ~np.isfinite(series))[0]
        fault = "NaN" if np.isnan(series[sample, channel]) else "infinity"
        raise WarpwiseError(f"{name} has {fault} at sample {sample}, channel {channel}. Fill it in or cut it out.")
    if peak > LARGEST or 0 < peak < SMALLEST:
        raise WarpwiseError(f"{name} peaks at {peak:.3g}, outside {SMALLEST:g} to {LARGEST:g}. Give it in other units.")


def as_numbers(values: object, name: str) -> Array:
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
                    "or times. warpwise.read(file) tells those apart in a file."
                )
    result = np.array(array, dtype=np.float64, order="C")
    if isinstance(values, np.ma.MaskedArray):
        result[np.ma.getmaskarray(values)] = np.nan
    return result


def as_count(value: object, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0 or value < least:
        raise WarpwiseError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(float(value))


def as_band(band: object) -> int | None:
    return None if band is None else as_count(band, "band (in samples)")


def as_standardise(value: object) -> bool | str:
    if value not in (False, True, "each"):
        raise WarpwiseError(f"standardise must be True, False or 'each', not {value!r}.")
    return value if isinstance(value, str) else bool(value)


def as_choice(value: object, name: str, choices: Collection[str]) -> str:
    """The choice that is meant, in any letter case."""
    for choice in choices:
        if isinstance(value, str) and value.lower() == choice.lower():
            return choice
    raise WarpwiseError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def require_same_channels(x: Array, y: Array, method: str) -> None:
    if x.shape[1] != y.shape[1]:
        raise WarpwiseError(
            f"x has {x.shape[1]} channels and y has {y.shape[1]}, but {method} compares them one to one. "
            "Choose matching channels, or use align, which takes any two sensors."
        )


def require_variation(series: Array, name: str) -> None:
    if not (np.fmax.reduce(series) > np.fmin.reduce(series)).any():
        raise WarpwiseError(f"{name} is constant, so nothing in it tells one time from another. Choose other channels.")
