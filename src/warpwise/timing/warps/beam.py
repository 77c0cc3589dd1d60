"""The search for where to start: a beam of warps, grown from one end, that learn the relation as they go."""

from functools import cache
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.cca import whitener
from warpwise.core.signals import evened, principal, time_scale
from warpwise.core.types import Array
from warpwise.kernels import beam as kernels
from warpwise.kernels.jit import FAR
from warpwise.timing.judge.verdict import FEWEST_BLOCKS
from warpwise.timing.warps.priors import LEAST_OVERLAP, Prior
from warpwise.timing.warps.warp import (
    LONGEST_PART,
    PARTS,
    SHORTEST_PART,
    SLOPES_IN_A_RECORDING,
    Warp,
    drift_variance,
    log_student,
)

WIDTH = 300  # warps kept
# With many starts, the beam is wider at first: by this many warps for each, up to a limit,
WARPS_A_START, WIDEST_OPENING = 30, 20_000
OPEN_SEGMENTS, NARROWING = 3, 0.8  # for this many segments, and then by this factor less with each.

TARGETS = 4  # principal components that are explained
SIGNAL = 6.0  # the prior's ratio of explained to unexplained variance
OBSERVATIONS_IN_A_SCALE = 0.8  # independent ones

# Segments.
SEGMENT_SCALES = 1.2  # Time scales. A shorter one shows no shape.
POINTS_IN_A_SCALE, POINTS_IN_A_SEGMENT = 2, (3, 8)

# Speeds, in cells crossed in one segment.
CELLS = 12  # the uniform speed
SLOWEST, FASTEST = 2, 3 * CELLS
LEAST_TURN, MOST_TURN = 3, 4  # A speed may change by the first number, or by one part in the second if that is more.
PERSISTENCE, USUAL_TURN = 0.95, 0.12  # of the log speed, and its usual change, from one segment to the next

# A look-ahead only steers the beam, so it is this many times looser than the prior, in variance,
LOOSE_LOOKAHEAD = 8
PIN_SLACK = 1 / 3  # and it lets a warp miss a pin by this share of a segment.


def beam_warp(prior: Prior, predictors: Array, target: Array, from_y: bool, backwards: bool) -> Warp | None:
    """The warp under which the predictors, of x or else of y, come to explain the other series' target best."""
    pins = prior.pins[:, ::-1] if from_y else prior.pins
    ends = np.array([len(predictors), len(target)]) - 1.0
    if backwards:
        predictors, target, pins = predictors[::-1], target[::-1], (ends - pins)[::-1]
    found = _Beam(predictors, evened(principal(target, TARGETS)), pins, prior).grown()
    if found is None:
        return None
    found = (ends - found)[::-1] if backwards else found
    return Warp.through(*(found[:, ::-1] if from_y else found).T)


class _Regression:
    """The Kalman filter of a Bayesian linear regression. Every warp sees the same predictors, so one serves all."""

    def __init__(self, size: int) -> None:
        self.covariance = np.eye(size)

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """The whitener of one segment's errors, and the gain from those to the coefficients."""
        white = whitener(np.eye(len(rows)) + rows @ self.covariance @ rows.T)
        gain = white @ rows @ self.covariance
        self.covariance -= gain.T @ gain
        return white, gain


class _Arrivals(NamedTuple):
    """The best way to reach each place at each speed."""

    moves: Array  # rows of (parent, place, speed)
    scores: Array  # log likelihood, log prior and look-ahead together
    log_priors: Array


