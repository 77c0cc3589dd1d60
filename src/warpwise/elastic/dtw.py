"""Dynamic time warping (Yamada et al., section 3.1)."""

import math
from dataclasses import dataclass

from warpwise.alignment.result import Alignment
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_arrays, as_pair
from warpwise.core.series import as_band, require_same_channels
from warpwise.core.types import Json, SeriesLike
from warpwise.elastic.open_ends import shared_path
from warpwise.elastic.sweep import Sweep, least_sum


@dataclass(frozen=True, eq=False, repr=False)
class DtwAlignment(Alignment):
    method = "dtw"
    band: int | None
    opened: bool

    @property
    def open_ends(self) -> bool:
        return self.opened

    @property
    def parameters(self) -> Json:
        return {"band": self.band, "open_ends": self.opened}

    def summary(self) -> Json:
        return super().summary() | {"distance": self.distance}

    def _headline(self) -> str:
        return f"Aligned by dtw: distance {self.distance:.6g}."


def dtw(x: SeriesLike, y: SeriesLike, *, band: int | None = None, open_ends: bool = False) -> Alignment:
    """Find the path with the least sum of squared Euclidean distances: dynamic time warping.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with the same channels.
    band : int, optional
        On equal lengths, allow ``|i - j| <= band``. On unequal lengths, allow that many samples of the shorter series
        either side of the stretched diagonal, which always leaves a path.
    open_ends : bool
        Either series may start late or stop early, or lie wholly inside the other. The path covers what they share.

    Returns
    -------
    Alignment

    Raises
    ------
    WarpwiseError
        If a series is empty or not finite, the channels differ in number, or a band comes with open ends.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 3.1.

    Examples
    --------
    >>> dtw([0, 0, 5, 9], [0, 5, 9]).path.tolist()
    [[0, 0], [1, 0], [2, 1], [3, 2]]
    """
    first, second = as_pair(x, y)
    x, y = first.values, second.values
    require_same_channels(x, y, "DTW")
    band = as_band(band)
    if open_ends and band is not None:
        raise WarpwiseError("A `band` follows the diagonal, so it cannot go with `open_ends`. Drop one.")
    path = shared_path(x, y) if open_ends else Sweep(x, y, band).path()
    return DtwAlignment(first, second, path, band, bool(open_ends)).between_rows()


def dtw_distance(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> float:
    """Measure the DTW distance, without the time and memory that a path takes.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with the same channels.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.

    Returns
    -------
    float
        The square root of the least sum of squared Euclidean distances along a path.

    Raises
    ------
    WarpwiseError
        If a series is empty or not finite, or the channels differ in number.

    Examples
    --------
    >>> dtw_distance([0, 0, 4], [3, 4, 4])
    4.242640687119285
    """
    x, y = as_arrays(x, y)
    require_same_channels(x, y, "DTW")
    return math.sqrt(least_sum(x, y, as_band(band)))
