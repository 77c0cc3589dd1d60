"""A request to compare two collections, and the work that is done on a pair of blocks, here or on a distant worker."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from warpwise.alignment.paths import distance_along
from warpwise.collection.block import Block, as_block, steps_in
from warpwise.core.arrays import channel_scales
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import channel_names, members
from warpwise.core.parallel import serial_blas
from warpwise.core.rates import usual_step
from warpwise.core.series import as_band, as_choice, as_standardise
from warpwise.core.types import Array, CollectionLike
from warpwise.elastic.rules import Charges
from warpwise.elastic.sweep import STRIP
from warpwise.kernels import lanes
from warpwise.kernels import nearest as kernels
from warpwise.kernels.jit import FAR
from warpwise.kernels.recursion import OUTSIDE, SLACK, Rule
from warpwise.methods import METHODS

CELLS_A_JOB = 5e8  # about a tenth of a second, so that Ctrl-C is prompt


class Measure(NamedTuple):
    """How the distance of a pair is found."""

    method: str
    band: int | None
    charges: Charges

    @classmethod
    def of(cls, method: object, band: object, charges: Charges) -> "Measure":
        method, band = as_choice(method, "method", METHODS), as_band(band)
        if band is not None and "band" not in METHODS[method].options:
            raise WarpwiseError(f"{method} takes no `band`. Drop it, or choose another method.")
        if charges != Charges() and "cost" not in METHODS[method].options:
            raise WarpwiseError(f"{method} takes no `cost`, `penalty` or `steps`. Drop them, or choose dtw.")
        return cls(method, band, charges)


class Task(NamedTuple):
    """A checked request. `second` is `first` itself when a collection is compared with itself."""

    first: Block
    second: Block
    measure: Measure

    def pairs_a_job(self) -> float:
        method, band = METHODS[self.measure.method], self.measure.band
        n, m = (np.sqrt(np.square(side.lengths, dtype=float).mean()) for side in (self.first, self.second))
        cells = n * m if band is None else min(n * m, (2 * band + 8) * max(n, m))
        return CELLS_A_JOB / (method.least_effort + cells * (method.cell_effort + self.first.channels - 1))


def as_task(collections: Mapping[str, CollectionLike], measure: Measure, standardise: bool | str) -> Task:
    """Check every series of one or two named collections, so that a bad one is named before any work starts."""
    standardise = as_standardise(standardise)
    given = [(list(own) if isinstance(own, Iterator) else own, name) for name, own in collections.items()]
    first = given[0][0]
    like = None if isinstance(first, np.ndarray) and first.dtype != object else channel_names(members(*given[0])[1])
    step = usual_step(step for own in given for step in steps_in(*own))
    blocks = [as_block(*own, like, step) for own in given]
    if blocks[0].channels != blocks[-1].channels:
        names = [members(*own)[0][0] for own in given]
        raise WarpwiseError(
            f"{names[0]} has {blocks[0].channels} channels and {names[1]} has {blocks[1].channels}. A distance needs "
            "the same channels in both."
        )
    if measure.method != "dtw":
        finder = METHODS[measure.method].finder
        for own, block in zip(given, blocks):
            for name, series in zip(members(*own)[0], block.series()):
                finder.require(series, name)
        finder.require_room(int(blocks[0].lengths.max()), int(blocks[-1].lengths.max()))
    if standardise == "each":
        blocks = [block.each_standardised() for block in blocks]
    elif standardise:
        scales = channel_scales([blocks[-1].values])
        blocks = [Block(block.values / scales, block.starts) for block in blocks]
    prepared = measure.charges.prepared([block.values for block in blocks])
    blocks = [Block(values, block.starts) for values, block in zip(prepared, blocks)]
    return Task(blocks[0], blocks[-1], measure)


def by_length(block: Block, size: float) -> list[Array]:
    """The indices of each part. Series of like length share a part, and so waste few cells as lanes of one group."""
    size = max(int(size), 1)
    size -= size % lanes.LANES if size > lanes.LANES else 0
    order = np.argsort(block.lengths, kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def distances(a: Block, b: Block, measure: Measure, lower: bool = False) -> Array:
    """From each series of a to each of b. With `lower`, only those below the diagonal are right."""
    if measure.method == "dtw":
        return _of_sums(lanes.all_pairs(*_for_kernels(a, b, measure), lower), measure.charges)
    found = np.zeros((len(a), len(b)))
    with serial_blas():
        along = _along_paths(a, b, measure)
        for i, j in np.ndindex(found.shape):
            found[i, j] = along(i, j) if j < i or not lower else 0
    return found


def nearest(a: Block, b: Block, measure: Measure, k: int, limits: Array) -> tuple[Array, Array, Array]:
    """Pairs of a's and b's series, and their distances. Any beyond a's limit or its k-th least may be left out."""
    if measure.method == "dtw":
        found = kernels.nearest(*_for_kernels(a, b, measure), k, np.minimum(measure.charges.sum_at(limits), FAR))
        pairs = np.nonzero(found != kernels.TOO_FAR)
        return pairs[0], pairs[1], _of_sums(found[pairs], measure.charges)
    # No path is cheaper than DTW's, so its distance is a lower bound for every other method.
    bounds = distances(a, b, measure._replace(method="dtw"))
    found = np.full(bounds.shape, np.inf)
    with serial_blas():
        along = _along_paths(a, b, measure)
        for i, own in enumerate(found):
            for j in bounds[i].argsort():
                if bounds[i, j] > min([limits[i], *np.sort(own)[k - 1 : k]]) * SLACK:
                    break
                own[j] = along(i, j)
    pairs = np.nonzero(found < np.inf)
    return pairs[0], pairs[1], found[pairs]


def _for_kernels(a: Block, b: Block, measure: Measure) -> tuple[Rule | None, Array, Array, Array, Array, int, int]:
    widest = len(a.values) + len(b.values)
    band = widest if measure.band is None else min(measure.band, widest)
    return measure.charges.rule, a.values, a.starts, b.values, b.starts, band, STRIP


def _of_sums(sums: Array, charges: Charges) -> Array:
    """A pair that the steps leave no path for is infinitely far apart."""
    return np.where(sums < OUTSIDE, charges.distance(sums), np.inf)


def _along_paths(a: Block, b: Block, measure: Measure) -> Callable[[int, int], float]:
    """The distance for a pair of indices. What a method needs of one series is worked out once."""
    finder, sides, band = METHODS[measure.method].finder, (a.series(), b.series()), measure.band
    prepared = cache(lambda side, k: finder.prepare(sides[side][k]))
    return lambda i, j: distance_along(sides[0][i], sides[1][j], finder.path(prepared(0, i), prepared(1, j), band))
