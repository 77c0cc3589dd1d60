"""The explanation that x and y are two takes of one thing, by the same channels. DTW starts it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY, at_length, time_scale
from warpwise.core.types import Array
from warpwise.elastic.open_ends import shared_path
from warpwise.elastic.sweep import Sweep
from warpwise.timing.warps.free import ROUGHNESSES, FreePosterior, Roughness, free_posterior
from warpwise.timing.warps.identity import Takes, described, fit_identity, held_out_correlation
from warpwise.timing.warps.priors import DISTINCT_RATES, OpenEnds, Prior
from warpwise.timing.warps.problem import FINEST, SHORTEST
from warpwise.timing.warps.proposal import SAME_CHANNELS, Timing, WarpProposal
from warpwise.timing.warps.relation import Relation
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.warp import Warp

WHOLE_LENGTH = 8000  # Samples. Longer series are thinned, as far as their detail allows,
LONGEST = 100_000  # and in any case to this.
CLOSED_CELLS, OPEN_CELLS = 2e9, 1e8  # Times channels. DTW is thinned beyond these; with open ends it runs many times.
ALIKE_SPREAD, ALIKE_LEVEL = 2.0, 1.0  # Channels are in one unit if within this factor, and this many deviations.
FIRST_ROUGHNESS = ROUGHNESSES[3:4]
SIDE_STEP = 0.2  # of the cost of a pairing by chance
CORNER_SLACK = 0.5  # samples
LOOSE_END = 0.3  # Of the overlap. Near an open end, DTW may have gone astray.
DETOUR = 100  # time scales: twice the longest stretch that is looked at again
SHARE = 0.7  # Of the log Bayes factor. It is not held out, and counts slopes beside values.
MISFIT = 1 / 4  # Time scales by which a difference between the takes may move a time, for each share left unexplained.


class Take(NamedTuple):
    """One way in which the takes may line up, on working clocks."""

    takes: Takes
    prior: Prior
    steps: Array  # samples of x and of y for each working sample
    relation: Relation
    posterior: FreePosterior

    @property
    def warp(self) -> Warp:
        return self.posterior.warp

    @property
    def evidence(self) -> float:
        return self.posterior.log_bayes_factor

    def warp_with_misfit(self) -> Warp:
        correlations, scale = self.relation.correlations, self.takes.scale
        unexplained = np.average(1 - correlations**2, weights=correlations**2 + 1e-9)
        slack = MISFIT * unexplained * scale * self.prior.freedom(self.warp.s, scale)
        return self.warp._replace(std=np.hypot(self.warp.std, slack))

    def again(self, prior: Prior, near: Warp, roughnesses: Sequence[Roughness] = ()) -> "Take":
        return _passed(self.takes, prior, self.steps, near, roughnesses or [self.posterior.roughness])


def same_channels(x: Observed, y: Observed, request: Request, run: Map) -> WarpProposal:
    take = _best_take(x, y, request, run)
    timing = Timing(take.prior, take.steps, take.warp_with_misfit())
    strength = held_out_correlation(take.takes, take.warp, take.prior.span(take.warp))

    def relate(warp: Warp) -> Relation:
        return take.relation if warp is take.warp else fit_identity(take.takes, warp, take.prior.span(warp))

    return WarpProposal(timing, take.warp, relate, take.takes.scale, SAME_CHANNELS, take.evidence, SHARE, strength)


def _best_take(x: Observed, y: Observed, request: Request, run: Map) -> Take:
    """The best start from DTW, refined under whichever prior suits it."""
    starts = sorted(run(lambda start: start(), _starts(x, y, request)), key=_evidence)
    # A start with open ends may come from thinned series, and shows its worth only once it is matched again.
    best_of_each = list({start.prior.open_ends: start for start in starts}.values())
    rematched = run(lambda start: start.again(start.prior, _rematched(start)), best_of_each)
    take = max(starts[-1], *rematched, key=_evidence)
    take = take.again(take.prior, take.warp, ROUGHNESSES)
    priors = [prior.on(take.prior.n, take.prior.m) for prior in request.priors]
    found = run(partial(_under, take), priors)
    # Open ends that come to rest at the corners have found shared ones, whatever their extra rounds have gained.
    shared = found[-1].prior.meets_the_corners(found[-1].warp, CORNER_SLACK)
    return _without_detours(found[0] if shared else max(found, key=_evidence))


def _without_detours(take: Take) -> Take:
    """DTW may have matched a motif to its repetition, too far off for a pass to return. A running median drops that."""
    width = round(DETOUR * take.takes.scale)
    if len(take.warp.d) < 2 * width:
        return take
    direct = take.warp._replace(d=median_filter(take.warp.d, width, mode="nearest"))
    posterior = free_posterior(take.prior, take.relation, direct, [take.posterior.roughness])
    return max(take, take._replace(posterior=posterior), key=_evidence)


def take_near(x: Observed, y: Observed, near: Warp) -> Take:
    """With open ends, from a warp that is within a few samples."""
    a, b = (series._replace(values=values) for series, values in zip((x, y), _on_one_scale(x.values, y.values)))
    prior = OpenEnds(len(x.values), len(y.values))
    take = _passed(described(a, b), prior, np.ones(2), near, FIRST_ROUGHNESS)
    return take.again(prior, take.warp, ROUGHNESSES[::2])


def _evidence(take: Take) -> float:
    return take.evidence


def _under(take: Take, prior: Prior) -> Take:
    best = take.again(prior, take.warp)
    for at_start in (True, False) if prior.open_ends else ():
        best = max(best, best.again(prior, _with_end_straight(best, at_start)), key=_evidence)
    return best


def _rematched(take: Take) -> Warp:
    """DTW again over the overlap, now with the fitted gains and weights, and a charge on steps off the diagonal."""
    s = np.array(take.prior.span(take.warp))
    (i, k), (j, m) = (np.rint(s + sign * take.warp.at(s)).astype(int).clip(0) for sign in (1, -1))
    x, y = take.relation.u[0, i : k + 1], take.relation.v[0, j : m + 1]
    if min(len(x), len(y)) < 2:
        return take.warp
    charge = np.sqrt(SIDE_STEP * (x.var(0) + y.var(0)).sum())  # A channel that always differs charges every cell.
    i_times, j_times = _dtw_times(np.c_[x, np.zeros(len(x))], np.c_[y, np.full(len(y), charge)], False)
    return Warp.through(i + i_times, j + j_times)


def _with_end_straight(take: Take, at_start: bool) -> Warp:
    """The warp with one end cut off, and carried on at the usual speed instead."""
    first, last = take.prior.span(take.warp)
    s = np.linspace(first, last, max(round(last - first), 2) + 1)
    d, half, far = take.warp.at(s), len(s) // 4 + 1, take.prior.n + take.prior.m
    slope = np.clip(np.median((d[half:] - d[:-half]) / (s[half:] - s[:-half] + TINY)), -0.9, 0.9)
    cut = int(LOOSE_END * len(s))
    if at_start:
        s, d = np.r_[s[cut] - far, s[cut:]], np.r_[d[cut] - slope * far, d[cut:]]
    else:
        s, d = np.r_[s[: len(s) - cut], s[-1 - cut] + far], np.r_[d[: len(s) - cut], d[-1 - cut] + slope * far]
    return Warp(s, d, np.zeros(len(s)))


def mismatch(x: Array, y: Array, timing: Timing) -> float:
    """The squared difference of the series as they stand, along a timing, as a share of their variance."""
    s = np.linspace(*timing.prior.span(timing.warp), timing.prior.n)
    d = timing.warp.at(s)
    a, b = sample_at(x, (s + d) * timing.steps[0]), sample_at(y, (s - d) * timing.steps[1])
    return float(np.square(a - b).mean(0).sum() / ((a.var(0) + b.var(0)).sum() + TINY * np.square(a).mean() + 1e-300))


def _starts(x: Observed, y: Observed, request: Request) -> Iterator[Callable[[], Take]]:
    a, b = (series._replace(values=values) for series, values in zip((x, y), _on_one_scale(x.values, y.values)))
    by_time_scale = time_scale(standardised(y.values)) / time_scale(standardised(x.values))
    for prior in request.priors:
        for rate in prior.likely_rates(request.rate, by_time_scale):
            yield partial(_start, a, b, prior, rate)


def _start(x: Observed, y: Observed, prior: Prior, rate: float) -> Take:
    return _started(*_working(x, y, prior, rate))


def _on_one_scale(x: Array, y: Array) -> tuple[Array, Array]:
    """As they stand, if they seem to be in one unit, since a pause or a cut changes a series' own mean and spread."""
    spreads = x.std(0) + 1e-300, y.std(0) + 1e-300
    alike = np.abs(np.log(spreads[0]) - np.log(spreads[1])) < np.log(ALIKE_SPREAD)
    alike &= np.abs(x.mean(0) - y.mean(0)) < ALIKE_LEVEL * np.maximum(*spreads)
    return (x, y) if alike.mean() > 0.5 else (standardised(x), standardised(y))


