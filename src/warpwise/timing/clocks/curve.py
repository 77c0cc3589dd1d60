"""A clock's offset against time, from noisy measurements: a level between each two jumps, a drift, and its wander.

It is a Gaussian process. The sizes of the drift, the wander and the signals' own changing delay are chosen by their
marginal likelihood, under priors with heavy tails. All is in seconds.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.ndimage import median_filter

from warpwise.core.types import Array
from warpwise.timing.clocks.jumps import Cut
from warpwise.timing.clocks.pair import Hint
from warpwise.timing.judge.phase import REACH

# Standard deviations, each with its log prior. Crystals agree to about 100 ppm, but a stated rate may be plainly wrong,
# and bare arrays have none.
DRIFTS = {1.5e-4: 0.0, 3e-3: -4.0, 5e-2: -6.0, 1.0: -8.0}
WANDERS = {2e-6: 0.0, 2e-5: -1.0, 1e-4: -4.0, 1e-3: -12.0}  # of the drift, as the temperature changes it,
LASTING = {3000.0: 0.0, 500.0: -3.0}  # and for how many seconds.
ROUGH = 0.1  # Of the wander. This much is a random walk of the drift, so that nothing far off is sure.
# The delay between loosely related signals also changes, as a pulse's does. That is no clock's doing.
SWAYS, SWAY_MEMORY = (0.0, 0.3, 1.0), 1 / 8  # of the slack, and of the overlap
TAILS = 4  # degrees of freedom of the measurements
JUMP_ODDS = 0.05  # that a recording has one more jump, of about a given size
KNOTS = 257
NEIGHBOURS = 7  # measurements


class Measured(NamedTuple):
    times: Array
    offsets: Array
    variances: Array
    slack: float  # by which the signals' relation may shift them all alike
    loosened: Array | float = 0.0  # by which it may shift each one more, where it is looser than at its best


class Wander(NamedTuple):
    size: float
    seconds: float

    def covariance(self, times: Array, others: Array) -> Array:
        """Of the offsets, at times from the middle."""
        a, b = times / self.seconds, others / self.seconds
        near, far = np.minimum(np.abs(a), np.abs(b)), np.maximum(np.abs(a), np.abs(b))
        walk = (a * b > 0) * near**2 * (3 * far - near) / 6
        return (self.size * self.seconds) ** 2 * (np.exp(-np.square(a - b) / 2) + ROUGH**2 * walk)


STEADIEST = Wander(min(WANDERS), max(LASTING))


class Fit(NamedTuple):
    log_evidence: float
    wander: Wander
    sway: float
    factor: tuple[Array, bool]  # Cholesky's, of the covariance of the measurements
    levels: Array  # of each segment, and then the drift over the span
    spread: Array  # their covariance
    pulls: Array  # the residuals, times the inverse of that covariance


class Curve:
    """Every segment between two cuts must have a measurement."""

    def __init__(self, measured: Measured, cuts: list[Cut], hint: Hint) -> None:
        self.measured, self.cuts, self.hint = measured, cuts, hint
        times = measured.times
        self.middle = float(np.average(times, weights=1 / measured.variances))
        self.span = max(float(np.ptp(times)), measured.slack)
        self.design = self._design(times, self.segments(times))
        self._sway = measured.slack**2 * np.exp(-np.abs(times[:, None] - times) / (SWAY_MEMORY * self.span))
        self._wanders = {seconds: self._wandering(Wander(1, seconds), times[:, None], times) for seconds in LASTING}
        loosened = np.broadcast_to(measured.loosened, times.shape)  # The delay moves back when the relation does.
        self._loosening = np.outer(loosened, loosened) + np.minimum.outer(loosened, loosened) * loosened.max() / 8
        self.variances = measured.variances
        sizes = [Wander(*both) for both in product(WANDERS, LASTING)] if hint.wanders else [STEADIEST]
        self.fit = self._best(sizes, SWAYS[1:2])
        for choices in ([self.fit.wander], SWAYS[1:2]), (sizes, SWAYS):
            misses = np.square(self.variances * self.fit.pulls) / measured.variances
            self.variances = measured.variances * np.maximum((TAILS + misses) / (TAILS + 1), 1)
            self.fit = self._best(*choices)

    def segments(self, times: Array) -> Array:
        return np.searchsorted([cut.at for cut in self.cuts], times)

    def _design(self, times: Array, segments: Array) -> Array:
        return np.c_[np.eye(len(self.cuts) + 1)[segments], (times - self.middle) / self.span]

    def _wandering(self, wander: Wander, times: Array, others: Array) -> Array:
        return wander.covariance(times - self.middle, others - self.middle)

    def _best(self, wanders: list[Wander], sways: tuple[float, ...]) -> Fit:
        return max((self._fitted(*sizes) for sizes in product(wanders, sways)), key=lambda fit: fit.log_evidence)

    def _fitted(self, wander: Wander, sway: float) -> Fit:
        """At the likeliest size of drift."""
        covariance = wander.size**2 * self._wanders[wander.seconds] + sway**2 * self._sway + self._loosening
        covariance += np.diag(self.variances + 1e-13 * covariance.max())
        factor, offsets = cho_factor(covariance, check_finite=False), self.measured.offsets
        solved = cho_solve(factor, np.c_[self.design, offsets - offsets[0]], check_finite=False)
        gram, moments = self.design.T @ solved[:, :-1], self.design.T @ solved[:, -1]

        drifts, log_priors = np.array(list(DRIFTS.items())[0 if self.hint.crystals else -2 :]).T
        precisions = np.repeat(gram[None], len(drifts), axis=0)
        precisions[:, -1, -1] += (drifts * self.span) ** -2
        spreads = np.linalg.inv(precisions)
        levels = spreads @ moments
        pulls = solved[:, -1] - levels @ solved[:, :-1].T
        misfits = np.vecdot(offsets - offsets[0] - levels @ self.design.T, pulls)
        misfits += np.square(levels[:, -1] / drifts / self.span)
        room = np.linalg.slogdet(spreads)[1] / 2 - np.log(drifts) - np.log(factor[0].diagonal()).sum()
        evidence = room - misfits / 2 + log_priors + WANDERS[wander.size] + LASTING[wander.seconds]
        levels[:, :-1] += offsets[0]
        k = evidence.argmax()
        return Fit(evidence[k], wander, sway, factor, levels[k], spreads[k], pulls[k])

    def _shared(self, times: Array) -> Array:
        return self._wandering(self.fit.wander, times[:, None], self.measured.times)

    def smooth(self, times: Array) -> Array:
        """The times on x's clock if nothing jumped after the first segment."""
        knots = np.unique(times) if np.size(times) < 4 * KNOTS else np.linspace(np.min(times), np.max(times), KNOTS)
        offsets = (
            self._design(knots, np.zeros(len(knots), int)) @ self.fit.levels + self._shared(knots) @ self.fit.pulls
        )
        return times + np.interp(times, knots, offsets)

    def jumped(self, segments: Array) -> Array:
        return self.fit.levels[segments] - self.fit.levels[0]

    def __call__(self, times: Array) -> Array:
        return self.smooth(times) + self.jumped(self.segments(times))

    def std(self, times: Array, segments: Array) -> Array:
        solved, left = self._unexplained(times, segments)
        variances = self._wandering(self.fit.wander, times, times) - np.vecdot(solved, self._shared(times))
        return np.sqrt(np.maximum(variances + np.vecdot(left @ self.fit.spread, left), 0))

    def _unexplained(self, times: Array, segments: Array) -> tuple[Array, Array]:
        solved = cho_solve(self.fit.factor, self._shared(times).T).T
        return solved, self._design(times, segments) - solved @ self.design

    @property
    def room(self) -> tuple[float, float]:
        """The seconds by which the user's bound lets it move, earlier and later."""
        return self.hint.room(float(self(np.array(self.hint.at))))

    @property
    def ends(self) -> Array:
        return self.measured.times[0] + np.array([0, self.span])

    @property
    def wobble(self) -> float:
        """The root mean square of the residuals' running median."""
        times, offsets = self.measured.times, self.measured.offsets
        return float(np.std(median_filter(times + offsets - self(times), NEIGHBOURS, mode="mirror")))

    @property
    def drift_std(self) -> float:
        """Of the mean drift between the first measurement and the last."""
        solved, left = self._unexplained(self.ends, np.zeros(2, int))
        covariance = (
            self._wandering(self.fit.wander, self.ends[:, None], self.ends) - solved @ self._shared(self.ends).T
        )
        covariance += left @ self.fit.spread @ left.T
        return float(np.sqrt(max(covariance.trace() - 2 * covariance[0, 1], 0)) / self.span)

    def steps(self, stiff: bool = False) -> tuple[Array, Array]:
        """For one more jump before each measurement: its size, and that size's standard deviation."""
        fit = self._fitted(STEADIEST, SWAYS[1]) if stiff else self.fit
        steps = np.tri(len(fit.pulls))  # Column k is 1 from measurement k on.
        solved = cho_solve(fit.factor, steps)
        explained = self.design.T @ solved
        precisions = (steps * solved).sum(0) - (explained * (fit.spread @ explained)).sum(0)
        usable = (np.diff(self.segments(self.measured.times), prepend=-1) == 0) & (precisions > 0)
        variances = 1 / np.where(usable, precisions, 1e-100)
        return usable * variances * (steps.T @ fit.pulls), np.sqrt(variances)


