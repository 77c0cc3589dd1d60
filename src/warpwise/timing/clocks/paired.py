"""The track of two lists. Their events give times more finely than any drawing of them, and may overrule it."""

import numpy as np

from warpwise.timing.clocks.coincidences import locked
from warpwise.timing.clocks.curve import Curve, Measured
from warpwise.timing.clocks.follow import Proposal
from warpwise.timing.clocks.matching import counted, matched
from warpwise.timing.clocks.pair import Hint, Pair
from warpwise.timing.clocks.track import Track, finely_measured, followed
from warpwise.timing.judge.events import contest, with_contest
from warpwise.timing.judge.verdict import Judgement

TRIES = 3  # rivals that may take over in turn


def paired_track(pair: Pair, seed: Proposal, hint: Hint) -> Track:
    if not seed.judgement.reliable or hint.within is not None:  # Only a steady train needs the bound.
        guess = _along(pair, seed, hint)
        return _by_events(pair, guess, TRIES) or guess
    track, steps = followed(pair, seed, hint)
    return _by_events(pair, track, TRIES) or finely_measured(pair, track, steps)


def _along(pair: Pair, seed: Proposal, hint: Hint) -> Track:
    """The line of a seed that its drawing could not tell from its rivals."""
    ends, step = pair.overlap(seed.level.base), seed.level.step
    path = Measured(ends, seed.level.base(ends) - ends, np.full(2, step**2 / 4), step / 2)
    return Track(step, Judgement(), ends[None], np.ones(1), path, Curve(path, [], hint), spans=(ends,))


def _by_events(pair: Pair, track: Track, tries: int) -> Track | None:
    """None if they do not coincide."""
    assert pair.events
    x, y = pair.events
    if (lock := locked(x, y, track.curve, track.stretches, track.step)) is None:
        return None
    curve, fine = matched(x, y, lock.curve, lock.gate, lock.stretches)
    gate, segments = max(fine, lock.gate), np.split(y, np.searchsorted(y, [cut.at for cut in curve.cuts]))
    closest = min(contest(x, curve(own), gate, curve.room) for own in segments if len(own))
    if closest.lost and tries and not curve.cuts:
        moved = Curve(curve.measured._replace(offsets=curve.measured.offsets + closest.shift), [], curve.hint)
        unproved = track._replace(curve=moved, stretches=pair.overlap(moved)[None], judgement=Judgement())
        return _by_events(pair, unproved, tries - 1) or unproved
    counts, places = counted(x, y, curve, gate), lock.stretches / track.step
    judgement = with_contest(track.judgement, closest)
    return track._replace(
        judgement=judgement._replace(stretches=places, core=places[[0, -1], [0, 1]]),
        stretches=lock.stretches,
        path=curve.measured,
        curve=curve,
        spans=(lock.stretches[[0, -1], [0, 1]],),
        counts=counts,
    )