def _working(x: Observed, y: Observed, prior: Prior, rate: float) -> tuple[Takes, Prior, Array]:
    """Series of about one rate keep their own samples. Otherwise the coarser is brought up to the finer."""
    rate = 1 if abs(np.log(rate)) < DISTINCT_RATES else rate
    x_step = min(1, 1 / rate)
    longer = max(prior.n, prior.m / rate) / x_step
    smooth = min(time_scale(standardised(x.values)), time_scale(standardised(y.values)) / rate) / x_step / FINEST
    x_step *= max(1, min(smooth, longer / WHOLE_LENGTH), longer / LONGEST)
    n, m = (max(SHORTEST, round(length) + 1) for length in ((prior.n - 1) / x_step, (prior.m - 1) / x_step / rate))
    steps = np.array([prior.n - 1, prior.m - 1]) / [n - 1, m - 1]
    return described(x.at_length(n), y.at_length(m)), prior.on(n, m), steps


def _started(takes: Takes, prior: Prior, steps: Array) -> Take:
    x, y = takes.x.values, takes.y.values
    times = _through_pins(x, y, prior.pins) if len(prior.anchors) else _dtw_times(x, y, prior.open_ends)
    return _passed(takes, prior, steps, Warp.through(*times), FIRST_ROUGHNESS)


