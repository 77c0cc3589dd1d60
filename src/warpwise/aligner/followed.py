"""A link between two clocks as a verdict: a line, or a curve where the drift wanders or the clocks jump."""

import numpy as np

from warpwise.aligner.priors import OpenEnds, SteadyClocks
from warpwise.aligner.verdict import Finding, Verdict
from warpwise.aligner.warp import Warp
from warpwise.clocks.device import Device
from warpwise.clocks.link import Link
from warpwise.clocks.scan import Line
from warpwise.core.arrays import standardised
from warpwise.core.types import Array

USUAL_STEP = 0.01  # Seconds between samples, where no clock tells. It sets only how far a drift may wander.
STATED_RATE = 0.01  # A line this near to a likely rate is drawn towards it.
STRAIGHT = 0.5  # Samples of the slower series. A smaller wander leaves two clocks steady.
ANCHOR_SLACK = 2  # samples
SAME_CORRELATION, COMPARED = 0.95, 5000  # of every channel with its namesake, over so many samples
KNOTS = 9  # enough to show that a line is surest in its middle
THROUGHOUT = 0.85  # of the overlap, along which the relation must show for jumps to be believed over a warp
FEW_JUMPS, SAMPLES_A_JUMP = 3, 2000  # More jumps than the first, or than one in the second, may be a warp's.


def seconds_for(line: Line, rates: list[float], x_step: float | None) -> tuple[float, float]:
    """Between the samples of each, at the likely rate that the line has, or else at its own."""
    slope = next((1 / rate for rate in rates if abs(line.slope * rate - 1) < STATED_RATE), line.slope)
    return x_step or USUAL_STEP, (x_step or USUAL_STEP) * slope


def explains_jumps(link: Link, length: int) -> bool:
    return link.sure and link.support >= THROUGHOUT and len(link.jumps) <= max(FEW_JUMPS, length / SAMPLES_A_JUMP)


def line_of(link: Link, seconds: tuple[float, float], n: int, m: int) -> Line:
    """In samples, over the overlap."""
    i, j = link.map.target / seconds[0], link.map.source / seconds[1]
    inside = (i >= 0) & (i <= n - 1)
    slope, offset = (
        np.polyfit(j[inside], i[inside], 1) if np.ptp(j[inside] if inside.any() else 0) else np.polyfit(j, i, 1)
    )
    return Line(float(offset), float(slope))


def verdict_of(
    link: Link, seconds: tuple[float, float], prior: SteadyClocks, finding: Finding, straight: bool
) -> Verdict:
    """With `straight`, the user has insisted on a line."""
    line = line_of(link, seconds, prior.n, prior.m)
    bent = bool(link.jumps) or link.wander > STRAIGHT * max(seconds)
    if bent and not straight:
        i, j, std = link.map.target / seconds[0], link.map.source / seconds[1], link.map.std / seconds[0]
        jumps = tuple((own.at / seconds[1], own.size / seconds[1]) for own in link.jumps)
        return through(OpenEnds(prior.n, prior.m), line.slope, i, j, std, finding._replace(jumps=jumps))
    j = np.linspace(*line.ends(prior.n, prior.m), KNOTS)
    std = np.hypot(link.map.std_at(j * seconds[1]), link.wander / 2) / seconds[0]
    verdict = through(prior, line.slope, line(j), j, std, finding)
    return verdict.anywhere("unsteady") if link.jumps else verdict


def meets_anchors(link: Link, seconds: tuple[float, float], prior: SteadyClocks) -> bool:
    i, j = prior.anchors.T
    return bool((np.abs(link.map(j * seconds[1]) - i * seconds[0]) <= ANCHOR_SLACK * max(seconds)).all())


def same_channels(x: Device, y: Device, link: Link, seconds: tuple[float, float]) -> bool:
    j = np.linspace(0, len(y) - 1, min(len(y), COMPARED))
    i = link.map(j * seconds[1]) / seconds[0]
    inside = (i >= 0) & (i <= len(x) - 1)
    if x.values.shape[1] != y.values.shape[1] or inside.sum() < 2:
        return False
    a, b = (standardised(own.filtered(times[inside], 1).values) for own, times in ((x, i), (y, j)))
    return bool((a * b).mean(0).min() > SAME_CORRELATION)


def along(prior: SteadyClocks | OpenEnds, line: Line, x_std: float, finding: Finding) -> Verdict:
    j = np.array(line.ends(prior.n, prior.m), float)
    return through(prior, line.slope, line(j), j, np.full(2, x_std), finding)


def through(
    prior: SteadyClocks | OpenEnds, slope: float, i: Array, j: Array, x_std: Array, finding: Finding
) -> Verdict:
    """On working clocks of one speed, an offset is half of a difference of indices."""
    steps = np.array([1, 1 / slope]) * min(1, slope)
    n, m = (round(length) + 1 for length in np.array([prior.n - 1, prior.m - 1]) / steps)
    warp = Warp.through(i / steps[0], j / steps[1])._replace(std=x_std / steps[0] / 2)
    return Verdict(type(prior)(n, m), steps, warp, finding)
