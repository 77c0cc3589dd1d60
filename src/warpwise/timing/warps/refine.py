"""Improving one candidate: its warp, and its spread."""

import numpy as np
from scipy.ndimage import binary_dilation

from warpwise.timing.warps.candidate import Candidate, spread_for
from warpwise.timing.warps.posterior import Lattice, posterior
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.relation import Relation, fit_relation
from warpwise.timing.warps.warp import USUAL_SLOPE, Warp

REACH = 7  # cells that one segment may cross
SPREAD_FACTOR = 1.6  # between the three spreads that one pass compares
FEWEST_SLOPES = 2  # in a recording, for the stiffest spread

# A wide lattice is coarse, and can mend more. Its step is the lesser of these shares of the time scale and of the
# knots' spacing.
WIDE_STEP = 1 / 6, 1 / 10
WIDE_CELLS = 30
# A fine lattice's step follows the warp's standard deviation, down to this many samples,
FINEST_STEP = 0.05
COARSEST_TURN = 1.2  # and up to where one cell changes the slope by this many spreads.
SPARE_CELLS, COVERED_DEVIATIONS, FEWEST_CELLS, MOST_CELLS = 8, 4, 12, 50

CRAMPED = 1 / 8  # A standard deviation above this share of a lattice's width has felt its edge.
COARSER, COARSE_SPACING = 3, 30  # the next lattice's step and its least spacing, in steps of the last
CRAMPED_NEIGHBOURS = 8  # knots either side, which are widened too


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
        return Lattice(spacing, step, WIDE_CELLS, REACH, spreads)
    step = float(min(max(np.median(std), FINEST_STEP), COARSEST_TURN * spreads[0] * spacing))
    cells = int(np.clip(SPARE_CELLS + COVERED_DEVIATIONS * std.max() / step, FEWEST_CELLS, MOST_CELLS))
    return Lattice(spacing, step, cells, REACH, spreads)


def _spreads(problem: Problem, candidate: Candidate) -> tuple[float, ...]:
    near = candidate.spread * np.array([1 / SPREAD_FACTOR, 1, SPREAD_FACTOR])
    return tuple(np.unique(np.clip(near, spread_for(FEWEST_SLOPES, candidate.spacing, problem), USUAL_SLOPE)))


def widened(problem: Problem, candidate: Candidate) -> Candidate:
    """Where the data says little, as in a long rest, the spread outgrows a fine lattice, and coarser ones take over."""
    lattice, relation, warp = lattice_of(problem, candidate), None, candidate.warp
    while (band := lattice.cells * lattice.step) < problem.length / 2 and (cramped := warp.std > band * CRAMPED).any():
        relation = relation or relation_of(problem, candidate)
        spacing = max(lattice.spacing, COARSE_SPACING * lattice.step)
        spread = min(candidate.spread * np.sqrt(spacing / candidate.spacing), USUAL_SLOPE)
        lattice = Lattice(spacing, COARSER * lattice.step, MOST_CELLS, REACH, (spread,))
        coarse = posterior(problem.prior, relation, warp, lattice, candidate.lag).warp
        std = coarse.std_at(warp.s)
        share = np.clip(std / warp.std.clip(lattice.step / 2) - 1, 0, 1)
        share *= binary_dilation(cramped, iterations=CRAMPED_NEIGHBOURS)
        warp = Warp(warp.s, warp.d + share * (coarse.at(warp.s) - warp.d), warp.std + share * (std - warp.std))
    return candidate._replace(warp=warp)
