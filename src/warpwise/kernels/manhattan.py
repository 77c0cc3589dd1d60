"""DTW under a sum of absolute differences, which one wild channel cannot dominate. It suits signatures' features."""

import numpy as np

from warpwise.kernels.jit import FAR, Array, kernel
from warpwise.kernels.lsmi import accumulate, backtrack


@kernel
def manhattan_path(x: Array, y: Array, penalty: float) -> Array:
    """The path of least cost, where each step off the diagonal also costs `penalty`."""
    n, m = len(x), len(y)
    across, gains = np.ascontiguousarray(y.T), np.empty((1, m))
    steps, totals, row = np.empty((n, m), np.uint8), np.full(m + 1, -FAR), gains[0]
    totals[0] = 0.0
    for i in range(n):
        # A path has n + m - 1 cells, less one for each diagonal step. So a charge on every cell is one on side steps.
        row[:] = -2 * penalty
        for c in range(len(across)):
            value, other = x[i, c], across[c]
            for j in range(m):
                row[j] -= abs(value - other[j])
        accumulate(gains, totals, steps[i : i + 1])
    return backtrack(steps)
