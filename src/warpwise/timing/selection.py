"""Choosing what `align` answers with: two clocks, a warp, or only a guess.

Two clocks have few unknowns and are quickly found, so they come first. A warp is looked for unless they leave no room.
"""

import numpy as np

from warpwise.core.arrays import evenly
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.features.prepared import Prepared
from warpwise.features.video import Views
from warpwise.timing.clocks.link import Link, link
from warpwise.timing.clocks.pair import Hint, Pair, dated_line
from warpwise.timing.clocks.scan import Line
from warpwise.timing.judge.choice import THROUGHOUT, Clocks
from warpwise.timing.judge.verdict import GUESSED_RATE_PRICE
from warpwise.timing.results.answers import Answer, along, by_clocks, by_passages, by_warp
from warpwise.timing.results.course import WarpCourse
from warpwise.timing.results.finding import Finding
from warpwise.timing.warping import Warping
from warpwise.timing.warps import pieces
from warpwise.timing.warps.explain import JudgedWarp
from warpwise.timing.warps.proposal import Timing
from warpwise.timing.warps.request import Map, Request

FEWEST = 12  # Samples. With fewer, nothing can be held out, and no answer is reliable.
USUAL_STEP = 0.01  # Seconds between samples, where no clock tells. It sets only how far a drift may wander.
SWEPT = 2.0  # times: how far off the likely rates the true one is looked for, if none is stated
OTHER_RATE = 0.005  # as the log of a ratio
ANCHOR_SLACK = 2  # samples
COMPARED = 500  # points of a map


