"""k-medoids, as a start for k-means."""

import numpy as np

from warpwise.core.signals import TINY
from warpwise.core.types import Array

ROUNDS = 10


def medoids_of(squares: Array, count: int, starts: int, rng: np.random.RandomState) -> Array:
    """The series that leave the least sum of squared distances, from a matrix of those."""
    tried = [_settled(squares, _spread_out(squares, count, rng)) for _ in range(starts)]
    return min(tried, key=lambda medoids: squares[medoids].min(0).sum())


def _spread_out(squares: Array, count: int, rng: np.random.RandomState) -> Array:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): of a few draws for each medoid, the one that helps most."""
    chosen, draws = [rng.randint(len(squares))], 2 + int(np.log(count))
    nearest = squares[chosen[0]]
    while len(chosen) < count:
        chances = np.cumsum(nearest / (nearest.max() or 1) + TINY)
        drawn = np.searchsorted(chances, chances[-1] * rng.random_sample(draws))
        chosen.append(drawn[np.minimum(squares[drawn], nearest).sum(1).argmin()])
        nearest = np.minimum(nearest, squares[chosen[-1]])
    return np.array(chosen)


def _settled(squares: Array, medoids: Array) -> Array:
    for _ in range(ROUNDS):
        members = squares[medoids].argmin(0) == np.arange(len(medoids))[:, None]
        moved = np.where(members, members @ squares, np.inf).argmin(1)
        if np.array_equal(moved, medoids):
            break
        medoids = moved
    return medoids
