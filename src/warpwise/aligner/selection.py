"""Weighing the evidence: which view and rate to believe, and whether to believe anything."""

from typing import NamedTuple

import numpy as np

from warpwise.aligner.averaging import averaged
from warpwise.aligner.candidate import Candidate, started
from warpwise.aligner.priors import Prior
from warpwise.aligner.problem import Problem, problem_of
from warpwise.aligner.refine import refined
from warpwise.aligner.search import Map, finalists, leaders
from warpwise.aligner.views import View, views
from warpwise.aligner.warp import Warp
from warpwise.core.period import period_of
from warpwise.core.types import Array

FEWEST = 12  # Samples. With fewer, nothing can be held out, and no answer is reliable.
# Evidence, in nats:
HINT = 2.0  # Below this after the search, refining is not worth its time.
ENOUGH = 4.5  # to be reliable, beyond what chance gives
PLENTY = 4 * ENOUGH  # No other view need be tried.
OVERWHELMING = 40.0  # No surrogate is needed.
SURROGATES = 2
CHANCE_MARGIN = 1.5  # times the best surrogate's evidence, since so few of them understate chance
ALIKE = 0.7  # A warp with this share of the best one's evidence for each sample fits about as well.
CYCLE_ROUNDS = 3
FIXED_PERCENT = 35  # Of the times. A relation can be real, and yet fix too few of them to within a time scale.


class Verdict(NamedTuple):
    problem: Problem
    warp: Warp
    best: Candidate | None = None  # None if no relation was found, and the warp is only the prior's
    reliable: bool = False
    evidence: float | None = None
    chance: float | None = None  # the evidence that surrogates reached


class _Solution(NamedTuple):
    problem: Problem
    candidates: list[Candidate]  # the best first

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


def verdict_on(x: Array, y: Array, prior: Prior, rate: float | None, run: Map) -> Verdict:
    if min(len(x), len(y)) < FEWEST:
        return _unrelated(x, y, prior, rate)
    solution = _best_view(x, y, prior, rate, run)
    problem, best = solution.problem, solution.best
    needed = ENOUGH * problem.evidence_factor
    chance = _chance(problem, run) if needed < best.evidence < OVERWHELMING else None
    if best.evidence > needed + CHANCE_MARGIN * (chance or 0):
        warp = _posterior_warp(solution)
        reliable = bool(np.percentile(warp.std, FIXED_PERCENT) < problem.scale)
        if reliable or best.evidence >= OVERWHELMING:
            return Verdict(problem, warp, best, reliable, float(best.evidence), chance)
    return _unrelated(x, y, prior, rate)._replace(evidence=float(best.evidence), chance=chance)


def _unrelated(x: Array, y: Array, prior: Prior, rate: float | None) -> Verdict:
    """The prior: an even stretch through any anchors, with a wide spread."""
    problem = problem_of(View(x, "x"), View(y, "y"), prior, prior.likely_rates(rate or prior.stretch, 1)[0])
    return Verdict(problem, problem.prior.mean())


def _best_view(x: Array, y: Array, prior: Prior, rate: float | None, run: Map) -> _Solution:
    solutions = []
    for a, b in views(x, y):
        problems = [problem_of(a, b, prior, likely) for likely in prior.likely_rates(rate, b.scale / a.scale)]
        solutions.append(_solved(problems, run))
        if solutions[-1].best.evidence > PLENTY * problems[0].evidence_factor:
            break
    return max(solutions, key=lambda solution: solution.best.score / solution.problem.evidence_factor)


def _solved(problems: list[Problem], run: Map) -> _Solution:
    searched = [_Solution(problem, leaders(problem, run)) for problem in problems]
    problem, leading = max(searched, key=lambda solution: solution.best.evidence)
    return _Solution(problem, finalists(problem, leading, run) if leading[0].log_bayes_factor > HINT else leading)


def _chance(problem: Problem, run: Map) -> float:
    """The evidence that the whole search finds where there is no relation."""
    return max(0, *(_solved([problem.shuffled(seed)], run).best.evidence for seed in range(SURROGATES)))


def _posterior_warp(solution: _Solution) -> Warp:
    warp = averaged(*solution)
    if _fits_a_cycle_away(solution.problem, solution.best):
        return warp._replace(std=np.hypot(warp.std, solution.problem.prior.mean().std.max()))
    return warp


def _fits_a_cycle_away(problem: Problem, best: Candidate) -> bool:
    """Whether the warp, moved by one period of a repeating signal, explains each sample about as well.

    With no pin the cycle is then unknown. The evidence would only favour whichever gives the longest overlap.
    """
    period = None if len(problem.prior.pins) else period_of(problem.x.smooth)
    if period is None:
        return False

    def density(shift: float) -> float:
        # Moving x's time alone moves both the mean time and the offset by half as much.
        moved = Warp(best.warp.s + shift / 2, best.warp.d + shift / 2, best.warp.std)
        found = refined(problem, started(problem, best.model, moved), CYCLE_ROUNDS, wide=True)
        return found.log_bayes_factor / (float(np.ptp(problem.prior.span(found.warp))) + 1)

    return max(density(-period), density(period)) > ALIKE * density(0)
