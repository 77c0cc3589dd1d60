"""The last work on a candidate, which depends on what the prior lets the data show."""

from functools import singledispatch

from warpwise.aligner.candidate import Candidate
from warpwise.aligner.delay import with_delay
from warpwise.aligner.priors import OpenEnds, Prior, SharedEnds, SteadyClocks
from warpwise.aligner.problem import Problem
from warpwise.aligner.refine import at_best_spacing, refined, widened

DELAY_EVIDENCE = 3  # Nats. Most instant relations have no delay at all, so one must prove itself.
ABSORBED_OFFSET = 1 / 6  # Time scales: how much of the offset a relation that looks back and ahead may have taken up.


def polished(problem: Problem, candidate: Candidate) -> Candidate:
    return _polished(problem.prior, problem, candidate)


@singledispatch
def _polished(prior: Prior, problem: Problem, candidate: Candidate) -> Candidate:
    raise NotImplementedError


@_polished.register
def _(prior: SharedEnds, problem: Problem, candidate: Candidate) -> Candidate:
    if candidate.model.instant and not prior.insisted:
        candidate = refined(problem, candidate)
    elif candidate.model.instant:
        plain, lagged = refined(problem, candidate), with_delay(problem, candidate)
        proved = lagged.evidence > plain.evidence + DELAY_EVIDENCE and abs(lagged.lag) > lagged.lag_std
        candidate = lagged if proved else plain
    else:
        candidate = with_delay(problem, with_delay(problem, candidate))
    return widened(problem, at_best_spacing(problem, candidate))


@_polished.register
def _(prior: OpenEnds, problem: Problem, candidate: Candidate) -> Candidate:
    return widened(problem, at_best_spacing(problem, _with_unknown_delay(problem, candidate)))


@_polished.register
def _(prior: SteadyClocks, problem: Problem, candidate: Candidate) -> Candidate:
    return _with_unknown_delay(problem, candidate)


def _with_unknown_delay(problem: Problem, candidate: Candidate) -> Candidate:
    return refined(
        problem, candidate._replace(lag_std=0 if candidate.model.instant else problem.scale * ABSORBED_OFFSET)
    )
