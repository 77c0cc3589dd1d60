"""Timing error and speed on trials of different sizes, against the paper's method and fdasrsf. One thread."""

from timing import best_seconds, seconds  # isort: skip

import fdasrsf
import numpy as np

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import smooth_curve, varying_clock

SETS, TRIALS, LENGTH = 3, 24, 150


def trials(rng):
    """Each has its own clock, and a gain and a level that change slowly."""
    curve, clocks = smooth_curve(rng, 12, 1), [varying_clock(rng, LENGTH, 0.18) for _ in range(TRIALS)]
    sized = [(1 + 0.2 * smooth_curve(rng, 3, 1)(c)) * curve(c) + 0.2 * smooth_curve(rng, 3, 1)(c) for c in clocks]
    return np.array(sized)[..., 0] + rng.normal(0, 0.02, (TRIALS, LENGTH)), clocks


def by_fdasrsf(series):
    found = fdasrsf.fdawarp(series.T.copy(), np.linspace(0, 1, LENGTH))
    found.srsf_align(parallel=False, verbose=False)
    return found.gam.T * (LENGTH - 1)


METHODS = {
    "default": lambda series: ww.separate(series, workers=1).timings,
    "sts": lambda series: ww.separate(series, method="sts", workers=1).timings,
    "fdasrsf": by_fdasrsf,
}


def measured(name, series, clocks):
    found = []
    took = (seconds if name == "fdasrsf" else best_seconds)(lambda: found.append(METHODS[name](series)))
    phases = np.array([sample_at(clock, timing) for clock, timing in zip(clocks, found[0])])
    return 100 * np.abs(phases - phases.mean(0)).mean(), took


if __name__ == "__main__":
    sets = [trials(np.random.default_rng(100 + seed)) for seed in range(SETS)]
    for name in METHODS:
        error, took = np.mean([measured(name, *own) for own in sets], axis=0)
        print(f"{name}: timing error {error:.3f}% of the length, {took:.3g} s", flush=True)
