"""The default's start: soft alignments of the trials at one size, with each channel weighed."""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import resampled, sample_at
from warpwise.core.types import Array
from warpwise.separation.centroid import ROUGH, Centroid, Request, averaged, centroid_of, medoids
from warpwise.separation.sizes import Size, trend_of, with_trend

TOLERANCE = 3e-3  # nats for each sample, to which the soft alignments need come as a start
# If the trials' trends differ by this share of their size, the start is also tried with one trend for all. It is taken
# if it leaves this many times less between them.
WANDERING, LEVELLING_GAIN = 0.25, 1.5
LEAST_DETAIL = 0.3  # Of the shape's variance. With less, the trend is the shape, and its changes are the timing.
# A few trials that differ much can settle into two camps, each with its own copy of a feature. If this share of their
# variance lasts between them, several of them are tried as the first shape, so many times as stiffly.
UNLIKE, FEW_TRIALS, STARTS, STIFFER = 0.15, 12, 5, 4
ROUNDS_APART = 3


class Start(NamedTuple):
    centroid: Centroid
    trend: Array | None  # that they were all given


def start_of(request: Request, usual: Size) -> Start:
    def roughly(series: list[Array]) -> Centroid:
        return centroid_of(request._replace(series=series, advance=lambda share: None), tolerance=ROUGH)

    sized = [Size.of(own).brought_to(usual, own) for own in request.series]
    rough, trend, trends = roughly(sized), None, np.array([trend_of(own) for own in sized])
    detail = with_trend(rough.shape, np.zeros_like(trends[0])).var(0).sum()
    wandering = np.linalg.norm(trends.std(0)) > WANDERING * np.linalg.norm(usual.spread)
    if wandering and detail > LEAST_DETAIL * rough.shape.var(0).sum():
        levelled = roughly([with_trend(own, trends.mean(0)) for own in sized])
        if LEVELLING_GAIN * _left_by(levelled) < _left_by(rough):
            rough, trend = levelled, trends.mean(0)
    if (
        2 < len(sized) <= FEW_TRIALS
        and request.nu is None
        and _lasting(rough) > UNLIKE * np.square(usual.spread).mean()
    ):
        rough = _agreed(request._replace(series=rough.series, advance=lambda share: None), rough)
    series = [resized(own, e.times, usual) for own, e in zip(rough.series, rough.expected)]
    return Start(centroid_of(request._replace(series=series), rough.shape, TOLERANCE), trend)


def _agreed(request: Request, rough: Centroid) -> Centroid:
    """Of several starts, the one whose timings are nearest to the others'. Their fits are too alike to tell by."""
    stiff, found = request._replace(nu=STIFFER * rough.nu), []
    for first in medoids(request.series)[:STARTS]:
        expected = centroid_of(stiff, resampled(first, len(rough.shape)), ROUGH).expected
        for k in [*range(len(expected))] * ROUNDS_APART:  # Against the others alone, none is held by its own copy.
            others = np.mean([own.values for own in expected[:k] + expected[k + 1 :]], axis=0)
            expected[k] = request.align(others, request.series[k], rough.nu, request.band)
        found.append(rough._replace(shape=averaged(request.series, request.gaps, expected), expected=expected))
    times = np.array([[own.times for own in one.expected] for one in found])
    return found[int(np.abs(times[:, None] - times).sum((1, 2, 3)).argmin())]


def resized(series: Array, times: Array, usual: Size) -> Array:
    """A slow stretch weighs more in a trial's own mean and spread. Along its timing it does not."""
    return Size.of(sample_at(series, times)).brought_to(usual, series)


def _left_by(found: Centroid) -> float:
    return float(np.median([np.square(own.values - found.shape).mean() for own in found.expected]))


def _lasting(found: Centroid) -> float:
    left = np.array([sample_at(own, e.times) for own, e in zip(found.series, found.expected)]) - found.shape
    return float((left[:, 2:] * left[:, :-2]).mean())
