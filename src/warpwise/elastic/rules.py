"""What a path is charged: the cost of each cell, and the steps that it may take."""

import math
import numbers
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import LARGEST, as_choice
from warpwise.core.types import Array
from warpwise.elastic.names import COSTS, STEPS
from warpwise.kernels.recursion import Rule

GIVEN = "given"  # the cost of a user's own matrix


class Steps(NamedTuple):
    """See `Rule`."""

    extra: float
    diagonals: int = 0
    sides: int = 0


_STEPS = dict(
    zip(STEPS, (Steps(0.0), Steps(1.0), Steps(1.0, 1, 2), Steps(1.0, 1, 1), Steps(1.0, 2, 1), Steps(0.0, 1, 1)))
)


class Charges(NamedTuple):
    """A checked cost, penalty and pattern of steps."""

    cost: str = COSTS[0]
    penalty: float = 0.0
    steps: str = STEPS[0]

    @classmethod
    def of(cls, cost: object, penalty: object, steps: object) -> "Charges":
        if (
            isinstance(penalty, bool)
            or not isinstance(penalty, float | numbers.Real)
            or not 0 <= float(penalty) <= LARGEST**2
        ):
            raise WarpwiseError(f"`penalty` must be a finite number, 0 or more, not {penalty!r}.")
        return cls(as_choice(cost, "`cost`", COSTS), float(penalty), as_choice(steps, "`steps`", STEPS))

    @property
    def steepest(self) -> float:
        """The most samples of one series that may pass for each of the other."""
        steps = _STEPS[self.steps]
        return 1 + steps.sides / steps.diagonals if steps.sides else math.inf

    @property
    def rule(self) -> Rule | None:
        """For the kernels, on series that have been `prepared`."""
        if self.cost in ("sqeuclidean", "cosine") and not self.penalty and self.steps == STEPS[0]:
            return None
        return self.rule_on(None)

    def rule_on(self, matrix: Array | None) -> Rule:
        extra, diagonals, sides = _STEPS[self.steps]
        absolute, root = self.cost == "cityblock" or None, self.cost == "euclidean" or None
        return Rule(absolute, root, matrix, extra, self.penalty, diagonals, sides)

    def prepared(self, series: Sequence[Array]) -> list[Array]:
        """The cosine distance is half the squared distance between directions, so each sample becomes its direction.

        A sample of zeros, such as silence, gets one of its own: it costs 1 against any other, and 0 against its like.
        """
        if self.cost != "cosine":
            return list(series)
        peaks = [np.abs(own).max(1, keepdims=True) for own in series]
        scaled = [own / np.where(peak > 0, peak, 1) for own, peak in zip(series, peaks)]
        if not all(peak.all() for peak in peaks):
            scaled = [np.hstack([own, peak == 0]) for own, peak in zip(scaled, peaks)]
        return [own / np.sqrt(2 * np.vecdot(own, own))[:, None] for own in scaled]

    def costs_along(self, x: Array, y: Array, path: Array) -> Array:
        """The cost of each cell of a path."""
        x, y = self.prepared([x, y])
        gaps = x[path[:, 0]] - y[path[:, 1]]
        if self.cost == "cityblock":
            return np.abs(gaps).sum(1)
        return np.sqrt(np.vecdot(gaps, gaps)) if self.cost == "euclidean" else np.vecdot(gaps, gaps)

    def sum_along(self, costs: Array, path: Array) -> float:
        diagonal = np.diff(path, axis=0).all(1)
        again = _STEPS[self.steps].extra * costs[1:][diagonal].sum()
        return float(costs.sum() + again + self.penalty * np.count_nonzero(~diagonal))

    def weight_of(self, path: Array) -> int:
        """What a path's sum is divided by to normalise it."""
        return len(path) if not _STEPS[self.steps].extra else int(np.abs(path[-1] - path[0]).sum()) + 2

    def distance(self, sums: Array | float) -> Array:
        return np.sqrt(sums) if self.cost == "sqeuclidean" else np.asarray(sums)

    def sum_at(self, distances: Array) -> Array:
        """The inverse of `distance`."""
        return np.square(distances) if self.cost == "sqeuclidean" else distances
