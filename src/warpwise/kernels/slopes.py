"""DTW with a limit on the slope (Sakoe and Chiba, 1978), row by row.

A side step must follow a diagonal one. So no cell waits for the total to its left, and a row vectorises as it lies.
"""

import numpy as np

from warpwise.kernels.dtw import BLOCK, band_columns, channel_major
from warpwise.kernels.jit import FAR, Array, U, inlined, kernel, lean, signed
from warpwise.kernels.recursion import OUTSIDE, Rule, add_channels, step, whole

# What each cell keeps: its least total, and the least with which it is reached by a diagonal step, by enough of them to
# allow a side step, and by a first step down or across that a second may follow.
TOTAL, DIAGONAL, READY, DOWN, ACROSS, COST = range(6)
ANYWHERE = -1  # in place of a band: a path may start and end at any column


@inlined
def columns(rule: Rule, i: int, n: int, m: int, band: int) -> tuple[int, int]:
    """The range of row i that lies in the band, and within reach of both corners."""
    if band == ANYWHERE:
        return 0, m
    steepest, rows_left = 1 + rule.sides / rule.diagonals, n - 1 - i
    first, last = band_columns(i, n, m, band)
    first = max(first, int(max(i / steepest, m - 1 - (rows_left + 1) * steepest)) - 1)
    last = min(last, int(min(i * steepest, m - (rows_left - rule.sides) / steepest)) + 1)
    return min(first, m), max(last + 1, 0)


@kernel
def widest(rule: Rule, n: int, m: int, band: int) -> int:
    width = 1
    for i in range(n):
        first, stop = columns(rule, i, n, m, band)
        width = max(width, stop - first)
    return width


@kernel
def fresh_work(m: int) -> Array:
    """(two rows, what each cell keeps, columns), with column j at j + 1, before the first cell."""
    return np.full((2, COST + 1, m + 1), FAR)


@inlined
def _given(matrix: Array | None, i: int, first: int, costs: Array) -> None:
    if matrix is not None:
        row = matrix[i, first:]
        for k in range(len(costs)):
            costs[k] = min(row[k], OUTSIDE)


@inlined
def _diagonally(rule: Rule, before: Array, costs: Array, out: Array) -> None:
    for k in range(len(costs)):
        out[k] = step(rule.extra, 0.0, before[k], FAR, costs[k])[0]


@inlined
def _sideways(rule: Rule, before: Array, costs: Array, out: Array) -> None:
    for k in range(len(costs)):
        out[k] = step(0.0, rule.penalty, FAR, before[k], costs[k])[0]


@lean
def advance(rule: Rule, x: Array, y: Array, band: int, top: int, bottom: int, work: Array, moves: Array) -> None:
    """Rows top to bottom - 1 of two laid series, neither reversed. Row i lives in work[i % 2].

    Unless it is empty, `moves` receives each cell's number of side steps, from its row's first column on. Steps down
    count as negative.
    """
    n, m = x.shape[1] - BLOCK, y.shape[1] - BLOCK
    ready = READY if rule.diagonals == 2 else DIAGONAL
    for i in range(top, bottom):
        first, stop = columns(rule, i, n, m, band)
        now, last, own = work[i % 2], work[(i + 1) % 2], first + 1
        costs = work[0, COST, : max(stop - first, 0)]
        costs[:] = 0.0
        now[:COST, first] = FAR
        add_channels(rule, x, y, U(i), None, U(first), U(len(costs)), 0, costs)
        for k in range(len(costs)):
            costs[k] = whole(rule, costs[k])
        _given(rule.matrix, i, first, costs)
        _diagonally(rule, last[TOTAL, first:], costs, now[DIAGONAL, own:])
        if rule.diagonals == 2:
            _diagonally(rule, last[DIAGONAL, first:], costs, now[READY, own:])
        above, above_twice, before = last[ready, own:], last[DOWN, own:], last[TOTAL, first:]
        beside, beside_twice, totals = now[ready, first:], now[ACROSS, first:], now[TOTAL, own:]
        if rule.sides == 2:
            _sideways(rule, above, costs, now[DOWN, own:])
            _sideways(rule, beside, costs, now[ACROSS, own:])
        for k in range(len(costs)):
            side = min(min(above[k], above_twice[k]), min(beside[k], beside_twice[k]))
            totals[k] = step(rule.extra, rule.penalty, before[k], side, costs[k])[0]
        if len(moves):
            noted = moves[i]
            for k in range(len(costs)):
                up, left = min(above[k], above_twice[k]), min(beside[k], beside_twice[k])
                move = 1 + (beside_twice[k] < beside[k]) if left < up else -1 - (above_twice[k] < above[k])
                noted[k] = move * step(rule.extra, rule.penalty, before[k], min(up, left), costs[k])[1]
        if i == 0 and band == ANYWHERE:
            for k in range(len(costs)):
                totals[k] = costs[k]
        elif i == 0 and first == 0 < stop:
            totals[0] = costs[0]


@kernel
def last_total(work: Array, n: int) -> float:
    found = work[(n - 1) % 2, TOTAL, -1]
    return found if found < OUTSIDE / 2 else FAR


@kernel
def total(rule: Rule, x: Array, y: Array, band: int) -> float:
    """The least sum from corner to corner, or FAR if there is no path. The series are (time, channels)."""
    work, moves = fresh_work(len(y)), np.zeros((0, 0), np.int8)
    advance(rule, channel_major(x, np.bool_(False)), channel_major(y, np.bool_(False)), band, 0, len(x), work, moves)
    return last_total(work, len(x))


@kernel
def end_totals(rule: Rule, x: Array, y: Array, span: int, piece: int) -> Array:
    """The least sum with which all of x ends at each sample of y, wherever it starts. None spans over `span` samples.

    The pieces of y stay in the cache.
    """
    laid, moves, totals = channel_major(x, np.bool_(False)), np.zeros((0, 0), np.int8), np.empty(len(y))
    for first in range(0, len(y), piece):
        start, stop = max(first - span, 0), min(first + piece, len(y))
        work = fresh_work(stop - start)
        advance(rule, laid, channel_major(y[start:stop], np.bool_(False)), ANYWHERE, 0, len(x), work, moves)
        for j in range(first, stop):
            found = work[(len(x) - 1) % 2, TOTAL, j - start + 1]
            totals[j] = found if found < OUTSIDE / 2 else FAR
    return totals


@kernel
def trace(rule: Rule, moves: Array, m: int, band: int) -> Array:
    n = len(moves)
    path, i, j = np.zeros((n + m, 2), np.int64), n - 1, m - 1
    at = len(path) - 1
    while i > 0:
        move = signed(moves[i, j - columns(rule, i, n, m, band)[0]])
        sides = abs(move)
        for k in range(sides + (rule.diagonals if sides else 1)):
            path[at, 0], path[at, 1] = i, j
            i, j, at = i - (k >= sides or move < 0), j - (k >= sides or move > 0), at - 1
    return path[at:].copy()
