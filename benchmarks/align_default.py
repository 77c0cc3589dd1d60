"""align with no options, on devices that ran at the same time and on two takes of one thing."""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.fft import dct

import warpwise as ww

RUNS = 5


def two_devices(x, y, x_rate, y_rate, seconds, rng):
    """Stretches of two signals from one clock, as bare arrays, the second starting up to a fifth later."""
    late = rng.uniform(0.03, 0.2) * seconds
    start = rng.uniform(0, len(x) / x_rate - seconds - late)
    i, j = int(start * x_rate), int((start + late) * y_rate)
    x, y = x[i : i + int(seconds * x_rate)], y[j : j + int(0.9 * seconds * y_rate)]
    found = ww.align(x, y)
    truth = (j + np.arange(len(y))) / y_rate - i / x_rate
    return 1e3 * np.nanmean(np.abs(found.x_index / x_rate - truth)), found.reliable


def devices(data):
    foot, leads = np.load(data / "devices/foot.npz"), np.load(data / "devices/holter.npz")["leads"]
    body = ww.read(data / "daphnet/S06R02E0.csv").values
    yield "foot sensor, markers", (foot["imu"], foot["markers"], 204.8, 100, 30)
    yield "two ECG leads", (leads[:, 0], leads[:, 1], 360, 360, 55)
    yield "ankle, thigh", (body[:, 0:3], body[:, 3:6], 64, 64, 80)
    yield "thigh, trunk (no setting was chosen on this)", (body[:, 3:6], body[:, 6:9], 64, 64, 80)


def pitch_classes(notes, rate=20):
    """Each note fades from its onset to its end."""
    t = np.arange(int(notes[:, 2].max() * rate) + rate) / rate
    sounding = (t[:, None] >= notes[:, 1] - 0.5 / rate) & (t[:, None] < notes[:, 2])
    levels = sounding * notes[:, 3] * np.exp(np.minimum(notes[:, 1] - t[:, None], 0))
    frames = levels @ np.eye(12)[notes[:, 0].astype(int) % 12] + 0.1
    return frames / np.linalg.norm(frames, axis=1, keepdims=True)


def takes(data, run):
    piece = np.load(sorted((data / "takes").glob("piano-*.npz"))[run % 2])
    played = [pitch_classes(piece[f"notes{k}"]) for k in (run, run + 11)]
    yield "two pianists", *played, *(20 * piece["times"][[run, run + 11]])
    speech = np.load(data / "takes/speech.npz")
    cepstra = [dct(speech[f"{who}{run}"].astype(float), norm="ortho")[:, :13] for who in ("man", "woman")]
    yield "two speakers", *cepstra, *speech[f"marks{run}"]
    stored = np.load(data / "takes/chromatograms.npz")
    yield "two chromatograms", *stored["runs"][[run, run + 10]], *stored["apexes"][[run, run + 10]]


def miss_at_marks(found, i, j):
    matched = np.flatnonzero(np.isfinite(found.y_index))
    return np.abs(np.interp(i, matched, found.y_index[matched]) - j).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with daphnet, devices and takes")
    data = parser.parse_args().data
    ww.align(*ww.datasets.non_gaussian(0.6)[:2])
    print("| devices | miss, ms | reliable | seconds |")
    for name, case in devices(data):
        began = time.perf_counter()
        miss, reliable = np.mean([two_devices(*case, np.random.default_rng(run)) for run in range(RUNS)], 0)
        print(f"| {name} | {miss:.1f} | {reliable:.0%} | {(time.perf_counter() - began) / RUNS:.1f} |", flush=True)
    misses = {}
    for run in range(RUNS):
        for name, x, y, i, j in takes(data, run):
            misses.setdefault(name, []).append([miss_at_marks(method(x, y), i, j) for method in (ww.dtw, ww.align)])
    print("| takes | DTW | align |")
    for name, rows in misses.items():
        print("| {} | {:.2f} | {:.2f} |".format(name, *np.mean(rows, 0)))
