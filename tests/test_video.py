"""Video: reading it, and lining it up with other devices."""

import re
import sys

import clips
import numpy as np
import pytest

import warpwise as ww
from warpwise.io.video import picture
from warpwise.io.video.decoding import frame_at
from warpwise.kernels.picture import two_levels

TIMES = np.arange(600) / 30


def misses(found, true, k=1):
    return np.abs(found.times[k] - true).max()


def channel(video, name):
    return video.rows[:, video.names.index(name)]


def test_two_levels_equals_its_definition(rng):
    frames, borders = rng.integers(0, 256, (50, 37), np.uint8), rng.integers(0, 256, 37, np.uint8)
    on, values = frames > borders, frames.astype(int)
    parts = on, on[1:] != on[:-1], on * values, on * values**2, values, values**2
    assert np.array_equal(two_levels(frames, borders), [part.sum(0) for part in parts])


@pytest.mark.parametrize("name", ["a.mp4", "a.MOV", "a.mkv"])
def test_frames_count_at_their_own_stamps_and_sound_from_the_first(tmp_path, rng, name):
    times = 1.5 + TIMES[:90][(rng.random(90) < 0.6) | (np.arange(90) % 89 == 0)]
    click = np.zeros(32_000)
    click[8000] = 0.9
    file = clips.write(tmp_path / name, times, clips.numbered(len(times)), click, late=0.25)
    video, sound = ww.read(file), ww.read(f"{file}:sound")
    assert video.times == pytest.approx(times - 1.5, abs=1e-3) and video.step == pytest.approx(1 / 30, rel=0.02)
    assert (sound.step, video.sound.duration) == pytest.approx((1 / 16_000, video.duration), rel=1e-4)
    for own in (sound, video.sound):
        assert own.times[np.nanargmax(own.given[:, 0])] == pytest.approx(0.75, abs=1e-3)
    assert [stream["name"] for stream in ww.info(file)["streams"]] == ["picture", "sound"]
    assert ww.read(f"{file}:picture").sound is None and ww.read(file, columns=["camera pan"]).sound is None


def test_avi_keeps_the_order_and_the_gaps_of_its_frames(tmp_path):
    times = np.delete(TIMES[:60], [20, 21, 22])
    video = ww.read(clips.write(tmp_path / "a.avi", times, clips.numbered(57), codecs=("mjpeg",)))
    reordered = ww.read(clips.write(tmp_path / "b.avi", TIMES[:60], clips.ball(clips.wandering(0)(TIMES[:60]))))
    assert video.times == pytest.approx(times) and reordered.times == pytest.approx(TIMES[:60])
    assert not reordered.notes


