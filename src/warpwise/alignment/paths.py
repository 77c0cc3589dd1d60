"""Warping paths: making them, checking them, turning them into times, and comparing them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import as_numbers
from warpwise.core.types import Array

Prepared = TypeVar("Prepared")


class HasPath(Protocol):
    @property
    def path(self) -> Array: ...


PathLike = ArrayLike | HasPath


@dataclass(frozen=True)
class PathFinder(Generic[Prepared]):
    """A method as a collection uses it: what it needs of one series is worked out once, for all its pairs."""

    require: Callable[[Array, str], None]  # refuses a series, by name, that the method cannot take
    prepare: Callable[[Array], Prepared]
    path: Callable[[Prepared, Prepared, int | None], Array]  # corner to corner, within a band
    require_room: Callable[[int, int], None] = lambda n, m: None  # refuses two lengths that memory cannot hold


def path_through(x_times: Array, y_times: Array) -> Array:
    """The path of unit steps nearest to a rising curve of fractional (x, y) indices."""
    along = x_times + y_times
    crossings = [along[[0, -1]]]
    for times in (x_times, y_times):  # The cell changes wherever either index passes a half.
        crossings.append(np.interp(np.arange(np.rint(times[0]), np.rint(times[-1])) + 0.5, times, along))
    borders = np.unique(np.concatenate(crossings).round(7))
    inside = np.r_[along[0], (borders[1:] + borders[:-1]) / 2, along[-1]]
    cells = np.rint(np.c_[np.interp(inside, along, x_times), np.interp(inside, along, y_times)]).astype(np.int64)
    return cells[np.r_[True, np.diff(cells, axis=0).any(axis=1)]]


def uniform_path(n: int, m: int) -> Array:
    """The even stretch of one series over the other, as a proper path."""
    length = max(n, m)
    return np.rint(np.linspace((0, 0), (n - 1, m - 1), length)).astype(np.int64)


def mean_partner(own: Array, other: Array, length: int) -> Array:
    """For each of `length` samples, the mean index that a path pairs it with, or NaN if there is none."""
    count = np.bincount(own, minlength=length)
    return np.bincount(own, other, length) / np.where(count > 0, count, np.nan)


def distance_along(x: Array, y: Array, path: Array) -> float:
    return float(np.sqrt(np.square(x[path[:, 0]] - y[path[:, 1]]).sum()))


def as_points(path: PathLike, name: str) -> Array:
    points = as_numbers(getattr(path, "path", path), name)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points) or not np.isfinite(points).all():
        raise WarpwiseError(
            f"{name} must be rows of (index in x, index in y), all finite. Its shape is {points.shape}."
        )
    return points


def as_start(path: PathLike, x: Recording, y: Recording) -> Array:
    """A user's starting path, from rows to even steps. Samples that it skips are filled in."""
    points, n, m = as_points(path, "init"), len(x), len(y)
    if tuple(points[0]) != (0, 0) or tuple(points[-1]) != (n - 1, m - 1) or (np.diff(points, axis=0) < 0).any():
        raise WarpwiseError(f"init must run from (0, 0) to ({n - 1}, {m - 1}) and never step back.")
    if x.forwards != y.forwards:
        raise WarpwiseError("init cannot be used where one clock falls and the other rises. Sort the rows alike.")
    points = points[x.forwards]
    return path_through(sample_at(x.places, points[:, 0]), sample_at(y.places, points[:, 1]))


def alignment_error(path: PathLike, other: PathLike) -> float:
    """Measure how far apart two paths are.

    Parameters
    ----------
    path, other : array_like or Alignment
        Rows of (index in x, index in y).

    Returns
    -------
    float
        The mean distance, in samples, from each point of either path to the nearest point of the other.

    Raises
    ------
    WarpwiseError
        If either is not a list of finite pairs.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 4.1.

    Examples
    --------
    >>> alignment_error([(0, 0), (1, 1)], [(0, 0), (0, 1), (1, 1)])
    0.2
    """
    from scipy.spatial import KDTree

    a, b = as_points(path, "path"), as_points(other, "other")
    return float((KDTree(a).query(b)[0].sum() + KDTree(b).query(a)[0].sum()) / (len(a) + len(b)))