def _through_pins(x: Array, y: Array, pins: Array) -> Array:
    """DTW from each pin to the next, and beyond the outer ones as far as both series go at one speed."""
    pins, last = np.rint(pins).astype(int), np.array([len(x) - 1, len(y) - 1])
    corners = np.r_[[pins[0] - pins[0].min()], pins, [pins[-1] + (last - pins[-1]).min()]]
    parts = (a[:, None] + _dtw_times(x[a[0] : b[0] + 1], y[a[1] : b[1] + 1], False) for a, b in pairwise(corners))
    return np.hstack(list(parts))


def _dtw_times(x: Array, y: Array, open_ends: bool) -> Array:
    thinning = int(np.sqrt(len(x) * y.size / (OPEN_CELLS if open_ends else CLOSED_CELLS))) + 1
    a, b = (at_length(series, max(len(series) // thinning, 2)) if thinning > 1 else series for series in (x, y))
    path = shared_path(a, b) if open_ends else Sweep(a, b).path()
    return path.T * np.array([[(len(x) - 1) / max(len(a) - 1, 1)], [(len(y) - 1) / max(len(b) - 1, 1)]])


def _passed(takes: Takes, prior: Prior, steps: Array, near: Warp, roughnesses: Sequence[Roughness]) -> Take:
    relation = fit_identity(takes, near, prior.span(near))
    return Take(takes, prior, steps, relation, free_posterior(prior, relation, near, roughnesses))
