"""Figure 1 of Yamada et al., with the uniform stretch and align beside the published methods."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import warpwise as ww
from warpwise.alignment.paths import uniform_path

NOISES = np.arange(0, 3.01, 0.3)
METHODS = {
    "uniform": lambda x, y, init: uniform_path(len(x), len(y)),
    "DTW": lambda x, y, init: ww.dtw(x, y).path,
    "CTW": lambda x, y, init: ww.ctw(x, y, init=init).path,
    "DMTW": lambda x, y, init: ww.dmtw(x, y).path,
    "LSDTW": lambda x, y, init: ww.lsdtw(x, y, init=init).path,
    "align": lambda x, y, init: ww.align(x, y, open_ends=False, workers=1).path,
}


def errors(job):
    pair = ww.datasets.non_gaussian(job[0], seed=job[1])
    return [ww.alignment_error(pair.path, method(pair.x, pair.y, None)) for method in METHODS.values()]


def draw_pair(axes, name, pair, init):
    axes[0].plot(pair.x, "C0", pair.y, "C1", lw=1)
    axes[0].set(title=f"{name}: x (blue) and y (orange)", xlabel="sample")
    axes[1].plot(*pair.path.T, color="0.8", lw=6, label="truth")
    for method, run in METHODS.items():
        path = run(pair.x, pair.y, init)
        label = f"{method} ({ww.alignment_error(pair.path, path):.1f})"
        axes[1].plot(*path.T, lw=1.2, label=label)
        print(f"{name}: {label}")
    axes[1].set(title="Paths (error)", xlabel="x", ylabel="y")
    axes[1].legend(fontsize=8)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="pairs at each noise level")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results/alignment.png"))
    options = parser.parse_args()
    figure, axes = plt.subplots(2, 3, figsize=(14, 8), layout="constrained")

    pair = ww.datasets.multimodal()
    draw_pair(axes[0], "Multi-modal", pair, pair.path)  # As in the paper, CTW and LSDTW start from the truth.
    axes[0, 2].plot(ww.lsdtw(pair.x, pair.y, init=pair.path).history, "o-")
    axes[0, 2].set(title="LSDTW's SMI", xlabel="iteration")

    draw_pair(axes[1], "Noise 2.4", ww.datasets.non_gaussian(2.4), None)
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(errors, [(noise, seed) for noise in NOISES for seed in range(options.runs)]))
    means = np.reshape(found, (len(NOISES), options.runs, -1)).mean(1)
    print("noise", *METHODS, sep="\t")
    for noise, row in zip(NOISES, means):
        print(f"{noise:.1f}", *(f"{value:.2f}" for value in row), sep="\t")
    axes[1, 2].semilogy(NOISES, means, "o-", label=list(METHODS))
    axes[1, 2].set(title=f"Mean error of {options.runs} pairs", xlabel="noise", ylabel="samples")
    axes[1, 2].legend(fontsize=8)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(options.out, dpi=100)


if __name__ == "__main__":
    main()
