"""Permutation tests along a curve, corrected for looking at all of it by the largest statistic.

Nichols and Holmes (2002), Nonparametric permutation tests for functional neuroimaging, give the method.
"""

import math
from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from warpwise.core.progress import progress
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

CELLS_AT_ONCE = 2e6  # relabellings times points
ROUNDING = 1e-9  # Of a statistic, or of 1 if it is less. Within this, two are equal.
LEAST_SPREAD = 1e-7  # Of the curves' size. Differences below it are rounding.
LEAST_VARIANCE = 1e-3  # of all the groups' together, so that a group that happens not to vary does not count infinitely


class Design(NamedTuple):
    """The group of each curve. Paired curves lie unit by unit, each unit's in the order of the groups."""

    groups: Array
    paired: bool

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.groups).tolist()

    @property
    def ways(self) -> int:
        """In which to relabel the curves."""
        if self.paired:
            return math.factorial(len(self.sizes)) ** self.sizes[0]
        return math.factorial(len(self.groups)) // math.prod(map(math.factorial, self.sizes))

    @property
    def least_p(self) -> float:
        """Groups of one size can change names without changing any statistic."""
        return math.prod(map(math.factorial, np.unique(self.sizes, return_counts=True)[1].tolist())) / self.ways

    def relabellings(self, most: int, seed: int) -> Array:
        """All of them if they are few. Otherwise the true one, and random ones."""
        if self.ways <= most + 1:
            return np.array(list(self._every()))
        drawn = np.tile(self.groups, (most, 1)).reshape(most, -1, len(self.sizes) if self.paired else len(self.groups))
        return np.r_[[self.groups], np.random.default_rng(seed).permuted(drawn, axis=2).reshape(most, -1)]

    def _every(self) -> Iterator[Array]:
        if self.paired:
            return map(np.concatenate, product(permutations(range(len(self.sizes))), repeat=self.sizes[0]))
        return _partitions(self.sizes)


def _partitions(sizes: list[int]) -> Iterator[Array]:
    if len(sizes) == 1:
        yield np.zeros(sizes[0], int)
        return
    for chosen, others in product(combinations(range(sum(sizes)), sizes[0]), list(_partitions(sizes[1:]))):
        labels = np.zeros(sum(sizes), int)
        labels[np.delete(np.arange(len(labels)), chosen)] = others + 1
        yield labels


def corrected_p(curves: Array, design: Design, relabellings: Array, size: Array | float) -> Array:
    """For each point of (units, points), where NaN was not seen. `size` is what counts as large at each."""
    statistic = (_paired if design.paired else _welch)(curves / size, len(design.sizes))
    return largest_p(statistic, design.groups, relabellings, curves.shape[1])


def largest_p(statistic: Callable[[Array], Array], true: Array, relabellings: Array, points: int) -> Array:
    """The share of the relabellings whose largest statistic reaches the true labels' own at each point."""
    parts = np.array_split(relabellings, min(int(len(relabellings) * points / CELLS_AT_ONCE) + 1, len(relabellings)))
    largest = []
    with progress("Permuting", len(parts)) as advance:
        for part in parts:
            largest.append(statistic(part).max(1, initial=0))
            advance()
    found = statistic(true[None])[0] * (1 - ROUNDING) - ROUNDING
    return 1 - np.searchsorted(np.sort(np.concatenate(largest)), found) / len(relabellings)


def _welch(curves: Array, groups: int) -> Callable[[Array], Array]:
    """The groups' squared distances from their mean, each in its own standard error, since they may vary unlike.

    That sum has heavy tails where a small group varies most, and would then stand out from the relabelled ones. So it
    is brought to the scale of a chi-square by Welch's degrees of freedom.
    """
    seen = np.isfinite(curves).astype(float)
    values = np.nan_to_num(curves)
    values = (values - values.sum(0) / seen.sum(0).clip(1)) * seen
    squares = np.square(values)
    floor = LEAST_VARIANCE * squares.mean(0) + LEAST_SPREAD**2

    def statistic(labels: Array) -> Array:
        weights, firsts, seconds = np.zeros((3, len(labels), curves.shape[1]))
        each = []
        for group in range(groups):
            members = (labels == group).astype(float)
            counts = members.sum(1, keepdims=True) if seen.all() else members @ seen
            means = members @ values / counts.clip(1)
            variances = (members @ squares - counts * means**2) / (counts - 1).clip(1)
            weight = counts * (counts > 1) / (variances + floor)
            weights += weight
            firsts += weight * means
            seconds += weight * means**2
            each.append((weight, counts))
        weights += NOT_ZERO
        distances = (seconds - firsts**2 / weights).clip(0)
        unsure = sum(np.square(1 - weight / weights) * (counts > 1) / (counts - 1).clip(1) for weight, counts in each)
        freedom = (groups**2 - 1) / (3 * unsure + NOT_ZERO)
        return (freedom - 0.5) * np.log1p(distances / freedom)

    return statistic


def _paired(curves: Array, groups: int) -> Callable[[Array], Array]:
    """The share of the variance within units that the groups explain, which orders them as a paired t or F does."""
    by_unit = curves.reshape(-1, groups, curves.shape[1])
    values = np.nan_to_num(by_unit - by_unit.mean(1, keepdims=True)).reshape(curves.shape)
    units = np.isfinite(by_unit).all(1).sum(0)
    total = (np.square(values).sum(0) + len(values) * LEAST_SPREAD**2) * units.clip(1)
    return lambda labels: np.sum([np.square((labels == group) @ values) for group in range(groups)], axis=0) / total
