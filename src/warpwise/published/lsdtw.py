"""Least-squares dynamic time warping, as published (Yamada et al., sections 2 and 4.1)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warpwise.alignment.paths import PathFinder, PathLike, uniform_path
from warpwise.alignment.result import Alignment
from warpwise.core.inputs import as_unlike_pair
from warpwise.core.memory import require_memory
from warpwise.core.parallel import serial_blas
from warpwise.core.progress import progress
from warpwise.core.series import as_band, require_variation
from warpwise.core.types import Array, Json, SeriesLike
from warpwise.kernels import lsmi as kernels
from warpwise.kernels.dtw import band_columns
from warpwise.kernels.jit import FAR
from warpwise.published.ctw import Prepared, ctw_path, prepare_pair
from warpwise.published.lsmi import PUBLISHED, Ratio, fit_ratio, kernel_values

ROUNDS = 50
ROWS = 64  # rows of the ratio held at once


def most_dependent_path(x: Array, y: Array, ratio: Ratio, band: int | None) -> Array:
    """Equation 8: the path with the largest sum of the ratio."""
    n, m = len(x), len(y)
    on_x = kernel_values(x, ratio.x_centres, ratio.x_width) * ratio.alpha
    on_y = kernel_values(y, ratio.y_centres, ratio.y_width)
    steps, totals = np.empty((n, m), np.uint8), np.full(m + 1, -FAR)
    totals[0] = 0.0
    for top in range(0, n, ROWS):
        gains = on_x[top : top + ROWS] @ on_y.T
        if band is not None:
            for i, row in enumerate(gains, top):
                first, last = band_columns(i, n, m, min(band, n + m))
                row[:first] = row[last + 1 :] = -1e200
        kernels.accumulate(gains, totals, steps[top : top + ROWS])
    return kernels.backtrack(steps)


class Ascent(NamedTuple):
    start: str
    smi: Array  # of the start and of each accepted update
    x_width: float  # of the kernels, in the series' own units
    y_width: float
    ridge: float


@dataclass(frozen=True, eq=False, repr=False)
class LsdtwAlignment(Alignment):
    method = "lsdtw"
    ascent: Ascent
    band: int | None

    @property
    def history(self) -> Array:
        return self.ascent.smi

    @property
    def parameters(self) -> Json:
        start, _, x_width, y_width, ridge = self.ascent
        return {"start": start, "sigma_x": x_width, "sigma_y": y_width, "lambda": ridge, "band": self.band}

    def _headline(self) -> str:
        first, last, updates = self.history[0], self.history[-1], len(self.history) - 1
        return (
            f"Aligned by lsdtw: SMI {first:.3f} at the {self.ascent.start} start, {last:.3f} after {updates} update(s)."
        )


def require_room(n: int, m: int) -> None:
    require_memory(n * m, f"LSDTW of {n:,} by {m:,} samples", "Downsample, or use dtw with a band.")


def lsdtw_path(x: Prepared, y: Prepared, init: Array | None, band: int | None) -> tuple[Array, Ascent]:
    n, m = len(x.series), len(y.series)
    require_room(n, m)

    def fitted(path: Array) -> Ratio:
        return fit_ratio(x.rotated, y.rotated, path, (x.scale, y.scale), PUBLISHED)

    with progress("LSDTW", ROUNDS) as advance:
        starts = (
            {"ctw": ctw_path(x, y, None, band)[0], "uniform": uniform_path(n, m)} if init is None else {"init": init}
        )
        ratios = {name: fitted(path) for name, path in starts.items()}
        start = max(ratios, key=lambda name: ratios[name].smi)
        path, ratio = starts[start], ratios[start]
        history = [ratio.smi]
        for _ in range(ROUNDS):
            update = most_dependent_path(x.rotated, y.rotated, ratio, band)
            if np.array_equal(update, path) or (refitted := fitted(update)).smi <= ratio.smi:
                break
            path, ratio = update, refitted
            history.append(ratio.smi)
            advance()
    widths = ratio.x_width * float(x.centred.std()), ratio.y_width * float(y.centred.std())
    return path, Ascent(start, np.array(history), *widths, ratio.ridge)


FINDER = PathFinder(require_variation, Prepared, lambda x, y, band: lsdtw_path(x, y, None, band)[0], require_room)


def lsdtw(x: SeriesLike, y: SeriesLike, *, init: PathLike | None = None, band: int | None = None) -> Alignment:
    """Raise the squared-loss mutual information of the paired samples: least-squares dynamic time warping.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with any channels.
    init : array_like or Alignment, optional
        The path to start from. By default the better of CTW's and the uniform stretch.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.

    Returns
    -------
    Alignment
        Its `history` holds the SMI of the start and of each accepted update.

    Raises
    ------
    WarpwiseError
        If a series is empty, constant or not finite, `init` does not join the corners, or memory is short.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 2.

    Examples
    --------
    >>> t = np.linspace(0, 1, 80)
    >>> found = lsdtw(t + 0.4 * np.sin(2 * np.pi * t), t[::2])
    >>> bool((np.diff(found.history) > 0).all())
    True
    """
    (first, second), band = as_unlike_pair(x, y), as_band(band)
    with serial_blas():
        path, ascent = lsdtw_path(*prepare_pair(first, second, init), band)
    return LsdtwAlignment(first, second, path, ascent, band).between_rows()
