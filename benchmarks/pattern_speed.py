"""Finding patterns, pruning, other costs and the training loss, each beside its best peer. One thread."""

from timing import race  # isort: skip

import tracemalloc
from functools import partial

import numpy as np
import pysdtw
import torch
from dtaidistance import dtw, dtw_ndim
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from tslearn import metrics
from wildboar import distance
from wildboar.utils import validation

import warpwise as ww

# wildboar 1.2 calls this with an argument that scikit-learn no longer has.
validation.sklearn_check_array = lambda array, **_: np.ascontiguousarray(array, float)
rng = np.random.default_rng(11)


def finding():
    walk = rng.normal(size=1_000_000).cumsum()
    hum = np.sin(np.arange(200_000) / 9) + rng.normal(0, 0.2, 200_000)
    for name, long, m, band in (("a walk", walk, 128, 12), ("a walk", walk, 512, 25), ("a noisy tone", hum, 128, 12)):
        pattern, rest, options = (
            long[-m:],
            long[:-m],
            {"metric": "scaled_dtw", "metric_params": {"r": (band + 0.01) / m}},
        )
        race(
            f"{m} standardised samples, band {band}, in {name} of {len(long):,}",
            partial(ww.find, pattern, rest, k=1, band=band, standardise="each", workers=1),
            runs=2,
            wildboar=partial(distance.pairwise_subsequence_distance, [pattern], rest, **options),
        )
    pattern, rest = walk[-128:], walk[:-128]
    raw, peer = partial(ww.find, pattern, rest, k=1, workers=1), partial(metrics.dtw_subsequence_path, pattern, rest)
    race("The default in the same walk", raw, runs=2, tslearn=peer)
    race("With no limit on the slope, as tslearn has it", partial(raw, steps="symmetric1"), runs=2, tslearn=peer)
    for options in ({}, {"band": 12, "standardise": "each"}):
        call = partial(ww.find, pattern, rest, **options)
        race(f"The best three on two threads, {options}", partial(call, workers=2), one=partial(call, workers=1))
        tracemalloc.start()
        call()
        print(f"   {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB of arrays beside {walk.nbytes / 1e6:.0f}")
        tracemalloc.stop()


def pruning():
    windows = zscore(sliding_window_view(rng.normal(size=60_000).cumsum(), 128), axis=1)
    queries, database = windows[52_000::400].copy(), windows[:50_000].copy()
    race(
        "20 queries against 50,000 series of 128, band 3",
        lambda: ww.search(queries, database, k=1, band=3, workers=1),
        wildboar=lambda: distance.argmin_distance(queries, database, metric="dtw", metric_params={"r": 4.01 / 128}),
    )
    x = rng.normal(size=5000).cumsum()
    y = x + rng.normal(0, 0.05, len(x))
    pruned = partial(dtw.distance_fast, x, y, use_pruning=True)
    race("Two nearly equal series of 5,000", lambda: ww.dtw_distance(x, y), dtaidistance=pruned)


def costs():
    x, y = rng.normal(size=(2, 2000, 3)).cumsum(1)
    peer = partial(dtw_ndim.distance_fast, x, y, use_pruning=False)
    race("A penalty, 2,000 by 3", lambda: ww.dtw_distance(x, y, penalty=1), dtaidistance=partial(peer, penalty=1))
    for cost in ("euclidean", "cityblock", "cosine"):
        by_metric = partial(metrics.dtw_path_from_metric, x, y, cost)
        race(f"The {cost} path", partial(ww.dtw, x, y, cost=cost), tslearn=by_metric)
    for steps in ("symmetric2", "symmetricP05", "symmetricP1", "symmetricP2"):
        race(f"The {steps} path", partial(ww.dtw, x, y, steps=steps))
    matrix = cdist(x, y)
    own = partial(metrics.dtw_path_from_metric, matrix, metric="precomputed")
    race("The path through a matrix of 2,000 by 2,000", lambda: ww.dtw_of_costs(matrix), tslearn=own)


def loss():
    def both_ways(function, x, y):
        return torch.autograd.grad(function(x, y).sum(), x)

    ours, peer = ww.torch.SoftDTWLoss(reduction="none"), pysdtw.SoftDTW(gamma=1.0, use_cuda=False)
    for shape in ((32, 256, 8), (64, 512, 2), (1024, 32, 2), (8, 256, 80)):
        pair = torch.randn(shape, requires_grad=True), torch.randn(shape)
        torch.set_num_threads(1)
        race(f"Loss and gradient, {shape}", partial(both_ways, ours, *pair), 3, pysdtw=partial(both_ways, peer, *pair))
        torch.set_num_threads(2)
        race("   on two threads", partial(both_ways, ours, *pair), 3)


for part in (finding, pruning, costs, loss):
    part()
