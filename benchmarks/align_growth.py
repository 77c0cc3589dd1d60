"""The time and peak memory of align as the series grow, on every core. Each size has a process of its own."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import warpwise as ww
from warpwise.core.arrays import sample_at


def measure(kind, length):
    ww.align(*ww.datasets.non_gaussian(0.6)[:2])
    x, y, truth = ww.datasets.non_gaussian(0.6, length=length, seed=3)
    y, truth = y[:100_000], truth[:100_000]
    x = x[: round(truth[-1]) + 1]
    if kind == "started apart":
        x, y, truth = x[: length * 9 // 10], y[length // 10 :], truth[length // 10 :]
    elif kind == "steady clocks":
        truth = length / 10 + 1.0001 * np.arange(length * 8 // 10)
        y = np.tanh(sample_at(x, truth) @ [[0.1], [0.2]])
    start = time.perf_counter()
    found = ww.align(x, y)
    took, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    miss = np.nanmean(np.abs(found.x_index - truth))
    return f"{kind}, {len(x):,} by {len(y):,}: {took:.1f} s, {peak:.0f} MB, mean miss {miss:.2f}"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for kind in ("shared ends", "started apart", "steady clocks"):
            for line in pool.map(measure, [kind] * 3, (1000, 20_000, 100_000)):
                print(line, flush=True)
