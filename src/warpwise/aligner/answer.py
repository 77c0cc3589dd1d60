"""From a verdict on the working clocks to an Alignment of the user's own samples."""

from functools import cached_property

import numpy as np

from warpwise.aligner.result import FollowedAlignment, SteadyAlignment, WarpedAlignment
from warpwise.aligner.verdict import Verdict
from warpwise.alignment.paths import path_through
from warpwise.alignment.result import Course, Partners
from warpwise.clocks.scan import Line
from warpwise.core.memory import require_memory
from warpwise.core.recording import Recording
from warpwise.core.types import Array

OUTLINED = 20_000  # samples of x, from which the usual spread is judged
PATH_BYTES, INDEX_BYTES = 64, 56  # at work, for each sample


def alignment_of(x: Recording, y: Recording, verdict: Verdict) -> WarpedAlignment:
    course, prior, finding = (
        _Curves(verdict, np.array([x.length - 1.0, y.length - 1.0])),
        verdict.prior,
        verdict.finding,
    )
    spreads = course.spreads() * (len(y) - 1) / max(y.length - 1, 1)
    parts = x, y, course, finding, prior.open_ends, prior.rigid, spreads
    if prior.rigid and finding.relation:
        x_times, y_times = course.curves[0]
        line = Line(float(np.interp(0, y_times, x_times)), float(np.ptp(x_times) / np.ptp(y_times)))
        return SteadyAlignment(*parts, line).between_rows()
    return (WarpedAlignment if finding.jumps is None else FollowedAlignment)(*parts).between_rows()


class _Curves(Course):
    """An hour of sound has more samples than their indices are worth holding, so they are made when asked for."""

    def __init__(self, verdict: Verdict, last: Array) -> None:
        self.verdict, self.last = verdict, last
        self.curves = [_curve(verdict, deviations) for deviations in (0, -1, 1)]

    def partners(self, side: int) -> Partners:
        count = int(self.last[side]) + 1
        require_memory(INDEX_BYTES * count, f"An index for each of {count:,} samples", "time_map does without them.")
        return self.at(side, np.arange(count))

    def at(self, side: int, samples: Array) -> Partners:
        """From the mean curve, and from those a deviation to each side. The samples include the first and the last."""
        index, low, high = (np.interp(samples, curve[side], curve[1 - side]) for curve in self.curves)
        last = self.last[1 - side]
        index = self.verdict.prior.matched(index, last)
        std = np.maximum(np.abs(low - index), np.abs(high - index))
        return Partners(np.clip(index, 0, last), np.minimum(std, last / 2))

    def spreads(self) -> Array:
        """Those of y's index, along the matched stretch."""
        first, final = self.ends[:, 0]
        samples = np.r_[0, np.unique(np.linspace(first, final, OUTLINED).round()), self.last[0]]
        std = self.at(0, samples).std
        assert std is not None
        return std[1:-1][np.isfinite(std[1:-1])]

    @cached_property
    def knots(self) -> Array:
        """From where the later series starts to where the earlier one stops."""
        curve = self.curves[0]
        along = curve.sum(0)
        first = max(float(np.interp(0, times, along)) for times in curve)
        final = max(first, min(float(np.interp(end, times, along)) for end, times in zip(self.last, curve)))
        inside = np.r_[first, along[(along > first) & (along < final)], final]
        return np.clip([np.interp(inside, along, times) for times in curve], 0, self.last[:, None])

    @property
    def ends(self) -> Array:
        return np.rint(self.knots[:, [0, -1]].T).astype(np.int64)

    def path(self) -> Array:
        require_memory(PATH_BYTES * self.last.sum(), f"A path through {self.last.sum():,.0f} samples", "Use time_map.")
        return path_through(*self.knots)


def _curve(verdict: Verdict, deviations: float) -> Array:
    """(2, points): the rising curve of the user's indices, carried on far past its ends."""
    prior, warp = verdict.prior, verdict.warp
    points = prior.curve(warp.s, warp.d + deviations * warp.std, verdict.steps)
    far = 2 * (prior.n + prior.m) / (warp.s[-1] - warp.s[0])
    onwards = far * (points[:, -1] - points[:, 0] + 1e-9)
    return np.c_[points[:, 0] - onwards, points, points[:, -1] + onwards]
