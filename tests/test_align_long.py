"""`align` on long recordings and on sound."""

import numpy as np
import pytest
import soundfile
from sessions import device, smooth_noise, world

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import varying_clock

RATE = 8000


def test_long_recordings_on_two_clocks_are_followed_across_lost_packets(rng):
    signal = world(rng, 1300, 1)
    x, y = device(rng, signal, 0, 1200, 100), device(rng, signal, 30, 1190, 100, 70, order=1).without(50_000, 100)
    found = ww.align(x.recording, y.recording)
    assert found.reliable and not found.rigid and "lost" in found.describe()
    assert np.percentile(np.abs(found.x_index - 100 * y.true), 99.9) < 0.3


@pytest.mark.parametrize("same", [True, False])
def test_a_long_warp_is_found_coarse_to_fine(same, rng, monkeypatch):
    for name, samples in (("warps.pieces.COARSEST", 1500), ("warps.pieces.PIECE", 2000)):
        monkeypatch.setattr(f"warpwise.timing.{name}", samples)
    x = smooth_noise(rng, 12_000, 4, 2) + smooth_noise(rng, 12_000, 40, 2)
    truth = 600 + 11_000 * varying_clock(rng, 10_500, 0.2)
    y = sample_at(x, truth) if same else np.tanh(sample_at(x, truth) @ [[0.3, 0.1, 0.2], [0.2, -0.4, 0.1]])
    found = ww.align(x, y + rng.normal(0, 0.05, y.shape))
    assert found.reliable and np.nan_to_num(np.abs(found.x_index - truth), nan=5).mean() < 0.5


def played(pitches, onsets, rng):
    sound = rng.normal(0, 1e-3, int((onsets[-1] + 1) * RATE))
    t = np.arange(RATE // 2) / RATE
    for pitch, onset in zip(pitches, onsets):
        tone = sum(np.sin(2 * np.pi * k * 440 * 2 ** (pitch / 12) * t + rng.uniform(0, 6)) / k**2 for k in (1, 2, 3))
        sound[int(onset * RATE) :][: len(t)] += 0.2 * np.exp(-8 * t) * tone
    return sound


@pytest.fixture
def takes(rng, command):
    pitches = rng.integers(-12, 12, 70)
    onsets = [start + np.cumsum(rng.uniform(0.22, 0.38, 70)) for start in (0.2, 1.0)]
    for name, own in zip(("a.wav", "b.wav"), onsets):
        soundfile.write(name, played(pitches, own, rng), RATE)
    return onsets


def test_two_takes_of_sound_are_answered_in_samples_and_seconds(takes):
    found = ww.align(ww.read("a.wav"), ww.read("b.wav"))
    assert found.reliable and np.abs(found.time_map(takes[1]) - takes[0]).mean() < 0.015
    assert np.abs(found.y_index[(takes[0] * RATE).astype(int)] / RATE - takes[1]).mean() < 0.015


def test_a_warped_sound_is_not_written(takes, command, tmp_path):
    ran = command("align", "a.wav", "b.wav", "--out", "c.wav")
    assert ran.code == 2 and "changes its pitch" in ran.err and not (tmp_path / "c.wav").exists()


def test_a_second_recorders_sound_is_written_on_the_firsts_clock(rng, command):
    sound = smooth_noise(rng, 20 * RATE, 1.5) * np.exp(0.5 * smooth_noise(rng, 20 * RATE, 400)) / 30
    soundfile.write("a.wav", sound[: 18 * RATE], RATE, "FLOAT")
    soundfile.write("b.wav", sample_at(sound, 2 * RATE + np.arange(17 * 11_025) * RATE / 11_025 * 1.0001), 11_025)
    assert command("align", "a.wav", "b.wav", "--out", "c.wav").code == 0
    written, rate = soundfile.read("c.wav")
    assert rate == RATE and len(written) == 18 * RATE and not written[: 2 * RATE - 2].any()
    assert np.corrcoef(written[2 * RATE + 20 :], sound[2 * RATE + 20 : 18 * RATE, 0])[0, 1] > 0.995
