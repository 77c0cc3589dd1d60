"""Dynamic time warping (Yamada et al., section 3.1)."""

import math

from warpwise.alignment.result import Alignment
from warpwise.alignment.sweep import Sweep, least_sum
from warpwise.series import SeriesLike, as_band, as_pair, require_same_channels


def dtw(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> Alignment:
    """The path with the least sum of squared Euclidean distances.

    `band=r` allows |i - j| <= r on equal lengths. On unequal lengths it allows r samples of the shorter series
    either side of the stretched diagonal, and always leaves a path.

    >>> dtw([0, 0, 5, 9], [0, 5, 9]).path.tolist()
    [[0, 0], [1, 0], [2, 1], [3, 2]]
    """
    x, y = as_pair(x, y)
    require_same_channels(x, y, "DTW")
    band = as_band(band)
    return Alignment(x, y, Sweep(x, y, band).path(), "dtw", {"band": band})


def dtw_distance(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> float:
    """The square root of the least sum of squared Euclidean distances along a path.

    >>> dtw_distance([0, 0, 4], [3, 4, 4])
    4.242640687119285
    """
    x, y = as_pair(x, y)
    require_same_channels(x, y, "DTW")
    return math.sqrt(least_sum(x, y, as_band(band)))
