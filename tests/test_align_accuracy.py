"""How close `align` comes to known timings, and whether its error bars are neither too narrow nor too wide."""

from functools import partial

import numpy as np
import pytest
import replays

import warpwise as ww
from warpwise.datasets import camera_and_wrist, non_gaussian

PAIRS = 6


def measured(pairs, **options):
    """The median pair's mean miss, the share of true times inside the band, and the mean spread over the mean miss."""
    found = [ww.align(pair.x, pair.y, **options) for pair in pairs]
    assert all(alignment.reliable for alignment in found)
    misses = [np.abs(alignment.x_index - pair.x_index) for alignment, pair in zip(found, pairs)]
    spreads, every_miss = np.concatenate([alignment.x_index_std for alignment in found]), np.concatenate(misses)
    covered = np.mean(every_miss <= 2 * spreads + 1e-9)
    return np.median([miss.mean() for miss in misses]), covered, spreads.mean() / every_miss.mean()


@pytest.mark.parametrize(
    ("make", "most"),
    [(partial(non_gaussian, 0.6), 0.5), (partial(non_gaussian, 2.4), 1.8), (camera_and_wrist, 0.6)],
    ids=["light noise", "heavy noise", "camera and wrist"],
)
def test_generated_pairs(make, most):
    miss, covered, width = measured([make(seed=seed) for seed in range(PAIRS)])
    assert miss < most and covered > 0.85 and width < 3


@pytest.mark.parametrize(("make", "most"), [(replays.ankle_and_thigh, 3.1), (replays.ecg_and_pulse, 4.5)])
def test_real_pairs(data, make, most):
    pairs = [make(np.random.default_rng(seed), data) for seed in range(PAIRS)]
    miss, covered, width = measured(pairs, open_ends=False)
    assert miss < most and covered > 0.75 and width < 3


def test_the_delay_of_a_weakly_held_pulse_follows_the_data(data):
    x, y, truth = replays.ecg_and_pulse(np.random.default_rng(6), data)
    assert np.abs(ww.align(x, y, open_ends=False).x_index - truth).mean() < 8.5


def test_a_looser_relation_does_not_settle_a_stride_that_a_closer_one_leaves_open(data):
    rng = np.random.default_rng(7)
    x, y, _ = replays.ankle_and_thigh(rng, data)
    stop, late = int(rng.uniform(0.8, 0.95) * len(x)), int(rng.uniform(0.05, 0.2) * len(y))
    found = ww.align(x[:stop], y[late:])
    assert not found.reliable and "where a signal repeats" in found.describe()
