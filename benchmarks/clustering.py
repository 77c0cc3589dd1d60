"""ShapeKMeans against aeon's KASBA, on one thread: the mean time and adjusted Rand index over five seeds."""

from timing import seconds  # isort: skip

import argparse
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import warpwise as ww
from warpwise.core.arrays import resampled

SEEDS = 5
# aeon pins an older Numba, so it runs in an environment of its own.
KASBA = """
import json, sys, time, numpy as np
from aeon.clustering import KASBA
series, count, runs = np.load(sys.argv[1]).transpose(0, 2, 1).copy(), int(sys.argv[2]), []
KASBA(2, random_state=0).fit(series[:20])
for seed in range(int(sys.argv[3])):
    start = time.perf_counter()
    labels = KASBA(count, random_state=seed).fit(series).labels_.tolist()
    runs.append((time.perf_counter() - start, labels))
print(json.dumps(runs))
"""


def sets(folder):
    for file in sorted(folder.glob("*_TRAIN.ts")):
        found = ww.read_collection([file, file.with_name(file.name.replace("TRAIN", "TEST"))])
        length = round(np.mean([len(own) for own in found.series.values()]))  # KASBA takes one length.
        series = np.array([resampled(own, length) for own in found.series.values()])
        yield file.stem.removesuffix("_TRAIN"), series, list(found.classes.values())
    rng = np.random.default_rng(5)
    for count, length in ((60, 100), (1000, 150)):
        curves, kinds = [ww.datasets.smooth_curve(rng, 9, 1) for _ in range(4)], np.arange(count) % 4
        series = np.array([curves[kind](ww.datasets.varying_clock(rng, length, 0.3)) for kind in kinds])
        yield f"{count} generated curves", series + rng.normal(0, 0.3, series.shape), kinds


def ours(series, count):
    models = [ww.estimators.ShapeKMeans(count, random_state=seed, workers=1) for seed in range(SEEDS)]
    models[0].fit(series)
    return [(seconds(partial(model.fit, series)), model.labels_) for model in models]


def theirs(series, count, python):
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "series.npy"), series)
        ran = subprocess.run([python, "-c", KASBA, file, str(count), str(SEEDS)], capture_output=True, check=True)
    return json.loads(ran.stdout)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="a folder of NAME_TRAIN.ts and NAME_TEST.ts files")
parser.add_argument("aeon", metavar="PYTHON", help="the Python of an environment that has aeon")
given = parser.parse_args()
print("| set | ShapeKMeans: seconds | Rand index | KASBA: seconds | Rand index |")
for name, series, truth in sets(given.folder):
    cells = []
    for runs in (ours(series, len(set(truth))), theirs(series, len(set(truth)), given.aeon)):
        took, score = np.mean([(took, adjusted_rand_score(truth, labels)) for took, labels in runs], axis=0)
        cells += [f"{took:.2g}", f"{score:.2f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
