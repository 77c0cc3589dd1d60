"""`sync` on lists of events beside Nearest Advocate: the miss, and the seconds on one thread.

    python benchmarks/events_speed.py DATA

Nearest Advocate gives only an offset. It searches every 10 ms within a minute of the truth, which `sync` is not told.
"""

import sys
from pathlib import Path

from timing import best_seconds  # isort: skip
import nearest_advocate
import numpy as np

import warpwise as ww
from warpwise.core.events import misses

SEARCHED, STEPS = 60, 100  # seconds to each side, and offsets a second


def pulses(count, jump=0.0):
    """A fifth are missed on each side, and y's jitter by a millisecond. Gives x, y, and y's true times."""
    rng = np.random.default_rng(0)
    every = np.cumsum(rng.uniform(0.1, 1.9, count))
    x, true = (every[rng.random(count) > 0.2] for _ in "xy")
    true = np.sort(true + rng.normal(0, 1e-3, len(true)))
    return x, true * (1 + 1e-4) + jump * (true > count / 2) + 7, true


def by_sync(x, y):
    return ww.sync([ww.Events(x), ww.Events(y)], workers=1).times[1]


def by_advocate(x, y, near):
    tried = nearest_advocate.nearest_advocate(
        x.astype(np.float32), y.astype(np.float32), td_min=near - SEARCHED, td_max=near + SEARCHED, sps=STEPS
    )
    return y - tried[tried[:, 1].argmin(), 0]


def row(name, x, y, miss, peer=True):
    near = float(np.median(y - by_sync(x, y)))
    calls = [lambda: by_sync(x, y)] + [lambda: by_advocate(x, y, near)] * peer
    print(
        name,
        *(f"{1e3 * miss(call()):,.2f} ms in {best_seconds(call, 1):.2f} s" for call in calls),
        sep=" | ",
        flush=True,
    )


if __name__ == "__main__":
    for name, count, jump in ("1,200 pulses", 1200, 0), ("with a jump", 1200, 2.5), ("a million", 1_250_000, 0):
        x, y, true = pulses(count, jump)
        row(name, x, y, lambda times, true=true: np.percentile(np.abs(times - true), 95), peer=count < 1e5)
    nights = np.load(Path(sys.argv[1]) / "events/nights.npz")
    for k, name in enumerate(nights["names"]):
        x, y = nights[f"first{k}"], nights[f"second{k}"]
        row(f"night {name}", x, y, lambda times, x=x: np.median(np.abs(misses(x, times))))
