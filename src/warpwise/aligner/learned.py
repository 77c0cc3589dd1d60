"""The explanation that the two are unlike sensors, whose relation must be learned along with the warp."""

from functools import partial
from typing import NamedTuple

import numpy as np

from warpwise.aligner.averaging import averaged
from warpwise.aligner.candidate import Candidate, started
from warpwise.aligner.cycle import fits_a_cycle_away
from warpwise.aligner.priors import DISTINCT_RATES, Prior
from warpwise.aligner.problem import Problem, problem_of
from warpwise.aligner.refine import refined
from warpwise.aligner.request import Map, Request
from warpwise.aligner.search import finalists, leaders
from warpwise.aligner.verdict import CHANCE_MARGIN, Finding, Verdict, descending
from warpwise.aligner.views import View, views
from warpwise.aligner.warp import Warp
from warpwise.clocks.phase import FLAT, best_phase
from warpwise.clocks.signals import Signal
from warpwise.core.arrays import sample_at, standardised
from warpwise.core.gaps import Observed
from warpwise.core.period import period_of

# Evidence, in nats:
HINT = 2.0  # Below this after the search, refining is not worth its time.
ENOUGH = 4.5  # to be reliable, beyond what chance gives
PLENTY = 4 * ENOUGH  # No other view need be tried.
SETTLED_RATE = 2 * ENOUGH  # No other rate need be tried.
OVERWHELMING = 40.0  # No surrogate is needed.
CONTENDING = 0.7  # Of the best score. A prior whose search finds less is not refined.
SHARED_NATS = 1.0  # The prior log odds of shared ends, beyond what their two fewer unknowns earn.
# Open ends that come to rest this near the corners have found shared ones. In time scales:
CORNER_SLACK, SLIDING_SLACK = 0.1, 0.3  # for an instant relation, and for one that looks back and ahead
MOST_LAG = 0.75
AT_CORNERS = 0.5  # of their score, which shared ends then need
SURROGATES = 2
RHYTHMIC = 0.65  # the autocorrelation at the period
CLOSE = 0.95  # the correlation of a relation that is more than a likeness
PLAINLY_CLOSE, FEW = 0.9, 3  # the same for a linear one between shared ends, and its channels
TRENDING = 0.9  # the correlation with time
CYCLE_ROUNDS = 3
FIXED_PERCENT = 35  # Of the times. A relation can be real, and yet fix too few of them to within a time scale.
PHASE_SLACK = 0.5  # Time scales, for each share left unexplained. A loose relation has no one phase.
PHASE_REACH, FEWEST_FOR_PHASE = 1.0, 32  # time scales, and samples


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


def best_solution(x: Observed, y: Observed, request: Request, run: Map) -> Solution:
    """Over the views, the priors that are allowed, and the likely rates."""
    found = []
    for a, b in views(x, y):
        found.append(_in_view(a, b, request, run))
        if found[-1].merit > PLENTY:
            break
    return max(found, key=lambda solution: solution.merit)


def _in_view(a: View, b: View, request: Request, run: Map) -> Solution:
    if not (request.shared and request.open):
        return _finished(_at_likely_rates(a, b, request.priors[0], request.rate, run), run)
    problem = problem_of(a, b, request.shared, request.shared.stretch)
    shared, free = Solution(problem, leaders(problem, run)), problem.under(request.open)
    opened = Solution(free, leaders(free, run, shared.seeds_for(free), searching=False))
    stayed = free.prior.meets_the_corners(opened.best.warp, CORNER_SLACK * problem.scale)
    if shared.merit > PLENTY and (stayed or shared.best.score >= opened.best.score):  # Let go, its ends gain nothing.
        shared = _finished(shared, run)
        if _undelayed(shared):
            return shared
    opened = _at_likely_rates(a, b, request.open, request.rate, run, opened)
    if opened.problem is free and opened.merit > HINT:
        shared = Solution(
            problem, leaders(problem, run, [*shared.candidates, *opened.seeds_for(problem)], searching=False)
        )
    best = max(shared.merit, opened.merit)
    shared, opened = (
        _finished(own, run) if own.merit >= CONTENDING * best - ENOUGH else own for own in (shared, opened)
    )
    slack = problem.scale * (CORNER_SLACK if opened.best.model.instant else SLIDING_SLACK)
    at_corners = opened.problem is free and free.prior.meets_the_corners(opened.best.warp, slack)
    if at_corners and shared.merit < opened.merit:
        again = _finished(Solution(problem, leaders(problem, run, opened.seeds_for(problem), searching=False)), run)
        shared = max(shared, again, key=lambda own: own.merit)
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
        if searched[-1].merit > SETTLED_RATE or problem.evidence_factor > 1:
            break
    return max(searched[::-1], key=lambda solution: solution.best.evidence)


def _finished(leading: Solution, run: Map) -> Solution:
    return Solution(leading.problem, finalists(*leading, run)) if leading.best.log_bayes_factor > HINT else leading


