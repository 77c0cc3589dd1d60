"""The time and peak memory of sync as the recordings grow, on every core. Each size has a process of its own."""

import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.signal import lfilter

import warpwise as ww

CASES = {  # seconds, rate and channels
    "1,000,000 samples": (10_000, 100, 1),
    "a day at 100 Hz": (86_400, 100, 1),
    "a day at 100 Hz, three channels": (86_400, 100, 3),
    "an hour at 48 kHz": (3600, 48_000, 1),
}
LATE, DRIFT = 0.02, 5e-5  # of the length, and seconds in a second
AT_ONCE = 1 << 20


def pair(seconds, rate, channels):
    """Coloured noise whose loudness changes five times a second, and a later, drifting, noisy view of it."""
    rng, count = np.random.default_rng(0), int(seconds * rate)
    x, y = np.empty((count, channels)), np.empty((int(count * (1 - 2 * LATE)), channels))
    loudness = np.exp(rng.normal(0, 0.7, 5 * seconds + 1))
    for start in range(0, count, AT_ONCE):
        k = np.arange(start, min(start + AT_ONCE, count))
        noise = lfilter([1, 2, 1], [1, -1.6, 0.7], rng.normal(size=(len(k), channels)), axis=0)
        x[k] = noise * loudness[5 * k // rate, None]
    for start in range(0, len(y), AT_ONCE):
        k = np.arange(start, min(start + AT_ONCE, len(y)))
        whole, part = np.divmod(LATE * count + k * (1 + DRIFT), 1)
        before, after = x[whole.astype(int)], x[whole.astype(int) + 1]
        y[k] = before + part[:, None] * (after - before) + rng.normal(0, 3, (len(k), channels))
    return x, y


def measure(name):
    ww.sync([ww.Recording(own, rate=100) for own in pair(3000, 100, 1)])
    seconds, rate, _ = CASES[name]
    x, y = pair(*CASES[name])
    start = time.perf_counter()
    found = ww.sync([ww.Recording(x, rate=rate), ww.Recording(y, rate=rate)])
    took = time.perf_counter() - start
    own = np.linspace(0, (len(y) - 1) / rate, 1000)
    miss = np.abs(found.time_maps[1](own) - (LATE * seconds + own * (1 + DRIFT))).max()
    del found
    tracemalloc.start()
    ww.sync([ww.Recording(x, rate=rate), ww.Recording(y, rate=rate)])
    peak, given = tracemalloc.get_traced_memory()[1] / 1e6, (x.nbytes + y.nbytes) / 1e6
    return f"{name}: {took:.1f} s, {peak:,.0f} MB beside {given:,.0f} of input, largest miss {1e3 * miss:.3f} ms"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, CASES):
            print(line, flush=True)
