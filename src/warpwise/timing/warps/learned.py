"""The explanation that the two are unlike sensors, whose relation must be learned along with the warp."""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.gaps import Observed
from warpwise.features.prepared import Sampled
from warpwise.features.prewhitened import Prewhitened
from warpwise.features.views import View, views
from warpwise.timing.judge.phase import body_phase
from warpwise.timing.warps.averaging import averaged
from warpwise.timing.warps.candidate import Candidate, started
from warpwise.timing.warps.models import BRIEF_LIST, Model
from warpwise.timing.warps.priors import DISTINCT_RATES, Prior
from warpwise.timing.warps.problem import Problem, problem_of
from warpwise.timing.warps.proposal import Timing, WarpProposal
from warpwise.timing.warps.refine import refined, relation_of
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.search import finalists, leaders
from warpwise.timing.warps.warp import Warp

# Log Bayes factors, in nats. They only steer the search.
WORTH_REFINING = 2.0
SETTLED = 18.0  # No other view need be tried, and with half of it no other rate.
CONTENDING = 0.7  # Of the best score. A prior whose search finds less is not refined.
SHARED_NATS = 1.0  # The prior log odds of shared ends, beyond what their two fewer unknowns earn.
# Open ends that come to rest this near the corners have found shared ones. In time scales:
CORNER_SLACK, SLIDING_SLACK = 0.1, 0.3  # for an instant relation, and for one that uses lagged features
MOST_LAG = 0.75
AT_CORNERS = 0.5  # of their score, which shared ends then need
PHASE_SLACK = 0.5  # Time scales, for each share left unexplained. A loose relation has no one phase.
FEWEST_FOR_PHASE = 32  # samples


class Solution(NamedTuple):
    problem: Problem
    candidates: list[Candidate]  # the best first

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def merit(self) -> float:
        """The best score, in units of what its view needs."""
        return self.best.score / self.problem.evidence_factor

    def seeds_for(self, problem: Problem) -> list[Candidate]:
        """Its warps as starts on the same working clocks under another prior."""
        return [started(problem, c.model, c.warp._replace(d=c.warp.d + c.lag)) for c in self.candidates[:2]]


def learned_relation(x: Observed, y: Observed, request: Request, run: Map) -> WarpProposal:
    """The best over the views, the priors that are allowed, and the likely rates."""
    found = []
    for a, b in views(x, y):
        found.append(_in_view(a, b, request, run))
        if found[-1].merit > SETTLED:
            break
    solution = max(found, key=lambda solution: solution.merit)
    problem, best = solution.problem, solution.best
    warp = averaged(*solution) if best.evidence > WORTH_REFINING else best.warp
    if not best.model.instant and not len(problem.prior.pins):
        warp = _in_phase(problem, warp)
    return WarpProposal(
        timing=Timing(problem.prior, problem.steps, warp),
        fitted=best.warp._replace(d=best.warp.d + best.lag),
        relate=lambda warp: relation_of(problem, best._replace(warp=warp, lag=0.0)),
        scale=problem.scale,
        words=best.model.described(*problem.names),
        log_bayes_factor=best.log_bayes_factor,
        share=max(best.evidence, 0) / max(best.log_bayes_factor, 1) / np.sqrt(problem.evidence_factor),
        strength=float(best.correlations.max()),
        knot_spacing=best.spacing,
        delay=-2 * best.lag * best.model.instant,
    )


def learned_near(x: Observed, y: Observed, timing: Timing, run: Map) -> float:
    """The best merit of a learned relation near a warp that is already known."""
    prior, (i, j) = timing.prior.on(len(x.values), len(y.values)), timing.times()
    problem = problem_of(*next(views(x, y)), prior, prior.likely_rates((np.ptp(j) + 1) / (np.ptp(i) + 1), 1)[0])
    warp = timing.warp_at(problem.steps)

    def merit(model: Model) -> float:
        return refined(problem, refined(problem, started(problem, model, warp), 1, wide=True)).evidence

    return max(run(merit, BRIEF_LIST))


