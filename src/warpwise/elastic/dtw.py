"""Dynamic time warping (Yamada et al., section 3.1), with a choice of costs and steps."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from warpwise.alignment.paths import path_through
from warpwise.alignment.result import Alignment
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_arrays, as_pair
from warpwise.core.rates import at_one_rate
from warpwise.core.series import as_band, require_same_channels
from warpwise.core.types import Array, Json, SeriesLike
from warpwise.elastic.open_ends import shared_path
from warpwise.elastic.rules import Charges
from warpwise.elastic.sweep import least_sum, solver
from warpwise.kernels.jit import FAR


@dataclass(frozen=True, eq=False, repr=False)
class DtwAlignment(Alignment):
    method = "dtw"
    band: int | None
    opened: bool
    charges: Charges
    compared: tuple[Array, Array, Array] | None = field(default=None, kw_only=True)  # at one rate, with their path

    @property
    def _as_compared(self) -> tuple[Array, Array, Array]:
        return self.compared or super()._as_compared

    @property
    def open_ends(self) -> bool:
        return self.opened

    @property
    def parameters(self) -> Json:
        return {"band": self.band, "open_ends": self.opened} | self.charges._asdict()

    @property
    def distance(self) -> float:
        return float(self.charges.distance(self._sum))

    @property
    def normalised_distance(self) -> float:
        return float(self.charges.distance(self._sum / self.charges.weight_of(self._as_compared[2])))

    @cached_property
    def _sum(self) -> float:
        return self.charges.sum_along(self._costs(), self._as_compared[2])

    def _costs(self) -> Array:
        return self.charges.costs_along(*self._as_compared)

    def summary(self) -> Json:
        return super().summary() | {"distance": self.distance, "normalised_distance": self.normalised_distance}

    def _headline(self) -> str:
        return f"Aligned by dtw: distance {self.distance:.6g}, normalised {self.normalised_distance:.6g}."


def dtw(
    x: SeriesLike,
    y: SeriesLike,
    *,
    band: int | None = None,
    open_ends: bool = False,
    cost: str = "sqeuclidean",
    penalty: float = 0.0,
    steps: str = "symmetric1",
) -> Alignment:
    """Find the path with the least sum of costs: dynamic time warping.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with the same channels. If both state a rate, the faster is compared at the
        slower one's, and the path counts its own rows all the same.
    band : int, optional
        On equal lengths, allow ``|i - j| <= band``. On unequal lengths, allow that many samples of the shorter series
        either side of the stretched diagonal, which leaves a path unless the slope is limited.
    open_ends : bool
        Either series may start late or stop early, or lie wholly inside the other. The path covers what they share.
    cost : {"sqeuclidean", "euclidean", "cityblock", "cosine"}
        Of matching two samples, as in SciPy. The distance is the sum along the path, and for "sqeuclidean" its root.
    penalty : float
        Added to the sum for each step that is not diagonal.
    steps : {"symmetric1", "symmetric2", "symmetricP05", "symmetricP1", "symmetricP2", "typeIb"}
        As in dtw-python. All but the first and the last count a diagonal step's cell twice. The last four let neither
        series run more than 3, 2, 1.5 and 2 times as fast as the other.

    Returns
    -------
    Alignment

    Raises
    ------
    WarpwiseError
        If a series is empty or not finite, the channels differ in number, a band comes with open ends, or the steps
        leave no path.

    References
    ----------
    Sakoe and Chiba (1978), Dynamic programming algorithm optimization for spoken word recognition.
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 3.1.

    Examples
    --------
    >>> dtw([0, 0, 5, 9], [0, 5, 9]).path.tolist()
    [[0, 0], [1, 0], [2, 1], [3, 2]]
    """
    first, second = as_pair(x, y)
    require_same_channels(first.values, second.values, "DTW")
    band, charges = as_band(band), Charges.of(cost, penalty, steps)
    if open_ends and band is not None:
        raise WarpwiseError("A `band` follows the diagonal, so it cannot go with `open_ends`. Drop one.")
    a, b = at_one_rate((x, y), (first.values, second.values))
    x, y = charges.prepared([a, b])
    route = path = _open_path(x, y, charges) if open_ends else _closed_path(x, y, band, charges)
    if (len(x), len(y)) != (first.length, second.length):
        route = path_through(*(path * (np.array([first.length, second.length]) - 1) / [len(x) - 1, len(y) - 1]).T)
    found = DtwAlignment(first, second, route, band, bool(open_ends), charges, compared=(a, b, path))
    return found.between_rows()


def _closed_path(x: Array, y: Array, band: int | None, charges: Charges) -> Array:
    if (path := solver(x, y, band, charges.rule).path()) is None:
        raise no_path(len(x), len(y), band, charges)
    return path


def _open_path(x: Array, y: Array, charges: Charges) -> Array:
    """What is shared is told by squared distances, whose likelihood can be weighed against chance."""
    path = shared_path(x, y)
    if charges.rule is None:
        return path
    (i, j), (k, m) = path[0], path[-1] + 1
    return _closed_path(x[i:k], y[j:m], None, charges) + np.array([i, j])


def no_path(n: int, m: int, band: int | None, charges: Charges) -> WarpwiseError:
    within, wider = ("", "") if band is None else (f" within a `band` of {band}", ", or a wider band")
    return WarpwiseError(
        f"No path joins {n:,} samples to {m:,}{within}, since {charges.steps} lets neither run more than "
        f"{charges.steepest:g} times as fast as the other. Choose other `steps`{wider}."
    )


def dtw_distance(
    x: SeriesLike,
    y: SeriesLike,
    *,
    band: int | None = None,
    cost: str = "sqeuclidean",
    penalty: float = 0.0,
    steps: str = "symmetric1",
) -> float:
    """Measure the DTW distance, without the time and memory that a path takes.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with the same channels.
    band, cost, penalty, steps
        As for `dtw`.

    Returns
    -------
    float
        The least sum of costs along a path, and for "sqeuclidean" its root.

    Raises
    ------
    WarpwiseError
        If a series is empty or not finite, the channels differ in number, or the steps leave no path.

    Examples
    --------
    >>> dtw_distance([0, 0, 4], [3, 4, 4])
    4.242640687119285
    >>> dtw_distance([0, 0, 4], [3, 4, 4], cost="cityblock", penalty=0.25)
    6.5
    """
    x, y = at_one_rate((x, y), as_arrays(x, y))
    require_same_channels(x, y, "DTW")
    band, charges = as_band(band), Charges.of(cost, penalty, steps)
    x, y = charges.prepared([x, y])
    if (total := least_sum(x, y, band, charges.rule)) >= FAR:
        raise no_path(len(x), len(y), band, charges)
    return float(charges.distance(total))
