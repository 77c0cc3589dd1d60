"""Slow, obvious twins of the kernels."""

import numpy as np
from scipy.spatial.distance import cdist

LOG_3 = np.log(3)
# Sakoe and Chiba's table I. Each move lists the cells that it charges, as (rows back, columns back, weight), and then
# where it comes from. Every move but the diagonal one has its mirror image too.
MOVES = {
    "symmetric1": [[(0, 0, 1), (1, 1)], [(0, 0, 1), (0, 1)]],
    "symmetric2": [[(0, 0, 2), (1, 1)], [(0, 0, 1), (0, 1)]],
    "symmetricP05": [[(0, 0, 2), (1, 1)], [(0, 0, 1), (0, 1, 2), (1, 2)], [(0, 0, 1), (0, 1, 1), (0, 2, 2), (1, 3)]],
    "symmetricP1": [[(0, 0, 2), (1, 1)], [(0, 0, 1), (0, 1, 2), (1, 2)]],
    "typeIb": [[(0, 0, 1), (1, 1)], [(0, 0, 1), (0, 1, 1), (1, 2)]],
    "symmetricP2": [[(0, 0, 2), (1, 1)], [(0, 0, 1), (0, 1, 2), (1, 2, 2), (2, 3)]],
}


def costs(x, y, cost="sqeuclidean"):
    return cdist(*(np.asarray(s, float).reshape(len(s), -1) for s in (x, y)), cost)


def in_band(n, m, band):
    i, j = np.indices((n, m))
    if band is None:
        return np.ones((n, m), bool)
    return np.abs(i * (m - 1) - j * (n - 1)) <= max(band, 0.5) * (max(n, m) - 1)


def least_sum(cost, band=None, skip=np.inf):
    """The least sum over paths, with `skip` to pay for each sample left out at the ends."""
    n, m = cost.shape
    total = np.full((n + 1, m + 1), np.inf)
    total[0, 0], total[0, 1:], total[1:, 0] = 0, skip * np.arange(1, m + 1), skip * np.arange(1, n + 1)
    for i, j in np.argwhere(in_band(n, m, band)):
        total[i + 1, j + 1] = cost[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    early = [total[n, j] + skip * (m - j) for j in range(1, m)] + [total[i, m] + skip * (n - i) for i in range(1, n)]
    return min([total[n, m], *early])


def least_by_moves(cost, band=None, penalty=0.0, steps="symmetric1"):
    cost, total = np.where(in_band(*cost.shape, band), cost, np.inf), np.full(cost.shape, np.inf)
    moves = MOVES[steps] + [[(b, a, *weight) for a, b, *weight in move] for move in MOVES[steps][1:]]
    total[0, 0] = cost[0, 0]
    for i, j in np.ndindex(cost.shape):
        for *cells, (down, across) in moves:
            if down <= i and across <= j:
                charged = sum(weight * cost[i - a, j - b] for a, b, weight in cells) + penalty * abs(down - across)
                total[i, j] = min(total[i, j], total[i - down, j - across] + charged)
    return total[-1, -1]


def dtw_distance(x, y, band=None):
    return np.sqrt(least_sum(costs(x, y), band))


def has_unit_steps(path):
    return {tuple(step) for step in np.diff(path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}


def is_path(path, n, m):
    return tuple(path[0]) == (0, 0) and tuple(path[-1]) == (n - 1, m - 1) and has_unit_steps(path)


def lsmi_terms(x, y, x_centres, y_centres, widths):
    """H and h of the paper, by their double sums."""
    on_x, on_y = (np.exp(-costs(s, c) / (2 * w**2)) for s, c, w in zip((x, y), (x_centres, y_centres), widths))
    every_pair = (on_x[:, None] * on_y[None]).reshape(-1, len(x_centres))
    return every_pair.T @ every_pair / len(every_pair), (on_x * on_y).mean(0)


def soft_posterior(x, y, nu, band=None, toll=LOG_3):
    """The chance of visiting each cell, and the log of the summed weight of all paths."""
    step = np.where(in_band(len(x), len(y), band), -nu * costs(x, y) - toll, -1e200)

    def forward(step):
        total = np.full(np.add(step.shape, 1), -np.inf)
        total[0, 0] = 0
        for i, j in np.ndindex(step.shape):
            total[i + 1, j + 1] = step[i, j] + np.logaddexp.reduce([total[i, j], total[i, j + 1], total[i + 1, j]])
        return total[1:, 1:]

    ahead, behind = forward(step), forward(step[::-1, ::-1])[::-1, ::-1]
    return np.exp(ahead + behind - step - ahead[-1, -1]), ahead[-1, -1]
