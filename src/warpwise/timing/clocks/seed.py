"""Where two recordings first line up: a line that the judge confirms, at the coarsest level that shows one."""

from collections.abc import Iterator

import numpy as np

from warpwise.core.progress import stop_if_abandoned
from warpwise.features.prewhitened import Prewhitened
from warpwise.timing.clocks.follow import CLOSER, Proposal, evidence_of
from warpwise.timing.clocks.pair import CRYSTAL, FINER, Hint, Level, Pair
from warpwise.timing.clocks.scan import SMEAR, Line, Peaks, scan
from warpwise.timing.judge.rivals import DISTINCT
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE

MOST_DRIFT = 0.04  # that one scan covers
MOST_BLOCKS, SHORTEST_BLOCK = 32, 32  # samples
SCANNED = 2e7  # the most products of two features that one scan takes, over all its blocks and places
SCANNED_CHANNELS = 6
LONGEST = 1 << 20  # samples of the longer, at the finest level that is searched
# Two sounds that share nothing at a step of these seconds, over so many samples, share nothing.
FINEST_STEP, SURELY = 1e-3, 30_000
SWEPT_LENGTH = 1500  # samples of the shorter, at the level where other rates are tried
CANDIDATES = 2  # of each scan
MIN_HEIGHT = 3.0
AMPLE = 10 * BEYOND_DOUBT  # for two lists, whose slow changes of rate agree long before their drift shows


def best_seeds(pair: Pair, hint: Hint) -> list[Proposal]:
    """The proposal with the most evidence, and any that come near it. If none is reliable, the best from one event.

    Of two lists, it is then the closest at the finest level, since their events may yet tell it from its rivals.
    """
    found: list[Proposal] = []
    levels = []
    finest = max(min(FINEST_STEP, min(pair.durations) / SURELY), max(pair.durations) / LONGEST)
    for step in [step for step in pair.steps if step >= finest] or pair.steps[:1]:
        x, y = pair.x_whole(step), pair.y_whole(step)
        fresh = [seed for line in _likeliest(x, y, step, hint) for seed in seeds_at(pair, line, step, y, hint)]
        found = _contenders(found + fresh)
        if hint.within is not None:
            levels.append(fresh)
        if found and evidence_of(found[0]) > (AMPLE if pair.events else BEYOND_DOUBT):
            break
        stop_if_abandoned()
    if hint.within is not None:
        found = [] if found and any(_contest(seeds, found[0], hint) for seeds in levels) else found
    elif hint.slopes and not (found and found[0].judgement.reliable):
        found = _contenders([*found, *_at_other_slopes(pair, hint, *hint.slopes)])
    if not pair.events or (found and found[0].judgement.reliable):
        return found
    if hint.stated and hint.within is not None:
        fresh = fresh or seeds_at(pair, hint.stated, step, y, hint)
    return sorted(fresh, key=lambda seed: seed.judgement.correlation)[-1:]


def _contest(seeds: list[Proposal], best: Proposal, hint: Hint) -> bool:
    """Whether one level's seeds have another time within the bound that fits about as closely as the best one's.

    A sensor may be either way up, so that half a cycle on can fit as well.
    """
    assert hint.stated and hint.within is not None
    times, same, other = best.level.step * best.stretches.mean(1), [], [0.0]
    for seed in seeds:
        there = seed.everywhere(times)
        if np.abs(there - best(times)).max() <= DISTINCT * max(seed.level.step, best.level.step):
            same.append(seed.judgement.correlation)
        elif np.abs(there - hint.stated(times)).max() <= hint.within:
            other.append(seed.judgement.correlation)
    return CLOSER * max(other) > max(same, default=best.judgement.correlation) > 0


def _contenders(found: list[Proposal]) -> list[Proposal]:
    reliable = sorted((seed for seed in found if seed.judgement.reliable), key=evidence_of, reverse=True)
    events = sorted((seed for seed in found if seed.judgement.one_event), key=lambda seed: seed.judgement.event_score)
    near = [seed for seed in reliable if evidence_of(seed) > evidence_of(reliable[0]) - MIN_EVIDENCE]
    return [seed for seed in near if not any(_fits_closer(other, seed) for other in near)] or events[-1:]


def _fits_closer(seed: Proposal, other: Proposal) -> bool:
    """Evidence is bounded in each block, so that a near tie is better decided by the fit, where it is on one scale."""
    return seed.level.step == other.level.step and seed.information > CLOSER * other.information


def seeds_at(pair: Pair, line: Line, step: float, y: Prewhitened, hint: Hint) -> list[Proposal]:
    level = Level.along(pair, line, step, y)
    return Proposal(level, np.zeros(level.stripes, int), hint).followed(hint)


def _likeliest(x: Prewhitened, y: Prewhitened, step: float, hint: Hint) -> list[Line]:
    shorter, longer = sorted([len(x), len(y)])
    few = int(np.ceil(CRYSTAL * shorter / SMEAR))
    channels = int(np.clip(np.sqrt(SCANNED / longer / min(few, MOST_BLOCKS)) - 2, 1, SCANNED_CHANNELS))
    a, b = x.outline(channels), y.outline(channels)
    many = min(int(SCANNED / longer / a.shape[1] / b.shape[1]), shorter // SHORTEST_BLOCK, MOST_BLOCKS)
    scans = [scan(a, b, min(few, MOST_BLOCKS), CRYSTAL)] + ([scan(a, b, many, MOST_DRIFT)] if many > 2 * few else [])
    lines: list[Line] = []
    ends = np.array([0, len(y)])
    for peaks in scans:
        for line in _allowed(peaks, step, hint):
            if all(np.abs(line(ends) - other(ends)).max() > DISTINCT for other in lines):
                lines.append(line)
    return [line.scaled(step, step) for line in lines]


def _allowed(peaks: Peaks, step: float, hint: Hint) -> list[Line]:
    earlier, later = hint.room(0.0)
    times = step * peaks.offsets + peaks.slopes * hint.at
    allowed = np.flatnonzero((times >= earlier - step) & (times <= later + step))[:CANDIDATES]
    return [
        peaks.line(k)
        for k in allowed
        if peaks.heights[k] > max(MIN_HEIGHT * (hint.within is None), peaks.heights[allowed[0]] / 2)
    ]


def _at_other_slopes(pair: Pair, hint: Hint, least: float, most: float) -> Iterator[Proposal]:
    """A stated rate may be plainly wrong, as 100 for 102.4, and bare arrays have none."""
    found = []
    for slope in np.exp(np.arange(np.log(least) + MOST_DRIFT, np.log(most) + MOST_DRIFT, 2 * MOST_DRIFT)):
        trial = pair._replace(y_step=pair.y_step * slope)
        step = max(min(trial.durations) / SWEPT_LENGTH, trial.steps[-1])
        x, y = trial.x_whole(step), trial.y_whole(step)
        if blocks := min(len(x), len(y)) // (2 * SHORTEST_BLOCK):
            peaks = scan(x.outline(2), y.outline(2), blocks, MOST_DRIFT)
            found.append((peaks.heights[0], peaks.line(0).scaled(step, step / slope), step / slope))
    for _, line, step in sorted(found, reverse=True)[:CANDIDATES]:
        # A guessed rate pays a price, which the level that found it may be too coarse to earn.
        finer = max(step / FINER, min(step, pair.steps[-1])) if hint.price else step
        for level in sorted({step, finer}):
            yield from seeds_at(pair, line, level, pair.y_whole(level), hint)
