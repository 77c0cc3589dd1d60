"""The effect of a number or a group along the curve, with other columns allowed for.

What the other columns leave of the tested one is relabelled. That is the scheme which Winkler et al. (2014),
Permutation inference for the general linear model, name after Smith.
"""

import numpy as np

from warpwise.comparison.design import Variable, Variables
from warpwise.comparison.permutations import LEAST_SPREAD, largest_p
from warpwise.comparison.study import LEVEL, Band, Study
from warpwise.core.errors import WarpwiseError
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

APART = 1e-3  # A column that keeps less of its spread than this, beside the others, cannot be told from them.
FEWEST_LEFT = 2  # degrees of freedom
SHOWN = 10, 90  # the percentiles of a number at which its curves are given


class Regression(Study):
    def __init__(self, variables: Variables, trials: list[str], permutations: int, seed: int) -> None:
        self.variables, by = variables, variables.by
        units, names = variables.unit[1:] if variables.unit else (np.arange(len(trials)), trials)
        cells = np.unique(np.c_[units, by.values], axis=0, return_inverse=True)[1].ravel()
        self.paired = bool(cells.max() > units.max())  # whether it varies within units
        self.rows = cells if by.levels or not self.paired else np.arange(len(trials))
        self.units = np.rint(self.means(units.astype(float))).astype(int)
        self.tested = self.means(by.columns)
        self.others = self._allowed_for()
        self._require_enough()
        self._relabelled = self._drawn(permutations, np.random.default_rng(seed))
        self.relabellings = len(self._relabelled)

        self.groups = by.levels or [f"{by.name} {value:.3g}" for value in self._shown]
        counts = [len(set(units[by.values == k])) for k in range(len(by.levels))]
        self.counts = counts or [len(names)] * len(SHOWN)
        own = [by.levels[k] for k in by.values] if by.levels else [f"{by.name} {value:g}" for value in by.values]
        self.members = [(group, names[unit]) for group, unit in zip(own, units)]

    @property
    def _shown(self) -> Array:
        values = self.variables.by.values
        return shown if np.ptp(shown := np.percentile(values, SHOWN)) else np.array([values.min(), values.max()])

    def _allowed_for(self) -> Array:
        """An orthonormal basis of all else: a level, or each unit's own, and the columns to adjust for."""
        levels = np.equal.outer(self.units, np.unique(self.units)) if self.paired else np.ones((len(self.units), 1))
        basis, taken = levels / np.sqrt(levels.sum(0)), list[Variable]()
        for variable in (*self.variables.adjust, self.variables.by):
            columns = self.means(variable.columns)
            if len(columns) < basis.shape[1] + columns.shape[1] + FEWEST_LEFT:
                raise self._too_few()
            left = _basis_of(_without(columns, basis))
            absorbed = not _basis_of(_without(columns, basis[:, : levels.shape[1]])).size  # It is each unit's own.
            if left.shape[1] < columns.shape[1] and not (absorbed and self.paired):
                raise self._not_apart(variable, taken, levels)
            basis = basis if variable is self.variables.by else np.c_[basis, left]
            taken.append(variable)
        return basis

    def _not_apart(self, variable: Variable, taken: list[Variable], levels: Array) -> WarpwiseError:
        def hides(columns: Array) -> bool:
            own = self.means(variable.columns)
            return _basis_of(_without(own, _basis_of(np.c_[levels, columns]))).shape[1] < own.shape[1]

        if hides(levels):
            cause = "the units" if self.paired else "a constant, once each unit's trials are averaged"
        else:
            alone = [other for other in taken if hides(self.means(other.columns))]
            cause = " and ".join(repr(other.name) for other in alone[:1] or taken)
        return WarpwiseError(f"The column {variable.name!r} cannot be told from {cause}. Leave one out of the design.")

    def _too_few(self) -> WarpwiseError:
        what = "units" if self.variables.unit and not self.paired else "rows"
        terms = ", ".join(repr(own.name) for own in (self.variables.by, *self.variables.adjust))
        return WarpwiseError(
            f"Too few {what} for the design: with {len(self.units)}, no effect could reach p < {LEVEL} beside "
            f"{terms}{' and a level for each unit' * self.paired}. Give more, or adjust for less."
        )

    def _require_enough(self) -> None:
        """Relabellings that give the tested column again would tie with the true one."""
        drawn = self._drawn(round(100 / LEVEL), np.random.default_rng(0))
        kept = np.square(drawn[0].T @ drawn).sum((1, 2)) / drawn.shape[2]
        if np.mean(kept > 1 - APART) >= LEVEL:
            raise self._too_few()

    def _drawn(self, count: int, rng: np.random.Generator) -> Array:
        """(relabellings, rows, columns), of which the first is the true one."""
        tested = _basis_of(_without(self.tested, self.others))
        blocks = self.units * self.paired
        order = np.empty((count, len(blocks)), int)
        order[:, np.argsort(blocks, kind="stable")] = np.argsort(blocks + rng.random(order.shape), axis=1)
        return _without(np.r_[[tested], tested[order]], self.others)

    def p(self, curves: Array, size: Array | float) -> Array:
        left = np.nan_to_num(curves / size - self.others @ _fitted(self.others, curves / size))
        squares = np.square(left) + LEAST_SPREAD**2

        def statistic(relabelled: Array) -> Array:
            """Each group has a variance of its own."""
            total = np.zeros((len(relabelled), left.shape[1]))
            for column in np.ascontiguousarray(np.moveaxis(relabelled, 2, 0)):
                weights = np.square(column)
                variances = weights @ squares if self.variables.by.levels else np.outer(weights.sum(1), squares.mean(0))
                total += np.square(column @ left) / (variances + NOT_ZERO)
            return total

        return largest_p(statistic, self._relabelled[0], self._relabelled, curves.shape[1])

    def _effects(self, curves: Array) -> tuple[Array, Array]:
        """Of each tested column, and what is left of the curves."""
        flat, design = curves.reshape(len(curves), -1), np.c_[self.tested, self.others]
        weights = _fitted(design, flat)
        return weights[: self.tested.shape[1]], flat - design @ weights

    def band(self, curves: Array) -> Band:
        """At the mean of all else. The spread is what the design leaves unexplained."""
        by, (effects, left) = self.variables.by, self._effects(curves)
        at = (
            np.eye(len(by.levels))[:, 1:]
            if by.levels
            else ((self._shown - by.values.mean()) / by.values.std())[:, None]
        )
        adjusted = np.ma.masked_invalid(curves.reshape(len(curves), -1) - self.tested @ effects)
        freedom = (np.isfinite(left).sum(0) - len(effects) - self.others.shape[1]).clip(1)
        std = np.tile(np.sqrt(np.nansum(np.square(left), axis=0) / freedom), (len(at), 1))
        means = np.ma.filled(adjusted.mean(0), np.nan) + at @ effects
        return Band(means.reshape(-1, *curves.shape[1:]), std.reshape(-1, *curves.shape[1:]))

    def slopes(self, curves: Array) -> Array | None:
        """For one more of a number."""
        by = self.variables.by
        return None if by.levels else (self._effects(curves)[0] / by.values.std()).reshape(curves.shape[1:])

    def expected(self, values: Array) -> Array:
        design = np.c_[np.ones(len(values)), self.variables.by.columns]
        return design @ _fitted(design, values)

    def headline(self) -> str:
        by, adjust, unit = self.variables
        words = f"Tested {by.name}" + f" ({', '.join(by.levels)})" * bool(by.levels) + f" in {len(self.rows)} trials"
        if unit:
            words += f", {'within' if self.paired else 'between'} {len(unit.levels)} units of {unit.name}"
        words += f", allowing for {' and '.join(own.name for own in adjust)}" * bool(adjust)
        words += f", by {self.relabellings:,} relabellings."
        return words + " An effect that shows is one in these units, and may differ between them." * (
            self.paired and not by.levels
        )

    def facts(self) -> dict[str, object]:
        by, adjust, unit = self.variables
        return {"by": by.name, "adjust": [own.name for own in adjust], "unit": unit and unit.name}


def _without(columns: Array, basis: Array) -> Array:
    return columns - basis @ (basis.T @ columns)


def _basis_of(columns: Array) -> Array:
    axes, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return axes[:, sizes > APART * np.sqrt(len(columns))]


def _fitted(design: Array, curves: Array) -> Array:
    """Least squares at each point, over the rows that saw it."""
    seen, weights = np.isfinite(curves), np.zeros((design.shape[1], curves.shape[1]))
    patterns, which = (
        (seen[:, :1], np.zeros(curves.shape[1])) if seen.all() else np.unique(seen, axis=1, return_inverse=True)
    )
    for k, rows in enumerate(patterns.T):
        points = which.ravel() == k
        weights[:, points] = np.linalg.lstsq(design[rows], curves[rows][:, points], rcond=None)[0]
    return weights
