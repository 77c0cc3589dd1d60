"""align with no options beside DTW, on real takes with marks that were set without aligning them."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np

import warpwise as ww
from warpwise.core.arrays import sample_at, standardised

MOST_SLACKS = 5  # A larger miss counts as this, and so does a mark with no partner.
KEPT_ASIDE = {
    "set_lip": "lips",
    "set_valves": "batches with valves",
    "set_ludb": "other heartbeats",
    "set_wells": "other wells",
}
PAIRS = 10


def fields(data):
    """Each pair is x, y, marks as rows of both, and the miss in rows that its field would not mind."""
    for folder in sorted((data / "field/takes").iterdir()):
        stored = [np.load(file) for file in sorted(folder.glob("*.npz"))]
        if folder.name != "repeats" and "rate" not in stored[0]:
            yield folder.name, [(d["x"].astype(float), d["y"].astype(float), d["marks"], d["slack"]) for d in stored]
    for file, name in KEPT_ASIDE.items():
        stored = np.load(data / f"trials/{file}.npz")
        trials = zip(np.split(stored["values"].astype(float), np.cumsum(stored["lengths"])[:-1]), stored["marks"])
        slack = 2 * np.mean(stored["doubt"])
        yield f"{name} (kept aside)", [(x, y, np.c_[i, j], slack) for (x, i), (y, j) in pairwise(trials)][:PAIRS]


def measure(pair):
    x, y, marks, slack = pair
    (i, j), found = marks[np.isfinite(marks).all(1)].T, ww.align(x, y, workers=1)
    ours, plain = (np.abs(sample_at(own.y_index, i) - j) for own in (found, ww.dtw(standardised(x), standardised(y))))
    astray = np.mean(ours > 3 * sample_at(np.nan_to_num(found.y_index_std), i) + slack)
    losses = (np.fmin(misses / slack, MOST_SLACKS).mean() for misses in (plain, ours))
    return *losses, found.reliable, found.reliable * astray, len(found.segments) > 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with field/takes and trials")
    print("| field | pairs | DTW's miss | align's over DTW's | reliable | their marks astray | edited |")
    with ProcessPoolExecutor() as pool:
        for name, pairs in fields(parser.parse_args().data):
            plain, ours, reliable, astray, edited = np.sum(list(pool.map(measure, pairs)), 0)
            cells = f"{plain / len(pairs):.2f} | {ours / plain:.2f} | {reliable:.0f} | {astray / max(reliable, 1):.0%}"
            print(f"| {name} | {len(pairs)} | {cells} | {edited:.0f} |", flush=True)
