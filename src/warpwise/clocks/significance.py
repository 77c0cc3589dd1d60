"""Whether one line is right, and not merely the best of many. The other good lines are the null."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.clocks.fit import CLOSEST, canonical, pairing_of
from warpwise.clocks.scan import Line
from warpwise.core.arrays import sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array

FEWEST_RIVALS = 6
LONGER, SHARED = 1.5, 0.1  # times as long, and the share of the line's samples that a rival must have too
COMPONENTS = 2
STRIPES = 16  # The overlap is cut into these. Alternate ones fit the relation and judge it, and then change places.
RIDGE = 1e-3
BLOCKS, SHORTEST_BLOCK, NEARBY = 48, 96, 24  # for `hold_of`: the last two in samples
CLEARLY = 2.0  # deviations by which a third must hold
BY_CHANCE = 3.2  # deviations, that the best of the nearby lags reaches
QUIET = 0.05  # of the usual power
TAIL = 8  # rivals, from whose spacing chance is judged


def significance(x: Array, y: Array, line: Line, rivals: Sequence[Line]) -> float:
    """Whether the cycle is right: the line's partial correlation with y, in root mean squares of its rivals'.

    If two devices ran together, y depends on x along the true line alone. So in a regression on x along all the good
    lines at once, the others add nothing. If the two merely share a rhythm, every line adds about as much as the best.
    """
    if len(y) > LONGER * len(x):  # The rivals of an excerpt of x lie all over y, but on the same samples of x.
        return significance(y, x, line.inverse(), [own.inverse() for own in rivals])
    j = line.overlap(len(x), len(y))
    spans = (np.clip(own.ends(len(x), len(y)), j[0], j[-1]) for own in rivals)
    rivals = [own for own, (first, last) in zip(rivals, spans) if last - first > SHARED * len(j)]
    if len(rivals) < FEWEST_RIVALS:
        return 0.0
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


class Hold(NamedTuple):
    """How the blocks along a line fit there, against lags nearby. Both are in deviations of chance."""

    firmness: float = 0.0  # how much better they fit on the line
    slipping: float = 0.0  # how much better off it, where that is beyond chance


def hold_of(x: Array, y: Array, line: Line) -> Hold:
    """One rare event can tie two recordings of one heart, taken at different times, but the beats around it slip.

    So they do beyond a jump. Some third of the overlap then holds fast, and counts against the rest.
    """
    j = line.overlap(len(x), len(y))
    size = max(len(j) // BLOCKS, SHORTEST_BLOCK)
    if (count := (len(j) - 2 * NEARBY) // size) < 3:
        return Hold()
    a, b = sample_at(x, line(j)), y[j]
    pairing = pairing_of(a, b, 0.5)
    u, v = a @ pairing.x_axes, (b @ pairing.y_axes)[NEARBY:][: count * size].reshape(count, -1)
    correlations = np.empty((2 * NEARBY + 1, count))
    for lag, row in enumerate(correlations):
        own = u[lag:][: count * size].reshape(count, -1)
        row[:] = np.vecdot(own, v) / np.sqrt((np.vecdot(own, own) + QUIET * size) * (np.vecdot(v, v) + QUIET * size))
    on_line = np.abs(np.arange(-NEARBY, NEARBY + 1)) <= 1
    on, off = (np.sqrt(size) * correlations[lags].max(0) for lags in (on_line, ~on_line))
    slips, third = np.maximum(off, BY_CHANCE) - np.maximum(on, BY_CHANCE), max(count // 3, min(count, FEWEST_RIVALS))
    best = np.convolve(slips, np.ones(third) / third, "valid").min()
    return Hold(float(np.mean(on - off)), float(slips.mean() + min(best + CLEARLY, 0)))


def _within(series: Array, times: Array) -> Array:
    return sample_at(series, times) * ((times >= 0) & (times <= len(series) - 1))[:, None]
