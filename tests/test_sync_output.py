import json

import numpy as np
import pandas as pd
import pytest
from sessions import device, world

import warpwise as ww
from warpwise.datasets import three_devices


@pytest.fixture(scope="module")
def session():
    """The second hums at 47 Hz, has a label and a hole, and lost 64 samples."""
    rng = np.random.default_rng(0)
    signal = world(rng, 70, 1)
    first, second = device(rng, signal, 0, 50, 50, noise=0.01), device(rng, signal, 10, 65, 128, 100, noise=0.01)
    second = second.without(3000, 64)
    values = np.c_[second.values, np.sin(2 * np.pi * 47 * second.true)]
    values[1000:1300] = np.nan
    labels = {
        "phase": np.where(second.true < 40, "walk", "run"),
        "event": np.where(np.arange(len(values)) % 701 == 3, "tap", ""),
    }
    wrist = ww.Recording(values, rate=128, names=["a", "hum"], labels=labels)
    return ww.sync({"camera": first.recording, "wrist": wrist}), first, second


def test_the_table_runs_from_the_first_start_to_the_last_stop(session):
    found, first, second = session
    table = found.table().set_index("time [s]")
    assert list(table) == ["camera", "wrist a", "wrist hum", "wrist phase", "wrist event"]
    assert table.index[0] == 0 and table.index[-1] == pytest.approx(second.true[-1], abs=0.02)
    assert np.array_equal(table["camera"].dropna(), first.values[:, 0])
    assert (table["camera"] - table["wrist a"]).std() < 0.03


def test_nothing_is_invented_outside_a_span_or_inside_a_gap(session):
    found, _, second = session
    wrist = found.table(rate=200).set_index("time [s]")["wrist a"]
    for start, stop in ((0, 10), second.true[[999, 1300]], second.true[[2999, 3000]]):
        assert wrist[start + 0.01 : stop - 0.01].isna().all()
    assert wrist.notna().sum() / 200 == pytest.approx((len(second.true) - 300) / 128, abs=0.2)


def test_a_faster_recording_is_filtered_before_it_is_thinned(session):
    hum = session[0].table(rate=25)["wrist hum"].dropna()
    assert np.percentile(np.abs(hum), 90) < 0.01


def test_labels_go_by_nearest_sample(session):
    phase = session[0].table().set_index("time [s]")["wrist phase"]
    assert set(phase[35:39.98]) == {"walk"} and set(phase[40.02:60]) == {"run"} and phase[:9.9].isna().all()


def test_no_brief_mark_is_lost_in_thinning(session):
    found, _, second = session
    table = found.table(rate=10)
    assert np.allclose(table["time [s]"][table["wrist event"] == "tap"], second.true[3::701], atol=0.051)


def test_retimed_rows_are_the_recordings_own(session):
    found, _, second = session
    table = found.retimed(1)
    assert np.array_equal(table["a"][:1000], second.values[:1000, 0]) and table["a"][1000:1300].isna().all()
    assert np.percentile(np.abs(table["time [s]"] - second.true), 99.5) < 0.002


def test_the_picture_has_the_spans_and_four_views_of_each_later_device(session):
    titles = [axes.get_title("left") for axes in session[0].plot().axes]
    assert len(titles) == 5 and "jumps" in titles[0] and "wrist" in titles[1] and "least convincing" in titles[4]


@pytest.fixture
def files(command):
    for name, own in zip(("mocap", "shoe", "ankle"), three_devices()):
        times = pd.Index(np.arange(len(own.times)) / own.rate, name="time")
        pd.DataFrame(own.values, times).add_prefix("c").to_csv(f"{name}.csv", index=name != "ankle")
    return "mocap.csv", "shoe.csv", "ankle.csv"


def test_the_command_writes_one_table_a_picture_and_retimed_files(files, command, tmp_path):
    outputs = "--out", "all.parquet", "--plot", "all.png", "--retime", "new"
    ran = command("sync", *files, "--file-rate", "ankle=50", "--rate", 20, *outputs, "--json")
    _, shoe, ankle = json.loads(ran.out)["devices"]
    assert shoe["offset"] == pytest.approx(3.2, abs=0.003) and shoe["drift"] == pytest.approx(110e-6, abs=15e-6)
    assert [(round(jump["at"], 1), round(jump["size"], 2)) for jump in ankle["jumps"]] == [(25, 0.5)]
    assert np.allclose(np.diff(pd.read_parquet("all.parquet")["time [s]"]), 0.05)
    assert sorted(file.name for file in (tmp_path / "new").iterdir()) == sorted(files)
    assert (tmp_path / "all.png").stat().st_size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--file-rate"),
        (("--file-rate", "knee=50"), "one of the files"),
        (("--file-rate", "ankle=50", "--anchor", "shoe=3"), "2 number"),
        (("--file-rate", "ankle=50", "--retime", "."), "would be overwritten"),
    ],
)
def test_the_commands_errors_name_its_flags(files, command, options, message):
    ran = command("sync", *files, *options)
    assert ran.code == 2 and message in ran.err
