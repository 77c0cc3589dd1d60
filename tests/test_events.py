"""Lists of events, with each other and with signals."""

import json
import pickle
from datetime import date, time
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sessions import smooth_noise

import warpwise as ww
from warpwise.core.events import misses
from warpwise.timing.clocks.coincidences import AMPLE, _scores


def pulses(rng, count=500):
    return np.cumsum(rng.uniform(0.1, 1.9, count))


def barcodes(rng, count=150):
    """Every 5 s, the edges of a rising count of 32 bits."""
    bits = (rng.integers(2**31) + np.arange(count)[:, None]) >> np.arange(32) & 1
    code, place = np.nonzero(np.diff(np.pad(bits, [(0, 0), (1, 1)])))
    return 5 * code + 0.03 * place


def beats(rng, count=2500):
    return np.cumsum(0.9 + 0.04 * smooth_noise(rng, count, 1.5)[:, 0] + 0.04 * smooth_noise(rng, count, 30)[:, 0])


def seen(rng, true, missed=0.2, ppm=0, jump=0.0, jitter=5e-4):
    """What one device lists, with a few spurious events, and the true time of each."""
    true = np.sort(np.r_[true[rng.random(len(true)) > missed], rng.uniform(true[0], true[-1], len(true) // 30)])
    middle = np.median(true)
    true = true[(true <= middle) | (true > middle - jump)]
    return ww.Events(true * (1 + 1e-6 * ppm) + jump * (true > middle) + 70 + rng.normal(0, jitter, len(true))), true


def within(found, true):
    """The seconds that nearly all times of the second are off by, where the first ran."""
    assert found.reliable[1]
    return np.percentile(np.abs(found.times[1] - true), 95)


def test_the_nearest_event_and_the_coincidences_are_those_of_a_plain_search(rng):
    x, times = pulses(rng, 60), np.sort(rng.uniform(5, 50, 24))
    apart = x - times[:, None]
    assert misses(x, times) == pytest.approx(apart[np.arange(24), np.abs(apart).argmin(1)])
    lags = np.rint(apart.reshape(3, 8, -1) / 0.05)
    hits = np.array([((np.abs(lags - lag) <= 1) & (np.abs(lags) <= 40)).sum((1, 2)) for lag in range(-40, 41)]).T
    shares, chance = hits.clip(0, 8) / 8, hits.clip(0, 8).mean(1, keepdims=True) / 8
    nats = 8 * sum(np.log((p / q) ** p) for p, q in ((shares, chance), (1 - shares, 1 - chance))) * (shares > chance)
    assert _scores(x, times.reshape(3, 8), 2.01, 0.05) == pytest.approx(AMPLE * np.log1p(nats / AMPLE))


@pytest.mark.parametrize("jump", [0, 0.3, -2.5, 300])
def test_pulses_across_a_jump(jump, rng):
    true = pulses(rng)
    y, expected = seen(rng, true[100:], 0.3, 150, jump)
    found = ww.sync([ww.Events(true[rng.random(len(true)) > 0.3]), y])
    assert within(found, expected) < 3e-3 and np.median(found.times_std[1]) < 3e-4
    assert [own.size for own in found.jumps[1]] == pytest.approx([-jump] * bool(jump), rel=1e-3, abs=1e-3)
    counts = found.summary()["devices"][1]["events"]
    assert 160 < counts["matched"] < 230 and min(counts["missed"], counts["extra"]) > 60
    assert f"{counts['matched']} events matched" in pickle.loads(pickle.dumps(found)).describe()


@pytest.mark.parametrize("seed", range(3))
def test_barcodes_are_told_from_those_a_power_of_two_away(seed):
    rng = np.random.default_rng(seed)
    true = barcodes(rng)
    y, expected = seen(rng, true[true > 150], ppm=180)
    assert within(ww.sync([ww.Events(true[rng.random(len(true)) > 0.05]), y]), expected) < 2e-3


def test_beats_on_a_clock_that_drifts_far(rng):
    true = beats(rng)
    y, expected = seen(rng, true[200:], 0.05, 4000, jitter=0.004)
    assert within(ww.sync([ww.Events(true), y]), expected) < 0.012


@pytest.mark.parametrize("turned", [False, True], ids=["idling low", "idling high"])
@pytest.mark.parametrize("listed", ["beginnings", "all edges"])
def test_a_channel_of_two_levels_is_met_at_its_edges(listed, turned, rng):
    edges = np.add.outer(pulses(rng, 200), [0, 0.05]).ravel()
    level = np.searchsorted(edges, np.arange(210_000) / 1000) % 2
    channels = np.c_[rng.normal(size=len(level)), (level ^ turned) + rng.normal(0, 0.02, len(level))]
    y, expected = seen(rng, edges[:: 1 + (listed == "beginnings")], jitter=0)
    channels[777, 1] = 40
    found = ww.sync([ww.Recording(channels, rate=1000), y])
    assert within(found, expected) < 3e-4 and ("0.05 s away" in found.describe()) == (listed == "beginnings")


def test_both_edges_of_like_pulses_do_not_pass_for_one(rng):
    true = pulses(rng)
    assert not ww.sync([ww.Events(true), ww.Events(np.add.outer(true, [0, 0.05]).ravel())]).reliable[1]


@pytest.mark.parametrize("seed", range(4))
def test_a_steady_train_slips_no_period_where_pulses_were_missed(seed):
    rng = np.random.default_rng(seed)
    x, true = (np.flatnonzero(rng.random(3600) > 0.01).astype(float) for _ in "xy")
    y = ww.Events(1.0003 * true + rng.normal(0, 5e-4, len(true)))
    found = ww.sync([ww.Events(x), y], anchors={1: [(true[9] + 0.1, y.times[9])]}, max_offset=0.3)
    assert np.abs(found.times[1] - true).max() < 2e-3


def test_a_list_in_another_unit_is_a_hint_and_no_crash(rng):
    true = pulses(rng)
    assert "name its unit" in ww.sync([ww.Events(true), ww.Events(1000 * true)]).describe()


@pytest.mark.parametrize("first", ["signal", "list"])
def test_a_plain_signal_rings_after_each_event(first, rng):
    true = pulses(rng, 150)
    ringing = lfilter([1], [1, -1.6, 0.8], np.bincount(np.rint(200 * true).astype(int), minlength=32_000))
    signal, (events, expected) = ww.Recording(ringing + rng.normal(0, 0.1, 32_000), rate=200), seen(rng, true)
    if first == "signal":
        assert within(ww.sync([signal, events]), expected) < 0.03
    else:
        assert within(ww.sync([events, signal]), signal.times + 70) < 0.03


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda rng: (pulses(rng), pulses(rng)), "no relation"),
        (lambda rng: (beats(rng, 900), beats(rng, 600)), "no relation"),
        (lambda rng: (np.arange(400.0), np.arange(100.0, 400)[rng.random(300) > 0.1]), "steady train"),
        (lambda rng: (true := pulses(rng), true[50 : 51 + rng.integers(4)]), "has only"),
    ],
    ids=["other pulses", "another heart", "a steady train", "a few events"],
)
def test_what_cannot_be_placed_says_why(make, cause, seed):
    found = ww.sync(list(map(ww.Events, make(np.random.default_rng(seed)))))
    assert not found.reliable[1] and cause in found.describe()


