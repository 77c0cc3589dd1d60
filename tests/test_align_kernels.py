from itertools import product

import numpy as np
import pytest

from warpwise.kernels import beam, free, lattice, route
from warpwise.kernels.powers import log
from warpwise.timing.warps.route import Pairings


def test_the_fast_logarithm_is_accurate():
    values = np.geomspace(1e-200, 1e200, 999)
    assert [log(value) for value in values] == pytest.approx(np.log(values), abs=1e-8)


def test_forward_backward_equals_the_sum_over_every_warp(rng):
    segments, reach, cells, points = 3, 1, 4, 4
    ratios, shares = rng.normal(size=(segments * points, cells)), np.tile([0.1, 0.4, 0.6, 0.9], segments)
    chances, gates = rng.random((segments, 3, 3)), rng.random((segments + 1, cells))
    total, visits = 0, np.zeros((segments + 1, cells))
    for warp in map(np.array, product(range(cells), repeat=segments + 1)):
        moves = np.diff(warp)
        if np.abs(moves).max() <= reach:
            passed = np.rint(np.repeat(warp[:-1], points) + shares * np.repeat(moves, points)).astype(int)
            weight = np.exp(ratios[np.arange(len(ratios)), passed].sum()) * gates[range(segments + 1), warp].prod()
            weight *= chances[range(segments), np.r_[0, moves[:-1]] + reach, moves + reach].prod()
            total += weight
            visits[range(segments + 1), warp] += weight

    weights, scale = lattice.segment_weights(ratios, points * np.arange(segments + 1), shares, reach)
    alpha, log_total = lattice.forward(weights, chances, gates)
    assert log_total + scale == pytest.approx(np.log(total))
    assert lattice.marginals(weights, chances, gates, alpha) == pytest.approx(visits / total)


def test_log_ratios_compare_closeness_with_chance(rng):
    u, v = rng.normal(size=(2, 1, 20, 2))
    folds, s, d = np.zeros(1, np.int64), np.array([8.0]), np.array([1.0])
    levels = np.arange(20.0) - 12.5, 5.5 - np.arange(20.0)  # -3 and -1 at the pairing
    found = lattice.log_ratios(u, v, folds, s, d, np.array([0.5, 30.0]), 3.0, *levels, 0.25, 0.0)
    gap = np.square(u[0, 9:11].mean(0) - v[0, 6:8].mean(0)).sum()
    assert found[0] == pytest.approx([0.25 * (2 - 3 * np.log1p(gap)), 0])
    strayed = lattice.log_ratios(u, v, folds, s, d, np.array([0.5]), 3.0, *levels, 0.25, 0.1)
    assert strayed[0] == pytest.approx(0.25 * np.log(0.9 * np.exp(2) * (1 + gap) ** -3 + 0.1))
    partners = (np.arange(lattice.PARTNERS) + 0.5) * 19 / lattice.PARTNERS
    gaps = sum((np.interp(partners, range(20), v[0, :, c]) - u[0, 8, c]) ** 2 for c in range(2))
    assert lattice.chance_levels(u, v, folds, s, s, 99.0, 3.0) == pytest.approx(np.log(np.mean((1 + gaps) ** -3)))


