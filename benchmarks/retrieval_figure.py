"""Figure 2 of Yamada et al. on Florence 3D Actions: subjects 1 to 5 search databases made of the others."""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.io import loadmat

import warpwise as ww

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path, help="skeletal_data.mat")
parser.add_argument("--out", type=Path, default=Path("benchmarks/results/retrieval.png"))
options = parser.parse_args()

records = loadmat(options.file, simplify_cells=True)["skeletal_data"]
series = [ww.joint_distances(record["joint_locations"].T) for record in records]
action, subject = (np.array([record[key] for record in records]) for key in ("action", "subject"))
queries, database = ([series[k] for k in np.flatnonzero(side)] for side in (subject <= 5, subject > 5))

figure, axes = plt.subplots(1, 3, figsize=(13, 4), sharey=True, layout="constrained")
for method in ("dtw", "ctw", "dmtw", "lsdtw"):
    ww.pairwise(queries[:2], method=method)
    start = time.perf_counter()
    distances = ww.pairwise(queries, database, method=method)
    took = time.perf_counter() - start
    for last, own in zip((6, 8, 10), axes):
        held = subject[subject > 5] <= last
        right = action[subject > 5][held][distances[:, held].argsort(1)[:, :10]] == action[subject <= 5, None]
        found = 100 * np.maximum.accumulate(right, axis=1).mean(0)
        own.plot(range(1, 11), found, "o-", label=method.upper())
        own.set(title=f"{held.sum()} actions of {last - 5} subject(s)", xlabel="N retrieved")
    print(
        f"{method}: right first {found[0]:.1f}%, among ten {found[-1]:.1f}%; {distances.size:,} pairs in {took:.2f} s"
    )
axes[0].set_ylabel("queries with the right action among N (%)")
axes[0].legend()
options.out.parent.mkdir(parents=True, exist_ok=True)
figure.savefig(options.out, dpi=100)
