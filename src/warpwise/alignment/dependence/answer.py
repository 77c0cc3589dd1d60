"""From warps on the working clocks to an Alignment of the user's own samples."""

from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from warpwise.alignment.dependence.problem import Problem
from warpwise.alignment.dependence.refine import Candidate
from warpwise.alignment.dependence.warp import Warp
from warpwise.alignment.paths import path_through
from warpwise.alignment.result import Alignment, Times
from warpwise.series import Array


def averaged(problem: Problem, finalists: list[Candidate]) -> Warp:
    """The mean over models, whose disagreement joins the spread.

    Large evidence is not exact to the nat, so it is tempered. A rival far from the best widens the spread, but does
    not move the mean.
    """
    best = finalists[0]
    evidence = np.array([candidate.merit for candidate in finalists])
    weights = np.exp((evidence - best.merit) / (1 + 0.04 * best.merit))
    near = np.array([candidate.warp.apart(best.warp) < problem.scale for candidate in finalists])
    if not best.model.instant:
        # Each such model places the delay a little differently. A close fit says more of which is right than its
        # evidence does.
        closeness = np.array([1 / (1 - candidate.correlations.max() ** 2) for candidate in finalists])
        trust = np.sqrt(np.maximum(evidence, 0)) * closeness
        weights[near] = trust[near] / trust[near].sum()
    s = best.warp.s
    if not problem.frame.rigid:
        s = np.union1d(np.linspace(s[0], s[-1], 4 * len(s) + 1), problem.frame.pinned.s)
    offsets = np.array([_curve(candidate.warp, s) for candidate in finalists])
    mean = np.average(offsets, 0, weights * near)

    # At a pin nothing is in doubt, and doubt about the relation's own timing grows over a swing from there.
    pins = np.r_[-np.inf, problem.frame.pinned.s, np.inf]
    after = np.searchsorted(pins, s, "right")
    free = np.minimum(np.minimum(s - pins[after - 1], pins[after] - s) / problem.scale, 1)
    blur = np.array([np.hypot(candidate.lag_std, problem.scale * _slack(candidate)) for candidate in finalists])
    variances = np.square([candidate.warp.std_at(s) for candidate in finalists]) + np.square(np.outer(blur, free))
    caution = 1 + 10 / best.evidence  # The weaker a relation, the more of its fit is luck.
    return Warp(s, mean, caution * np.sqrt(np.average(variances + np.square(offsets - mean), 0, weights)))


def _slack(candidate: Candidate) -> float:
    """How far a relation may shift every time alike, in swings: if it fits loosely, or if it looks back and ahead."""
    return float(np.hypot((1 - candidate.correlations.max() ** 2) / 2, 0 if candidate.model.instant else 1 / 7))


def _curve(warp: Warp, s: Array) -> Array:
    i, j = PchipInterpolator(warp.s, np.c_[warp.s + warp.d, warp.s - warp.d])(np.clip(s, warp.s[0], warp.s[-1])).T
    return (i - j) / 2


def alignment_of(x: Array, y: Array, problem: Problem, warp: Warp, **found: Any) -> Alignment:
    frame, last = problem.frame, np.array([[len(x) - 1.0], [len(y) - 1.0]])

    def curve(deviations: float) -> Array:
        """(2, points): the rising curve of the user's indices, carried on past its ends."""
        d = warp.d + deviations * warp.std
        points = np.array([warp.s + d, warp.s - d])
        if not frame.rigid:  # Between two anchors a curve may overshoot a little, and must not pass either.
            bounds = np.r_[[[-np.inf] * 2], frame.pins, [[np.inf] * 2]].T
            low = bounds[:, np.searchsorted(frame.pinned.s, warp.s, "right")]
            high = bounds[:, np.searchsorted(frame.pinned.s, warp.s) + 1]
            points = np.where(low == high, low, np.clip(points, low + 1e-6, high - 1e-6))
        points = np.maximum.accumulate(points, axis=1) * problem.steps[:, None]
        if not frame.open_ends:
            points = np.c_[np.zeros(2), np.clip(points, 0, last)[:, 1:-1], last]
        onwards = 2 * (points[:, -1] - points[:, 0] + 1e-9) * (frame.n + frame.m) / (warp.s[-1] - warp.s[0])
        return np.c_[points[:, 0] - onwards, points, points[:, -1] + onwards]

    middle, sides = curve(0), (curve(-1), curve(1))
    times = []
    for own, other in ((0, 1), (1, 0)):
        samples = np.arange(last[own, 0] + 1)
        index, low, high = (np.interp(samples, points[own], points[other]) for points in (middle, *sides))
        if frame.open_ends:
            index[(index < -0.5) | (index > last[other] + 0.5)] = np.nan
        else:
            index[[0, -1]] = 0, last[other, 0]
        std = np.maximum(np.abs(low - index), np.abs(high - index))
        times += [np.clip(index, 0, last[other]), np.minimum(std, last[other] / 2)]

    along = middle.sum(0)
    first, final = 0.0, float(last.sum())
    if frame.open_ends:  # From where the later series starts to where the earlier one stops.
        first = max(float(np.interp(0, row, along)) for row in middle)
        final = max(first, min(float(np.interp(end, row, along)) for end, row in zip(last[:, 0], middle)))
    inside = np.r_[first, along[(along > first) & (along < final)], final]
    path = path_through(*np.clip([np.interp(inside, along, row) for row in middle], 0, last))
    if frame.rigid:
        rate = float(np.divide(*(middle[:, -1] - middle[:, 0])))
        found |= {"offset": float(np.interp(0, middle[1], middle[0])), "drift": rate - 1}
    return Alignment(x, y, path, "align", times=Times(*times), **found)
