"""Text exports whose headers say more than a row of names, each generated here."""

import gzip
import json

import numpy as np
import pytest
from test_formats import BEGAN, ROWS, A, B, C, constant, rows

import warpwise as ww

TABS = {"sep": "\t"}
SECONDS, STAMPS = ROWS / 100, [f"2024-03-05 14:{k // 60:02}:{k % 60:02}" for k in ROWS]
LABCHART = (
    "Interval=\t10 ms\nExcelDateTime=\t{:.10f}\t03/05/24 14:00:00\nTimeFormat=\tStartOfBlock\n"
    "ChannelTitle=\tFlow\tGrip\nRange=\t5 V\t5 V\nUnitName=\tL/s\t*\n"
)
QUALISYS = "NO_OF_FRAMES\t80\nFREQUENCY\t200\nTIME_STAMP\t2024-03-05, 14:00:00\t12.5\nDATA_INCLUDED\t3D\n"
# The file's text, and its first two channels' names, their unit, the step, and when it began.
EXPORTS = {
    "toa5.dat": (
        '"TOA5","Mast","CR300"\n"TIMESTAMP","RECORD","U","T"\n"TS","RN","meters/second",""\n"","","Smp","Avg"\n'
        + rows(STAMPS, ROWS, A, B),
        *("U", "T", "meters/second", 1, BEGAN),
    ),
    "motive.csv": (
        "Format Version,1.23,Take Name,a,Export Frame Rate,100.0,Capture Start Time,2024-03-05 02.00.00.000 PM,"
        "Length Units,Meters\n\n,Type,Rigid Body,Rigid Body,Rigid Body\n,Name,Bat,Bat,Bat\n,ID,1,1,1\n"
        ",,Position,Rotation,Mean Marker Error\nFrame,Time (Seconds),X,W,\n" + rows(ROWS, SECONDS, A, B, C),
        *("Bat X", "Bat Rotation W", "m", 0.01, BEGAN),
    ),
    "markers.tsv": (
        QUALISYS + "MARKER_NAMES\tleft toe\n" + rows(A, B, C, **TABS),
        *("left toe X", "left toe Y", "mm", 0.005, BEGAN),
    ),
    "headed.tsv": (
        QUALISYS
        + "EVENT\tgo\t11\t0.05\nMARKER_NAMES\ttoe\nFrame\tTime\ttoe X\ttoe Y\ttoe Z\t\n"
        + rows(ROWS + 1, ROWS / 200, A, B, C, **TABS),
        *("toe X", "toe Y", "mm", 0.005, BEGAN),
    ),
    "skeleton.tsv": (
        QUALISYS + "Frame\tTime\tHips\tX\tY\n" + rows(ROWS + 1, ROWS / 200, constant(""), A, B, **TABS),
        *("Hips X", "Hips Y", "mm", 0.005, BEGAN),
    ),
    "bodies.tsv": (
        QUALISYS + "BODY_NAMES\tbat\tball\n" + rows(*[A, B] * 8, constant(""), *[C] * 16, **TABS),
        *("bat X", "bat Y", "mm", 0.005, BEGAN),
    ),
    "forces.tsv": (
        QUALISYS + "FIRST_SAMPLE\t201\nForce_X\tForce_Y\n" + rows(A, B, **TABS),
        *("Force_X", "Force_Y", "N", 0.005, BEGAN + 1),
    ),
    "selection.txt": (
        LABCHART.format(25569 + BEGAN / 86400) + rows(432 + 5 * SECONDS, A, B, **TABS),
        *("Flow", "Grip", "L/s", 0.05, BEGAN + 432),
    ),
    "newer.csv": ("CH1V,CH2V,t0 =-5e-03, tInc = 1e-06,\n" + rows(A, B), *("CH1", "CH2", "V", 1e-6, None)),
    "older.csv": ("X,CH1,CH2\nSecond,Volt,Volt,\n" + rows(SECONDS, A, B), *("CH1", "CH2", "Volt", 0.01, None)),
    "river.tsv": (
        "site_no\tdatetime\ta\tb\n15s\t20d\t14n\t14n\n" + rows(constant(7), STAMPS, A, B, **TABS),
        *("a", "b", "", 1, BEGAN),
    ),
    "shimmer.csv": (
        "S1_Timestamp_Unix,a,b\nms,uS,uS\n" + rows(1000 * BEGAN + 10 * ROWS, A, B),
        *("a", "b", "uS", 0.01, BEGAN),
    ),
    "heart.csv": ("HR time,a,b\n" + rows(ROWS / 4, A, B), *("a", "b", "", 0.25, None)),
    "hobo.csv": (
        '"Date-Time (EST)","Temp , °C",b\n' + rows(STAMPS, A, B),
        *("Temp , °C", "b", "°C", 1, BEGAN + 5 * 3600),
    ),
    "labchart.txt": (
        LABCHART.format(25569 + BEGAN / 86400) + rows(SECONDS, A, B, **TABS),
        *("Flow", "Grip", "L/s", 0.01, BEGAN),
    ),
    "rigol.csv": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-4e-04,1e-05\n" + rows(ROWS, A, B, constant("")),
        *("CH1", "CH2", "Volt", 1e-5, None),
    ),
    "remarks.csv": (
        "Export,,,\nRow,When,Counts,Steps\n,,counts,\n,,,(per epoch)\n" + rows(ROWS, STAMPS, A, B),
        *("Counts", "Steps", "counts", 1, BEGAN),
    ),
    "types.csv": ("time,a,b\ns,mV,mV\nfloat,float,float\n" + rows(SECONDS, A, B), *("a", "b", "mV", 0.01, None)),
    "stray.tsv": ("time\ta\tb\nspare\n" + rows(SECONDS, A, B, **TABS), *("a", "b", "", 0.01, None)),
    "keys.csv": ("Name:,a,b\nUnit:,N,N\n\nStore rate:,1,1\n\n" + rows(STAMPS, A, B), *("a", "b", "N", 1, BEGAN)),
    "rate.csv": ("# Sampling rate: 2 kHz\na,b\n" + rows(A, B), *("a", "b", "", 5e-4, None)),
    "two rates.csv": ("Sample rate: 10 Hz\nStore rate: 1 Hz\na,b\n" + rows(A, B), *("a", "b", "", None, None)),
    "labels.tsv": (
        "time\tleft foot\tphase\tb\n" + rows(SECONDS, A, constant("Trial 1"), B, **TABS),
        *("left foot", "b", "", 0.01, None),
    ),
    "labels.csv": ("time;a;phase;b\n" + rows(SECONDS, A, constant("lap 1 2"), B, sep=";"), *("a", "b", "", 0.01, None)),
    "commas.txt": ("time a b\n" + rows(SECONDS, A, B, sep=" ").replace(".", ","), *("a", "b", "", 0.01, None)),
    "mixed.txt": ("time\ta b\n" + rows(SECONDS, rows(A, B, sep=" ").split("\n"), **TABS), *("a", "b", "", 0.01, None)),
    "muscles.sto": (
        "Static Optimization\ninDegrees=no\nendheader\ntime\tadd_long_r\tflex_dig_r\n" + rows(SECONDS, A, B, **TABS),
        *("add_long_r", "flex_dig_r", "", 0.01, None),
    ),
    "quaternions.sto": (
        "DataType=Quaternion\nendheader\ntime\thip\n" + rows(SECONDS, rows(A, B, C, C).split(), **TABS),
        *("hip W", "hip X", "", 0.01, None),
    ),
    "a.slist": (
        "".join(
            f"TIMESERIES XX_HILL__{name}_D, 80 samples, 50 sps, 2024-03-05T14:00:00.000000, SLIST, FLOAT, Counts\n"
            + rows(*own.reshape(-1, 5).T, **TABS)
            for name, own in (("SHE", A), ("SHN", B))
        ),
        *("SHE", "SHN", "Counts", 0.02, BEGAN),
    ),
}


