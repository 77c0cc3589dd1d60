"""Two series on working clocks of about one speed."""

from dataclasses import dataclass, replace

import numpy as np

from warpwise.core.gaps import Observed
from warpwise.core.signals import time_scale
from warpwise.core.types import Array
from warpwise.features.descriptions import Features
from warpwise.features.views import View
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.warp import SHORTEST_PART

SHORTEST = 8  # working samples
FINEST_STEP = 0.5  # Of the coarser series' own. Finer steps would only repeat it.
FINEST = 10  # A long pair is thinned until its faster series takes this many samples to change,
THINNED_TO = 600  # or until the shorter has this many.
MOST_SCALE_SHARE = 1 / 12  # of the shorter series, that a time scale may be


@dataclass(frozen=True)
class Problem:
    prior: Prior
    x: Features
    y: Features
    names: tuple[str, str]
    evidence_factor: float  # how many times the usual evidence a relation between these views needs
    steps: Array  # samples of x and of y for each working sample

    @property
    def scale(self) -> float:
        """The time scale of the slower series."""
        return self.x.scale

    @property
    def length(self) -> int:
        return min(self.prior.n, self.prior.m)

    def under(self, prior: Prior) -> "Problem":
        """The same working series under another prior, so that the two evidences are on one scale."""
        return replace(self, prior=prior.on(self.prior.n, self.prior.m))


def problem_of(x: View, y: View, prior: Prior, rate: float) -> Problem:
    """`prior` is on the series' own clocks, and `rate` is the samples of y expected for each of x."""
    x_step = max(2 / (1 + rate), FINEST_STEP, FINEST_STEP / rate)  # between the two series' own steps
    shorter = min(prior.n, prior.m / rate) / x_step
    x_step *= max(1, min(x.scale / x_step / FINEST, y.scale / rate / x_step / FINEST, shorter / THINNED_TO))
    lengths = (prior.n - 1) / x_step, (prior.m - 1) / (x_step * rate)
    n, m = (max(SHORTEST, round(length) + 1) for length in lengths)
    steps = np.array([prior.n - 1, prior.m - 1]) / [n - 1, m - 1]

    (a, a_seen), (b, b_seen) = Observed(x.values, x.seen).at_length(n), Observed(y.values, y.seen).at_length(m)
    # Noise makes a time scale look shorter than any that a warp could follow.
    scale = min(max(time_scale(a), time_scale(b), SHORTEST_PART), min(n, m) * MOST_SCALE_SHARE)
    factor = max(x.evidence_factor, y.evidence_factor)
    return Problem(
        prior.on(n, m), Features(a, scale, a_seen), Features(b, scale, b_seen), (x.name, y.name), factor, steps
    )
