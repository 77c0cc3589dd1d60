"""The explanation that the two are unlike sensors, whose relation must be learned along with the warp."""

from typing import NamedTuple

import numpy as np

from warpwise.core.gaps import Observed
from warpwise.features.views import View, views
from warpwise.timing.warps.averaging import averaged
from warpwise.timing.warps.candidate import Candidate, started
from warpwise.timing.warps.models import BRIEF_LIST, LINEAR, Model
from warpwise.timing.warps.priors import DISTINCT_RATES, Prior
from warpwise.timing.warps.problem import Problem, problem_of
from warpwise.timing.warps.proposal import Timing, WarpProposal
from warpwise.timing.warps.refine import refined, relation_of
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.search import finalists, leaders, leaders_near, leaves_no_room, linear_leaders

# Log Bayes factors, in nats. They only steer the search.
WORTH_REFINING = 2.0
SETTLED = 18.0  # No other view need be tried, and with half of it no other rate.
CORNER_SLACK = 0.1  # Time scales. Open ends that come to rest this near the corners have found shared ones.
MOST_LAG = 0.75  # time scales, by which shared ends that the user did not insist on may both be off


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
    return WarpProposal(
        timing=Timing(problem.prior, problem.steps, warp),
        fitted=best.warp._replace(d=best.warp.d + best.lag),
        relate=lambda warp: relation_of(problem, best._replace(warp=warp, lag=0.0)),
        scale=problem.scale,
        words=best.model.described(*problem.names),
        log_bayes_factor=best.log_bayes_factor,
        share=max(best.evidence, 0) / max(best.log_bayes_factor, 1) / np.sqrt(problem.evidence_factor),
        strength=float(best.correlations.max()),
        pliant=True,
        knot_spacing=best.spacing,
        delay=-2 * best.lag * best.model.instant,
        linear=best.model == LINEAR,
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
    free, plain = problem.under(request.open), linear_leaders(problem, run)
    if not leaves_no_room(plain[0]):
        apart = linear_leaders(free, run)
        if leaves_no_room(apart[0]) and not free.prior.meets_the_corners(apart[0].warp, CORNER_SLACK * problem.scale):
            return _finished(Solution(free, apart), run)
    shared = Solution(problem, leaders(problem, run, plain))
    opened = Solution(free, leaders_near(free, run, shared.seeds_for(free)))
    stayed = free.prior.meets_the_corners(opened.best.warp, CORNER_SLACK * problem.scale)
    if shared.merit > SETTLED and (stayed or shared.best.score >= opened.best.score):  # Let go, its ends gain nothing.
        shared = _finished(shared, run)
        if _undelayed(shared):
            return shared
    opened = _at_likely_rates(a, b, request.open, request.rate, run, opened)
    if opened.problem is free and opened.merit > WORTH_REFINING:
        shared = Solution(problem, leaders_near(problem, run, [*shared.candidates, *opened.seeds_for(problem)]))
    best = max(shared.merit, opened.merit)
    shared, opened = (_finished(one, run) if one.merit >= best / 2 else one for one in (shared, opened))
    return shared if _undelayed(shared) and shared.merit >= opened.merit else opened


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
        searched.append(Solution(problem, leaders(problem, run, linear_leaders(problem, run, seeds))))
        if searched[-1].merit > SETTLED / 2 or problem.evidence_factor > 1:
            break
    return max(searched[::-1], key=lambda solution: solution.best.evidence)


def _finished(leading: Solution, run: Map) -> Solution:
    if leading.best.log_bayes_factor <= WORTH_REFINING:
        return leading
    return Solution(leading.problem, finalists(*leading, run))
