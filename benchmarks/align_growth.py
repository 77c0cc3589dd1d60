"""The time and peak memory of align as the series grow, on every core. Each size has a process of its own."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import warpwise as ww


def measure(length):
    ww.align(*ww.datasets.non_gaussian(0.6)[:2])
    x, y, truth = ww.datasets.non_gaussian(0.6, length=length, seed=3)
    y, truth = y[:100_000], truth[:100_000]
    x = x[: round(truth[-1]) + 1]
    start = time.perf_counter()
    found = ww.align(x, y)
    took, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{len(x):,} by {len(y):,}: {took:.1f} s, {peak:.0f} MB, mean miss {np.abs(found.x_index - truth).mean():.2f}"
    )


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, (1000, 10_000, 100_000)):
            print(line, flush=True)
