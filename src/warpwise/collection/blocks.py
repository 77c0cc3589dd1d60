"""Collections cut into blocks, and the work that is done on a pair of blocks, here or on a distant worker."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpwise.alignment.paths import distance_along
from warpwise.core.arrays import channel_scales, standardised
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_collection, channel_names
from warpwise.core.inputs import members as members_of
from warpwise.core.parallel import serial_blas
from warpwise.core.series import as_band, as_choice
from warpwise.core.types import Array, CollectionLike
from warpwise.elastic.sweep import STRIP
from warpwise.kernels import lanes
from warpwise.methods import METHODS

CELLS_A_JOB = 5e8  # about a tenth of a second, so that Ctrl-C is prompt


@dataclass(frozen=True)
class Block:
    """Series end to end, so that they travel as one array."""

    values: Array
    starts: Array

    def series(self) -> list[Array]:
        return [self.values[start:stop] for start, stop in pairwise(self.starts)]


class Task(NamedTuple):
    """A checked request. `second` is `first` itself when a collection is compared with itself."""

    first: list[Array]
    second: list[Array]
    method: str
    band: int | None

    def pairs_a_job(self) -> float:
        least, each = METHODS[self.method].least_effort, METHODS[self.method].cell_effort
        n, m = (np.sqrt(np.mean([len(s) ** 2 for s in side])) for side in (self.first, self.second))
        cells = n * m if self.band is None else min(n * m, (2 * self.band + 8) * max(n, m))
        return CELLS_A_JOB / (least + cells * (each + self.first[0].shape[1] - 1))


def as_task(collections: dict[str, CollectionLike], method: object, band: object, standardise: bool | str) -> Task:
    """Check every series of one or two named collections, so that a bad one is named before any work starts."""
    method, band = as_choice(method, "method", METHODS), as_band(band)
    if band is not None and "band" not in METHODS[method].options:
        raise WarpwiseError(f"{method} takes no `band`. Drop it, or choose another method.")
    if standardise not in (False, True, "each"):
        raise WarpwiseError(f"standardise must be True, False or 'each', not {standardise!r}.")
    given = [members_of(collection, name) for name, collection in collections.items()]
    like = channel_names(given[0][1])
    checked = [(names, as_collection(names, items, like)) for names, items in given]
    (first_names, first), (second_names, second) = checked[0], checked[-1]
    if first[0].shape[1] != second[0].shape[1]:
        raise WarpwiseError(
            f"{first_names[0]} has {first[0].shape[1]} channels and {second_names[0]} has {second[0].shape[1]}. A "
            "distance needs the same channels in both."
        )
    if method != "dtw":
        finder = METHODS[method].finder
        for name, series in (pair for names, side in checked for pair in zip(names, side)):
            finder.require(series, name)
        finder.require_room(max(map(len, first)), max(map(len, second)))
    scales = channel_scales(second) if standardise is True else None
    for _, side in checked if standardise else ():
        side[:] = [standardised(s) if scales is None else s / scales for s in side]
    return Task(first, second, method, band)


def by_length(series: list[Array], size: float) -> list[Array]:
    """The indices of each block. Series of like length share a block, and so waste few cells as lanes of one group."""
    size = max(int(size), 1)
    size -= size % lanes.LANES if size > lanes.LANES else 0
    order = np.argsort([len(s) for s in series], kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def packed(series: list[Array], members: Array) -> Block:
    return Block(np.concatenate([series[k] for k in members]), np.cumsum([0, *(len(series[k]) for k in members)]))


def distances(a: Block, b: Block, method: str, band: int | None, lower: bool = False) -> Array:
    """From each series of a to each of b. With `lower`, only those below the diagonal are right."""
    if method == "dtw":
        return np.sqrt(lanes.all_pairs(a.values, a.starts, b.values, b.starts, _width(band, a, b), STRIP, lower))
    found = np.zeros((len(a.starts) - 1, len(b.starts) - 1))
    with serial_blas():
        along = _along_paths(a, b, method, band)
        for i, j in np.ndindex(found.shape):
            found[i, j] = along(i, j) if j < i or not lower else 0
    return found


def nearest(a: Block, b: Block, method: str, band: int | None, k: int, limits: Array) -> tuple[Array, Array]:
    """For each series of a, up to k of b's and their distances. Any beyond its limit may be given as infinite."""
    if method == "dtw":
        squares = np.minimum(limits, 1e130) ** 2
        sums = lanes.nearest(a.values, a.starts, b.values, b.starts, _width(band, a, b), STRIP, k, squares)
        found = np.where(sums < lanes.OUTSIDE, np.sqrt(sums), np.inf)
    else:
        # No path is cheaper than DTW's, so its distance is a lower bound for every other method.
        bounds = distances(a, b, "dtw", band)
        found = np.full(bounds.shape, np.inf)
        with serial_blas():
            along = _along_paths(a, b, method, band)
            for i, own in enumerate(found):
                for j in bounds[i].argsort():
                    if bounds[i, j] > min([limits[i], *np.sort(own)[k - 1 : k]]) * lanes.SLACK:
                        break
                    own[j] = along(i, j)
    order = found.argsort(1, kind="stable")[:, :k]
    return order, np.take_along_axis(found, order, 1)


def _width(band: int | None, a: Block, b: Block) -> int:
    widest = len(a.values) + len(b.values)
    return widest if band is None else min(band, widest)


def _along_paths(a: Block, b: Block, method: str, band: int | None) -> Callable[[int, int], float]:
    """The distance for a pair of indices. What a method needs of one series is worked out once."""
    finder, sides = METHODS[method].finder, (a.series(), b.series())
    prepared = cache(lambda side, k: finder.prepare(sides[side][k]))
    return lambda i, j: distance_along(sides[0][i], sides[1][j], finder.path(prepared(0, i), prepared(1, j), band))
