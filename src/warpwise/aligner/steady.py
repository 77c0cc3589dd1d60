"""The explanation that two devices ran at the same time, on steady clocks."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from warpwise.aligner import followed
from warpwise.aligner.averaging import averaged
from warpwise.aligner.candidate import Candidate, ranked, started
from warpwise.aligner.learned import ENOUGH, PLENTY
from warpwise.aligner.models import BRIEF_LIST
from warpwise.aligner.priors import LINE_POINTS, OpenEnds, SteadyClocks
from warpwise.aligner.problem import Problem, problem_of
from warpwise.aligner.refine import refined
from warpwise.aligner.request import Map, Request
from warpwise.aligner.verdict import SAME_CHANNELS, Finding, Verdict, descending
from warpwise.aligner.views import View
from warpwise.aligner.warp import Warp
from warpwise.clocks.device import Device
from warpwise.clocks.link import Link, link_of
from warpwise.clocks.scan import Line
from warpwise.clocks.search import THROUGHOUT, Hint, best_match
from warpwise.clocks.seed import SURE, Seed, finest_step
from warpwise.clocks.signals import Signal
from warpwise.core.gaps import Observed
from warpwise.core.parallel import Runner

# To displace a line, a warp must gain some nats and some share of the line's evidence. It can follow whatever the
# relation leaves unexplained, such as one limb's timing against another's, so the share grows with that.
BENDING_NATS, BENDING_SHARE, MOST_SHARE = 3.0, 0.05, 1.5
SLOW_GROWTH, QUICK_GROWTH = 1.5, 6.0  # for a warp that bends only slowly, and for any warp
SLOW_SEGMENTS = 12
RIVAL_SHARE = 0.7  # of a warp's evidence, which one that starts from the line must reach for the line to be the guess
NEARLY_STRAIGHT = 0.25  # time scales between a warp and its line
SWEPT, SWEPT_STATED = 2.0, 1.1  # how far off the likely rates the true one is looked for, and off a stated one
STATED_RATE_ERROR = 2e-3  # as of 29.97 for 30
SAME_RATE = 1e-3  # as the log of a ratio


class Contest(NamedTuple):
    """A line against free warps that start from it, under one relation."""

    problem: Problem
    line: Candidate
    slow: Candidate
    quick: Candidate

    @property
    def steady(self) -> bool:
        return self.slow.evidence <= self._with_margin(SLOW_GROWTH) and self.holds

    @property
    def holds(self) -> bool:
        """Whether the line is good enough for a user who has asked for one."""
        return self.quick.score <= self.worth

    @property
    def worth(self) -> float:
        """The score that any warp needs to displace the line."""
        return self._with_margin(QUICK_GROWTH)

    def _with_margin(self, growth: float) -> float:
        share = min(BENDING_SHARE + growth * self.quick.unexplained, MOST_SHARE)
        return BENDING_NATS + (1 + share) * max(self.line.evidence, 0)


class Clocks:
    """The clock search on one pair, and what its best line is worth."""

    def __init__(
        self, x: Observed, y: Observed, views: tuple[View, View], prior: SteadyClocks, request: Request, run: Map
    ) -> None:
        self.x, self.y, self.views, self.prior, self.run = Signal.of(x), Signal.of(y), views, prior, run
        self.devices, self.x_step = [Device.of(own, Runner(1)) for own in (x, y)], request.x_step
        self.insisted, self.stated_rate = not request.warping_priors, request.rate
        self.rates = [request.rate] if request.rate else []
        for rate in (1.0, prior.stretch):
            if all(abs(np.log(rate / other)) > SAME_RATE for other in self.rates):
                self.rates.append(rate)
        if request.rate:
            swept = request.rate / SWEPT_STATED, request.rate * SWEPT_STATED
        else:
            slowest, fastest = sorted([prior.stretch, self.y.scale / self.x.scale])
            swept = slowest / SWEPT, fastest * SWEPT
        match = best_match(self.x, self.y, self.rates, swept, Hint(request.stated))
        self.match = match if match and self._meets_anchors(match.line) else None

    @cached_property
    def verdict(self) -> Verdict | None:
        """The line, if it shows a relation, tells the cycle, and leaves a free warp little to gain."""
        if (match := self.match) is None:
            return None
        # A line that leads all others may rest on one event. That places two devices, but not two takes.
        leading = match.leading and (self.insisted or self.at_stated_rate(match.line))
        if self._has_jumps:
            return self._linked()
        if not (leading or (match.significant and match.reach > THROUGHOUT and self._contest.line.evidence > PLENTY)):
            return None
        if self.insisted:
            return self._linked() if self._contest.holds else self._linked().anywhere("unsteady")
        return self._linked() if self._contest.steady else None

    @cached_property
    def _has_jumps(self) -> bool:
        """Whether the line holds in pieces, as after lost packets."""
        if not (self.match and self.match.significant and self.match.weight >= SURE):
            return False
        return bool(self._link.jumps) and followed.explains_jumps(self._link, len(self.y))

    @property
    def decisive(self) -> bool:
        """Whether the verdict leaves no room for another explanation."""
        if not (self.verdict and self.match) or self.verdict.finding.caveat:
            return False
        if self._has_jumps:
            return True
        return self.match.significant and self.match.reach > THROUGHOUT and self._contest.line.evidence > PLENTY

    def at_stated_rate(self, line: Line) -> bool:
        return bool(self.stated_rate and abs(line.slope * self.stated_rate - 1) < STATED_RATE_ERROR)

    def rivals(self, found: Verdict) -> bool:
        return (found.finding.evidence or 0) < self._contest.worth

    def guess_beside(self, found: Verdict) -> Verdict | None:
        """Where the cycle is unknown, the line is a better guess than a warp that fits no better than its own."""
        if (
            self.match
            and self._contest.steady
            and self._contest.quick.evidence > RIVAL_SHARE * (found.finding.evidence or 0)
        ):
            return self._linked().anywhere("cycle")
        return None

    @cached_property
    def _contest(self) -> Contest:
        assert self.match
        return contest(*self.views, self.prior, self.match.line, self.run)

    def _meets_anchors(self, line: Line) -> bool:
        i, j = self.prior.anchors.T
        return bool((np.abs(line(j) - i) <= followed.ANCHOR_SLACK * max(1, line.slope)).all())

    @cached_property
    def _seconds(self) -> tuple[float, float]:
        assert self.match
        return followed.seconds_for(self.match.line, self.rates, self.x_step)

    @cached_property
    def _link(self) -> Link:
        assert self.match
        (x, y), rate = self.devices, self._seconds[0] / self._seconds[1]
        step = max(finest_step(x, y, rate), min(len(x), len(y) / rate) / (self.match.length + 1))
        return link_of(x, y, Seed(self.match, step, rate, (0, len(y))), self._seconds, wanders=not self.insisted)

    def _linked(self) -> Verdict:
        assert self.match
        link, best = self._link, self._contest.line
        relation = best.model.described("x", "y") if best.evidence > ENOUGH else "their changes come together"
        same = followed.same_channels(self.devices[0], self.devices[1], link, self._seconds)
        correlations = max(descending(best.correlations), descending(link.correlations))
        evidence = max(float(best.evidence), self.match.lead)
        finding = Finding(None, SAME_CHANNELS if same else relation, correlations, evidence, None, same)
        if not followed.meets_anchors(link, self._seconds, self.prior):
            return followed.along(self.prior, self.match.line, link.map.std.min() / self._seconds[0], finding)
        verdict = followed.verdict_of(link, self._seconds, self.prior, finding, self.insisted)
        return verdict if self._has_jumps or not link.jumps else verdict.anywhere("unsteady")


def straightened(a: View, b: View, prior: SteadyClocks, found: Verdict, run: Map) -> Verdict:
    """A warp with open ends that is all but a line may be one. The clock search misses short or intricate relations.

    A line that was found on the user's word is put to the same test.
    """
    if not found.prior.open_ends or found.finding.caveat:
        return found
    s = np.linspace(*found.prior.span(found.warp), LINE_POINTS)
    i, j = (s + found.warp.at(s)) * found.steps[0], (s - found.warp.at(s)) * found.steps[1]
    slope, offset = np.polyfit(j, i, 1)
    allowed = NEARLY_STRAIGHT * a.scale + 2 * np.median(found.warp.std) * found.steps[0]
    if slope <= 0 or np.std(i - slope * j) > allowed:
        return found
    tried = contest(a, b, prior, Line(offset, slope), run)
    if found.prior.rigid:
        return found if tried.holds else found.anywhere("unsteady")
    if not tried.steady or tried.line.evidence < ENOUGH:
        return found
    return Verdict(tried.problem.prior, tried.problem.steps, averaged(tried.problem, [tried.line]), found.finding)


def contest(a: View, b: View, prior: SteadyClocks, line: Line, run: Map) -> Contest:
    problem = problem_of(a, b, prior, 1 / line.slope)
    j = np.array([0.0, prior.m - 1])
    warp = Warp.through(line(j) / problem.steps[0], j / problem.steps[1])
    best = ranked(run(lambda model: refined(problem, started(problem, model, warp), 1), BRIEF_LIST))[0]
    free = problem.under(OpenEnds(prior.n, prior.m, prior.anchors))

    def bent(spacing: float | None) -> Candidate:
        return refined(free, refined(free, started(free, best.model, best.warp, spacing), wide=True), 1)

    slow = max(np.ptp(free.prior.span(best.warp)) / SLOW_SEGMENTS, 2 * problem.scale)
    jobs = partial(refined, problem, best), partial(bent, slow), partial(bent, None)
    return Contest(problem, *run(lambda job: job(), jobs))
