"""The relation between two series along a warp, fitted so that no stretch is judged by a fit that saw it.

Canonical correlation of whitened features is SMI in a small basis: SMI is half the sum of the squared correlations.
"""

from typing import NamedTuple

import numpy as np

from warpwise.alignment.dependence.warp import Warp
from warpwise.kernels import lattice as kernels
from warpwise.series import Array

FOLDS = 5
BLOCKS = 10  # Each fold holds out two blocks of time.
TAILS = 5.0  # degrees of freedom of the residuals
RIDGE = 0.05  # for one independent observation
FITTED_POINTS = 2000


class Relation(NamedTuple):
    """Both series in one space for each fold, scaled so that closeness is (1 + squared distance) ** -power."""

    u: Array  # (folds, time, components)
    v: Array
    power: float
    weight: float  # the share of an independent observation that one sample is worth
    correlations: Array  # held out
    span: tuple[float, float]
    window: float  # the stretch of time that chance partners come from

    def log_ratios(self, s: Array, d: Array, shifts: Array) -> Array:
        """(points, shifts): the evidence for each pairing at evenly spaced s, against a partner picked by chance.

        Chance partners come from nearby, so a trend or a rest that both series happen to have earns nothing.
        """
        share = (s - self.span[0]) / (self.span[1] - self.span[0] + 1e-9)
        folds = np.clip((share * BLOCKS).astype(np.int64), 0, BLOCKS - 1) % FOLDS
        weight = self.weight * (s[1] - s[0])
        some = np.arange(0, len(s), max(1, len(s) // 2500, min(int(0.7 / weight), len(s) // 30)))
        i, j = (s + d)[some], (s - d)[some]
        levels = kernels.chance_levels(self.u, self.v, folds[some], i, j, self.window, self.power) / 2
        levels += kernels.chance_levels(self.v, self.u, folds[some], j, i, self.window, self.power) / 2
        levels = np.interp(s, s[some], levels)
        return kernels.log_ratios(self.u, self.v, folds, s, d, shifts, self.power, levels, weight)


def fit_relation(x: Array, y: Array, warp: Warp, span: tuple[float, float], scale: float) -> Relation:
    """Relate the features x and y over the span, allowing for the warp's own uncertainty."""
    length = max(span[1] - span[0], 4.0)
    count = BLOCKS * int(np.clip(length / BLOCKS / max(scale / 4, 1), 2 + 8 * (length > 100), FITTED_POINTS / BLOCKS))
    s = span[0] + (np.arange(count) + 0.5) * length / count
    d = warp.at(s) + warp.std_at(s) * (1 - 2 * (np.arange(count) % 2))
    (x_values, x_slopes), (y_values, y_slopes) = _values_and_slopes(x, s + d), _values_and_slopes(y, s - d)
    x_axes, y_axes, x_means, y_means = _canonical(x_values, y_values, RIDGE * scale / length)

    held_u, held_v = _held_out(x_values, x_axes, x_means), _held_out(y_values, y_axes, y_means)
    variances = (np.square(held_u) + np.square(held_v)).mean(0) / 2 + 1e-12
    correlations = np.clip((held_u * held_v).mean(0) / variances, 0, 0.9995)
    unexplained = 1 - correlations**2
    # A component gives one independent observation for each swing of its smoother side, and more where the relation
    # is close enough for fine detail to count. The residuals' autocorrelation would be the textbook measure, but a
    # jagged warp whitens the residuals, and so would raise its own worth.
    swings = np.square([x_slopes @ x_axes[0], y_slopes @ y_axes[0]]).mean(1).min(0) / np.maximum(variances, 1)
    worth = np.clip(np.sqrt(swings / np.pi) * unexplained**-0.2, 1e-4, 1)
    weight = float(np.average(worth, weights=1e-9 - np.log(unexplained)))
    precision = correlations / unexplained / variances * worth / weight
    power = (TAILS + precision @ np.square(held_u - held_v).mean(0)) / 2

    kept = precision >= min(0.05, precision.max())
    stretch = np.sqrt(precision[kept] / (TAILS - 1))
    u = x @ (x_axes[..., kept] * stretch) - x_means[..., kept] * stretch
    v = y @ (y_axes[..., kept] * stretch) - y_means[..., kept] * stretch
    window = float(np.clip(min(len(x), len(y)) / 3, 6 * scale, 24 * scale))
    return Relation(np.ascontiguousarray(u), np.ascontiguousarray(v), float(power), weight, correlations, span, window)


def _values_and_slopes(features: Array, times: Array) -> tuple[Array, Array]:
    times = np.clip(times, 0, len(features) - 1)
    below = np.minimum(times.astype(np.int64), len(features) - 2)
    values = features[below]
    slopes = features[below + 1] - values
    return values + (times - below)[:, None] * slopes, slopes


def _blocks(values: Array) -> Array:
    return values.reshape(BLOCKS // FOLDS, FOLDS, -1, values.shape[1])


def _held_out(values: Array, axes: Array, means: Array) -> Array:
    return (_blocks(values) @ axes - means).reshape(len(values), -1)


def _canonical(x: Array, y: Array, ridge: float) -> tuple[Array, Array, Array, Array]:
    """For each fold, the canonical axes of the others, at unit variance, and the means along them."""
    blocks = _blocks(np.c_[x, y, np.ones(len(x))])
    sums = (blocks.mT @ blocks).sum(0)
    moments = sums.sum(0) - sums
    moments /= moments[0, -1, -1]
    means = moments[:, -1:, :-1]
    covariance = moments[:, :-1, :-1] - means.mT * means
    sides = slice(x.shape[1]), slice(x.shape[1], None)
    own = [covariance[:, side, side] for side in sides]
    whiteners = [np.linalg.inv(np.linalg.cholesky(c + ridge * np.eye(c.shape[1]))).mT for c in own]
    cross = whiteners[0].mT @ covariance[:, sides[0], sides[1]] @ whiteners[1]
    left, _, right = np.linalg.svd(cross, full_matrices=False)
    axes = [whiteners[0] @ left, whiteners[1] @ right.mT]
    axes = [a / np.sqrt(np.abs((c @ a * a).sum(1, keepdims=True)) + 1e-9) for a, c in zip(axes, own)]
    return axes[0], axes[1], means[:, :, sides[0]] @ axes[0], means[:, :, sides[1]] @ axes[1]
