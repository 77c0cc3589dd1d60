"""The one clock search: a link from y's clock to x's, with its spread, its jumps and the stretches that confirm it."""

import math
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import evenly
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array
from warpwise.features.video import Views
from warpwise.timing.clocks.curve import KNOTS, Curve
from warpwise.timing.clocks.follow import Proposal
from warpwise.timing.clocks.matching import Counts
from warpwise.timing.clocks.pair import CRYSTAL, Edges, Hint, Pair
from warpwise.timing.clocks.paired import paired_track
from warpwise.timing.clocks.seed import best_seeds
from warpwise.timing.clocks.track import Track, finely_measured, followed, least_jump
from warpwise.timing.judge.phase import REACH
from warpwise.timing.judge.rivals import DISTINCT
from warpwise.timing.judge.spread import JUMP_SAMPLES, USUAL_JUMP, jump_allowance, unmeasured, vouched_span
from warpwise.timing.judge.verdict import BEYOND_DOUBT

FAR_KNOTS = 24  # beyond each end of the overlap
LONG_JUMP = 0.02  # of the overlap
BOUND_DEVIATIONS = 3.0  # by which an answer may lie beyond the user's bound


class Jump(NamedTuple):
    """In seconds of y. `size` is positive where y lost time, and negative where x did, or y's clock was set forward."""

    at: float
    size: float
    earliest: float
    latest: float


class Link(NamedTuple):
    """Times count in seconds from each device's first sample, and stretches are (start, stop) in y's."""

    map: TimeMap  # from y's times to x's, and on beyond their ends
    reliable: bool  # If not, it is a guess from one event.
    evidence: float
    confirmed: Array
    overlap: Array
    weakest: Array  # the least convincing stretch
    jumps: list[Jump]
    drift: float  # seconds that x gains in each of y's, over the overlap
    drift_std: float
    wander: float  # the furthest that the offset strays from a line, jumps aside
    std: float  # of the times that are confirmed
    correlation: float  # held out
    close: bool  # whether the bodies of the signals are linearly related
    wobble: float  # by which neighbouring measurements leave the curve together
    event: float | None = None  # the time of y of the one event that it rests on
    counts: Counts | None = None  # if both are lists
    edges: Edges | None = None  # if one of them was a channel of pulses
    views: Views = Views()  # that were compared, of videos

    @property
    def support(self) -> float:
        """The share of the overlap that is confirmed."""
        return min(float(np.diff(self.confirmed).sum() / np.ptp(self.overlap)), 1.0)

    @property
    def steps_back(self) -> bool:
        """Whether y goes on matching through a long stretch that x seems to have lost. Only an edit does that."""
        lost = (np.array([jump.at, jump.at - jump.size]) for jump in self.jumps)
        long = [span for span in lost if span[1] - span[0] > LONG_JUMP * np.ptp(self.overlap)]
        return any(np.diff(self.confirmed.clip(*span)).sum() > np.ptp(span.clip(*self.overlap)) / 2 for span in long)

    def keeps(self, hint: Hint) -> bool:
        """Whether it lies within the user's bound."""
        earlier, later = hint.room(float(self.map(hint.at)))
        return earlier <= BOUND_DEVIATIONS * self.std and later >= -BOUND_DEVIATIONS * self.std


def link(pair: Pair, hint: Hint, far: float = 0.0) -> Link | None:
    """None if nothing relates the two. The map reaches `far` seconds beyond y's ends.

    The signals speak first. A bound then vouches for one event, or chooses among times that they cannot tell apart.
    If they are sure of a time beyond it, that is the answer, and it does not keep the hint.
    """
    unbounded = hint if hint.within is None else hint._replace(stated=None, within=None)
    free = _link_from(pair, seeds, unbounded, far) if (seeds := best_seeds(pair, unbounded)) else None
    if hint.within is not None and free and free.keeps(hint) and (free.reliable or not pair.events):
        return free._replace(reliable=True)
    if hint.within is None or not (seeds := best_seeds(pair, hint)):
        return free
    if free and free.reliable and not seeds[0].level.judged(seeds[0].lags, unbounded).reliable:
        return free
    return _link_from(pair, seeds, hint, far)


