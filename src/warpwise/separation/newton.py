"""One Gauss-Newton step towards each trial's likeliest timing and size, and how sure those are."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from warpwise.core.types import Array
from warpwise.kernels.timing import inverse_band, normal_equations
from warpwise.separation.smoothing import difference_band

TURN = np.array([1.0, -2.0, 1.0])  # the change of pace at a knot


class Along(NamedTuple):
    """For each row of the trials, laid end to end."""

    places: Array
    gains: Array
    residuals: Array


class Step(NamedTuple):
    """For each trial: the moves, and the variances that are left."""

    knots: Array
    sizes: Array
    knot_variances: Array
    turn_variances: Array
    size_variances: Array


def step_of(
    starts: Array,
    along: Along,
    weights: Array,
    shape: Array,
    knots: Array,
    sizes: Array,
    turn_precisions: Array,
    size_precisions: Array,
) -> Step:
    """The first and the last knot stay. All trials' knots form one banded system, and the sizes are its border."""
    trials, count = knots.shape
    fitted, pulls, cross, own, size_pulls = normal_equations(
        starts, count, *along, weights, shape, np.gradient(shape, axis=0)
    )
    band = difference_band(turn_precisions, TURN)
    band[:2] += fitted
    pulls -= np.diff(np.pad(turn_precisions * np.diff(knots, 2), ((0, 0), (2, 2))), 2)
    band[1, :, -2] = band[2, :, -3:-1] = 0
    inner = np.ascontiguousarray(band[:, :, 1:-1]).reshape(3, -1)
    inner[0] *= 1 + 1e-13
    factor, cross = cholesky_banded(inner, lower=True, check_finite=False), cross[:, 1:-1]
    sides = np.concatenate([pulls[:, 1:-1, None], cross], axis=2)
    solved = cho_solve_banded((factor, True), sides.reshape(factor.shape[1], -1), check_finite=False)
    alone, shifted = np.split(solved.reshape(sides.shape), [1], axis=2)

    # Schur's complement: the sizes, given that the knots follow them.
    spread = np.linalg.inv(own + np.diag(size_precisions.ravel()) - cross.mT @ shifted)
    size_pulls -= (size_precisions * sizes).reshape(trials, -1)
    size_moves = spread @ (size_pulls[..., None] - cross.mT @ alone)
    moves = (alone - shifted @ size_moves)[..., 0]

    variances, beside, next_but_one = np.pad(inverse_band(factor).reshape(3, trials, -1), ((0, 0), (0, 0), (1, 1)))
    turns = variances[:, :-2] + 4 * variances[:, 1:-1] + variances[:, 2:] + 2 * next_but_one[:, :-2]
    turns -= 4 * (beside[:, :-2] + beside[:, 1:-1])
    shifted = np.pad(shifted, ((0, 0), (1, 1), (0, 0)))
    bent = np.diff(shifted, 2, axis=1)
    return Step(
        np.pad(moves, ((0, 0), (1, 1))),
        size_moves.reshape(sizes.shape),
        variances + np.vecdot(shifted @ spread, shifted),
        turns + np.vecdot(bent @ spread, bent),
        spread.diagonal(axis1=1, axis2=2).reshape(sizes.shape),
    )
