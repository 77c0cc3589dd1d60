"""The likelihood: a relation between two series along a warp, fitted so that no stretch is judged by a fit that saw it.

Canonical correlation of whitened features is SMI in a small basis: SMI is half the sum of the squared correlations.
"""

from typing import NamedTuple

import numpy as np

from warpwise.core.cca import cca
from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY, smoothed
from warpwise.core.types import Array
from warpwise.kernels import lattice as kernels
from warpwise.timing.judge.relation import CLOSEST
from warpwise.timing.warps.warp import PARTS, SHORTEST_PART, Warp

FOLDS = 5
BLOCKS = 10  # Each fold holds out two blocks of time.
TAILS = 5.0  # degrees of freedom of the residuals
RIDGE = 0.05  # for one independent observation
LEAST_PRECISION = 0.05  # A component that weighs less is dropped, to save time.

# The points that a fit sees.
POINTS_IN_A_SCALE = 4
FEWEST_POINTS, MOST_POINTS = 100, 2000

# A relation that leaves less unexplained lets finer detail count. Its effective sample size grows as this power.
DETAIL_POWER = -0.2
LEAST_EFFECTIVE_SHARE = 1e-4

# Chance partners come from a window of this share of the shorter series, within these numbers of time scales.
WINDOW_SHARE, WINDOW_SCALES = 1 / 3, (6, 24)
# Their level changes slowly, so it is found only at intervals of this many independent observations.
LEVEL_INTERVAL = 0.7