def verdict_of(solution: Solution, request: Request, run: Map) -> Verdict | Finding:
    """The solution if it beats chance, and else only what evidence there was."""
    problem, best = solution.problem, solution.best
    # Unrelated series of a few events each, such as two sentences, often have some stretches roughly alike.
    told = request.open is None or len(problem.prior.anchors)
    plain = best.model.kind == "plain" and len(best.correlations) <= FEW and not problem.prior.open_ends
    roaming = not (told or best.correlations.max() > (PLAINLY_CLOSE if plain else CLOSE))
    needed = max(
        (PLENTY if _both_trend(problem) else ENOUGH) * problem.evidence_factor,
        OVERWHELMING * _free_to_fall_into_step(problem),
    )
    sure = max(needed, PLENTY * problem.evidence_factor * roaming)
    needed = sure if problem.prior.open_ends else needed  # Between shared ends, less still makes a better guess.
    chance = _chance(problem, run) if needed < best.evidence < OVERWHELMING else None
    nothing = Finding("none found", evidence=float(best.evidence), chance=chance)
    beyond_chance = best.evidence - CHANCE_MARGIN * (chance or 0)
    if beyond_chance <= needed:
        return nothing
    verdict = _verdict(solution, chance)
    if _cycle_unknown(solution, request):
        return verdict.anywhere("cycle") if best.evidence >= OVERWHELMING else nothing
    if np.percentile(verdict.warp.std, FIXED_PERCENT) >= problem.scale:
        return verdict.with_caveat("loose") if best.evidence >= OVERWHELMING else nothing
    return verdict if beyond_chance > sure else verdict.as_guess()


def _both_trend(problem: Problem) -> bool:
    """Some warp makes any two rising series alike, and shuffled surrogates do not rise."""
    leading = (own.smooth[:, 0] for own in (problem.x, problem.y))
    return all(abs(np.mean(standardised(own) * standardised(np.arange(float(len(own)))))) > TRENDING for own in leading)


def _free_to_fall_into_step(problem: Problem) -> bool:
    """With no pin, a steady rhythm finds its like somewhere in most series, and shuffled surrogates do not show it."""
    periods = (period_of(own.smooth) for own in (problem.x, problem.y))
    return not len(problem.prior.pins) and any(period and period.correlation > RHYTHMIC for period in periods)


def _verdict(solution: Solution, chance: float | None) -> Verdict:
    problem, best = solution.problem, solution.best
    x_step, y_step = problem.steps.tolist()
    finding = Finding(
        relation=best.model.described(*problem.names),
        correlations=descending(best.correlations),
        evidence=float(best.evidence),
        chance=chance,
        knot_spacing=best.spacing * x_step,
        delay=-2 * best.lag * y_step if best.model.instant else 0.0,
    )
    warp = averaged(*solution)
    if not best.model.instant and not len(problem.prior.pins):
        warp = _in_phase(problem, warp)
    return Verdict(problem.prior, problem.steps, warp, finding)


def _in_phase(problem: Problem, warp: Warp) -> Warp:
    """With no pin, a relation that looks back and ahead may have slid. One order of derivative at a time cannot."""
    s = np.arange(*problem.prior.span(warp))
    if len(s) < FEWEST_FOR_PHASE:
        return warp
    a, b = (
        Signal(sample_at(own.plain, times), sample_at(own.named("plain").weights, times))
        for own, times in ((problem.x, s + warp.at(s)), (problem.y, s - warp.at(s)))
    )
    _, shift, _, correlation, _ = best_phase(a, b, PHASE_REACH * problem.scale, FLAT)
    i, j = np.interp(s + shift, s, s + warp.at(s)), s - warp.at(s)
    inner = (s + shift > s[0]) & (s + shift < s[-1])
    moved = Warp.through(i[inner], j[inner])
    slack = PHASE_SLACK * problem.scale * (1 - correlation**2)
    return Warp(warp.s, warp.d + np.interp(warp.s, moved.s, moved.d - warp.at(moved.s)), np.hypot(warp.std, slack))


def _chance(problem: Problem, run: Map) -> float:
    """The evidence that the whole search finds where there is no relation."""
    surrogates = (problem.shuffled(seed) for seed in range(SURROGATES))
    return max(0, *(_finished(Solution(own, leaders(own, run)), run).best.evidence for own in surrogates))


def _cycle_unknown(solution: Solution, request: Request) -> bool:
    """Shared ends would settle the cycle, but only on the user's word."""
    loosest = request.open or request.steady
    if loosest is None:
        return False
    problem = solution.problem if solution.problem.prior.open_ends else solution.problem.under(loosest)

    def refine(wide: bool, warp: Warp) -> tuple[Warp, float]:
        found = refined(problem, started(problem, solution.best.model, warp), CYCLE_ROUNDS, wide=wide)
        return found.warp, found.log_bayes_factor

    # Cycles that differ need a wide band to fit. But one that reaches the next cycle slides to the longest overlap.
    return any(
        fits_a_cycle_away(problem.x.smooth, problem.prior, solution.best.warp, partial(refine, wide))
        for wide in (True, False)
    )
