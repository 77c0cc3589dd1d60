"""One device's clock against another's: seeded, followed along the whole, and then measured ever more finely."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpwise.core.progress import stop_if_abandoned
from warpwise.core.types import Array
from warpwise.timing.clocks.curve import STEADIEST, Curve, Measured, with_the_jumps_it_needs
from warpwise.timing.clocks.follow import Proposal, evidence_of
from warpwise.timing.clocks.jumps import Cut, at_its_seam, between, cut_between
from warpwise.timing.clocks.matching import Counts
from warpwise.timing.clocks.measure import MOST_BLOCKS, Blocks, Measurer
from warpwise.timing.clocks.pair import Hint, Level, Pair
from warpwise.timing.clocks.seed import LONGEST
from warpwise.timing.judge.rivals import STRIPE
from warpwise.timing.judge.verdict import Judgement

SETTLED = 800.0  # Nats. With so much, following a finer level would only cost time.
MOSTLY, NEARLY_ALL = 0.8, 0.97
FEWEST_MEASURED, MOST_MEASURED = 128, 1 << 17  # Samples. A drift that does not wander takes far fewer.
LEAST_JUMP, JUMP_SLACKS = 0.6, 3  # samples of the slower recording, and slacks


class Track(NamedTuple):
    """The stretches are those of the finest level that was followed, and the curve that of the finest measured."""

    step: float
    judgement: Judgement
    stretches: Array  # (start, stop) in seconds of y
    agreement: Array  # of each stripe, at that step
    path: Measured  # the lags that were followed there, which are what the judge confirmed
    curve: Curve
    close: bool = False  # whether the bodies of the signals are linearly related
    correlation: float = 0.0  # held out: the largest at any level that was followed
    spans: tuple[Array, ...] = ()  # of y, that were confirmed at that step and at each finer one
    counts: Counts | None = None  # if both are lists

    @property
    def misfit(self) -> float:
        """How far the confirmed lags mostly leave the curve, as under a warp that no clock follows."""
        misses = self.path.times + self.path.offsets - self.curve(self.path.times)
        misses = np.abs(misses - np.median(misses))[_outside(self.path.times, self.curve.cuts)]
        return max(float(np.quantile(misses, MOSTLY)) - self.step, 0.0)

    def strength(self, times: Array) -> Array:
        return self.agreement[(times / (STRIPE * self.step)).astype(int).clip(0, len(self.agreement) - 1)]


def followed(pair: Pair, seed: Proposal, hint: Hint) -> tuple[Track, list[float]]:
    """As finely as that pays. The steps that are left may still be measured at."""
    track, steps = _track_of(pair, seed, hint), [step for step in pair.steps if step < 0.7 * seed.level.step]
    while steps and seed.judgement.reliable and not _is_settled(pair, track, steps[0]):
        stop_if_abandoned()
        if not (finer := _followed_finer(pair, track, steps[0], hint)).judgement.reliable:
            break
        span = steps[0] * finer.stretches[[0, -1], [0, 1]]
        if np.ptp(span) < MOSTLY * np.ptp(track.stretches):
            track = track._replace(spans=(*track.spans, span))
            break
        track, steps = _track_of(pair, finer, hint, track.correlation), steps[1:]
    return track, steps


def finely_measured(pair: Pair, track: Track, steps: list[float]) -> Track:
    track = _measured_finer(pair, track, steps)
    return track._replace(curve=with_the_jumps_it_needs(track.curve, least_jump(pair, track.curve.measured)))


def _measured_finer(pair: Pair, track: Track, steps: list[float]) -> Track:
    """Down to the finest step that confirms it. A settled curve is exact enough to try every second one first."""
    while steps:
        stop_if_abandoned()
        k = int(len(steps) > 1 and track.judgement.evidence > SETTLED)
        measurer = _measurer(pair, track, steps[k])
        if len(confirmed := measurer.confirmed()):
            track, steps = _refined(track, measurer, confirmed), steps[k + 1 :]
        else:
            steps = steps[:k]
    return track


def _is_settled(pair: Pair, track: Track, step: float) -> bool:
    """Whether following at this step would cost more time than it could gain."""
    length, confirmed = max(pair.durations) / step, np.diff(track.stretches).sum() / np.ptp(pair.overlap(track.curve))
    return length > LONGEST or (track.judgement.evidence > SETTLED and (confirmed > NEARLY_ALL or length > LONGEST / 8))


def _followed_finer(pair: Pair, track: Track, step: float, hint: Hint) -> Proposal:
    level, curve = Level.along(pair, track.curve.smooth, step, pair.y_whole(step)), track.curve
    middles = step * STRIPE * (np.arange(level.stripes) + 1 / 2)
    lags = np.rint(curve.jumped(curve.segments(middles)) / step).astype(int)
    return max(Proposal(level, lags, hint).followed(hint), key=evidence_of)


def _track_of(pair: Pair, proposal: Proposal, hint: Hint, correlation: float = 0.0) -> Track:
    """A curve through its lags, which is then measured at the same step."""
    stretches, step, cuts = proposal.stretches, proposal.level.step, []
    for before, after in pairwise(stretches):
        lags = proposal.lags_at(np.array([before[1] - 1, after[0]]))
        if np.ptp(lags) > 1:
            cut = cut_between(proposal, before, after, lags).scaled(step / pair.y_step)
            cuts.append(at_its_seam(cut, pair.y.values).scaled(pair.y_step))
    counts = (MOST_BLOCKS / 2 * np.diff(stretches)[:, 0] / np.diff(stretches).sum()).astype(int) + 2
    times = step * np.concatenate([np.linspace(a + 1, b - 1, count) for (a, b), count in zip(stretches, counts)])
    times = times[_outside(times, cuts)]
    offsets = proposal.level.base(times + step * proposal.lags_at(times / step)) - times
    path = Measured(times, offsets, np.full(len(times), step**2 / 4), step / 2)
    curve = with_the_jumps_it_needs(Curve(path, between(cuts, times), hint), step)
    track = Track(step, proposal.judgement, step * stretches, proposal.agreement(), path, curve)
    track = track._replace(correlation=max(correlation, proposal.judgement.strength))
    return _refined(track, _measurer(pair, track, step), track.stretches)


def _outside(times: Array, cuts: list[Cut]) -> Array:
    inside = np.zeros(len(times), bool)
    for cut in cuts:
        inside |= (times > cut.earliest) & (times < cut.latest)
    return ~inside if not inside.all() else inside


def _measurer(pair: Pair, track: Track, step: float) -> Measurer:
    stretches = _measurable(pair, track.stretches, track.curve, step)
    most = MOST_MEASURED if track.curve.fit.wander != STEADIEST else MOST_MEASURED // 8
    return Measurer(pair, track.curve, Blocks.within(stretches, step, track.strength, most))


def _refined(track: Track, measurer: Measurer, confirmed: Array) -> Track:
    measured, close = measurer.measured()
    curve = Curve(measured, between(track.curve.cuts, measured.times), track.curve.hint)
    spans = (*track.spans, confirmed[[0, -1], [0, 1]])
    return track._replace(
        curve=with_the_jumps_it_needs(curve, measurer.blocks.step), close=close or track.close, spans=spans
    )


def least_jump(pair: Pair, measured: Measured) -> float:
    """A smaller step may be the signals' own delay, which changes too."""
    return max(0 if pair.events else LEAST_JUMP * pair.steps[-1], JUMP_SLACKS * measured.slack)


def _measurable(pair: Pair, stretches: Array, curve: Curve, step: float) -> Array:
    """The stretches, widened if they are very short, within both recordings and clear of every jump."""
    spare = max(FEWEST_MEASURED * step - np.diff(stretches).sum(), 0) / 2
    stretches = stretches + np.array([-spare, spare])
    first, last = pair.overlap(curve)
    borders = [first, *(end for cut in curve.cuts for end in (cut.earliest, cut.latest)), last]
    parts = np.vstack([stretches.clip(start, stop) for start, stop in np.reshape(borders, (-1, 2))])
    usable = parts[np.diff(parts)[:, 0] >= STRIPE * step]
    return usable if len(usable) else stretches.clip(first, last)
