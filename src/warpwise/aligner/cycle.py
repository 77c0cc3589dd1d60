"""Whether a repeating signal leaves the cycle unknown."""

from collections.abc import Callable

import numpy as np

from warpwise.aligner.priors import Prior
from warpwise.aligner.warp import Warp
from warpwise.core.period import period_of
from warpwise.core.types import Array

ALIKE = 0.7  # A warp with this share of the best one's evidence for each sample fits about as well.
# Where a signal repeats with this correlation, a free warp can hide any slip, so less leaves the cycle open.
STEADY, STEADILY_ALIKE = 0.4, 0.35
# Among many cycles, one turn or stumble looks like another, and a wrong match reaches 60 nats.
AMONG_CYCLES, MANY_CYCLES, IN_PART = 70.0, 6, 0.3  # nats, cycles, and the correlation in some half of the series


def fits_a_cycle_away(x: Array, prior: Prior, warp: Warp, refine: Callable[[Warp], tuple[Warp, float]]) -> bool:
    """Whether the warp, moved by one period of x, explains each sample about as well under an open prior.

    The evidence itself would only favour whichever cycle gives the longest overlap. `refine` gives the best warp near
    one, and its log Bayes factor.
    """
    period = None if len(prior.pins) else period_of(x)
    if period is None:
        return False

    def density(shift: float) -> float:
        # Moving x's time alone moves both the mean time and the offset by half as much.
        found, log_bayes_factor = refine(Warp(warp.s + shift / 2, warp.d + shift / 2, warp.std))
        if found.apart(warp) < abs(shift) / 4:  # It has slid back.
            return -np.inf
        return log_bayes_factor / (float(np.ptp(prior.span(found))) + 1)

    own = density(0)
    if own * np.ptp(prior.span(warp)) < AMONG_CYCLES and _has_many_cycles(x, period.samples):
        return True
    needed = own * (STEADILY_ALIKE if period.correlation > STEADY else ALIKE)
    return needed > 0 and any(density(sign * period.samples) > needed for sign in (-1, 1))


def _has_many_cycles(x: Array, samples: int) -> bool:
    halves = (period_of(x[k * len(x) // 4 :][: len(x) // 2]) for k in range(3))
    return len(x) >= MANY_CYCLES * samples and any(own and own.correlation > IN_PART for own in halves)
