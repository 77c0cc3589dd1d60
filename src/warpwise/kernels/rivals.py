"""How well one series fits another at many shifts, for the judge. Shifts wrap around the other's ends."""

import numpy as np

from warpwise.kernels.jit import FAR, Array, kernel, summing
from warpwise.kernels.powers import log


@summing
def stripe_sums(
    u: Array, v: Array, folds: Array, starts: Array, shifts: Array, products: Array, energies: Array
) -> None:
    """For each stripe of v and each shift: the sums of u * v and of u * u. Stripe k meets `u[folds[k]]`.

    v is (stripes, size * components). A fold of u is its samples in a row, followed by its first stripe again.
    `starts` and `shifts` count values, so samples times components.
    """
    size = v.shape[1]
    length = u.shape[1] - size
    for k in range(len(v)):
        stripe, fold = v[k], u[folds[k]]
        for r in range(len(shifts)):
            window = fold[(starts[k] + shifts[r]) % length :]
            product = energy = np.float32(0)
            for i in range(size):
                product += window[i] * stripe[i]
                energy += window[i] * window[i]
            products[k, r], energies[k, r] = product, energy


@summing
def log_distances(u: Array, v: Array, folds: Array, starts: Array, out: Array) -> None:
    """out[k, shift] is log(1 + the squared distance) from v[k] to `u[folds[k], starts[k] + shift]`."""
    for k in range(len(v)):
        point, fold, row = v[k], u[folds[k]], out[k]
        for shift in range(len(row)):
            other, total = fold[(starts[k] + shift) % len(fold)], np.float32(0)
            for c in range(len(point)):
                total += (other[c] - point[c]) ** 2
            row[shift] = total
        for shift in range(len(row)):
            row[shift] = log(1.0 + row[shift])


@kernel
def best_sliding_sum(scores: Array, step_price: float) -> float:
    """The largest sum of one score from each row, along a path that moves by at most one column, at a price."""
    totals = np.zeros(scores.shape[1] + 2)
    totals[0] = totals[-1] = -FAR
    fresh = totals.copy()
    for row in scores:
        for c in range(len(row)):
            fresh[c + 1] = row[c] + max(totals[c + 1], max(totals[c], totals[c + 2]) - step_price)
        totals, fresh = fresh, totals
    return totals.max()
