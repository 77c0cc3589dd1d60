"""Judging the explanation that x and y are the same channels: against chance, other cycles, and learned relations."""

from typing import NamedTuple

import numpy as np

from warpwise.aligner.candidate import started
from warpwise.aligner.cycle import fits_a_cycle_away
from warpwise.aligner.identity import is_peaky
from warpwise.aligner.models import BRIEF_LIST, Model
from warpwise.aligner.problem import problem_of
from warpwise.aligner.refine import refined
from warpwise.aligner.request import Map, Request
from warpwise.aligner.takes import Take, best_take, chance, mismatch
from warpwise.aligner.verdict import CHANCE_MARGIN, SAME_CHANNELS, Finding, Verdict, descending
from warpwise.aligner.views import View
from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY

ENOUGH = 22.0  # Nats, beyond what surrogates reach. Unrelated smooth curves reach 14.
# More, unless some feature correlates this closely. Of 380 pairs of different sentences, one passes the sum.
LOOSE, CLOSE = 12.0, 0.9
OTHER_RATE = 10.0  # More, at under half or over twice the rate, since that was chosen to make their rhythms alike.
# Unrelated spectra of a few peaks reach 130 nats, by warps whose slope has a standard deviation of 0.2 to 0.5.
UNEVEN_NATS, EVEN_ENOUGH = 500.0, 0.12  # for each unit of that deviation, beyond this one
FEW_CHANNELS, SLOPE_POINTS = 3, 40  # Among more channels, peaks differ in which of them they reach.
LOOK_ALIKE = 0.1  # Of their variance. Series that differ by less, as they stand, are taken for the same channels.


class SameChannels(NamedTuple):
    verdict: Verdict
    evidence: float
    beats_chance: bool
    look_alike: bool  # as they stand, with no gain or level fitted


def same_channels(x: Observed, y: Observed, request: Request, run: Map) -> SameChannels | None:
    """None if the channels neither come near to beating chance nor look alike."""
    if x.values.shape[1] != y.values.shape[1] or not request.warping_priors:
        return None
    take = best_take(x, y, request, run)
    by_chance = chance(take, run) if take.evidence > ENOUGH else None
    finding = Finding(None, SAME_CHANNELS, descending(take.relation.correlations), take.evidence, by_chance, True)
    verdict = Verdict(take.prior, take.steps, take.warp_with_misfit(), finding)
    numbers = min(own.weights.sum() for own in (x, y)) * x.values.shape[1]  # None is worth more than a nat.
    other_rate = request.rate is None and take.steps.max() > 2 * take.steps.min()
    needed = ENOUGH + OTHER_RATE * other_rate + LOOSE * (take.relation.correlations.max() < CLOSE)
    lead = min(take.evidence, numbers) - needed - CHANCE_MARGIN * (by_chance or 0)
    beats_chance = lead > _for_moving_peaks(x, y, take)
    look_alike = mismatch(x.values, y.values, take) < LOOK_ALIKE
    if not (lead > 0 or look_alike):
        return None
    if _cycle_unknown(take, request):
        if other_rate and not look_alike:  # Any two rhythms match at some rate.
            return None
        verdict = verdict.anywhere("cycle")
    return SameChannels(verdict, take.evidence, beats_chance, look_alike)


def _for_moving_peaks(x: Observed, y: Observed, take: Take) -> float:
    """The nats that an uneven warp must add. Any peak looks like any other, so only their spacing shows a match."""
    if x.values.shape[1] > FEW_CHANNELS or not (is_peaky(x.values) or is_peaky(y.values)):
        return 0.0
    s = np.linspace(*take.prior.span(take.warp), SLOPE_POINTS)
    slopes = np.diff(take.warp.at(s)) / (np.diff(s) + TINY)
    return UNEVEN_NATS * max(0.0, float(slopes.std()) - EVEN_ENOUGH)


def learned_near(a: View, b: View, same: Verdict, run: Map) -> float:
    """The best evidence for a learned relation, near the warp that the same channels give."""
    prior, (i, j) = same.prior.on(len(a.values), len(b.values)), same.times()
    problem = problem_of(a, b, prior, prior.likely_rates((np.ptp(j) + 1) / (np.ptp(i) + 1), 1)[0])
    warp = same.warp_at(problem.steps)

    def evidence(model: Model) -> float:
        return refined(problem, refined(problem, started(problem, model, warp), 1, wide=True)).evidence

    return max(run(evidence, BRIEF_LIST))


def _cycle_unknown(take: Take, request: Request) -> bool:
    if request.open is None:
        return False
    prior = request.open.on(take.prior.n, take.prior.m)
    return fits_a_cycle_away(take.takes.x.values, prior, take.warp, lambda warp: take.again(prior, warp).posterior[:2])
