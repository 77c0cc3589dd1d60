"""From the lags of a follower's blocks to offsets that are as fine as the signals allow, one level at a time."""

from typing import NamedTuple

import numpy as np

from warpwise.clocks.correlator import SUPPORTED
from warpwise.clocks.curve import Curve, Measured, Wander
from warpwise.clocks.device import Device
from warpwise.clocks.follow import Follower
from warpwise.clocks.jumps import Cut
from warpwise.clocks.measure import Blocks, Measurer
from warpwise.core.arrays import runs
from warpwise.core.progress import stop_if_abandoned
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

GENTLE = Wander(2.5e-5, 3000.0)  # It cannot pass a step off as its own.
FINER = 4  # times, from one level to the next
ROUNDS, FIRST_BLOCKS = 3, 128
WORSE = 1.5  # Times. A finer level that scatters so much more than the last has lost the relation.
BRIDGED = 2  # blocks without support, which still belong to the stretch around them
# A step among the finest offsets is a jump if it has this many standard deviations, this many samples and slacks.
SURE_STEP, LEAST_STEP, STEP_SLACKS, MOST_STEPS = 8.0, 0.6, 3.0, 16


class Model(NamedTuple):
    """x's time is `t + levels[segment] + curve(t)` at y's time t, in seconds from their first samples."""

    cuts: list[Cut]
    levels: Array
    curve: Curve
    slack: float
    correlations: Array

    def segments(self, times: Array) -> Array:
        return np.searchsorted([cut.at for cut in self.cuts], times)

    def offsets(self, times: Array, segments: Array) -> Array:
        return self.levels[segments] + self.curve.at(times, segments)

    def along(self, times: Array, borders: Array) -> Array:
        """The offsets at many times, from those at the ends of their blocks."""
        ends = times[np.unique(np.r_[borders, borders[1:] - 1, len(times) - 1])]
        return np.interp(times, ends, self.offsets(ends, self.segments(ends)))

    @property
    def precision(self) -> float:
        """The standard deviation that all its measurements come to."""
        return float(np.sum(1 / self.curve.measured.variances) ** -0.5)


