"""`separate` on real trials with known landmarks, and `find` on real changes of posture. No options are given."""

import argparse
from pathlib import Path

import numpy as np

import warpwise as ww


def load(file):
    stored = dict(np.load(file))
    return np.split(stored["values"].astype(float), np.cumsum(stored["lengths"])[:-1]), stored


def on_common_clock(marks, timings):
    """Each trial's landmarks, from 0 to 1."""
    return np.array([np.interp(own, timing, np.linspace(0, 1, len(timing))) for own, timing in zip(marks, timings)])


def scatter(places):
    return 100 * np.abs(places - np.median(places, axis=0)).mean()


def separating(file):
    trials, stored = load(file)
    found, marks = ww.separate(trials), stored["marks"]
    stretched = marks / (stored["lengths"][:, None] - 1)
    aligned = on_common_clock(marks, found.timings)
    usual, even = np.median(aligned, axis=0), np.linspace(0, 1, len(found.shape))
    expected = np.array([np.interp(usual, even, own) for own in found.timings])
    spreads = np.array([np.interp(usual, even, own) for own in found.timings_std])
    covered = np.mean(np.abs(expected - marks) <= 2 * spreads + stored["doubt"])
    print(f"{file.stem} | {len(trials)} | {scatter(stretched):.2f} | {scatter(aligned):.2f} | {covered:.0%}")


def finding(file, **options):
    """A match is right if it shares with the true place a third of what the two span together."""
    recordings, stored = load(file)
    right = []
    for source, start, stop, target, true_start, true_stop in stored["cases"]:
        found = ww.find(recordings[source][start:stop], recordings[target], k=1, **options)
        starts, stops = (found.starts[0], true_start), (found.stops[0], true_stop)
        right.append(min(stops) - max(starts) >= (max(stops) - min(starts)) / 3)
    print(f"{file.stem} {options} | {np.mean(right):.0%} of {len(right)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with trials")
    folder = parser.parse_args().data / "trials"
    for file in sorted(folder.glob("set_*.npz")):
        separating(file)
    for file in sorted(folder.glob("find_*.npz")):
        finding(file)
        finding(file, steps="symmetric1")
