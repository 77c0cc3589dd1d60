"""The search for where to start: a beam of warps, grown from one end, that learn the relation as they go."""

import numpy as np

from warpwise.alignment.dependence.features import evened, principal, time_scale
from warpwise.alignment.dependence.warp import Frame, Warp, drift_variance
from warpwise.kernels import beam as kernels
from warpwise.kernels.jit import FAR
from warpwise.series import Array, sample_at

WIDTH = 300  # warps kept
CELLS = 12  # that a segment crosses at the uniform speed
TURN = 0.12  # the usual change of log speed from one segment to the next
SIGNAL = 6.0  # the prior's ratio of explained to unexplained variance
TARGETS = 4


def beam_warp(frame: Frame, predictors: Array, target: Array, from_y: bool, backwards: bool) -> Warp | None:
    """The warp under which the predictors, of x or else of y, come to explain the other series' target best."""
    pins = frame.pins[:, ::-1] if from_y else frame.pins
    ends = np.array([len(predictors), len(target)]) - 1.0
    if backwards:
        predictors, target, pins = predictors[::-1], target[::-1], (ends - pins)[::-1]
    found = _grow(predictors, evened(principal(target, TARGETS)), pins, frame)
    if found is None:
        return None
    found = (ends - found)[::-1] if backwards else found
    return Warp.through(*(found[:, ::-1] if from_y else found).T)


def _turns(rigid: bool) -> Array:
    """The log prior of each speed after each other. The last row is that of the first speed."""
    speeds = np.arange(3 * CELLS + 1)
    logs = np.log((speeds + 1) / (CELLS + 1))
    turns = -2.5 * np.log1p(((logs - 0.95 * logs[:, None]) / (TURN / (3 if rigid else 1))) ** 2 / 4)
    turns[np.abs(speeds - speeds[:, None]) > np.maximum(3, speeds[:, None] // 4)] = -FAR
    turns[:, :2] = -FAR
    return np.r_[turns, [np.where(np.abs(logs) < 0.95, -((logs / 0.4) ** 2) / 2, -FAR)]]


def _outlook(places: Array, time: float, pins: Array, slack: float, memory: float) -> Array:
    """The log prior of reaching the next pin from each place."""
    ahead = pins[pins[:, 0] >= time - 1e-6]
    if not len(ahead):
        return np.zeros(len(places))
    left, room = ahead[0, 0] - time, ahead[0, 1] - places
    variance = 8 * drift_variance(np.maximum(left + room, 0) / 2, memory) + slack**2
    before = pins[pins[:, 0] < time - 1e-6]
    speed = np.divide(*(ahead[0] - before[-1])[::-1]) if len(before) else 1.0  # Time has moved on since `before`.
    return -((room - speed * left) ** 2) / (2 * variance)


def _grow(predictors: Array, target: Array, pins: Array, frame: Frame) -> Array | None:
    n, m = len(predictors) - 1, len(target) - 1
    scale = time_scale(target)
    segments = max(4, round(n / np.clip(min(n, m) / 32, max(4, 1.2 * scale), max(4, 6 * scale))))
    length = n / segments
    cell, points = length / CELLS, int(np.clip(round(2 * length / scale), 3, 8))
    weight = min(1.0, 0.8 * length / points / scale)
    everywhere = np.arange(int(m / cell) + 3 * CELLS + 1) * cell
    table = np.ascontiguousarray(sample_at(target, np.arange(len(everywhere) * points) * cell / points).T)
    design = sample_at(predictors, np.arange(1, segments * points + 1) * length / points)
    design = np.c_[np.sqrt(SIGNAL) * design, np.ones(len(design))].reshape(segments, points, -1)
    turns, memory = _turns(frame.rigid), min(n, m) / 6

    starts = np.arange(0, max(1, int((m - min(n, m) / 5) / cell)), max(1, int(scale / 2 / cell)))
    places = starts if frame.open_ends else starts[:1]
    speeds, priors = np.full(len(places), len(turns) - 1), np.zeros(len(places))
    sums, weights = np.zeros((len(places), len(table), 3)), np.zeros((len(places), len(table), design.shape[2]))
    slots = np.full((len(everywhere), turns.shape[1]), -1)
    covariance, trail, cost = np.eye(design.shape[2]), [np.c_[places, places]], 0.0
    opening = min(12 * len(starts), 20_000) if frame.open_ends else 0
    best: tuple[float, int, Array] | None = None
    for k, rows in enumerate(design, 1):
        whitener = np.linalg.inv(np.linalg.cholesky(np.eye(points) + rows @ covariance @ rows.T))
        gain = whitener @ rows @ covariance
        covariance -= gain.T @ gain
        cost -= weight * len(table) * np.log(whitener.diagonal()).sum()
        predicted = (weights.reshape(-1, rows.shape[1]) @ (whitener @ rows).T).reshape(len(places), -1, points)
        outlook = np.zeros(len(everywhere))
        near = slice(places.min(), places.max() + turns.shape[1])
        outlook[near] = _outlook(everywhere[near], k * length, pins, length / 3, memory)
        room = min(slots.size, len(places) * turns.shape[1])
        found, scores = np.empty((room, 3), np.int64), np.empty((room, 2))
        state = predicted, sums, places, speeds, priors
        count = kernels.extend(
            table,
            whitener,
            *state,
            turns,
            outlook,
            float(k * points),
            weight,
            np.empty(points),
            np.empty(3),
            slots,
            found,
            scores,
        )
        found, ranks, priors = found[:count], scores[:count, 0], scores[:count, 1]
        beyond = found[:, 1] * cell > m + (0 if frame.open_ends else length / 2)
        finished = np.flatnonzero((k == segments) | (beyond & frame.open_ends & (k * length > min(n, m) / 5)))
        if len(finished):
            winner = finished[ranks[finished].argmax()]
            if best is None or ranks[winner] - cost > best[0]:
                best = ranks[winner] - cost, k, found[winner].copy()
        kept = np.flatnonzero(~beyond)
        if not len(kept):
            break
        if len(kept) > (width := WIDTH + int(opening * 0.7 ** max(k - 3, 0))):
            kept = kept[np.argpartition(-ranks[kept], width)[:width]]
        sums, weights = kernels.learn(table, whitener, gain, predicted, sums, weights, places, found[kept])
        places, speeds, priors = found[kept, 1], found[kept, 2], priors[kept]
        trail.append(found[kept, :2].astype(np.int32))
    if best is None:
        return None
    _, last, (parent, place, _) = best
    visited = [place]
    for step in reversed(trail[:last]):
        parent, place = step[parent]
        visited.append(place)
    return np.c_[np.arange(last + 1) * length, np.array(visited[::-1]) * cell]
