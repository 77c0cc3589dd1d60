"""The track of two lists. Their events give times more finely than any drawing of them, and may overrule it."""

import numpy as np

from warpwise.core.events import misses
from warpwise.core.types import Array
from warpwise.features.events import is_periodic
from warpwise.timing.clocks.coincidences import Lock, locked
from warpwise.timing.clocks.curve import Curve, Measured
from warpwise.timing.clocks.follow import Proposal
from warpwise.timing.clocks.jumps import Cut
from warpwise.timing.clocks.matching import GATE, counted, matched
from warpwise.timing.clocks.pair import Hint, Pair
from warpwise.timing.clocks.track import Track, finely_measured, followed
from warpwise.timing.judge.events import FEWEST_PAIRS, Contest, best_shift, contest, with_contest
from warpwise.timing.judge.verdict import Judgement

TRIES = 3  # rivals that may take over, or long jumps that are looked for, in turn


def paired_track(pair: Pair, seed: Proposal, hint: Hint) -> Track:
    if not seed.judgement.reliable or hint.within is not None:  # Only a steady train needs the bound.
        guess = _along(pair, seed, hint)
        return _by_events(pair, guess, TRIES) or guess
    track, steps = followed(pair, seed, hint)
    return _by_events(pair, track, TRIES) or finely_measured(pair, track, steps)


def _along(pair: Pair, seed: Proposal, hint: Hint) -> Track:
    """The line of a seed that its drawing could not tell from its rivals. Of a steady train it tells nothing."""
    steady = hint.within is not None and pair.events and is_periodic(pair.events[0])
    line, step = (hint.stated, pair.steps[-1]) if steady and hint.stated else (seed.level.base, seed.level.step)
    ends = pair.overlap(line)
    path = Measured(ends, line(ends) - ends, np.full(2, step**2 / 4), step / 2)
    return Track(step, Judgement(), ends[None], np.ones(1), path, Curve(path, [], hint), spans=(ends,))


def _by_events(pair: Pair, track: Track, tries: int) -> Track | None:
    """None if they do not coincide."""
    assert pair.events
    x, y = pair.events
    if (lock := locked(x, y, track.curve, track.stretches, track.step)) is None:
        return None
    curve, gate, contests = _contested(x, y, lock, pair.rounding)
    won = [own for own in contests if own.won]
    if 0 < len(won) < len(contests):  # A segment between jumps that beats no rival is left out.
        borders = np.r_[-np.inf, [cut.at for cut in curve.cuts], np.inf]
        kept = np.vstack([lock.stretches.clip(*borders[k : k + 2]) for k, own in enumerate(contests) if own.won])
        lock = lock._replace(curve=curve, stretches=kept[kept[:, 1] > kept[:, 0]])
        curve, gate, _ = _contested(x, y, lock, pair.rounding)
    closest = min(won or contests)
    if closest.lost and tries and not curve.cuts:
        moved = Curve(curve.measured._replace(offsets=curve.measured.offsets + closest.shift), [], curve.hint)
        unproved = track._replace(curve=moved, stretches=pair.overlap(moved)[None], judgement=Judgement())
        return _by_events(pair, unproved, tries - 1) or unproved
    judgement = with_contest(track.judgement, closest)
    if judgement.reliable and tries and (longer := _across_a_jump(x, y, curve, lock.stretches, gate)):
        found = _by_events(pair, track._replace(curve=longer[0], stretches=longer[1], judgement=judgement), tries - 1)
        if found and found.judgement.reliable:
            return found
    counts, places = counted(x, y, curve, gate), lock.stretches / track.step
    return track._replace(
        judgement=judgement._replace(stretches=places, core=places[[0, -1], [0, 1]]),
        stretches=lock.stretches,
        path=curve.measured,
        curve=curve,
        spans=(lock.stretches[[0, -1], [0, 1]],),
        counts=counts,
    )


def _contested(x: Array, y: Array, lock: Lock, rounding: float) -> tuple[Curve, float, list[Contest]]:
    """The curve through the pairs, the gate within which they lie, and how each segment fares against its rivals."""
    curve, fine = matched(x, y, lock.curve, max(lock.gate, GATE * rounding), lock.stretches, rounding)
    gate, segments = max(fine, lock.gate), np.split(y, np.searchsorted(y, [cut.at for cut in curve.cuts]))
    return curve, gate, [contest(x, curve(own), gate, curve.room) for own in segments]


def _across_a_jump(x: Array, y: Array, curve: Curve, stretches: Array, gate: float) -> tuple[Curve, Array] | None:
    """The curve and its stretches, if what both lists have beyond one end of those coincides at another offset."""
    for side, end in ((1, stretches[-1, 1]), (-1, stretches[0, 0])):
        own, other = y[side * (y - end) > 0], x[side * (x - curve(np.array(end))) > gate]
        if min(len(own), len(other)) < 2 * FEWEST_PAIRS or (shift := best_shift(other, curve(own), gate)) is None:
            continue
        paired = own[np.abs(misses(other, curve(own) + shift)) < gate]
        times = np.unique(np.quantile(paired, [0.25, 0.5, 0.75]))
        added = times, curve(times) + shift - times, np.full(len(times), gate**2)
        times, offsets, variances = (np.concatenate(both[::side]) for both in zip(curve.measured[:3], added))
        nearest = paired[0 if side > 0 else -1]
        cut = Cut((end + nearest) / 2, min(end, nearest), max(end, nearest))
        longer = Curve(Measured(times, offsets, variances, gate), sorted([*curve.cuts, cut]), curve.hint)
        return longer, np.vstack([stretches, paired[[0, -1]]][::side])
    return None