def _link_from(pair: Pair, seeds: list[Proposal], hint: Hint, far: float) -> Link | None:
    track = (
        paired_track(pair, seeds[0], hint) if pair.events else finely_measured(pair, *followed(pair, seeds[0], hint))
    )
    curve, judgement = track.curve, track.judgement
    # Two cameras agree frame by frame. Two performances of one gesture agree too, but only coarsely.
    if (
        pair.views.pictures
        and hint.within is None
        and track.step > pair.steps[-1]
        and judgement.evidence < BEYOND_DOUBT
    ):
        return None
    overlap, jumps = pair.overlap(curve), _jumps(curve)
    span = vouched_span(judgement, track.step, overlap) if judgement.reliable else track.stretches[0].clip(*overlap)
    confirmed = track.stretches.clip(*span)
    confirmed[[0, -1], [0, 1]] = span
    confirmed = confirmed[(np.diff(confirmed)[:, 0] > 0) | (np.ptp(span) == 0)]

    event = None if judgement.reliable else float(np.average(curve.measured.times, weights=1 / curve.variances))
    off_the_dates = float(curve(np.array(event)) - hint.stated(event)) if event is not None and hint.stated else None
    drift, wander = _drift(curve)
    # A drift that no crystal has may be made of jumps: some too small to place, or any where nothing is confirmed.
    # Events that were paired one by one leave no room for those.
    excess = 0.0 if track.counts else max(abs(drift) - CRYSTAL, 0) * curve.span / 2
    unconfirmed = 1 - np.diff(track.stretches).sum() / (np.ptp(track.stretches) or 1)
    unplaced = max(min(least_jump(pair, curve.measured), excess), excess * unconfirmed)
    slack, middle = math.hypot(curve.measured.slack, unplaced, track.misfit), np.array([curve.middle])
    return Link(
        map=_with_rivals(_time_map(pair, track, jumps, span, overlap, slack, far), [] if track.counts else seeds[1:]),
        reliable=judgement.accepted(hint.within is not None, off_the_dates),
        evidence=judgement.evidence,
        confirmed=confirmed,
        overlap=overlap,
        weakest=(track.step * judgement.weakest).clip(*overlap),
        jumps=jumps,
        drift=drift,
        drift_std=curve.drift_std,
        wander=wander,
        std=float(np.hypot(curve.std(middle, curve.segments(middle))[0], slack)),
        correlation=track.correlation,
        close=track.close,
        wobble=curve.wobble,
        event=event,
        counts=track.counts,
        edges=pair.edges,
    )


def _with_rivals(time_map: TimeMap, rivals: list[Proposal]) -> TimeMap:
    """Where another proposal with nearly as much evidence puts a time elsewhere, the spread reaches that too."""
    std = time_map.std
    for rival in rivals:
        apart = np.nan_to_num(np.abs(rival(time_map.source) - time_map.target))
        std = np.maximum(std, (apart > REACH * rival.level.step) * apart / 2)
    return TimeMap(time_map.source, time_map.target, std)


def _jumps(curve: Curve) -> list[Jump]:
    sizes = np.diff(curve.jumped(np.arange(len(curve.cuts) + 1)))
    return [Jump(*map(float, (cut.at, size, cut.earliest, cut.latest))) for cut, size in zip(curve.cuts, sizes)]


def _drift(curve: Curve) -> tuple[float, float]:
    """The mean one, and the furthest that the offset strays from it."""
    times = evenly(curve.ends, KNOTS)
    offsets, elapsed = curve.smooth(times) - times, times - times.mean()
    drift = elapsed @ offsets / (elapsed @ elapsed)
    return float(drift), float(np.abs(offsets - offsets.mean() - drift * elapsed).max())


def _time_map(
    pair: Pair, track: Track, jumps: list[Jump], span: Array, overlap: Array, slack: float, far: float
) -> TimeMap:
    """Where a jump may lie to either side, the spread is half of it."""
    length, curve = pair.durations[1], track.curve
    beyond = np.geomspace(length / KNOTS, far + length, FAR_KNOTS)
    at, sizes, earliest, latest = np.reshape(jumps, (-1, 4)).T
    zones = np.c_[earliest, latest]
    borders = np.r_[zones, span[None]]
    just_outside = borders + 1e-9 * length * np.array([-1, 1])
    grid = np.r_[overlap[0] - beyond, np.linspace(0, length, KNOTS), overlap[1] + beyond, at - sizes.clip(max=0)]
    grid, before = np.r_[grid, *borders, *just_outside], np.arange(len(at))
    times, segments = np.r_[grid, at, at], np.r_[curve.segments(grid), before, before + 1]
    order = np.lexsort((segments, times))
    times, segments = times[order], segments[order]

    usual = max(USUAL_JUMP, JUMP_SAMPLES * pair.steps[-1], *np.abs(sizes))
    variances = np.square([curve.std(times, segments), jump_allowance(times, span, overlap, usual)]).sum(0)
    variances += unmeasured(times, track.spans) * (DISTINCT * track.step) ** 2
    for (start, stop), size in zip(zones, sizes):
        variances += ((times >= start) & (times <= stop)) * (size / 2) ** 2
    target = np.maximum.accumulate(curve.smooth(times) + curve.jumped(segments))  # It waits where x lost time.
    return TimeMap(times, target, np.sqrt(variances + slack**2))
