"""The two ways to separate. Each gives every trial's timing, and a way to find a new trial's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.elastic.soft import expectations
from warpwise.elastic.stiffness import SHARPNESS
from warpwise.separation.centroid import Align, Centroid, Request, centroid_of
from warpwise.separation.gaps import REFILLS, refilled, seen_of
from warpwise.separation.guided import guided_expectations
from warpwise.separation.sizes import Mixture, Size, with_trend
from warpwise.separation.smooth import Model, Timings
from warpwise.separation.smoothing import smoothed_mean
from warpwise.separation.start import resized, start_of
from warpwise.separation.weights import channel_weights

SOFTENING = 10
FEWEST_SAMPLES = 6  # of a shape whose timings can be smooth


class Timed(NamedTuple):
    """A trial, at each sample of the shape."""

    times: Array
    time_std: Array
    values: Array


class Soft(NamedTuple):
    """The paper's way to set a series against a shape."""

    shape: Array
    nu: float
    band: int | None
    align: Align = expectations

    def timed(self, series: Array, missing: Array | None) -> Timed:
        return Timed(*self.align(self.shape, self.filled(series, missing), self.nu, self.band)[:3])

    def filled(self, series: Array, missing: Array | None) -> Array:
        for softer in range(REFILLS, 0, -1) if missing is not None else ():
            assert missing is not None  # Stiff from the start, the timing would bend around the gap.
            timing = self.align(self.shape, series, self.nu / SOFTENING**softer, self.band).times
            series = refilled(series, missing, self.shape, timing)
        return series


class Sized(NamedTuple):
    """The default way."""

    weights: Array
    soft: Soft
    usual: Size
    trend: Array | None
    mixture: Mixture
    model: Model
    variance: float | None
    shape: Array

    def timed(self, series: Array, missing: Array | None) -> Timed:
        sized = with_trend(Size.of(series * self.weights).brought_to(self.usual, series * self.weights), self.trend)
        sized = resized(sized, self.soft.timed(sized, missing).times, self.usual)
        mixed, seen = self.mixture.values(sized), self.mixture.seen(series, missing)
        timings = Timings([mixed], [seen], [self.soft.timed(sized, missing).times], self.model, self.variance)
        timings.settle(self.soft.band, learning=False)
        timings.retry(self.soft.band)
        (times,), (std,) = timings.times(), timings.times_std()
        return Timed(times, std, _own_values(series, missing, self.shape, times))


class Solved(NamedTuple):
    shape: Array
    trials: list[Timed]
    project: Callable[[Array, Array | None], Timed]
    centroid: Centroid
    converged: bool
    smoothing: float = 0.0  # the width under which the trials differ only by noise
    weights: Array | float = 1.0  # of the channels


def by_sts(request: Request) -> Solved:
    found = centroid_of(request)
    trials = [Timed(*own[:3]) for own in found.expected]
    return Solved(found.shape, trials, Soft(found.shape, found.nu, request.band).timed, found, found.converged)


def by_size(request: Request) -> Solved:
    usual = Size.usual([Size.of(own) for own in request.series])
    if np.mean([len(own) for own in request.series]) < FEWEST_SAMPLES or not usual.spread.any():
        return by_sts(request)
    weights = np.ones(len(usual.mean))
    if request.nu is None:  # A given one is for the values as they stand.
        weights = channel_weights([Size.of(own).brought_to(usual, own) for own in request.series])
    usual = Size(usual.mean * weights, usual.spread * weights)
    weighed = request._replace(series=[own * weights for own in request.series], align=guided_expectations)
    start, trend = start_of(weighed, usual)
    mixture, count = Mixture.of(start.shape), len(request.series)
    variance = None if request.nu is None else min(SHARPNESS / (request.nu * mixture.unit**2 + TINY), 1 / TINY) + TINY
    mixed = [mixture.values(own) for own in start.series]
    seen = [mixture.seen(own, request.gaps.get(k)) for k, own in enumerate(start.series)]
    first = [own.times for own in start.expected]
    timings = Timings.starting(mixed, seen, first, mixture.values(start.shape), variance)
    converged = timings.settle(request.band, learning=count > 1)
    if timings.retry(request.band):
        converged = timings.settle(request.band, learning=True)

    times = timings.times()
    aligned = np.array([sample_at(*own) for own in zip(request.series, times)])
    shape, width = smoothed_mean(aligned * weights, seen_of(request.gaps, times, aligned.shape[2]) + TINY)
    shape /= weights
    for k, missing in request.gaps.items():
        aligned[k] = _own_values(request.series[k], missing, shape, times[k])
    soft = Soft(start.shape, start.nu, request.band, guided_expectations)
    project = Sized(weights, soft, usual, trend, mixture, timings.model, variance, shape)
    trials = [Timed(*own) for own in zip(times, timings.times_std(), aligned)]
    return Solved(shape, trials, project.timed, start, converged, width, weights)


def _own_values(series: Array, missing: Array | None, shape: Array, times: Array) -> Array:
    return sample_at(series if missing is None else refilled(series, missing, shape, times), times)


METHODS = {"size": by_size, "sts": by_sts}
