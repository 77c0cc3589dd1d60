"""The posterior over all alignments, along anti-diagonals.

Going forwards, each cell's summed weight is a mantissa and a separate exponent, so no length or stiffness can
underflow it. Going backwards, the chance of a visit flows from each cell to its three predecessors in proportion to
their weights. That needs only plain probabilities, and only where they are not negligible. The forward pass is
repeated there from checkpoints, so its matrix is never stored.
"""

from typing import NamedTuple

import numpy as np

from warpwise.kernels.dtw import BLOCK, band_rows
from warpwise.kernels.jit import Array, Flag, U, inlined, kernel, lean, signed
from warpwise.kernels.powers import LN_2, LOG2_E, exponent, small_power, whole_power
from warpwise.kernels.recursion import add_channels

NOTHING = -1e200  # the exponent of a cell that no path reaches
NEGLIGIBLE = 1e-18
LANES = 8
LEAST_STRIDE = 16  # diagonals between checkpoints

Weight = tuple[float, float, Array]
"""(nu, toll, squares): a cell weighs exp(-nu |x - y|^2 - toll). Unless `squares` is empty, it has each |x - y|^2."""


class Tallies(NamedTuple):
    """What the visits are summed into. Arrays that go with y are laid out as y is. Any sum may be left empty."""

    of_y: Array
    by_row: Array  # receives, for each sample of x, its visits times `of_y`
    of_x: Array
    by_column: Array  # likewise for each sample of y
    dense: Array  # receives the chance of each cell


@inlined
def _log_weights(x: Array, y: Array, i: U, j: U, size: U, weight: Weight, out: Array) -> None:
    """The base-2 logarithm of each cell's weight."""
    nu, toll, squares = weight
    for k in range(size):
        out[k] = 0.0
    if len(squares):
        row, column = signed(i), squares.shape[1] - 1 - signed(j)
        for k in range(min(signed(size), len(squares) - row, column + 1)):
            out[k] = squares[U(row + k), U(column - k)]
    else:
        add_channels(None, x, y, i, np.bool_(True), j, size, 0, out)
    for k in range(size):
        out[k] = -(out[k] * nu + toll) * LOG2_E


@inlined
def _sums(size: U, last: Array, last_e: Array, before: Array, before_e: Array, now: Array, now_e: Array) -> None:
    for k in range(size):
        top = max(before_e[k], max(last_e[k], last_e[k + U(1)]))
        total = before[k] * whole_power(before_e[k] - top) + last[k] * whole_power(last_e[k] - top)
        now[k], now_e[k] = total + last[k + U(1)] * whole_power(last_e[k + U(1)] - top), top


@inlined
def _shares(size: U, last: Array, last_e: Array, sums: Array, sums_e: Array, ups: Array, lefts: Array) -> None:
    for k in range(size):
        scale = 1.0 / sums[k]
        ups[k] = last[k] * scale * whole_power(max(last_e[k] - sums_e[k], -300.0))
        lefts[k] = last[k + U(1)] * scale * whole_power(max(last_e[k + U(1)] - sums_e[k], -300.0))


@inlined
def _weigh(size: U, logs: Array, now: Array, now_e: Array) -> None:
    for k in range(size):
        whole = np.rint(logs[k])
        value = now[k] * small_power(logs[k] - whole)
        spare = exponent(value)
        now[k], now_e[k] = value * whole_power(-spare), now_e[k] + (whole + spare)


