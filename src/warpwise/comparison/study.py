"""What is asked of the trials: whose each is, what is tested, and how the curves are summed up."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array

LEVEL = 0.05
NAMED = 6  # units, in a message


class Band(NamedTuple):
    """Each is (groups, ...)."""

    mean: Array
    std: Array  # between the units


class Study(ABC):
    """Its rows are what is relabelled: units, or a unit's trials under one condition."""

    groups: list[str]
    counts: list[int]  # the units of each group
    members: list[tuple[str, str]]  # the group and the unit of each trial
    rows: Array  # that of each trial
    relabellings: int
    paired = False

    def means(self, curves: Array) -> Array:
        """Each row's, over those of its trials that saw a point."""
        flat, order = curves.reshape(len(curves), -1), np.argsort(self.rows, kind="stable")
        starts = np.flatnonzero(np.diff(self.rows[order], prepend=-1))
        sums, counts = (np.add.reduceat(own[order], starts, dtype=float) for own in (np.nan_to_num(flat), flat == flat))
        return (sums / np.where(counts > 0, counts, np.nan)).reshape(-1, *curves.shape[1:])

    @abstractmethod
    def p(self, curves: Array, size: Array | float) -> Array:
        """For each point of (rows, points), corrected for all of them. `size` is what counts as large at each."""

    @abstractmethod
    def band(self, curves: Array) -> Band:
        """Of the rows' curves."""

    @abstractmethod
    def expected(self, values: Array) -> Array:
        """Of (trials, numbers): what their groups, or what is tested, would have."""

    @abstractmethod
    def headline(self) -> str: ...

    def slopes(self, curves: Array) -> Array | None:
        """For one more of a number, if one was tested."""
        return None

    def facts(self) -> dict[str, object]:
        """What it adds to a summary."""
        return {}


def some(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED} more" if len(names) > NAMED else "")
