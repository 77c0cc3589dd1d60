"""From a judged link or warp to the times and the finding that `align` answers with."""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import evenly, merged, standardised
from warpwise.core.types import Array
from warpwise.features.video import Views
from warpwise.timing.clocks.link import Link
from warpwise.timing.clocks.pair import Pair
from warpwise.timing.clocks.scan import Line
from warpwise.timing.judge.verdict import MIN_EVIDENCE
from warpwise.timing.results.course import ClockCourse, CurvedCourse, PassageCourse, ScaledCourse, WarpCourse
from warpwise.timing.results.finding import Caveat, Finding
from warpwise.timing.warps.explain import JudgedWarp
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.proposal import SAME_CHANNELS, Timing
from warpwise.timing.warps.splice import Splice
from warpwise.timing.warps.warp import SLOPES_IN_A_RECORDING, drift_variance

STRAIGHT = 0.5  # Samples of the slower series. A smaller wander leaves two clocks steady.
SAME_CORRELATION, COMPARED = 0.95, 5000  # of every channel with its namesake, over so many samples
LINEAR_WORDS = "y is a linear function of the values and rates of change of x"
LOOSE_WORDS = "their details and activity envelopes correlate"


class Answer(NamedTuple):
    course: CurvedCourse
    finding: Finding
    passages: tuple[CurvedCourse, ...] = ()  # of an edited pair, whose course is then that of the spliced series

    @property
    def reliable(self) -> bool:
        return self.finding.caveat is None

    @property
    def evidence(self) -> float:
        return self.finding.evidence or 0.0

    def of_views(self, views: Views, scales: Array, price: float) -> "Answer":
        """For the videos themselves, which have so many steps for each of their views'."""
        finding = self.finding.scaled(*scales)._replace(views=views)
        if self.reliable and self.evidence - price < MIN_EVIDENCE <= self.evidence:
            finding = finding._replace(caveat="weak", confirmed=finding.confirmed[:0])
        course, *passages = (ScaledCourse(own, scales) for own in (self.course, *self.passages))
        return Answer(course, finding, tuple(passages))


def by_clocks(pair: Pair, link: Link, dated: Line | None, straight: bool) -> Answer:
    """With `straight`, the user has insisted on a line."""
    last, steps = np.array([len(pair.x), len(pair.y)]) - 1.0, np.array([[pair.x_step], [pair.y_step]])
    curve, std = np.array([link.map.target, link.map.source]) / steps, link.map.std / pair.x_step
    times = evenly(link.overlap, COMPARED)
    line = Line(*np.polyfit(times, link.map(times), 1)[::-1]).scaled(1 / pair.x_step, 1 / pair.y_step)
    bent = not straight and (bool(link.jumps) or link.wander > STRAIGHT * pair.steps[-1])
    if not bent:
        curve[0], std = line(curve[1]), np.hypot(std, line(curve[1]) - curve[0])
    caveat: Caveat | None = "event" if not link.reliable else "unsteady" if straight and link.jumps else None
    event = None if link.event is None else (float(link.map(link.event)) / pair.x_step, link.event / pair.y_step)
    finding = Finding(
        caveat=caveat,
        relation=SAME_CHANNELS if _are_alike(pair, link, times) else LINEAR_WORDS if link.close else LOOSE_WORDS,
        strength=link.correlation,
        evidence=link.evidence,
        confirmed=(link.map(link.confirmed) / pair.x_step).clip(0, last[0])[: None if caveat is None else 0],
        weakest=(link.map(link.weakest) / pair.x_step).clip(0, last[0]),
        rigid=not bent,
        drift_std=link.drift_std,
        jumps=tuple((jump.at / pair.y_step, jump.size / pair.y_step) for jump in link.jumps) if bent else None,
        event=event,
        dates_off=dated and float(link.map(0)) - dated.offset,
    )
    return Answer(ClockCourse(curve, std, line.slope, last), finding)


def _are_alike(pair: Pair, link: Link, times: Array) -> bool:
    if pair.x.values.shape[1] != pair.y.values.shape[1]:
        return False
    x, y = pair.x.at(link.map(times) / pair.x_step, 1), pair.y.at(times / pair.y_step, 1)
    seen = ~(x.missing | y.missing).any(1)
    return (
        seen.sum() > 2
        and (standardised(x.values[seen]) * standardised(y.values[seen])).mean(0).min() > SAME_CORRELATION
    )


def by_warp(found: JudgedWarp, timing: Timing, last: Array) -> Answer:
    """`timing` is the proposal's in the recordings' own samples, and perhaps finer."""
    proposal, judgement = found.proposal, found.judgement
    steps = proposal.timing.steps
    confirmed, weakest = (proposal.samples_at(s)[0].clip(0, last[0]) for s in (judgement.stretches, judgement.weakest))
    caveat: Caveat | None = None if judgement.reliable else "cycle" if judgement.ambiguous else "weak"
    if caveat:
        timing = timing.widened(
            _anywhere(timing.prior) if judgement.ambiguous else timing.prior.mean().std_at(timing.warp.s)
        )
    elif len(confirmed):
        timing = timing.widened(_beyond(timing, confirmed[[0, -1], [0, 1]]))
    finding = Finding(
        caveat=caveat,
        relation=proposal.words,
        strength=proposal.strength,
        evidence=judgement.evidence,
        confirmed=confirmed[: None if caveat is None else 0],
        weakest=weakest,
        open_ends=timing.prior.open_ends,
        knot_spacing=proposal.knot_spacing and float(proposal.knot_spacing * steps[0]),
        delay=float(proposal.delay * steps[1]),
    )
    return Answer(WarpCourse(timing, last), finding)


def by_passages(spliced: Answer, splice: Splice, steps: Array, last: Array) -> Answer:
    """From the answer for the spliced series, whose samples are these steps of the recordings."""
    boxes, shifts, finding = splice.boxes * steps, splice.shifts * steps, spliced.finding
    boxes = (boxes + np.outer([-0.5, 0.5], steps - 1)).clip(0, last)
    passages = tuple(PassageCourse(spliced.course, box, shift, last) for box, shift in zip(boxes, shifts))

    def in_each(spans: Array) -> Array:
        moved = np.vstack([(spans + shift[0]).clip(*box[:, 0]) for box, shift in zip(boxes, shifts)])
        return moved[moved[:, 1] > moved[:, 0]]

    weakest = max(in_each(np.array([finding.weakest])), key=np.ptp, default=None)
    finding = finding._replace(confirmed=merged([in_each(finding.confirmed)]), weakest=weakest)
    return Answer(spliced.course, finding, passages)


def _anywhere(prior: Prior) -> float:
    """The spread of an offset that could be any."""
    return (prior.n + prior.m) / 4 / np.sqrt(3)


def _beyond(timing: Timing, span: Array) -> Array:
    """Beyond a confirmed span of x, the speed is as free as the prior lets it be."""
    prior, i = timing.prior, timing.times()[0]
    distances = np.maximum(span[0] - i, i - span[1]).clip(0) / timing.steps[0]
    std = np.sqrt(drift_variance(distances, min(prior.n, prior.m) / SLOPES_IN_A_RECORDING).clip(0))
    return np.minimum(std, prior.mean().std_at(timing.warp.s))


def along(line: Line, x_std: float, finding: Finding, last: Array) -> Answer:
    ends = np.array([0, last[1]])
    return Answer(ClockCourse(np.array([line(ends), ends]), np.full(2, x_std), line.slope, last), finding)
