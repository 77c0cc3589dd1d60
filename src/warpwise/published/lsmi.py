"""Squared-loss mutual information, estimated by least squares (Yamada et al., section 2.2.2)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from warpwise.core.arrays import standardised
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_unlike_pair
from warpwise.core.parallel import serial_blas
from warpwise.core.types import Array, SeriesLike
from warpwise.kernels import lsmi as kernels

CENTRES = 100
FOLDS = 3


class Grid(NamedTuple):
    """What cross-validation chooses from."""

    widths: Array  # multiples of each series' typical distance
    ridges: Array
    hide_centres: bool  # whether a fold's own samples are barred from serving as centres


PUBLISHED = Grid(np.linspace(2, 0.2, 10) ** -0.5, np.array([0.1, 0.01]), hide_centres=False)
# The published ridges shrink the estimate by almost half, which matters when the number itself is wanted.
WIDE = Grid(2.0 ** np.arange(-3, 3.1, 0.5), 10.0 ** np.arange(0, -8.1, -0.5), hide_centres=True)


class Ratio(NamedTuple):
    """An estimate of the density ratio p(x, y) / p(x) p(y), and the SMI that follows from it."""

    smi: float
    alpha: Array
    x_centres: Array
    y_centres: Array
    x_width: float
    y_width: float
    ridge: float


def typical_distance(series: Array) -> float:
    """The paper's m: the median distance between samples, over the square root of two."""
    distances = pdist(series[:: -(-len(series) // 1000)])
    apart = distances[distances > 0]  # A series that mostly rests would otherwise have a median of 0.
    return float(np.median(apart) if len(apart) else np.ptp(series, axis=0).max() or 1.0) / np.sqrt(2)


@lru_cache(maxsize=256)
def _shuffled(count: int) -> tuple[Array, Array, Array, Array]:
    """The order of the pairs, the borders of their folds, which pairs are centres, and those centres' folds."""
    order = np.random.default_rng(0).permutation(count)
    folds = np.linspace(0, count, min(FOLDS, count) + 1).astype(np.int64)
    chosen = np.linspace(0, count - 1, min(CENTRES, count)).astype(np.int64)
    return order, folds, chosen, np.searchsorted(folds, np.argsort(order)[chosen], "right") - 1


def fit_ratio(x: Array, y: Array, pairs: Array, scales: tuple[float, float], grid: Grid) -> Ratio:
    """Fit the ratio to x and y at the given pairs of indices, choosing widths and ridge by cross-validation."""
    order, folds, chosen, centre_folds = (_shuffled if len(pairs) < 5000 else _shuffled.__wrapped__)(len(pairs))
    barred = centre_folds if grid.hide_centres else np.full(len(chosen), -1)
    x_centres, y_centres = x[pairs[chosen, 0]], y[pairs[chosen, 1]]
    widths = np.outer(grid.widths, scales)
    kk, ll, kl = kernels.fold_sums(x, y, pairs[order, 0], pairs[order, 1], folds, x_centres, y_centres, widths)
    losses = kernels.cross_validate(kk, ll, kl, folds, barred, grid.ridges)
    w, r = divmod(int(losses.argmin()), len(grid.ridges))
    alpha = kernels.weights(kk[w], ll[w], kl[w], folds, -1, barred, grid.ridges[r])
    value = float(alpha @ kl[w, -1]) / (2 * len(pairs)) - 0.5  # equation 6
    return Ratio(value, alpha, x_centres, y_centres, float(widths[w, 0]), float(widths[w, 1]), float(grid.ridges[r]))


def kernel_values(series: Array, centres: Array, width: float) -> Array:
    squares = np.empty((len(series), len(centres)))
    kernels.squared_distances(series, np.arange(len(series)), centres, squares)
    return kernels.gaussian(squares, width)


def smi(x: SeriesLike, y: SeriesLike) -> float:
    """Estimate the squared-loss mutual information of paired samples, which sees any kind of dependence.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), equally long, in any units.

    Returns
    -------
    float
        0 if they are independent, and larger the less they are. For Gaussians of correlation r it is r² / (2 - 2r²).

    Raises
    ------
    WarpwiseError
        If the lengths differ, or there are fewer than six samples.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 2.2.2.

    Examples
    --------
    >>> u = np.random.default_rng(0).normal(size=500)
    >>> smi(u, u**2) > 0.5
    True
    """
    x, y = (np.asarray(own.values) for own in as_unlike_pair(x, y))
    if len(x) != len(y):
        raise WarpwiseError(f"SMI needs paired samples, but x has {len(x)} and y has {len(y)}. Align them first.")
    if len(x) < 2 * FOLDS:
        raise WarpwiseError(f"SMI needs at least {2 * FOLDS} samples to cross-validate, and there are {len(x)}.")
    x, y = standardised(x), standardised(y)
    if not (x.any() and y.any()):
        return 0.0
    pairs = np.repeat(np.arange(len(x))[:, None], 2, axis=1)
    with serial_blas():
        return max(fit_ratio(x, y, pairs, (typical_distance(x), typical_distance(y)), WIDE).smi, 0.0)
