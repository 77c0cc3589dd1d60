"""The demo's clips: a hand that waves before two cameras, with a sensor on its wrist and a recorder in the room."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd
import soundfile
from scipy.interpolate import CubicSpline

from warpwise.core.types import Array
from warpwise.core.writing import Writer
from warpwise.io.export import table_writer

SECONDS, FRAME_RATE, SOUND_RATE, SENSOR_RATE = 30, 30, 16_000, 100
HEIGHT, WIDTH, HAND = 96, 128, 9  # pixels
CLAPS, CLAP_SAMPLES = 60, 1200


def session(folder: Path) -> dict[Path, Writer]:
    """side.mp4 starts first. Then come mic.wav at 1.25 s, imu.csv at 2.4 s and the silent front.mov at 3.5 s."""
    rng = np.random.default_rng(0)
    turns = np.cumsum(rng.uniform(0.15, 0.7, 4 * SECONDS)) - 1
    hand = CubicSpline(turns, rng.uniform(0.2, 0.8, (len(turns), 3)))  # across, down and towards the front
    sound = rng.normal(0, 0.003, SECONDS * SOUND_RATE)
    for start in rng.integers(0, len(sound) - CLAP_SAMPLES, CLAPS):
        sound[start : start + CLAP_SAMPLES] += rng.normal(0, 0.2, CLAP_SAMPLES) * np.geomspace(1, 0.01, CLAP_SAMPLES)

    side, front = np.arange(0, SECONDS - 2, 1 / FRAME_RATE), np.arange(3.5, SECONDS, 1 / FRAME_RATE)
    own = np.arange(0, SECONDS - 3, 1 / SENSOR_RATE)
    felt = hand(2.4 + own, 2) + rng.normal(0, 0.2, (len(own), 3))
    table = {"time [s]": (500 + own).round(2), **dict(zip(["ax", "ay", "az"], felt.T.round(3)))}
    notes = pd.DataFrame({"time [s]": [504.2, 511.85, 520.0], "note": ["left", "right", "rest"]})
    return {
        folder / "side.mp4": _clip(_frames(hand(side)[:, [2, 1]], (40, 90, 140)), sound[: (SECONDS - 2) * SOUND_RATE]),
        folder / "front.mov": _clip(_frames(hand(front)[:, [0, 1]], (60, 120, 80)), None),
        folder / "imu.csv": table_writer(table),
        folder / "mic.wav": lambda file: soundfile.write(file, sound[round(1.25 * SOUND_RATE) :], SOUND_RATE),
        folder / "notes.csv": table_writer(notes),
    }


def _frames(places: Array, wall: tuple[int, int, int]) -> Array:
    down, across = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    tiles = np.float32(0.85) + np.float32(0.15) * ((down // 16 + across // 16) % 2)
    room, skin = tiles[..., None] * np.array(wall, np.float32), np.array([235, 190, 160], np.float32)
    covered = ((HAND - np.hypot(across - x, down - y)).clip(0, 1)[..., None] for x, y in places * [WIDTH, HEIGHT])
    return np.array([(room + cover * (skin - room)).astype(np.uint8) for cover in covered])


def _clip(frames: Array, sound: Array | None) -> Writer:
    def write(file: Path) -> None:
        with av.open(str(file), "w") as clip:
            picture = clip.add_stream("libx264", FRAME_RATE, {"preset": "veryfast"}, width=WIDTH, height=HEIGHT)
            if sound is not None:
                track = clip.add_stream("aac", SOUND_RATE, layout="mono")
                piece = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
                piece.sample_rate, piece.time_base, piece.pts = SOUND_RATE, Fraction(1, SOUND_RATE), 0
                clip.mux(track.encode(piece) + track.encode())
            for pixels in frames:
                clip.mux(picture.encode(av.VideoFrame.from_ndarray(pixels)))
            clip.mux(picture.encode())

    return write
