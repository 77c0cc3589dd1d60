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
    if (
        hasattr(values, "columns") and hasattr(values, "items") and labels is None
    ):  # Each column of a table goes by its own kind.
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


def _boxed(column: Array) -> Array:
    """A column that keeps its values when stacked beside columns of other kinds."""
    return column if column.dtype.kind == "f" else np.fromiter(column, object, len(column))
