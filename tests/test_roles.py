"""The part that each column of a plain table plays, and what becomes of gaps and units."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import warpwise as ww

N = 600
ROWS, TIME = np.arange(N), np.arange(N) / 50
NOISE = np.random.default_rng(1).normal(size=(3, N))
WAVE = (np.sin(ROWS / 9) + 0.1 * NOISE[0]).round(4)
RISING = 20 + np.cumsum(1 + 0.1 * NOISE[1])
DEPTH = np.cumsum(np.random.default_rng(2).choice([0.02, 0.04, 0.1], N)).round(2)
KEPT = (ROWS < 200) | (ROWS >= 260)


@pytest.fixture
def saved(tmp_path):
    def save(columns, name="a.csv", rows=slice(None)):
        pd.DataFrame(columns)[rows].to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


CLOCKS = {
    "a counter that wraps": {"time": TIME, "x": ROWS % 256},
    "one that starts at 1": {"c": ROWS % 100 + 1},
    "frames and their parts": {"Frame": ROWS // 10, "Sub Frame": ROWS % 10},
    "two parts to a frame": {"Frame": ROWS // 2, "Sub Frame": ROWS % 2},
    "packets of three rows": {"time": TIME, "p": ROWS // 3 % 64},
    "a count within each trial": {"k": np.r_[0:190, 0:210, 0:200]},
    "an even axis": {"2theta (deg)": 10 + ROWS / 50},
    "packets of any size": {"time": TIME, "packet": np.cumsum(NOISE[2] > 0.5)},
    "a depth": {"Depth (mbsf)": DEPTH},
    "a depth and an age": {"depth": DEPTH, "age [ka]": DEPTH**1.2},
    "a sample's number and its depth": {"sample": ROWS, "depth": DEPTH},
    "a falling age": {"Age": 90 - DEPTH},
    "a wavelength": {"wavelength [nm]": 400 + ROWS / 2},
}
SIGNALS = {
    "a compass": {"time": TIME, "c": (300 + ROWS) % 360},
    "a speed": {"time": TIME, "speed_m_s": DEPTH},
    "the infected": {"t": TIME, "I": RISING.round() * 3},
    "steps taken": {"time": TIME, "step counter": np.cumsum(NOISE[2] > -0.5)},
    "a slower sensor": {"time": TIME, "pulse": np.where(ROWS % 4, np.nan, 60 + ROWS // 200)},
    "a distance at each sample": {"sample": ROWS, "distance": DEPTH},
    "a heading": {"heading": ROWS % 360},
    "a temperature": {"T [°C]": 20 + ROWS / 100},
    "a population": {"people": RISING.round()},
    "a tempo": {"tempo": 100 + 9 * np.sin(ROWS / 90)},
    "a ramp beside a clock": {"time": TIME, "ramp": 5 + ROWS / 4},
    "a distance beside a clock": {"time": TIME, "distance": DEPTH},
    "a depth that goes up and down": {"depth": np.sin(ROWS / 50)},
    "a marker that is mostly hidden": {"heel": np.where(ROWS < 200, NOISE[2], np.nan)},
}
LABELS = {
    "event codes": {"e": np.where(ROWS % 9, np.nan, ROWS % 4)},
    "a subject": {"Subject ID": 7},
    "identifiers": {"key": 10**18 + (1e6 * np.abs(NOISE[2])).astype(int)},
}


@pytest.mark.parametrize("case", CLOCKS)
def test_clocks_and_counters_are_no_channels(saved, case):
    recording = ww.read(saved(CLOCKS[case] | {"wave": WAVE}))
    assert recording.names == ["wave"] and sorted(recording.summary()["clock"]) == sorted(CLOCKS[case])
    assert np.array_equal(recording.rows[:, 0], WAVE) and not recording.gaps
    assert "time" not in CLOCKS[case] or np.array_equal(recording.times, TIME)


@pytest.mark.parametrize("case", SIGNALS)
def test_signals_stay_channels(saved, case):
    assert ww.read(saved(SIGNALS[case] | {"wave": WAVE})).names == [list(SIGNALS[case])[-1], "wave"]


@pytest.mark.parametrize("case", LABELS)
def test_codes_are_labels(saved, case):
    recording = ww.read(saved({"wave": WAVE} | LABELS[case]))
    assert (recording.names, list(recording.labels)) == (["wave"], list(LABELS[case]))


@pytest.mark.parametrize("beside", [{}, {"time": np.cumsum(KEPT) / 50}, {"time": TIME}])
def test_a_counter_shows_lost_packets(saved, beside):
    recording = ww.read(saved(beside | {"packet": ROWS % 256, "wave": WAVE}, rows=KEPT))
    assert np.array_equal(recording.missing[:, 0], ~KEPT) and recording.gaps[0][:2] == (200, 60)
    assert np.allclose(recording.values[KEPT, 0], WAVE[KEPT])


def test_the_clock_and_the_rate_can_be_given(saved):
    file = saved({"z": DEPTH, "wave": WAVE})
    assert ww.read(file).names == ["z", "wave"]
    assert ww.read(file, clock="Z").names == ["wave"] and ww.read(file, clock=0).resampled
    assert ww.read(saved({"time": ROWS[::-1], "wave": WAVE}), rate=200).step == 0.005
    counted = ww.read(saved({"n": ROWS, "wave": WAVE}, rows=KEPT), rate=200)
    assert counted.gaps[0].seconds == pytest.approx(0.3)
    with pytest.raises(ww.WarpwiseError, match="`rate` must be a positive"):
        ww.read(file, rate=0)


def test_a_log_taken_upwards_meets_one_taken_downwards(saved, command):
    rock = np.cumsum(NOISE[2]).round(3)
    down = saved({"DEPTH [m]": 100 + ROWS / 2, "GR": rock}, "down.csv")
    up = saved({"DEPTH [m]": 103 + ROWS[::-1] / 2, "GR": rock[::-1]}, "up.csv")
    for x, y, shift in ((down, up, -3), (up, down, 3)):
        found = ww.dtw(ww.read(x), ww.read(y))
        assert np.array_equal(found.y_index, ROWS[::-1]) and found.y_range == (0, N - 1)
        assert found.time_map(200) == pytest.approx(200 + shift) and ww.read(y).step is None
    assert np.array_equal(ww.dtw(ww.read(up), ww.read(up)).path, np.c_[ROWS, ROWS])
    ran = command("align", down, up, "--anchor-time", "200,203", "--out", "out.csv", "--plot", "out.png")
    assert "Reliable" in ran.out and pd.read_csv("out.csv").GR_y[50:550].to_numpy() == pytest.approx(
        rock[50:550], abs=0.2
    )


@pytest.mark.parametrize("stamp", [2.03, 1.98, 2.0])
def test_an_event_row_may_be_out_of_order(saved, stamp):
    rows = pd.DataFrame({"time": TIME, "wave": WAVE, "event": ""})
    event = pd.DataFrame({"time": [stamp], "event": "blink"})
    recording = ww.read(saved(pd.concat([rows[:101], event, rows[101:]])))
    assert recording.values[:, 0] == pytest.approx(WAVE) and recording.labels["event"][101] == "blink"


def test_a_long_gap_is_marked_and_named(saved, command):
    file = saved({"time [s]": TIME, "knee": np.where(KEPT, WAVE, np.nan), "hip": WAVE[::-1]})
    recording = ww.read(file)
    assert np.array_equal(np.isnan(recording.values[:, 0]), ~KEPT)
    words = "a gap of 60 samples (1.2 s) at row 200 in 'knee'"
    assert words in command("info", file).out and words in command("align", file, file, "--method", "dtw").err
    assert "a.csv has a gap of 60 samples" in command("search", file, file).err


def test_a_code_for_each_file_is_a_label(saved, command):
    files = [saved({"mass": mass, "knee": WAVE}, f"trials{mass}.csv") for mass in (61.5, 80)]
    read = ww.read_collection(files, keep=True)
    assert ww.pairwise(read.series).max() == 0 and read.first_file()["labels"] == ["mass"]
    assert json.loads(command("search", *files, "--json").out)["matches"][0]["distance"] == 0


def test_units_are_converted_or_refused(saved):
    units = {"": 1, " [deg]": 1, " (rad)": np.pi / 180}
    files = [saved({f"knee{unit}": WAVE * size}, f"{k}.csv") for k, (unit, size) in enumerate(units.items())]
    read = ww.read_collection(files)
    assert ww.pairwise(read.series).max() < 1e-9 and "converted knee from rad to deg" in read.notes[0]
    assert ww.dtw_distance(ww.read(files[1]), pd.read_csv(files[2])) < 1e-9
    pixels = ww.read(saved({"knee [px]": WAVE}))
    with pytest.raises(ww.WarpwiseError, match="'knee' in px, where another has it in deg"):
        ww.separate([ww.read(files[1]), pixels])
    assert ww.ctw(ww.read(files[1]), pixels).method == "ctw"


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_long_numbers_and_fine_stamps_are_written_whole(saved, command, out):
    stamps = 1_700_000_000_000_000_001 + 20_000_001 * ROWS
    dates = pd.to_datetime(stamps).astype(str)
    file = saved({"timestamp": stamps, "when": dates, "key": stamps[::-1] % 7 + 10**18, "wave": WAVE})
    file.write_text(file.read_text().replace("\n", "\n,,,\n", 3))
    assert command("align", file, file, "--method", "dtw", "--out", out).code == 0
    table = (pd.read_csv if out == "out.csv" else pd.read_excel)(out, dtype=str)
    for suffix in ("", "_y"):
        assert list(table["timestamp" + suffix]) == list(map(str, stamps))
        assert list(pd.to_datetime(table["when" + suffix], format="ISO8601")) == list(pd.to_datetime(stamps))
        assert table["key" + suffix][1] == str(stamps[-2] % 7 + 10**18)


def test_a_workbook_keeps_its_types_and_its_secrets(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in [["Fz"], [12.125], [700], [250.375], ["3,5"]]:
        book.active.append(row)
    hidden = book.create_sheet("raw")
    hidden.sheet_state = "hidden"
    for value in WAVE:
        hidden.append([value])
    book.save(file)
    assert ww.read(file).values.ravel().tolist() == [12.125, 700, 250.375, 3.5] and len(ww.read(f"{file}:raw")) == N
    for cell, words in (("#DIV/0!", "line 3, column 'Fz': '#DIV/0!'"), ("=A2*2", "cell A3: the formula '=A2")):
        book.active["A3"] = cell
        book.save(file)
        with pytest.raises(ww.WarpwiseError, match=words):
            ww.read(file)


def test_the_library_names_arguments_and_the_command_flags(saved, command):
    file = saved({"time": np.r_[0:300, 0:300], "wave": WAVE})
    with pytest.raises(ww.WarpwiseError, match="`labels`") as refusal:
        ww.read(file)
    assert "--" not in str(refusal.value) and "in --labels to" in command("info", file).err


def test_one_rate_is_for_the_file_that_lacks_one(saved, command):
    timed, bare = saved({"time": TIME, "wave": WAVE}, "timed.csv"), saved({"wave": WAVE}, "bare.csv")
    for rate, last in (("100", [11.98, 5.99]), ("25,100", [23.96, 5.99])):
        command("align", timed, bare, "--rate", rate, "--method", "dtw", "--path", "path.csv")
        assert list(pd.read_csv("path.csv").iloc[-1, 2:]) == pytest.approx(last)


def test_separate_averages_only_what_was_seen(saved):
    t = np.linspace(0, 1, 400)
    clean = [np.exp(-(((t**power - 0.5) / 0.02) ** 2)) + np.sin(6 * t**power) for power in np.linspace(0.9, 1.1, 6)]
    for width in (9, 30):  # filled in by the reader, and left as NaN
        holed = [
            np.where((np.abs(np.arange(400) - s[150:250].argmax() - 150) <= width) & (k % 2 == 1), np.nan, s)
            for k, s in enumerate(clean)
        ]
        files = [saved({"row": np.arange(400), "knee": s}, f"{k}.csv") for k, s in enumerate(holed)]
        found, whole = ww.separate(ww.read_collection(files).series), ww.separate(clean)
        assert abs(found.shape.max() - whole.shape.max()) < 0.03 and found.shape_std.max() < 0.1
        assert np.isnan(found.aligned).any() == (width == 30) and not found.odd_in_shape
        assert found.project(holed[1]).shape_distance < 1e-3
    with pytest.raises(ww.WarpwiseError, match="Every trial has a gap"):
        ww.separate([holed[1], holed[1]])


def test_cycles_with_a_long_gap_are_left_out():
    found = ww.cycles(ww.Recording(np.where(KEPT, WAVE, np.nan)), events=[0, 100, 205, 300, 400])
    assert found.bounds == [(0, 100), (100, 205), (300, 400)] and found[1].missing.sum() == 6


@pytest.mark.parametrize("null", [-999.25, -9999])
def test_a_loggers_null_code_is_missing(saved, null):
    recording = ww.read(saved({"depth": DEPTH, "GR": np.where(ROWS % 50 == 7, null, (70 + 20 * WAVE).round())}))
    assert np.array_equal(np.isnan(recording.given[:, 0]), ROWS % 50 == 7)
    assert f"GR: took {null:g} for missing" in recording.notes


def test_a_value_that_happens_to_be_a_null_code_stays(saved):
    counts = (600 * WAVE).round()
    assert ww.read(saved({"time": TIME, "a": counts - counts.min() - 999})).given.min() == -999


@pytest.mark.parametrize(("name", "times"), [("sensor", TIME), ("what", TIME[ROWS // 2])])
def test_sensors_that_take_turns_in_the_rows_are_refused(saved, name, times):
    file = saved({"time": times, name: ["a", "b"] * (N // 2), "value": WAVE})
    with pytest.raises(ww.WarpwiseError, match=f"take turns between 'a' and 'b' in column '{name}'"):
        ww.read(file)
    assert len(ww.read(file, labels=[name])) == N


def test_a_label_may_change_on_every_row(saved):
    assert list(ww.read(saved({"time": TIME, "foot": ["left", "right"] * (N // 2), "a": WAVE})).labels) == ["foot"]


@pytest.mark.parametrize(("name", "axis"), [("ppm", 12 - ROWS / 50), ("2theta", 10 + ROWS / 50), ("mass", DEPTH)])
def test_a_spectrums_axis_is_not_in_seconds(saved, name, axis):
    recording = ww.read(saved({name: axis, "intensity": WAVE}))
    assert recording.names == ["intensity"] and recording.clock.name == name and recording.step is None


def test_spectra_on_other_steps_are_separated_on_one(saved):
    def spectrum(step):
        nm = np.arange(400, 701, step)
        return ww.read(saved({"wavelength (nm)": nm, "a": np.exp(-(((nm - 480) / 20) ** 2))}, f"{step}.csv"))

    found = ww.separate([spectrum(1), spectrum(1), spectrum(2)])
    assert np.allclose(found.paces, 1, atol=0.02) and "step in wavelength (nm)" in found.notes[0]
    assert found.timings[2, -1] == pytest.approx(150)


def test_two_logs_are_told_their_shift_in_depth(saved):
    depth, signal = 1000 + ROWS / 4, np.convolve(NOISE[0], np.hanning(9), "same")
    x = ww.read(saved({"Depth (m)": depth, "GR": signal}))
    y = ww.read(saved({"Depth (m)": depth + 3, "GR": signal + 0.02 * NOISE[1]}, "b.csv", slice(100, 500)))
    assert "y's Depth (m) reads 3 more than x's" in ww.align(x, y).describe()
