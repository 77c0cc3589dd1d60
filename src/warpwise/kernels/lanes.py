"""DTW of one series against many at once, with one pair in each vector lane.

A block of series is their samples end to end, with `starts` giving where each begins and the last one ends. In a
group of LANES series, item k * LANES + lane is sample k of that lane's series, so a row of the recurrence is one flat
loop whose cells wait only for the cell LANES before.
"""

from typing import NamedTuple

import numpy as np

from warpwise.kernels import dtw, slopes
from warpwise.kernels.dtw import aligned_zeros, band_columns, band_reach
from warpwise.kernels.jit import FAR, Array, U, inlined, kernel, lean, summing
from warpwise.kernels.recursion import FUSED, OUTSIDE, Rule, add_channels, cell, extra_at

LANES = 32
WIDEST = 1024  # Samples. Rows longer than this leave the cache, and anti-diagonals of one pair are faster.
FEWEST = 8  # With fewer lanes filled, likewise.
STAGGER = 40  # Items after each row, so that rows do not compete for the same places in the cache.


class Group(NamedTuple):
    values: Array  # (channels, items)
    lengths: Array
    tails: Array  # For each item, no more than what the rest of a path costs after its column. Zeros will do.
    work: Array
    bands: Array  # each lane's last column and reach, in the terms of `band_reach`


@kernel
def empty_group(longest: int, channels: int) -> Group:
    room = aligned_zeros(channels + 5, (longest + 1) * LANES + STAGGER)
    return Group(room[5:], np.full(LANES, longest), room[4], room[:4], np.empty((2, LANES)))


@lean
def gather(values: Array, starts: Array, members: Array, group: Group) -> None:
    """Short series repeat their last sample, and spare lanes the last series."""
    laid, lengths = group.values, group.lengths
    for lane in range(LANES):
        member = members[min(lane, len(members) - 1)]
        lengths[lane] = starts[member + 1] - starts[member]
    longest = max(lengths)
    for lane in range(LANES):
        first, last = starts[members[min(lane, len(members) - 1)]], lengths[lane] - 1
        for c in range(values.shape[1]):
            for k in range(longest):
                laid[U(c), U(k * LANES + lane)] = values[U(first + min(k, last)), U(c)]


@inlined
def _two_rows(
    rule: Rule | None, x: Array, y: Array, i: int, at: int, size: U, rest: Array,
    above: Array, upper: Array, lower: Array,
) -> None:  # fmt: skip
    """Of one channel. The second row takes the first one's totals before they are stored."""
    first, second = extra_at(rule, i == 0), extra_at(rule, False)
    for k in range(size):
        after, j, beside, others = k + U(LANES), U(at) + k, upper[k], 0.0 if rule is None else rest[k]
        own = cell(rule, first, above[k], min(above[after], beside), x, y, U(i), j, 1, others)[0]
        below = cell(rule, second, beside, min(own, lower[k]), x, y, U(i + 1), j, 1, others)[0]
        upper[after], lower[after] = own, below


@inlined
def _row(
    rule: Rule | None, x: Array, y: Array, i: int, at: int, size: U, fused: int, rest: Array, above: Array, row: Array
) -> None:
    extra = extra_at(rule, i == 0)  # In the first row only the first cell has a diagonal step.
    for k in range(size):
        after = k + U(LANES)
        row[after] = cell(rule, extra, above[k], min(above[after], row[k]), x, y, U(i), U(at) + k, fused, rest[k])[0]


@inlined
def _fill(row: Array, first: int, stop: int, value: float) -> None:
    for k in range(U(first * LANES), U(stop * LANES)):
        row[k] = value


@summing
def any_within(totals: Array, tails: Array, limit: float) -> bool:
    count = 0
    for lane in range(LANES):
        count += totals[lane] + tails[lane] <= limit
    return count > 0


