"""From a verdict on the working clocks to an Alignment of the user's own samples."""

import numpy as np

from warpwise.aligner.result import SteadyAlignment, WarpedAlignment
from warpwise.aligner.verdict import Verdict
from warpwise.alignment.paths import path_through
from warpwise.alignment.result import Partners
from warpwise.clocks.scan import Line
from warpwise.core.recording import Recording
from warpwise.core.types import Array


def alignment_of(x: Recording, y: Recording, verdict: Verdict) -> WarpedAlignment:
    prior, last = verdict.prior, np.array([len(x.values) - 1.0, len(y.values) - 1.0])
    curves = [_curve(verdict, deviations) for deviations in (0, -1, 1)]
    partners = _partners(verdict, curves, last), _partners(verdict, [curve[::-1] for curve in curves], last[::-1])
    parts = x, y, _path(curves[0], last), verdict.finding, prior.open_ends, prior.rigid
    if prior.rigid and verdict.finding.relation:
        x_times, y_times = curves[0]
        line = Line(float(np.interp(0, y_times, x_times)), float(np.ptp(x_times) / np.ptp(y_times)))
        return SteadyAlignment(*parts, line, partners=partners).between_rows()
    return WarpedAlignment(*parts, partners=partners).between_rows()


def _curve(verdict: Verdict, deviations: float) -> Array:
    """(2, points): the rising curve of the user's indices, carried on far past its ends."""
    prior, warp = verdict.prior, verdict.warp
    points = prior.curve(warp.s, warp.d + deviations * warp.std, verdict.steps)
    far = 2 * (prior.n + prior.m) / (warp.s[-1] - warp.s[0])
    onwards = far * (points[:, -1] - points[:, 0] + 1e-9)
    return np.c_[points[:, 0] - onwards, points, points[:, -1] + onwards]


def _partners(verdict: Verdict, curves: list[Array], last: Array) -> Partners:
    """For each sample of the curves' first series: from the mean curve, and from those a deviation to each side."""
    samples = np.arange(last[0] + 1)
    index, low, high = (np.interp(samples, *curve) for curve in curves)
    index = verdict.prior.matched(index, last[1])
    std = np.maximum(np.abs(low - index), np.abs(high - index))
    return Partners(np.clip(index, 0, last[1]), np.minimum(std, last[1] / 2))


def _path(curve: Array, last: Array) -> Array:
    """From where the later series starts to where the earlier one stops."""
    along = curve.sum(0)
    first = max(float(np.interp(0, times, along)) for times in curve)
    final = max(first, min(float(np.interp(end, times, along)) for end, times in zip(last, curve)))
    inside = np.r_[first, along[(along > first) & (along < final)], final]
    return path_through(*np.clip([np.interp(inside, along, times) for times in curve], 0, last[:, None]))
