"""The DTW recurrence, swept along anti-diagonals, whose cells do not wait for each other.

The matrix is cut into strips of rows that fit the first-level cache. A strip needs only the row of totals above
it, so those rows also serve as checkpoints for a path too long to keep every step of.

A cell whose total is over a known limit lies on no path that matters, and is dead. Paths only move down and right, so
the rows above the first live cell of a diagonal, and the columns before its last, are finished with (Herrmann and Webb,
2021, prune rows in this way).
"""

import numpy as np

from warpwise.kernels.jit import FAR, Array, Flag, U, inlined, kernel, lean, signed
from warpwise.kernels.recursion import FUSED, OUTSIDE, SLACK, Rule, add_channels, cell, extra_at

BLOCK = 32  # Diagonals are computed in whole blocks, past their end, which spares the loop a scalar tail.
PACKED = 32  # Steps of two bits in a word. Words, unlike bytes, share the lanes of the totals.
LINE = 8  # totals in a cache line
PRUNED_EVERY = 16  # diagonals


@kernel
def aligned_zeros(rows: int, width: int) -> Array:
    """They start on a cache line, so that vectors do not straddle two."""
    spare = np.zeros(rows * width + LINE)
    start = LINE - np.int64(spare.ctypes.data) // spare.itemsize % LINE
    return spare[start : start + rows * width].reshape(rows, width)


@kernel
def channel_major(series: Array, reverse: Flag) -> Array:
    """(channels, time + BLOCK). With y reversed, both series run forwards along an anti-diagonal."""
    n, channels = series.shape
    laid = aligned_zeros(channels, n + BLOCK)
    for i in range(n):
        for c in range(channels):
            laid[c, n - 1 - i if reverse else i] = series[i, c]
    return laid


