"""Each device's own file, cut to the span that all share; and its saved map."""

import gzip
import json
from datetime import date, time

import av
import clips
import edfio
import numpy as np
import pandas as pd
import pytest
import soundfile

import warpwise as ww

WAVE = clips.wandering(0, pace=0.1)
SPAN = 2.5, 7.5  # of the device that bounds the others


def device(start=SPAN[0], stop=SPAN[1], rate=100):
    return ww.Recording(WAVE(np.arange(start, stop + 1e-9, 1 / rate)), rate=rate, name="short")


def cut(file, folder, recording=None):
    """Of a file that starts at 0."""
    found = ww.sync([recording or ww.read(file), device()], anchors={1: [(SPAN[0], 0), (SPAN[1], 5)]})
    before = file.read_bytes()
    own, _ = found.trim(folder / "cut")
    assert file.read_bytes() == before
    return own


def table(rows=1000):
    times = np.arange(rows) / 100
    return pd.DataFrame({"time [s]": times, "a": WAVE(times)[:, 0].round(4), "b": WAVE(times)[:, 1].round(4)})


@pytest.mark.parametrize(("name", "encoding"), [("a.csv", "utf-8-sig"), ("a.txt", "utf-16"), ("a.csv.gz", "cp1252")])
def test_a_table_keeps_its_own_lines(tmp_path, name, encoding):
    rows = [f'{t:.2f};{a:.4f};"Grüße"'.replace(".", ",") for t, a, _ in table().values]
    rows[300] = rows[300].replace("Grüße", "two\r\nlines")
    head = ["Messung 3", "", "Zeit [s];Knie;Notiz"]

    def saved(body):
        return "\r\n".join([*head, *body, ""]).encode(encoding)

    content = saved([*rows[:100], "", "# remark", *rows[100:]])
    (file := tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    written = cut(file, tmp_path).file.read_bytes()
    assert (gzip.decompress(written) if name.endswith("gz") else written) == saved(rows[250:751])


def test_typed_tables_keep_their_format_and_others_become_tables(tmp_path):
    whole = table().astype({"a": "float32"})
    whole.to_parquet(tmp_path / "a.parquet")
    whole.to_excel(tmp_path / "a.xlsx", index=False)
    np.save(tmp_path / "a.npy", np.float32(whole[["a", "b"]]))
    (tmp_path / "a.mot").write_text(
        "a\nnRows=1000\nendheader\n" + table().to_csv(sep="\t", index=False).replace(" [s]", "")
    )
    kept = whole[250:751].reset_index(drop=True)
    assert pd.read_parquet(cut(tmp_path / "a.parquet", tmp_path).file).reset_index(drop=True).equals(kept)
    assert np.allclose(pd.read_excel(cut(tmp_path / "a.xlsx", tmp_path).file), kept)
    array = np.load(cut(tmp_path / "a.npy", tmp_path, ww.read(tmp_path / "a.npy", rate=100)).file)
    assert array.dtype == "float32" and np.allclose(array, kept[["a", "b"]])
    other = cut(tmp_path / "a.mot", tmp_path)
    assert (
        other.file.name == "a.csv" and "became a table" in other.notes[0] and np.allclose(pd.read_csv(other.file), kept)
    )


@pytest.mark.parametrize(
    ("name", "depth"), [("a.wav", "PCM_24"), ("a.wav", "FLOAT"), ("a.flac", "PCM_16"), ("a.mp3", None)]
)
def test_sound_keeps_its_depth(tmp_path, name, depth):
    soundfile.write(file := tmp_path / name, clips.noise(8, rate=8000)[:, None] * [0.5, -0.25], 8000, depth)
    own = cut(file, tmp_path)
    whole, part = soundfile.read(file)[0], soundfile.read(own.file)[0]
    assert soundfile.info(own.file).subtype == soundfile.info(file).subtype and part.shape == (40_001, 2)
    assert np.std(part - whole[20_000:60_001]) <= (0 if depth else 0.5 * part.std())


@pytest.mark.parametrize("kind", ["edf", "bdf"])
def test_edf_keeps_its_rates_its_annotations_and_its_time(tmp_path, kind):
    store, signal = (edfio.Edf, edfio.EdfSignal) if kind == "edf" else (edfio.Bdf, edfio.BdfSignal)
    signals = [signal(WAVE(np.arange(10 * rate) / rate)[:, 0], rate, label=f"at {rate}") for rate in (200, 20)]
    marks = [edfio.EdfAnnotation(*own) for own in ((1, None, "before"), (2, 3, "stage"), (6, None, "Grüße"))]
    recording = edfio.Recording(startdate=date(2024, 2, 28))
    whole = store(signals, annotations=marks, recording=recording, starttime=time(23, 59, 58), data_record_duration=2)
    whole.write(file := tmp_path / f"a.{kind}")
    part = getattr(edfio, f"read_{kind}")(cut(file, tmp_path).file)
    for own, given, rate in zip(part.signals, whole.signals, (200, 20)):
        assert np.array_equal(own.data, given.data[rate * 5 // 2 : rate * 15 // 2]) and own.label == given.label
    assert [tuple(own) for own in part.annotations] == [(0, 2.5, "stage"), (3.5, None, "Grüße")]
    assert str(part.startdatetime) == "2024-02-29 00:00:00.500000" and part.is_continuous


@pytest.mark.parametrize(
    ("name", "codecs", "rate"),
    [
        ("a.mp4", ("libx264", "aac"), 16_000),
        ("a.mov", ("libx265", "pcm_s24le"), 16_000),
        ("a.mkv", ("libvpx-vp9", "libopus"), 48_000),
        ("a.avi", ("mjpeg", "pcm_s16le"), 16_000),
        ("a.mts", ("libx264", "ac3"), 48_000),
    ],
)
def test_video_is_cut_to_the_frame_with_its_sound(tmp_path, name, codecs, rate):
    times = np.delete(np.arange(243) / 30, [100, 101, 150])
    sound, turned = clips.noise(8.1, rate=rate), 90 * name.endswith("mp4")
    file = clips.write(tmp_path / name, times, clips.numbered(240), sound, codecs=codecs, rate=rate, turned=turned)
    own = cut(file, tmp_path, ww.read(file, columns=["brightness a1"]))
    numbers, stamps = clips.numbers_in(own.file)
    assert numbers.tolist() == list(range(75, 223)) and stamps - stamps[0] == pytest.approx(
        times[75:223] - 2.5, abs=1e-3
    )
    whole, part = (ww.read(f"{one}:sound") for one in (file, own.file))
    assert ww.sync([whole, part]).time_maps[1](1.0) == pytest.approx(3.5, abs=1e-3)
    with av.open(str(file)) as before, av.open(str(own.file)) as after:
        names = [[track.codec_context.name for track in clip.streams] for clip in (before, after)]
        assert names[0] == names[1] and next(after.decode(video=0)).rotation == turned


def test_edf_with_shorter_records_reads_back(tmp_path):
    signal = edfio.EdfSignal(WAVE(2.5 + np.arange(1000) / 100)[:, 0], 100, label="a")
    edfio.Edf([signal], annotations=[edfio.EdfAnnotation(1, None, "go")]).write(file := tmp_path / "a.edf")
    own, _ = ww.sync([ww.read(file), device(0, 7.65)]).trim(tmp_path / "cut")
    assert len(ww.read(own.file)) == 515


@pytest.mark.parametrize(("name", "codecs"), [("a.mov", ("libx264", "pcm_alaw")), ("a.webm", ("libvpx", "libopus"))])
def test_a_codec_that_is_not_written_gives_way_to_another(tmp_path, name, codecs):
    file = clips.write(tmp_path / name, np.arange(240) / 30, clips.numbered(240), clips.noise(8), codecs=codecs)
    own = cut(file, tmp_path, ww.read(file, columns=["brightness a1"]))
    assert "became" in own.notes[1] and clips.numbers_in(own.file)[0].tolist() == list(range(75, 226))


def test_all_start_with_a_frame_and_the_summary_gives_the_drift_and_the_jump(tmp_path, command):
    times, true = np.arange(240) / 10, np.delete(1.234 + np.arange(2000) / 100 * 1.002, np.s_[1000:1050])
    clips.write(tmp_path / "a.mp4", times, clips.wall(clips.wandering(1)(times) / 4))
    pd.DataFrame(clips.wandering(1)(true, 1), np.arange(1950) / 100, ["x", "y"]).to_csv(
        "imu.csv", index_label="time [s]"
    )
    table().to_csv("stranger.csv", index=False)
    ran = command("sync", "a.mp4", "imu.csv", "stranger.csv", "--trim", "cut", "--maps", "maps", "--json")
    video, imu = json.loads(ran.out)["trimmed"]
    assert ran.code == 3 and video["start"] == pytest.approx(1.3) and imu["start"] == pytest.approx(0.066, abs=0.02)
    assert imu["jumps"] == 1 and imu["worst_error"] == pytest.approx(0.54, abs=0.04)
    assert sorted(file.name for file in tmp_path.glob("*/*")) == ["a.json", "a.mp4", "imu.csv", "imu.json"]
    assert np.median(np.abs(ww.TimeMap.load("maps/imu.json")(np.arange(1950) / 100) - true)) < 0.015
    assert "too early from its drift and 1 jump(s)" in command("sync", "a.mp4", "imu.csv", "--trim", "cut").out


def test_a_list_keeps_its_order_and_bounds_nothing(tmp_path):
    (file := tmp_path / "notes.csv").write_text("time,note\n6,b\n1,early\n3,=a\n7,c\n")
    found = ww.sync([device(), ww.read_events(file)], anchors={1: [(0.5, 3)]})
    signal, notes = found.trim(tmp_path / "cut")
    assert signal.rows == 501 and notes.file.read_text() == "time,note\n6,b\n3,=a\n7,c\n"


def test_nothing_is_written_unless_all_can_be(tmp_path, command):
    for name, rows in ("a", slice(400)), ("b", slice(200, 800)), ("c", slice(600, None)):
        table()[rows].to_csv(f"{name}.csv", index=False)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    apart = command("sync", "a.csv", "b.csv", "c.csv", "--trim", "cut", "--maps", "maps")
    over = command("sync", "a.csv", "b.csv", "--trim", ".", "--maps", "maps")
    assert apart.code == over.code == 2 and "c starts after a has stopped" in apart.err and "is an input" in over.err
    found = ww.sync([ww.read("a.csv"), ww.read("b.csv")])
    with pytest.raises(ww.WarpwiseError, match="is an input"):
        found.trim(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    table()[:700].to_csv("b.csv", index=False)
    with pytest.raises(ww.WarpwiseError, match=r"b\.csv has changed"):
        found.trim("cut")
    assert not (tmp_path / "cut").exists()


def test_files_of_one_name_stay_apart_and_within_the_folder(tmp_path):
    for folder in ("left", "right"):
        (tmp_path / folder).mkdir()
        table().to_csv(tmp_path / folder / "imu.v2.csv", index=False)
    left, right = (ww.read(tmp_path / folder / "imu.v2.csv") for folder in ("left", "right"))
    assert [own.file.name for own in ww.sync([left, right]).trim(tmp_path / "cut")] == ["left.csv", "right.csv"]
    saved = ww.sync({"a": left, "../b": device()}).save_maps(tmp_path / "maps")
    assert saved == [tmp_path / "maps" / name for name in ("imu.v2.json", ".._b.json")]
