"""Where two devices first line up, at any length: on the whole of short ones, and on excerpts of long ones.

Every attempt costs time in proportion to the length, and their number is fixed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from warpwise.clocks.device import Device
from warpwise.clocks.scan import Line
from warpwise.clocks.search import FINEST_SCALE, LEADING, THINNED_TO, Hint, Level, Match, best_at, best_match
from warpwise.core.progress import stop_if_abandoned

WHOLE = 40_000  # samples of the shorter, up to which all of it is tried at once
EXCERPT, SHORT_EXCERPT = 8192, 1500  # samples. A short one still correlates at a rate that is a few percent off.
USUAL_LENGTH, MOST_LENGTH = 1 << 18, 1 << 21  # samples of the longer: at the first attempts, and at the last
PLACES = (1 / 2, 1 / 6, 5 / 6, 0, 1)  # of the excerpts, along the shorter
SURE = 16.0  # Significance and lead together. Each excerpt, and each rate, is another chance to be fooled.
SWEPT = 1.1  # how far off a stated rate the true one is looked for


class Seed(NamedTuple):
    match: Match  # in the devices' own samples
    step: float  # samples of x in one of those that it was found on
    rate: float  # y's samples for each of x's, as it was looked for
    stretch: tuple[float, float]  # of y, on which it was found


def finest_step(x: Device, y: Device, rate: float) -> float:
    """In samples of x. `rate` is y's samples for each of x's."""
    step = max(1, 1 / rate)
    smooth = min(x.scale, y.scale / rate) / FINEST_SCALE
    return max(step, min(smooth, min(len(x), len(y) / rate) / THINNED_TO))


def seed_of(x: Device, y: Device, rate: float, hint: Hint, known_rate: bool = True) -> Seed | None:
    """The first line that is beyond doubt."""
    for seed, needed in _attempts(x, y, rate, hint, known_rate):
        match = seed.match
        if (match.significant and match.weight >= needed) or match.lead > 2 * LEADING:
            return seed
        stop_if_abandoned()
    return None


def _attempts(x: Device, y: Device, rate: float, hint: Hint, known_rate: bool) -> Iterator[tuple[Seed, float]]:
    """Each with the weight that it needs."""
    shorter, longer = sorted([len(x), len(y) / rate])
    finest = finest_step(x, y, rate)
    usual, coarse = max(finest, longer / USUAL_LENGTH), max(finest, longer / USUAL_LENGTH, shorter / WHOLE)
    steps = [usual] + [max(finest, longer / MOST_LENGTH)] * (usual > 2 * finest)
    crystal = hint._replace(crystal=known_rate)
    excerpts = _excerpts(x, y, rate, usual, crystal, EXCERPT) if shorter / usual > WHOLE else iter(())
    yield from ((seed, SURE) for _, seed in zip(range(1), excerpts))
    yield from ((seed, 0) for seed in _on_whole(x, y, rate, coarse, crystal))
    yield from ((seed, SURE) for seed in excerpts)
    for step in steps[1:]:
        yield from ((seed, SURE) for _, seed in zip(range(3), _excerpts(x, y, rate, step, crystal, EXCERPT)))
    if known_rate:  # It may be plainly wrong, as 100 for 102.4.
        yield from ((seed, SURE) for seed in _on_whole(x, y, rate, coarse, hint))
    if shorter / usual > WHOLE:
        yield from ((seed, SURE) for _, seed in zip(range(2), _excerpts(x, y, rate, usual, hint, SHORT_EXCERPT)))


def _on_whole(x: Device, y: Device, rate: float, step: float, hint: Hint) -> Iterator[Seed]:
    steps = step, step * rate
    swept = None if hint.crystal else (1 / SWEPT, SWEPT)
    if match := best_match(x.whole(steps[0]), y.whole(steps[1]), [1.0], swept, hint.scaled(*steps)):
        yield Seed(match._replace(line=match.line.scaled(*steps)), step, rate, (0, len(y)))


def _excerpts(x: Device, y: Device, rate: float, step: float, hint: Hint, length: int) -> Iterator[Seed]:
    """Each excerpt of the shorter against all of the longer. After the middle comes its most active stretch."""
    steps = step, step * rate
    signals = x.whole(steps[0]), y.whole(steps[1])
    k = int(len(signals[1]) <= len(signals[0]))
    length, hint = min(length, len(signals[k])), hint.scaled(*steps)
    room = len(signals[k]) - length
    energy = np.r_[0, np.cumsum(np.square(np.diff(signals[k].components, axis=0, prepend=0)).sum(1) * signals[k].seen)]
    starts = [round(place * room) for place in PLACES]
    starts.insert(1, int((energy[length:] - energy[:-length]).argmax()))
    for start in dict.fromkeys(starts):
        part = signals[k].at(np.arange(start, start + length))
        origins = (0, start) if k else (start, 0)
        level = Level(*((signals[0], part) if k else (part, signals[1])))
        match = best_at(level, hint.moved(*origins)) or Match(Line(0, 1), 0, 0, 0, length)
        line = match.line.moved(-origins[0], -origins[1]).scaled(*steps)
        ends = np.array([start, start + length]) * steps[k]
        first, last = ends if k else line.inverse()(ends)
        yield Seed(match._replace(line=line), step, rate, (first, last))