def test_a_bound_or_an_anchor_places_what_could_not_be(rng):
    train, true = np.arange(300.0), pulses(rng)
    late = ww.Events(train + 0.2 * (train > 0) + rng.normal(0, 1e-3, 300))
    assert within(ww.sync([ww.Events(train), late], max_offset=0.4), train) < 5e-3
    assert ww.sync([ww.Events(true), ww.Events([3.0])], anchors={1: [(50, 3)]}).times[1] == pytest.approx([50])


def test_the_tables_lose_no_event(rng):
    true = np.sort(np.r_[pulses(rng, 99), 40.0, 40.001, 40.002])
    licks = ww.Events(true[::-1] + 5, labels=[f"lick {k}" for k in range(102)], durations=np.full(102, 0.1))
    found = ww.sync({"box": ww.Events(true), "licks": licks})
    table = found.table(rate=20)
    assert table["licks events"].sum() == 102 and table["licks events"].max() > 1 and "step back" in licks.notes[0]
    assert [label for cell in table["licks label"] if cell for label in cell.split("; ")] == list(licks.labels["label"])
    assert np.abs(misses(table["time [s]"][table["box events"] > 0].to_numpy(), true)).max() <= 0.025
    assert found.retimed(1)["time [s]"].to_numpy() == pytest.approx(true) and "duration" in found.retimed(1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(([],), "one or more"), (([1, np.nan],), "missing at row 1"), (([1, 2], ["a"]), "one entry for each")],
)
def test_bad_events_are_named(arguments, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.Events(*arguments)
    with pytest.raises(ww.WarpwiseError, match="only sync takes"):
        ww.align(ww.Events([1, 2]), [1, 2, 3])


TIMES = np.cumsum(np.random.default_rng(0).integers(100, 1900, 120)) / 1000
DATES = pd.Timestamp("2024-03-05 23:59") + pd.to_timedelta(TIMES, "s").round("ms")
FILES = {
    "bare.txt": "\n".join(map(str, TIMES)),
    "labelled.csv": pd.DataFrame({"what": "lick", "t [ms]": 1000 * TIMES, "code": 3}).to_csv(sep=";", decimal=","),
    "dates.csv": pd.DataFrame({"Date": DATES.date, "Time": DATES.time}).to_csv(index=False),
    "sub-01_events.tsv": pd.DataFrame({"onset": TIMES, "duration": 0.5, "rt": TIMES % 1}).to_csv(sep="\t", index=False),
    "unsorted.csv": pd.DataFrame({"time": np.roll(TIMES, 9), "event": "a"}).to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_the_command_takes_a_file_with_times_and_no_channel(name, command):
    Path(name).write_text(FILES[name])
    np.savetxt("first.txt", TIMES)
    assert np.diff(ww.read_events(name).times) == pytest.approx(np.diff(TIMES))
    ran = command("sync", "first.txt", name, "--json", "--out", "a.csv", "--retime", "own", "--plot", "a.png")
    assert ran.code == 0 and json.loads(ran.out)["devices"][1]["events"] == {"matched": 120, "missed": 0, "extra": 0}
    assert pd.read_csv(f"own/{Path(name).stem}.csv")["time [s]"].to_numpy() == pytest.approx(TIMES)
    assert "A list of 120 events" in command("info", name).out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time\n1\n2.5\nsoon\n4\n", "line 4"),
        ("1\n2.5\n4\nsoon\n7\n", "line 4"),
        ("time,a\n1,x\n,y\n3,z\n", "line 3"),
        ("time\n", "no rows"),
    ],
)
def test_a_bad_list_is_an_error_that_names_the_line(text, words, command):
    Path("a.csv").write_text(text)
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.read_events("a.csv")
    assert words in command("sync", "a.csv", "a.csv").err


