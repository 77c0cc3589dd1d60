"""One device's clock against another's, from a seed: followed along the whole, and then measured ever more finely."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpwise.clocks.audit import astray
from warpwise.clocks.correlator import SUPPORTED
from warpwise.clocks.curve import Wander
from warpwise.clocks.device import Device
from warpwise.clocks.follow import NEARBY, Follower, Segment
from warpwise.clocks.jumps import at_its_seam, cut_between
from warpwise.clocks.refine import Model, Refiner
from warpwise.clocks.seed import Seed, finest_step
from warpwise.core.arrays import runs
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array

KNOTS, FAR_KNOTS = 256, 12  # along y, and beyond each of its ends
MOST_DOUBTED = 0.22  # of the stretch along which the relation shows


class Jump(NamedTuple):
    """In seconds of y. `size` is positive where y lost time, and negative where x did, or y's clock was set forward."""

    at: float
    size: float
    earliest: float
    latest: float


class Link(NamedTuple):
    """Times count in seconds from each device's first sample."""

    map: TimeMap  # from y's to x's, and on beyond their ends
    drift: float  # seconds that x gains in each of y's, over the overlap
    drift_std: float
    wander: float  # the furthest that the offset strays from a line, jumps aside
    jumps: list[Jump]
    correlations: Array
    support: float  # the share of the overlap along which the relation shows
    doubted: float  # the share of it whose lag is not sure
    weight: float  # the seed's
    confirmed: tuple[float, float]  # the first and the last time of y at which the relation shows
    astray: Array  # (start, stop) of stretches of y that may lie beyond a jump that was not placed

    @property
    def sure(self) -> bool:
        return self.doubted <= MOST_DOUBTED * self.support


def link_of(
    x: Device, y: Device, seed: Seed, seconds: tuple[float, float], far: float = 0.0, wanders: bool = True
) -> Link:
    """`seconds` lie between the samples, as the devices state. The map reaches `far` seconds beyond y's ends."""
    rate, step = seed.rate, seed.step
    first, last = (round(end / step / rate) for end in seed.stretch)
    line = seed.match.line.scaled(1 / step, 1 / (step * rate))
    follower = Follower(x.whole(step), y.whole(step * rate), line, slice(first, last))
    if level := follower.at_stated_rate():
        follower = Follower(follower.x, follower.y, level, slice(first, last))
    segments, sample = follower.segments(), step * rate * seconds[1]
    cuts = [cut_between(follower, *pair).scaled(step * rate) for pair in pairwise(segments)]
    cuts = [at_its_seam(cut, y.values).scaled(seconds[1]) for cut in cuts]
    refiner = Refiner(x, y, seconds, rate, None if wanders else Wander())
    model = refiner.refined(follower, cuts, step, finest_step(x, y, rate))

    jumps, length = _jumps(model), (len(y) - 1) * seconds[1]
    doubted, zones = _doubts(follower, segments, max((abs(own.size) / sample for own in jumps), default=0))
    shown, inside = follower.support >= SUPPORTED, follower.overlapping
    support, doubt = (float(own[inside].mean()) if inside.any() else 0 for own in (shown, doubted))
    ends = follower.starts[np.flatnonzero(follower.support >= min(SUPPORTED, follower.support.max()))[[0, -1]]]
    drift, wander = _drift(model)
    return Link(
        map=_time_map(model, jumps, length, far, zones * sample),
        drift=drift,
        drift_std=model.curve.drift_std,
        wander=wander,
        jumps=jumps,
        correlations=model.correlations,
        support=support,
        doubted=doubt,
        weight=seed.match.weight,
        confirmed=(float(ends[0] * sample), float(min((ends[1] + follower.size) * sample, length))),
        astray=(zones[:, :2] * sample).clip(0, length),
    )


def _doubts(follower: Follower, segments: list[Segment], largest_jump: float) -> tuple[Array, Array]:
    """Which blocks are in doubt, and (start, stop, how far off) of each stretch that is, in the follower's samples."""
    doubted = np.concatenate([np.full(own.blocks.stop - own.blocks.start, own.doubtful) for own in segments])
    # A block slips where it holds a jump. Others show jumps too close to place, or a rhythm that is only alike.
    borders = np.isin(np.arange(len(doubted)), [own.blocks.start + side for own in segments[1:] for side in (-1, 0)])
    doubted |= follower.slipped & ~borders
    zones = [(start, stop, max(largest_jump, NEARBY)) for start, stop in runs(doubted) * follower.size]
    for start, stop, lags in astray(follower):
        doubted |= (follower.middles > start) & (follower.middles < stop) & (follower.support < SUPPORTED) & ~borders
        zones.append((start, stop, lags))
    return doubted, np.reshape(zones, (-1, 3))


def _jumps(model: Model) -> list[Jump]:
    at, before = np.array([cut.at for cut in model.cuts]), np.arange(len(model.cuts))
    sizes = model.offsets(at, before + 1) - model.offsets(at, before)
    return [Jump(*map(float, (cut.at, size, cut.earliest, cut.latest))) for cut, size in zip(model.cuts, sizes)]


def _drift(model: Model) -> tuple[float, float]:
    """The mean one, and the furthest that the offset strays from it."""
    times = np.linspace(*model.curve.ends, KNOTS)
    offsets, elapsed = model.curve.at(times, np.zeros(KNOTS, int)), times - times.mean()
    drift = elapsed @ offsets / (elapsed @ elapsed)
    return float(drift), float(np.abs(offsets - offsets.mean() - drift * elapsed).max())


def _time_map(model: Model, jumps: list[Jump], length: float, far: float, doubted: Array) -> TimeMap:
    """Around each jump, and where one is suspected, the spread is half the jump."""
    beyond = np.geomspace(length / KNOTS, far, FAR_KNOTS) if far > length / KNOTS else np.empty(0)
    at, sizes, *zone = np.reshape(jumps, (-1, 4)).T
    zones = np.r_[np.transpose(zone), doubted[:, :2]]
    outside = zones + 1e-9 * length * np.array([-1, 1])
    grid = np.r_[-beyond, np.linspace(0, length, KNOTS + 1), length + beyond, at - sizes.clip(max=0), *zones, *outside]
    before = np.arange(len(at))
    times, segments = np.r_[grid, at, at], np.r_[model.segments(grid), before, before + 1]
    order = np.lexsort((segments, times))
    times, segments = times[order], segments[order]
    std = np.hypot(model.curve.std(times, segments), model.slack)
    for (start, stop), size in zip(zones, [*sizes, *doubted[:, 2]]):
        within = ((times >= start) | (start <= 0)) & ((times <= stop) | (stop >= length))
        std[within] = np.hypot(std[within], size / 2)
    target = np.maximum.accumulate(times + model.offsets(times, segments))  # It waits where x lost time.
    return TimeMap(times, target, std)
