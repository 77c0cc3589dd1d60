"""Two takes by like sensors: their best path whatever the verdict, and music in any key or notation."""

from pathlib import Path

import mido
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.core.gaps import Observed
from warpwise.datasets import varying_clock
from warpwise.timing.warps.priors import OpenEnds
from warpwise.timing.warps.request import Request
from warpwise.timing.warps.takes import best_starts, same_channels
from warpwise.timing.warps.warp import Warp

RATE = 8000


def faint_takes(rng):
    clock = varying_clock(rng, 100, 0.4)
    x, y = (np.sin(5 * t) + rng.normal(0, 0.05, len(t)) for t in (np.linspace(0, 1, 120), clock))
    return x, y, 119 * clock


def test_like_sensors_get_their_best_path_even_if_it_is_not_reliable(data):
    stored = np.load(sorted(data.glob("field/takes/wells/*.npz"))[0])
    found, (i, j) = ww.align(stored["x"], stored["y"]), stored["marks"].T
    assert not found.reliable and np.nanmean(np.abs(sample_at(found.y_index, i) - j)) < 2 * stored["slack"]


def test_like_names_are_evidence_and_stand_in_for_like_units(rng):
    x, y, truth = faint_takes(rng)
    bare = ww.align(x, y, rigid=False)
    named = ww.align(pd.DataFrame({"force": x}), pd.DataFrame({"force": 50 * y}), rigid=False)
    assert named.parameters["evidence"] > bare.parameters["evidence"] + 1
    assert np.nanmean(np.abs(named.x_index - truth)) < 3


def test_the_noise_around_one_knock_is_no_evidence():
    for rng in map(np.random.default_rng, range(2)):
        x, y = gaussian_filter1d(rng.normal(size=(2, 2000)), 2, axis=1)
        x[1000:1005] += 60
        y[1300:1305] += 60
        assert not ww.align(x, y, rigid=False).reliable


def tune(rng, count=80):
    """Keys, and two players' onsets in seconds."""
    beats = rng.choice([0.25, 0.5], count)
    return rng.choice([55, 57, 59, 60, 62, 64, 66, 67, 69, 71, 72], count), [
        0.3 + np.cumsum(beats * pace * np.exp(rng.normal(0, 0.12, count))) for pace in (1, 1.15)
    ]


def chroma(keys, onsets, loudness=1.0):
    t = np.arange(int(20 * onsets[-1]) + 10) / 20
    since = t[:, None] - onsets
    return ((since >= 0) * np.exp(-3 * np.abs(since)) * loudness) @ np.eye(12)[keys % 12] + 0.01


