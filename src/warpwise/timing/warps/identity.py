"""The relation "y is x": the same channels, up to each one's gain and level.

It has almost nothing to learn, so it needs no held-out stretches, and it sees a channel that peaks only once.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import MOST_CHANNELS, NOT_ZERO, TINY, mixing_axes, smoothed, time_scale
from warpwise.core.types import Array
from warpwise.features.views import denoised_alike
from warpwise.timing.warps.relation import BLOCKS, WINDOW_SCALES, WINDOW_SHARE, Relation, effective_shares, seen_along
from warpwise.timing.warps.route import STRAY
from warpwise.timing.warps.warp import Warp

MANY_CHANNELS, KEPT_VARIANCE = 128, 0.97  # More are mixed down to the fewest that hold this share, alike for both.
# Each of a few is compressed beyond twice this percentile of its size, so that small peaks count beside large ones,
KNEE_PERCENT = 80
LEAST_KNEE = 0.05  # or beyond this many standard deviations, if that is more.
PEAKY = 0.5  # Standard deviations. Under a lower knee the peaks are flattened, so the channel is also kept whole.
ALIKE_SPREAD, ALIKE_LEVEL = 2.0, 1.0  # Channels are in one unit if within this factor, and this many deviations.
SLOPE_WIDTH = 1 / 8  # time scales
SLOPE_SIZE = 0.5  # of the values' size, before the fit weighs them
LEAST_SMOOTHING = 0.3  # samples

CLOSEST = 0.99999
DETAIL_POWER = -0.12  # See the learned relation's, of which this needs less, since its slopes count for themselves.
# The likelihood is (1 + squared distance / width) ** -power, with the width in mean squared residuals.
WIDTHS, POWERS = (0.03, 0.1, 0.3, 1, 3, 10), (1.5, 2.5, 4, 7, 12)
# Chance partners from nearby place a time best. The judge draws them from further off, so that slow changes count too.
NEARBY, FURTHER = WINDOW_SCALES[1], 100  # time scales
FITTED_POINTS, PARTNERS = 400, 32


class Takes(NamedTuple):
    """Two series under one description."""

    x: Observed
    y: Observed
    scale: float  # their time scale
    channels: int  # that were given. Any further values are those of peaky channels, kept whole.


def described(x: Observed, y: Observed) -> Takes:
    """Values and slopes. Series in one unit keep it, since a pause or a cut changes a series' own mean and spread."""
    parts = x.values, y.values
    both = standardised(np.vstack(parts)) if in_one_unit(*parts) else np.vstack([standardised(part) for part in parts])
    if both.shape[1] > MANY_CHANNELS:
        both = _mixed_down(both)
    elif both.shape[1] <= MOST_CHANNELS:
        both = _compressed(both)
    a, b = denoised_alike(np.split(both, [len(x.values)]), LEAST_SMOOTHING)
    scale = min(max(time_scale(a), time_scale(b)), min(len(a), len(b)) / 4)
    a_slopes, b_slopes = (smoothed(series, max(1, scale * SLOPE_WIDTH), order=1) for series in (a, b))
    size = SLOPE_SIZE * np.sqrt((a.var(0) + b.var(0)).sum() / ((a_slopes.var(0) + b_slopes.var(0)).sum() + TINY))
    a, b = np.c_[a, size * a_slopes], np.c_[b, size * b_slopes]
    return Takes(x._replace(values=a), y._replace(values=b), scale, x.values.shape[1])


def _compressed(series: Array) -> Array:
    centred = series - np.median(series, axis=0)
    knees = np.maximum(2 * np.percentile(np.abs(centred), KNEE_PERCENT, axis=0), LEAST_KNEE)
    return np.c_[standardised(np.arcsinh(centred / knees)), series[:, knees < PEAKY]]


def _mixed_down(series: Array) -> Array:
    axes, powers = mixing_axes(series)
    needed = np.searchsorted(np.cumsum(powers), KEPT_VARIANCE * powers.sum()) + 1
    return series @ axes[: max(needed, MOST_CHANNELS)].T


def in_one_unit(x: Array, y: Array) -> bool:
    """Whether most channels have about their namesake's level and spread."""
    spreads = x.std(0) + NOT_ZERO, y.std(0) + NOT_ZERO
    alike = np.abs(np.log(spreads[0]) - np.log(spreads[1])) < np.log(ALIKE_SPREAD)
    alike &= np.abs(x.mean(0) - y.mean(0)) < ALIKE_LEVEL * np.maximum(*spreads)
    return bool(alike.mean() >= 0.5)


