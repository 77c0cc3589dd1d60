import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import warpwise as ww

TABLE = pd.DataFrame({"Länge": 1500 * np.sin(np.arange(40) / 3), "hip": np.cos(np.arange(40) / 4)}).round(2)
PLAIN = TABLE.to_csv(index=False)
HEADER, *LINES = PLAIN.splitlines()
STAMPS = pd.date_range("2024-03-05 23:59:50", periods=40, freq="500ms")


def clocked(name, times, **options):
    return TABLE.set_index(pd.Index(times, name=name)).to_csv(**options)


def lines(*parts):
    return "\n".join(line for part in parts for line in ([part] if isinstance(part, str) else part))


@pytest.fixture
def read(tmp_path):
    def written(content, name="a.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return ww.read(tmp_path / name, **options)

    return written


FORMS = {
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.map("{:,.2f}".format).to_csv(index=False),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "aligned spaces": TABLE.to_string(index=False),
    "spaces with dates": clocked("when", STAMPS, sep=" ").replace('"', ""),
    "typographic minus": PLAIN.replace("-", "−"),
    "old line ends": PLAIN.replace("\n", "\r"),
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "windows-1252": PLAIN.encode("cp1252"),
    "title": lines("Left knee, trial 2", PLAIN),
    "export details": lines("Device,X1", "Rate,100", "100,", "", PLAIN),
    "commented header": "# " + PLAIN,
    "units": lines(HEADER, "mm,deg/s", LINES),
    "no units": lines(HEADER, "-,-", LINES),
    "empty rows": lines(HEADER, "", LINES[:5], ",", "  ", LINES[5:], ",", ""),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "row numbers": TABLE.to_csv(),
    "R's row numbers": TABLE.to_csv(index_label=False),
    "milliseconds": clocked("Time (ms)", 20 * np.arange(40)),
    "rounded clock": clocked("t", (np.arange(40) * 0.008).round(2)),
    "unfamiliar clock name": clocked("aika", np.arange(40) / 8),
    "dates": clocked("when", STAMPS),
    "day first": clocked("when", STAMPS.strftime("%d.%m.%Y %H:%M:%S,%f"), sep=";"),
    "month first": clocked("when", STAMPS.strftime("%m/%d/%Y %I:%M:%S %p")),
    "month names": clocked("when", STAMPS.strftime("%d %b %Y %H:%M:%S.%f")),
    "time zones": clocked("when", STAMPS.tz_localize("Europe/Paris")),
    "times over midnight": clocked("when", STAMPS.strftime("%H:%M:%S.%f")),
    "date and time apart": TABLE.assign(date=STAMPS.date, time=STAMPS.time).to_csv(index=False),
    "zone names": clocked("when", STAMPS.strftime("%Y-%m-%d %H:%M:%S.%f CET")),
    "compact dates": clocked("when", STAMPS.strftime("%Y%m%d%H%M%S")),
    "unix times last": TABLE.assign(logged_at=1.7e12 + 20 * np.arange(40) + np.arange(40) % 2).to_csv(index=False),
    "a clock rounded away": clocked("timestamp", ["1.70968E+12"] * 40),
    "a date in parts": TABLE.assign(day=STAMPS.day, hour=STAMPS.hour, second=STAMPS.second).to_csv(index=False),
    "labels": TABLE.assign(activity="sit down; then, stand").to_csv(index=False),
    "newest first": TABLE.set_index(STAMPS)[::-1].to_csv(),
    "a name on two lines": lines('"Länge\n",hip', LINES),
    "a label on two lines": TABLE.assign(note=["two\nlines"] + [""] * 39).to_csv(index=False),
    "comments among the rows": lines(HEADER, LINES[:5], "# paused, then went on", LINES[5:]),
    "a rate written once": lines("rate," + HEADER, "125," + LINES[0], ["," + line for line in LINES[1:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(read, form):
    recording = read(FORMS[form])
    assert recording.names == ["Länge", "hip"]
    assert np.array_equal(recording.values, TABLE)


@pytest.mark.parametrize("form", FORMS)
def test_a_long_file_is_read_in_parts_to_the_same_result(read, monkeypatch, form):
    whole = read(FORMS[form])
    monkeypatch.setattr("warpwise.io.text.BYTES_A_PART", 60)
    monkeypatch.setattr("warpwise.io.text.SCANNED", 50)
    in_parts = read(FORMS[form])
    assert np.array_equal(in_parts.values, whole.values) and in_parts.summary() == whole.summary()


def test_tables_without_names(read):
    assert np.array_equal(read(lines(LINES)).values, TABLE)
    assert np.array_equal(read(lines("40", LINES).replace(",", " ")).values, TABLE)
    assert np.array_equal(read(pd.DataFrame(TABLE.to_numpy() + 0.001).to_csv(index=False)).values, TABLE + 0.001)
    assert np.array_equal(read(clocked("", np.arange(40) / 50, header=False)).values, TABLE)


def test_one_column(read):
    assert read("knee angle\n1,5\n2,25\n-3\n").values.ravel().tolist() == [1.5, 2.25, -3]
    assert read("1\n2\n3\n").values.ravel().tolist() == [1, 2, 3]
    assert read('v\n1\n""\n5\n2\n').values.ravel().tolist() == [1, 3, 5, 2]


def test_names_under_groups(read):
    assert read("knee,,hip,\nX,Y,X,Y\n1,5,3,4\n4,2,2,9\n2,7,5,1\n").names == ["knee X", "knee Y", "hip X", "hip Y"]


def test_workbooks_and_arrays(tmp_path):
    TABLE.set_index(STAMPS).to_excel(tmp_path / "a.xlsx", startrow=2, sheet_name="trial")
    np.save(tmp_path / "a.npy", TABLE)
    savemat(tmp_path / "a.mat", {"knee": TABLE.to_numpy(), "rate": 50, "t": np.arange(40)})
    savemat(tmp_path / "b.mat", {"knee": TABLE.to_numpy(), "other": np.ones(3)})
    for name in ("a.xlsx", "a.xlsx:trial", "a.npy", "a.mat", "b.mat:knee"):
        assert np.array_equal(ww.read(tmp_path / name).values, TABLE)
    with pytest.raises(ww.WarpwiseError, match=r"b\.mat:NAME"):
        ww.read(tmp_path / "b.mat")
    np.save(tmp_path / "pickled.npy", np.array([{}, {}]))
    with pytest.raises(ww.WarpwiseError, match="not a readable"):
        ww.read(tmp_path / "pickled.npy")


def test_signals_with_names_like_clocks_stay_channels(read):
    table = pd.DataFrame({"reach": np.linspace(0, 1, 40) ** 2, "T": TABLE.hip, "stride time": TABLE.hip})
    assert read(table.to_csv(index=False)).names == list(table)


def test_a_unit_of_time_is_taken_at_its_word(read):
    steps = {unit: read(clocked(f"time ({unit})", np.arange(40) / 4)).step for unit in ("hr", "days", "yr")}
    assert steps == {"hr": 900, "days": 21600, "yr": None}


def test_names_alone_make_no_format(read):
    assert read(clocked("", np.arange(40), header=False, sep="\t"), "walk_TEST.txt").values.shape == (40, 2)
    assert len(read("time,a,time,b\n-2,3,-2,1\n-1,1,-1,5\n0,4,0,9\n")) == 3


def test_columns_by_name_or_number(read):
    assert read(FORMS["milliseconds"], columns=["HIP", 1]).names == ["hip", "Länge"]
    assert read(PLAIN, labels=["hip"]).names == ["Länge"]
    with pytest.raises(ww.WarpwiseError, match="is the clock"):
        read(FORMS["milliseconds"], columns=["time"])
    with pytest.raises(ww.WarpwiseError, match="0 'Länge', 1 'hip'"):
        read(PLAIN, columns=["knee"])


def test_day_and_month_are_told_by_the_steps_or_left_as_written(read):
    months = read(clocked("date", pd.date_range("2020-01-01", periods=40, freq="MS").strftime("%d/%m/%Y")))
    assert months.clock.times[1] == 31 * 86400
    clock = read(clocked("date", STAMPS.shift(1, "h").strftime("%d/%m/%Y %H:%M:%S.%f"))).clock
    assert clock.began is None and clock.written(np.array([0.25]))[0] == "06/03/2024 00:59:50.250000"
    assert read(clocked("time", 45356.42 + np.arange(40) / 64 / 86400)).step == pytest.approx(1 / 64, rel=1e-3)


def test_short_gaps_are_filled_and_reported(read):
    recording = read("time,a,b\n0,,0\n1,1,NA\n2,2,4\n3,0,1\n")
    assert recording.values.tolist() == [[1, 0], [1, 2], [2, 4], [0, 1]]
    assert "filled 2 missing" in recording.notes[0]


def test_an_uneven_clock_is_resampled(read):
    times = np.delete(np.arange(60), [20, 21, 22])
    recording = read(pd.DataFrame({"time": times / 10, "v": abs(times - 40)}).to_csv(index=False))
    assert recording.values.ravel() == pytest.approx(abs(np.arange(60) - 40))
    assert recording.places == pytest.approx(times)
    assert "uneven clock" in recording.notes[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (lines(HEADER, LINES[:3], "1,oops", LINES[3:]), "line 5, column 'hip': 'oops'"),
        (lines(HEADER, "oops,1", LINES), "line 2.*oops"),
        (lines("v", "1", "5", "oops", ["2", "7"] * 9), "line 4.*oops"),
        (lines(HEADER, LINES[:3], HEADER, LINES), "line 5"),
        (lines(HEADER, "1,#DIV/0!", LINES), "line 2.*#DIV/0!"),
        (lines(HEADER, LINES, "1,inf"), "line 42.*inf"),
        (lines(HEADER, LINES, "1,2,3"), "line 42 has 3 cells"),
        (lines(HEADER, LINES, '1,"2', LINES), "line 42 has a quote"),
        (lines(FORMS["labels"].strip(), "1,2,Total"), "summary row"),
        ('a,b\n"1,234",5\n"2,345",2\n"1,111",7\n', "thousands mark"),
        ("Zeit;a\n0;950\n1;1.020\n2;980\n3;1.100\n", "1.020.*thousands mark"),
        (clocked("time", 9 - np.arange(40) / 8), "earlier"),
        (clocked("millis", (65000 + 20 * np.arange(40)) % 65536), "earlier"),
        ("a,b\n1.5 kg,5\n2.5 kg,2\n0.5 kg,7\n", "1.5 kg"),
        (clocked("time", np.r_[0:20, 5:25]), "line 22.*earlier"),
        (clocked("time", np.r_[0:20, 1e9 : 1e9 + 20]), "line 22.*gap"),
        (b"\0\1\2\3\xff" * 50, "binary"),
        ("[\n[1, 2],\n[3, 4],\n[5, 1]\n]", "JSON"),
        ("<?xml version='1.0'?>\n<a>\n1 2\n3 4\n5 1\n</a>", "XML"),
        (lines(HEADER, LINES, "1 2").replace(",", " ").replace("\n1 2", "\n7"), "line 42 has 1 cells"),
    ],
    ids=range(22),
)
@pytest.mark.parametrize("bytes_a_part", [1, 1 << 20])
def test_faults_are_named(read, monkeypatch, content, words, bytes_a_part):
    monkeypatch.setattr("warpwise.io.text.BYTES_A_PART", bytes_a_part)
    with pytest.raises(ww.WarpwiseError, match=words):
        read(content)


def test_public_files(data):
    assert ww.read(data / "daphnet/S06R02E0.csv").values.shape == (7040, 10)
    heart = ww.read(data / "bidmc/bidmc_01_Signals.csv")
    assert (heart.names, heart.notes) == (["RESP", "PLETH", "V", "AVR", "II"], [])