def test_the_free_pass_equals_a_plain_hidden_markov_model(rng):
    steps, speeds, cells = 7, 4, 9
    likelihoods, transitions = rng.random((steps, 2, cells), np.float32), rng.random((speeds, speeds), np.float32)
    slides, moves, shares = rng.integers(-2, 3, steps), np.array([-2, -1, 0, 2]), np.float32([0, 0.3, 0.8, 0])
    emitted = likelihoods[:, [1, 0, 0, 1]].reshape(steps, -1).astype(float)

    def matrix(step):
        shifts = [
            (1 - f) * np.eye(cells, k=k) + f * np.eye(cells, k=k + 1) for k, f in zip(moves - slides[step], shares)
        ]
        return np.block([[transitions[a, b] * shifts[b] for b in range(speeds)] for a in range(speeds)])

    ahead, behind = [emitted[0]], [np.ones(speeds * cells)]
    for step in range(1, steps):
        ahead.append(ahead[-1] @ matrix(step) * emitted[step])
        behind.insert(0, matrix(steps - step) @ (emitted[steps - step] * behind[0]))
    visits = (np.array(ahead) * behind).reshape(steps, speeds, cells).sum(1)

    alpha, model = np.ones((steps, speeds, cells), np.float32), (likelihoods, slides, moves, shares, transitions)
    assert free.forward(*model, alpha) == pytest.approx(np.log(ahead[-1].sum()), abs=1e-4)
    found = free.marginals(*model, alpha)
    assert found / found.sum(1, keepdims=True) == pytest.approx(visits / visits.sum(1, keepdims=True), abs=1e-5)


def test_a_step_of_the_beam_is_a_step_of_ridge_regression(rng):
    points, speed = 5, 2
    design, target = rng.normal(size=(points, 3)), rng.normal(size=(1, 40))
    seen = target[0, speed * np.arange(1, points + 1)]
    covariance = np.eye(points) + design @ design.T
    whitener = np.linalg.inv(np.linalg.cholesky(covariance))
    state = np.zeros((1, 1, points)), np.zeros((1, 1, 3))
    places, kept = np.zeros(1, np.int64), np.array([[0, speed, speed]])

    sums, weights = beam.learn(target, whitener, whitener @ design, *state, np.zeros((1, 1, 3)), places, kept)
    assert weights.ravel() == pytest.approx(np.linalg.solve(design.T @ design + np.eye(3), design.T @ seen))
    errors = seen @ np.linalg.solve(covariance, seen)
    assert sums.ravel() == pytest.approx([errors, seen.sum(), seen @ seen])

    turns, found, scores = np.array([[-1e300, -1e300, -0.5]]), np.empty((3, 3), np.int64), np.empty((3, 2))
    room = np.empty(points), np.empty(3), np.full((8, 3), -1), found, scores
    assert beam.extend(target, whitener, *state, places, places, np.zeros(1), turns, np.zeros(8), 5.0, 1.0, *room) == 1
    plain = seen @ seen - seen.sum() ** 2 / 6
    assert scores[0, 0] == pytest.approx(-0.5 + 2.5 * np.log((plain + 3) / (errors + 3)))


def plain_route_total(scores, rows, columns, side, free, skip, back):
    totals = {}
    for (r, c), score in np.ndenumerate(scores):
        alone = min(score, route.PAUSED_SHARE * score) / 2 - side
        ways = [totals.get((r - 1, c - 1), -np.inf) + score]
        ways += [
            totals.get((r - 1, c), -np.inf) + rows[r] * alone,
            totals.get((r, c - 1), -np.inf) + columns[c] * alone,
        ]
        ways += [total - skip + score for (i, j), total in totals.items() if i < r and (back or j < c)]
        totals[r, c] = max(ways + [score] * (r * c == 0 and (free or r + c == 0)))
    n, m = scores.shape
    return max(total for (r, c), total in totals.items() if (r == n - 1) + (c == m - 1) >= 2 - free)


@pytest.mark.parametrize("free", [False, True])
@pytest.mark.parametrize(("skip", "back"), [(1e9, False), (1.5, False), (1.5, True)])
def test_the_best_route_equals_the_plain_recurrence(free, skip, back, rng):
    for _ in range(20):
        scores = rng.normal(0.3, 1.5, rng.integers(2, 12, 2)).astype(np.float32)
        weights = tuple(rng.random(length) for length in scores.shape)
        pairings = Pairings(scores, weights, (), np.ones(2))
        pieces = pairings.pieces(free, 0.4, skip, back)
        total = sum(pairings.gains(piece, 0.4).sum() for piece in pieces) - skip * (len(pieces) - 1)
        assert total == pytest.approx(plain_route_total(scores, *weights, 0.4, free, skip, back), abs=1e-4)