class _Beam:
    """The predictors' clock is cut into equal segments, and each warp chooses how far the target moves in each."""

    def __init__(self, predictors: Array, target: Array, pins: Array, prior: Prior) -> None:
        self.pins, self.prior, self.end = pins, prior, len(target) - 1
        n, scale = len(predictors) - 1, time_scale(target)
        self.shorter = min(n, self.end)
        part = np.clip(self.shorter / PARTS, SEGMENT_SCALES * scale, LONGEST_PART * scale)
        segments = max(round(n / max(part, SHORTEST_PART)), FEWEST_BLOCKS)
        self.length = n / segments
        self.cell = self.length / CELLS
        self.points = int(np.clip(round(POINTS_IN_A_SCALE * self.length / scale), *POINTS_IN_A_SEGMENT))
        self.weight = min(1.0, OBSERVATIONS_IN_A_SCALE * self.length / self.points / scale)

        self.everywhere = np.arange(int(self.end / self.cell) + FASTEST + 1) * self.cell
        fine = np.arange(len(self.everywhere) * self.points) * self.cell / self.points
        self.table = np.ascontiguousarray(sample_at(target, fine).T)
        design = sample_at(predictors, np.arange(1, segments * self.points + 1) * self.length / self.points)
        self.design = np.c_[np.sqrt(SIGNAL) * design, np.ones(len(design))].reshape(segments, self.points, -1)
        self.turns = _log_transitions()
        self.slots = np.full((len(self.everywhere), FASTEST + 1), -1)

        latest = max(1, int((self.end - self.shorter * LEAST_OVERLAP) / self.cell))
        self.places = prior.starting_places(np.arange(0, latest, max(1, int(scale / POINTS_IN_A_SCALE / self.cell))))
        count = len(self.places)
        self.opening = min(WARPS_A_START * count, WIDEST_OPENING) if count > 1 else 0
        self.speeds, self.log_priors = np.full(count, len(self.turns) - 1), np.zeros(count)
        self.log_priors += prior.log_prior_of_overlap((self.end - self.places * self.cell) / self.shorter)
        self.sums = np.zeros((count, len(self.table), 3))
        self.coefficients = np.zeros((count, len(self.table), self.design.shape[2]))
        self.trail = [np.c_[self.places, self.places]]  # for each segment, every kept warp's parent and place

    def grown(self) -> Array | None:
        """The best whole warp, as rows of (time in the predictors, time in the target)."""
        regression, occam = _Regression(self.design.shape[2]), 0.0
        best: tuple[float, int, Array] | None = None
        for done, rows in enumerate(self.design, 1):
            white, gain = regression.observe(rows)
            occam -= self.weight * len(self.table) * np.log(white.diagonal()).sum()
            predicted = self.coefficients.reshape(-1, rows.shape[1]) @ (white @ rows).T
            predicted = predicted.reshape(len(self.places), -1, self.points)
            arrivals = self._extended(done, white, predicted)

            beyond = self.prior.past_the_end(arrivals.moves[:, 1] * self.cell, self.end, self.length)
            may_stop = self.prior.may_stop(done * self.length / self.shorter)
            if len(whole := np.flatnonzero((done == len(self.design)) | (beyond & may_stop))):
                winner = whole[arrivals.scores[whole].argmax()]
                if best is None or arrivals.scores[winner] - occam > best[0]:
                    best = arrivals.scores[winner] - occam, done, arrivals.moves[winner].copy()
            if not len(kept := self._pruned(done, arrivals, np.flatnonzero(~beyond))):
                break
            self._advance(arrivals, kept, white, gain, predicted)
        return None if best is None else self._traced(*best[1:])

    def _extended(self, done: int, white: Array, predicted: Array) -> _Arrivals:
        lookahead, near = np.zeros(len(self.everywhere)), slice(self.places.min(), self.places.max() + FASTEST + 1)
        lookahead[near] = self._lookahead(self.everywhere[near], done * self.length)
        room = min(self.slots.size, len(self.places) * (FASTEST + 1))
        moves, scores = np.empty((room, 3), np.int64), np.empty((room, 2))
        state = predicted, self.sums, self.places, self.speeds, self.log_priors
        scratch = np.empty(self.points), np.empty(3), self.slots
        seen = float(done * self.points)
        count = kernels.extend(
            self.table, white, *state, self.turns, lookahead, seen, self.weight, *scratch, moves, scores
        )
        return _Arrivals(moves[:count], scores[:count, 0], scores[:count, 1])

    def _lookahead(self, places: Array, time: float) -> Array:
        """The log prior of reaching the next pin from each place."""
        passed = self.pins[:, 0] < time - 1e-6
        if passed.all():
            return np.zeros(len(places))
        pin = self.pins[~passed][0]
        time_left, room = pin[0] - time, pin[1] - places
        drift = drift_variance(np.maximum(time_left + room, 0) / 2, self.shorter / SLOPES_IN_A_RECORDING)
        variance = LOOSE_LOOKAHEAD * drift + (self.length * PIN_SLACK) ** 2
        across = pin - self.pins[passed][-1] if passed.any() else np.ones(2)
        return -((room - across[1] / across[0] * time_left) ** 2) / (2 * variance)

    def _pruned(self, done: int, arrivals: _Arrivals, alive: Array) -> Array:
        width = WIDTH + int(self.opening * NARROWING ** max(done - OPEN_SEGMENTS, 0))
        return alive[np.argpartition(-arrivals.scores[alive], width)[:width]] if len(alive) > width else alive

    def _advance(self, arrivals: _Arrivals, kept: Array, white: Array, gain: Array, predicted: Array) -> None:
        moves = arrivals.moves[kept]
        state = self.sums, self.coefficients, self.places
        self.sums, self.coefficients = kernels.learn(self.table, white, gain, predicted, *state, moves)
        self.places, self.speeds, self.log_priors = moves[:, 1].copy(), moves[:, 2].copy(), arrivals.log_priors[kept]
        self.trail.append(moves[:, :2].astype(np.int32))

    def _traced(self, done: int, last_move: Array) -> Array:
        parent, place, _ = last_move
        visited = [place]
        for step in reversed(self.trail[:done]):
            parent, place = step[parent]
            visited.append(place)
        return np.c_[np.arange(done + 1) * self.length, np.array(visited[::-1]) * self.cell]


@cache
def _log_transitions() -> Array:
    """The log transition matrix of the speed. Its last row is the log prior of the first speed."""
    speeds = np.arange(FASTEST + 1)
    logs = np.log((speeds + 1) / (CELLS + 1))
    turns = log_student((logs - PERSISTENCE * logs[:, None]) / USUAL_TURN)
    turns[np.abs(speeds - speeds[:, None]) > np.maximum(LEAST_TURN, speeds[:, None] // MOST_TURN)] = -FAR
    turns[:, :SLOWEST] = -FAR
    steady = logs * np.sqrt(1 - PERSISTENCE**2) / USUAL_TURN  # in deviations of the speed in the long run
    first = np.where(np.abs(logs) < 1, -(steady**2) / 2, -FAR)
    return np.r_[turns, [first]]
