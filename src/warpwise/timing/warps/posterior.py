"""The posterior over warps near a given one, and the Bayes factor of a relation with the warp summed out."""

from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array
from warpwise.kernels import lattice as kernels
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.relation import Relation
from warpwise.timing.warps.warp import PARTS, SHORTEST_PART, USUAL_SLOPE, Warp

BACKWARDS = 1e-12  # The weight of a slope that runs backwards. At 0, a bad start could leave no warp at all.
POINT_INTERVAL = 0.3  # independent observations between the points at which the likelihood is taken


class Lattice(NamedTuple):
    """Knots along the mean time, and at each one a column of cells either side of a reference warp."""

    spacing: float  # between knots
    step: float  # between cells
    cells: int  # either side of the reference
    reach: int  # the most cells that a segment may cross
    spreads: tuple[float, ...]  # changes of slope from knot to knot, of which the likeliest is used

    @property
    def shifts(self) -> Array:
        return self.step * np.arange(-self.cells, self.cells + 1)

    @property
    def moves(self) -> Array:
        """In cells."""
        return np.arange(-self.reach, self.reach + 1)


class Posterior(NamedTuple):
    warp: Warp
    log_bayes_factor: float  # against the series being unrelated
    spread: float


def posterior(
    prior: Prior, relation: Relation, near: Warp, lattice: Lattice, lag: float, loose: float = 0
) -> Posterior:
    """A forward-backward pass over the lattice. `lag` is the offset, beyond the warp's, at which the relation holds.

    With `loose`, the corners do not hold the warp, and that many samples at each end are ignored.
    """
    knots = prior.knots(near, lattice.spacing)
    reference, shifts = near.at(knots), lattice.shifts
    weights, log_scale = _likelihoods(relation, knots, reference, lattice, lag, loose)
    gates, held = np.ones((len(knots), len(shifts))), prior.held(knots)
    gates[held[1:-1] if loose else held] = shifts == 0

    def forward(spread: float) -> tuple[float, float, Array, Array]:
        transitions = _transitions(prior, knots, reference, lattice, spread)
        alpha, total = kernels.forward(weights, transitions, gates)
        total -= prior.log_normaliser(lattice.spacing, lattice.step, spread)
        return total, spread, transitions, alpha

    total, spread, transitions, alpha = max(map(forward, lattice.spreads), key=lambda passed: passed[0])
    cells = kernels.marginals(weights, transitions, gates, alpha)
    mean = cells @ shifts
    rounding = lattice.step**2 / 12 * (gates.min(1) > 0)
    std = np.sqrt(np.maximum(cells @ shifts**2 - mean**2, 0) + rounding)
    warp = Warp(knots, reference + mean, std)
    return Posterior(warp, total + log_scale + prior.log_prior_of_overlap(prior.overlap(warp)), spread)


def _likelihoods(
    relation: Relation, knots: Array, reference: Array, lattice: Lattice, lag: float, loose: float
) -> tuple[Array, float]:
    """(segments, moves, cells): the likelihood ratio of each straight move, and the log of their common scale."""
    interval = np.clip(POINT_INTERVAL / relation.weight, 1, max(lattice.spacing / SHORTEST_PART, 1))
    count = max(int((knots[-1] - knots[0]) / interval), 2)
    s = knots[0] + (np.arange(count) + 0.5) * (knots[-1] - knots[0]) / count
    ratios = relation.log_ratios(s, np.interp(s, knots, reference) + lag, lattice.shifts)
    if loose:
        ratios[(s < knots[0] + loose) | (s > knots[-1] - loose)] = 0
    segment = np.searchsorted(knots, s) - 1
    borders = np.searchsorted(segment, np.arange(len(knots)))
    return kernels.segment_weights(ratios, borders, (s - knots[segment]) / np.diff(knots)[segment], lattice.reach)


def _transitions(prior: Prior, knots: Array, reference: Array, lattice: Lattice, spread: float) -> Array:
    """(segments, moves, moves): the transition matrix of the slope at each knot."""
    lengths = np.diff(knots)
    grains = lattice.step / lengths
    slopes = (np.diff(reference) / lengths)[:, None] + grains[:, None] * lattice.moves
    allowed = np.where(np.abs(slopes) <= 1 + grains[:, None] / 2, 1.0, BACKWARDS)
    slopes -= (np.diff(prior.base(knots)) / lengths)[:, None]
    jump_chance = 1 / max(len(knots), PARTS)  # One sudden change of speed is expected in a recording.
    return kernels.transition_matrices(slopes, allowed, grains, spread, USUAL_SLOPE, jump_chance)
