"""Where two devices first line up, at any length: on the whole of short ones, and on excerpts of long ones.

Every attempt costs time in proportion to the length, and their number is fixed.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from warpwise.clocks.device import Device
from warpwise.clocks.scan import Line
from warpwise.clocks.search import (
    COARSER,
    DISTINCT,
    FINEST_SCALE,
    MOST_SLIPPING,
    SHORTEST_COARSER,
    THINNED_TO,
    Hint,
    Level,
    Match,
    best_at,
    best_match,
)
from warpwise.core.progress import stop_if_abandoned

WHOLE = 40_000  # samples of the shorter, up to which all of it is tried at once
EXCERPT, SHORT_EXCERPT = 8192, 1500  # samples. A short one still correlates at a rate that is a few percent off.
USUAL_LENGTH, MOST_LENGTH = 1 << 18, 1 << 21  # samples of the longer: at the first attempts, and at the last
PARTS, SHORTEST_PART = 4, 400  # of a short recording, and their samples
PLACES = (1 / 2, 1 / 6, 5 / 6, 0, 1)  # of the excerpts, along the shorter
# The weight that a line needs. Recordings of one walker or one heart, at different times, reach 17, and true pairs of
# the least alike sensors 19. Less will do on a single level.
SURE, SURE_IF_SHORT = 18.0, 14.0
FURTHER = 4.0  # more, after the first attempt, since each is another chance to be fooled
# A line with this much will do if each half of the overlap, searched alone, finds it too: each with the second weight,
# and together with the third. For recordings of different times the halves seldom agree, and then reach 7 together.
PROMISING, EACH_HALF, BOTH_HALVES = 11.0, 4.0, 14.0
EDGE = 1 / 20  # Of the overlap, which they leave out. Flattening rings at an end, and two ends would agree by that.
# A machine's rhythm leaves nothing after flattening but that ringing and noise, so it needs this much more weight.
MECHANICAL, MECHANICAL_WEIGHT = 0.8, 8.0  # its autocorrelation, many cycles later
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
    shorter = min(len(x), len(y) / rate) / finest_step(x, y, rate)
    needed = SURE_IF_SHORT if shorter < SHORTEST_COARSER else SURE
    mechanical = x.rhythm > MECHANICAL and y.rhythm > MECHANICAL
    needed += MECHANICAL_WEIGHT * mechanical
    for tried, seed in enumerate(_attempts(x, y, rate, hint._replace(needed=needed), known_rate)):
        match = seed.match
        if (match.significant or match.leading) and match.weight >= needed + FURTHER * bool(tried):
            return seed
        first_on_whole = tried < 2 and seed.stretch == (0, len(y))
        if first_on_whole and not mechanical and _found_by_both_halves(x, y, seed, known_rate):
            return seed
        stop_if_abandoned()
    return None


def _found_by_both_halves(x: Device, y: Device, seed: Seed, known_rate: bool) -> bool:
    if seed.match.weight < PROMISING or seed.match.hold.slipping > MOST_SLIPPING:
        return False
    steps = seed.step, seed.step * seed.rate
    a, b, line = x.whole(steps[0]), y.whole(steps[1]), seed.match.line.scaled(1 / steps[0], 1 / steps[1])

    def weight(half: np.ndarray) -> float:
        levels = (Level.at_one_rate(a, b.at(half), 1, longest) for longest in (np.inf, len(half) / COARSER))
        matches = (best_at(level, Hint(crystal=known_rate)) for level in levels)
        middle = np.array(len(half) / 2)
        agreeing = [own for own in matches if own and abs(own.line(middle) - line(half[0] + middle)) <= DISTINCT]
        return max((own.weight for own in agreeing), default=0.0)

    overlap = line.overlap(len(a), len(b))
    edge = int(EDGE * len(overlap)) + 1
    first, second = np.array_split(overlap[edge:-edge], 2)
    one = weight(first)
    return one >= EACH_HALF and weight(second) >= max(EACH_HALF, BOTH_HALVES - one)


def _attempts(x: Device, y: Device, rate: float, hint: Hint, known_rate: bool) -> Iterator[Seed]:
    shorter, longer = sorted([len(x), len(y) / rate])
    finest = finest_step(x, y, rate)
    usual = max(finest, longer / USUAL_LENGTH)
    coarse, long, crystal = max(usual, shorter / WHOLE), shorter / usual > WHOLE, hint._replace(crystal=known_rate)
    excerpts = _excerpts(x, y, rate, usual, crystal, EXCERPT) if long else iter(())
    yield from islice(excerpts, 1)
    yield from _on_whole(x, y, rate, coarse, crystal)
    yield from excerpts
    if not long and shorter / usual > PARTS * SHORTEST_PART:  # It may hold jumps, or overlap only a little.
        yield from _excerpts(x, y, rate, usual, crystal, int(shorter / usual / PARTS))
    if usual > 2 * finest:
        yield from islice(_excerpts(x, y, rate, max(finest, longer / MOST_LENGTH), crystal, EXCERPT), 3)
    if known_rate:  # It may be plainly wrong, as 100 for 102.4.
        yield from _on_whole(x, y, rate, coarse, hint)
    if long:
        yield from islice(_excerpts(x, y, rate, usual, hint, SHORT_EXCERPT), 2)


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
