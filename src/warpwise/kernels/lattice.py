"""The posterior over warps: a forward-backward pass over (offset, change of offset) at knots.

A warp is an offset d at each mean time s, which pairs x at s + d with y at s - d. The lattice's cells are equal
steps either side of a reference warp, so it can be as fine or as wide as a stage needs at the same cost.
"""

import numpy as np

from warpwise.kernels.jit import Array, U, inlined, kernel, summing
from warpwise.kernels.powers import exp, log

PARTNERS = 96
MOST_LOG_RATIO = 12.0  # So few partners cannot show that a pairing is any rarer.
FLOOR = 1e-60  # No segment is impossible for its data alone, so no pass can underflow to nothing.
PAUSING, PAUSED = 0.8, 0.9  # slopes, where 1 is a full pause
PAUSE_DENSITY = 2.0  # of a slope after a jump, so that two jumps in five end in a pause
JUMP_DENSITY, JUMP_WIDTH = 0.55, 0.5  # The other slopes after a jump are a Cauchy distribution.
STUDENT_PEAK = 0.375  # the density at 0, with four degrees of freedom


@summing
def _gap(u: Array, v: Array, i: float, j: float) -> float:
    """The squared distance between u and v at fractional indices."""
    a, b = min(int(i), len(u) - 2), min(int(j), len(v) - 2)
    number = u.dtype.type
    f, g, total = number(i - a), number(j - b), number(0)
    for c in range(u.shape[1]):
        ua, vb = u[U(a), c], v[U(b), c]
        gap = ua + f * (u[U(a + 1), c] - ua) - vb - g * (v[U(b + 1), c] - vb)
        total += gap * gap
    return total


@inlined
def _between(values: Array, time: float) -> float:
    below = min(int(time), len(values) - 2)
    return values[U(below)] + (time - below) * (values[U(below + 1)] - values[U(below)])


@summing
def _mean_closeness(gaps: Array, power: float) -> float:
    total = 0.0
    for k in range(len(gaps)):
        total += exp(-power * log(1.0 + gaps[k]))
    return total / len(gaps)


@kernel
def chance_levels(u: Array, v: Array, folds: Array, i: Array, j: Array, window: float, power: float) -> Array:
    """The log of the mean closeness of u at each time i to partners spread over a window of v around j.

    u and v are (folds, time, components).
    """
    levels, gaps = np.empty(len(i)), np.empty(PARTNERS)
    last = v.shape[1] - 1.0
    window = min(window, last)
    for p in range(len(i)):
        own, other, first = u[folds[p]], v[folds[p]], min(max(j[p] - window / 2, 0.0), last - window)
        for k in range(PARTNERS):
            gaps[k] = _gap(own, other, min(max(i[p], 0.0), len(own) - 1.0), first + window * (k + 0.5) / PARTNERS)
        levels[p] = log(_mean_closeness(gaps, power) + 1e-100)
    return levels


@kernel
def log_ratios(
    u: Array, v: Array, folds: Array, s: Array, d: Array, shifts: Array, power: float, x_levels: Array,
    y_levels: Array, weight: float, stray: float,
) -> Array:  # fmt: skip
    """(points, cells): the tempered log density ratio of each pairing, and 0 where either series has ended.

    The levels are each sample's log closeness to a chance partner. A share `stray` of the pairings is no closer.
    """
    out, inside, level = np.empty((len(s), len(shifts))), np.empty(len(shifts)), np.empty(len(shifts))
    n, m = u.shape[1] - 1.0, v.shape[1] - 1.0
    for p in range(len(s)):
        own, other, row = u[folds[p]], v[folds[p]], out[p]
        for k in range(len(shifts)):
            i, j = s[p] + d[p] + shifts[k], s[p] - d[p] - shifts[k]
            inside[k] = weight * min(max(1.0 + min(i, j, n - i, m - j), 0.0), 1.0)
            i, j = min(max(i, 0.0), n), min(max(j, 0.0), m)
            row[k] = _gap(own, other, i, j)
            level[k] = (_between(x_levels, i) + _between(y_levels, j)) / 2
        for k in range(len(shifts)):
            row[k] = -power * log(1.0 + row[k]) - level[k]
        if stray:
            for k in range(len(shifts)):
                row[k] = log((1.0 - stray) * exp(min(row[k], MOST_LOG_RATIO)) + stray)
        for k in range(len(shifts)):
            row[k] *= inside[k]
    return out