@pytest.fixture
def read(tmp_path):
    def saved_and_read(text, name="a.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return ww.read(tmp_path / name)

    return saved_and_read


@pytest.mark.parametrize("name", EXPORTS)
def test_names_units_rate_and_start_are_kept(read, name):
    text, *names, unit, step, began = EXPORTS[name]
    recording = read(text, name)
    assert recording.names[:2] == names and recording.units[0] == unit
    assert recording.values[:, :2] == pytest.approx(np.c_[A, B]) and recording.step == pytest.approx(step)
    assert (recording.clock and recording.clock.began) == pytest.approx(began, abs=1e-4)


@pytest.mark.parametrize("name", ["toa5.dat", "motive.csv", "markers.tsv", "labchart.txt", "rigol.csv"])
def test_an_export_that_was_saved_again_reads_the_same(read, name):
    text = EXPORTS[name][0]
    first, rest = text.split("\n", 1)
    saved = ["Trial 3\n\n" + text, f"{first}\n\n{rest}", text.replace("\t" if "\t" in text else ",", ";")]
    for recording in map(read, saved):
        assert recording.names[:2] == list(EXPORTS[name][1:3]) and recording.step == pytest.approx(EXPORTS[name][4])


@pytest.mark.parametrize("name", EXPORTS)
def test_a_file_that_is_cut_anywhere_is_read_or_refused(read, name):
    text = EXPORTS[name][0]
    for stop in range(5, 400, 7):
        try:
            assert len(read(text[:stop], name)) <= 80
        except ww.WarpwiseError as error:
            assert name in str(error)


def test_an_instruments_numbers_have_no_thousands_marks(read):
    recording = read(QUALISYS + "MARKER_NAMES\ta\n" + "309.477\t319,968\t1.5\n" * 9)
    assert recording.values[0].tolist() == [309.477, 319.968, 1.5]


def test_labcharts_blocks_keep_their_starts_and_comments(read):
    first, second = (LABCHART.format(45000 + late / 86400) + rows(SECONDS, A, B, **TABS) for late in (0, 2))
    recording = read(first + second.replace(f"{B[5]}\n", f"{B[5]}\t#* squeeze now\n", 1))
    assert recording.length == 280 and recording.labels["Comment"][85] == "squeeze now"


def test_a_marker_that_qualisys_lost_is_missing(read):
    lost = ROWS // 3 == 4
    assert np.array_equal(
        read(QUALISYS + "MARKER_NAMES\ta\n" + rows(*[A * ~lost + ~lost * 9] * 3, **TABS)).missing[:, 0], lost
    )


def test_bids_sidecars_are_inherited_and_the_nearer_overrides(tmp_path):
    (folder := tmp_path / "sub-01" / "func").mkdir(parents=True)
    stated = {"SamplingFrequency": 25, "StartTime": -2, "Columns": ["cardiac", "breath"], "cardiac": {"Units": "mV"}}
    (tmp_path / "task-tap_physio.json").write_text(json.dumps(stated))
    (folder / "sub-01_task-tap_physio.json").write_text('{"SamplingFrequency": 50}')
    (folder / "sub-01_task-hum_physio.json").write_text('{"SamplingFrequency": 99}')
    (file := folder / "sub-01_task-tap_run-1_physio.tsv.gz").write_bytes(gzip.compress(rows(A, B, **TABS).encode()))
    recording = ww.read(file)
    assert (recording.names, recording.units) == (stated["Columns"], ["mV", ""])
    assert (recording.step, recording.start) == (0.02, -2)


def test_blank_cells_among_aligned_columns_keep_their_places(read):
    lines = [f"{k / 2:8.1f}{'' if k == 9 else A[k]:>9}{'' if k < 3 else B[k]:>9}".rstrip() for k in ROWS]
    recording = read("\n".join(["   depth        a        b", *lines]))
    assert (
        np.argwhere(recording.missing).tolist() == [[0, 1], [1, 1], [2, 1], [9, 0]] and recording.values[9, 1] == B[9]
    )


def test_events_after_the_last_reading_shift_none(read):
    recording = read("time,a,event\n" + rows(10 * ROWS, A, constant("")) + "793,,stopped\n794,,end\n")
    assert recording.values[:80, 0] == pytest.approx(A) and recording.labels["event"][-1] == "end"


def test_a_campbell_logger_out_of_range_and_at_midnight(read):
    recording = read(EXPORTS["toa5.dat"][0].split("2024")[0] + '"2024-03-05 23:00",1,INF,1\n"2024-03-05 24:00",2,3,2\n')
    assert recording.step == 3600 and recording.missing[:, 0].tolist() == [True, False]


def test_two_eyes_that_take_turns_are_not_one_recording(read):
    with pytest.raises(ww.WarpwiseError, match="take turns"):
        read("time,eye_id,a\n" + rows(SECONDS, ROWS % 2, A))


def test_a_skin_conductance_that_rises_is_no_clock(read):
    assert read("time,EDA (µS)\n" + rows(SECONDS, 2 + SECONDS)).names == ["EDA (µS)"]


def test_each_column_has_its_role(read):
    recording = read("time,world_index,inhale,a\n" + rows(SECONDS, ROWS // 7, ROWS % 2, A))
    assert recording.names == ["inhale", "a"] and list(recording.labels) == ["world_index"]


def test_packet_numbers_that_other_messages_share_lose_no_rows(read):
    assert read("Packet number,a\n" + rows(np.cumsum(np.resize([2, 1, 2, 2, 1], 80)), A)).values[:, 0] == pytest.approx(
        A
    )


@pytest.mark.parametrize(("name", "words"), [("a.wmv", "is a video"), ("a.xls", "as .xlsx"), ("a.png", "a picture")])
def test_what_is_not_read_is_named_for_what_it_is(read, name, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        read("\0\1", name)


def test_the_public_headers_are_read_or_refused(data):
    for name, wanted in json.loads((data / "headers/expected.json").read_text("utf-8")).items():
        if "refusal" not in wanted and "stream" not in wanted:
            assert len(ww.read(data / "headers" / name)) in np.ravel(wanted["rows"]), name
