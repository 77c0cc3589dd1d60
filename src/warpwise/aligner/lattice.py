"""The grid of warps that one pass of the posterior sums over."""

from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array


class Lattice(NamedTuple):
    """Knots along the mean time, and at each one a column of cells either side of a reference warp."""

    spacing: float  # between knots
    step: float  # between cells
    cells: int  # either side of the reference
    reach: int  # the most cells that a segment may cross
    spreads: tuple[float, ...]  # changes of slope from knot to knot, of which the likeliest is used

    @property
    def shifts(self) -> Array:
        return self.step * np.arange(-self.cells, self.cells + 1)

    @property
    def moves(self) -> Array:
        """In cells."""
        return np.arange(-self.reach, self.reach + 1)