def _in_view(a: View, b: View, request: Request, run: Map) -> Solution:
    if not (request.shared and request.open):
        return _finished(_at_likely_rates(a, b, request.priors[0], request.rate, run), run)
    problem = problem_of(a, b, request.shared, request.shared.stretch)
    shared, free = Solution(problem, leaders(problem, run)), problem.under(request.open)
    opened = Solution(free, leaders(free, run, shared.seeds_for(free), searching=False))
    stayed = free.prior.meets_the_corners(opened.best.warp, CORNER_SLACK * problem.scale)
    if shared.merit > SETTLED and (stayed or shared.best.score >= opened.best.score):  # Let go, its ends gain nothing.
        shared = _finished(shared, run)
        if _undelayed(shared):
            return shared
    opened = _at_likely_rates(a, b, request.open, request.rate, run, opened)
    if opened.problem is free and opened.merit > WORTH_REFINING:
        shared = Solution(
            problem, leaders(problem, run, [*shared.candidates, *opened.seeds_for(problem)], searching=False)
        )
    best = max(shared.merit, opened.merit)
    shared, opened = (
        _finished(one, run) if one.merit >= CONTENDING * best - SETTLED / 4 else one for one in (shared, opened)
    )
    slack = problem.scale * (CORNER_SLACK if opened.best.model.instant else SLIDING_SLACK)
    at_corners = opened.problem is free and free.prior.meets_the_corners(opened.best.warp, slack)
    if at_corners and shared.merit < opened.merit:
        again = _finished(Solution(problem, leaders(problem, run, opened.seeds_for(problem), searching=False)), run)
        shared = max(shared, again, key=lambda one: one.merit)
    needed = opened.merit * (AT_CORNERS if at_corners and opened.merit > 0 else 1) - SHARED_NATS
    return shared if _undelayed(shared) and shared.merit >= needed else opened


def _undelayed(shared: Solution) -> bool:
    """A larger offset at both ends is likelier a late start than a delay between the sensors."""
    return abs(shared.best.lag) <= MOST_LAG * shared.problem.scale


def _at_likely_rates(
    a: View, b: View, prior: Prior, rate: float | None, run: Map, seeded: Solution | None = None
) -> Solution:
    """The leaders at the best rate. `seeded` has starts on the clocks of the uniform stretch."""
    searched = [seeded] if seeded else []
    for likely in prior.likely_rates(rate, b.scale / a.scale):
        near = seeded and abs(np.log(likely / prior.stretch)) < DISTINCT_RATES
        problem, seeds = seeded if seeded and near else (problem_of(a, b, prior, likely), [])
        searched.append(Solution(problem, leaders(problem, run, seeds)))
        if searched[-1].merit > SETTLED / 2 or problem.evidence_factor > 1:
            break
    return max(searched[::-1], key=lambda solution: solution.best.evidence)


def _finished(leading: Solution, run: Map) -> Solution:
    if leading.best.log_bayes_factor <= WORTH_REFINING:
        return leading
    return Solution(leading.problem, finalists(*leading, run))


def _in_phase(problem: Problem, warp: Warp) -> Warp:
    """With no pin, a relation that uses lagged features may have slid. One order of derivative at a time cannot."""
    step = max(problem.scale / 4, 1)
    s = np.arange(*problem.prior.span(warp), step)
    if len(s) < FEWEST_FOR_PHASE:
        return warp
    i, j = s + warp.at(s), s - warp.at(s)
    a, b = (
        Prewhitened(Sampled(values, np.zeros(values.shape, bool)))
        for values in (sample_at(problem.x.plain, i), sample_at(problem.y.plain, j))
    )
    phase = body_phase(a, b)
    shifted = s + step * phase.shift
    inner = (shifted > s[0]) & (shifted < s[-1])
    moved = Warp.through(np.interp(shifted, s, i)[inner], j[inner])
    slack = PHASE_SLACK * problem.scale * (1 - phase.correlation**2)
    return Warp(warp.s, warp.d + np.interp(warp.s, moved.s, moved.d - warp.at(moved.s)), np.hypot(warp.std, slack))