def sound(keys, onsets, rng):
    wave, t = rng.normal(0, 1e-3, int((onsets[-1] + 1) * RATE)), np.arange(RATE // 2) / RATE
    for key, onset in zip(keys, onsets):
        tone = sum(
            np.sin(2 * np.pi * k * 440 * 2 ** ((key - 69) / 12) * t + rng.uniform(0, 6)) / k**2 for k in (1, 2, 3)
        )
        wave[int(onset * RATE) :][: len(t)] += 0.2 * np.exp(-6 * t) * tone
    return wave


def save_midi(file, keys, onsets):
    """At 960 ticks a second, with a drum on every note."""
    events = [
        (t + late, kind, key) for key, t in zip(keys, onsets) for late, kind in ((0, "note_on"), (0.2, "note_off"))
    ]
    track, now = mido.MidiTrack(), 0
    for time, kind, key in sorted(events):
        track.append(mido.Message(kind, note=int(key), velocity=80, time=round(960 * time) - now))
        track.append(mido.Message("note_on", channel=9, note=38))
        now = round(960 * time)
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(file)


def miss(found, onsets):
    assert found.reliable and len(found.segments) == 1
    return np.nanmean(np.abs(found.time_map(onsets[1]) - onsets[0]))


@pytest.mark.parametrize("key", [0, 3, -5])
def test_chroma_in_any_key_and_at_any_loudness(key, rng):
    keys, onsets = tune(rng)
    swell = np.exp(2 * np.sin(np.arange(len(keys)) / 5))
    x, y = chroma(keys, onsets[0], swell), chroma(keys + key, onsets[1], 30 / swell)
    assert miss(ww.align(ww.Recording(x, rate=20), ww.Recording(y, rate=20)), onsets) < 0.03


def test_sound_in_another_key(rng):
    keys, onsets = tune(rng)
    x, y = (ww.Recording(sound(keys + key, own, rng), rate=RATE) for key, own in zip((0, -4), onsets))
    assert miss(ww.align(x, y), onsets) < 0.015


def test_a_midi_file_is_a_piano_roll(command):
    save_midi("a.mid", [60, 69], [0.5, 1.0])
    roll = ww.read("a.mid")
    assert roll.step == 0.02 and len(roll.names) == 88
    played = {name: np.flatnonzero(channel) for name, channel in zip(roll.names, roll.values.T) if channel.any()}
    assert {name: (rows[0], len(rows)) for name, rows in played.items()} == {"C4": (25, 10), "A4": (50, 10)}
    Path("b.mid").write_bytes(b"MThd\0\0")
    assert "not a readable MIDI file" in command("info", "b.mid").err


@pytest.mark.parametrize(("other", "key"), [("b.mid", 0), ("b.mid", 2), ("b.wav", 0), ("b.wav", -3)])
def test_a_score_aligns_with_a_performance(other, key, command, rng):
    keys, onsets = tune(rng)
    save_midi("a.mid", keys, onsets[0])
    save_midi("b.mid", keys + key, onsets[1])
    soundfile.write("b.wav", sound(keys + key, onsets[1], rng), RATE)
    assert miss(ww.align(ww.read("a.mid"), ww.read(other)), onsets) < 0.025
    assert command("align", other, "a.mid", "--map", "map.json").code == 0


def test_unlike_sensors_in_like_ranges_keep_the_even_stretch(rng):
    slow, fast = (gaussian_filter1d(rng.normal(size=500), width) for width in (12, 1))
    assert ww.align(slow / slow.std(), fast / fast.std()).relation == "none found"


def test_a_quiet_passage_that_a_pianist_repeats(data):
    stored = np.load(next(data.glob("field/takes/repeats/*.npz")))
    found, (i, j) = ww.align(stored["x"], stored["y"]), stored["marks"].T
    assert len(found.segments) == 2 and np.mean(np.abs(sample_at(found.x_index, j) - i) <= stored["slack"]) > 0.95


def test_a_few_rows_cannot_reliably_span_the_other_series(rng):
    x = Observed(gaussian_filter1d(rng.normal(size=(400, 2)), 3, axis=0))
    request, run = Request(None, OpenEnds(400, 400)), lambda work, items: list(map(work, items))
    proposal = same_channels(best_starts(x, x, request, run), request, run)
    lopsided = Warp.through(np.array([100.0, 109]), np.array([0.0, 399]))
    assert proposal.judged(pinned=True).reliable and not proposal._replace(fitted=lopsided).judged(pinned=True).reliable


def test_unrelated_sentences_are_not_spliced_into_a_match(data):
    speech = np.load(data / "takes/speech.npz")
    x, y = (dct(speech[name].astype(float), norm="ortho")[:, :13] for name in ("man6", "woman7"))
    assert not ww.align(x, y, rigid=False).reliable


def test_a_smaller_peak_is_not_matched_to_a_neighbour_of_its_own_height(data):
    stored = np.load(data / "takes/chromatograms.npz")
    (x, y), (i, j) = stored["runs"][[1, 15]].astype(float), stored["apexes"][[1, 15]]
    assert np.abs(sample_at(ww.align(x, y).y_index, i) - j).max() < 6
