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
from warpwise.elastic.rules import Charges
from warpwise.elastic.subsequence import best_matches
from warpwise.elastic.sweep import Sweep, least_sum

PRICES = 14
ABOVE_COST = 8  # The next price is at most this many times what a sample of a match has cost.
JUDGED = 3000  # samples
EVIDENT = 0.1  # for each sample of the shorter series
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
    lengths, closeness = np.array([_closeness(x, y, path) for path in reversed(paths)]).T
    # What warping gains by chance scatters as one over the root of the length, so this is a squared z-score.
    told = lengths * np.square((closeness + np.log(_left_by_warping(x, y))).clip(0))
    evident = told.max() > EVIDENT * min(len(x), len(y))  # If not, the plainest likeness is kept.
    return paths[::-1][int(np.argmax(told if evident else lengths * closeness))]


def _left_by_warping(x: Array, y: Array) -> float:
    """The share of the cost by chance that DTW leaves between unrelated series like these. Any two wiggles fit."""
    x, y = (own[: min(len(x), len(y), JUDGED)] for own in (x, y))
    mirrored = 2 * y.mean(0) - y
    sums = [least_sum(x, np.ascontiguousarray(own)) for own in (y[::-1], mirrored, mirrored[::-1])]
    return min(float(np.median(sums)) / len(x) / (_chance_cost(x, y) + 1e-300), 1.0) or 1.0


def _inside(x: Array, y: Array) -> Array:
    if len(x) > len(y):
        return _inside(y, x)[:, ::-1].copy()
    _, first, last = best_matches(x, y, [(0, len(y))], 1, Charges(), Runner(1))[0]
    return Sweep(x, y[first : last + 1]).path() + np.array([0, first])


def _cost_along(x: Array, y: Array, path: Array) -> float:
    """For each sample that the path covers."""
    return float(distance_along(x, y, path) ** 2 / (path[-1] - path[0] + 1).sum())


def _chance_cost(x: Array, y: Array) -> float:
    """The mean squared distance between a sample of x and any of y."""
    return float(x.var(0).sum() + y.var(0).sum() + np.square(x.mean(0) - y.mean(0)).sum())


def _closeness(x: Array, y: Array, path: Array) -> tuple[int, float]:
    """The shorter side of the match, and how much closer its samples are than any two, in nats for each.

    Matching two rests earns nothing, and nor does pressing many samples against one.
    """
    (i, j), (k, m) = path[0], path[-1] + 1
    chance, shorter = _chance_cost(x[i:k], y[j:m]), min(k - i, m - j)
    cost = distance_along(x, y, path) ** 2 / shorter
    return shorter, float(np.log((chance + 1e-300) / (cost + 1e-9 * chance + 1e-300)))
