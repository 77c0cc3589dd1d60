"""Model averaging: one warp from several candidates, whose disagreement joins its spread."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from warpwise.core.types import Array
from warpwise.timing.warps.candidate import Candidate
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.warp import Warp

EVIDENCE_ERROR = 0.04  # Of its size. Large evidence is not exact to the nat, so it is tempered.
# How far a relation may shift every time alike, in time scales:
LOOSE_SLACK = 1 / 2  # for each share of the variance that it leaves unexplained
CONTEXT_SLACK = 1 / 6  # if it uses lagged features


def averaged(problem: Problem, finalists: list[Candidate]) -> Warp:
    """A rival far from the best widens the spread, but does not move the mean."""
    best = finalists[0]
    near = np.array([candidate.warp.apart(best.warp) < problem.scale for candidate in finalists])
    weights, s = _weights(finalists, near), problem.prior.drawn_at(best.warp.s)
    offsets = np.array([_smoothly(candidate.warp, s) for candidate in finalists])
    mean = np.average(offsets, 0, weights * near)

    shifts = np.array([np.hypot(candidate.lag_std, problem.scale * _slack(candidate)) for candidate in finalists])
    variances = np.square([candidate.warp.std_at(s) for candidate in finalists])
    variances += np.square(np.outer(shifts, problem.prior.freedom(s, problem.scale)))
    std = np.sqrt(np.average(variances + np.square(offsets - mean), 0, weights))
    return Warp(s, mean, std)


def _weights(finalists: list[Candidate], near: Array) -> Array:
    scores = np.array([candidate.score for candidate in finalists])
    weights = np.exp((scores - scores[0]) / (1 + EVIDENCE_ERROR * scores[0]))
    if not finalists[0].model.instant:
        # Each such model places the delay a little differently. A close fit says more of which is right than its
        # evidence does.
        closeness = np.sqrt(np.maximum(scores, 0)) / [candidate.unexplained for candidate in finalists]
        weights[near] = closeness[near] / closeness[near].sum()
    return weights


def _slack(candidate: Candidate) -> float:
    return float(np.hypot(candidate.unexplained * LOOSE_SLACK, 0 if candidate.model.instant else CONTEXT_SLACK))


def _smoothly(warp: Warp, s: Array) -> Array:
    i, j = PchipInterpolator(warp.s, np.c_[warp.s + warp.d, warp.s - warp.d])(np.clip(s, warp.s[0], warp.s[-1])).T
    return (i - j) / 2
