"""Canonical time warping (Zhou and De la Torre), with the settings of Yamada et al., section 4.1."""

from functools import cached_property
from typing import Any

import numpy as np

from warpwise.alignment.lsmi import typical_distance
from warpwise.alignment.paths import as_start, distance_along, uniform_path
from warpwise.alignment.result import Alignment
from warpwise.alignment.sweep import Sweep
from warpwise.parallel import serial_blas
from warpwise.progress import progress
from warpwise.series import Array, SeriesLike, as_band, as_pair, require_variation

RIDGE = 0.01
KEPT_CORRELATION = 0.9
ROUNDS = 50


class Prepared:
    """What CTW and LSDTW need of one series, worked out once however many pairs it joins."""

    def __init__(self, series: Array) -> None:
        self.series = series

    @cached_property
    def centred(self) -> Array:
        return self.series - self.series.mean(0)

    @cached_property
    def rotated(self) -> Array:
        """The same distances in no more channels than samples, scaled so that the ridge has no units."""
        left, lengths, _ = np.linalg.svd(self.centred / self.centred.std(), full_matrices=False)
        return np.ascontiguousarray(left * lengths)

    @cached_property
    def scale(self) -> float:
        return typical_distance(self.rotated)


def canonical_axes(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Ridged CCA of paired, centred samples: the axes of x, the axes of y, and their correlations."""
    x_whitener, y_whitener = (
        np.linalg.inv(np.linalg.cholesky(v.T @ v / len(v) + RIDGE * np.eye(v.shape[1]))) for v in (x, y)
    )
    left, correlations, right = np.linalg.svd(x_whitener @ (x.T @ y / len(x)) @ y_whitener.T, full_matrices=False)
    return x_whitener.T @ left, y_whitener.T @ right.T, correlations


def ctw_prepared(x: Prepared, y: Prepared, path: Array | None = None, band: int | None = None) -> Alignment:
    if path is None:
        alike = x.series.shape[1] == y.series.shape[1]
        path = Sweep(x.centred, y.centred, band).path() if alike else uniform_path(len(x.series), len(y.series))
    seen, costs = {path.tobytes()}, []
    with progress("CTW", ROUNDS) as advance:
        for _ in range(ROUNDS):
            a, b = x.rotated - x.rotated[path[:, 0]].mean(0), y.rotated - y.rotated[path[:, 1]].mean(0)
            x_axes, y_axes, correlations = canonical_axes(a[path[:, 0]], b[path[:, 1]])
            kept = 1 + int(np.searchsorted(correlations.cumsum(), KEPT_CORRELATION * correlations.sum()))
            a, b = a @ x_axes[:, :kept], b @ y_axes[:, :kept]
            path = Sweep(a, b, band).path()
            costs.append(distance_along(a, b, path) ** 2)
            if path.tobytes() in seen:
                break
            seen.add(path.tobytes())
            advance()
    chosen = {"dimensions": kept, "correlations": correlations[:kept].tolist(), "ridge": RIDGE, "band": band}
    return Alignment(x.series, y.series, path, "ctw", chosen, np.array(costs))


def prepare_pair(x: SeriesLike, y: SeriesLike, init: Any) -> tuple[Prepared, Prepared, Array | None]:
    x, y = as_pair(x, y)
    require_variation(x, "x")
    require_variation(y, "y")
    return Prepared(x), Prepared(y), None if init is None else as_start(init, len(x), len(y))


def ctw(x: SeriesLike, y: SeriesLike, *, init: Any = None, band: int | None = None) -> Alignment:
    """Alternate CCA and DTW until the path repeats. x and y may have different numbers of channels.

    It starts from the path `init`, or else from DTW, or from the uniform stretch where the channels differ in number.

    >>> t = np.linspace(0, 6, 50)
    >>> ctw(np.c_[np.sin(t), t], np.c_[3 * t, 2 * np.sin(t), t]).y_index[[10, 40]].tolist()
    [10.0, 40.0]
    """
    with serial_blas():
        return ctw_prepared(*prepare_pair(x, y, init), as_band(band))
