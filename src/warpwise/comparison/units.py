"""Which trials count as one, and which go together in pairs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from warpwise.comparison.permutations import Design
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array

LEVEL = 0.05
NAMED = 6  # units, in a message


class Units(NamedTuple):
    of_trials: Array  # the number of each trial's unit, counted through all the groups
    design: Design
    names: list[str]

    def means(self, curves: Array) -> Array:
        """Each unit's, over those of its trials that saw a point."""
        members = np.equal.outer(np.arange(len(self.names)), self.of_trials).astype(float)
        flat = curves.reshape(len(curves), -1)
        counts = members @ np.isfinite(flat)
        means = members @ np.nan_to_num(flat) / np.where(counts > 0, counts, np.nan)
        return means.reshape(-1, *curves.shape[1:])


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
        counts = ", ".join(f"{group} has {len(names)} ({_some(names)})" for group, names in distinct.items())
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
            raise WarpwiseError(f"Paired groups need the same {what}s, but {group} lacks {_some(lacking)}.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED} more" if len(names) > NAMED else "")
