"""The explanation that x and y are two takes of one thing, by the same channels. The best route starts it."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY, time_scale
from warpwise.core.types import Array
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE
from warpwise.timing.warps.free import CELLS, ROUGHNESSES, STEP, FreePosterior, Roughness, free_posterior
from warpwise.timing.warps.identity import (
    FURTHER,
    NEARBY,
    Takes,
    backwards,
    described,
    fit_identity,
    held_out_correlation,
)
from warpwise.timing.warps.priors import DISTINCT_RATES, OpenEnds, Prior
from warpwise.timing.warps.problem import FINEST, SHORTEST
from warpwise.timing.warps.proposal import SAME_CHANNELS, Timing, WarpProposal
from warpwise.timing.warps.relation import Relation
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.route import STIFF_SIDE_STEP, loose_pairings, pairings_under
from warpwise.timing.warps.warp import Warp

WHOLE_LENGTH = 8000  # Samples. Longer series are thinned, as far as their detail allows.
FIRST_ROUGHNESS = ROUGHNESSES[3:4]
CORNER_SLACK = 0.5  # samples
OVERLAP_FLATTERY = 4  # Times the prior's price of a short overlap, since gains and weights can be fitted to any.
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

    def again(self, roughnesses: Sequence[Roughness]) -> "Take":
        return _passed(self.takes, self.prior, self.steps, self.warp, roughnesses)


def same_channels(starts: list[Take], request: Request, run: Map) -> WarpProposal:
    take = _best_take(run(lambda start: start.again(ROUGHNESSES), starts))
    timing = Timing(take.prior, take.steps, take.prior.confined(take.warp_with_misfit()))
    if take.evidence < 10 * BEYOND_DOUBT:
        take = _passed(take.takes, take.prior, take.steps, take.warp, [take.posterior.roughness], FURTHER)
    strength = held_out_correlation(take.takes, take.warp, take.prior.span(take.warp))

    in_doubt = not request.pinned and take.evidence > MIN_EVIDENCE

    def relate(warp: Warp) -> Relation:
        return take.relation if warp is take.warp else fit_identity(take.takes, warp, take.prior.span(warp))

    return WarpProposal(
        timing=timing,
        fitted=take.warp,
        relate=relate,
        scale=take.takes.scale,
        words=SAME_CHANNELS,
        log_bayes_factor=take.evidence,
        share=SHARE,
        strength=strength,
        pliant=take.takes.channels == 1,
        by_chance=_evidence_backwards(take) if in_doubt else 0.0,
    )


def _evidence_backwards(take: Take) -> float:
    """What the same search finds with y played backwards. A warp this free can make much of two noises."""
    relation = backwards(take.relation)
    near = pairings_under(relation).warp(take.prior)
    return max(free_posterior(take.prior, relation, near, [take.posterior.roughness]).log_bayes_factor, 0.0)


def best_starts(x: Observed, y: Observed, request: Request, run: Map) -> list[Take]:
    """One for each prior, at the rate that suits it."""
    scales = [time_scale(standardised(series.values)) for series in (x, y)]
    clocks = [
        (prior, _working_lengths(prior, rate, *scales))
        for prior in request.priors
        for rate in prior.likely_rates(request.rate, scales[1] / scales[0])
    ]
    distinct = list(dict.fromkeys(lengths for _, lengths in clocks))
    working = dict(zip(distinct, run(lambda n_m: described(x.at_length(n_m[0]), y.at_length(n_m[1])), distinct)))
    starts = sorted(run(lambda clock: _started(working[clock[1]], clock[0]), clocks), key=attrgetter("evidence"))
    best_of_each = {start.prior.open_ends: start for start in starts}
    return [best_of_each[prior.open_ends] for prior in request.priors]


def _best_take(takes: list[Take]) -> Take:
    """Of one with shared ends and one with open ends, if both are allowed."""
    first, last = takes[0], takes[-1]
    # Open ends that come to rest at the corners have found shared ones, whatever their own fit has gained.
    at_corners = last.prior.meets_the_corners(last.warp, CORNER_SLACK)
    flattery = -OVERLAP_FLATTERY * last.prior.log_prior_of_overlap(last.prior.overlap(last.warp))
    return last if last.evidence > max(first.evidence, MIN_EVIDENCE) + flattery and not at_corners else first


def take_near(x: Observed, y: Observed, near: Warp) -> Take:
    """With open ends, from a warp that is within a few samples."""
    prior = OpenEnds(len(x.values), len(y.values))
    return _passed(described(x, y), prior, np.ones(2), near, FIRST_ROUGHNESS).again(ROUGHNESSES[::2])


def mismatch(x: Array, y: Array, timing: Timing) -> float:
    """The squared difference of the series as they stand, along a timing, as a share of their variance."""
    s = np.linspace(*timing.prior.span(timing.warp), timing.prior.n)
    d = timing.warp.at(s)
    a, b = sample_at(x, (s + d) * timing.steps[0]), sample_at(y, (s - d) * timing.steps[1])
    return float(np.square(a - b).mean(0).sum() / ((a.var(0) + b.var(0)).sum() + TINY * np.square(a).mean() + 1e-300))


def _working_lengths(prior: Prior, rate: float, x_scale: float, y_scale: float) -> tuple[int, int]:
    """Series of about one rate keep their own samples. Otherwise the coarser is brought up to the finer."""
    rate = 1 if abs(np.log(rate)) < DISTINCT_RATES else rate
    x_step = min(1, 1 / rate)
    longer = max(prior.n, prior.m / rate) / x_step
    x_step *= max(1, min(min(x_scale, y_scale / rate) / x_step / FINEST, longer / WHOLE_LENGTH))
    n, m = (max(SHORTEST, round(length) + 1) for length in ((prior.n - 1) / x_step, (prior.m - 1) / x_step / rate))
    return n, m


def _started(takes: Takes, given: Prior) -> Take:
    """The route is found under a loose likelihood, and again under the one that fits that route."""
    prior = given.on(len(takes.x.values), len(takes.y.values))
    steps = np.array([given.n - 1, given.m - 1]) / [prior.n - 1, prior.m - 1]
    near = loose_pairings(takes.x, takes.y).warp(prior)
    pairings = pairings_under(fit_identity(takes, near, prior.span(near)))
    take = _passed(takes, prior, steps, pairings.warp(prior), FIRST_ROUGHNESS)
    if take.evidence < BEYOND_DOUBT:
        return take
    # A rest stretches so freely that the route may detour to a neighbouring peak. Ample evidence can tell.
    stiff = pairings.warp(prior, STIFF_SIDE_STEP)
    if np.abs(stiff.d - take.warp.at(stiff.s)).max() < CELLS * STEP:
        return take
    return max(take, _passed(takes, prior, steps, stiff, FIRST_ROUGHNESS), key=attrgetter("evidence"))


def _passed(
    takes: Takes, prior: Prior, steps: Array, near: Warp, roughnesses: Sequence[Roughness], reach: float = NEARBY
) -> Take:
    relation = fit_identity(takes, near, prior.span(near), reach)
    return Take(takes, prior, steps, relation, free_posterior(prior, relation, near, roughnesses))
