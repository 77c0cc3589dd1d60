"""Smooth timings, and a gain and a level that change slowly, for all trials against one shape.

The soft alignments give the start. Gauss-Newton steps then alternate with refitting the shape. How much pace, gain and
level may change is learned from the trials, by MacKay's rule: the summed squares over the degrees of freedom they used.
"""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.parallel import blocks_of
from warpwise.core.progress import stop_if_abandoned
from warpwise.core.signals import TINY, time_scale
from warpwise.core.types import Array
from warpwise.kernels.timing import ORDERS, fit_along
from warpwise.separation.newton import Along, Step, step_of
from warpwise.separation.smoothing import best_width, curve_through

ROUNDS, SETTLED = 30, 0.003  # The timings have settled when most knots move by less than this many time scales.
WIDTH_ROUNDS = (0, 2)  # at which the shape's smoothing is chosen
KNOT_SPACING, LEAST_SPACING = 1 / 3, 1.5  # time scales, and samples
LONGEST_MOVE = 0.7  # Time scales. A slope says nothing of what lies further off.
LEAST_VARIANCE = 1e-6  # Of the shape's. Interpolation alone leaves as much.
LASTING_SCALES = 3.0  # for which a difference of shape lasts
LASTING_LAG = 2  # samples, at which noise no longer goes with itself
# Of the next order's variance. Without it, trials that differ in size leave ever less, and are warped ever more wildly.
SURELY_UNFITTED = 0.04
CALMING = 8  # From this round on, moves are halved, since a knot at a sharp edge may swing about it.
SIZING = 2  # rounds in which what lasts is still a size that has not been fitted
MOST_LOOSE = 3.0  # Times the usual variance. A trial that counted for less would never leave a poor timing.
RETRIED = 2.0  # times the usual variance, from which a trial is also tried from a steady pace
TAILS = 4  # degrees of freedom of a change of pace, so that a pause stays sharp
LIKE_THE_OTHERS = 6  # degrees of freedom that the others' unsteadiness counts for, beside a trial's own
LEAST_TURN = 1e-4  # The standard deviation of the change of pace over the whole length.
# Standard deviations of gain and level, in the shape's: as a whole, of their slow changes at first, and at the least.
WHOLE_SIZE, FIRST_CHANGE, LEAST_CHANGE = 0.5, 0.15, 0.01
CELLS_A_STEP = 4e6  # of the trials' normal equations, that are held at once


class Model(NamedTuple):
    """What the trials have in common."""

    shape: Array
    turn_variance: float  # of the change of pace from one knot to the next
    size_variances: Array  # (channels, 2 * ORDERS)
    knots: int
    scale: float  # the shape's time scale
    residual_variance: float = np.inf  # the usual trial's


