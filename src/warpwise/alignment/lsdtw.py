"""Least-squares dynamic time warping, as published (Yamada et al., sections 2 and 4.1)."""

from typing import Any

import numpy as np

from warpwise.alignment.ctw import Prepared, ctw_prepared, prepare_pair
from warpwise.alignment.lsmi import PUBLISHED, Ratio, fit_ratio, kernel_values
from warpwise.alignment.paths import uniform_path
from warpwise.alignment.result import Alignment
from warpwise.kernels import lsmi as kernels
from warpwise.kernels.dtw import band_columns
from warpwise.kernels.jit import FAR
from warpwise.parallel import serial_blas
from warpwise.progress import progress
from warpwise.series import Array, SeriesLike, as_band, require_memory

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


def lsdtw_prepared(x: Prepared, y: Prepared, init: Array | None = None, band: int | None = None) -> Alignment:
    n, m = len(x.series), len(y.series)
    require_memory(n * m, f"LSDTW of {n:,} by {m:,} samples", "Downsample, or use dtw with a band.")

    def fitted(path: Array) -> Ratio:
        return fit_ratio(x.rotated, y.rotated, path, (x.scale, y.scale), PUBLISHED)

    with progress("LSDTW", ROUNDS) as advance:
        starts = (
            {"ctw": ctw_prepared(x, y, band=band).path, "uniform": uniform_path(n, m)}
            if init is None
            else {"init": init}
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
    chosen = {
        "start": start,
        "sigma_x": ratio.x_width * float(x.centred.std()),
        "sigma_y": ratio.y_width * float(y.centred.std()),
        "lambda": ratio.ridge,
        "band": band,
    }
    return Alignment(x.series, y.series, path, "lsdtw", chosen, np.array(history))


def lsdtw(x: SeriesLike, y: SeriesLike, *, init: Any = None, band: int | None = None) -> Alignment:
    """Raise the SMI of the paired samples, from the path `init` or the better of the CTW and uniform starts.

    The result's `history` holds the SMI of the start and of each accepted update.

    >>> t = np.linspace(0, 1, 80)
    >>> found = lsdtw(t + 0.4 * np.sin(2 * np.pi * t), t[::2])
    >>> bool((np.diff(found.history) > 0).all())
    True
    """
    with serial_blas():
        return lsdtw_prepared(*prepare_pair(x, y, init), as_band(band))
