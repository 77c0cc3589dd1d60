"""Files in each instrument's layout, generated here, and a few as their makers wrote them."""

import gzip
import json
import struct
import sys
from datetime import date, time

import edfio
import ezc3d
import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
import wfdb
from scipy.io import savemat

import warpwise as ww
from warpwise.io.formats import BY_SUFFIX

N = 80
A, B, C = np.random.default_rng(3).normal(size=(3, N)).round(2)
ROWS = np.arange(N)
BEGAN = 1709647200  # 2024-03-05 14:00


def rows(*columns, sep=","):
    return "".join(sep.join(str(cell) for cell in row) + "\n" for row in zip(*columns))


def constant(value):
    return [value] * N


TRAJECTORIES = "Trajectories\n50\n,,Ann:Heel,,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n"
DEVICES = "Devices\n200\n,,Plate - Force,\nFrame,Sub Frame,Fx,Fy\n,,N,N\n" + rows(11 + ROWS // 4, ROWS % 4, A, B)
LVM = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\t{}\n***End_of_Header***\t\n\t\n"
SEGMENT = (
    "Channels\t2\t\t\nDate\t2024/03/05\t2024/03/05\t\nTime\t14:00:0{0}\t14:00:0{0}\t\nY_Unit_Label\tV\tV\t\n"
    "X0\t0\t0\t\nDelta_X\t0.025\t0.025\t\n***End_of_Header***\t\t\t\nX_Value\ta\tb\tComment\n"
)
ACTIGRAPH = (
    "------------ Data File Created By ActiGraph GT3X+ ActiLife v6 date format dd/MM/yyyy at 30 Hz -----------\n"
    "Serial Number: X\nStart Time 14:00:00\nStart Date 05/03/2024\nEpoch Period (hh:mm:ss) 00:0{}:00\n"
    "Download Time 15:00:00\nDownload Date 06/03/2024\nCurrent Memory Address: 0\nCurrent Battery Voltage: 4\n"
    "--------------------------------------------------\n"
)
PLUX = {"column": ["nSeq", "DI", "ECG", "EMG"], "sampling rate": 100, "date": "2024-3-5", "time": "14:0:0.0"}
# The file's text, and its first two channels' names, their unit, the step, and when it began.
EXPORTS = {
    "vicon.csv": (DEVICES, "Plate - Force Fx", "Plate - Force Fy", "N", 0.005, None),
    "markers.csv": (TRAJECTORIES + rows(ROWS + 1, constant(0), A, B, C), "Heel X", "Heel Y", "mm", 0.02, None),
    "a.trc": (
        "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tNumFrames\tUnits\n60\t80\tmm\nFrame#\tTime\tToe\t\t\n\t\tX1\tY1\tZ1\n\n"
        + rows(ROWS + 1, (ROWS / 60).round(3), A, B, C, sep="\t"),
        *("Toe X", "Toe Y", "mm", 1 / 60, None),
    ),
    "a.mot": (
        "walk1\nnRows=80\ninDegrees=no\n\nAngles are in radians.\nendheader\ntime\thip_flexion\tknee_angle\n"
        + rows(ROWS / 100, A, B, sep="\t  "),
        *("hip_flexion", "knee_angle", "rad", 0.01, None),
    ),
    "a.sto": (
        "DataType=Vec3\nendheader\ntime\tfoot\n" + rows(ROWS / 100, rows(A, B, C).split(), sep="\t"),
        *("foot X", "foot Y", "", 0.01, None),
    ),
    "plux.txt": (
        f"# OpenSignals Text File Format\n# {json.dumps({'00:07': PLUX})}\n# EndOfHeader\n"
        + rows(ROWS % 16, ROWS % 7 // 6, A, B, constant(""), sep="\t"),
        *("ECG", "EMG", "", 0.01, BEGAN),
    ),
    "ACC.csv": (
        rows(*[[f"{BEGAN}.000000", "32.000000", *own] for own in (A, B, C)], sep=", "),
        *("ACC X", "ACC Y", "g/64", 1 / 32, BEGAN),
    ),
    "mt.txt": (
        "// Start Time: Unknown\n// Update Rate: 40.0Hz\nPacketCounter\tSampleTimeFine\tAcc_X\tAcc_Y\n"
        + rows([f"{k % 65536:05}" for k in 65500 + ROWS], constant(""), A, B, sep="\t"),
        *("Acc_X", "Acc_Y", "", 0.025, None),
    ),
    "dot.csv": (
        "sep=,\nDeviceTag:,1\n\nPacketCounter,SampleTimeFine,Euler_X,Euler_Y,Status\n"
        + rows(ROWS, (2**32 - 99_999 + 16667 * ROWS) % 2**32, A, B, constant(0)),
        *("Euler_X", "Euler_Y", "", 0.016667, None),
    ),
    "raw.csv": (ACTIGRAPH.format(0) + rows(A, B, C), "Accelerometer X", "Accelerometer Y", "g", 1 / 30, BEGAN),
    "counts.csv": (
        ACTIGRAPH.format(1) + "Axis1,Axis2,Inclinometer Off\n" + rows(A, B, ROWS % 2),
        *("Axis1", "Axis2", "", 60, BEGAN),
    ),
    "emgworks.csv": (
        "".join(
            f"Label: {name} Sampling frequency: 2e+003 Number of points: 80 X start: 0.0e+000 Unit: V Domain Unit: s\n"
            for name in ("EMG 1", "EMG 2")
        )
        + "X[s],EMG 1,X[s],EMG 2\n"
        + rows((ROWS / 2000).round(2), A, (ROWS / 2000).round(2), B),
        *("EMG 1", "EMG 2", "V", 0.0005, None),
    ),
    "discover.csv": (
        "Application:, Trigno Discover (2)\nDate/Time:, x\nCollection Length (seconds):, 1\nS1 (77), , S2 (78)\n"
        "sensor mode: 1\nEMG Time Series (s), EMG (mV), EMG Time Series (s), EMG (mV)\n, 100 Hz, , 100 Hz\n"
        ", 0.01 s, , 0.01 s\n" + rows(ROWS / 100, A, ROWS / 100, B, sep=", "),
        *("S1 EMG (mV)", "S2 EMG (mV)", "mV", 0.01, None),
    ),
    "dlc.csv": (
        "scorer,net,net,net\nbodyparts,nose,nose,nose\ncoords,x,y,likelihood\n" + rows(ROWS, A, B, abs(C)),
        *("nose x", "nose y", "", None, None),
    ),
    "one.lvm": (
        LVM.format("One") + SEGMENT.format(0) + rows(ROWS / 40, A, B, sep="\t"),
        *("a", "b", "V", 0.025, BEGAN),
    ),
    "segments.lvm": (
        LVM.format("No")
        + "".join(SEGMENT.format(k) + rows([""] * 40, A[40 * k :], B[40 * k :], sep="\t") + "\n" for k in (0, 1)),
        *("a", "b", "V", 0.025, BEGAN),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("form", ["plain", "windows", "compressed"])
def test_exports(tmp_path, name, form):
    text, *names, unit, step, began = EXPORTS[name]
    content = text.replace("\n", "\r\n").encode("utf-8-sig") if form == "windows" else text.encode()
    file = tmp_path / (name + ".gz" * (form == "compressed"))
    file.write_bytes(gzip.compress(content) if form == "compressed" else content)
    recording = ww.read(file)
    assert recording.names[:2] == names and recording.units[0] == unit
    assert np.array_equal(recording.values, np.c_[A, B, C][:, : len(recording.names)])
    assert recording.step == pytest.approx(step) and recording.clock.began == began
    assert len(ww.read_collection(tmp_path).series) == 1 and ww.info(file)["format"] != "table"


@pytest.mark.parametrize("name", ["vicon.csv", "dlc.csv", "counts.csv"])
def test_exports_that_went_through_a_spreadsheet(tmp_path, name):
    text, first, *_ = EXPORTS[name]
    table = pd.Series(text.splitlines()).str.split(",", expand=True)
    (tmp_path / name).write_text(table.to_csv(sep=";", header=False, index=False).replace(".", ","))
    table.map(lambda cell: float(cell) if str(cell).lstrip("-")[:1].isdigit() else cell).to_excel(
        tmp_path / "a.xlsx", header=False, index=False
    )
    for recording in map(ww.read, (tmp_path / name, tmp_path / "a.xlsx")):
        assert recording.names[0] == first and np.array_equal(recording.values, np.c_[A, B])


def test_streams_are_put_on_the_fastest_clock(tmp_path, command):
    frames = np.arange(11, 41)  # The markers outlast the plate.
    events = "Events\n50\nSubject,Context,Name,Time (s),Description\nAnn,Left,Foot Strike,0.3,\n\n"
    file = tmp_path / "walk.csv"
    file.write_text(events + DEVICES + "\n" + TRAJECTORIES + rows(frames, constant(0), 4 * frames, A, B))
    whole = ww.read(file)
    assert whole.step == pytest.approx(0.005) and whole.times[0] == 0.2 and len(whole.names) == 5
    assert whole.given[:, 2] == pytest.approx(44 + np.arange(117)) and whole.given[:N, 0] == pytest.approx(A)
    assert whole.gaps[0][:2] == (N, 37) and np.flatnonzero(whole.labels["event"] == "Left Foot Strike") == [20]
    for own in (ww.read(f"{file}:trajectories"), ww.read(file, columns=["Heel"]), ww.read(f"{file}:heel")):
        assert own.step == pytest.approx(0.02) and own.names == ["Heel X", "Heel Y", "Heel Z"]
    assert ww.read(file, columns=["Heel X", "Fx"]).names == ["Heel X", "Plate - Force Fx"]
    assert "Stream 'Devices': 80 rows at 200 Hz" in command("info", file).out
    assert "It has: Devices, Trajectories" in command("info", f"{file}:EMG").err


def test_a_clock_for_each_channel(tmp_path):
    slow = [*(ROWS[:20] / 25), *[0] * 60]
    (file := tmp_path / "a.csv").write_text("X[s],emg,X[s],acc\n" + rows(ROWS / 100, A, slow, 100 * np.array(slow)))
    assert ww.read(file).values[:77] == pytest.approx(np.c_[A, ROWS][:77]) and len(ww.read(f"{file}:25Hz")) == 20


def test_c3d(tmp_path):
    store = ezc3d.c3d()
    for group, key, value in [("POINT", "RATE", [50]), ("POINT", "LABELS", ["Ann:Heel"]), ("POINT", "UNITS", ["mm"])]:
        store["parameters"][group][key]["value"] = value
    store["parameters"]["ANALOG"]["RATE"]["value"], store["parameters"]["ANALOG"]["LABELS"]["value"] = [100], ["Fz"]
    points = np.array([A, B, C, np.ones(N)])[:, None, :40]
    points[:3, 0, 5:25] = np.nan
    store["data"]["points"], store["data"]["analogs"] = points, A[None, None]
    store.add_event([0, 0.1], "Left", "Foot Off")
    store.write(str(file := tmp_path / "a.c3d"))
    markers, whole = ww.read(f"{file}:points"), ww.read(file)
    assert (markers.names[0], markers.units[0], markers.gaps[0][:2]) == ("Heel X", "mm", (5, 20))
    assert whole.values[:, 3] == pytest.approx(A) and whole.labels["event"][10] == "Left Foot Off"


@pytest.mark.parametrize("kind", ["Edf", "Bdf"])
def test_edf_and_bdf(tmp_path, kind):
    signal = getattr(edfio, f"{kind}Signal")
    signals = [signal(A, 20, label="ECG", physical_dimension="mV"), signal(B[:8], 2, label="Temp")]
    store = getattr(edfio, kind)(
        [*signals, signal(ROWS % 2.0, 20, label="Status")],
        recording=edfio.Recording(startdate=date(2024, 3, 5)),
        starttime=time(14),
        annotations=[edfio.EdfAnnotation(1, 0.5, "=asleep")],
    )
    store.write(file := tmp_path / f"a.{kind}")
    whole = ww.read(file)
    assert (whole.names, whole.units, whole.clock.began) == (["ECG", "Temp"], ["mV", ""], BEGAN)
    assert whole.values[::10] == pytest.approx(np.c_[A[::10], B[:8]], abs=1e-3) and "Status" in whole.labels
    assert np.flatnonzero(whole.labels["annotation"]).tolist() == list(range(20, 30))
    assert ww.read(file, columns=["temp"]).step == ww.read(f"{file}:2 Hz").step == 0.5


def test_wfdb(tmp_path):
    wfdb.wrsamp("r", 250, ["mV", "NU"], ["II", "PLETH"], np.c_[A, B], fmt=["16", "16"], write_dir=str(tmp_path))
    for recording in map(ww.read, (tmp_path / "r.hea", tmp_path / "r.dat")):
        assert recording.values == pytest.approx(np.c_[A, B], abs=1e-3) and recording.step == 0.004
    assert len(ww.read_collection(tmp_path).series) == 1


def test_xdf(tmp_path):
    def chunk(tag, content):
        return b"\4" + struct.pack("<IH", len(content) + 2, tag) + content

    def stream(k, name, kind, rate, samples):
        fields = {"name": name, "type": "", "channel_count": 1, "nominal_srate": rate, "channel_format": kind}
        xml = "<info>" + "".join(f"<{key}>{value}</{key}>" for key, value in fields.items()) + "<desc/></info>"
        body = b"".join(b"\10" + struct.pack("<d", when) + value for when, value in samples)
        return chunk(2, struct.pack("<I", k) + xml.encode()) + chunk(3, struct.pack("<IBI", k, 4, len(samples)) + body)

    eeg = stream(
        1,
        "eeg",
        "double64",
        10,
        [(5 + k / 10, struct.pack("<d", value)) for k, value in enumerate(A) if not 40 <= k < 55],
    )
    marks = stream(2, "cues", "string", 0, [(6.01, b"\1\2go")])
    (file := tmp_path / "a.xdf").write_bytes(b"XDF:" + chunk(1, b"<info><version>1.0</version></info>") + eeg + marks)
    recording = ww.read(file)
    assert recording.gaps[0][:2] == (40, 15) and recording.labels["cues"][10] == "go"
    assert recording.step == pytest.approx(0.1)


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg"])
def test_sound(tmp_path, kind):
    tone = 0.4 * np.sin(np.arange(4000)[:, None] / [9, 14])
    soundfile.write(file := tmp_path / f"a.{kind}", tone, 8000)
    assert ww.read(file).values == pytest.approx(tone, abs=0.1 if kind == "ogg" else 1e-4)
    assert ww.read(file, columns=[1]).step == 1 / 8000


def test_parquet(tmp_path):
    stamps = pd.date_range("2024-03-05 15:00", periods=N, freq="20ms", tz="Europe/Paris", name="at")
    table = pd.DataFrame({"knee": A, "side": pd.Categorical((ROWS % 2).astype(str)), "ok": ROWS > 3}, stamps)
    table.to_parquet(file := tmp_path / "a.parquet")
    recording = ww.read(file)
    assert (recording.names, list(recording.labels), recording.clock.began) == (["knee"], ["side", "ok"], BEGAN)
    assert list(ww.dtw(recording, recording).table().at_y) == list(stamps)


def test_las(tmp_path):
    head = "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\n~C\nDEPT.F :\nGR.GAPI :\n~A\n"
    (file := tmp_path / "a.las").write_text(head + rows(900 - ROWS / 4, np.where(ROWS == 5, -999.25, A), sep=" "))
    log = ww.read(file)
    assert (log.names, log.units, log.step, np.flatnonzero(log.missing)) == (["GR"], ["GAPI"], None, [N - 6])


def test_hdf5(tmp_path):
    with h5py.File(file := tmp_path / "a.h5", "w") as store:
        store["imu/time"], store["imu/acc"], store["imu/calibration"] = ROWS / 100, [A, B], np.eye(3)
        store["slow/level"] = C[:40]
        store["slow/level"].attrs.update(sampling_rate=50, units="mm")
    whole = ww.read(file)
    assert whole.values[::2] == pytest.approx(np.c_[A[::2], B[::2], C[:40]]) and whole.units[2] == "mm"
    assert ww.read(f"{file}:/slow").step == 0.02 and "left out imu/calibration" in " ".join(whole.notes)
    with h5py.File(file, "w") as store:
        for trial, rate in (("one", 100), ("two", 50)):
            store[f"{trial}/time"], store[f"{trial}/knee"] = ROWS / rate, A
    with pytest.raises(ww.WarpwiseError, match=r"a\.h5:NAME"):
        ww.read(file)


def test_matlab(tmp_path):
    file, cell = tmp_path / "a.mat", np.array([A[:30], B[:35], C], object)
    savemat(file, {"t": ROWS / 10, "acc": [A, B]})
    assert np.array_equal(ww.read(file).values, np.c_[A, B]) and ww.read(f"{file}:acc").step == pytest.approx(0.1)
    savemat(file, {"val": [A, B], "Fs": 250})
    assert np.array_equal(ww.read(file).values, np.c_[A, B]) and ww.read(file).step == 0.004
    savemat(file, {"walk": {"knee": A, "hip": B}, "run": {"knee": A[:9], "hip": B[:9]}})
    assert ww.read(f"{file}:RUN").names == ["run.knee", "run.hip"]
    for trials in ({"trials": cell}, {"trials": [{"knee": own} for own in cell], "mass": [60, 70, 80]}):
        savemat(file, trials)
        assert [len(series) for series in ww.read_collection(file).series.values()] == [30, 35, N]
        assert len(ww.read(f"{file}:{ww.info(file)['others'][1]}")) == 35
        with pytest.raises(ww.WarpwiseError, match="holds 3 recordings"):
            ww.read(file)


def test_matlab_trials_lie_along_the_axis_that_varies(tmp_path):
    cell = np.empty(2, object)
    cell[:] = np.array([A, B, C])[:, :30], np.array([A, B, C])
    savemat(file := tmp_path / "a.mat", {"trials": cell})
    assert [series.shape for series in ww.read_collection(file).series.values()] == [(30, 3), (N, 3)]
    savemat(file, {"emg": {"volts": A, "fs": 100}, "acc": {"g": B, "fs": 10}})
    assert len(ww.read(file)) == 791


def test_matlab_in_hdf5(tmp_path):
    with h5py.File(file := tmp_path / "a.mat", "w", userblock_size=512) as store:
        arrays = {"knee": [A, B], "#refs#/a": [A[:30]], "#refs#/b": [B[:20]]}
        for name, values in arrays.items():
            store.create_dataset(name, data=values).attrs["MATLAB_class"] = np.bytes_("double")
        store.create_dataset("note", data=np.ones((9, 1), np.uint16)).attrs["MATLAB_class"] = np.bytes_("char")
        references = [[store["#refs#/a"].ref], [store["#refs#/b"].ref]]
        store.create_dataset("trials", data=references, dtype=h5py.ref_dtype).attrs["MATLAB_class"] = np.bytes_("cell")
    with file.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert np.array_equal(ww.read(file).values, np.c_[A, B])
    assert [len(series) for series in ww.read_collection(f"{file}:trials").series.values()] == [30, 20]


def test_the_ucr_archive(tmp_path):
    (tsv := tmp_path / "Toy_TRAIN.tsv").write_text("1\t0\t1\t2\tNaN\n2\t5\t4\t3\t2\n1\t0\t2\t3\t4\n")
    read = ww.read_collection(tsv)
    assert [len(s) for s in read.series.values()] == [3, 4, 4] and list(read.classes.values()) == ["1", "2", "1"]
    with pytest.raises(ww.WarpwiseError, match="holds 3 series"):
        ww.read(tsv)
    stamps = ",".join(f"(2024-01-01 00:{k:02}:00,{k})" for k in range(30) if k != 9)
    (ts := tmp_path / "a.ts").write_text(f"@timeStamps true\n@targetLabel true\n@data\n{stamps}:{stamps}:2.5\n")
    read = ww.read_collection(ts)
    assert read.series[f"{ts}#0"][:, 1] == pytest.approx(range(30)) and read.targets == {f"{ts}#0": 2.5}
    ts.write_text("@classLabel true a\n@data\n1,?,3:a\n")
    assert ww.read_collection(ts).series[f"{ts}#0"].ravel().tolist() == [1, 2, 3] and ww.info(ts)["classes"] == ["a"]


def test_signatures_from_signature_pad_and_with_pressures(tmp_path):
    points = [{"x": x, "y": y, "time": 16 * k, "pressure": 0} for k, (x, y) in enumerate(zip(A, B))]
    for strokes in ([{"points": points[:30]}, {"points": points[30:]}], [points[:30], points[30:]]):
        (file := tmp_path / "a.json").write_text(json.dumps(strokes))
        signature = ww.signatures.read(file)
        assert signature.pressure is None and signature.stroke.sum() == 50 and signature.time[1] == 0.016
    for fourth, pressed in ((400 + ROWS % 30, True), (np.sign(ROWS % 30), False)):
        (file := tmp_path / "a.txt").write_text(f"{N}\n" + rows(A, B, 10 * ROWS, fourth, sep=" "))
        assert (ww.signatures.read(file).pressure is not None) == pressed


@pytest.mark.parametrize("suffix", [suffix[1:] for suffix in (*BY_SUFFIX, ".csv.gz")])
def test_a_misnamed_file_is_refused(tmp_path, suffix):
    (file := tmp_path / f"a.{suffix}").write_text(rows(A, B))
    with pytest.raises(ww.WarpwiseError, match=f"a.{suffix}"):
        ww.read(file)


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    monkeypatch.delitem(sys.modules, "warpwise.io.formats.sound", raising=False)
    (file := tmp_path / "a.wav").write_bytes(b"RIFF")
    with pytest.raises(ww.WarpwiseError, match=r'needs soundfile.*pip install "\.\[formats\]"'):
        ww.read(file)


def test_files_as_their_makers_wrote_them(data):
    plates = [ww.read(data / "formats" / name, columns=["FZ1"]).values for name in ("pc_real.c3d", "dec_int.c3d")]
    assert np.array_equal(*plates) and plates[0].mean() == pytest.approx(-175.856, abs=1e-3)
    assert ww.read(data / "formats/a103l.mat").names == ["II", "V", "PLETH"]
    assert ww.read(f"{data}/formats/a103l.mat:val").values.shape == (82_500, 3)
    assert ww.read(data / "formats/faros.EDF").values.shape == (39_000, 5)
    assert ww.read(data / "devices/shaken-faros.csv.gz").names == ["Accel X", "Accel Y", "Accel Z", "ECG"]
