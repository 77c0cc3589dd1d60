"""sync beside plain and phase-weighted cross-correlation (GCC-PHAT; Knapp and Carter, 1976), on real signals.

The signals of a pair were taken on one clock. A late start, a drift and any lost packets are imposed here.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import soundfile
from scipy.fft import irfft, next_fast_len, rfft
from scipy.interpolate import CubicSpline
from scipy.signal import fftconvolve

import warpwise as ww

RUNS, MOST_PPM = 5, 150


def signals(data):
    """Each with its rates, the seconds that are used, and the seconds that the second device loses."""
    foot, leads = np.load(data / "devices/foot.npz"), np.load(data / "devices/holter.npz")["leads"]
    body = ww.read(data / "daphnet/S06R02E0.csv").values
    sound, rate = soundfile.read(data / "devices/vibe-ace.ogg", always_2d=True)
    room = np.r_[1, 0.05 * np.random.default_rng(0).normal(size=4000) * np.exp(-np.arange(4000) / 800)]
    heard = fftconvolve(sound[:, :1], room[:, None])[: len(sound)]
    yield "two ECG leads, 15 minutes", leads[:, :1], leads[:, 1:], 360, 360, 900, 0
    yield "the same, with a second lost", leads[:, :1], leads[:, 1:], 360, 360, 900, 1
    yield "foot sensor, markers", foot["imu"], foot["markers"], 204.8, 100, 30, 0
    yield "ankle, trunk", body[:, 0:3], body[:, 6:9], 64, 64, 80, 0
    yield "music, and the same through a room", sound[:, :1], heard, rate, rate, 45, 0


def session(rng, x, y, x_rate, y_rate, seconds, lost):
    late = rng.uniform(0.03, 0.2) * seconds
    first = int(rng.uniform(0, len(x) / x_rate - seconds - late - 1) * x_rate)
    true = late + np.arange(int(seconds * y_rate)) / y_rate * (1 + 1e-6 * rng.uniform(-MOST_PPM, MOST_PPM))
    true = np.delete(true, len(true) // 2 + np.arange(int(lost * y_rate)))
    later = CubicSpline(np.arange(len(y)) / y_rate, y)(first / x_rate + true)
    return ww.Recording(x[first:][: int(seconds * x_rate)], rate=x_rate), ww.Recording(later, rate=y_rate), true


def by_sync(x, y):
    return ww.sync([x, y]).times[1]


def by_correlation(x, y, whitened=False):
    """The lag with the largest sum of squares over every pair of channels, at x's rate."""
    a = x.values
    b = CubicSpline(y.times, y.values)(np.arange(0, y.times[-1], x.step)) if x.step != y.step else y.values
    size = next_fast_len(len(a) + len(b), True)
    ours, theirs = (rfft((own - own.mean(0)) / own.std(0), size, axis=0) for own in (a, b))
    power = np.zeros(size)
    for channel in theirs.T:
        cross = ours * channel.conj()[:, None]
        power += np.square(irfft(cross / (np.abs(cross) + 1e-9) if whitened else cross, size, axis=0)).sum(1)
    lag = int(power.argmax())
    return y.times + (lag if lag < len(a) else lag - size) * x.step


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with daphnet and devices")
    methods = by_correlation, lambda x, y: by_correlation(x, y, whitened=True), by_sync
    ww.sync([ww.Recording(own.values, rate=own.rate) for own in ww.datasets.three_devices()])
    print("| pair: the median run's mean miss in ms (seconds taken) | plain | phase-weighted | sync | placed |")
    for name, *pair in signals(parser.parse_args().data):
        figures = np.empty((RUNS, len(methods), 2))
        for run, rows in enumerate(figures):
            x, y, true = session(np.random.default_rng(run), *pair)
            for row, method in zip(rows, methods):
                began = time.perf_counter()
                row[:] = 1e3 * np.abs(method(x, y) - true).mean(), time.perf_counter() - began
        cells = " | ".join(f"{miss:.3g} ({took:.2g} s)" for miss, took in np.nanmedian(figures, 0))
        print(f"| {name} | {cells} | {np.isfinite(figures[:, -1, 0]).sum()} of {RUNS} |", flush=True)