@pytest.mark.parametrize("turned", [0, 90, 180, 270])
def test_the_camera_pans_and_tilts_the_right_way_up(tmp_path, turned):
    frames = np.rot90(clips.wall(TIMES[:30, None] * [0.3, 0.15]), -turned // 90, (1, 2))
    video = ww.read(file := clips.write(tmp_path / "a.mp4", TIMES[:30], frames, turned=turned))
    assert [np.median(channel(video, f"camera {name}")) for name in ("pan", "tilt")] == pytest.approx([0.3, -0.15], 0.2)
    assert frame_at(file, 0.5, 48).shape == (48, 64, 3)


def test_batches_do_not_change_the_signals_and_a_lamp_is_followed_across_them(monkeypatch):
    frames = clips.ball(clips.wandering(0)(TIMES[:150])).repeat(2, 1).repeat(2, 2).astype(np.uint8)
    frames[:, 2:5, 120:123] = np.where(np.arange(150) // 7 % 2, 200, 40)[:, None, None]

    def signals():
        own = picture.Picture()
        for frame in frames:
            own.add(frame)
        return own.signals(TIMES[:150])

    whole, notes = signals()
    monkeypatch.setattr(picture, "BATCH", 50)
    assert notes == ["a spot 94% across the picture and 3% down may be a lamp (lamp 1)"]
    assert {name: pytest.approx(values, abs=1e-3) for name, values in whole.items()} == signals()[0]


def test_a_damaged_video_says_how_much_was_read(tmp_path, command):
    frames = clips.wall(clips.wandering(0)(TIMES[:150]))
    for name, options in ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {}), ("unfinished.mp4", {}):
        content = clips.write(tmp_path / name, TIMES[:150], frames, **options).read_bytes()
        (tmp_path / name).write_bytes(content[: len(content) // 2])
    for name in ("a.mp4", "a.mkv", "a.avi"):
        video = ww.read(tmp_path / name)
        read = re.search(r"only (.*) s of its 5.0 s", video.notes[0])
        assert float(read[1]) == pytest.approx(video.duration, abs=0.15) and 1 < video.duration < 4
    ran = command("info", "unfinished.mp4")
    assert ran.code == 2 and "unfinished.mp4 is damaged, cut short or misnamed, and none of it" in ran.err


def test_a_playlist_is_not_followed_to_other_files(tmp_path):
    clips.write(tmp_path / "private.mp4", TIMES[:10], clips.numbered(10))
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(ww.WarpwiseError, match="misnamed"):
        ww.read(tmp_path / "a.mp4")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    file = clips.write(tmp_path / "a.mp4", TIMES[:10], clips.numbered(10))
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "warpwise.io.formats.video", raising=False)
    with pytest.raises(ww.WarpwiseError, match=r'pip install ".\[video\]"'):
        ww.read(file)


def test_a_folder_of_trials_passes_over_its_videos(tmp_path):
    clips.write(tmp_path / "a.mp4", TIMES[:10], clips.numbered(10))
    (tmp_path / "a.csv").write_text("knee\n1\n3\n2\n")
    assert len(ww.read_collection([tmp_path]).series) == 1


def test_a_camera_meets_its_gyroscope_though_its_sound_is_noise(tmp_path):
    turn, true = clips.wandering(1), 2.34 + np.arange(1800) / 100
    video = ww.read(clips.write(tmp_path / "a.mp4", TIMES, clips.wall(turn(TIMES) / 2), clips.noise(20)))
    gyroscope, other = (ww.Recording(own(true, 1), rate=100) for own in (turn, clips.wandering(2)))
    found = ww.sync([video, gyroscope, other])
    assert found.reliable == [True, True, False] and misses(found, true) < 0.008
    assert "Placed by a's camera motion" in found.describe()
    assert found.summary()["devices"][1]["through_view"] == "camera motion"
    aligned = ww.align(video, gyroscope)
    assert aligned.reliable and aligned.y_starts_after_seconds == pytest.approx(2.34, abs=0.008)
    assert len(aligned.y_index) == len(video) and "Compared x's camera motion with y." in aligned.describe()


def test_what_moves_before_a_fixed_camera_is_not_its_motion(tmp_path):
    hand, true = clips.wandering(1), 2.34 + np.arange(1800) / 100
    video = ww.read(clips.write(tmp_path / "a.mp4", TIMES, clips.ball(hand(TIMES))))
    found = ww.sync([video, ww.Recording(hand(true, 2), rate=100)])
    assert not channel(video, "camera pan").any()
    assert "Placed by a's movement in view" in found.describe() and misses(found, true) < 2 * found.times_std[1].max()


def test_two_cameras_meet_by_their_scene_though_one_drops_half_its_frames(tmp_path, rng):
    hand = clips.wandering(3, 3)
    true = 3.21 + TIMES[rng.random(600) < 0.5]
    side = clips.write(tmp_path / "side.mp4", TIMES, clips.ball(hand(TIMES)[:, :2]))
    front = clips.write(tmp_path / "front.mov", true - 3.21, clips.ball(hand(true)[:, 1:]) / 2)
    other = clips.write(tmp_path / "other.mp4", TIMES, clips.ball(clips.wandering(4)(TIMES)))
    found = ww.sync([ww.read(file) for file in (side, front, other)])
    assert found.reliable == [True, True, False] and misses(found, true) < 0.02
    shown = [axes.get_title("left") for axes in found.plot(tmp_path / "a.png").axes if axes.images]
    assert [own.split()[0] for own in shown] == ["side", "front"]
    assert np.ptp([float(own.split()[2]) for own in shown]) < 0.1


def test_a_lamp_meets_a_lamp_and_the_list_of_its_pulses(tmp_path, rng):
    switches, videos = np.cumsum(rng.uniform(0.15, 0.8, 80)), []
    for k, true in enumerate((TIMES, TIMES + 4.017)):
        frames = clips.ball(clips.wandering(5 + k)(TIMES))
        frames[:, 1:3, 2 + 58 * k :][..., :2] = 60 + 150 * (switches.searchsorted(true) % 2)[:, None, None]
        videos.append(ww.read(clips.write(tmp_path / f"{k}.mp4", TIMES, frames)))
    found = ww.sync([*videos, ww.Events(100 + switches[::2])])
    assert misses(found, TIMES + 4.017) < 0.01 and misses(found, switches[::2], 2) < 0.01
    assert [device["through_view"] for device in found.summary()["devices"]] == [None, "lamp", "lamp"]


def test_sound_places_a_still_picture_to_a_fraction_of_a_millisecond(tmp_path):
    sound = clips.noise(8)
    video = ww.read(clips.write(tmp_path / "a.mp4", 2 + TIMES[:180], np.full((180, 48, 64), 90), sound, late=0.3))
    memo = ww.read(clips.write(tmp_path / "memo.m4a", sound=sound[16_000:]))
    assert ww.sync([video, memo]).offsets[1] == pytest.approx(1.3, abs=2e-4)
    aligned = ww.align(video, memo)
    assert aligned.reliable and aligned.time_map(1.0) == pytest.approx(2.3, abs=2e-4)
    assert aligned.y_index[90] == pytest.approx(1.7 * 16_000, abs=4)


def test_a_given_rate_also_speeds_up_the_sound(tmp_path):
    slowed = ww.read(clips.write(tmp_path / "a.mp4", TIMES[:61], clips.numbered(61), clips.noise(2)), rate=240)
    assert (slowed.duration, slowed.sound.duration) == pytest.approx((0.25, 0.25), abs=1e-4)


def test_of_joined_files_whose_stamps_start_again_only_the_first_is_read(tmp_path):
    parts = [
        clips.write(tmp_path / f"{k}.mts", TIMES[:90], clips.numbered(90), clips.noise(3, k)).read_bytes()
        for k in (0, 1)
    ]
    (tmp_path / "joined.mts").write_bytes(b"".join(parts))
    first, joined = ww.read(tmp_path / "0.mts"), ww.read(tmp_path / "joined.mts")
    assert "READ ONLY IN PART" in joined.notes[0]
    assert np.array_equal(first.sound.given[:20_000], joined.sound.given[:20_000], equal_nan=True)


def test_one_gesture_done_twice_is_not_two_views_of_it(tmp_path):
    hand, videos = clips.wandering(3, pace=0.8), []
    for k in (0, 1):
        places = hand(TIMES + 0.12 * clips.wandering(20 + k, 1, pace=0.25)(TIMES)[:, 0])
        places += 0.12 * (clips.wandering(30 + k, pace=0.1)(TIMES) - 0.5)
        videos.append(ww.read(clips.write(tmp_path / f"{k}.mp4", TIMES, clips.ball(places))))
    assert ww.sync(videos).reliable == [True, False]