class Refiner(NamedTuple):
    x: Device
    y: Device
    seconds: tuple[float, float]  # between the samples of each
    rate: float  # y's samples for each of x's
    wander: Wander | None  # if it is not to be chosen

    def refined(self, follower: Follower, cuts: list[Cut], step: float, finest: float) -> Model:
        """The follower worked at `step` samples of x, and no level is finer than `finest`."""
        y_seconds = step * self.rate * self.seconds[1]
        middles = follower.middles * y_seconds
        model = self._from_lags(follower, cuts, middles, step * self.seconds[0])
        stretches = y_seconds * _stretches(follower, [cut.scaled(1 / y_seconds) for cut in cuts])
        count = int(np.ceil(np.log(max(step / finest, 1)) / np.log(FINER) - 0.01))
        for k, level in enumerate(np.geomspace(step, finest, count + 1) if count else [finest]):
            stop_if_abandoned()
            blocks = Blocks.within(
                self._overlapping(stretches, model) / self.seconds[1],
                level * self.rate,
                lambda j: np.interp(j * self.seconds[1], middles, follower.support),
            )
            finer = self._measured(model, blocks, level, k == count) if len(blocks.borders) > 1 else None
            if finer is None or (k and finer.precision > WORSE * model.precision):
                break
            model = finer
        return self._with_small_jumps(model)

    def _from_lags(self, follower: Follower, cuts: list[Cut], times: Array, sample: float) -> Model:
        segments = np.searchsorted([cut.at for cut in cuts], times)
        offsets = follower.places * sample - times
        strong = np.flatnonzero(follower.support >= min(SUPPORTED, follower.support.max()))
        firsts = strong[np.unique(segments[strong], return_index=True)[1]]
        kept = np.union1d(strong[:: len(strong) // FIRST_BLOCKS + 1], firsts)
        levels = np.interp(np.arange(len(cuts) + 1), segments[firsts], offsets[firsts])
        variances = np.full(len(kept), (sample / 2) ** 2)
        measured = Measured(times[kept], segments[kept], (offsets - levels[segments])[kept], variances, 0 * variances)
        return Model(
            cuts, levels, Curve(measured, len(levels), 0.0, self.wander), sample, follower.pairing.correlations
        )

    def _overlapping(self, stretches: Array, model: Model) -> Array:
        """The parts of the stretches that lie within x."""
        segments = model.segments(stretches.mean(1))
        starts, stops = (own + model.offsets(own, segments) for own in stretches.T)
        speeds = np.diff(stretches)[:, 0] / np.maximum(stops - starts, NOT_ZERO)
        beyond = np.c_[np.maximum(-starts, 0), np.minimum((len(self.x) - 1) * self.seconds[0] - stops, 0)]
        inner = stretches + np.minimum(speeds, 1e100)[:, None] * beyond
        return inner[inner[:, 1] > inner[:, 0]]

    def _measured(self, model: Model, blocks: Blocks, level: float, finest: bool) -> Model | None:
        """Gauss-Newton steps, each block's from the curve through them all."""
        times, sample = blocks.times * self.seconds[1], level * self.seconds[0]
        sampled = model.along(times, blocks.borders)
        measurer = Measurer.of(self.x, self.y, blocks, (times + sampled) / self.seconds[0], level, finest)
        offsets = sampled + measurer.phase.shift * sample
        for done in range(ROUNDS):
            found = measurer.shifts((offsets - sampled) / sample)
            if not len(found.blocks):
                return None
            at, slack = found.middles * self.seconds[1], found.slack * sample
            segments = model.segments(at)
            own = np.interp(at, times, offsets) + found.shifts * sample - model.levels[segments]
            measured = Measured(at, segments, own, found.variances * sample**2, found.looseness * sample**2)
            choosing = not done or (finest and done == ROUNDS - 1)
            curve = Curve(measured, len(model.levels), slack, self.wander if choosing else model.curve)
            model = model._replace(curve=curve, slack=slack, correlations=found.correlations)
            delays = np.interp(np.arange(len(blocks.borders)), found.blocks, curve.delay)
            offsets = model.along(times, blocks.borders) + delays.repeat(blocks.size)
        return model

    def _with_small_jumps(self, model: Model) -> Model:
        """A few lost samples look like drift to the follower, and show only as a step among the finest offsets."""
        sample = max(self.seconds)
        for _ in range(MOST_STEPS):
            measured = model.curve.measured
            stiff = Curve(measured, len(model.levels), 0.0, self.wander or GENTLE)
            k, deviations = max(model.curve.likeliest_step(), stiff.likeliest_step(), key=lambda step: step[1])
            if deviations < SURE_STEP:
                break
            segment = measured.segments[k]
            split = measured._replace(segments=measured.segments + (np.arange(len(measured.times)) >= k))
            curve = Curve(split, len(model.levels) + 1, model.slack, self.wander)
            gain = curve.fit.log_evidence - model.curve.fit.log_evidence - np.log(sample)
            least = max(LEAST_STEP * sample, STEP_SLACKS * model.slack)
            if abs(np.diff(curve.fit.levels)[segment]) < least or gain < SURE_STEP**2 / 2:
                break
            earliest, latest = measured.times[[max(k - 2, 0), min(k + 1, len(measured.times) - 1)]]
            cuts = [
                *model.cuts[:segment],
                Cut(measured.times[k - 1 : k + 1].mean(), earliest, latest),
                *model.cuts[segment:],
            ]
            model = model._replace(
                cuts=cuts, levels=np.insert(model.levels, segment, model.levels[segment]), curve=curve
            )
        return model


def _stretches(follower: Follower, cuts: list[Cut]) -> Array:
    """(start, stop) in the follower's samples of y, where the relation shows and no jump may lie."""
    supported = follower.support >= min(SUPPORTED, follower.support.max())
    usable = (np.convolve(supported, np.ones(2 * BRIDGED + 1))[BRIDGED:-BRIDGED] > 0).repeat(follower.size)
    usable = np.pad(usable, (0, follower.size), "edge")[: len(follower.y)]
    for cut in cuts:
        usable[max(int(cut.earliest), 0) : int(cut.latest) + 1] = False
    return runs(usable) - [0, 1]
