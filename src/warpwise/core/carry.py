"""Carrying values from one clock to another: numbers and times by interpolation, all else by nearest sample."""

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import as_numbers
from warpwise.core.types import Array, SeriesLike


def carried_to(values: SeriesLike, times: Array, length: int, source: str, labels: bool | None) -> Array:
    """The values at fractional indices `times`, where NaN gives a blank. `source` names their `length` rows."""
    if isinstance(values, Recording):
        values = values.rows
    zone = getattr(getattr(values, "dtype", None), "tz", None)
    if zone is not None and not labels:
        import pandas as pd

        universal = carried_to(pd.DatetimeIndex(values).tz_convert(None), times, length, source, False)
        return pd.DatetimeIndex(universal, tz="UTC").tz_convert(zone).to_numpy()
    try:
        array = as_numbers(values, "values") if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    except ValueError as error:
        raise WarpwiseError(f"The values cannot be carried: {error}") from None
    if array.ndim == 0 or len(array) != length:
        raise WarpwiseError(
            f"The values have shape {array.shape}, but need one row for each of {source}'s {length} samples."
        )
    # Each column of a table goes by its own kind.
    if hasattr(values, "columns") and hasattr(values, "items") and labels is None:
        return np.column_stack(
            [_boxed(carried_to(column, times, length, source, None)) for _, column in values.items()]
        )
    if labels is None:
        labels = str(getattr(values, "dtype", "")) == "category"
    unmatched = np.isnan(times)
    times = np.nan_to_num(times)
    if labels or array.dtype.kind not in "iufcmM":
        carried, missing = array[np.rint(times).astype(np.int64)], None
        carried = carried.astype(object) if unmatched.any() else carried
    elif array.dtype.kind in "mM":
        finer = array.astype(np.result_type(array.dtype, f"{array.dtype.kind}8[us]"))
        carried, missing = sample_at(finer, times), "NaT"
    else:
        carried, missing = sample_at(array.astype(np.result_type(array.dtype, np.float64)), times), "nan"
    if unmatched.any():
        carried[unmatched] = missing
    return carried


def areas_carried(values: SeriesLike, times: Array, length: int, source: str) -> Array:
    """As `carried_to`, for numbers whose sum is to be kept. Outside the times that are not NaN, all is NaN."""
    carried = carried_to(values, times, length, source, False)
    if carried.dtype.kind != "f":
        raise WarpwiseError("Only numbers have an area to keep.")
    matched = np.flatnonzero(~np.isnan(times))
    matched = matched[np.argsort(times[matched], kind="stable")]
    rows = values.rows if isinstance(values, Recording) else as_numbers(values, "values")
    if len(matched):
        carried[matched] = areas_at(rows, times[matched])
    return carried


def areas_at(values: Array, times: Array) -> Array:
    """What lies under (time, ...) values from halfway before each rising time to halfway after, so that sums are kept.

    It is NaN where that touches a NaN.
    """
    middles = (times[1:] + times[:-1]) / 2
    first, last = (times[0] - 0.5, times[-1] + 0.5)
    borders = np.r_[first, middles, last] + 0.5
    totals, holes = (
        np.diff(sample_at(np.insert(np.cumsum(own, axis=0), 0, 0, axis=0), borders), axis=0)
        for own in (np.nan_to_num(values), np.isnan(values).astype(float))
    )
    return np.where(holes > 0, np.nan, totals)


def _boxed(column: Array) -> Array:
    """A column that keeps its values when stacked beside columns of other kinds."""
    return column if column.dtype.kind == "f" else np.fromiter(column, object, len(column))
