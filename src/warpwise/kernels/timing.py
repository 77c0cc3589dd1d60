"""Trials as a shape at their own timings and sizes: what is left of them, and the normal equations of a better fit.

The trials lie end to end, and trial k has the rows from `starts[k]` to `starts[k + 1]`. At its own time t it is

    (1 + gain(t)) * shape(place(t)) + level(t)

The place is straight between `knots[k]`. Gain and level are sums of Legendre polynomials with the weights `sizes[k]`,
which are (channels, 2 * ORDERS).
"""

import numpy as np

from warpwise.kernels.jit import Array, inlined, kernel

ORDERS = 4


@inlined
def _legendre(share: float, out: Array) -> None:
    z = 2 * share - 1
    out[0], out[1], out[2], out[3] = 1.0, z, 1.5 * z * z - 0.5, (2.5 * z * z - 1.5) * z


@inlined
def _between(place: float, count: int) -> tuple[int, float]:
    below = min(int(place), count - 2)
    return below, place - below


@kernel
def fit_along(values: Array, starts: Array, knots: Array, sizes: Array, shape: Array) -> tuple[Array, Array, Array]:
    """Each row's place in the shape, and its gains and residuals."""
    places, gains, residuals = np.empty(len(values)), np.empty_like(values), np.empty_like(values)
    basis = np.empty(ORDERS)
    for k in range(len(knots)):
        for t in range(starts[k], starts[k + 1]):
            share = (t - starts[k]) / (starts[k + 1] - starts[k] - 1)
            _legendre(share, basis)
            j, part = _between(share * (knots.shape[1] - 1), knots.shape[1])
            places[t] = knots[k, j] + part * (knots[k, j + 1] - knots[k, j])
            i, part = _between(places[t], len(shape))
            for c in range(values.shape[1]):
                gain, level = 1.0, 0.0
                for q in range(ORDERS):
                    gain += basis[q] * sizes[k, c, q]
                    level += basis[q] * sizes[k, c, ORDERS + q]
                gains[t, c] = gain
                residuals[t, c] = values[t, c] - level - gain * (shape[i, c] + part * (shape[i + 1, c] - shape[i, c]))
    return places, gains, residuals


@kernel
def normal_equations(
    starts: Array, count: int, places: Array, gains: Array, residuals: Array, weights: Array, shape: Array, slope: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """For `count` knots. The knots' own are a diagonal and what lies beside it, and the sizes' are dense."""
    trials, channels, each = len(starts) - 1, shape.shape[1], 2 * ORDERS
    band, pulls = np.zeros((2, trials, count)), np.zeros((trials, count))
    cross, own = np.zeros((trials, count, channels * each)), np.zeros((trials, channels * each, channels * each))
    size_pulls, basis = np.zeros((trials, channels * each)), np.empty(each)
    for k in range(trials):
        for t in range(starts[k], starts[k + 1]):
            share = (t - starts[k]) / (starts[k + 1] - starts[k] - 1)
            _legendre(share, basis[ORDERS:])
            j, late = _between(share * (count - 1), count)
            i, part = _between(places[t], len(shape))
            for c in range(channels):
                weight, early = weights[t, c], 1 - late
                value = shape[i, c] + part * (shape[i + 1, c] - shape[i, c])
                rise = gains[t, c] * (slope[i, c] + part * (slope[i + 1, c] - slope[i, c]))
                band[0, k, j] += weight * (rise * early) ** 2
                band[0, k, j + 1] += weight * (rise * late) ** 2
                band[1, k, j] += weight * rise**2 * early * late
                pulls[k, j] += weight * rise * early * residuals[t, c]
                pulls[k, j + 1] += weight * rise * late * residuals[t, c]
                for q in range(ORDERS):
                    basis[q] = value * basis[ORDERS + q]
                for q in range(each):
                    p, weighted = c * each + q, weight * basis[q]
                    cross[k, j, p] += weighted * rise * early
                    cross[k, j + 1, p] += weighted * rise * late
                    size_pulls[k, p] += weighted * residuals[t, c]
                    for other in range(each):
                        own[k, p, c * each + other] += weighted * basis[other]
    return band, pulls, cross, own, size_pulls


@kernel
def inverse_band(factor: Array) -> Array:
    """The band of a matrix's inverse, from its lower Cholesky factor, both as SciPy stores bands (Takahashi, 1973)."""
    width, count = factor.shape
    inverse = np.zeros((width, count))
    for i in range(count - 1, -1, -1):
        reach = min(width, count - i)
        for d in range(reach - 1, -1, -1):
            total = 1 / factor[0, i] if d == 0 else 0.0
            for e in range(1, reach):
                total -= factor[e, i] * inverse[abs(d - e), i + min(d, e)]
            inverse[d, i] = total / factor[0, i]
    return inverse
