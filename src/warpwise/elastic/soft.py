"""Soft alignment: the posterior over all alignments of two series (Marteau, equations 6 to 8).

A path's weight is the product, over the cells that it visits, of exp(-nu |x_i - y_j|^2) / 3.
"""

from __future__ import annotations

import numbers
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_pair
from warpwise.core.memory import require_memory
from warpwise.core.progress import progress
from warpwise.core.series import as_band, require_same_channels
from warpwise.core.types import Array, File, SeriesLike
from warpwise.elastic.stiffness import stiffness
from warpwise.elastic.sweep import Sweep
from warpwise.kernels import soft as kernels
from warpwise.kernels.dtw import channel_major

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CELLS_A_CALL = 2e7  # between chances to show progress or stop
TOLL = float(np.log(3))
STIFFEST = 1e100  # nats for one cell


class Expectations(NamedTuple):
    """What each sample of x expects of y."""

    times: Array
    time_std: Array
    values: Array
    log_kernel: float


def require_room(n: int, m: int, band: int, at_once: int = 1) -> None:
    stride, checkpoints, width = kernels.plan(n, m, band)
    needed = 32 * checkpoints * width + 16 * stride * n
    require_memory(at_once * needed, f"Soft alignment of {n:,} by {m:,} samples", "Give a band.")


def usable_nu(nu: float, x: Array, y: Array) -> float:
    """Long before weights could overflow, the posterior is DTW's path, and more stiffness only scales the kernel."""
    reach = max(np.ptp(x) + np.ptp(y) + abs(x.flat[0] - y.flat[0]), 1e-100) ** 2
    return min(nu, float(STIFFEST / reach))


def expectations(x: Array, y: Array, nu: float, band: int | None = None, dense: Array | None = None) -> Expectations:
    """For two checked series. `dense`, if given, is zeros that receive the chance of each cell."""
    n, m = len(x), len(y)
    band = max(n, m) if band is None else min(band, max(n, m))
    require_room(n, m, band)
    (stride, _, width), diagonals = kernels.plan(n, m, band), n + m - 1
    usable = usable_nu(nu, x, y)
    laid = channel_major(x, False), channel_major(y, True), (usable, TOLL, np.empty((0, 0))), band
    starts = range(0, diagonals, stride * max(1, int(CELLS_A_CALL / width / stride)))
    spans = [(start, min(start + starts.step, diagonals), stride) for start in starts]

    times, nothing = np.arange(m) - (m - 1) / 2, np.empty((0, 0))
    carried = channel_major(np.c_[np.ones(m), times, times**2, y - y[0]], True)
    sums = np.zeros((len(carried), n))
    tallies = kernels.Tallies(carried, sums, nothing, nothing, nothing if dense is None else dense)
    (work, saved), flowing = kernels.forward_room(n, m, band), kernels.backward_room(n, m, stride)
    with progress("Soft alignment", 2 * len(spans)) as advance:
        for span in spans:
            kernels.forward(*laid, *span, work, saved)
            advance()
        log_kernel = kernels.log_total(work, n, m)
        log_kernel *= nu / usable if nu > usable and log_kernel < -1e15 else 1
        for span in reversed(spans):
            kernels.backward(*laid, *span, work, saved, *flowing, tallies)
            advance()
    means = sums[1:] / sums[0]
    std = np.sqrt(np.maximum(means[1] - means[0] ** 2, 0))
    return Expectations(np.clip(means[0] - times[0], 0, m - 1), std, means[2:].T + y[0], log_kernel)


@dataclass(frozen=True, eq=False, repr=False)
class SoftAlignment:
    """The posterior over alignments of x and y. Each part is computed when it is first asked for.

    Attributes
    ----------
    x, y : ndarray
        The two series, as (time, channels).
    nu : float
        The stiffness that was used.
    """

    x: Array
    y: Array
    nu: float
    band: int | None

    @cached_property
    def _expected(self) -> Expectations:
        return expectations(self.x, self.y, self.nu, self.band)

    @cached_property
    def probabilities(self) -> Array:
        """(len(x), len(y)): the chance that the path visits each cell."""
        n, m = len(self.x), len(self.y)
        require_memory(
            8 * n * m, f"A matrix of {n:,} by {m:,}", "y_index, y_index_std and expected_values do without it."
        )
        dense = np.zeros((n, m))
        vars(self)["_expected"] = expectations(self.x, self.y, self.nu, self.band, dense)
        return dense

    @property
    def y_index(self) -> Array:
        """For each sample of x, its expected index in y."""
        return self._expected.times

    @property
    def y_index_std(self) -> Array:
        """The standard deviation of each of `y_index`."""
        return self._expected.time_std

    @property
    def expected_values(self) -> Array:
        """(len(x), channels): the value that each sample of x expects of y."""
        return self._expected.values

    @property
    def log_kernel(self) -> float:
        """The log of the summed weight of all paths."""
        return self._expected.log_kernel

    def plot(self, file: File | None = None) -> Figure:
        """Draw the posterior and the overlay.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.separation import draw_soft_alignment

        return picture(file, lambda figure: draw_soft_alignment(figure, self))

    def __repr__(self) -> str:
        return f"<SoftAlignment of {len(self.x)} and {len(self.y)} samples, nu={self.nu:.3g}>"


def as_nu(nu: object) -> float | None:
    """None for "auto"."""
    if isinstance(nu, str) and nu == "auto":
        return None
    if isinstance(nu, bool) or not isinstance(nu, numbers.Real) or not 0 <= float(nu) < np.inf:
        raise WarpwiseError(f"`nu` must be 'auto' or a finite number, 0 or more, not {nu!r}.")
    return float(nu)


def soft_align(x: SeriesLike, y: SeriesLike, *, nu: float | str = "auto", band: int | None = None) -> SoftAlignment:
    """Weigh every alignment of x and y.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with the same channels. A Recording's rows are taken as they stand.
    nu : float or "auto"
        The larger it is, the more the best path outweighs the others. By default it follows from the noise in the
        series and from how they still differ after DTW.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.

    Returns
    -------
    SoftAlignment

    Raises
    ------
    WarpwiseError
        If a series is empty or not finite, the channels differ in number, or `nu` is negative.

    References
    ----------
    Marteau (2019), On the separation of shape and temporal patterns in time series, equations 6 to 8.

    Examples
    --------
    >>> soft_align([0, 5, 9], [0, 0, 5, 9], nu=1.0).y_index.round(2).tolist()
    [0.5, 2.0, 3.0]
    """
    first, second = as_pair(x, y)
    x, y = first.rows, second.rows
    require_same_channels(x, y, "soft alignment")
    band, chosen = as_band(band), as_nu(nu)
    if chosen is None:
        path = Sweep(x, y, band).path()
        chosen = stiffness([x, y], np.stack([x[path[:, 0]], y[path[:, 1]]]))
    return SoftAlignment(x, y, chosen, band)
