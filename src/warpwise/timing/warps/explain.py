"""The best warp between two series: by the same channels, which leave little to learn, or by a learned relation."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import time_scale
from warpwise.core.types import Array
from warpwise.features.descriptions import CHANNELS
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE, RIVAL_WEIGHT, Judgement
from warpwise.timing.warps.identity import in_one_unit
from warpwise.timing.warps.learned import learned_near, learned_relation
from warpwise.timing.warps.proposal import WarpProposal
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.takes import best_starts, mismatch, same_channels

LOOK_ALIKE = 0.1  # Of their variance. Series that differ by less, as they stand, are most likely the same channels,
LOOK_ALIKE_FACTOR = 2.8  # and their merit counts this many times.
# A warp can pass off a position as its own velocity, a quarter of a cycle away. So a learned relation is searched for
# too, unless the same channels have this many times its merit near their own warp, and this correlation.
CLEARLY_SAME, CLOSE = 1.75, 0.8
AS_FAST = 3  # times, by which the time scales of like sensors may differ


class Kinship(IntEnum):
    """What the recordings say of each other, apart from their signals."""

    UNKNOWN = 0
    NAMED_ALIKE = 1
    TAKES = 2  # Both are sound, or music, so no relation need be learned.


class JudgedWarp(NamedTuple):
    proposal: WarpProposal
    judgement: Judgement
    look_alike: bool = False
    akin: bool = False  # whether it pairs the same channels, of what seem to be like sensors

    @property
    def plainly_related(self) -> bool:
        """Whether the series are related beyond doubt, even if the times are not sure."""
        return self.proposal.merit > BEYOND_DOUBT

    @property
    def better_than_even(self) -> bool:
        """Whether its times are a better guess than an even stretch. Between shared ends, little will do for that."""
        merit, evidence = self.proposal.merit, self.judgement.evidence
        if not self.proposal.timing.prior.open_ends:
            return evidence > 0 or merit > MIN_EVIDENCE or self.look_alike
        return evidence > 0 or merit + evidence > BEYOND_DOUBT or self.look_alike

    @property
    def worth_giving(self) -> bool:
        """Like sensors get their best path, however little it proves."""
        return self.better_than_even or self.akin


def best_warp(x: Observed, y: Observed, request: Request, run: Map, kinship: Kinship) -> JudgedWarp:
    same = _as_same_channels(x, y, request, run, kinship) if x.values.shape[1] == y.values.shape[1] else None
    if same and (kinship is Kinship.TAKES or _leaves_nothing_to_learn(same, x, y, run)):
        return same
    proposal = learned_relation(x, y, request, run)
    learned = JudgedWarp(proposal, proposal.judged(request.pinned))
    if not same:
        return learned
    best = _best(same, learned)
    ambiguous = not best.judgement.reliable and (same.judgement.ambiguous or learned.judgement.ambiguous)
    return best._replace(judgement=best.judgement._replace(ambiguous=ambiguous))


def _as_same_channels(x: Observed, y: Observed, request: Request, run: Map, kinship: Kinship) -> JudgedWarp | None:
    """None for unlike sensors whose best start shows nothing."""
    like_sensors, starts = bool(kinship) or _like_sensors(x.values, y.values), best_starts(x, y, request, run)
    if not like_sensors and max(start.evidence for start in starts) < MIN_EVIDENCE:
        return None
    proposal = same_channels(starts, request, run)
    look_alike = mismatch(x.values, y.values, proposal.timing) < LOOK_ALIKE
    judgement = proposal.judged(request.pinned, kinship is Kinship.NAMED_ALIKE)
    return JudgedWarp(proposal, judgement, look_alike, akin=like_sensors or look_alike)


def _leaves_nothing_to_learn(same: JudgedWarp, x: Observed, y: Observed, run: Map) -> bool:
    if same.akin and same.judgement.reliable and x.values.shape[1] > CHANNELS:  # A learned relation would see fewer.
        return True
    plain = same.judgement.evidence > BEYOND_DOUBT and same.proposal.strength > CLOSE
    return plain and same.proposal.merit > CLEARLY_SAME * learned_near(x, y, same.proposal.timing, run)


def _like_sensors(x: Array, y: Array) -> bool:
    """Whether they seem to be in one unit, and change about as fast, by their samples or by their lengths."""
    ratio = time_scale(standardised(x)) / time_scale(standardised(y))
    return in_one_unit(x, y) and min(abs(np.log([ratio, ratio * len(y) / len(x)]))) < np.log(AS_FAST)


def _best(same: JudgedWarp, learned: JudgedWarp) -> JudgedWarp:
    if same.look_alike:  # A linear relation then says no more, and follows pauses less well.
        closer = learned.proposal.merit > max(LOOK_ALIKE_FACTOR * same.proposal.merit, BEYOND_DOUBT)
        return learned if closer and learned.judgement.reliable and not learned.proposal.linear else same
    # What cannot tell the cycle under a far closer relation cannot be settled by a looser one.
    if learned.judgement.rivalled and learned.proposal.merit > RIVAL_WEIGHT * same.proposal.merit:
        return learned
    if same.akin and not same.judgement.reliable and learned.judgement.evidence < max(2 * same.judgement.evidence, 0):
        return same
    return max(same, learned, key=lambda one: (one.judgement.reliable, one.better_than_even, one.proposal.merit))
