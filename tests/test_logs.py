"""Binary files whose metadata or whose faults matter, each generated here."""

import struct
from datetime import UTC, datetime, time

import c3d
import edfio
import h5py
import numpy as np
import pandas as pd
import pymseed
import pytest
import soundfile
from fitdecode.utils import compute_crc
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.io import savemat
from test_formats import BEGAN, ROWS, A, B, N

import warpwise as ww
from warpwise.io.dejitter import dejittered

START = datetime.fromtimestamp(BEGAN, UTC)


def facts(recording):
    return recording.names, recording.units, pytest.approx(recording.step), recording.clock.first_date


def test_fit_even_if_it_is_cut_short(tmp_path):
    fields = bytes([253, 4, 0x86, 0, 4, 0x85, 3, 1, 2])  # the stamp, the latitude and the heart rate
    body = struct.pack("<BBBHB", 0x40, 0, 0, 20, 3) + fields
    body += b"".join(struct.pack("<BIiB", 0, BEGAN - 631065600 + k, 2**29 + k * k, 60 + k % 9) for k in ROWS)
    whole = struct.pack("<BBHI4s", 12, 16, 100, len(body), b".FIT") + body
    (file := tmp_path / "a.fit").write_bytes(whole + struct.pack("<H", compute_crc(whole)))
    recording = ww.read(file)
    assert facts(recording) == (["position_lat", "heart_rate"], ["deg", "bpm"], 1, START)
    assert recording.values[0].tolist() == [45, 60]
    file.write_bytes(whole[:-95])
    assert len(ww.read(file)) == N - 10 and "cut short" in ww.read(file).notes[0]


def test_gpx(tmp_path):
    points = "".join(
        f'<trkpt lat="{48 + a}" lon="{b}"><time>2024-03-05T15:{k:02}:00+01:00</time>'
        f"<extensions><n:Point><n:hr>{90 + k}</n:hr></n:Point></extensions></trkpt>"
        for k, a, b in zip(range(60), A, B)
    )
    document = f'<gpx version="1.1" xmlns:n="urn:n"><trk><trkseg>{points}</trkseg></trk></gpx>'
    (file := tmp_path / "a.gpx").write_text(document)
    assert facts(ww.read(file)) == (["latitude", "longitude", "hr"], ["deg", "deg", "bpm"], 60, START)


def test_ulog(tmp_path):
    def message(kind, body):
        return struct.pack("<Hc", len(body), kind) + body

    content = b"ULog\1\x12\x35\0" + bytes(8) + message(b"F", b"imu:uint64_t timestamp;float[2] gyro;")
    content += message(b"A", b"\0\0\0imu") + message(b"L", b"6" + struct.pack("<Q", 2_100_000) + b"armed")
    content += b"".join(message(b"D", struct.pack("<HQff", 0, 2_000_000 + 10_000 * k, A[k], B[k])) for k in ROWS)
    (file := tmp_path / "a.ulg").write_bytes(content)
    recording = ww.read(f"{file}:imu")
    assert facts(recording) == (["gyro[0]", "gyro[1]"], ["", ""], 0.01, None) and recording.start == 2
    assert recording.values == pytest.approx(np.c_[A, B], 1e-6) and recording.labels["message"][10] == "armed"


@pytest.mark.parametrize("version", [1, 2])
def test_ros_by_the_sensors_own_stamps(tmp_path, version):
    store = get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.LATEST)
    types, kind = store.types, "geometry_msgs/msg/Vector3Stamped"
    if version == 1:
        writer, serialised = rosbag1.Writer(tmp_path / "a.bag"), store.serialize_ros1
    else:
        writer = rosbag2.Writer(tmp_path / "a", version=9, storage_plugin=rosbag2.StoragePlugin.MCAP)
        serialised = store.serialize_cdr
    with writer:
        topic = writer.add_connection("/arm/force", kind, typestore=store)
        for k in range(40):
            stamp = types["builtin_interfaces/msg/Time"](BEGAN, 20_000_000 * k)
            header = types["std_msgs/msg/Header"](*[k] * (version == 1), stamp, "base")
            message = types[kind](header, types["geometry_msgs/msg/Vector3"](A[k], B[k], 0.0))
            writer.write(topic, BEGAN * 10**9 + 20_000_000 * k + 5_000_000 * (k % 3), serialised(message, kind))
    recording = ww.read(f"{next(tmp_path.rglob('*.bag' if version == 1 else '*.mcap'))}:/arm/force")
    assert facts(recording) == (["vector.x", "vector.y", "vector.z"], [""] * 3, 0.02, START)
    assert recording.values[:, :2] == pytest.approx(np.c_[A, B][:40])


