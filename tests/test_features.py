"""Artefacts get no weight, and orientations become angular velocity."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sessions import DAMAGE, FINE, Device, device, misses, smooth_noise, synced, world

from warpwise.core.parallel import Runner
from warpwise.features.prepared import Prepared


def prepared(values):
    return Prepared.of(values, np.isnan(values), Runner(1))


def test_wild_samples_and_zeros_are_missing_and_nothing_else(rng):
    values = 30 + smooth_noise(rng, 2000, 4, 2)
    values[0], values[700:702, 1], values[1200:1300] = -300, 900, 0
    expected = np.zeros(values.shape, bool)
    expected[0], expected[700:702, 1], expected[1200:1300] = True, True, True
    given = values.copy()
    assert np.array_equal(prepared(values).missing, expected) and np.array_equal(values, given)


def test_a_clap_a_trigger_and_a_rest_at_zero_are_signal(rng):
    clap, trigger = rng.normal(0, 0.01, 2000), np.zeros(2000)
    clap[500:560] += 9 * rng.normal(size=60) * np.exp(-np.arange(60) / 10)
    trigger[[300, 900]] = 5
    force = np.maximum(smooth_noise(rng, 2000, 30)[:, 0], 0)
    assert not any(prepared(series[:, None]).missing.any() for series in (clap, trigger, force))


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_both_moves_no_time(damage, rng):
    signal = world(rng, 70)
    clean = device(rng, signal, 0, 60, 100, noise=0.3), device(rng, signal, 6, 68, 64, 90, noise=0.3)
    devices = [one._replace(values=DAMAGE[damage](rng, one.values)) for one in clean]
    found = synced(*devices)
    assert found.reliable[1] and not found.jumps[1] and misses(found, devices, 1).max() < 0.005


@pytest.fixture(scope="module")
def body():
    """Its orientation at FINE Hz, and its angular velocity in its own frame."""
    velocity, poses = 3 * smooth_noise(np.random.default_rng(0), 40 * FINE, 30, 3), [Rotation.identity()]
    for turn in Rotation.from_rotvec((velocity[1:] + velocity[:-1]) / 2 / FINE):
        poses.append(poses[-1] * turn)
    return Rotation.concatenate(poses), velocity


SPELLINGS = {
    "a quaternion that flips its sign": lambda poses: poses.as_quat(canonical=True),
    "one with its scalar first, to three decimals": lambda poses: poses.as_quat()[:, [3, 0, 1, 2]].round(3),
    "a matrix beside a position": lambda poses: np.c_[poses.apply([1, 2, 0]), poses.as_matrix().reshape(-1, 9)],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("other", ["a gyroscope", "another pose"])
def test_an_orientation_is_placed_by_its_angular_velocity(body, spelling, other, rng):
    (poses, velocity), rows = body, np.arange(3 * FINE + 1, 39 * FINE, 4)
    camera = Device(SPELLINGS[spelling](poses[rows]), FINE / 4, rows / FINE)
    first = device(rng, velocity, 0, 36, 100)
    if other == "another pose":
        mounted = Rotation.from_rotvec([1, 2, 0]) * poses[: 36 * FINE : 2] * Rotation.from_rotvec([0, -1, 1])
        first = first._replace(values=mounted.as_quat())
    found = synced(first, camera)
    assert found.reliable[1] and misses(found, (first, camera), 1).max() < 0.002
    assert np.median(found.times_std[1]) < 0.02


@pytest.mark.parametrize("turn", [360, 2 * np.pi])
def test_an_angle_that_wraps_is_unwrapped(turn, rng):
    angle = turn * smooth_noise(rng, 3000, 100)
    assert np.allclose(np.diff(prepared(angle % turn).values, axis=0), np.diff(angle, axis=0))


def test_flags_and_a_signal_that_spans_a_turn_stay_as_they_are(rng):
    flags, wave = np.eye(4)[rng.integers(4, size=500)], 180 * np.sin(np.arange(500.0) / 9)
    for values in flags, wave[:, None], rng.uniform(0, 360, (500, 1)):
        assert np.array_equal(prepared(values).values, values)
