"""DTW where either series may start late or stop early.

Free ends alone would always give a tiny overlap in a corner. So each unmatched sample has a price, several prices
are tried, and the path that tells most about the series is kept. No one price suits a series that is far shorter than
the other, so its best place wholly inside that one is always among the paths.
"""

import numpy as np

from warpwise.alignment.paths import distance_along
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.elastic.subsequence import best_matches
from warpwise.elastic.sweep import Sweep

PRICES = 14
ABOVE_COST = 8  # The next price is at most this many times what a sample of a match has cost.
LEAST_SHARE = 1 / 20  # Of the shorter series. Once the overlap is less, lower prices are not tried.


def shared_path(x: Array, y: Array) -> Array:
    """The path over the stretch that two checked series share."""
    if (least := _cost_along(x, y, inside := _inside(x, y))) == 0:
        return inside
    price = _chance_cost(x, y) / 2
    paths = [inside, Sweep(x, y, skip=price * (len(x) + len(y))).path()]
    with progress("DTW", PRICES) as advance:
        for _ in range(PRICES):
            paths.append(path := Sweep(x, y, skip=price).path())
            cost = _cost_along(x, y, path)
            if cost == 0 or (path[-1] - path[0] + 1).max() < LEAST_SHARE * min(len(x), len(y)):
                break
            price = min(price / 2, ABOVE_COST * min(cost, least))
            advance()
    return max(reversed(paths), key=lambda path: _information(x, y, path))


def _inside(x: Array, y: Array) -> Array:
    if len(x) > len(y):
        return _inside(y, x)[:, ::-1].copy()
    return best_matches(x, y, [(0, len(y))], 1, Runner(1))[0].path


def _cost_along(x: Array, y: Array, path: Array) -> float:
    """For each sample that the path covers."""
    return float(distance_along(x, y, path) ** 2 / (path[-1] - path[0] + 1).sum())


def _chance_cost(x: Array, y: Array) -> float:
    """The mean squared distance between a sample of x and any of y."""
    return float(x.var(0).sum() + y.var(0).sum() + np.square(x.mean(0) - y.mean(0)).sum())


def _information(x: Array, y: Array, path: Array) -> float:
    """How much closer the matched samples are than chance, in nats, over the shorter side of the match.

    Matching two rests earns nothing, and nor does pressing many samples against one.
    """
    (i, j), (k, m) = path[0], path[-1] + 1
    chance, shorter = _chance_cost(x[i:k], y[j:m]), min(k - i, m - j)
    cost = distance_along(x, y, path) ** 2 / shorter
    return float(shorter * np.log((chance + 1e-300) / (cost + 1e-9 * chance + 1e-300)))
