"""What `align` decides when it is given no options."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import non_gaussian, smooth_curve, three_devices, varying_clock


def miss(found, truth):
    shared = (truth > 5) & (truth < len(found.x) - 6)
    return np.abs(found.x_index - truth)[shared].mean()


def dated(values, start, rate=50):
    return ww.Recording(values, time=pd.Timestamp(start) + pd.to_timedelta(np.arange(len(values)) / rate, "s"))


@pytest.mark.parametrize("seed", range(3))
def test_the_data_decides_whether_the_ends_are_shared(seed):
    x, y, truth = non_gaussian(0.6, length=400, seed=seed)
    whole, cut = ww.align(x, y), ww.align(x[:350], y[40:])
    assert (whole.open_ends, whole.rigid, cut.open_ends, cut.rigid) == (False, False, True, False)
    assert whole.reliable and cut.reliable and miss(whole, truth) < 0.8 and miss(cut, truth[40:]) < 0.8
    assert "start and stop together" in whole.describe() and "row(s) after x" in cut.describe()
    assert "delay" not in cut.parameters and cut.offset is None


def test_true_and_false_insist():
    x = non_gaussian(0.3, length=500).x
    assert ww.align(x[:400], x[100:]).offset == pytest.approx(100, abs=0.1)
    assert not ww.align(x[:400], x[100:], rigid=False).rigid and ww.align(x, x, open_ends=True).open_ends
    assert np.isfinite(ww.align(x[:400], x[100:], open_ends=False).x_index).all()


@pytest.mark.parametrize("form", ["arrays", "rates", "a wrong rate"])
def test_steady_clocks_tell_the_stride_and_do_not_slide(form):
    camera, shoe, _ = three_devices(seed=1)
    x, y, truth = camera.values, shoe.values, camera.rate * shoe.times
    y, truth = y[:6500], truth[:6500]
    if form != "arrays":
        x, y = ww.Recording(x, rate=100), ww.Recording(y, rate=128 if form == "rates" else 125)
    found = ww.align(x, y)
    assert found.rigid and found.reliable and miss(found, truth) < 0.2 and np.nanmax(found.x_index_std) < 2
    if form == "rates":
        assert found.clock_drift == pytest.approx(110e-6, abs=10e-6) and "y starts 3.20" in found.describe()


def test_a_weak_relation_between_bare_arrays_of_one_duration_is_two_clocks(data):
    body = ww.read(data / "daphnet/S06R02E0.csv").values
    found = ww.align(body[700:5820, :3], sample_at(body[:, 3:6], 1400 + 1.28 * np.arange(4000)))
    assert found.reliable and found.rigid and found.offset == pytest.approx(700, abs=2)


def test_bare_arrays_at_rates_far_apart_are_two_clocks(data):
    foot = np.load(data / "devices/foot.npz")
    found = ww.align(foot["imu"][:6144], foot["markers"][300:3000])
    assert found.reliable and found.rigid and miss(found, 2.048 * np.arange(300, 3000)) < 2


def test_two_walks_at_different_times_are_not_reliable():
    assert not ww.align(three_devices(seed=1)[0].values[:1500:2], three_devices(seed=2)[1].values[:2000:3]).reliable


def test_lost_packets_are_not_passed_off_as_steady_clocks(rng):
    x = gaussian_filter1d(rng.normal(size=(4000, 2)), 2, axis=0)
    truth = np.r_[200:2900, 2980:3900]
    found = ww.align(x, x[truth].sum(1) + rng.normal(0, 0.03, len(truth)))
    assert found.reliable and not found.rigid and np.mean(np.abs(found.x_index - truth) < 1) > 0.99
    assert "y lost 80 of y's samples" in found.describe()


def test_a_jump_in_bare_arrays_is_put_in_words(rng, command):
    x = gaussian_filter1d(rng.normal(size=(3000, 2)), 2, axis=0)
    np.save("a.npy", np.delete(x, np.s_[1500:1540], 0))
    np.save("b.npy", x[100:2900] + rng.normal(0, 0.02, (2800, 2)))
    ran = command("align", "a.npy", "b.npy")
    assert ran.code == 0 and "x lost 40 of y's samples" in ran.out


def test_a_steady_rhythm_with_shared_ends_is_only_a_guess(rng):
    clock = varying_clock(rng, 700, 0.15)
    x, y = np.sin(2 * np.pi * 14 * np.linspace(0, 1, 700)), np.sin(2 * np.pi * 14 * clock) ** 3
    x, y = (wave + rng.normal(0, 0.05, 700) for wave in (x, y))
    guess, told = ww.align(x, y), ww.align(x, y, open_ends=False)
    assert not guess.reliable and "open_ends=False" in guess.describe() and told.reliable
    assert miss(guess, 699 * clock) < 1.5 and miss(told, 699 * clock) < 1.5


def strictly_periodic(rng, start, length):
    t = start + np.arange(length) / 50
    return np.c_[np.sin(2 * np.pi * t), np.sin(4 * np.pi * t + 1)] + rng.normal(0, 0.03, (length, 2))


def test_one_anchor_settles_the_cycle_and_clocks_only_guess_it(rng):
    x, y = strictly_periodic(rng, 0, 800), strictly_periodic(rng, 2.3, 500)
    anchored = ww.align(ww.Recording(x, rate=50), ww.Recording(y, rate=50), anchors=[(215, 100)])
    assert anchored.reliable and anchored.x_index == pytest.approx(115 + np.arange(500), abs=1)
    by_clocks = ww.align(dated(x, "2024-03-05 10:00:00"), dated(y, "2024-03-05 10:00:05.3"))
    assert not by_clocks.reliable and by_clocks.x_index[0] == pytest.approx(265, abs=1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gain", [1, 7])
def test_a_common_trend_is_no_relation(seed, gain):
    rng = np.random.default_rng(seed)
    assert not ww.align(np.cumsum(rng.normal(size=500) + 0.2), gain * np.cumsum(rng.normal(size=400) + 0.2)).reliable


def test_a_line_that_was_insisted_on_is_not_reliable_across_a_jump(rng):
    x = gaussian_filter1d(rng.normal(size=(900, 2)), 8, axis=0)
    assert not ww.align(x[:800], np.delete(x[100:], np.s_[400:425], 0), rigid=True).reliable


def test_a_dropout_in_a_tables_index_is_a_gap():
    x = pd.DataFrame(non_gaussian(0.1, length=600).x, pd.date_range("2024-03-05 10:00", periods=600, freq="20ms"))
    rows = np.r_[100:250, 350:500]
    assert ww.align(x, x.iloc[rows]).x_index == pytest.approx(rows, abs=0.3)


def peaks_that_come_once(rng):
    places, heights, truth = rng.uniform(0, 500, 90), np.exp(rng.normal(3, 1, 90)), 499 * varying_clock(rng, 450)
    x, y = (heights * np.exp(-(((t[:, None] - places) / 4) ** 2)) for t in (np.arange(500), truth))
    return rng.poisson(x + 0.5), rng.poisson(y + 0.5), truth


def notes_in_rubato(rng, count=60):
    lengths = rng.integers(6, 15, count)
    played = np.maximum(np.rint(lengths * np.exp(rng.normal(0, 0.25, count))), 3).astype(int)
    notes = rng.random((count, 12)) ** 4
    x, y = (np.repeat(notes, own, 0) + rng.normal(0, 0.08, (own.sum(), 12)) for own in (lengths, played))
    return x, y, np.interp(np.arange(len(y)), np.r_[0, played.cumsum()] - 0.5, np.r_[0, lengths.cumsum()] - 0.5)


def one_bump(rng):
    clock = varying_clock(rng, 140, 0.25)
    x, y = (np.exp(-(((t - 0.5) / 0.2) ** 2)) + rng.normal(0, 0.02, len(t)) for t in (np.linspace(0, 1, 150), clock))
    return x, y, 149 * clock


@pytest.mark.parametrize("make", [peaks_that_come_once, notes_in_rubato, one_bump])
def test_on_the_same_channels_it_beats_dtw_and_invents_no_delay(rng, make):
    x, y, truth = make(rng)
    found = ww.align(x, y)
    assert found.relation == "the same channels" and miss(found, truth) < 0.9 * miss(ww.dtw(x, y), truth)


def test_the_same_channels_may_differ_in_gain_and_level(rng):
    x, y, truth = notes_in_rubato(rng)
    found = ww.align(x[:500], 30 * y[60:] * rng.uniform(0.5, 2, 12) + 200)
    assert found.reliable and found.relation == "the same channels" and miss(found, truth[60:]) < 1


@pytest.mark.parametrize(("his", "hers"), [(11, 0), (16, 11), (7, 9), (18, 12), (7, 7)])
def test_only_the_same_sentence_is_reliable(data, his, hers):
    speech = np.load(data / "takes/speech.npz")
    x, y = (dct(speech[name].astype(float), norm="ortho")[:, :13] for name in (f"man{his}", f"woman{hers}"))
    assert ww.align(x, y).reliable == (his == hers)


def test_a_velocity_is_not_taken_for_its_position(rng):
    curve, clock = smooth_curve(rng, 20, 2), varying_clock(rng, 360)
    x, y = curve(np.linspace(0, 1, 400)), curve(clock, 1) / 30
    found = ww.align(x + rng.normal(0, 0.1, x.shape), y + rng.normal(0, 0.1, y.shape))
    assert "rates of change" in found.relation or "filtered" in found.relation
    assert np.nanmean(np.abs(found.x_index - 399 * clock)) < 2.5


@pytest.mark.parametrize("mixing", [np.eye(2), [[0, 2], [1, -1]]], ids=["the same channels", "other channels"])
def test_what_was_not_seen_weighs_nothing(rng, mixing):
    curve, clock = smooth_curve(rng, 40, 2), varying_clock(rng, 800)
    x, y = (own + rng.normal(0, 0.1, own.shape) for own in (curve(np.linspace(0, 1, 800)), curve(clock) @ mixing))
    y[300:430], x[550:700, 1] = np.nan, np.nan
    found = ww.align(np.c_[x, np.full(800, np.nan)], np.c_[y, np.ones(800)])
    misses, std, lost = np.abs(found.x_index - 799 * clock), found.x_index_std, np.isnan(y[:, 0])
    assert found.reliable and misses[~lost].mean() < 1
    assert std[lost].mean() > 2 * std[~lost].mean() and np.mean(misses[lost] < 2 * std[lost]) > 0.8


def test_filled_in_values_are_not_evidence():
    x, y, _ = non_gaussian(0.3, length=600)
    holed = y.copy()
    holed[200:224] = np.nan
    recording = ww.Recording(holed)
    assert np.isfinite(recording.values).all()
    assert np.array_equal(ww.align(x, recording).x_index, ww.align(x, holed).x_index)


def test_with_no_relation_only_clocks_that_tell_the_time_are_the_answer(rng):
    x, y = rng.normal(size=(2, 300)) * [[1], [10]]
    found = ww.align(dated(x, "2024-03-05 10:00:00"), dated(y, "2024-03-05 10:00:02"))
    assert not found.reliable and found.x_index[:200] == pytest.approx(np.arange(100, 300), abs=0.01)
    assert "clocks say" in found.describe()
    counting = ww.align(ww.Recording(x, rate=50), ww.Recording(y[:150], time=2 + np.arange(150) / 50))
    assert counting.x_index[[0, -1]].tolist() == [0, 299]
    stopwatches = ww.align(dated(x, "1970-01-01"), dated(y[:150], "1970-01-01"))
    assert stopwatches.x_index[[0, -1]].tolist() == [0, 299]
    for own in (found, counting, ww.align(x, y, rigid=True)):
        assert own.offset is own.drift is own.clock_drift is own.y_starts_after_seconds is None


def test_the_data_overrules_the_clocks():
    x = non_gaussian(0.3, length=900).x
    y = sample_at(x, 150.0 + np.arange(700)) @ [[1.0], [2.0]]
    found = ww.align(dated(x, "2024-03-05 10:00:00"), dated(y, "2024-03-05 10:00:01"))
    assert found.reliable and (found.y_starts_after_seconds, found.offset_seconds) == pytest.approx((3, 2), abs=0.01)


def test_the_command_says_what_was_decided_and_can_be_told(command):
    x, y, _ = non_gaussian(0.3, length=400)
    for name, values in (("a.csv", x[:350]), ("b.csv", y[50:, ::-1])):
        pd.DataFrame(values).add_prefix(name[0]).to_csv(name, index=False)
    summary = json.loads(command("align", "a.csv", "b.csv", "--workers", 1, "--json").out)
    assert summary["open_ends"] and not summary["rigid"] and summary["decided"].startswith("y starts")
    assert not json.loads(command("align", "a.csv", "b.csv", "--shared-ends", "--json").out)["open_ends"]
    assert "cannot go with" in command("align", "a.csv", "b.csv", "--shared-ends", "--rigid").err


def test_many_channels_are_a_heat_map_and_a_straight_path_shows_its_band(rng, tmp_path):
    x = notes_in_rubato(rng)[0]
    x[100:150] = np.nan
    axes = {own.get_title("left"): own for own in ww.align(x, x[40:] + 0.1).plot(tmp_path / "a.png").axes}
    assert [len(own.images) for title, own in axes.items() if "12 channels" in title] == [1, 1]
    assert np.ptp(axes["The path, less a straight line"].get_ylim()) < 10


def test_two_daily_rhythms_of_one_length_follow_their_dates(rng):
    dates = pd.date_range("2024-03-01", periods=624, freq="30min")
    daily = np.sin(2 * np.pi * np.arange(480) / 48)
    x, y = (pd.Series(daily + rng.normal(0, 0.04, 480), dates[start:][:480]) for start in (0, 144))
    found = ww.align(x, y)
    assert not found.reliable and found.x_index[0] == pytest.approx(144, abs=1)


def spectrum(places, heights, rng):
    peaks = heights * np.exp(-0.5 * np.square((np.arange(1500)[:, None] - places) / 3.3))
    return peaks.sum(1) + rng.normal(0, 5, 1500)


@pytest.mark.parametrize("seed", [0, 3])
def test_only_peaks_that_keep_their_spacing_are_reliable(seed):
    rng = np.random.default_rng(seed)
    places, heights = rng.uniform(30, 1470, (2, 8)), rng.lognormal(6, 1, (2, 8))
    x, unrelated = (spectrum(*own, rng) for own in zip(places, heights))
    again = spectrum(places[0] + 25 * np.sin(places[0] / 400), heights[0] * rng.lognormal(0, 0.3, 8), rng)
    assert ww.align(x, again).reliable and not ww.align(x, unrelated).reliable