@lean
def least_sums(rule: Rule | None, x: Array, group: Group, band: int, limit: float, out: Array) -> None:
    """Of x, as (channels, time), against each lane. A sum above `limit` may be given as any larger number."""
    y, lengths, tails, work, bands = group
    channels, n, m, shortest = len(x), x.shape[1], max(lengths), min(lengths)
    banded = band < min(n, m) - 1
    ragged = int(banded and shortest < m)  # Each lane then has a band of its own.
    for k in range(3):
        _fill(work[k], 0, m + 1, FAR)
    above, upper, lower, rest = work[0], work[1], work[2], work[3]
    _fill(above, 0, 1, 0.0)
    _fill(rest, 0, m, 0.0)
    for lane in range(LANES * ragged):
        bands[0, lane], bands[1, lane] = lengths[lane] - 1, band_reach(n, lengths[lane], band)
    i, alive = 0, 0
    while i < n:
        low, stop = alive, m
        if banded:
            low = max(alive, band_columns(i, n, shortest, band)[0] - ragged)
            stop = min(m, band_columns(i, n, m, band)[1] + 1 + ragged)
        at, size = low * LANES, U(max(stop - low, 0) * LANES)
        _fill(upper, low, low + 1, FAR)
        if channels == 1 and not banded and i + 1 < n:
            _fill(lower, low, low + 1, FAR)
            _two_rows(rule, x, y, i, at, size, rest, above[at:], upper[at:], lower[at:])
            above, lower, i = lower, above, i + 2
        else:
            if ragged:
                _bar(i, n, bands, low, stop, rest)
            elif channels > FUSED:
                _fill(rest, low, stop, 0.0)
            if channels > FUSED:
                add_channels(rule, x, y, U(i), None, U(at), size, FUSED, rest[at:])
            if channels == 1:
                _row(rule, x, y, i, at, size, 1, rest[at:], above[at:], upper[at:])
            elif channels == 2:
                _row(rule, x, y, i, at, size, 2, rest[at:], above[at:], upper[at:])
            elif channels == 3:
                _row(rule, x, y, i, at, size, 3, rest[at:], above[at:], upper[at:])
            else:
                _row(rule, x, y, i, at, size, FUSED, rest[at:], above[at:], upper[at:])
            above, upper, i = upper, above, i + 1
        # Paths only move right, so once every lane is over the limit in the first columns, those are finished with.
        alive = low
        while alive < stop and not any_within(above[(alive + 1) * LANES :], tails[alive * LANES :], limit):
            alive += 1
        if alive >= stop:
            break
        if alive > low:
            _fill(above, alive, alive + 1, FAR)
    for lane in range(len(out)):
        out[lane] = above[lengths[lane] * LANES + lane] if alive < lengths[lane] and i == n else FAR


@lean
def _bar(i: int, n: int, bands: Array, low: int, stop: int, rest: Array) -> None:
    """Make each lane's cells outside its own band too dear to use."""
    for j in range(low, stop):
        column = rest[j * LANES :]
        for lane in range(LANES):
            column[lane] = OUTSIDE if abs(i * bands[0, lane] - float(j * (n - 1))) > bands[1, lane] else 0.0


@lean
def longest_of(starts: Array, members: Array) -> int:
    longest = 0
    for member in members:
        longest = max(longest, starts[member + 1] - starts[member])
    return longest


@lean
def suits_lanes(rule: Rule | None, starts: Array, members: Array) -> bool:
    if rule is not None and rule.sides:
        return False
    return len(members) >= FEWEST and longest_of(starts, members) <= WIDEST


@kernel
def one_by_one(
    rule: Rule | None, x: Array, values: Array, starts: Array, members: Array, band: int, limit: float, rows: int,
    out: Array,
) -> None:  # fmt: skip
    for k, member in enumerate(members):
        y = values[starts[member] : starts[member + 1]]
        if rule is not None:  # noqa: SIM102  Numba drops this branch for plain DTW only if the test stands alone.
            if rule.sides:
                out[k] = slopes.total(rule, x, y, min(band, len(x)))
                continue
        out[k] = dtw.total(rule, x, y, min(band, len(x)), limit, rows)


@kernel
def all_pairs(
    rule: Rule | None, x_values: Array, x_starts: Array, values: Array, starts: Array, band: int, rows: int, lower: bool
) -> Array:
    """The least sum for each series of one block against each of another. With `lower`, only below the diagonal."""
    count, limit = len(starts) - 1, np.float64(FAR)
    out, everyone = np.zeros((len(x_starts) - 1, count)), np.arange(count)
    group = empty_group(min(longest_of(starts, everyone), WIDEST), values.shape[1])
    for first in range(0, count, LANES):
        members = everyone[first : first + LANES]
        together = suits_lanes(rule, starts, members)
        if together:
            gather(values, starts, members, group)
        for q in range(first + 1 if lower else 0, len(out)):
            x, own = x_values[x_starts[q] : x_starts[q + 1]], out[q, first : first + LANES]
            wanted = members[: q - first] if lower else members
            if together and len(wanted) >= FEWEST:
                least_sums(rule, x.T, group, band, limit, own)
            else:
                one_by_one(rule, x, values, starts, wanted, band, limit, rows, own)
    return out
