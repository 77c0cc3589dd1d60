"""A table with a row for each trial, as what is tested, what is allowed for, and whose each trial is."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import position_of
from warpwise.core.types import Array


class Variable(NamedTuple):
    name: str
    values: Array  # numbers, or the number of each trial's level
    levels: list[str]  # none for numbers

    @property
    def columns(self) -> Array:
        """(trials, columns), each of about unit size."""
        if self.levels:
            return np.equal.outer(self.values, np.arange(1, len(self.levels))).astype(float)
        return ((self.values - self.values.mean()) / self.values.std())[:, None]


class Variables(NamedTuple):
    by: Variable
    adjust: list[Variable]
    unit: Variable | None


def variables_of(design: Any, trials: list[str], keyed: bool, by: Hashable, adjust: Any, unit: Hashable) -> Variables:
    """The rows go with `keyed` trials by the table's index, if that has their keys, and else in their order."""
    try:
        table = pd.DataFrame(design)
    except (TypeError, ValueError) as error:
        raise WarpwiseError(f"`design` must be a table with a row for each trial ({error}).") from None
    if len(table) != len(trials):
        raise WarpwiseError(f"`design` has {len(table)} rows for {len(trials)} trials. Give one row for each.")
    if keyed and sorted(index := list(map(str, table.index))) == sorted(trials):
        table = table.set_axis(index).loc[trials]
    others: Sequence[Hashable] = [adjust] if isinstance(adjust, str) else list(adjust)
    found = Variables(
        _variable(table, by, trials),
        [_variable(table, name, trials) for name in others],
        None if unit is None else _variable(table, unit, trials, as_levels=True),
    )
    names = [own.name for own in (found.by, *found.adjust, found.unit) if own]
    if twice := [name for name in names if names.count(name) > 1]:
        raise WarpwiseError(f"The column {twice[0]!r} is given twice among `by`, `adjust` and `unit`. Give it once.")
    return found


def _variable(table: pd.DataFrame, wanted: Hashable, trials: list[str], as_levels: bool = False) -> Variable:
    names = list(map(str, table.columns))
    if (k := position_of(str(wanted), names)) is None:
        raise WarpwiseError(f"`design` has no column {wanted!r}. Its columns are: {', '.join(names)}.")
    name, column = names[k], table.iloc[:, k].infer_objects()
    numeric = column.dtype.kind in "iuf"
    if (empty := np.asarray(column.isna() | column.isin(["", np.inf, -np.inf]))).any():
        raise WarpwiseError(f"`design` has no value of {name!r} for {trials[empty.argmax()]}. Mend that row.")
    codes, levels = pd.factorize(column, sort=numeric or column.dtype == "category")
    if len(levels) < 2 and not as_levels:
        raise WarpwiseError(f"Every trial has the same {name!r}, so it can explain nothing. Leave that column out.")
    if numeric and len(levels) > 2 and not as_levels:
        return Variable(name, column.to_numpy(float), [])
    spelt = [f"{level:.15g}" if numeric else str(level) for level in levels]
    return Variable(name, codes, [f"{name} {level}" for level in spelt] if numeric and not as_levels else spelt)