def with_the_jumps_it_needs(curve: Curve, least: float) -> Curve:
    """The blocks decide between a drift and a step, unless the judge has confirmed one that no drift could make.

    No jump is smaller than `least`, by which the signals' delay may change.
    """

    def log_odds(jumping: Curve, k: int, without: Curve) -> float:
        size = abs(np.diff(jumping.fit.levels)[k])
        gain = jumping.fit.log_evidence - without.fit.log_evidence
        share = np.diff(times)[np.searchsorted(times, jumping.cuts[k].at) - 1] / curve.span
        return gain + np.log(JUMP_ODDS * share / size) if size > least else -np.inf

    times = curve.measured.times
    for k in np.flatnonzero(np.abs(np.diff(curve.fit.levels[:-1])) < REACH * least)[::-1].tolist():
        joined = Curve(curve.measured, curve.cuts[:k] + curve.cuts[k + 1 :], curve.hint)
        curve = curve if log_odds(curve, k, joined) > 0 else joined
    while len(curve.cuts) < len(times) / 4:
        sizes, stds = curve.steps(stiff=True)
        k = int(np.abs(sizes / stds).argmax())
        if abs(sizes[k]) < max(3 * stds[k], least / 2):
            break
        likely = np.flatnonzero(np.square(sizes / stds) > np.square(sizes[k] / stds[k]) - 10)
        earliest, latest = times[[max(likely[0] - 2, 0), min(likely[-1] + 1, len(times) - 1)]]
        cut = Cut(times[k - 1 : k + 1].mean(), earliest, latest, sizes[k] > 0)
        split = Curve(curve.measured, sorted([*curve.cuts, cut]), curve.hint)
        if log_odds(split, split.cuts.index(cut), curve) <= 0:
            break
        curve = split
    return curve
