"""`sync` on video: its misses, its strangers, and the command's time and memory beside decoding alone.

    python benchmarks/video.py DATA [RUNS]

Each camera gets its own span of a public clip, and is encoded afresh.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import pandas as pd
from PIL import Image

import warpwise as ww

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import clips

CORNERS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
SCRATCH = tempfile.TemporaryDirectory()
HERE = Path(SCRATCH.name)


def film(file):
    with av.open(str(file)) as clip:
        times, frames = zip(*((frame.time, frame.to_ndarray(format="gray")) for frame in clip.decode(video=0)))
    return np.array(times), np.array(frames)


def spans(rng, times):
    """Two that share 60 to 80% of a clip."""
    late, early = np.quantile(times, [rng.uniform(0.1, 0.2), rng.uniform(0.8, 0.9)])
    return (times < early, times > late)[:: rng.choice([-1, 1])]


def camera(name, times, frames):
    return ww.read(clips.write(HERE / name, times - times[0], frames)), times


def askew(rng, frames):
    """From another place, any way up: each corner moves in by up to 30%."""
    corners = np.roll(CORNERS + (1 - 2 * CORNERS) * rng.uniform(0, 0.3, (4, 2)), rng.integers(4), 0)
    quad = (corners * frames.shape[:0:-1]).ravel()
    return np.array([Image.fromarray(own).transform((192, 128), Image.QUAD, quad, Image.BILINEAR) for own in frames])


def two_places(rng, times, frames):
    first, second = spans(rng, times)
    second &= rng.random(len(times)) < 0.6
    return [camera(name, times[own], askew(rng, frames[own])) for name, own in (("a.mp4", first), ("b.mov", second))]


def two_views(rng, times, frames):
    first, second = spans(rng, times)
    first, second = np.flatnonzero(first)[::2], np.flatnonzero(second)[::3]
    return camera("a.mp4", times[first], frames[first, :104]), camera("b.mov", times[second], frames[second, 116:])


def lamps(rng, times, frames):
    """The second sees the clip backwards, so that they share nothing else."""
    switches, cameras = np.cumsum(rng.uniform(0.3, 2, 200)), []
    for name, span, scene, late in zip(("a.mp4", "b.mov"), spans(rng, times), (frames, frames[::-1]), rng.random(2)):
        shown, true = scene[span].copy(), times[span] + late / 10
        shown[:, 5:9, 6:10] = 60 + 180 * (switches.searchsorted(true) % 2)[:, None, None]
        cameras.append(camera(name, true, shown))
    return cameras


def with_sensor(file):
    table = pd.read_csv(file, index_col=0)

    def make(rng, times, frames):
        seen, felt = spans(rng, times)
        part = table.loc[times[felt][0] : times[felt][-1]]
        sensor = ww.Recording(part.to_numpy(), time=part.index - part.index[0])
        return camera("a.mp4", times[seen], frames[seen]), (sensor, part.index.to_numpy())

    return make


def other_times(rng, times, frames):
    early = times < np.quantile(times, rng.uniform(0.4, 0.6))
    return [camera(name, times[own], askew(rng, frames[own])) for name, own in (("a.mp4", early), ("b.mov", ~early))]


def miss(first, second):
    """The 95th percentile in ms, and that in standard deviations."""
    found = ww.sync([first[0], second[0]])
    errors = np.abs(found.times[1] + first[1][0] - second[1])
    shared = (second[1] > first[1][0]) & (second[1] < first[1][-1])
    if not found.reliable[1] or not shared.any():
        return (np.inf if found.reliable[1] else np.nan,) * 2
    return np.percentile([1e3 * errors[shared], (errors / found.times_std[1])[shared]], 95, axis=1)


def speed(folder, times, frames):
    for scale in (4, 10):
        file = clips.write(
            HERE / "large.mp4", times[:900], [own.repeat(scale, 0).repeat(scale, 1) for own in frames[:900]]
        )
        start = time.perf_counter()
        with av.open(str(file)) as clip:
            count = sum(1 for _ in clip.decode(video=0))
        decoding, start = time.perf_counter() - start, time.perf_counter()
        command = subprocess.Popen(["warpwise", "sync", file, folder / "turning.csv.gz"], stdout=subprocess.DEVNULL)
        status, took = os.waitpid(command.pid, 0)[1], time.perf_counter() - start
        size = f"{count} frames of {192 * scale} by {128 * scale}"
        print(f"{size} | decoding {decoding:.1f} s | the command {took:.1f} s | status {status}")


if __name__ == "__main__":
    folder, runs = Path(sys.argv[1]) / "media", int(sys.argv[2]) if sys.argv[2:] else 12
    films = {name: film(folder / f"{name}.mp4") for name in ("scene", "mouse", "turning", "person")}
    for title, name, make in (
        ("two places", "scene", two_places),
        ("side and underside", "mouse", two_views),
        ("a lamp", "scene", lamps),
        ("gyroscope", "turning", with_sensor(folder / "turning.csv.gz")),
        ("wrist", "person", with_sensor(folder / "person.csv.gz")),
        *((f"another time of {name}", name, other_times) for name in ("scene", "turning", "person")),
    ):
        found = np.array([miss(*make(np.random.default_rng([101, run]), *films[name])) for run in range(runs)])
        placed = found[~np.isnan(found[:, 0])]
        figures = (
            f"{np.median(placed[:, 0]):.1f} | {placed[:, 0].max():.1f} | {placed[:, 1].max():.1f} SD"
            if len(placed)
            else ""
        )
        print(f"{title} | {len(placed)} of {runs} | {figures}", flush=True)
    speed(folder, *films["turning"])
