"""Whether one line is right, and not merely the best of many. The other good lines are the null."""

from collections.abc import Sequence

import numpy as np

from warpwise.clocks.fit import CLOSEST, canonical
from warpwise.clocks.scan import Line
from warpwise.core.arrays import sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array

FEWEST_RIVALS = 6
COMPONENTS = 2
STRIPES = 16  # The overlap is cut into these. Alternate ones fit the relation and judge it, and then change places.
RIDGE = 1e-3
TAIL = 8  # rivals, from whose spacing chance is judged


def significance(x: Array, y: Array, line: Line, rivals: Sequence[Line]) -> float:
    """Whether the cycle is right: the line's partial correlation with y, in root mean squares of its rivals'.

    If two devices ran together, y depends on x along the true line alone. So in a regression on x along all the good
    lines at once, the others add nothing. If the two merely share a rhythm, every line adds about as much as the best.
    """
    if len(rivals) < FEWEST_RIVALS:
        return 0.0
    j = line.overlap(len(x), len(y))
    a, b, odd = sample_at(x, line(j)), y[j], np.arange(len(j)) * STRIPES // len(j) % 2 == 1
    gram, products = np.zeros((len(rivals) + 1, len(rivals) + 1)), np.zeros(len(rivals) + 1)
    for held in (odd, ~odd):
        x_axes, y_axes, correlations = canonical(a[~held], b[~held])
        r = np.minimum(correlations[:COMPONENTS], CLOSEST)
        weights = r / np.sqrt(1 - r**2)
        u, v = x @ x_axes[:, :COMPONENTS] * weights, b[held] @ y_axes[:, :COMPONENTS] * weights
        along = np.array([_within(u, own(j[held])).ravel() for own in (line, *rivals)])
        gram += along @ along.T
        products += along @ v.ravel()
    inverse = np.linalg.inv(gram + (RIDGE * gram[0, 0] + TINY) * np.eye(len(gram)))
    own, *others = inverse @ products / np.sqrt(inverse.diagonal())
    return float(own / (np.sqrt(np.mean(np.square(others))) + TINY))


def lead(scores: Sequence[float]) -> float:
    """Whether there is a relation at all: the log odds against the best of falling scores leading so far by chance.

    If the scores of wrong lines have an exponential tail, k times the gap below the k-th is exponential with one mean
    for every k (Rényi, 1953).
    """
    gaps = (-np.diff(scores) * np.arange(1, len(scores)))[: TAIL + 1]
    return float(gaps[0] / (gaps[1:].mean() + TINY)) if len(gaps) >= FEWEST_RIVALS else 0.0


def _within(series: Array, times: Array) -> Array:
    return sample_at(series, times) * ((times >= 0) & (times <= len(series) - 1))[:, None]
