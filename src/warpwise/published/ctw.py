"""Canonical time warping (Zhou and De la Torre), with the settings of Yamada et al., section 4.1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warpwise.alignment.paths import PathFinder, PathLike, as_start, distance_along, uniform_path
from warpwise.alignment.result import Alignment
from warpwise.core.cca import cca
from warpwise.core.inputs import as_unlike_pair
from warpwise.core.parallel import serial_blas
from warpwise.core.progress import progress
from warpwise.core.recording import Recording
from warpwise.core.series import as_band, require_variation
from warpwise.core.types import Array, Json, SeriesLike
from warpwise.elastic.sweep import Sweep
from warpwise.published.lsmi import typical_distance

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


@dataclass(frozen=True, eq=False, repr=False)
class CtwAlignment(Alignment):
    method = "ctw"
    correlations: Array  # of the components that were kept
    costs: Array
    band: int | None

    @property
    def history(self) -> Array:
        return self.costs

    @property
    def parameters(self) -> Json:
        kept = self.correlations.tolist()
        return {"dimensions": len(kept), "correlations": kept, "ridge": RIDGE, "band": self.band}

    def _headline(self) -> str:
        return f"Aligned by ctw: canonical correlations {', '.join(f'{value:.2f}' for value in self.correlations[:5])}."


def ctw_path(x: Prepared, y: Prepared, path: Array | None, band: int | None) -> tuple[Array, Array, Array]:
    """The path, the canonical correlations that were kept, and the cost of each round."""
    if path is None:
        alike = x.series.shape[1] == y.series.shape[1]
        path = Sweep(x.centred, y.centred, band).path() if alike else uniform_path(len(x.series), len(y.series))
    seen, costs = {path.tobytes()}, []
    with progress("CTW", ROUNDS) as advance:
        for _ in range(ROUNDS):
            a, b = x.rotated - x.rotated[path[:, 0]].mean(0), y.rotated - y.rotated[path[:, 1]].mean(0)
            u, v = a[path[:, 0]], b[path[:, 1]]
            x_axes, y_axes, correlations = cca(u.T @ u / len(u), v.T @ v / len(u), u.T @ v / len(u), RIDGE)
            kept = 1 + int(np.searchsorted(correlations.cumsum(), KEPT_CORRELATION * correlations.sum()))
            a, b = a @ x_axes[:, :kept], b @ y_axes[:, :kept]
            path = Sweep(a, b, band).path()
            costs.append(distance_along(a, b, path) ** 2)
            if path.tobytes() in seen:
                break
            seen.add(path.tobytes())
            advance()
    return path, correlations[:kept], np.array(costs)


FINDER = PathFinder(require_variation, Prepared, lambda x, y, band: ctw_path(x, y, None, band)[0])


def prepare_pair(x: Recording, y: Recording, init: PathLike | None) -> tuple[Prepared, Prepared, Array | None]:
    require_variation(x.values, "x")
    require_variation(y.values, "y")
    return Prepared(x.values), Prepared(y.values), None if init is None else as_start(init, x, y)


def ctw(x: SeriesLike, y: SeriesLike, *, init: PathLike | None = None, band: int | None = None) -> Alignment:
    """Alternate CCA and DTW until the path repeats: canonical time warping.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with any channels.
    init : array_like or Alignment, optional
        The path to start from. By default DTW's, or the uniform stretch where the channels differ in number.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.

    Returns
    -------
    Alignment
        Its `history` holds the cost of each round.

    Raises
    ------
    WarpwiseError
        If a series is empty, constant or not finite, or `init` does not join the corners.

    References
    ----------
    Zhou and De la Torre (2009), Canonical time warping for alignment of human behavior.

    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 4.1,
    for the settings.

    Examples
    --------
    >>> t = np.linspace(0, 6, 50)
    >>> ctw(np.c_[np.sin(t), t], np.c_[3 * t, 2 * np.sin(t), t]).y_index[[10, 40]].tolist()
    [10.0, 40.0]
    """
    (first, second), band = as_unlike_pair(x, y), as_band(band)
    with serial_blas():
        return CtwAlignment(first, second, *ctw_path(*prepare_pair(first, second, init), band), band).between_rows()
