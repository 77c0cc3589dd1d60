"""One explanation of a pair: a model of the relation, a warp, and the evidence for them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array
from warpwise.timing.warps.models import Model
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.warp import LONGEST_PART, PARTS, SHORTEST_PART, SLOPES_IN_A_RECORDING, USUAL_SLOPE, Warp

ROUGHNESS_SCALE = 20  # nats of roughness, over which the share of the evidence that counts falls by a factor of e
LEAST_LINEAR_SHARE = 0.6  # A linear relation can gain little from a wiggle.
LOOSEST_TURNS = 0.5  # Of the slope's variance. Knots any freer would be independent.


class Candidate(NamedTuple):
    model: Model
    warp: Warp
    spacing: float  # between knots
    spread: float  # of the change in slope at a knot
    log_bayes_factor: float = -np.inf  # against the series being unrelated
    correlations: Array = np.zeros(1)
    lag: float = 0.0  # the offset at which the relation holds, beyond the warp's
    lag_std: float = 0.0

    @property
    def evidence(self) -> float:
        """The log Bayes factor, after the penalty on a flexible model."""
        return self.model.penalised(self.log_bayes_factor)

    @property
    def score(self) -> float:
        """What candidates are ranked by."""
        return self.discounted(self.evidence)

    @property
    def unexplained(self) -> float:
        return float(1 - self.correlations.max() ** 2)

    def discounted(self, evidence: float) -> float:
        """Evidence counts for less the rougher the warp.

        On repeating signals, a flexible relation gains a little on every cycle from a warp that wiggles or slips.
        That gain is one accident repeated, yet it would outweigh any prior.
        """
        least = LEAST_LINEAR_SHARE if self.model.kind == "plain" else 0
        share = float(max(np.exp(-self.warp.roughness() / ROUGHNESS_SCALE), least))
        return min(evidence, share * evidence)


def started(problem: Problem, model: Model, warp: Warp) -> Candidate:
    spacing = float(min(max(problem.length / PARTS, SHORTEST_PART), LONGEST_PART * problem.scale))
    return Candidate(model, problem.prior.nearest(warp), spacing, spread_for(SLOPES_IN_A_RECORDING, spacing, problem))


def spread_for(slopes: float, spacing: float, problem: Problem) -> float:
    """The change of slope at a knot, if the slope's variance is renewed so many times in a recording."""
    return USUAL_SLOPE * np.sqrt(min(slopes * spacing / problem.length, LOOSEST_TURNS))


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)