@kernel
def segment_weights(ratios: Array, borders: Array, shares: Array, reach: int) -> tuple[Array, float]:
    """(segments, moves, cells): the likelihood of each straight move from each cell, and the log of their scale.

    Points borders[k] to borders[k + 1] lie in segment k, at the given shares of its length. Move m is m - reach cells.
    """
    segments, cells, scale = len(borders) - 1, ratios.shape[1], 0.0
    weights = np.zeros((segments, 2 * reach + 1, cells))
    for k in range(segments):
        top = -1e300
        for move in range(-reach, reach + 1):
            first, size = max(0, -move), cells - abs(move)
            row = weights[k, move + reach, first : first + size]
            for p in range(borders[k], borders[k + 1]):
                source = ratios[p, first + int(np.rint(shares[p] * move)) :]
                for cell in range(len(row)):
                    row[cell] += source[cell]
            for cell in range(len(row)):
                top = max(top, row[cell])
        for move in range(-reach, reach + 1):
            row = weights[k, move + reach, max(0, -move) : cells - max(0, move)]
            for cell in range(len(row)):
                row[cell] = exp(row[cell] - top) + FLOOR
        scale += top
    return weights, scale


@kernel
def transition_matrices(
    slopes: Array, allowed: Array, grains: Array, spread: float, usual: float, jumps: float
) -> Array:
    """(segments, moves before, moves after): the prior chance of each slope given the last.

    Slopes revert to 0 with standard deviation `usual`, by changes of Student's t with four degrees of freedom and
    scale `spread`; with chance `jumps` the new slope is any at all, and often a pause.
    grains are the slopes' steps.
    """
    segments, moves = slopes.shape
    transitions = np.empty((segments, moves, moves))
    for k in range(segments):
        scale = np.sqrt((spread if k else usual) ** 2 + grains[k] ** 2 / 6)
        memory = np.sqrt(max(1.0 - (spread / usual) ** 2, 0.0)) if k else 0.0
        after, permitted = slopes[k], allowed[k]
        for a in range(moves):
            before, row = slopes[k - 1, a], transitions[k, a]
            expected = before * (1.0 if k and abs(before) > PAUSING else memory)  # A pause tends to last.
            for b in range(moves):
                t = 1.0 / (1.0 + ((after[b] - expected) / scale) ** 2 / 4)
                sudden = PAUSE_DENSITY if abs(after[b]) > PAUSED else JUMP_DENSITY / (1 + (after[b] / JUMP_WIDTH) ** 2)
                gradual = (1 - jumps) * STUDENT_PEAK / scale * t * t * np.sqrt(t)
                row[b] = permitted[b] * grains[k] * (gradual + jumps * sudden)
    return transitions


@summing
def _normalise(values: Array) -> float:
    total = 1e-290
    for k in range(len(values)):
        total += values[k]
    for k in range(len(values)):
        values[k] = values[k] / total if values[k] > 1e-200 * total else 0.0
    return total


@kernel
def forward(weights: Array, transitions: Array, gates: Array) -> tuple[Array, float]:
    """(knots, moves, cells): the chance of arriving at each cell by each move, and the log of the total weight.

    gates (knots, cells) multiply in at each knot: they pin ends and anchors.
    """
    segments, moves, cells = weights.shape
    reach, alpha, total = moves // 2, np.zeros((segments + 1, moves, cells)), 0.0
    for cell in range(cells):
        alpha[0, reach, cell] = gates[0, cell]
    for k in range(segments):
        turned = np.dot(transitions[k].T, alpha[k])
        for m in range(moves):
            first, arrival, size = max(0, reach - m), max(0, m - reach), cells - abs(m - reach)
            row, gate = alpha[k + 1, m, arrival : arrival + size], gates[k + 1, arrival:]
            source, weight = turned[m, first:], weights[k, m, first:]
            for cell in range(len(row)):
                row[cell] = source[cell] * weight[cell] * gate[cell]
        total += np.log(_normalise(alpha[k + 1].reshape(-1)))
    return alpha, total


@kernel
def marginals(weights: Array, transitions: Array, gates: Array, alpha: Array) -> Array:
    """(knots, cells): the posterior chance of each cell, from the backward pass."""
    segments, moves, cells = weights.shape
    reach, beta, out = moves // 2, np.ones((moves, cells)), np.zeros((segments + 1, cells))
    for k in range(segments, -1, -1):
        for m in range(moves):
            for cell in range(cells):
                out[k, cell] += alpha[k, m, cell] * beta[m, cell]
        _normalise(out[k])
        if k:
            leaving = np.zeros((moves, cells))
            for m in range(moves):
                first, arrival, size = max(0, reach - m), max(0, m - reach), cells - abs(m - reach)
                row, weight = leaving[m, first : first + size], weights[k - 1, m, first:]
                source, gate = beta[m, arrival:], gates[k, arrival:]
                for cell in range(len(row)):
                    row[cell] = source[cell] * weight[cell] * gate[cell]
            beta = np.dot(transitions[k - 1], leaving)
            _normalise(beta.reshape(-1))
    return out
