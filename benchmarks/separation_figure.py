"""Figure 1 of Marteau with its five probes, and the neutral shape beside the plain mean, DBA and soft-DTW."""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from tslearn.barycenters import dtw_barycenter_averaging, softdtw_barycenter

import warpwise as ww
from warpwise.core.arrays import resampled

# A length, and the share of the two turns that is done at each share of it.
PROBES = {
    "double speed": (400, lambda t: t),
    "half speed": (1600, lambda t: t),
    "acceleration": (800, lambda t: t * (1 + t) / 2),
    "deceleration": (800, lambda t: t * (3 - t) / 2),
    "modulation": (800, lambda t: t + 0.04 * np.sin(4 * np.pi * t)),
}


def evened(series):
    length = round(np.mean([len(s) for s in series]))
    return np.array([resampled(np.asarray(s), length) for s in series])


AVERAGES = {
    "plain mean": lambda series: evened(series).mean(0),
    "DBA": lambda series: dtw_barycenter_averaging(evened(series), max_iter=15),
    "soft-DTW 1": lambda series: softdtw_barycenter(evened(series), gamma=1.0, max_iter=20),
    "soft-DTW 10": lambda series: softdtw_barycenter(evened(series), gamma=10.0, max_iter=20),
    "warpwise": lambda series: ww.separate(series).shape,
}


def ellipses(out):
    noisy, clean = ww.datasets.noisy_ellipses()
    found, truth, rng = ww.separate(noisy), evened(clean).mean(0), np.random.default_rng(1)
    figure, axes = plt.subplots(2, 3, figsize=(14, 8), layout="constrained")
    for series, pure, timing in zip(noisy, clean, found.timings):
        axes[0, 0].plot(*pure.T, lw=0.7)
        axes[1, 0].plot(*series.T, "c", lw=0.1, alpha=0.3)
        axes[0, 1].plot(np.linspace(0, len(series) - 1, len(timing)), lw=0.7)
        axes[1, 1].plot(timing, lw=0.7)
    axes[1, 0].plot(*truth.T, "r--", *found.shape.T, "k")
    even = np.linspace(0, 1, len(found.shape))
    for name, (length, done) in PROBES.items():
        share = done(np.linspace(0, 1, length))
        timing = found.project(ww.datasets.ellipse(4 * np.pi * share) + rng.normal(0, 1.5, (length, 2))).timing
        true = np.interp(even, share, np.arange(length))
        axes[0, 2].plot(true, label=name)
        axes[1, 2].plot(timing)
        print(f"probe, {name}: mean timing error {np.abs(timing - true).mean() / length:.2%} of its length")
    axes[0, 2].legend()
    titles = ["Shapes without noise", "True timings", "True probes"]
    titles += ["Series, true shape (red) and estimate", "Estimated timings", "Estimated probes"]
    for own, title in zip(axes.flat, titles):
        own.set_title(title)
    figure.savefig(out / "separation.png", dpi=100)

    for name, average in AVERAGES.items():
        start = time.perf_counter()
        error = np.sqrt(np.square(average(noisy) - truth).sum(1).mean())
        print(f"ellipses, {name}: {error:.3f} from the true shape, {time.perf_counter() - start:.1f} s", flush=True)


def by_class(file):
    read = ww.read_collection(file)
    classes = sorted(set(read.classes.values()))
    return [[s for name, s in read.series.items() if read.classes[name] == label] for label in classes]


def archive(folder, out):
    """Each class is averaged on the training set. Test series go to the nearest average under DTW."""
    files = sorted(folder.glob("*_TRAIN.ts"))
    figure, axes = plt.subplots(
        len(files), len(AVERAGES), figsize=(16, 2.4 * len(files)), layout="constrained", squeeze=False
    )
    for file, row in zip(files, axes):
        train, test = by_class(file), by_class(file.with_name(file.name.replace("TRAIN", "TEST")))
        labels = np.repeat(range(len(test)), [len(group) for group in test])
        for (name, average), own in zip(AVERAGES.items(), row):
            shapes = [average(group) for group in train]
            distances = np.array([[ww.dtw_distance(s, shape) for shape in shapes] for group in test for s in group])
            right, near = np.mean(distances.argmin(1) == labels), distances[range(len(labels)), labels].mean()
            print(f"{file.stem[:-6]}, {name}: {right:.1%} right, mean DTW distance {near:.2f}", flush=True)
            own.plot(evened(train[-1])[..., 0].T, "c", lw=0.4)
            own.plot(shapes[-1][:, 0], "k")
            own.set_title(f"{file.stem[:-6]}: {name}", fontsize=10)
    figure.savefig(out / "averages.png", dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ucr", type=Path, help="a folder of NAME_TRAIN.ts and NAME_TEST.ts files")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    ellipses(options.out)
    if options.ucr:
        archive(options.ucr, options.out)
