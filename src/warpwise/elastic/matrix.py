"""DTW through a matrix of the user's own costs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from warpwise.alignment.result import Alignment
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import LARGEST, as_band, as_numbers
from warpwise.core.types import Array, File
from warpwise.elastic.dtw import DtwAlignment, no_path
from warpwise.elastic.rules import GIVEN, Charges
from warpwise.elastic.sweep import solver
from warpwise.kernels.recursion import FUSED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DRAWN = 1000  # rows and columns, at the most


@dataclass(frozen=True, eq=False, repr=False)
class MatrixAlignment(DtwAlignment):
    """Its x and y are the numbers of the matrix's rows and columns."""

    along: Array  # the cost of each cell of the path
    sketch: Array  # the matrix, thinned for a picture

    def _costs(self) -> Array:
        return self.along

    def plot(self, file: File | None = None) -> Figure:
        from warpwise.plots.alignment import draw_costs
        from warpwise.plots.canvas import picture

        return picture(file, lambda figure: draw_costs(figure, self.sketch, self.path))


def dtw_of_costs(
    matrix: ArrayLike, *, band: int | None = None, penalty: float = 0.0, steps: str = "symmetric1"
) -> Alignment:
    """Find the path with the least sum through a matrix of your own costs.

    Parameters
    ----------
    matrix : array_like
        (len(x), len(y)): the cost of matching each sample of x to each of y. Costs may be negative, and infinity bars a
        cell.
    band, penalty, steps
        As for `dtw`.

    Returns
    -------
    Alignment
        Its `distance` is the sum, and its `plot` shows the path on the matrix.

    Raises
    ------
    WarpwiseError
        If the matrix is not two-dimensional, has NaN, or leaves no path.

    Examples
    --------
    >>> found = dtw_of_costs([[1, 2, 9], [9, 9, 3]])
    >>> found.path.tolist(), found.distance
    ([[0, 0], [0, 1], [1, 2]], 6.0)
    """
    costs, band = _checked(matrix), as_band(band)
    charges, (n, m) = Charges.of("sqeuclidean", penalty, steps)._replace(cost=GIVEN), costs.shape
    path = solver(np.zeros((n, FUSED)), np.zeros((m, FUSED)), band, charges.rule_on(costs)).path()
    if path is None and np.isfinite(costs).all():
        raise no_path(n, m, band, charges)
    if path is None or (along := costs[*path.T]).max() > LARGEST**2:
        raise WarpwiseError(f"Every path that is allowed crosses an infinite cost, or one above {LARGEST**2:g}.")
    x, y = (Recording.of_checked(np.arange(float(length))[:, None]) for length in (n, m))
    sketch = costs[:: n // DRAWN + 1, :: m // DRAWN + 1].copy()
    return MatrixAlignment(x, y, path, band, False, charges, along, sketch)


def _checked(matrix: ArrayLike) -> Array:
    usable = type(matrix) is np.ndarray and matrix.dtype == float and matrix.flags.carray
    costs = np.asarray(matrix) if usable else as_numbers(matrix, "The matrix")  # It may be too large to copy.
    if costs.ndim != 2 or not costs.size:
        raise WarpwiseError(f"The matrix has shape {costs.shape}, but must have a row for each of x's samples.")
    if not costs.min() >= -(LARGEST**2):
        i, j = np.argwhere(~(costs >= -(LARGEST**2)))[0]
        raise WarpwiseError(f"The matrix has {costs[i, j]} at row {i}, column {j}. To bar a cell, give it infinity.")
    return costs
