"""The kernels of the clock search, against slow and obvious twins."""

from itertools import product

import numpy as np
import pytest

from warpwise.core.filtering import SHARP, SMOOTH, filtered
from warpwise.core.parallel import Runner
from warpwise.kernels.filtering import TABLED
from warpwise.kernels.lags import FAINT, best_lags

FLOOR, STEP_PRICE, JUMP_PRICE = 0.5, 0.3, 0.55


def worth(lags, scores, centres):
    own = scores[np.arange(len(scores)), lags - centres]
    moves = np.abs(np.diff(lags))
    prices = np.where(moves > 1, JUMP_PRICE, STEP_PRICE * moves)
    return np.maximum(own, FLOOR + FAINT * (own - FLOOR)).sum() - prices.sum()


@pytest.mark.parametrize("seed", range(12))
def test_the_best_lags_are_the_best_of_every_path(seed):
    rng = np.random.default_rng(seed)
    blocks, cells = rng.integers(1, 6), rng.integers(1, 6)
    scores, centres = rng.normal(0.5, 0.6, (blocks, cells)).astype(np.float32), rng.integers(-2, 3, blocks)
    every = (centres + path for path in product(range(cells), repeat=blocks))
    found = best_lags(scores, centres, FLOOR, STEP_PRICE, JUMP_PRICE)
    assert worth(found, scores, centres) == pytest.approx(max(worth(own, scores, centres) for own in every), abs=1e-5)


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
