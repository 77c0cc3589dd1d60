"""A clock's offset against time, from noisy measurements: a level between each two jumps, a drift, and its wander.

It is a Gaussian process. The sizes of the drift, the wander and the signals' own changing delay are chosen by their
marginal likelihood, under priors with heavy tails.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from warpwise.core.signals import TINY
from warpwise.core.types import Array

# Standard deviations, each with its log prior. Crystals agree to about 100 ppm, but a stated rate may be plainly wrong.
DRIFTS = {1.5e-4: 0.0, 2e-3: -4.0, 5e-2: -5.0}
# Of the drift, as the temperature changes it,
WANDERS = {1e-6: 0.0, 5e-6: -0.5, 2.5e-5: -1.0, 1e-4: -4.0, 5e-4: -12.0}
LASTING = {3000.0: 0.0, 12_000.0: 0.0, 750.0: -2.0, 150.0: -6.0}  # and for how many seconds.
ROUGH = 0.1  # Of the wander. This much is a random walk of the drift, so that nothing far off is sure.
# The delay between loosely related signals also changes, as a pulse's does. That is no clock's doing.
SWAYS = [(0.0, 1.0), (0.3, 1 / 4), (0.5, 1 / 20), (1.0, 1 / 4)]  # as shares of the slack, and of the overlap
CLOSEST = 25  # the percent of the measurements, of the closest relation, whose delay is taken for none
TAILS, REWEIGHTINGS = 4, 2
SHORTEST = 0.01  # seconds that a lone measurement is taken to span
AT_ONCE = 256  # times
LEVELLED = 1e-14  # A segment with no measurement keeps the level that it came with.


class Measured(NamedTuple):
    """Offsets in seconds, at times in seconds."""

    times: Array
    segments: Array
    offsets: Array
    variances: Array
    looseness: Array  # how far each one's own relation may have moved it, as a variance


class Wander(NamedTuple):
    size: float = 0.0
    seconds: float = 1.0

    @property
    def log_prior(self) -> float:
        return WANDERS[self.size] + LASTING[self.seconds] if self.size else 0.0

    def covariance(self, times: Array, others: Array) -> Array:
        """Of the offsets, at times from the middle."""
        if not self.size:
            return np.zeros((len(times), len(others)))
        a, b = times[:, None] / self.seconds, others[None] / self.seconds
        near, far = np.minimum(np.abs(a), np.abs(b)), np.maximum(np.abs(a), np.abs(b))
        walk = (a * b > 0) * near**2 * (3 * far - near) / 6
        return (self.size * self.seconds) ** 2 * (np.exp(-np.square(a - b) / 2) + ROUGH**2 * walk)


class Fit(NamedTuple):
    log_evidence: float
    wander: Wander
    delay: int  # which of the delays' covariances
    factor: tuple[Array, bool]  # Cholesky's, of the covariance of the measurements
    levels: Array  # of each segment, and then the drift over the span
    spread: Array  # their covariance
    pulls: Array  # the residuals, times the inverse of that covariance


class Curve:
    fit: Fit

    def __init__(self, measured: Measured, count: int, slack: float, like: "Curve | Wander | None" = None) -> None:
        """`count` is the number of segments, and `slack` how far the signals' own delay may be off.

        `like` fixes the wander, and a curve the kind of delay too.
        """
        self.measured, self.count = measured, count
        self.middle = float(np.average(measured.times, weights=1 / measured.variances))
        self.span = max(float(np.ptp(measured.times)), SHORTEST)
        self.ends = float(measured.times[0]), float(measured.times[0]) + self.span
        self.design = self._design(measured.times, measured.segments)
        self.variances, self.delays = measured.variances, self._delays(slack)
        if isinstance(like, Curve):
            wanders, delays = [like.fit.wander], [like.fit.delay]
        else:
            wanders = [Wander(), *(Wander(*own) for own in product(WANDERS, LASTING))] if like is None else [like]
            delays = list(range(len(self.delays)))
        self.fit = self._best(wanders, delays[-1:])
        for _ in range(REWEIGHTINGS):
            misses = np.square(self.variances * self.fit.pulls) / measured.variances
            self.variances = measured.variances * np.maximum((TAILS + misses) / (TAILS + 1), 1)
            self.fit = self._best([self.fit.wander], delays)
        self.fit = self._best(wanders, [self.fit.delay]) if len(wanders) > 1 else self.fit

    def _delays(self, slack: float) -> list[Array]:
        times, looseness = self.measured.times, self.measured.looseness
        apart = np.abs(np.subtract.outer(times, times)) / self.span
        sways = [(size * slack) ** 2 * np.exp(-apart / lasting) for size, lasting in SWAYS]
        # When a signal changes its shape, the relation loosens and the delay moves. It moves back when the shape does.
        loosened = (looseness - np.percentile(looseness, CLOSEST)).clip(0)
        moving = np.minimum.outer(loosened, loosened) / 4 + np.outer(loosened, loosened) * 4 / (looseness.max() + TINY)
        return [*sways, *(sway + moving for sway in sways)]

    def _design(self, times: Array, segments: Array) -> Array:
        return np.c_[np.eye(self.count)[segments], (times - self.middle) / self.span]

    def _best(self, wanders: list[Wander], delays: list[int]) -> Fit:
        fits = (fit for wander, delay in product(wanders, delays) for fit in self._fits(wander, delay))
        return max(fits, key=lambda fit: fit.log_evidence)

    def _fits(self, wander: Wander, delay: int) -> list[Fit]:
        """One for each size of drift."""
        times, offsets = self.measured.times - self.middle, self.measured.offsets
        covariance = wander.covariance(times, times) + self.delays[delay]
        covariance += np.diag(self.variances + 1e-13 * covariance.max())
        factor = cho_factor(covariance, check_finite=False)
        solved = cho_solve(factor, np.c_[self.design, offsets], check_finite=False)
        gram, moments = self.design.T @ solved[:, :-1], self.design.T @ solved[:, -1]
        fits = []
        for drift, log_prior in DRIFTS.items():
            prior = np.r_[np.full(self.count, LEVELLED * gram.max() + TINY), 1 / (drift * self.span) ** 2]
            spread = np.linalg.inv(gram + np.diag(prior))
            levels = spread @ moments
            pulls = solved[:, -1] - solved[:, :-1] @ levels
            misfit = (offsets - self.design @ levels) @ pulls + prior[-1] * levels[-1] ** 2
            room = np.linalg.slogdet(spread)[1] / 2 - np.log(drift) - np.log(factor[0].diagonal()).sum()
            evidence = room - misfit / 2 + log_prior + wander.log_prior
            fits.append(Fit(evidence, wander, delay, factor, levels, spread, pulls))
        return fits

    def _shared(self, times: Array) -> Array:
        return self.fit.wander.covariance(times - self.middle, self.measured.times - self.middle)

    def at(self, times: Array, segments: Array) -> Array:
        return self._design(times, segments) @ self.fit.levels + self._shared(times) @ self.fit.pulls

    @property
    def delay(self) -> Array:
        """The part of each measurement that is the signals' own."""
        return self.delays[self.fit.delay] @ self.fit.pulls

    def std(self, times: Array, segments: Array) -> Array:
        parts = np.array_split(np.arange(len(times)), len(times) // AT_ONCE + 1)
        return np.sqrt(np.concatenate([self._covariance(times[k], segments[k]).diagonal() for k in parts]).clip(0))

    def _covariance(self, times: Array, segments: Array) -> Array:
        shared = self._shared(times)
        solved = cho_solve(self.fit.factor, shared.T).T
        left = self._design(times, segments) - solved @ self.design
        own = self.fit.wander.covariance(times - self.middle, times - self.middle)
        return own - solved @ shared.T + left @ self.fit.spread @ left.T

    @property
    def drift_std(self) -> float:
        """Of the mean drift between the first measurement and the last."""
        covariance = self._covariance(np.array(self.ends), np.zeros(2, int))
        return float(np.sqrt(max(covariance.trace() - 2 * covariance[0, 1], 0)) / self.span)

    def likeliest_step(self) -> tuple[int, float]:
        """The measurement before which one more jump would explain most, and that jump in standard deviations."""
        steps = np.tri(len(self.fit.pulls))  # Column k is 1 from measurement k on.
        solved = cho_solve(self.fit.factor, steps)
        explained = self.design.T @ solved
        precisions = (steps * solved).sum(0) - (explained * (self.fit.spread @ explained)).sum(0)
        usable = (np.diff(self.measured.segments, prepend=-1) == 0) & (precisions > 0)
        sizes = np.abs(steps.T @ self.fit.pulls) / np.sqrt(np.where(usable, precisions, np.inf))
        return int(sizes.argmax()), float(sizes.max())
