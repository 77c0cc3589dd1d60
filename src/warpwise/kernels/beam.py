"""A beam of piecewise-linear warps that grow left to right, each learning its own regression as it goes.

The predictors stay on their own clock and only the target is warped. Every warp then sees the same predictors, so
one Kalman gain serves them all, and a warp carries nothing but its coefficients and its sums of squares.
"""

import numpy as np

from warpwise.kernels.jit import FAR, Array, inlined, kernel, lean
from warpwise.kernels.powers import log

PRIOR_POINTS = 3.0  # Sums of squares start as if from this many points of unit variance.


@inlined
def _whitened_errors(
    target: Array, start: int, speed: int, whitener: Array, predicted: Array, errors: Array, sums: Array
) -> None:
    """One channel over one segment: its errors, and added to sums their squares, its values and their squares."""
    for a in range(len(errors)):
        value = target[start + speed * (a + 1)]
        sums[1] += value
        sums[2] += value * value
        error = -predicted[a]
        for b in range(a + 1):
            error += whitener[a, b] * target[start + speed * (b + 1)]
        errors[a] = error
        sums[0] += error * error


@lean
def extend(
    target: Array, whitener: Array, predicted: Array, sums: Array, places: Array, speeds: Array, priors: Array,
    turns: Array, lookahead: Array, seen: float, weight: float, errors: Array, trial: Array,
    slots: Array, found: Array, scores: Array,
) -> int:  # fmt: skip
    """Try each warp at each allowed speed, keeping the best arrival at each (place, speed). Returns their number.

    target is (channels, places * points), predicted (warps, channels, points) and sums (warps, channels, 3).
    turns[a, b] is the log prior of speed b after a, and lookahead that of finishing from each place. `slots` maps an
    arrival to its row, and is all -1 before and after. A row of `found` is (parent, place, speed), and one of
    `scores` is (rank, prior).
    """
    channels, points, count = len(target), len(whitener), 0
    for warp in range(len(places)):
        for speed in range(turns.shape[1]):
            place, turn = places[warp] + speed, turns[speeds[warp], speed]
            if turn == -FAR or place >= len(lookahead) or lookahead[place] == -FAR:
                continue
            ratio = 1.0
            for c in range(channels):
                for k in range(3):
                    trial[k] = sums[warp, c, k]
                _whitened_errors(target[c], places[warp] * points, speed, whitener, predicted[warp, c], errors, trial)
                ratio *= (trial[2] - trial[1] ** 2 / (seen + 1.0) + PRIOR_POINTS) / (trial[0] + PRIOR_POINTS)
            prior = priors[warp] + turn
            rank = prior + lookahead[place] + 0.5 * weight * seen * log(ratio)
            slot = slots[place, speed]
            if slot < 0:
                slot = slots[place, speed] = count
                count += 1
            elif rank <= scores[slot, 0]:
                continue
            found[slot, 0], found[slot, 1], found[slot, 2] = warp, place, speed
            scores[slot, 0], scores[slot, 1] = rank, prior
    for slot in range(count):
        slots[found[slot, 1], found[slot, 2]] = -1
    return count


@kernel
def learn(
    target: Array, whitener: Array, gain: Array, predicted: Array, sums: Array, weights: Array, places: Array,
    kept: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """The sums and regression weights of the kept arrivals. gain is (points, predictors)."""
    channels, points, size = len(target), len(whitener), gain.shape[1]
    new_sums, new_weights = np.empty((len(kept), channels, 3)), np.empty((len(kept), channels, size))
    _learn(target, whitener, gain, predicted, sums, weights, places, kept, np.empty(points), new_sums, new_weights)
    return new_sums, new_weights


@lean
def _learn(
    target: Array, whitener: Array, gain: Array, predicted: Array, sums: Array, weights: Array, places: Array,
    kept: Array, errors: Array, new_sums: Array, new_weights: Array,
) -> None:  # fmt: skip
    points = len(whitener)
    for warp in range(len(kept)):
        parent, speed = kept[warp, 0], kept[warp, 2]
        for c in range(len(target)):
            own, row, old = new_sums[warp, c], new_weights[warp, c], weights[parent, c]
            for k in range(3):
                own[k] = sums[parent, c, k]
            _whitened_errors(target[c], places[parent] * points, speed, whitener, predicted[parent, c], errors, own)
            for f in range(len(row)):
                row[f] = old[f]
            for a in range(points):
                error, step = errors[a], gain[a]
                for f in range(len(row)):
                    row[f] += error * step[f]
