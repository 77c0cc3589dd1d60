"""Timing on one thread. Import this before NumPy."""

import os
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


def best_seconds(call, runs=5):
    """The fastest of several runs, after one that may compile."""
    call()
    return min(seconds(call) for _ in range(runs))


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(what, ours, runs=5, **peers):
    own = best_seconds(ours, runs)
    times = {name: best_seconds(call, runs) for name, call in peers.items()}
    others = "".join(f", {name} {1e3 * took:.1f} ms ({took / own:.1f}x)" for name, took in times.items())
    print(f"{what}: warpwise {1e3 * own:.2f} ms{others}", flush=True)
