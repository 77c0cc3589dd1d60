"""The relation "y is x": the same channels, up to each one's gain and level.

It has almost nothing to learn, so it needs no held-out stretches, and it sees a channel that peaks only once.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import MIXING_POINTS, NOT_ZERO, TINY, smoothed, time_scale
from warpwise.core.types import Array
from warpwise.features.views import denoised_alike
from warpwise.timing.warps.relation import BLOCKS, WINDOW_SCALES, WINDOW_SHARE, Relation, effective_shares, seen_along
from warpwise.timing.warps.warp import Warp

MOST_CHANNELS = 24  # More are mixed down to these, in the same way for both series.
# A channel is compressed beyond twice this percentile of its size, so that small peaks count beside large ones,
KNEE_PERCENT = 80
LEAST_KNEE = 0.05  # or beyond this many standard deviations, if that is more.
PEAKY = 0.5  # Standard deviations. Under a lower knee the peaks are flattened, so the channel is also kept whole.
SLOPE_WIDTH = 1 / 8  # time scales
SLOPE_SIZE = 0.5  # of the values' size, before the fit weighs them
LEAST_SMOOTHING = 0.3  # samples

FAVOUR = 1.25  # The power of its precision that a feature weighs. Features overlap, so the best count for more.
CLOSEST = 0.99999
DETAIL_POWER = -0.12  # See the learned relation's, of which this needs less, since its slopes count for themselves.
STRAY = 0.02  # The share of pairings that are no closer than chance: a wrong note, or a peak that one lacks.
# The likelihood is (1 + squared distance / width) ** -power, with the width in mean squared residuals.
WIDTHS, POWERS = (0.03, 0.1, 0.3, 1, 3, 10), (1.5, 2.5, 4, 7, 12)
FITTED_POINTS, PARTNERS = 400, 32


class Takes(NamedTuple):
    """Two series under one description."""

    x: Observed
    y: Observed
    scale: float  # their time scale


def described(x: Observed, y: Observed) -> Takes:
    """Values and slopes. The series must be on one scale already, at least roughly."""
    both, knees = _from_baseline(np.r_[x.values, y.values])
    compressed = np.arcsinh(both / knees)
    compressed /= compressed.std(0) + TINY
    if both.shape[1] > MOST_CHANNELS:
        some = smoothed(compressed, 1.0)[:: len(both) // MIXING_POINTS + 1]
        both = compressed @ np.linalg.svd(some - some.mean(0), full_matrices=False)[2][:MOST_CHANNELS].T
    else:
        both = np.c_[compressed, both[:, knees < PEAKY]]
    a, b = denoised_alike(np.split(both, [len(x.values)]), LEAST_SMOOTHING)
    scale = min(max(time_scale(a), time_scale(b)), min(len(a), len(b)) / 4)
    a_slopes, b_slopes = (smoothed(series, max(1, scale * SLOPE_WIDTH), order=1) for series in (a, b))
    size = SLOPE_SIZE * np.sqrt((a.var(0) + b.var(0)).sum() / ((a_slopes.var(0) + b_slopes.var(0)).sum() + TINY))
    return Takes(x._replace(values=np.c_[a, size * a_slopes]), y._replace(values=np.c_[b, size * b_slopes]), scale)


def _from_baseline(series: Array) -> tuple[Array, Array]:
    """In standard deviations from the median, and each channel's knee."""
    series = (series - np.median(series, axis=0)) / (series.std(0) + TINY)
    return series, np.maximum(2 * np.percentile(np.abs(series), KNEE_PERCENT, axis=0), LEAST_KNEE)


def fit_identity(takes: Takes, warp: Warp, span: tuple[float, float]) -> Relation:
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
    weight = float(np.average(shares, weights=TINY - np.log(unexplained)))
    precision = (correlations / unexplained) ** FAVOUR * shares + TINY
    stretch = np.sqrt(precision / (precision @ np.square(a - b).mean(0) + TINY * precision.sum()))
    window = min(WINDOW_SCALES[1] * takes.scale, len(s) * WINDOW_SHARE)
    width, power = _likelihood_shape(a * stretch, b * stretch, min(window, len(a) - 1))
    u, v = (np.ascontiguousarray(series[None] * stretch / np.sqrt(width)) for series in (x, y))
    return Relation(u, v, power, weight, correlations, np.empty(0), window, takes.x.seen, takes.y.seen, STRAY)


def held_out_correlation(takes: Takes, warp: Warp, span: tuple[float, float]) -> float:
    """That of the closest feature, which is chosen on alternate stretches and measured on the others."""
    s = np.linspace(*span, FITTED_POINTS)
    a, b = sample_at(takes.x.values, s + warp.at(s)), sample_at(takes.y.values, s - warp.at(s))
    odd = np.arange(len(s)) * BLOCKS // len(s) % 2 == 1
    first, second = ((standardised(a[half]) * standardised(b[half])).mean(0) for half in (odd, ~odd))
    return max(float(first[second.argmax()] + second[first.argmax()]) / 2, 0.0)


def without_slopes(relation: Relation) -> Relation:
    """The relation between the values alone, which are the first half of the features."""
    u, v = (np.ascontiguousarray(np.split(series, 2, axis=2)[0]) for series in (relation.u, relation.v))
    return relation._replace(u=u, v=v)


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
