"""align on real sensors. Two groups of channels were recorded on one clock, and one is replayed at a varying speed."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import warpwise as ww
from warpwise.alignment.paths import uniform_path
from warpwise.core.arrays import resampled, sample_at


@cache
def table(file):
    return ww.read(file).values


def window(file, length, x, y, rng, data, skip=0, step=1):
    rows = table(data / file)[skip::step]
    start = rng.integers(len(rows) - length)
    return rows[start : start + length, x], rows[start : start + length, y]


def gestures(channels, rng, data):
    """Six gestures of one person: the right arm's joints about its shoulder, and the sensor on that wrist."""
    subject, arms, wrists = rng.integers(1, 5), [], []
    for action in rng.choice(np.arange(1, 22), 6, replace=False):
        joints = loadmat(data / f"utd-mhad/Skeleton/a{action}_s{subject}_t1_skeleton.mat")["d_skel"].T
        felt = loadmat(data / f"utd-mhad/Inertial/a{action}_s{subject}_t1_inertial.mat")["d_iner"]
        arms.append((joints[..., 9:12] - joints[..., 8:9]).reshape(len(joints), -1))
        wrists.append(resampled(felt[:, channels], 2 * len(joints)))
    return np.vstack(arms), np.vstack(wrists)


def pen(channels, rng, data):
    files = sorted((data / "svc2004/sample").glob("USER*"))
    points = ww.signatures.read(files[rng.integers(len(files))]).columns()
    return np.c_[points["x"], points["y"]], np.column_stack([points[name] for name in channels])


def vowels(rng, data):
    spoken = list(ww.read_collection(data / "ucr/JapaneseVowels_TRAIN.ts").series.values())
    return np.hsplit(np.vstack([spoken[k] for k in rng.choice(len(spoken), 25, replace=False)]), 2)


gait = partial(window, "daphnet/S06R02E0.csv", 600, skip=1600)
heart = partial(window, "bidmc/bidmc_01_Signals.csv")
CASES = {
    "ankle, thigh": partial(gait, [0, 1, 2], [3, 4, 5]),
    "ankle, trunk": partial(gait, [0, 1, 2], [6, 7, 8]),
    "ECG, pulse": partial(heart, 1000, [2, 3, 4], [1]),
    "Kinect arm, wrist sensor": partial(gestures, slice(6)),
    "pen position, tilt": partial(pen, ["azimuth", "altitude"]),
    "breath, ECG": partial(heart, 500, [0], [4], step=4),
    # No setting was chosen on these.
    "thigh, trunk": partial(gait, [3, 4, 5], [6, 7, 8]),
    "one ECG lead at half rate, pulse": partial(heart, 600, [3], [1], step=2),
    "Kinect arm, accelerometer alone": partial(gestures, slice(3)),
    "low and high speech coefficients": vowels,
}


def measure(name, seed, data):
    rng = np.random.default_rng(seed)
    x, y = CASES[name](rng, data)
    clock = ww.datasets.varying_clock(rng, round(len(y) * rng.uniform(0.8, 1.2)))
    pair = ww.datasets.Pair(x, sample_at(y, clock * (len(y) - 1)), clock * (len(x) - 1))
    told = ww.align(pair.x, pair.y, open_ends=False, workers=1)
    paths = uniform_path(len(x), len(clock)), ww.ctw(pair.x, pair.y), ww.lsdtw(pair.x, pair.y), told
    covered = np.abs(told.x_index - pair.x_index) <= np.maximum(2 * told.x_index_std, 0.5)
    shared = *(ww.alignment_error(pair.path, path) for path in paths), 100 * told.reliable, 100 * covered.mean()

    # x stops early and y starts late, and align is told nothing.
    stop, late = int(rng.uniform(0.8, 0.95) * len(x)), int(rng.uniform(0.05, 0.2) * len(clock))
    found, truth = ww.align(pair.x[:stop], pair.y[late:], workers=1), pair.x_index[late:]
    misses = np.nan_to_num(np.abs(found.x_index - truth), nan=len(x))[truth < stop - 5]
    wrong = np.mean(misses > np.fmax(3 * found.x_index_std[truth < stop - 5], 5)) > 0.1
    return (
        *shared,
        100 * found.reliable,
        100 * (found.reliable and wrong),
        np.median(misses) if found.reliable else np.nan,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with daphnet, bidmc, utd-mhad, svc2004 and ucr")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print("| pair | uniform | CTW | LSDTW | align | reliable | covered | apart: reliable | misled | miss |")
    row = "| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.0f}% | {:.0f}% | {:.0f}% | {:.0f}% | {:.1f} |"
    with ProcessPoolExecutor(options.workers) as pool:
        for name in CASES:
            rows = list(pool.map(partial(measure, name, data=options.data), range(options.runs)))
            print(row.format(name, *np.ma.masked_invalid(rows).mean(0).filled(np.nan)), flush=True)
