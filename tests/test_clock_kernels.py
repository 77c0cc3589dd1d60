"""The kernels of the clock search and the judge, against slow and obvious twins."""

from itertools import product

import numpy as np
import pytest

from warpwise.core.filtering import SHARP, SMOOTH, filtered
from warpwise.core.parallel import Runner
from warpwise.kernels.filtering import TABLED
from warpwise.kernels.lags import best_lags, best_sums
from warpwise.kernels.rivals import best_sliding_sum, log_distances, stripe_sums
from warpwise.timing.clocks.scan import block_scores
from warpwise.timing.judge.rivals import QUIET
from warpwise.timing.judge.verdict import best_runs

STEP_PRICE, JUMP_PRICE = 0.3, 0.55


def worth(lags, scores, centres):
    moves = np.abs(np.diff(lags))
    prices = np.where(moves > 1, JUMP_PRICE, STEP_PRICE * moves)
    return scores[np.arange(len(scores)), lags - centres].sum() - prices.sum()


@pytest.mark.parametrize("seed", range(12))
def test_the_best_lags_are_the_best_of_every_path(seed):
    rng = np.random.default_rng(seed)
    blocks, cells = rng.integers(1, 6), rng.integers(1, 6)
    scores, centres = rng.normal(0.5, 0.6, (blocks, cells)).astype(np.float32), rng.integers(-2, 3, blocks)
    every = (centres + path for path in product(range(cells), repeat=blocks))
    found = best_lags(scores, centres, STEP_PRICE, JUMP_PRICE)
    assert worth(found, scores, centres) == pytest.approx(max(worth(one, scores, centres) for one in every), abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_the_best_sliding_sum_is_the_best_of_every_path(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=rng.integers(1, 6, 2)).astype(np.float32)
    rows = np.arange(len(scores))
    paths = [np.array(path) for path in product(range(scores.shape[1]), repeat=len(scores))]
    moves = [(path, np.abs(np.diff(path))) for path in paths]
    best = max(scores[rows, path].sum() - STEP_PRICE * move.sum() for path, move in moves if (move <= 1).all())
    assert best_sliding_sum(scores, STEP_PRICE) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_best_runs_are_the_best_of_every_choice(seed):
    rng = np.random.default_rng(seed)
    scores, price = rng.normal(0, 2, rng.integers(1, 9)), rng.uniform(0, 3)
    best = max(
        product((0, 1), repeat=len(scores)), key=lambda kept: scores @ kept - price * np.abs(np.diff(kept)).sum()
    )
    assert [k for start, stop in best_runs(scores, price) for k in range(start, stop)] == np.flatnonzero(best).tolist()


def test_the_best_sums_are_the_best_of_every_line(rng):
    scores, starts = rng.normal(size=(4, 30)).astype(np.float32), rng.integers(0, 11, (5, 4))
    sums = np.array([[scores[np.arange(4), line + place].sum() for place in range(20)] for line in starts])
    best, lines = best_sums(scores, starts, 20)
    assert np.allclose(best, sums.max(0), atol=1e-5) and np.array_equal(lines, sums.argmax(0))


@pytest.mark.parametrize("length", [50, 9000], ids=["one transform", "several"])
def test_block_scores_are_summed_squared_correlations(length, rng):
    short, long = (rng.normal(size=shape).astype(np.float32) for shape in ((40, 2), (length, 3)))
    size, starts = 12, np.array([0, 7, 28])
    found, padded = block_scores(short, long, starts, size), np.pad(long, ((size - 1, size - 1), (0, 0)))
    assert found.shape == (3, length + size - 1)
    for (k, start), place in product(enumerate(starts), [0, length + size - 2, *rng.integers(length, size=30)]):
        block, window = short[start : start + size], padded[place : place + size]
        energies = [np.square(part).sum() + QUIET * part.size for part in (block, window)]
        assert found[k, place] == pytest.approx(size * np.square(block.T @ window).sum() / np.prod(energies), abs=1e-3)


def test_stripe_sums_wrap_around_the_ends(rng):
    u, v = rng.normal(size=(2, 25)).astype(np.float32), rng.normal(size=(3, 6)).astype(np.float32)
    folds, starts, shifts = np.array([1, 0, 1]), np.array([-4, 8, 22]), np.array([0, -9, 30])
    products, energies = np.empty((2, 3, 3), np.float32)
    stripe_sums(np.c_[u, u[:, :6]], v, folds, starts, shifts, products, energies)
    for k, r in product(range(3), repeat=2):
        window = np.roll(u[folds[k]], -starts[k] - shifts[r])[:6]
        assert (products[k, r], energies[k, r]) == pytest.approx((window @ v[k], window @ window), abs=1e-4)


def test_log_distances_wrap_around_the_ends(rng):
    u, v = rng.normal(size=(2, 9, 3)).astype(np.float32), rng.normal(size=(4, 3)).astype(np.float32)
    folds, starts, found = np.array([0, 1, 1, 0]), np.array([-3, 0, 5, 8]), np.empty((4, 7), np.float32)
    log_distances(u, v, folds, starts, found)
    for k in range(4):
        others = np.roll(u[folds[k]], -starts[k], axis=0)[:7]
        assert found[k] == pytest.approx(np.log1p(np.square(others - v[k]).sum(1)), abs=1e-3)


@pytest.mark.parametrize("shape", [SMOOTH, SHARP], ids=["smooth", "sharp"])
@pytest.mark.parametrize("step", [1, 2.7, 40])
def test_filtering_is_a_weighted_mean_of_what_was_seen(shape, step, rng):
    values, missing = rng.normal(size=(200, 2)), rng.random((200, 2)) < 0.05
    times = np.r_[0, 199, rng.uniform(0, 199, 30)]
    weights = np.interp(np.abs(np.arange(200) - times[:, None]) / step * TABLED, np.arange(len(shape)), shape)
    seen = weights @ ~missing
    found = filtered(np.where(missing, np.nan, values), missing, times, step, shape, Runner(1))
    usable = seen > 0.3 * weights.sum(1, keepdims=True)
    assert np.allclose(found.values[usable], (weights @ (values * ~missing) / seen)[usable], atol=1e-3)
    assert np.allclose(found.seen, seen / weights.sum(1, keepdims=True), atol=1e-3)


def test_the_sharp_filter_keeps_what_the_new_steps_hold_and_nothing_else():
    k, times = np.arange(4000), np.arange(200, 3800, 7.3)
    slow, fast = (np.sin(2 * np.pi * cycles / 7.3 * k) for cycles in (0.25, 0.62))
    found = filtered(np.c_[slow, fast], None, times, 7.3, SHARP, Runner(1)).values
    assert np.abs(found[:, 0] - np.sin(2 * np.pi * 0.25 / 7.3 * times)).max() < 2e-3
    assert np.abs(found[:, 1]).max() < 2e-3
