from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from sessions import FINE, device, misses, smooth_noise, synced, world

import warpwise as ww
from warpwise.timing.results.loops import Edge, reconciled


@pytest.fixture
def pair(rng):
    """A position, and its velocity on a clock that starts 7 s later and runs 120 ppm slow."""
    signal = world(rng, 130)
    return device(rng, signal, 1, 110, 100), device(rng, signal, 8, 125, 64, 120, order=1)


def metronomes(rng, late):
    beat = np.sin(2 * np.pi * np.arange(120 * FINE)[:, None] / FINE) ** 9
    return device(rng, beat, 0, 100, 100, noise=0.1), device(rng, beat, late, 110, 80, noise=0.1)


def test_offset_and_drift_between_unlike_sensors(pair):
    found = synced(*pair)
    assert found.reliable == [True, True] and found.jumps == [[], []]
    assert found.offsets[1] == pytest.approx(7, abs=0.002) and found.drifts[1] == pytest.approx(120e-6, abs=10e-6)
    assert (misses(found, pair, 1) < np.minimum(2 * found.times_std[1], 0.002)).all()
    assert np.array_equal(found.times[0], pair[0].recording.times) and not found.times_std[0].any()


def test_threads_do_not_change_the_result(pair):
    assert np.array_equal(synced(*pair, workers=1).times[1], synced(*pair, workers=3).times[1])


def test_a_wandering_drift_is_followed(rng):
    signal = world(rng, 2500, 1)
    devices = device(rng, signal, 0, 2400, 50), device(rng, signal, 40, 2400, 50, -80, wander=40)
    found = synced(*devices)
    assert misses(found, devices, 1).max() < 0.002 and "wanders" in found.describe()


def test_lost_packets_are_found_sized_and_placed(pair):
    devices = pair[0], pair[1].without(4500, 200).without(2000, 16)
    found = synced(*devices)
    assert [round(jump.size * 64) for jump in found.jumps[1]] == [16, 200]
    assert all(jump.earliest < row / 64 < jump.latest for jump, row in zip(found.jumps[1], (2000, 4484)))
    assert np.mean(misses(found, devices, 1) > 0.003) < 0.002
    assert (misses(found, devices, 1) < 3 * found.times_std[1]).all()


def test_packets_that_the_first_one_lost_are_a_jump_backwards(pair):
    (jump,) = synced(pair[0].without(5000, 150), pair[1]).jumps[1]
    assert jump.size == pytest.approx(-1.5, abs=0.003)


@pytest.mark.parametrize("row", [25, 120, 6380, 6470])
def test_a_loss_near_an_end_is_placed_or_widens_the_spread(pair, row):
    devices = pair[0], pair[1].without(row, 32)
    found = synced(*devices)
    assert found.reliable[1] and np.mean(misses(found, devices, 1) > 3 * found.times_std[1]) < 0.002


def test_a_clock_that_was_set_forward_leaves_no_gap(pair):
    stamps = np.arange(len(pair[1].true)) / 64
    found = ww.sync([pair[0].recording, ww.Recording(pair[1].values, time=stamps + 200 * (stamps > 50))])
    assert [round(jump.size) for jump in found.jumps[1]] == [-200] and np.percentile(misses(found, pair, 1), 99) < 0.003