class Timings:
    """Of some trials, which are mixed to about unit size."""

    def __init__(
        self, series: list[Array], seen: list[Array], first: list[Array], model: Model, variance: float | None
    ) -> None:
        """`first` has the index in each series of each sample of the shape. `variance` fixes the residuals' own."""
        self.model, self.variance, self.length = model, variance, len(model.shape)
        self.values, self.seen = np.vstack(series), np.vstack(seen)
        self.lengths = np.array([len(own) for own in series])
        self.starts = np.r_[0, self.lengths.cumsum()]
        self.even = np.linspace(0, self.length - 1, model.knots)
        shares, samples = np.linspace(0, 1, model.knots), np.arange(self.length)
        self.knots = np.array([np.interp(shares * (n - 1), own, samples) for n, own in zip(self.lengths, first)])
        self.knots[:, [0, -1]] = self.even[[0, -1]]
        self.sizes = np.zeros((len(series), *model.size_variances.shape))
        self.turn_variances = np.full(len(series), model.turn_variance)
        self.turn_weights = np.ones((len(series), model.knots - 2))

    @classmethod
    def starting(
        cls, series: list[Array], seen: list[Array], first: list[Array], shape: Array, variance: float | None
    ) -> "Timings":
        scale = float(np.clip(time_scale(shape), 1, max(len(shape) / 6, 1)))
        knots = max(round((len(shape) - 1) / max(KNOT_SPACING * scale, LEAST_SPACING)) + 1, 4)
        sizes = np.tile(np.r_[WHOLE_SIZE, [FIRST_CHANGE] * (ORDERS - 1)] ** 2, (shape.shape[1], 2))
        own = cls(series, seen, first, Model(shape, 0.0, sizes, knots, scale), variance)
        # The first timings are rough from sample to sample, so their turns are judged over a few time scales.
        apart = int(np.clip(2 * scale / own.even[1], 1, (knots - 1) // 2))
        turns = own.knots[:, 2 * apart :] - 2 * own.knots[:, apart:-apart] + own.knots[:, : -2 * apart]
        own.turn_variances[:] = 1.5 * np.square(turns).mean() / apart**3 + own._least_turn_variance
        own.model = own.model._replace(turn_variance=float(own.turn_variances[0]))
        return own

    def settle(self, band: int | None, learning: bool) -> bool:
        """With `learning`, the model follows the trials. Says whether the timings came to rest."""
        width = 0.0
        for done in range(ROUNDS):
            stop_if_abandoned()
            before, step = self.knots, self._step(self._along(), done >= SIZING, learning)
            self._move(step, band, 1.0 if done < CALMING else 0.5)
            self._weigh_turns(step, learning)
            if learning:
                self._weigh_sizes(step)
                self._centre()
                width = self._refit_shape(None if done in WIDTH_ROUNDS else width)
            if done > max(WIDTH_ROUNDS) and np.median(np.abs(self.knots - before)) < SETTLED * self.model.scale:
                return True
        return False

    def retry(self, band: int | None) -> bool:
        """A start may have matched the wrong peak. Says whether a steady pace led any trial to a better fit."""
        before = self._residual_variances(self._along().residuals)
        poor = np.flatnonzero(before > RETRIED * self.model.residual_variance)
        if not len(poor):
            return False
        rows = [slice(self.starts[k], self.starts[k + 1]) for k in poor]
        steady = [np.linspace(0, self.lengths[k] - 1, self.length) for k in poor]
        other = Timings([self.values[own] for own in rows], [self.seen[own] for own in rows], steady, self.model, None)
        other.settle(band, learning=False)
        better = RETRIED * other._residual_variances(other._along().residuals) < before[poor]
        for name in ("knots", "sizes", "turn_variances", "turn_weights"):
            getattr(self, name)[poor[better]] = getattr(other, name)[better]
        return bool(better.any())

    def times(self) -> Array:
        """(trials, length): the index in each trial of each sample of the shape."""
        shares, samples = np.linspace(0, 1, self.model.knots), np.arange(self.length)
        return np.array([np.interp(samples, own, shares) for own in self.knots]) * (self.lengths[:, None] - 1)

    def times_std(self) -> Array:
        along = self._along()
        variances = self._solved(along, self._unfitted_variances(along)).knot_variances
        samples, spread = np.arange(self.length), np.sqrt(variances.clip(0))
        found = []
        for knots, std, length in zip(self.knots, spread, self.lengths):
            own, reach = np.linspace(0, length - 1, len(knots)), np.interp(samples, knots, std)
            found.append((np.interp(samples + reach, knots, own) - np.interp(samples - reach, knots, own)) / 2)
        return np.array(found)

    def _unfitted_variances(self, along: Along) -> Array:
        """Each trial's differences of shape, with those that its timing has taken up and that leave no residual.

        The fit has used up some of the independent differences, and all of the next order.
        """
        variances = self._residual_variances(along.residuals)
        if self.variance is not None:
            return variances
        step, lasts = self._solved(along, variances), LASTING_SCALES * self.model.scale
        noise = self._residual_variances(along.residuals, sized=False)
        used = self._turn_freedom(step) + (1 - step.size_variances / self.model.size_variances).clip(0).sum((1, 2))
        independent = self.lengths * self.values.shape[1] / lasts
        return noise + (variances - noise) * (1 + used / independent) + self._next_order()

    def _next_order(self) -> float:
        """The long-run variance that gain and level have beyond the orders that are fitted, if it is like the last's.

        It passes for timing where the shape changes as slowly.
        """
        last_order = np.square(self.sizes[..., ORDERS - 1 :: ORDERS]).sum(2).mean() / (2 * ORDERS - 1)
        as_slow = min(np.pi * ORDERS * self.model.scale / self.length, 1)
        return float(last_order * as_slow**4 * LASTING_SCALES * self.model.scale)

    def _turn_freedom(self, step: Step) -> Array:
        return (1 - step.turn_variances * self.turn_weights / self.turn_variances[:, None]).clip(0).sum(1)

    @property
    def _least_turn_variance(self) -> float:
        return float((LEAST_TURN * self.even[1]) ** 2 / self.model.knots)

    def _along(self) -> Along:
        return Along(*fit_along(self.values, self.starts, self.knots, self.sizes, self.model.shape))

    def _residual_variances(self, residuals: Array, sized: bool = True) -> Array:
        """Each trial's, in the long run: a difference of shape that lasts for many samples counts as one."""
        if self.variance is not None:
            return np.full(len(self.knots), self.variance)
        residuals, counts = residuals * self.seen, np.add.reduceat(self.seen.sum(1), self.starts[:-1]) + TINY
        later = np.pad(residuals[LASTING_LAG:], ((0, LASTING_LAG), (0, 0)))
        brief, lasting = (
            np.add.reduceat(np.vecdot(residuals, own), self.starts[:-1]) / counts for own in (residuals, later)
        )
        by_chance = brief / np.sqrt(counts)
        lasting = (lasting - by_chance).clip(0) * LASTING_SCALES * self.model.scale
        return np.maximum(brief + sized * (lasting + SURELY_UNFITTED * self._next_order()), LEAST_VARIANCE)

    def _step(self, along: Along, sized: bool, learning: bool) -> Step:
        variances = self._residual_variances(along.residuals, sized)
        if learning:
            self.model = self.model._replace(residual_variance=float(np.median(variances)))
        if self.variance is None:
            variances = np.minimum(variances, MOST_LOOSE * self.model.residual_variance)
        return self._solved(along, variances)

    def _solved(self, along: Along, variances: Array) -> Step:
        weights = self.seen / variances.repeat(self.lengths)[:, None]
        precisions, steps = self.turn_weights / self.turn_variances[:, None], []
        for part in blocks_of(len(self.knots), 1, CELLS_A_STEP / self.model.knots / self.model.size_variances.size):
            starts = self.starts[part.start : part.stop + 1]
            trials = self.knots[part], self.sizes[part], precisions[part]
            steps.append(step_of(starts, along, weights, self.model.shape, *trials, 1 / self.model.size_variances))
        return Step(*map(np.concatenate, zip(*steps)))

    def _move(self, step: Step, band: int | None, share: float) -> None:
        longest = LONGEST_MOVE * self.model.scale
        self.sizes = self.sizes + share * step.sizes
        knots = (self.knots + share * step.knots.clip(-longest, longest)).clip(0, self.length - 1)
        if band is not None:  # It counts samples of the shorter series.
            reach = band * np.maximum(self.length / self.lengths, 1)[:, None]
            knots = knots.clip(self.even - reach, self.even + reach)
        rising = (np.maximum.accumulate(knots, axis=1) + np.minimum.accumulate(knots[:, ::-1], axis=1)[:, ::-1]) / 2
        self.knots = rising + 1e-9 * (self.even - rising)

    def _weigh_turns(self, step: Step, learning: bool) -> None:
        squares = np.square(np.diff(self.knots, 2))
        freedom = self._turn_freedom(step)
        sums = (self.turn_weights * squares).sum(1)
        if learning:
            usual = np.median(sums / (freedom + TINY)) + self._least_turn_variance
            self.model = self.model._replace(turn_variance=float(usual))
        self.turn_variances = (sums + LIKE_THE_OTHERS * self.model.turn_variance) / (freedom + LIKE_THE_OTHERS)
        self.turn_weights = (TAILS + 1) / (TAILS + (squares + step.turn_variances) / self.turn_variances[:, None])

    def _weigh_sizes(self, step: Step) -> None:
        freedom = (1 - step.size_variances / self.model.size_variances).clip(0).sum(0)
        variances = (np.square(self.sizes).sum(0) + LEAST_CHANGE**2) / (freedom + 1)
        variances[:, ::ORDERS] = WHOLE_SIZE**2
        self.model = self.model._replace(size_variances=variances)

    def _centre(self) -> None:
        """So that the shape runs at the trials' mean pace."""
        mean = self.times().mean(0)
        places, samples = mean / mean[-1] * (self.length - 1), np.arange(self.length)
        self.knots = sample_at(places, self.knots)
        self.model = self.model._replace(shape=sample_at(self.model.shape, np.interp(samples, places, samples)))

    def _refit_shape(self, width: float | None) -> float:
        places, gains, residuals = self._along()
        gains = np.where(np.abs(gains) < TINY, TINY, gains)
        values, weights = sample_at(self.model.shape, places) + residuals / gains, self.seen * gains**2
        if width is None:
            odd = np.arange(len(self.knots)).repeat(self.lengths) % 2 == 1
            width = best_width(places, values, weights, odd, self.length)
        self.model = self.model._replace(shape=curve_through(places, values, weights, self.length, width))
        return width
