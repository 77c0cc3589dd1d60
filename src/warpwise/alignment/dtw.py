"""Dynamic time warping (Yamada et al., section 3.1)."""

import math

from warpwise.alignment.open_ends import shared_path
from warpwise.alignment.result import Alignment
from warpwise.alignment.sweep import Sweep, least_sum
from warpwise.errors import WarpwiseError
from warpwise.series import SeriesLike, as_band, as_pair, require_same_channels


def dtw(x: SeriesLike, y: SeriesLike, *, band: int | None = None, open_ends: bool = False) -> Alignment:
    """The path with the least sum of squared Euclidean distances.

    `band=r` allows |i - j| <= r on equal lengths. On unequal lengths it allows r samples of the shorter series
    either side of the stretched diagonal, and always leaves a path.

    With `open_ends`, either series may start late or stop early, or lie wholly inside the other. The path covers
    the stretch that they share.

    >>> dtw([0, 0, 5, 9], [0, 5, 9]).path.tolist()
    [[0, 0], [1, 0], [2, 1], [3, 2]]
    """
    x, y = as_pair(x, y)
    require_same_channels(x, y, "DTW")
    band = as_band(band)
    if open_ends and band is not None:
        raise WarpwiseError("A band follows the diagonal between the ends, so it cannot go with open ends. Drop one.")
    path = shared_path(x, y) if open_ends else Sweep(x, y, band).path()
    return Alignment(x, y, path, "dtw", {"band": band, "open_ends": bool(open_ends)})


def dtw_distance(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> float:
    """The square root of the least sum of squared Euclidean distances along a path.

    >>> dtw_distance([0, 0, 4], [3, 4, 4])
    4.242640687119285
    """
    x, y = as_pair(x, y)
    require_same_channels(x, y, "DTW")
    return math.sqrt(least_sum(x, y, as_band(band)))
