import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import gait_cycles, non_gaussian

STAMPS = pd.date_range("2024-03-05", periods=5, freq="100ms")


@pytest.mark.parametrize(
    "clock", [{"rate": 10}, {"time": np.arange(5) / 10}, {"time": STAMPS}, {"time": STAMPS - STAMPS[0]}]
)
def test_every_way_of_giving_a_clock(clock):
    recording = ww.Recording([3, 1, 4, 1, 5], **clock)
    assert recording.step == pytest.approx(0.1) and recording.times == pytest.approx(np.arange(5) / 10)
    assert recording.values.ravel().tolist() == [3, 1, 4, 1, 5] and not recording.missing.any()


def test_a_table_brings_its_names_units_and_index():
    recording = ww.Recording(pd.DataFrame({"knee [deg]": range(5), "hip": range(5)}, STAMPS), labels={"a": [*"abcde"]})
    assert (recording.names, recording.units, recording.step) == (["knee [deg]", "hip"], ["deg", ""], 0.1)
    assert recording.summary()["labels"] == ["a"]


def test_short_gaps_are_filled_and_long_ones_left():
    values = np.c_[np.arange(100.0), np.arange(100.0)]
    values[5:8, 0] = values[40:60, 1] = np.nan
    recording = ww.Recording(values)
    assert np.array_equal(recording.missing, np.isnan(values))
    assert recording.values[:, 0].tolist() == list(range(100)) and np.isnan(recording.values[:, 1]).sum() == 20
    with pytest.raises(ww.WarpwiseError, match="gap of 20 samples at row 40 in '1'"):
        ww.dtw(recording, values[:3])


def test_gaps_in_the_clock_are_missing():
    time = np.delete(np.arange(100), [5, 6, *range(40, 60)])
    recording = ww.Recording(2 * time, time=time)
    assert np.flatnonzero(recording.missing).tolist() == [5, 6, *range(40, 60)]
    assert np.flatnonzero(np.isnan(recording.values)).tolist() == list(range(40, 60))
    assert recording.values[5, 0] == pytest.approx(10)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rate": 0}, "positive"),
        ({"rate": 1, "time": [0, 1, 2]}, "not both"),
        ({"time": [0, 2, 1]}, "steps back at row 2"),
        ({"time": [0, np.nan, 1]}, "missing at row 1"),
        ({"time": [0, 1]}, "each of the 3 rows"),
        ({"time": ["a", "b", "c"]}, "seconds, durations or dates"),
        ({"names": ["a", "b"]}, "2 names for 1"),
        ({"labels": {"a": [1]}}, "each of 3 rows"),
    ],
)
def test_bad_parts_are_named(options, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.Recording([1, 2, 3], **options)


@pytest.mark.parametrize("method", [ww.align, ww.dtw, ww.ctw, ww.dmtw, ww.lsdtw])
def test_indices_count_a_recordings_own_rows(method):
    x = non_gaussian(0.01, length=200).x
    kept = np.delete(np.arange(200), [30, 31, 32, 33, 120, 121])
    found = method(ww.Recording(x[kept], time=kept / 50), ww.Recording(x, rate=50))
    assert np.median(np.abs(found.y_index - kept)) < 0.7 and found.x_range == (0, len(kept) - 1)
    assert found.time_map([1.0, 3.0]) == pytest.approx([1, 3], abs=0.03)


def test_the_library_gives_seconds_and_tables():
    x = non_gaussian(0.2, length=600).x
    y = sample_at(x, 100 + 0.505 * np.arange(700)).sum(1)
    first = pd.DataFrame(x, pd.date_range("2024-03-05 10:00:10", periods=600, freq="20ms"), ["a", "b"])
    second = pd.DataFrame({"c": y}, pd.date_range("2024-03-05 10:00:00", periods=700, freq="10ms"))
    found = ww.align(first, second, rigid=True)
    assert (found.y_starts_after_seconds, found.offset_seconds) == pytest.approx((2, 12), abs=0.01)
    assert found.clock_drift == found.summary()["drift"] == pytest.approx(0.01, abs=0.002)
    assert list(found.table()) == ["seconds", "a", "b", "seconds_y", "c"]
    assert ww.dtw(x, x).clock_drift is ww.dtw(x, x).reliable is ww.dtw(x, x).x_index_std is None


def test_one_rule_matches_channels_everywhere():
    stride = gait_cycles(1)[0]
    own, other = pd.DataFrame(stride, columns=["knee", "hip"]), ww.Recording(stride[:, ::-1], names=["Hip [°]", "KNEE"])
    assert ww.dtw_distance(own, other) == ww.pairwise([own, other])[0, 1] == ww.search([other], [own]).distances == 0
    assert ww.separate([own, other]).project(other).shape_distance == pytest.approx(0)


def test_separate_brings_recordings_to_one_rate():
    stride = gait_cycles(1)[0][:101]
    found = ww.separate([ww.Recording(stride, rate=100)] * 2 + [ww.Recording(stride[::2], rate=50, name="coarse")])
    assert found.timings[:, -1] == pytest.approx([100, 100, 50], abs=0.5) and "coarse" in found.notes[0]
    assert found.time_maps[2](50) == pytest.approx(0.5, abs=0.03)


def test_cycles_of_a_recording_are_recordings():
    walk = ww.Recording(np.arange(9), rate=10, labels={"Stride": [*"aaabbbccc"]})
    found = ww.cycles(walk, labels="stride")
    assert found.bounds == [(0, 2), (3, 5), (6, 8)] and found[1].times == pytest.approx([0.3, 0.4, 0.5])


@pytest.mark.parametrize(
    ("file", "rows", "x", "y"),
    [
        ("daphnet/S06R02E0.csv", slice(2000, 2700), "1,2,3", "4,5,6"),
        ("bidmc/bidmc_01_Signals.csv", slice(1000), "V,II", "PLETH"),
    ],
)
def test_the_command_and_the_library_are_one_path(data, command, file, rows, x, y):
    pd.read_csv(data / file)[rows].to_csv("a.csv", index=False)
    ran = command("align", "a.csv", "a.csv", "--x-columns", x, "--y-columns", y, "--path", "p.csv")
    found = ww.align(ww.read("a.csv", columns=x.split(",")), ww.read("a.csv", columns=y.split(",")))
    assert ran.code == (0 if found.reliable else 3)
    assert np.array_equal(pd.read_csv("p.csv").iloc[:, :2], found.path)
