"""The DTW recursion for one cell, with the cost and the steps as its parts.

    total(i, j) = cost(i, j) + min(total(i - 1, j - 1) + extra * cost(i, j),  side + penalty)

where `side` is the least total above or to the left from which a step may be taken. Every kernel lays its cells out in
its own way, and calls these. They add in one order, so a pair's distance has the same last digit in all of them.

Series are (channels, time) here. A rule of None is plain DTW: squared distances, and three steps that count alike.
"""

import math
from typing import NamedTuple

from warpwise.kernels.jit import Array, Flag, U, inlined

FUSED = 4  # So many channels are costed in the loop of the recursion itself. Any more have passes of their own before.
OUTSIDE = 1e280  # the cost of a cell that may not be used
SLACK = 1 + 1e-9  # on a limit, so that rounding never prunes a tie


class Rule(NamedTuple):
    """The first three are None where they do not apply, so that each cost is compiled apart and tests for none."""

    absolute: bool | None  # Channels add their absolute differences, and not their squares.
    root: bool | None  # The cost is the root of that sum.
    matrix: Array | None  # The costs themselves. The series are then FUSED channels of zeros.
    extra: float  # How many more times a diagonal step counts its cell. The first cell counts once.
    penalty: float
    # A limit on the slope: up to `sides` steps in one direction may follow this many diagonal ones. 0 is no limit.
    diagonals: int
    sides: int


@inlined
def part(rule: Rule | None, gap: float) -> float:
    """What one channel adds to a cost."""
    if rule is None:
        return gap * gap
    return gap * gap if rule.absolute is None else abs(gap)


@inlined
def whole(rule: Rule | None, parts: float) -> float:
    """The cost, from the sum of its channels' parts."""
    if rule is None:
        return parts
    return parts if rule.root is None else math.sqrt(parts)


@inlined
def add_parts(rule: Rule | None, x: Array, y: Array, i: U, j: U, first: int, count: int, total: float) -> float:
    for c in range(count):
        total += part(rule, x[U(first + c), i] - y[U(first + c), j])
    return total


@inlined
def add_channels(
    rule: Rule | None, x: Array, y: Array, i: U, slanting: Flag | None, j: U, size: U, first: int, out: Array
) -> None:
    """Add to out[k] the channels from `first` on of cell (i + k, j + k), or of (i, j + k) if `slanting` is None."""
    singles = len(x) - (len(x) - first) % FUSED
    for c in range(first, singles, FUSED):
        for k in range(size):
            out[k] = add_parts(rule, x, y, i if slanting is None else i + k, j + k, c, FUSED, out[k])
    for c in range(singles, len(x)):
        for k in range(size):
            out[k] = add_parts(rule, x, y, i if slanting is None else i + k, j + k, c, 1, out[k])


@inlined
def extra_at(rule: Rule | None, first_cell: bool) -> float:
    if rule is None:
        return 0.0
    return 0.0 if first_cell else rule.extra


@inlined
def step(extra: float, penalty: float, diagonal: float, side: float, cost: float) -> tuple[float, bool]:
    """A cell's total, and whether it is reached from the side."""
    diagonal, side = diagonal + extra * cost, side + penalty
    return min(diagonal, side) + cost, side < diagonal


@inlined
def cell(
    rule: Rule | None, extra: float, diagonal: float, side: float, x: Array, y: Array, i: U, j: U, fused: int,
    rest: float,
) -> tuple[float, bool]:  # fmt: skip
    """As `step`, where the first `fused` channels are costed here, and `rest` has the parts of the others."""
    if rule is None:  # With nothing to count twice, the squares can go straight onto the total.
        total, sideways = step(0.0, 0.0, diagonal, side, 0.0)
        return add_parts(rule, x, y, i, j, 0, fused, total + rest), sideways
    return step(extra, rule.penalty, diagonal, side, whole(rule, add_parts(rule, x, y, i, j, 0, fused, rest)))
