"""Slow, obvious twins of the kernels."""

import numpy as np


def costs(x, y):
    x, y = (np.asarray(s, float).reshape(len(s), -1) for s in (x, y))
    return ((x[:, None] - y[None]) ** 2).sum(2)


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


def soft_posterior(x, y, nu, band=None):
    """The chance of visiting each cell, and the log of the summed weight of all paths."""
    step = np.where(in_band(len(x), len(y), band), -nu * costs(x, y) - np.log(3), -1e200)

    def forward(step):
        total = np.full(np.add(step.shape, 1), -np.inf)
        total[0, 0] = 0
        for i, j in np.ndindex(step.shape):
            total[i + 1, j + 1] = step[i, j] + np.logaddexp.reduce([total[i, j], total[i, j + 1], total[i + 1, j]])
        return total[1:, 1:]

    ahead, behind = forward(step), forward(step[::-1, ::-1])[::-1, ::-1]
    return np.exp(ahead + behind - step - ahead[-1, -1]), ahead[-1, -1]
