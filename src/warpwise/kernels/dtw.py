"""The DTW recurrence, swept along anti-diagonals, whose cells do not wait for each other.

The matrix is cut into strips of rows that fit the first-level cache. A strip needs only the row of totals above
it, so those rows also serve as checkpoints for a path too long to keep every step of.
"""

import numpy as np

from warpwise.kernels.jit import FAR, Array, Flag, U, inlined, kernel, lean

BLOCK = 32  # Diagonals are computed in whole blocks, past their end, which spares the loop a scalar tail.
PACKED = 32  # Steps of two bits in a word. Words, unlike bytes, share the lanes of the totals.


@kernel
def channel_major(series: Array, reverse: Flag) -> Array:
    """(channels, time + BLOCK). With y reversed, both series run forwards along an anti-diagonal."""
    n, channels = series.shape
    laid = np.zeros((channels, n + BLOCK))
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
def _squares(x: Array, y: Array, i: U, j: U, first: int, count: int, total: float) -> float:
    for c in range(count):
        gap = x[U(first + c), i] - y[U(first + c), j]
        total += gap * gap
    return total


@inlined
def _diagonal(
    x: Array, y: Array, i: U, j: U, size: U, fused: int, rest: Array,
    now: Array, last: Array, before: Array, steps: Array, bit: U,
) -> None:  # fmt: skip
    """One anti-diagonal. The first `fused` channels are costed here; with four, `rest` holds those beyond.

    Unless `bit` is 0, it is set in steps where a side step beats the diagonal, and the next bit where left beats up.
    """
    if bit:
        for k in range(size):
            up, left, diagonal = last[k], last[k + U(1)], before[k]
            side = min(up, left)
            best = min(diagonal, side)
            steps[k] |= (bit if side < diagonal else U(0)) | (bit + bit if left < up else U(0))
            now[k] = _squares(x, y, i + k, j + k, 0, fused, best + rest[k] if fused == 4 else best)
    else:
        above = min(before[0], last[0])  # Carried between lanes, which spares two loads that straddle cache lines.
        for k in range(size):
            left = last[k + U(1)]
            best, above = min(above, left), min(before[k + U(1)], left)
            now[k] = _squares(x, y, i + k, j + k, 0, fused, best + rest[k] if fused == 4 else best)


@inlined
def _beyond_four(x: Array, y: Array, i: U, j: U, size: U, rest: Array) -> None:
    channels = len(x)
    for k in range(size):
        rest[k] = 0.0
    for c in range(4, channels - 3, 4):
        for k in range(size):
            rest[k] = _squares(x, y, i + k, j + k, c, 4, rest[k])
    for c in range(channels - channels % 4, channels):
        for k in range(size):
            rest[k] = _squares(x, y, i + k, j + k, c, 1, rest[k])


@lean
def sweep(
    x: Array, y: Array, band: int, top: int, bottom: int, last_column: int,
    edge: Array, left: Array, right: Array, work: Array, steps: Array, noting: Flag,
) -> None:  # fmt: skip
    """Accumulate rows top to bottom - 1, as far as last_column.

    edge[j + 1] holds the total above column j, and is left holding the strip's last row. left[i + 1] is the total
    before row i, and right[i] receives that at its end. work is (4, rows + 2 BLOCK) of scratch. If noting, the zeroed
    `steps` receives each cell's step: one row for every PACKED anti-diagonals, starting at the first one's first cell.
    """
    channels, n, m = len(x), x.shape[1] - BLOCK, y.shape[1] - BLOCK
    first = top + band_columns(top, n, m, band)[0]
    final = bottom - 1 + min(last_column, band_columns(bottom - 1, n, m, band)[1])
    for k in range(3):
        for row in range(work.shape[1]):
            work[k, row] = FAR
    now, last, before, rest = work[0, 7:], work[1, 7:], work[2, 7:], work[3]  # Item r + 1 is row top + r.
    before[0], base = edge[first - top], top
    for diagonal in range(first, final + 1):
        low, high = band_rows(diagonal, n, m, band)
        low, high = max(low, top), min(high, bottom - 1)
        if diagonal - top < m:
            last[0] = edge[diagonal - top + 1]
        if diagonal < bottom:
            last[diagonal - top + 1] = left[diagonal + 1]
        r, size = low - top, U((high - low + BLOCK) // BLOCK * BLOCK)
        i, j = U(low), U(m - 1 - diagonal + low)
        group, slot = (diagonal - first) // PACKED, (diagonal - first) % PACKED
        base = low if slot == 0 else base
        words, bit = (steps[group, low - base :], U(1) << U(2 * slot)) if noting else (steps[0], U(0))
        if channels == 1:
            _diagonal(x, y, i, j, size, 1, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        elif channels == 2:
            _diagonal(x, y, i, j, size, 2, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        elif channels == 3:
            _diagonal(x, y, i, j, size, 3, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        else:
            _beyond_four(x, y, i, j, size, rest)
            _diagonal(x, y, i, j, size, 4, rest, now[r + 1 :], last[r:], before[r:], words, bit)
        now[r] = now[high - top + 2] = FAR
        if diagonal >= bottom - 1:
            edge[diagonal - bottom + 2] = now[bottom - top] if high == bottom - 1 else FAR
        if low <= high and diagonal - low == m - 1:
            right[low] = now[r + 1]
        now, last, before = before, now, last
    edge[first - top] = left[bottom] if first == top else FAR


@kernel
def scratch(rows: int) -> Array:
    """The work array of a strip. It starts on a cache line, so that no vector store straddles two."""
    width = (rows + 7) // 8 * 8 + 2 * BLOCK
    spare = np.zeros(4 * width + 8)
    start = (64 - np.int64(spare.ctypes.data) % 64) // 8
    return spare[start : start + 4 * width].reshape(4, width)


@kernel
def total(x: Array, y: Array, band: int, rows: int) -> float:
    """The least sum from corner to corner, in one call: for pairs so short that a call for each strip would show."""
    n, m = len(x), len(y)
    laid_x, laid_y, work = channel_major(x, np.bool_(False)), channel_major(y, np.bool_(True)), scratch(min(rows, n))
    edge, left, right, steps = np.full(m + 1, FAR), np.full(n + 1, FAR), np.empty(n), np.zeros((1, 1), np.uint64)
    edge[0] = 0.0
    for top in range(0, n, rows):
        sweep(laid_x, laid_y, band, top, min(top + rows, n), m - 1, edge, left, right, work, steps, np.bool_(False))
    return edge[m]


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
