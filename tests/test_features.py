"""What is made of a recording before it is compared with another."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation
from sessions import DAMAGE, FINE, Device, device, misses, smooth_noise, synced, world

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.core.gaps import Observed
from warpwise.core.parallel import Runner
from warpwise.datasets import varying_clock
from warpwise.features.descriptions import Features
from warpwise.features.pitch import at_one_loudness, likely_keys, may_be_pitches
from warpwise.features.prepared import Prepared, Sampled
from warpwise.features.prewhitened import Prewhitened
from warpwise.features.sound import frames_of, is_sound, semitones
from warpwise.features.views import View, denoised_alike, intensity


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


def test_the_first_swing_of_a_knock_is_no_spike(rng):
    knock = rng.normal(0, 0.01, 20_000)
    knock[500:506] += [9, -6, 4, -2, 1, -0.5]
    assert not prepared(knock[:, None]).missing.any()


def test_many_dropouts_do_not_hide_each_other(rng):
    values = 30 + smooth_noise(rng, 2000, 4)
    values[np.arange(2000) % 100 >= 90] = 0
    assert np.array_equal(prepared(values).missing, values == 0)


def test_a_mirror_image_is_no_rotation(body):
    matrices = body[0][:400].as_matrix()
    matrices[200:203] *= -1
    assert np.flatnonzero(prepared(matrices.reshape(-1, 9)).missing.any(1)).tolist() == [0, *range(199, 204), 399]


def test_one_sample_beyond_a_turn_shows_that_a_channel_is_no_angle():
    saw = np.arange(5000.0)[:, None] * 7 % 360
    saw[1] = 400
    assert np.array_equal(prepared(saw).values, saw)


def prewhitened(values, joins=None):
    return Prewhitened(Sampled(values, np.isnan(values)), joins)


def correlation(a, b):
    return abs(np.corrcoef(a.ravel(), b.ravel())[0, 1])


def test_prewhitening_tells_one_cycle_from_the_next(rng):
    rhythm = np.sin(np.pi * np.arange(4000)[:, None] / 10) + 0.1 * smooth_noise(rng, 4000, 1)
    linear = prewhitened(rhythm).linear
    assert correlation(rhythm[20:], rhythm[:-20]) > 0.95 and correlation(linear[20:], linear[:-20]) < 0.75


def test_slow_drift_is_left_to_a_coarser_level(rng):
    fast = smooth_noise(rng, 4000, 1)
    assert correlation(prewhitened(fast).linear[:-30], prewhitened(fast).linear[30:]) < 0.1
    assert gaussian_filter1d(prewhitened(fast).linear, 20, axis=0).std() < 0.03


def test_a_step_weighs_as_one_event_and_a_join_as_none(rng):
    values = smooth_noise(rng, 2000, 2)
    stepped, plain = values + 500 * (np.arange(2000) >= 1000)[:, None], prewhitened(values).linear
    assert correlation(prewhitened(stepped).linear, plain) > 0.9
    joined = prewhitened(stepped, np.array([1000])).linear
    assert np.allclose(joined, prewhitened(values, np.array([1000])).linear, atol=1e-3) and not joined[998:1002].any()


def test_a_small_movement_counts_beside_a_large_one_in_the_same_channels(rng):
    large, small = smooth_noise(rng, 2000, 2, 2).T
    mixed = prewhitened(np.c_[large + 0.05 * small, large - 0.05 * small])
    assert correlation(mixed.activity, prewhitened(np.c_[large, small]).activity) > 0.9


def test_the_sizes_do_not_depend_on_a_sign(rng):
    values = smooth_noise(rng, 2000, 3)
    flipped = values * np.where(np.arange(2000) < np.abs(values[900:1100]).argmin() + 900, 1, -1)[:, None]
    a, b = prewhitened(values), prewhitened(flipped)
    assert correlation(a.linear, b.linear) < 0.2 and a.features.shape[1] == 3
    assert min(correlation(a.features[:, k], b.features[:, k]) for k in (1, 2)) > 0.9


def test_the_loudness_of_what_was_filtered_out_is_a_feature(rng):
    swell = np.exp(smooth_noise(rng, 500, 2))
    still = Sampled(smooth_noise(rng, 500, 2), np.zeros((500, 1), bool), swell**2)
    assert correlation(Prewhitened(still).activity[:, -1], prewhitened(swell).linear) > 0.9


def test_each_channel_is_denoised_as_much_as_suits_it(rng):
    clean = np.c_[smooth_noise(rng, 2000, 20), smooth_noise(rng, 2000, 2)]
    denoised = denoised_alike([clean + rng.normal(size=clean.shape) * [0.5, 0.01]])[0]
    assert ((denoised - clean).std(0) < [0.15, 0.08]).all()


def test_a_relation_beneath_unrelated_drifts_is_found_in_the_fast_parts(rng):
    fast, truth = smooth_noise(rng, 1500, 2, 2), 1499 * varying_clock(rng, 1400, 0.1)
    x, y = fast, sample_at(fast, truth) @ [[1, 0, 1], [0, 1, -1]]
    x, y = (own + 4 * smooth_noise(rng, len(own), 40, own.shape[1]) for own in (x, y))
    found = ww.align(x, y, open_ends=False)
    assert found.reliable and "fast part" in found.relation and np.abs(found.x_index - truth).mean() < 1


def test_the_fast_part_is_turned_down_where_it_is_loud(rng):
    values = smooth_noise(rng, 2000, 2) * np.repeat([1, 5], 1000)[:, None]
    steady = View(values, "x").steadied(0.005).values
    assert steady[1100:].std() < 2.5 * steady[:900].std()


def test_only_a_buzz_whose_loudness_varies_has_an_intensity(rng):
    swell = np.exp(smooth_noise(rng, 8000, 200))
    buzz, slow = rng.normal(size=swell.shape), smooth_noise(rng, 8000, 8)
    assert [intensity(Observed(one), "x") is not None for one in (buzz * swell, buzz, slow * swell)] == [1, 0, 0]


def test_large_values_do_not_rule_the_products(rng):
    values = smooth_noise(rng, 2000, 3) ** 3
    quadratic = Features(values, 5).quadratic
    square, size = (np.linalg.lstsq(quadratic, one - one.mean())[1] / one.var() for one in (values**2, np.abs(values)))
    assert size < square


@pytest.mark.parametrize(("seconds", "hop", "chroma"), [(3, 0.01, False), (25, 0.02, True)])
def test_speech_gets_brief_frames_and_music_chroma(seconds, hop, chroma):
    t = np.arange(8000 * seconds) / 8000
    tone = ww.Recording(np.sin(2 * np.pi * 440 * t) * (t > 1) + 1e-4 * np.sin(9e4 * t**2), rate=8000)
    frames = frames_of(tone, [tone], Runner(1))[0]
    rises = np.split(frames, 2, axis=1)[1]
    assert len(frames) == seconds / hop + 1 and (len(semitones([tone])) > 2) == chroma
    assert abs(rises.sum(1)[:-5].argmax() - 1 / hop) <= 1 and rises[round(2 / hop)].max() < 0.1


def test_only_a_fast_wave_is_sound(rng):
    waves = smooth_noise(rng, 8000, 2), smooth_noise(rng, 8000, 100), smooth_noise(rng, 8000, 2, 9)
    assert [is_sound(ww.Recording(wave, rate=8000)) for wave in waves] == [True, False, False]
    assert not is_sound(ww.Recording(waves[0], rate=2000))


def test_only_twelve_or_a_keyboard_of_positive_channels_may_be_pitches(rng):
    tables = rng.random((50, 12)), rng.normal(size=(50, 12)), rng.random((50, 11))
    assert [may_be_pitches(table, np.isnan(table)) for table in tables] == [True, False, False]


def test_silence_is_not_turned_up(rng):
    frames = rng.random((50, 12)) * np.repeat([1, 1e-4], 25)[:, None]
    assert at_one_loudness(frames)[25:].max() < 0.05


def test_a_key_is_told_by_the_notes_and_not_by_the_timbre(rng):
    notes, timbres = rng.random(88) ** 4, 30 * np.sin(np.arange(88) * np.pi / 44 + [[0], [0.8]])
    assert likely_keys((notes + timbres[0])[None], (np.roll(notes, 3) + timbres[1])[None], None)[0] == -3
