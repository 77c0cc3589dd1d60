"""Telling a delay between the sensors from the warp. Only shared ends can: a delay shifts both of them alike.

So the warp is let go at the corners, and the offset at which both of its ends come to rest is the delay.
"""

import numpy as np

from warpwise.core.types import Array
from warpwise.timing.warps.candidate import Candidate
from warpwise.timing.warps.posterior import posterior
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.refine import lattice_of, refined, relation_of
from warpwise.timing.warps.warp import SLOPES_IN_A_RECORDING, Warp, drift_variance, log_student

# The stretch from which each end is extrapolated, in time scales. Nearer the end, the corner holds the warp.
NEAREST, FURTHEST = 3, 16
EDGE = 1 / 5  # Time scales at each end, which smoothing has spoilt. No time is surer than this.
DATA_WEIGHT = 2.5  # With the ends let go, the prior would otherwise pull a weakly held warp off the data.

# The delay, in time scales.
LONGEST_LAG, LAGS = 6, 241
USUAL_LAG = 2  # the width of its Cauchy prior


def with_delay(problem: Problem, candidate: Candidate) -> Candidate:
    freed = _let_go(problem, candidate)
    lag, std = _common_offset(candidate.lag + freed.d[[0, -1]], freed.std[[0, -1]], problem.scale)
    moved = problem.prior.nearest(Warp(freed.s, freed.d + candidate.lag - lag, candidate.warp.std_at(freed.s)))
    return refined(problem, candidate._replace(warp=moved, lag=lag, lag_std=std))


def _let_go(problem: Problem, candidate: Candidate) -> Warp:
    """The posterior with no pins at the corners, under the stiffest prior."""
    lattice = lattice_of(problem, candidate, wide=True)
    lattice = lattice._replace(spreads=lattice.spreads[:1])
    relation = relation_of(problem, candidate)
    relation = relation._replace(weight=DATA_WEIGHT * relation.weight)
    start = _carried_to_ends(problem, candidate.warp)
    return posterior(problem.prior, relation, start, lattice, candidate.lag, problem.scale * EDGE).warp


def _carried_to_ends(problem: Problem, warp: Warp) -> Warp:
    """The warp with each end where its inner part points to."""
    last = warp.s[-1]
    s = np.linspace(NEAREST, FURTHEST, FURTHEST) * min(problem.scale, last / 2 / FURTHEST)

    def end(times: Array) -> float:
        offsets, noise = warp.at(times) - problem.prior.base(times), np.hypot(warp.std_at(times), problem.scale * EDGE)
        return _kriged_at_zero(s, offsets, noise, last / SLOPES_IN_A_RECORDING)

    inner = warp.s[(warp.s > s[0]) & (warp.s < last - s[0])]
    knots = np.r_[0, inner, last]
    return Warp(knots, np.r_[end(s), warp.at(inner), end(last - s)], warp.std_at(knots))


def _kriged_at_zero(s: Array, d: Array, noise: Array, memory: float) -> float:
    """Where noisy offsets d at times s point to at time 0, under the prior."""
    drift = drift_variance(s, memory)
    covariance = (drift + drift[:, None] - drift_variance(np.abs(s - s[:, None]), memory)) / 2 + np.diag(noise**2)
    weights = np.linalg.solve(covariance, np.ones(len(s)))
    return float(weights @ d / weights.sum())


def _common_offset(ends: Array, std: Array, scale: float) -> tuple[float, float]:
    """The posterior mean and standard deviation of one offset that both ends have."""
    lags = np.linspace(-LONGEST_LAG, LONGEST_LAG, LAGS) * scale
    misses = (lags[:, None] - ends) / np.hypot(std, scale * EDGE)
    weights = np.exp(log_student(misses).sum(1)) / (1 + (lags / scale / USUAL_LAG) ** 2)
    lag = float(np.average(lags, weights=weights))
    return lag, float(np.sqrt(np.average((lags - lag) ** 2, weights=weights)))
