"""Groups of trials: which trials count as one, and which go together in pairs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from warpwise.comparison.permutations import Design, corrected_p
from warpwise.comparison.study import LEVEL, Band, Study, some
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array


class Units(NamedTuple):
    of_trials: Array  # the number of each trial's unit, counted through all the groups
    design: Design
    names: list[str]


class Groups(Study):
    def __init__(self, groups: list[str], units: Units, permutations: int, seed: int) -> None:
        self.groups, self.design, self.rows = groups, units.design, units.of_trials
        self.counts, self.paired = self.design.sizes, self.design.paired
        self.members = [(groups[self.design.groups[k]], units.names[k]) for k in self.rows]
        self._relabelled = self.design.relabellings(permutations, seed)
        self.relabellings = len(self._relabelled)

    def p(self, curves: Array, size: Array | float) -> Array:
        return corrected_p(curves, self.design, self._relabelled, size)

    def band(self, curves: Array) -> Band:
        own = [np.ma.masked_invalid(curves[self.design.groups == k]) for k in range(len(self.groups))]
        means, spreads = zip(*((part.mean(0), part.std(0, ddof=1)) for part in own))
        return Band(*(np.array([np.ma.filled(one, np.nan) for one in both]) for both in (means, spreads)))

    def expected(self, values: Array) -> Array:
        groups = self.design.groups[self.rows]
        return np.array([values[groups == k].mean(0) for k in range(len(self.groups))])[groups]

    def headline(self) -> str:
        trials = Counter(group for group, _ in self.members)
        sizes = [
            f"{group} ({trials[group]} trials" + f" of {count} units" * (count < trials[group]) + ")"
            for group, count in zip(self.groups, self.counts)
        ]
        paired = ", in pairs" * self.paired
        return f"Compared {', '.join(sizes[:-1])} and {sizes[-1]}{paired}, by {self.relabellings:,} relabellings."


def units_of(trials: dict[str, list[str]], units: Mapping[Hashable, Iterable[Hashable]] | None, paired: bool) -> Units:
    """`trials` has each group's own names for its trials, which are the units unless others are given."""
    own = trials if units is None else _given(trials, units)
    distinct = {group: list(dict.fromkeys(names)) for group, names in own.items()}
    if paired:
        _require_pairs(distinct, "trial" if units is None else "unit")
        order = [(group, name) for name in next(iter(distinct.values())) for group in distinct]
    else:
        order = [(group, name) for group, names in distinct.items() for name in names]
    numbers = {unit: k for k, unit in enumerate(order)}
    design = Design(np.array([list(own).index(group) for group, _ in order]), paired)
    if min(design.sizes) < 2 or design.least_p >= LEVEL:
        counts = ", ".join(f"{group} has {len(names)} ({some(names)})" for group, names in distinct.items())
        least = "six pairs" if paired else "four in each of two groups"
        what = "trials" if distinct == own else "units"
        raise WarpwiseError(
            f"Too few {what} for any difference to reach p < {LEVEL}: {counts}. It takes about {least}."
        )
    of_trials = np.array([numbers[group, name] for group, names in own.items() for name in names])
    return Units(of_trials, design, [name for _, name in order])


def _given(trials: dict[str, list[str]], units: Mapping[Hashable, Iterable[Hashable]]) -> dict[str, list[str]]:
    if not isinstance(units, Mapping) or sorted(map(str, units)) != sorted(trials):
        raise WarpwiseError(f"`units` must give a list for each of the groups {', '.join(trials)}.")
    found = {}
    for group, names in units.items():
        listed = isinstance(names, Iterable) and not isinstance(names, str | Mapping)
        found[str(group)] = [str(name) for name in names] if listed else []
        if len(found[str(group)]) != len(trials[str(group)]):
            raise WarpwiseError(f"`units` must list one for each of the {len(trials[str(group)])} trials of {group}.")
    return {group: found[group] for group in trials}


def _require_pairs(distinct: dict[str, list[str]], what: str) -> None:
    counts = Counter(name for names in distinct.values() for name in names)
    for group, names in distinct.items():
        if lacking := [name for name in counts if name not in names]:
            raise WarpwiseError(f"Paired groups need the same {what}s, but {group} lacks {some(lacking)}.")