def fit_identity(takes: Takes, warp: Warp, span: tuple[float, float], reach: float = NEARBY) -> Relation:
    """Each feature's gain, level and weight along the warp, and the likelihood that best tells partners from chance."""
    s = np.linspace(*span, max(round(span[1] - span[0]), 8))
    i, j = s + warp.at(s), s - warp.at(s)
    if (seen := seen_along(takes.x.seen, takes.y.seen, i, j) > 0.5).sum() >= 8:
        i, j = i[seen], j[seen]
    x, y = _standardised_along(takes.x.values, i), _standardised_along(takes.y.values, j)
    a, b = sample_at(x, i), sample_at(y, j)
    correlations = np.clip((a * b).mean(0), 0, CLOSEST)
    unexplained = 1 - correlations**2

    shares = effective_shares(np.diff(x, axis=0), np.diff(y, axis=0), 1.0, unexplained**DETAIL_POWER)
    # A channel that is kept whole may owe all its correlation to one peak, and says nothing of the samples between.
    counted = np.tile(np.arange(len(shares) // 2) < takes.channels, 2)
    weight = float(np.average(shares, weights=TINY - counted * np.log(unexplained)))
    precision = correlations / unexplained * shares + TINY
    stretch = np.sqrt(precision / (precision @ np.square(a - b).mean(0) + TINY * precision.sum()))
    window = min(reach * takes.scale, len(s) * WINDOW_SHARE)
    width, power = _likelihood_shape(a * stretch, b * stretch, min(window, len(a) - 1))
    u, v = (np.ascontiguousarray(series[None] * stretch / np.sqrt(width), np.float32) for series in (x, y))
    return Relation(u, v, power, weight, correlations, np.empty(0), window, takes.x.seen, takes.y.seen, STRAY)


def held_out_correlation(takes: Takes, warp: Warp, span: tuple[float, float]) -> float:
    """That of the closest feature, which is chosen on alternate stretches and measured on the others."""
    s = np.linspace(*span, FITTED_POINTS)
    a, b = sample_at(takes.x.values, s + warp.at(s)), sample_at(takes.y.values, s - warp.at(s))
    odd = np.arange(len(s)) * BLOCKS // len(s) % 2 == 1
    first, second = ((standardised(a[half]) * standardised(b[half])).mean(0) for half in (odd, ~odd))
    return max(float(first[second.argmax()] + second[first.argmax()]) / 2, 0.0)


def without_slopes(relation: Relation) -> Relation:
    u, v = (np.ascontiguousarray(_values_and_slopes(series)[0]) for series in (relation.u, relation.v))
    return relation._replace(u=u, v=v)


def backwards(relation: Relation) -> Relation:
    """With y played from its end, which turns its slopes over."""
    values, slopes = _values_and_slopes(relation.v[:, ::-1])
    seen = None if relation.y_seen is None else relation.y_seen[::-1]
    return relation._replace(v=np.concatenate([values, -slopes], axis=2), y_seen=seen)


def _values_and_slopes(features: Array) -> list[Array]:
    return np.split(features, 2, axis=-1)


def _standardised_along(series: Array, times: Array) -> Array:
    along = sample_at(series, times)
    std = along.std(0)
    return (series - along.mean(0)) / np.where(std > TINY, std, np.inf)


def _likelihood_shape(a: Array, b: Array, window: float) -> tuple[float, float]:
    """The width and power under which paired samples are likeliest, among partners from nearby."""
    points = np.linspace(0, len(a) - 1, min(FITTED_POINTS, len(a))).astype(int)
    firsts = np.clip(points - window / 2, 0, len(a) - 1 - window)
    partners = (firsts[:, None] + window * (np.arange(PARTNERS) + 0.5) / PARTNERS).astype(int)
    squares = np.square(a[points, None] - b[np.c_[points, partners]]).sum(2)

    found = []
    for width, power in product(WIDTHS, POWERS):
        closeness = np.exp(-power * np.log1p(squares / width))
        ratios = closeness[:, 0] / (closeness.mean(1) + NOT_ZERO)
        found.append((np.log((1 - STRAY) * ratios + STRAY).mean(), width, float(power)))
    return max(found)[1:]