@lean
def _advance(
    x: Array, y: Array, weight: Weight, band: int, start: int, stop: int, low_row: int, high_row: int,
    work: Array, logs: Array, shares: Array, noting: Flag,
) -> None:  # fmt: skip
    """Diagonals start to stop - 1, within the given rows. Diagonal d lives in work[d % 3].

    If noting, shares[d - start] receives each cell's share from above and from the left, by row.
    """
    n, m = x.shape[1] - BLOCK, y.shape[1] - BLOCK
    for diagonal in range(start, stop):
        low, high = band_rows(diagonal, n, m, band)
        low, high = max(low, low_row), min(high, high_row)
        now, last, before = work[diagonal % 3], work[(diagonal + 2) % 3], work[(diagonal + 1) % 3]
        size = U(max(high - low + LANES, 0) // LANES * LANES)
        value, power = now[0, low + 1 :], now[1, low + 1 :]
        _log_weights(x, y, U(low), U(m - 1 - diagonal + low), size, weight, logs)
        _sums(size, last[0, low:], last[1, low:], before[0, low:], before[1, low:], value, power)
        if noting:
            own = shares[diagonal - start]
            _shares(size, last[0, low:], last[1, low:], value, power, own[0, low:], own[1, low:])
        _weigh(size, logs, value, power)
        for edge in (low, high + 2):
            now[0, edge], now[1, edge] = 1.0, NOTHING


@kernel
def plan(n: int, m: int, band: int) -> tuple[int, int, int]:
    """The diagonals between checkpoints that take least memory, the checkpoints' number, and their width."""
    width, diagonals = min(n, m, 2 * band + 2) + 2, n + m - 1
    stride = max(LEAST_STRIDE, int(np.sqrt(2 * diagonals * width / n)))
    return stride, -(-diagonals // stride), width


@kernel
def forward_room(n: int, m: int, band: int) -> tuple[Array, Array]:
    """`work` is (3 diagonals, mantissa and exponent, rows), with row i at i + 1, before the first cell. And `saved`."""
    _, checkpoints, width = plan(n, m, band)
    work = np.ones((3, 2, n + BLOCK))
    work[:, 1] = NOTHING
    work[1, 1, 0] = 0.0
    return work, np.empty((checkpoints, 2, 2, width))


@kernel
def backward_room(n: int, m: int, stride: int) -> tuple[Array, Array, Array]:
    """`shares`, `chances` and `rows`, at the last cell."""
    chances = np.zeros((3, n + BLOCK))
    chances[(n + m - 2) % 3, n] = 1.0
    return np.empty((stride, 2, n + BLOCK)), chances, np.full(2, n - 1)


@kernel
def forward(
    x: Array, y: Array, weight: Weight, band: int, start: int, stop: int, stride: int, work: Array, saved: Array
) -> None:
    """Run diagonals start to stop - 1, saving the two before each multiple of `stride`, from the band's first row."""
    n, m = x.shape[1] - BLOCK, y.shape[1] - BLOCK
    logs, nothing = np.empty(n + BLOCK), np.empty((0, 0, 0))
    for first in range(start, stop, stride):
        _copy(work, first, band_rows(first, n, m, band)[0], saved[first // stride], np.bool_(True))
        _advance(
            x,
            y,
            weight,
            band,
            first,
            min(first + stride, stop),
            len(nothing),
            n - 1,
            work,
            logs,
            nothing,
            np.bool_(False),
        )


@lean
def _copy(work: Array, diagonal: int, low: int, saved: Array, saving: Flag) -> None:
    for age in range(2):
        for part in range(2):
            live, kept = work[(diagonal + 2 - age) % 3, part, low:], saved[age, part]
            source, target = (live, kept) if saving else (kept, live)
            for k in range(min(len(live), len(kept))):
                target[k] = source[k]


@lean
def log_total(work: Array, n: int, m: int) -> float:
    """The log of the summed weight of all paths, once every diagonal has been run."""
    mantissa, power = work[(n + m - 2) % 3, :, n]
    return float(np.log(mantissa) + power * LN_2)


@inlined
def _carry(chances: Array, carried: Array, source: int, sums: Array, target: int) -> None:
    for c in range(len(sums)):
        total, values = sums[c, target:], carried[c, source:]
        for k in range(len(chances)):
            total[k] += chances[k] * values[k]


@lean
def _flow(diagonal: int, low: int, high: int, shares: Array, chances: Array, tallies: Tallies) -> None:
    """Count the visits to one diagonal, and hand them on to the two before it."""
    of_y, by_row, of_x, by_column, dense = tallies
    size, j = high - low + 1, of_y.shape[1] - BLOCK - 1 - diagonal + low
    now = chances[diagonal % 3, low + 1 : high + 2]
    _carry(now, of_y, j, by_row, low)
    _carry(now, of_x, low, by_column, j)
    if len(dense):
        for k in range(size):
            dense[low + k, diagonal - low - k] = now[k]
    ups, lefts = shares[0, low:], shares[1, low:]
    above, beside = chances[(diagonal + 2) % 3, low:], chances[(diagonal + 2) % 3, low + 1 :]
    before = chances[(diagonal + 1) % 3, low:]
    for k in range(size):
        above[k] += now[k] * ups[k]
    for k in range(size):
        beside[k] += now[k] * lefts[k]
    for k in range(size):
        rest = 1.0 - ups[k] - lefts[k]
        before[k] += now[k] * rest if rest > 1e-15 else 0.0
        now[k] = 0.0


@kernel
def backward(
    x: Array, y: Array, weight: Weight, band: int, start: int, stop: int, stride: int, work: Array, saved: Array,
    shares: Array, chances: Array, rows: Array, tallies: Tallies,
) -> None:  # fmt: skip
    """Flow back over diagonals stop - 1 to start.

    chances is laid out as one part of work, and `rows` holds the first and last row that may still have any.
    """
    n, m = x.shape[1] - BLOCK, y.shape[1] - BLOCK
    logs = np.empty(n + BLOCK)
    low, high = rows
    for first in range((stop - 1) // stride * stride, start - 1, -stride):
        last = min(first + stride, stop)
        _copy(work, first, band_rows(first, n, m, band)[0], saved[first // stride], np.bool_(False))
        # Cutting the rows spoils one more on each diagonal, so the cut lies beyond where the visits can spread.
        _advance(
            x, y, weight, band, first, last, max(low - (last - first) - 2, 0), high, work, logs, shares, np.bool_(True)
        )
        for diagonal in range(last - 1, first - 1, -1):
            top, bottom = band_rows(diagonal, n, m, band)
            now, then = chances[diagonal % 3], chances[(diagonal + 2) % 3]
            while low < high and now[low + 1] + then[low + 1] < NEGLIGIBLE:
                now[low + 1] = then[low + 1] = 0.0
                low += 1
            while low < high and now[high + 1] + then[high + 1] < NEGLIGIBLE:
                now[high + 1] = then[high + 1] = 0.0
                high -= 1
            _flow(diagonal, max(low, top), min(high, bottom), shares[diagonal - first], chances, tallies)
            for row in range(low, min(top, high + 1)):
                now[row + 1] = 0.0
            for row in range(max(bottom + 1, low), high + 1):
                now[row + 1] = 0.0
            low = max(low - 1, 0)
    rows[0], rows[1] = low, high