def test_packets_that_share_a_stamp_give_no_false_drift(pair):
    packets = ww.Recording(pair[1].values[:7480], time=np.arange(7480) // 8 / 8)
    assert ww.sync([pair[0].recording, packets]).drifts[1] == pytest.approx(120e-6, abs=15e-6)


@pytest.mark.parametrize("third_starts", [20, 70])
def test_a_loss_after_the_first_has_stopped_is_shown_by_a_third(third_starts, rng):
    signal = world(rng, 160)
    loser = device(rng, signal, 10, 140, 100).without(9000, 200)
    devices = device(rng, signal, 0, 60, 50), loser, device(rng, signal, third_starts, 150, 50)
    found = synced(*devices)
    assert [[round(jump.size, 2) for jump in own] for own in found.jumps] == [[], [2], []]
    assert all(np.percentile(misses(found, devices, k), 95) < 0.005 for k in (1, 2))


def test_an_anchor_that_the_signals_contradict_is_pointed_out(pair):
    assert "CHECK THEM: the signals put it +12.0" in synced(*pair, anchors={1: [(15, 20)]}).describe()


def test_an_anchor_that_is_a_little_off_is_obeyed_and_pointed_out(pair):
    true = float(synced(*pair).time_maps[1](20))
    assert "CHECK" not in synced(*pair, anchors={1: [(true, 20)]}).describe()
    found = synced(*pair, anchors={1: [(true + 0.3, 20)]})
    assert found.time_maps[1](20) == pytest.approx(true + 0.3)
    assert "CHECK THEM: the signals put it -0.300 s" in found.describe()


def test_a_rate_that_is_plainly_wrong_is_overruled(rng):
    signal = world(rng, 75)
    devices = device(rng, signal, 0, 60, 100), device(rng, signal, 6, 70, 102.4)._replace(rate=100)
    assert misses(synced(*devices), devices, 1).max() < 0.002


@pytest.mark.parametrize("seed", range(3))
def test_two_shakes_give_offset_and_drift_amid_unrelated_movement(seed):
    rng, length = np.random.default_rng(seed), 600 * FINE
    shakes = np.zeros((length, 3))
    for start in (20 * FINE, 570 * FINE):
        shakes[start : start + 800] = 8 * smooth_noise(rng, 800, 4, 3) * np.hanning(800)[:, None]
    a, b = (shakes @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + smooth_noise(rng, length, 10, 3) for _ in range(2))
    devices = device(rng, a, 1, 599, 100), device(rng, b, 7, 597, 32, 120)
    assert misses(synced(*devices), devices, 1).max() < 0.015


def test_a_muscle_is_placed_by_its_loudness(rng):
    effort = np.maximum(smooth_noise(rng, 200 * FINE, 40), 0)
    muscle = device(rng, effort, 0, 190, 1000, noise=0)
    muscle = muscle._replace(values=(muscle.values + 0.1) * rng.normal(size=muscle.values.shape))
    devices = muscle, device(rng, effort, 13, 199, 50, -80)
    assert misses(synced(*devices), devices, 1).max() < 0.03


def test_one_that_never_meets_the_first_is_placed_through_another(rng):
    signal = world(rng, 130)
    devices = [device(rng, signal, *own) for own in ((0, 50, 100), (75, 128, 80, 50), (25, 100, 64, -90))]
    found = synced(*devices)
    assert all(found.reliable) and found.summary()["devices"][1]["through"] == found.names[2]
    assert misses(found, devices, 1).max() < 0.003


def test_another_session_is_named_and_harms_no_other(pair, rng):
    stranger = device(rng, world(rng, 60), 0, 59, 50)
    found = ww.sync({"camera": pair[0].recording, "stranger": stranger.recording, "wrist": pair[1].recording})
    assert found.reliable == [True, False, True] and "stranger: NOT PLACED" in found.describe()
    assert found.offsets[1] is None and np.isnan(found.times[1]).all()
    assert np.allclose(found.times[2], synced(*pair).times[1])
    assert not any(name.startswith("stranger") for name in found.table())
    with pytest.raises(ww.WarpwiseError, match="stranger could not be placed"):
        found.retimed(1)


def test_dated_clocks_are_only_a_guess_where_the_signals_show_nothing(rng):
    starts = "2024-03-05 10:00:00", "2024-03-05 10:00:04"
    series = [pd.Series(world(rng, 10, 1)[:, 0], pd.date_range(own, periods=2000, freq="10ms")) for own in starts]
    found = ww.sync(series)
    assert found.reliable == [True, False] and found.offsets[1] is None
    assert found.times[1][0] - found.times[0][0] == pytest.approx(4)


@pytest.mark.parametrize("seed", range(3))
def test_a_steady_rhythm_is_placed_only_where_the_user_leaves_it_one_cycle(seed):
    devices = metronomes(np.random.default_rng(seed), 0.1)
    assert not synced(*devices).reliable[1]
    assert not synced(*devices, max_offset=0.45).reliable[1]  # Upside down, it fits half a cycle on.
    for known in ({"max_offset": 0.15}, {"anchors": {1: [(10.1, 10)]}}):
        found = synced(*devices, **known)
        assert found.reliable[1] and not found.jumps[1] and misses(found, devices, 1).max() < 0.003


def test_no_answer_lies_beyond_max_offset(pair):
    assert synced(*pair, max_offset=8).reliable[1] and not synced(*pair, max_offset=5).reliable[1]


def test_an_exact_anchor_takes_out_a_delay_and_keeps_the_drift(pair):
    found = synced(*pair, anchors={1: [(27.3, 20)]})
    assert found.time_maps[1](20) == pytest.approx(27.3) and found.drifts[1] == pytest.approx(120e-6, abs=10e-6)


def test_two_anchors_place_what_is_not_related(rng):
    a, b = (device(rng, world(rng, 30), 0, 29, 50) for _ in range(2))
    found = synced(a, b, anchors={1: [(5, 2), (25.002, 22)]})
    assert found.reliable[1] and found.drifts[1] == pytest.approx(1e-4) and "anchors alone" in found.describe()


@pytest.mark.parametrize(("off", "contradicted"), [(0.03, False), (0.8, True)])
def test_disagreement_around_a_loop_shows(off, contradicted):
    def shifted(seconds):
        return ww.TimeMap([-500, 500], [seconds - 500, seconds + 500], 0.002)

    def edge(a, b, seconds):
        return Edge(a, b, SimpleNamespace(map=shifted(seconds), evidence=30, confirmed=np.array([[0, 100]])))

    maps = {0: shifted(0), 1: shifted(5), 2: shifted(9)}
    changes = reconciled(maps, [edge(0, 1, 5), edge(0, 2, 9), edge(1, 2, 4 + off)], {0})
    assert any(own.contradicted for own in changes.values()) == contradicted
    assert max(float(own.map.std_at(50)) for own in changes.values()) >= off / 2


def test_a_clock_that_was_reset_is_mended_by_the_signals(pair, command):
    times = np.arange(len(pair[1].true)) / 64
    kept = np.r_[:3000, 3200 : len(times)]
    stamps = np.where(kept < 3000, times[kept], times[kept] - times[3200])
    pd.DataFrame(pair[0].values, pd.Index(pair[0].true, name="time"), ["a", "b"]).to_csv("x.csv")
    pd.DataFrame(pair[1].values[kept], pd.Index(stamps, name="time"), ["c", "d"]).to_csv("y.csv")
    assert command("sync", "x.csv", "y.csv", "--retime", "new").code == 0
    assert np.percentile(np.abs(pd.read_csv("new/y.csv")["time [s]"] - pair[1].true[kept]), 99.5) < 0.003


@pytest.mark.parametrize(
    ("recordings", "options", "message"),
    [
        (1, {}, "at least two"),
        (2, {"max_offset": -1}, "positive number of seconds"),
        (2, {"anchors": {0: [(1, 1)]}}, "keeps its clock"),
        (2, {"anchors": {1: [(1, 500)]}}, "lies outside"),
        (2, {"anchors": {1: [(1, 5), (2, 3)]}}, "do not all move forwards"),
        (2, {"anchors": {1: [(5000, 1)]}}, "lies outside recording 0"),
        (2, {"anchors": {1: [(10, 3), (50, 23)]}}, "lasts 2"),
        (2, {"anchors": [(1, 1)]}, "for each recording"),
    ],
)
def test_bad_requests_are_named(pair, recordings, options, message):
    with pytest.raises(ww.WarpwiseError, match=message):
        synced(*pair[:recordings], **options)


def test_a_recording_needs_a_rate_and_a_length_within_the_limit(pair, monkeypatch):
    with pytest.raises(ww.WarpwiseError, match="no clock in seconds"):
        ww.sync([pair[0].recording, pair[1].values])
    monkeypatch.setattr("warpwise.timing.sync.LONGEST", 10_000)
    with pytest.raises(ww.WarpwiseError, match="at most 10,000"):
        synced(*pair)


def test_ecg_and_pulse_agree_on_the_beat_throughout(data):
    both = np.loadtxt(data / "bidmc/bidmc_01_Signals.csv", delimiter=",", skiprows=1, usecols=(6, 3))
    for start in (3000, 6500, 11000):
        ecg, pulse = both[2000:47000, 0], both[start : start + 45000 : 2, 1]
        found = ww.sync([ww.Recording(ecg, rate=125), ww.Recording(pulse, rate=62.5)])
        assert found.reliable[1] and not found.jumps[1]
        assert (start - 2000) / 125 - found.offsets[1] == pytest.approx(0.55, abs=0.1)  # the pulse's own delay


def test_one_spike_in_a_quiet_stretch_does_not_outweigh_the_rest(data):
    """The ankle is still at first, but for one twitch, which fits a late knock on the trunk."""
    body = ww.read(data / "daphnet/S06R02E0.csv").values
    times = 974.436 + np.arange(5120) * (1 + 143e-6)
    ankle, trunk = body[450:5570, :3], CubicSpline(np.arange(len(body)), body[:, 6:9])(450 + times)
    found = ww.sync([ww.Recording(own, rate=64) for own in (ankle, trunk)])
    assert found.reliable[1] and found.times[1] == pytest.approx(times / 64, abs=0.2)