def test_miniseed_with_a_gap(tmp_path):
    traces, counts = pymseed.MS3TraceList(), (100 * A).astype(np.int32)
    for late in (0, 3):
        traces.add_data("FDSN:XX_HILL__B_H_Z", counts, "i", 40.0, starttime_seconds=BEGAN + late)
    traces.to_file(str(file := tmp_path / "a.mseed"))
    recording = ww.read(file)
    assert facts(recording) == (["BHZ"], [""], 0.025, START) and recording.gaps[0][:2] == (80, 40)


@pytest.mark.parametrize("kind", ["mp3", "aiff"])
def test_more_kinds_of_sound(tmp_path, kind):
    soundfile.write(file := tmp_path / f"a.{kind}", wave := 0.5 * np.sin(np.arange(8000) / 5), 8000)
    assert ww.read(file).step == 1 / 8000 and ww.read(file).values[:, 0] == pytest.approx(wave, abs=0.1)


def test_biopac_and_labchart_for_matlab(tmp_path):
    step = {"isi": 2, "isi_units": "ms"}
    savemat(file := tmp_path / "a.mat", dict(data=np.c_[A, B], labels=["a", "bb"], units=["mV", "V"], **step))
    assert facts(ww.read(file)) == (["a", "bb"], ["mV", "V"], 0.002, None)
    places = {"datastart": [[1], [81]], "dataend": [[80], [160]], "samplerate": [[100], [100]], "tickrate": 100}
    words = {"titles": ["a", "bb"], "unittext": ["N"], "unittextmap": [[-1], [1]], "comtext": ["go"]}
    savemat(file, dict(data=np.r_[A, B], blocktimes=719529 + BEGAN / 86400, com=[-1, 1, 10, 1, 1], **places, **words))
    recording = ww.read(file)
    assert facts(recording) == (["a", "bb"], ["", "N"], 0.01, START.replace(tzinfo=None))
    assert recording.values == pytest.approx(np.c_[A, B]) and recording.labels["Comment"][10] == "go"


def test_nwb_opensignals_and_cf_in_hdf5(tmp_path):
    with h5py.File(file := tmp_path / "a.nwb", "w") as store:
        store["session_start_time"], series = "2024-03-05T13:59:57+00:00", store.create_group("acquisition/pulse")
        series["data"], series["starting_time"] = np.rint(100 * A).astype(np.int16), 3.0
        series["data"].attrs.update(conversion=0.01, offset=1.0, unit="volts")
        series["starting_time"].attrs["rate"] = 500.0
    assert facts(ww.read(file)) == (["pulse"], ["volts"], 0.002, START)
    assert ww.read(f"{file}:acquisition/pulse").values[:, 0] == pytest.approx(A + 1)
    with h5py.File(file := tmp_path / "b.h5", "w") as store:
        store["00:07/raw/channel_1"], store["00:07/raw/nSeq"], store["00:07/support/t"] = A[:, None], ROWS % 16, [1, 2]
        store["00:07"].attrs.update({"sampling rate": 200, "date": "2024-3-5", "time": "14:0:0.0"})
    assert facts(ww.read(file)) == (["channel_1"], [""], 0.005, START.replace(tzinfo=None))
    with h5py.File(file := tmp_path / "c.nc", "w") as store:
        store["level"], store["time"] = A, 8 + ROWS / 4
        store["time"].attrs["units"] = "hours since 2024-03-05 06:00:00 0:00"
    assert facts(ww.read(file)) == (["level"], [""], 900, START.replace(tzinfo=None))
    with h5py.File(file, "r+") as store:
        store["time"].attrs["units"] = "hours since 1-1-1 00:00:0.0"
    assert facts(ww.read(file)) == (["level"], [""], 900, None)


