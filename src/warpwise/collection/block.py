"""Many series in one array, so that they are checked, scaled and sent at once."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.inputs import Names, as_collection, members, require_time_down_rows, require_upright_list
from warpwise.core.parallel import blocks_of
from warpwise.core.rates import at_step, step_of
from warpwise.core.series import LARGEST, SMALLEST, TRANSPOSED, is_plain
from warpwise.core.types import Array, CollectionLike

VALUES_AT_ONCE = 1e5  # which stay in the cache


@dataclass(frozen=True)
class Block:
    """Series end to end, with where each begins and the last one ends. The values may be the user's own array."""

    values: Array
    starts: Array

    @classmethod
    def of(cls, series: list[Array]) -> Block:
        values = np.concatenate(series, dtype=float)
        return cls(np.ascontiguousarray(values).reshape(len(values), -1), np.cumsum([0, *map(len, series)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def channels(self) -> int:
        return self.values.shape[1]

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def series(self) -> list[Array]:
        return [self.values[start:stop] for start, stop in pairwise(self.starts)]

    def copied(self) -> list[Array]:
        """The series, safe from later changes to the user's array."""
        return Block(self.values.copy(), self.starts).series()

    def part(self, members: Array) -> Block:
        firsts = self.starts[members]
        lengths = self.starts[members + 1] - firsts
        starts = np.r_[0, lengths.cumsum()]
        if (np.diff(members) == 1).all():
            return Block(self.values[firsts[0] : firsts[0] + starts[-1]], starts)
        return Block(self.values.take(np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths), axis=0), starts)

    def each_standardised(self) -> Block:
        values, lengths = np.empty_like(self.values), self.lengths
        for length in np.unique(lengths):
            firsts = self.starts[:-1][lengths == length]
            for some in blocks_of(len(firsts), 1, VALUES_AT_ONCE / length / self.channels):
                rows = firsts[some, None] + np.arange(length)
                values[rows] = standardised(self.values[rows].swapaxes(0, 1)).swapaxes(0, 1)
        return Block(values, self.starts)


def steps_in(collection: CollectionLike, name: str) -> list[float | None]:
    items = collection.values() if isinstance(collection, dict) else collection
    if is_plain(collection) or (isinstance(collection, list | dict) and {*map(type, items)} == {np.ndarray}):
        return []
    return [step_of(own) for own in members(collection, name)[1]]


def as_block(collection: CollectionLike, name: str, like: Names, step: float | None = None) -> Block:
    """Plain arrays are checked all at once. Anything else, and any with a fault, is checked series by series.

    Those whose clocks have another `step`, in seconds, are brought to that.
    """
    block = _of_arrays(collection, name)
    if block is not None and block.channels < TRANSPOSED * block.lengths.min():
        flat, firsts = block.values.reshape(-1), block.starts[:-1] * block.channels
        peaks = np.maximum(np.maximum.reduceat(flat, firsts), -np.minimum.reduceat(flat, firsts))
        if ((peaks <= LARGEST) & ((peaks >= SMALLEST) | (peaks == 0))).all():
            return block
    names, items = members(collection, name)
    return Block.of([at_step(own, step_of(item), step) for own, item in zip(as_collection(names, items, like), items)])


def _of_arrays(collection: CollectionLike, name: str) -> Block | None:
    if is_plain(collection) and collection.ndim in (2, 3):
        require_time_down_rows(collection, name)
        count, length = collection.shape[:2]
        values = np.require(collection, float, ["C", "W", "A", "E"])
        return Block(values.reshape(count * length, -1), length * np.arange(count + 1))
    items = list(collection.values()) if isinstance(collection, dict) else collection
    if not isinstance(items, list | tuple) or not all(map(is_plain, items)):
        return None
    require_upright_list(items or [None], name)
    widths = {item.shape[1:] if item.ndim in (1, 2) else None for item in items}
    return Block.of(list(items)) if len(widths) == 1 and None not in widths else None