def test_a_reset_and_marks_on_even_steps(command):
    np.savetxt("first.txt", TIMES)
    np.savetxt("reset.txt", np.r_[TIMES[:70], TIMES[70:] - 60])
    marks = np.bincount(np.rint(100 * TIMES).astype(int), minlength=13_000)
    for name, column in (("coded.csv", marks), ("named.csv", np.where(marks, "go", ""))):
        pd.DataFrame({"time": np.arange(13_000) / 100, "event": column}).to_csv(name, index=False)
    devices = json.loads(command("sync", "first.txt", "reset.txt", "coded.csv", "named.csv", "--json").out)["devices"]
    assert all(own["reliable"] and own["events"]["matched"] > 115 for own in devices[1:])


def test_a_column_may_count_samples(command):
    Path("a.txt").write_text("\n".join(str(round(1000 * own)) for own in TIMES))
    np.savetxt("first.txt", TIMES)
    assert ww.read_events("a.txt", rate=1000).times == pytest.approx(TIMES)
    assert command("sync", "first.txt", "a.txt", "--file-rate", "a=1000").code == 0


def test_a_recordings_own_annotations_and_markers_are_lists(tmp_path):
    status = np.bincount(np.rint(50 * TIMES).astype(int), minlength=6500).astype(float)
    signals = [
        edfio.EdfSignal(own, 50, label=label, digital_range=(0, 1))
        for label, own in (("Status", status), ("a", status))
    ]
    marks = [edfio.EdfAnnotation(onset, 0.25, "go") for onset in TIMES]
    dated = {"recording": edfio.Recording(startdate=date(2024, 3, 5)), "starttime": time(23, 59)}
    edfio.Edf(signals, annotations=marks, **dated).write(file := tmp_path / "a.edf")
    annotations, markers = ww.read_events(f"{file}:annotation"), ww.read_events(f"{file}:Status")
    assert annotations.times == pytest.approx(TIMES) and markers.times == pytest.approx(TIMES, abs=0.011)
    assert annotations.clock.first_date == DATES[0] and annotations.durations[0] == 0.25
    with pytest.raises(ww.WarpwiseError, match=r"Its events are: a\.edf:annotation"):
        ww.read_events(file)


def test_real_breaths_drawn_as_signals_do_not_mislead(data):
    stored = np.load(data / "events/breaths.npz")
    for x, y in ((stored[f"first{k}"], stored[f"second{k}"]) for k in range(2)):
        found = ww.sync([ww.Recording(np.bincount(np.rint(10 * (t - t[0])).astype(int)), rate=10) for t in (x, y)])
        assert found.reliable[1] and abs(found.offsets[1] - (y[0] - x[0])) < 20
