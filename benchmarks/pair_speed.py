"""One pair of series, on one thread, beside dtaidistance and tslearn."""

from timing import race  # isort: skip

import numpy as np
from dtaidistance import dtw, dtw_ndim
from tslearn import metrics

import warpwise as ww

rng = np.random.default_rng(0)
x, y = rng.normal(size=(2, 2000)).cumsum(1)
a, b = rng.normal(size=(2, 2000, 3)).cumsum(1)

race(
    "DTW distance, 2,000 samples",
    lambda: ww.dtw_distance(x, y),
    dtaidistance=lambda: dtw.distance_fast(x, y, use_pruning=False),
    tslearn=lambda: metrics.dtw(x, y),
)
race(
    "DTW distance, 3 channels",
    lambda: ww.dtw_distance(a, b),
    dtaidistance=lambda: dtw_ndim.distance_fast(a, b, use_pruning=False),
    tslearn=lambda: metrics.dtw(a, b),
)
race(
    "DTW path",
    lambda: ww.dtw(x, y),
    dtaidistance=lambda: dtw.warping_path_fast(x, y),
    tslearn=lambda: metrics.dtw_path(x, y),
)
c, d = a[:800, :2] / 10, b[:800, :2] / 10
race(
    "Soft alignment with its dense matrix, 800 samples",
    lambda: ww.soft_align(c, d, nu=1.0).probabilities,
    tslearn=lambda: metrics.soft_dtw_alignment(c, d, gamma=1.0),
)
e, f = rng.normal(size=(2, 20_000, 2)).cumsum(1) / 10
race("Soft alignment, expectations only, 20,000 samples", lambda: ww.soft_align(e, f, nu=1.0).y_index, runs=1)
for length, band in ((100_000, 100), (100_000, 1000), (1_000_000, 100)):
    u, v = rng.normal(size=(2, length)).cumsum(1)
    race(f"DTW path, {length:,} samples, band {band}", lambda u=u, v=v, band=band: ww.dtw(u, v, band=band), runs=2)

pair = ww.datasets.non_gaussian(1.2, length=1000)
race("LSDTW, about 1,000 by 1,000", lambda: ww.lsdtw(pair.x, pair.y), runs=2)
