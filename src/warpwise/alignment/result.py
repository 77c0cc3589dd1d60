"""What every aligner returns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from warpwise.alignment.paths import distance_along, mean_partner, path_through
from warpwise.errors import WarpwiseError
from warpwise.series import Array, as_numbers, require_same_channels, sample_at

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Times(NamedTuple):
    y_index: Array
    y_index_std: Array | None
    x_index: Array
    x_index_std: Array | None


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Which time in x belongs with which time in y.

    Attributes:
        x, y: The two series, as (time, channels).
        path: (m, 2) pairs of indices, in steps of (0, 1), (1, 0) and (1, 1).
        method: The name of the method.
        parameters: What the method chose or was given.
        history: For LSDTW, the SMI of the start and of each accepted update. For CTW, the cost of each round.
        reliable: From `align`: False if unrelated series would fit as well, or if distant warps fit alike.
        relation: From `align`: the relation that it found, in words.
        strength: From `align`: the relation's largest correlation, on stretches that its fit did not see.
        offset, drift: From the rigid mode: `x_index` is `offset + (1 + drift) * j` at sample j of y.
    """

    x: Array
    y: Array
    path: Array
    method: str
    parameters: dict[str, Any] = field(default_factory=dict)
    history: Array = field(default_factory=lambda: np.empty(0))
    reliable: bool | None = None
    relation: str | None = None
    strength: float | None = None
    offset: float | None = None
    drift: float | None = None
    times: Times | None = None  # where they are known better than the path shows

    @cached_property
    def y_index(self) -> Array:
        """For each sample of x, its fractional index in y, or NaN outside the matched stretch."""
        return self.times.y_index if self.times else mean_partner(self.path[:, 0], self.path[:, 1], len(self.x))

    @cached_property
    def x_index(self) -> Array:
        """For each sample of y, its fractional index in x, or NaN outside the matched stretch."""
        return self.times.x_index if self.times else mean_partner(self.path[:, 1], self.path[:, 0], len(self.y))

    @property
    def y_index_std(self) -> Array | None:
        """From `align`: the standard deviation of each of `y_index`, in samples of y."""
        return self.times.y_index_std if self.times else None

    @property
    def x_index_std(self) -> Array | None:
        """From `align`: the standard deviation of each of `x_index`, in samples of x."""
        return self.times.x_index_std if self.times else None

    @property
    def x_range(self) -> tuple[int, int]:
        """The first and last matched sample of x."""
        return int(self.path[0, 0]), int(self.path[-1, 0])

    @property
    def y_range(self) -> tuple[int, int]:
        """The first and last matched sample of y."""
        return int(self.path[0, 1]), int(self.path[-1, 1])

    @property
    def distance(self) -> float:
        """The Euclidean distance along the path. It needs equal numbers of channels."""
        require_same_channels(self.x, self.y, "a distance")
        return distance_along(self.x, self.y, self.path)

    def to_x(self, values: Any, *, labels: bool | None = None) -> Array:
        """Carry anything recorded on y's clock to x's.

        Numbers and times are interpolated. Text, booleans and categories go by nearest sample, and so does
        everything with `labels=True`, which suits numeric codes.
        """
        return _carried(values, self.y_index, len(self.y), "y", labels)

    def to_y(self, values: Any, *, labels: bool | None = None) -> Array:
        """Carry anything recorded on x's clock to y's. See `to_x`."""
        return _carried(values, self.x_index, len(self.x), "x", labels)

    def plot(self, file: str | PathLike[str] | None = None) -> Figure:
        """Draw both series, the path and the overlay. With a file, save the picture there."""
        from warpwise.plots.alignment import Side, draw_alignment
        from warpwise.plots.canvas import picture

        return picture(file, lambda figure: draw_alignment(figure, self, Side("x"), Side("y")))

    def at_rows(self, x: Array, x_places: Array, y: Array, y_places: Array) -> Alignment:
        """The same match between other samples, which lie at the given fractional indices of this one's."""

        def rows(indices: Array, places: Array) -> Array:
            return np.interp(indices, places, np.arange(len(places)))

        def moved(index: Array, std: Array | None, own: Array, other: Array) -> tuple[Array, Array | None]:
            index = sample_at(index, own)
            if std is None:
                return rows(index, other), None
            return rows(index, other), sample_at(std, own) * (len(other) - 1) / other[-1]

        times = Times(
            *moved(self.y_index, self.y_index_std, x_places, y_places),
            *moved(self.x_index, self.x_index_std, y_places, x_places),
        )
        path = path_through(rows(self.path[:, 0], x_places), rows(self.path[:, 1], y_places))
        return replace(self, x=x, y=y, path=path, times=times)

    def __repr__(self) -> str:
        doubt = ", not reliable" if self.reliable is False else ""
        return f"<Alignment by {self.method} of {len(self.x)} and {len(self.y)} samples{doubt}>"


def _carried(values: Any, times: Array, length: int, source: str, labels: bool | None) -> Array:
    zone = getattr(getattr(values, "dtype", None), "tz", None)
    if zone is not None and not labels:
        import pandas as pd

        universal = _carried(pd.DatetimeIndex(values).tz_convert(None), times, length, source, False)
        return pd.DatetimeIndex(universal, tz="UTC").tz_convert(zone).to_numpy()
    try:
        array = as_numbers(values, "values") if np.ma.isMaskedArray(values) else np.asarray(values)
    except ValueError as error:
        raise WarpwiseError(f"The values cannot be carried: {error}") from None
    if array.ndim == 0 or len(array) != length:
        raise WarpwiseError(
            f"The values have shape {array.shape}, but need one row for each of {source}'s {length} samples."
        )
    if hasattr(values, "columns") and labels is None:  # Each column of a table goes by its own kind.
        return np.column_stack([_boxed(_carried(column, times, length, source, None)) for _, column in values.items()])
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