@inlined
def band_reach(n: int, m: int, band: int) -> int:
    """Cell (i, j) is in the band if |i (m - 1) - j (n - 1)| is at most this. Half a sample always leaves a path."""
    longer = max(n, m) - 1
    return max(min(band, longer) * longer, longer // 2)


@lean
def band_columns(i: int, n: int, m: int, band: int) -> tuple[int, int]:
    """The first and last column of row i that lie in the band."""
    if n == 1:
        return 0, m - 1
    reach = band_reach(n, m, band)
    return max(0, -((reach - i * (m - 1)) // (n - 1))), min(m - 1, (i * (m - 1) + reach) // (n - 1))


@inlined
def band_rows(diagonal: int, n: int, m: int, band: int) -> tuple[int, int]:
    """The first and last row of an anti-diagonal that lie in the band."""
    low, high = max(0, diagonal - m + 1), min(n - 1, diagonal)
    if band >= min(n, m) - 1:
        return low, high
    reach, middle = band_reach(n, m, band), diagonal * (n - 1)
    return max(low, -((reach - middle) // (n + m - 2))), min(high, (middle + reach) // (n + m - 2))


@inlined
def _diagonal(
    rule: Rule | None, extra: float, x: Array, y: Array, i: U, j: U, size: U, fused: int, rest: Array,
    now: Array, last: Array, before: Array, steps: Array, bit: U,
) -> None:  # fmt: skip
    """One anti-diagonal, from cell (i, j) of the laid series.

    Unless `bit` is 0, it is set in steps where a side step beats the diagonal, and the next bit where left beats up.
    """
    more = fused == FUSED or rule is not None
    if bit:
        for k in range(size):
            up, left, others = last[k], last[k + U(1)], rest[k] if more else 0.0
            now[k], sideways = cell(rule, extra, before[k], min(up, left), x, y, i + k, j + k, fused, others)
            steps[k] |= (bit if sideways else U(0)) | (bit + bit if left < up else U(0))
    elif rule is None:
        above = min(before[0], last[0])  # Carried between lanes, which spares two loads that straddle cache lines.
        for k in range(size):
            left, others = last[k + U(1)], rest[k] if more else 0.0
            total = cell(rule, extra, above, left, x, y, i + k, j + k, fused, others)[0]
            above = min(before[k + U(1)], left)
            now[k] = total
    else:
        for k in range(size):
            now[k] = cell(rule, extra, before[k], min(last[k], last[k + U(1)]), x, y, i + k, j + k, fused, rest[k])[0]


@inlined
def _unfused(rule: Rule | None, x: Array, y: Array, i: U, j: U, size: U, rest: Array) -> None:
    """What the cells of an anti-diagonal cost beyond their first FUSED channels."""
    for k in range(size):
        rest[k] = 0.0
    add_channels(rule, x, y, i, np.bool_(True), j, size, FUSED, rest)
    if rule is not None:
        _given(rule.matrix, signed(i), y.shape[1] - BLOCK - 1 - signed(j), signed(size), rest)


@inlined
def _given(matrix: Array | None, row: int, column: int, size: int, rest: Array) -> None:
    if matrix is not None:
        for k in range(min(size, len(matrix) - row, column + 1)):
            rest[k] = min(matrix[row + k, column - k], OUTSIDE)


@inlined
def _live(first: Array, second: Array, start: int, stop: int, limit: float) -> tuple[int, int]:
    """The range, narrowed to the items that are within the limit in either array."""
    while start < stop and min(first[start], second[start]) > limit:
        start += 1
    while start < stop and min(first[stop - 1], second[stop - 1]) > limit:
        stop -= 1
    return start, stop


@lean
def sweep(
    rule: Rule | None, x: Array, y: Array, band: int, limit: float, top: int, bottom: int, last_column: int,
    edge: Array, left: Array, right: Array, work: Array, steps: Array, noting: Flag,
) -> None:  # fmt: skip
    """Accumulate rows top to bottom - 1, as far as last_column. A total above `limit` may be given as any larger one.

    edge[j + 1] holds the total above column j, and is left holding the strip's last row. left[i + 1] is the total
    before row i, and right[i] receives that at its end. With a limit, paths must start at the corner. work is from
    `scratch`. If noting, the zeroed `steps` receives each cell's step: one row for every PACKED anti-diagonals,
    starting at the first one's first cell.
    """
    channels, n, m = len(x), x.shape[1] - BLOCK, y.shape[1] - BLOCK
    first, pruning = top + band_columns(top, n, m, band)[0], limit < FAR
    final = bottom - 1 + min(last_column, band_columns(bottom - 1, n, m, band)[1])
    start, entries = first, m + 1  # From edge[entries] on, no path comes in.
    if pruning:
        entry, entries = _live(edge, edge, first - top, band_columns(top, n, m, band)[1] + 2, limit)
        if entry == entries:
            return
        start += max(entry - 1 - (first - top), 0) // PACKED * PACKED
    for k in range(3):
        for row in range(work.shape[1]):
            work[k, row] = FAR
    now, last, before = work[0, LINE - 1 :], work[1, LINE - 1 :], work[2, LINE - 1 :]  # Item r + 1 is row top + r.
    before[0], base, rest = edge[start - top], top, work[3]
    first_row, first_column = top, start - top  # that may still have live cells
    for diagonal in range(start, final + 1):
        low, high = band_rows(diagonal, n, m, band)
        group, slot = (diagonal - first) // PACKED, (diagonal - first) % PACKED
        base = max(low, top) if slot == 0 else base
        low, high = max(low, first_row), min(high, bottom - 1, diagonal - first_column)
        if diagonal - top < m:
            last[0] = edge[diagonal - top + 1]
        if diagonal < bottom:
            last[diagonal - top + 1] = left[diagonal + 1]
        r, size = low - top, U((high - low + BLOCK) // BLOCK * BLOCK)
        i, j, extra = U(low), U(m - 1 - diagonal + low), extra_at(rule, diagonal == 0)
        words, bit = (steps[group, low - base :], U(1) << U(2 * slot)) if noting else (steps[0], U(0))
        if channels == 1:
            _diagonal(rule, extra, x, y, i, j, size, 1, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        elif channels == 2:
            _diagonal(rule, extra, x, y, i, j, size, 2, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        elif channels == 3:
            _diagonal(rule, extra, x, y, i, j, size, 3, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        else:
            _unfused(rule, x, y, i, j, size, rest)
            _diagonal(rule, extra, x, y, i, j, size, FUSED, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        now[r] = now[high - top + 2] = FAR
        if diagonal >= bottom - 1:
            edge[diagonal - bottom + 2] = now[bottom - top] if high == bottom - 1 else FAR
        if low <= high and diagonal - low == m - 1:
            right[low] = now[r + 1]
        if pruning and slot % PRUNED_EVERY == PRUNED_EVERY - 1 and diagonal - top >= entries:
            live, stop = _live(now, last, r, high - top + 2, limit)
            if live == stop:
                edge[max(diagonal - bottom + 3, 0) : entries] = FAR
                break
            first_row = max(first_row, top + (live - 1) // LINE * LINE)  # Stores are faster at the start of a line.
            first_column = max(first_column, diagonal - (top + stop - 2))
        now, last, before = before, now, last
    edge[start - top] = left[bottom] if start == top else FAR


@kernel
def scratch(rows: int) -> Array:
    """The work array of a strip."""
    return aligned_zeros(4, (rows + LINE - 1) // LINE * LINE + 2 * BLOCK)


@lean
def straight_limit(rule: Rule | None, x: Array, y: Array) -> float:
    """The sum along the stretched diagonal, which lies in every band. The least sum is no more."""
    n, m = x.shape[1] - BLOCK, y.shape[1] - BLOCK
    cells, total, last_i, last_j = max(n, m), 0.0, -1, -1
    down, across = (n - 1) / max(cells - 1, 1), (m - 1) / max(cells - 1, 1)
    for k in range(cells):
        i, j = int(k * down + 0.5), int(k * across + 0.5)
        diagonal, side = (0.0, FAR) if i > last_i and j > last_j else (FAR, 0.0)
        total += cell(rule, extra_at(rule, k == 0), diagonal, side, x, y, U(i), U(m - 1 - j), len(x), 0.0)[0]
        last_i, last_j = i, j
    return total * SLACK


@kernel
def total(rule: Rule | None, x: Array, y: Array, band: int, limit: float, rows: int) -> float:
    """The least sum from corner to corner, in one call: for pairs so short that a call for each strip would show.

    The series are (time, channels). A sum above `limit` is given as FAR.
    """
    n, m = len(x), len(y)
    laid_x, laid_y, work = channel_major(x, np.bool_(False)), channel_major(y, np.bool_(True)), scratch(min(rows, n))
    edge, left, right, steps = np.full(m + 1, FAR), np.full(n + 1, FAR), np.empty(n), np.zeros((1, 1), np.uint64)
    edge[0], limit = 0.0, min(limit, straight_limit(rule, laid_x, laid_y))
    for top in range(0, n, rows):
        bottom = min(top + rows, n)
        sweep(rule, laid_x, laid_y, band, limit, top, bottom, m - 1, edge, left, right, work, steps, np.bool_(False))
    return edge[m] if edge[m] <= limit else FAR


@lean
def trace(
    steps: Array, n: int, m: int, band: int, top: int, i: int, j: int, path: Array, at: int
) -> tuple[int, int, int]:
    """Walk back from (i, j) out of the strip, filling path downwards from `at`. Returns the new i, j and `at`."""
    first = top + band_columns(top, n, m, band)[0]
    while i >= top and j >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        group, slot = (i + j - first) // PACKED, (i + j - first) % PACKED
        step = steps[group, i - max(top, band_rows(i + j - slot, n, m, band)[0])] >> U(2 * slot) & U(3)
        i, j = i - int(step != 3), j - int(step != 1)
    return i, j, at
