"""All pairs, search and a very long path, beside dtaidistance, tslearn and aeon."""

from timing import best_seconds, race, seconds  # isort: skip

import argparse
import subprocess
import tracemalloc

import numpy as np
from dtaidistance import dtw
from tslearn import metrics

import warpwise as ww

# aeon pins an older Numba, so it runs in an environment of its own.
AEON = """
import timeit, numpy as np
from aeon.distances import dtw_pairwise_distance as pairs
series = np.random.default_rng(0).normal(size=(200, 1, 150)).cumsum(2)
print(min(timeit.repeat(lambda: pairs(series), number=1, repeat=3)))
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--aeon", metavar="PYTHON", help="the Python of an environment that has aeon")
aeon = parser.parse_args().aeon

rng = np.random.default_rng(0)
even = rng.normal(size=(200, 150)).cumsum(1)
ragged = [rng.normal(size=n).cumsum() for n in rng.integers(50, 250, 200)]
for name, series in (("150 samples", even), ("50 to 250 samples", ragged)):
    race(
        f"All pairs of 200 series of {name}",
        lambda series=series: ww.pairwise(series, workers=1),
        runs=2,
        dtaidistance=lambda series=series: dtw.distance_matrix_fast(series, parallel=False, use_pruning=False),
        tslearn=lambda series=series: metrics.cdist_dtw(series),
    )
if aeon:
    took = float(subprocess.run([aeon, "-c", AEON], capture_output=True, check=True).stdout)
    print(f"aeon on the first: {1e3 * took:.0f} ms ({took / best_seconds(lambda: ww.pairwise(even, workers=1)):.1f}x)")
many = rng.normal(size=(400, 150)).cumsum(1)
race("All pairs of 400 on two threads", lambda: ww.pairwise(many, workers=2), one=lambda: ww.pairwise(many, workers=1))

queries, database = np.split(rng.normal(size=(100_100, 150)).cumsum(1), [100])
ww.search(queries[:1], database[:99])
for options in ({}, {"band": 15}, {"standardise": "each"}, {"standardise": "each", "band": 15}):
    took = seconds(lambda options=options: ww.search(queries, database, **options))
    print(f"100 queries against 100,000 series of 150, every core, {options or 'no options'}: {took:.1f} s", flush=True)

x, y = rng.normal(size=100_000).cumsum(), rng.normal(size=90_000).cumsum()
tracemalloc.start()
took = seconds(lambda: ww.dtw(x, y))
print(f"DTW path of 100,000 by 90,000: {took:.1f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB of arrays")
