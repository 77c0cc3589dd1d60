"""The best warp between two series: by the same channels, which leave little to learn, or by a learned relation."""

from typing import NamedTuple

import numpy as np

from warpwise.core.gaps import Observed
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE, RIVAL_WEIGHT, Judgement
from warpwise.timing.warps.learned import learned_near, learned_relation
from warpwise.timing.warps.proposal import WarpProposal
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.takes import mismatch, same_channels

LOOK_ALIKE = 0.1  # Of their variance. Series that differ by less, as they stand, are most likely the same channels,
LOOK_ALIKE_FACTOR = 2.8  # and their merit counts this many times.
# A warp can pass off a position as its own velocity, a quarter of a cycle away. So a learned relation is searched for
# too, unless the same channels have this many times its merit near their own warp, and this correlation.
CLEARLY_SAME, CLOSE = 1.75, 0.8


class JudgedWarp(NamedTuple):
    proposal: WarpProposal
    judgement: Judgement
    look_alike: bool = False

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
        shortfall = 0 if self.proposal.same_channels else -evidence  # A learned relation may fit anywhere.
        return evidence > 0 or merit - shortfall > BEYOND_DOUBT or self.look_alike


def best_warp(x: Observed, y: Observed, request: Request, run: Map, takes: bool = False) -> JudgedWarp:
    """With `takes`, the channels are known to be of one kind."""
    found = []
    if x.values.shape[1] == y.values.shape[1]:
        same = same_channels(x, y, request, run)
        look_alike = mismatch(x.values, y.values, same.timing) < LOOK_ALIKE
        found.append(JudgedWarp(same, same.judged(request.pinned), look_alike))
        plain = found[0].judgement.evidence > BEYOND_DOUBT and same.strength > CLOSE
        if takes or (plain and same.merit > CLEARLY_SAME * learned_near(x, y, same.timing, run)):
            return found[0]
    learned = learned_relation(x, y, request, run)
    found.append(JudgedWarp(learned, learned.judged(request.pinned)))
    # What cannot tell the cycle under a far closer relation cannot be settled by a looser one.
    if (
        found[-1].judgement.rivalled
        and not found[0].look_alike
        and learned.merit > RIVAL_WEIGHT * found[0].proposal.merit
    ):
        return found[-1]
    return max(found, key=_rank)


def _rank(found: JudgedWarp) -> tuple[bool, bool, float]:
    merit = max(LOOK_ALIKE_FACTOR * found.proposal.merit, BEYOND_DOUBT) if found.look_alike else found.proposal.merit
    return found.judgement.reliable or found.look_alike, found.better_than_even, float(np.nan_to_num(merit))
