"""Turning series into features of shape and of timing."""

from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from warpwise.core.arrays import resampled
from warpwise.core.series import as_choice, as_count
from warpwise.core.types import Array, CollectionLike
from warpwise.estimators.base import OnSeries
from warpwise.separation.api import separate


class ShapeTimeSplitter(TransformerMixin, OnSeries):
    """Turn series of any lengths into rows of one width, against the training set's neutral shape.

    Parameters
    ----------
    parts : {"both", "shape", "timing", "distances"}
        The values on the shape's clock, the index of each of its samples, or the shape and time distances.
    length : int, optional
        Resample shape and timing to this many points.
    method, nu, band, standardise, workers
        As for `warpwise.separate`.

    Attributes
    ----------
    separation_ : Separation
        The training set's.
    """

    _shortest = 2

    def __init__(
        self,
        parts: str = "both",
        *,
        length: int | None = None,
        method: str = "size",
        nu: float | str = "auto",
        band: int | None = None,
        standardise: bool = False,
        workers: int | None = None,
    ) -> None:
        self.parts, self.length, self.method, self.nu = parts, length, method, nu
        self.band, self.standardise, self.workers = band, standardise, workers

    def fit(self, X: CollectionLike, y: object = None) -> Self:
        options = {name: getattr(self, name) for name in ("method", "nu", "band", "standardise", "workers")}
        self.separation_ = separate(self._learned(X), **options)
        return self

    def transform(self, X: CollectionLike) -> Array:
        check_is_fitted(self)
        found, (length, shape, timing) = map(self.separation_.project, self._series(X)), self._layout()
        if not length:
            return np.array([(p.shape_distance, p.time_distance) for p in found])
        columns = [[p.values] * shape + [p.timing] * timing for p in found]
        return np.array([resampled(np.column_stack(own), length).T.ravel() for own in columns])

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        length, shape, timing = self._layout()
        curves = [f"shape{c}" for c in range(self.separation_.shape.shape[1])] * shape + ["timing"] * timing
        names = [f"{curve}_{k}" for curve in curves for k in range(length)] or ["shape_distance", "time_distance"]
        return np.array(names, dtype=object)

    def _layout(self) -> tuple[int, bool, bool]:
        """The points of each curve, which is 0 for distances, and whether the shape and the timing are wanted."""
        parts = as_choice(self.parts, "parts", ("both", "shape", "timing", "distances"))
        length = len(self.separation_.shape) if self.length is None else as_count(self.length, "length", 2)
        return 0 if parts == "distances" else length, parts != "timing", parts != "shape"