class Relation(NamedTuple):
    """Both series in one space for each fold, scaled so that the likelihood is (1 + squared distance) ** -power."""

    u: Array  # (folds, time, components)
    v: Array
    power: float
    weight: float  # the effective sample size, for each sample
    correlations: Array  # held out
    borders: Array  # the mean times between blocks, which take the folds in turn
    window: float  # the stretch of time that chance partners come from
    x_seen: Array | None = None
    y_seen: Array | None = None
    stray: float = 0.0  # the share of pairings that are no closer than chance

    def log_ratios(self, s: Array, d: Array, shifts: Array) -> Array:
        """(points, shifts): the log likelihood ratio of each pairing at evenly spaced s, against a chance partner.

        Chance partners come from nearby, so a trend or a rest that both series happen to have earns nothing.
        """
        folds = np.searchsorted(self.borders, s) % len(self.u)
        weight = self.weight * (s[1] - s[0])
        stride = max(1, len(s) // MOST_POINTS, min(int(LEVEL_INTERVAL / weight), len(s) // PARTS))
        some = np.arange(0, len(s), stride)
        i, j = (s + d)[some], (s - d)[some]
        x_levels = _chance_levels(self.u, self.v, folds[some], i, j, self.window, self.power)
        y_levels = _chance_levels(self.v, self.u, folds[some], j, i, self.window, self.power)
        # Noise in them would shift every time, so they are smoothed over one independent observation.
        x_levels, y_levels = (smoothed(levels, min(1 / self.weight, self.window)) for levels in (x_levels, y_levels))
        ratios = kernels.log_ratios(
            self.u, self.v, folds, s, d, shifts, self.power, x_levels, y_levels, weight, self.stray
        )
        if self.x_seen is not None or self.y_seen is not None:
            offsets = d[:, None] + shifts
            ratios *= seen_along(self.x_seen, self.y_seen, s[:, None] + offsets, s[:, None] - offsets)
        return ratios


def _chance_levels(u: Array, v: Array, folds: Array, i: Array, j: Array, window: float, power: float) -> Array:
    """For every sample of u, from some pairings along a warp. One that resembles everything must not attract it."""
    levels = kernels.chance_levels(u, v, folds, i, j, window, power)
    return np.interp(np.arange(u.shape[1]), np.maximum.accumulate(i), levels)


def seen_along(x_seen: Array | None, y_seen: Array | None, i: Array, j: Array) -> Array:
    """How much of each pairing was seen. What was not weighs nothing."""
    weights = np.ones(i.shape)
    for seen, times in ((x_seen, i), (y_seen, j)):
        if seen is not None:
            weights *= seen[np.rint(times).astype(np.int64).clip(0, len(seen) - 1)]
    return weights


class _Points(NamedTuple):
    """One series' features where the warp pairs them."""

    values: Array
    slopes: Array


class _Projection(NamedTuple):
    """For each fold, one series' canonical axes at unit variance, and its means along them."""

    axes: Array
    means: Array

    def held_out(self, values: Array) -> Array:
        """Each point under the fold that did not see it."""
        return (_blocks(values) @ self.axes - self.means).reshape(len(values), -1)

    def of_all(self, features: Array, kept: Array, stretch: Array) -> Array:
        return np.ascontiguousarray(features @ (self.axes[..., kept] * stretch) - self.means[..., kept] * stretch)


def fit_relation(x: Observed, y: Observed, warp: Warp, span: tuple[float, float], scale: float) -> Relation:
    """Relate the features x and y over the span, allowing for the warp's own uncertainty."""
    length = max(span[1] - span[0], SHORTEST_PART)
    s = _fitted_times(x, y, warp, span[0], length, scale)
    d = warp.at(s) + warp.std_at(s) * (1 - 2 * (np.arange(len(s)) % 2))  # to each side in turn
    x_points, y_points = _points_at(x.values, s + d), _points_at(y.values, s - d)
    on_x, on_y = _cross_validated_cca(x_points.values, y_points.values, RIDGE * scale / length)

    u, v = on_x.held_out(x_points.values), on_y.held_out(y_points.values)
    variances = (np.square(u) + np.square(v)).mean(0) / 2 + TINY
    correlations = np.clip((u * v).mean(0) / variances, 0, CLOSEST)
    unexplained = 1 - correlations**2

    slopes = x_points.slopes @ on_x.axes[0], y_points.slopes @ on_y.axes[0]
    shares = effective_shares(*slopes, variances, unexplained**DETAIL_POWER)
    weight = float(np.average(shares, weights=1e-9 - np.log(unexplained)))  # by each one's mutual information
    precision = correlations / unexplained / variances * shares / weight
    power = float(TAILS + precision @ np.square(u - v).mean(0)) / 2

    kept = precision >= min(LEAST_PRECISION, precision.max())
    stretch = np.sqrt(precision[kept] / (TAILS - 1))
    window = float(np.clip(min(len(x.values), len(y.values)) * WINDOW_SHARE, *np.multiply(WINDOW_SCALES, scale)))
    spaces = on_x.of_all(x.values, kept, stretch), on_y.of_all(y.values, kept, stretch)
    blocks = s.reshape(BLOCKS, -1)
    return Relation(*spaces, power, weight, correlations, (blocks[:-1, -1] + blocks[1:, 0]) / 2, window, x.seen, y.seen)


def _fitted_times(x: Observed, y: Observed, warp: Warp, start: float, length: float, scale: float) -> Array:
    """Mean times spread evenly over what was seen of the span."""
    wanted = length / max(scale / POINTS_IN_A_SCALE, 1)
    count = BLOCKS * int(np.clip(wanted, FEWEST_POINTS, MOST_POINTS) / BLOCKS)
    shares = (np.arange(count) + 0.5) / count
    if x.seen is None and y.seen is None:
        return start + shares * length
    s = np.linspace(start, start + length, int(length) + 1)
    seen = np.cumsum(seen_along(x.seen, y.seen, s + warp.at(s), s - warp.at(s)) + 1e-6)
    return np.interp(shares * seen[-1], seen, s)


def _points_at(features: Array, times: Array) -> _Points:
    times = np.clip(times, 0, len(features) - 1)
    below = np.minimum(times.astype(np.int64), len(features) - 2)
    values = features[below]
    slopes = features[below + 1] - values
    return _Points(values + (times - below)[:, None] * slopes, slopes)


def effective_shares(u_slopes: Array, v_slopes: Array, variances: Array | float, detail: Array) -> Array:
    """Each component's effective sample size, for each sample: one in each time scale of its smoother side.

    The residuals' autocorrelation would be the textbook measure, but a jagged warp whitens the residuals, and so would
    raise its own weight.
    """
    change = np.minimum(np.square(u_slopes).mean(0), np.square(v_slopes).mean(0)) / np.maximum(variances, 1)
    return np.clip(np.sqrt(change / np.pi) * detail, LEAST_EFFECTIVE_SHARE, 1)


def _blocks(values: Array) -> Array:
    return values.reshape(BLOCKS // FOLDS, FOLDS, -1, values.shape[1])


def _cross_validated_cca(x: Array, y: Array, ridge: float) -> tuple[_Projection, _Projection]:
    """For each fold, the CCA of the points in the other folds."""
    blocks = _blocks(np.c_[x, y, np.ones(len(x))])
    sums = (blocks.mT @ blocks).sum(0)
    moments = sums.sum(0) - sums
    moments /= moments[0, -1, -1]
    means = moments[:, -1:, :-1]
    covariance = moments[:, :-1, :-1] - means.mT * means
    in_x, in_y = slice(x.shape[1]), slice(x.shape[1], None)
    found = cca(covariance[:, in_x, in_x], covariance[:, in_y, in_y], covariance[:, in_x, in_y], ridge)

    def projection(axes: Array, side: slice) -> _Projection:
        variances = (covariance[:, side, side] @ axes * axes).sum(1, keepdims=True)
        axes = axes / np.sqrt(np.abs(variances) + 1e-9)
        return _Projection(axes, means[:, :, side] @ axes)

    return projection(found.x_axes, in_x), projection(found.y_axes, in_y)