def test_dates_in_records_and_unix_times_in_an_index(tmp_path):
    stamps = 1000 * BEGAN + 20 * ROWS
    np.save(file := tmp_path / "a.npy", np.rec.fromarrays([stamps.astype("M8[ms]"), A], names="when,a"))
    assert facts(ww.read(file)) == (["a"], [""], 0.02, START.replace(tzinfo=None))
    pd.DataFrame({"a": A}, stamps).to_parquet(file := tmp_path / "a.parquet")
    assert facts(ww.read(file)) == (["a"], [""], 0.02, START)


def test_edf_with_no_date_and_an_annotation_in_latin_1(tmp_path):
    marks = [edfio.EdfAnnotation(1, None, "rXveil"), edfio.EdfAnnotation(2, None, "asleep again")]
    content = edfio.Edf([edfio.EdfSignal(A, 20)], starttime=time(9, 30), annotations=marks).to_bytes()
    (file := tmp_path / "a.edf").write_bytes(content.replace(b"rXveil", "réveil".encode("latin-1")))
    assert ww.read(file).labels["annotation"][20] == "réveil" and ww.info(file)["streams"][0]["began"] == "09:30:00"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("scale", "markers"), [(0.1, 2), (-1.0, 2), (0.1, 0)], ids=["whole", "floats", "no points"])
def test_c3d_is_read_as_its_library_reads_it(tmp_path, scale, markers, rng):
    writer = c3d.Writer(point_rate=50, analog_rate=100, point_scale=scale)
    points = np.dstack([rng.integers(-900, 900, (N, markers, 3)), rng.integers(-1, 9, (N, markers, 2))])
    writer.add_frames([(own.astype(np.float32), rng.integers(-900, 900, (3, 2)).astype(float)) for own in points])
    writer.set_point_labels(["a", "b"])
    writer.set_analog_labels(["u", "v", "w"])
    writer.set_analog_offsets([-5, 0, 7])
    writer.header.encode_events([(0.2, "HIT")])
    with (file := tmp_path / "a.c3d").open("w+b") as stream:
        writer.write(stream)
        stream.seek(0)
        _, places, analogs = zip(*c3d.Reader(stream).read_frames())
    recording = ww.read(f"{file}:analogs")
    assert recording.values == pytest.approx(np.hstack(analogs).T) and recording.labels["event"][20] == "HIT"
    if markers:
        seen = np.where(np.array(places)[..., 3:4] < 0, np.nan, np.array(places)[..., :3]).reshape(N, -1)
        assert ww.read(f"{file}:points").given == pytest.approx(seen, nan_ok=True)


def test_a_las_code_that_the_header_does_not_state_is_missing(tmp_path):
    body = "".join(f"{100 + k / 2} {-999.25 if k == 7 else 60 + A[k]}\n" for k in ROWS)
    (file := tmp_path / "a.las").write_text(f"~V\n VERS. 2.0 :\n WRAP. NO :\n~W\n~C\n DEPT.M :\n GR.GAPI :\n~A\n{body}")
    assert np.flatnonzero(ww.read(file).missing).tolist() == [7]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("chunk", "jitter"), [(1, 0), (1, 0.003), (32, 0.004)])
@pytest.mark.parametrize("lost", [0, 15, 190, 3000])
def test_jitter_is_removed_but_no_dropout(seed, chunk, jitter, lost):
    rng = np.random.default_rng(seed)
    true = 1.0001 * np.delete(np.arange(20_000 + lost), np.arange(lost) + 32 * rng.integers(50, 500)) / 1000
    times, resets = dejittered(true + rng.exponential(jitter, 20_000 // chunk).repeat(chunk), 1000)
    assert not resets and np.percentile(np.abs(times - true - jitter), 99) < 0.002


def test_stamps_that_step_back_are_carried_on():
    times, resets = dejittered(np.r_[0:300, 200:500] / 100, 100)
    assert resets == 1 and times == pytest.approx(np.arange(600) / 100)
