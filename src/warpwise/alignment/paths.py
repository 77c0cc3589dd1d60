"""Warping paths: making them, checking them, turning them into times, and comparing them."""

from typing import Any

import numpy as np

from warpwise.errors import WarpwiseError
from warpwise.series import Array, as_numbers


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


def as_points(path: Any, name: str) -> Array:
    points = as_numbers(getattr(path, "path", path), name)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points) or not np.isfinite(points).all():
        raise WarpwiseError(
            f"{name} must be rows of (index in x, index in y), all finite. Its shape is {points.shape}."
        )
    return points


def as_start(path: Any, n: int, m: int) -> Array:
    """A user's starting path. Samples that it skips are filled in."""
    points = as_points(path, "init")
    if tuple(points[0]) != (0, 0) or tuple(points[-1]) != (n - 1, m - 1) or (np.diff(points, axis=0) < 0).any():
        raise WarpwiseError(f"init must run from (0, 0) to ({n - 1}, {m - 1}) and never step back.")
    return path_through(points[:, 0], points[:, 1])


def alignment_error(path: Any, other: Any) -> float:
    """The mean distance, in samples, from each point of either path to the nearest point of the other.

    This is the measure of Yamada et al., section 4.1. Each argument is a path or an Alignment.

    >>> alignment_error([(0, 0), (1, 1)], [(0, 0), (0, 1), (1, 1)])
    0.2
    """
    from scipy.spatial import KDTree

    a, b = as_points(path, "path"), as_points(other, "other")
    return float((KDTree(a).query(b)[0].sum() + KDTree(b).query(a)[0].sum()) / (len(a) + len(b)))
