"""What a search for warps comes to: a warp and a relation. It does not judge itself."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.types import Array
from warpwise.timing.judge.relation import information
from warpwise.timing.judge.verdict import Judgement
from warpwise.timing.judge.warps import FINER, POINTS_IN_A_SCALE, Claim, Paired, is_lopsided, judged_warp
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.relation import Relation, seen_along
from warpwise.timing.warps.warp import Warp

SAME_CHANNELS = "the same channels"


class Timing(NamedTuple):
    prior: Prior  # on the working clocks, as the warp is
    steps: Array  # samples of x and of y for each working sample
    warp: Warp

    def times(self) -> tuple[Array, Array]:
        """The warp's knots as samples of x and of y."""
        return (self.warp.s + self.warp.d) * self.steps[0], (self.warp.s - self.warp.d) * self.steps[1]

    def warp_at(self, steps: Array) -> Warp:
        """The warp on other working clocks."""
        i, j = self.times()
        return Warp.through(i / steps[0], j / steps[1])._replace(std=self.warp.std * (self.steps / steps).mean())

    def widened(self, std: Array | float) -> "Timing":
        return self._replace(warp=self.warp._replace(std=np.hypot(self.warp.std, std)))


class WarpProposal(NamedTuple):
    timing: Timing
    fitted: Warp  # along which the relation holds, which is the timing's but for a delay
    relate: Callable[[Warp], Relation]  # fits its kind of relation along any warp
    scale: float  # the time scale, in working samples
    words: str  # the relation, for a person
    log_bayes_factor: float  # against the series being unrelated, with the warp summed out
    share: float  # of that which counts, since a fit to the same data flatters it
    strength: float  # the largest correlation, held out
    pliant: bool  # whether the relation was learned, or holds between two single channels
    by_chance: float = 0.0  # the log Bayes factor that its search finds where there is nothing to find
    knot_spacing: float | None = None  # working samples
    delay: float = 0.0  # working samples by which y is behind
    linear: bool = True  # whether the relation is a linear one between values at one moment

    @property
    def merit(self) -> float:
        return self.share * self.log_bayes_factor

    @property
    def same_channels(self) -> bool:
        return self.words == SAME_CHANNELS

    def samples_at(self, s: Array) -> tuple[Array, Array]:
        """Of x and of y, at mean times on the working clocks."""
        return (s + self.fitted.at(s)) * self.timing.steps[0], (s - self.fitted.at(s)) * self.timing.steps[1]

    def information_along(self, i: Array, j: Array) -> float:
        """The nats a sample that its kind of relation finds along a rising curve of the series' own samples."""
        steps = self.timing.steps
        return float(information(self.relate(Warp.through(i / steps[0], j / steps[1])).correlations))

    def judged(self, pinned: bool, named_alike: bool = False) -> Judgement:
        """Its places are mean times on the working clocks."""
        relation, step = self.relate(self.fitted), max(self.scale / POINTS_IN_A_SCALE, 1)
        first, last = self.timing.prior.span(self.fitted)
        spans = np.ptp(self.samples_at(np.array([first, last])), axis=1) / self.timing.steps
        if last - first < 2 * step or is_lopsided(spans):
            return Judgement(-np.inf)
        every = np.linspace(first, last, round(last - first) + 1)
        price = relation.log_ratios(every, self.fitted.at(every), np.zeros(1)).sum() - self.log_bayes_factor
        claim = Claim(self.log_bayes_factor, self.by_chance, max(price, 0), self.share)
        found = judged_warp(self._paired(relation, np.arange(first, last, step)), claim, pinned, named_alike)
        stretches, weakest = (np.minimum(first + step * points, last) for points in (found.stretches, found.weakest))
        return found._replace(stretches=stretches, weakest=weakest)

    def _paired(self, relation: Relation, s: Array) -> Paired:
        """Beyond the overlap, x goes on at its own speed."""
        step, i, j = s[1] - s[0], s + self.fitted.at(s), s - self.fitted.at(s)
        before, after = np.arange(i[0] - step, 0, -step)[::-1], np.arange(i[-1] + step, relation.u.shape[1] - 1, step)
        x_times = (np.r_[before, i, after][:, None] + step * np.arange(FINER) / FINER).ravel()
        folds = np.searchsorted(relation.borders, s) % len(relation.u)
        u = np.array([sample_at(fold, x_times) for fold in relation.u], np.float32)
        v = np.array([sample_at(fold, j) for fold in relation.v], np.float32)[folds, np.arange(len(s))]
        weights = relation.weight * step * seen_along(relation.x_seen, relation.y_seen, i, j)
        scale, window = self.scale / step, relation.window / step
        channels = v.shape[1] // 2 if self.same_channels else v.shape[1]
        return Paired(u, v, folds, len(before), weights, relation.power, scale, window, channels, self.pliant)
