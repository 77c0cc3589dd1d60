"""What one explanation of a pair comes to: a warp, and what was found."""

from typing import Literal, NamedTuple

import numpy as np

from warpwise.aligner.priors import Prior
from warpwise.aligner.warp import Warp
from warpwise.core.types import Array

CHANCE_MARGIN = 1.5  # times the best surrogate's evidence, since so few of them understate chance

SAME_CHANNELS = "the same channels"
Caveat = Literal["none found", "clocks only", "weak", "cycle", "loose", "unsteady"]


class Finding(NamedTuple):
    """The relation that was found, and the evidence for it in nats."""

    caveat: Caveat | None = None  # why the times are not reliable
    relation: str | None = None
    correlations: tuple[float, ...] = ()
    evidence: float | None = None  # None if the series are too short to search
    chance: float | None = None  # the evidence that surrogates reached, where they were needed
    same_channels: bool = False
    knot_spacing: float | None = None  # samples of x
    delay: float = 0.0  # samples by which y is behind
    # If two clocks were followed, and are not steady: the sample of y at each jump, and the samples that it lost.
    jumps: tuple[tuple[float, float], ...] | None = None


class Verdict(NamedTuple):
    prior: Prior  # on the working clocks, as the warp is
    steps: Array  # samples of x and of y for each working sample
    warp: Warp
    finding: Finding

    def times(self) -> tuple[Array, Array]:
        """The warp's knots as samples of x and of y."""
        return (self.warp.s + self.warp.d) * self.steps[0], (self.warp.s - self.warp.d) * self.steps[1]

    def warp_at(self, steps: Array) -> Warp:
        """The warp on other working clocks."""
        i, j = self.times()
        return Warp.through(i / steps[0], j / steps[1])._replace(std=self.warp.std * (self.steps / steps).mean())

    def stretched(self, steps: Array) -> "Verdict":
        """For series that have so many samples for each of those that were judged."""
        found = self.finding
        spacing, delay = found.knot_spacing and found.knot_spacing * steps[0], float(found.delay * steps[1])
        jumps = found.jumps and tuple((at * steps[1], size * steps[1]) for at, size in found.jumps)
        return self._replace(
            steps=self.steps * steps, finding=found._replace(knot_spacing=spacing, delay=delay, jumps=jumps)
        )

    def with_caveat(self, caveat: Caveat) -> "Verdict":
        return self._replace(finding=self.finding._replace(caveat=caveat))

    def as_guess(self) -> "Verdict":
        """The same times, which are likelier than an even stretch, with the prior's spread."""
        std = np.hypot(self.warp.std, self.prior.mean().std_at(self.warp.s))
        return self._replace(warp=self.warp._replace(std=std)).with_caveat("weak")

    def anywhere(self, caveat: Caveat) -> "Verdict":
        """The same times as a guess, with the spread of an offset that could be any."""
        spread = (self.prior.n + self.prior.m) / 4 / np.sqrt(3)
        return self._replace(warp=self.warp._replace(std=np.hypot(self.warp.std, spread))).with_caveat(caveat)


def descending(correlations: Array) -> tuple[float, ...]:
    return tuple(sorted(correlations.tolist(), reverse=True))
