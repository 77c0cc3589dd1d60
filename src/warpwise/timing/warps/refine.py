"""Improving one candidate: its warp, and its spread."""

import numpy as np

from warpwise.timing.warps.candidate import Candidate, spread_for
from warpwise.timing.warps.posterior import Lattice, posterior
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.relation import Relation, fit_relation
from warpwise.timing.warps.warp import CRAMPED, USUAL_SLOPE, Warp

CELLS, REACH = 30, 7  # to each side of the warp, and that one segment may cross
SPREAD_FACTOR = 1.6  # between the three spreads that one pass compares
FEWEST_SLOPES = 2  # in a recording, for the stiffest spread

# A wide lattice is coarse, and can mend more. Its step is the lesser of these shares of the time scale and of the
# knots' spacing.
WIDE_STEP = 1 / 6, 1 / 10
# A fine lattice's step follows the warp's standard deviation, down to this many samples,
FINEST_STEP = 0.05
COARSEST_TURN = 1.2  # and up to where one cell changes the slope by this many spreads.


def refined(problem: Problem, candidate: Candidate, rounds: int = 2, wide: bool = False) -> Candidate:
    """Alternate a fit of the relation with a posterior over warps."""
    for _ in range(rounds):
        relation, lattice = relation_of(problem, candidate), lattice_of(problem, candidate, wide)
        warp, log_bayes_factor, spread = posterior(problem.prior, relation, candidate.warp, lattice, candidate.lag)
        candidate = candidate._replace(
            warp=warp, spread=spread, log_bayes_factor=log_bayes_factor, correlations=relation.correlations
        )
    return candidate


def relation_of(problem: Problem, candidate: Candidate) -> Relation:
    kinds = ("plain", candidate.model.kind) if candidate.model.from_y else (candidate.model.kind, "plain")
    warp, span = candidate.warp._replace(d=candidate.warp.d + candidate.lag), problem.prior.span(candidate.warp)
    return fit_relation(problem.x.named(kinds[0]), problem.y.named(kinds[1]), warp, span, problem.scale)


def lattice_of(problem: Problem, candidate: Candidate, wide: bool = False) -> Lattice:
    spacing, std, spreads = candidate.spacing, candidate.warp.std, _spreads(problem, candidate)
    if wide:
        step = min(np.multiply(WIDE_STEP, [problem.scale, spacing]))
    else:
        step = min(max(np.median(std), FINEST_STEP), COARSEST_TURN * spreads[0] * spacing)
    return Lattice(spacing, float(step), CELLS, REACH, spreads)


def _spreads(problem: Problem, candidate: Candidate) -> tuple[float, ...]:
    near = candidate.spread * np.array([1 / SPREAD_FACTOR, 1, SPREAD_FACTOR])
    return tuple(np.unique(np.clip(near, spread_for(FEWEST_SLOPES, candidate.spacing, problem), USUAL_SLOPE)))


def widened(problem: Problem, candidate: Candidate) -> Candidate:
    """Where the data says little, the spread outgrows a fine lattice. A wide one then takes over."""
    lattice, fine = lattice_of(problem, candidate, wide=True), candidate.warp
    if not (fine.std > CRAMPED * CELLS * lattice_of(problem, candidate).step).any():
        return candidate
    wide = posterior(problem.prior, relation_of(problem, candidate), fine, lattice, candidate.lag).warp
    std = wide.uncramped(CELLS * lattice.step).std_at(fine.s)
    share = np.clip(std / fine.std.clip(lattice.step / 2) - 1, 0, 1)
    return candidate._replace(
        warp=Warp(fine.s, fine.d + share * (wide.at(fine.s) - fine.d), fine.std + share * (std - fine.std))
    )