class Selection:
    def __init__(
        self,
        x: Recording,
        y: Recording,
        request: Request,
        rigid: bool | None,
        runner: Runner,
        run: Map,
        views: Views,
    ):
        self.recordings, self.request, self.rigid, self.run, self.views = (x, y), request, rigid, run, views
        self.x, self.y = (Prepared.of(recording.values, recording.missing, runner) for recording in (x, y))
        self.anchors, self.dated = request.priors[-1].anchors, dated_line(x, y)
        self.last = np.array([x.length, y.length]) - 1.0

    def answer(self) -> Answer:
        if min(len(self.x), len(self.y)) < FEWEST:
            return self._guess(None)
        clocks = self._clocks() if self.request.open and self.rigid is not False else None
        replayed = bool(clocks and self.request.edits and clocks[1].steps_back)
        if clocks and not replayed and (self.rigid or self._summed_up(*clocks, clocks[1].overlap).leave_no_room):
            return by_clocks(*clocks, self.dated, bool(self.rigid))
        warping = Warping.of(self.recordings, [self.x, self.y], self.request, self.run)
        warp = warping.warp
        if clocks and self._displaces(warp, *clocks):
            clocks = None
        edits_may_win = self.request.edits and (replayed or not (clocks and clocks[1].reliable))
        if edits_may_win and (edited := warping.with_edits()).splice:
            spliced = by_warp(edited.warp, edited.timing(), edited.last)
            return by_passages(spliced, edited.splice, edited.steps, self.last)
        if clocks:
            return by_clocks(*clocks, self.dated, False)
        worth_giving = warp.better_than_even if self.rigid else warp.worth_giving
        if not worth_giving or (self._stated and not warp.judgement.reliable):
            return self._guess(warp.judgement.evidence)
        answer = by_warp(warp, warping.timing(), self.last)
        return self._straightened(answer) if self.rigid else answer

    # Two clocks

    def _clocks(self) -> tuple[Pair, Link] | None:
        """At the stated rate, or else at equal rates, equal durations, or any rate near those."""
        stretch, stated = self.last[1] / self.last[0], self.request.rate
        if stated or self.request.priors[-1].anchors_show_rate:
            return self._clocks_at(stated or float(np.divide(*np.ptp(self.anchors, axis=0)[::-1])), Hint().slopes)
        found = [self._clocks_at(1.0, None)] if abs(np.log(stretch)) > OTHER_RATE else []
        if not any(clocks and clocks[1].reliable for clocks in found):
            found.append(self._clocks_at(stretch, (min(stretch, 1) / SWEPT, max(stretch, 1) * SWEPT)))
        best = max(filter(None, found), key=lambda clocks: (clocks[1].reliable, clocks[1].evidence), default=None)
        if best and abs(best[1].drift) > OTHER_RATE:  # With no rate stated, that is no drift.
            return self._clocks_at(best[0].x_step / best[0].y_step / (1 + best[1].drift), None, crystals=False) or best
        return best

    def _clocks_at(
        self, rate: float, slopes: tuple[float, float] | None, crystals: bool = True
    ) -> tuple[Pair, Link] | None:
        """`rate` is y's samples for each of x's."""
        x_step = self.recordings[0].step or USUAL_STEP
        pair = Pair(self.x, self.y, x_step, x_step / rate, views=self.views)
        price = 0.0 if self.request.rate or self.request.priors[-1].anchors_show_rate else GUESSED_RATE_PRICE
        hint = Hint(self.dated, slopes=slopes, wanders=not self.rigid, crystals=crystals, price=price)
        on_x, on_y = (self.anchors * [pair.x_step, pair.y_step]).T
        slack = ANCHOR_SLACK * pair.steps[-1]
        if len(on_x):
            hint = hint._replace(stated=Line(on_x[0] - on_y[0], 1.0), within=slack, at=on_y[0])
        found = link(pair, hint)
        return (pair, found) if found and (np.abs(found.map(on_y) - on_x) <= slack).all() else None

    def _summed_up(self, pair: Pair, found: Link, span: Array) -> Clocks:
        """Over a span of y. Where y is at rest, a warp could confirm no more than the clocks do."""
        times = evenly(span, COMPARED)
        power = pair.y.at(times / pair.y_step, max((times[1] - times[0]) / pair.y_step, 2)).power
        assert power is not None
        activity, step = power[:, 0] + TINY, max(pair.steps[-1], min(pair.durations) / pieces.COARSEST)
        support = np.average((times >= found.confirmed.min()) & (times <= found.confirmed.max()), weights=activity)
        std = np.quantile(found.map.std_at(times), THROUGHOUT, weights=activity, method="inverted_cdf")
        stated = self.request.rate is not None and abs(found.drift) < OTHER_RATE
        return Clocks(found.evidence, stated, float(support), float(std) / step, found.close * found.wobble / step)

    def _displaces(self, warp: JudgedWarp, pair: Pair, found: Link) -> bool:
        if not found.reliable:
            return warp.judgement.reliable or (warp.akin and not self.request.rate)
        clocks, proposal = self._summed_up(pair, found, found.overlap), warp.proposal
        if not warp.judgement.reliable and (clocks.throughout or not _carries_on(warp, pair, found)):
            return False
        confirmed = pair.y_step * proposal.samples_at(warp.judgement.stretches.ravel())[1]
        if len(confirmed) and self._summed_up(pair, found, confirmed).leave_no_room:
            return False
        times = evenly(found.overlap, COMPARED)
        along_clocks = proposal.information_along(found.map(times) / pair.x_step, times / pair.y_step)
        along_warp = proposal.information_along(*proposal.timing._replace(warp=proposal.fitted).times())
        return clocks.give_way(along_clocks, along_warp, proposal.strength)

    # A warp

    def _straightened(self, answer: Answer) -> Answer:
        """The user insists on a line, and the series are too short, or too oddly related, for the clock search."""
        j = evenly(answer.course.knots[1], COMPARED)
        i, std = answer.course.at(1, j)
        assert std is not None
        seen = np.isfinite(i)
        line = Line(*np.polyfit(j[seen], i[seen], 1, w=1 / (std[seen] + np.median(std[seen])))[::-1])
        misses, usual = np.abs(line(j) - i)[seen], float(np.median(std[seen]))
        steady = np.median(misses) <= max(2 * usual, 1 / 2) and line.slope > 0
        finding = answer.finding._replace(rigid=True, caveat=answer.finding.caveat or (None if steady else "unsteady"))
        return along(line, float(np.hypot(usual, np.median(misses))), finding, self.last)

    # Neither

    @property
    def _stated(self) -> Line | None:
        """How the two lie by their dates, in samples, if the user leaves that open and they overlap."""
        (x, y), dated = self.recordings, self.dated
        if not (dated and x.step and y.step and self.request.open) or len(self.anchors):
            return None
        return dated.scaled(1 / x.step, 1 / y.step) if -y.duration < dated.offset < x.duration else None

    def _guess(self, evidence: float | None) -> Answer:
        """What the dates say, or else an even stretch through any anchors."""
        finding = Finding("none found", evidence=evidence, rigid=bool(self.rigid))
        if stated := self._stated:
            return along(stated, self.last[0] / np.sqrt(3), finding._replace(caveat="clocks only"), self.last)
        prior = self.request.priors[0]
        rate = prior.likely_rates(self.request.rate or prior.stretch, 1)[0]
        n, m = (max(round(length), 1) + 1 for length in self.last / [1, rate] * min(rate, 1))
        prior = prior.on(n, m)
        course = WarpCourse(Timing(prior, self.last / [n - 1, m - 1], prior.mean()), self.last)
        return Answer(course, finding._replace(open_ends=prior.open_ends))


def _carries_on(warp: JudgedWarp, pair: Pair, found: Link) -> bool:
    """Whether it is plainly related, and on the same cycle as the clocks where they are confirmed."""
    timing, middles = warp.proposal.timing, found.confirmed.mean(1)
    i, j = timing.times()
    misses = np.abs(np.interp(middles / pair.y_step, j, i) - found.map(middles) / pair.x_step)
    return warp.plainly_related and bool(misses.min() < warp.proposal.scale * timing.steps[0])
