"""DTW of one series against many at once, with one pair in each vector lane.

A block of series is their samples end to end, with `starts` giving where each begins and the last one ends. In a
group of LANES series, item k * LANES + lane is sample k of that lane's series, so a row of the recurrence is one flat
loop whose cells wait only for the cell LANES before.
"""

import numpy as np

from warpwise.kernels.dtw import band_columns, total
from warpwise.kernels.jit import FAR, Array, U, inlined, kernel, lean, summing

LANES = 32
WIDEST = 1024  # Samples. Rows longer than this leave the cache, and anti-diagonals of one pair are faster.
FEWEST = 8  # With fewer lanes filled, likewise.
OUTSIDE = 1e280  # the cost of a cell outside its lane's band
SLACK = 1 + 1e-9  # so that rounding never prunes a tie


@lean
def _gather(values: Array, starts: Array, members: Array, group: Array, lengths: Array) -> None:
    """Short series repeat their last sample, and spare lanes the last series."""
    for lane in range(LANES):
        member = members[min(lane, len(members) - 1)]
        lengths[lane] = starts[member + 1] - starts[member]
    longest = max(lengths)
    for lane in range(LANES):
        first, last = starts[members[min(lane, len(members) - 1)]], lengths[lane] - 1
        for c in range(values.shape[1]):
            for k in range(longest):
                group[c, k * LANES + lane] = values[first + min(k, last), c]


@inlined
def _two_rows(y: Array, first: float, second: float, size: U, above: Array, upper: Array, lower: Array) -> None:
    for k in range(size):
        after = k + U(LANES)
        beside = upper[k]
        own = min(min(above[k], above[after]), beside) + (first - y[k]) * (first - y[k])
        upper[after] = own
        lower[after] = min(min(beside, own), lower[k]) + (second - y[k]) * (second - y[k])


@inlined
def _row(y: Array, value: float, rest: Array, size: U, above: Array, row: Array) -> None:
    for k in range(size):
        after = k + U(LANES)
        row[after] = min(min(above[k], above[after]), row[k]) + ((value - y[k]) * (value - y[k]) + rest[k])
        rest[k] = 0.0


@inlined
def _add_squares(y: Array, value: float, size: U, rest: Array) -> None:
    for k in range(size):
        rest[k] += (value - y[k]) * (value - y[k])


@inlined
def _fill(row: Array, first: int, stop: int, value: float) -> None:
    for k in range(U(first * LANES), U(stop * LANES)):
        row[k] = value


@summing
def _any_within(column: Array, limit: float) -> bool:
    count = 0
    for lane in range(LANES):
        count += column[lane] <= limit
    return count > 0


@lean
def _group(x: Array, group: Array, lengths: Array, band: int, limit: float, work: Array, out: Array) -> None:
    """The least sum of x against each lane. One above `limit` may be given as any larger number."""
    n, m, shortest = len(x), max(lengths), min(lengths)
    banded = band < min(n, m) - 1
    for k in range(3):
        _fill(work[k], 0, m + 1, FAR)
    above, upper, lower, rest = work[0], work[1], work[2], work[3]
    _fill(above, 0, 1, 0.0)
    i, alive = 0, 0
    while i < n:
        low, stop = alive, m
        if banded:
            low = max(alive, band_columns(i, n, shortest, band)[0] - 1)
            stop = min(m, band_columns(i, n, m, band)[1] + 2)
        at, size = low * LANES, U(max(stop - low, 0) * LANES)
        _fill(upper, low, low + 1, FAR)
        if len(group) == 1 and not banded and i + 1 < n:
            _fill(lower, low, low + 1, FAR)
            _two_rows(group[0, at:], x[i, 0], x[i + 1, 0], size, above[at:], upper[at:], lower[at:])
            above, lower, i = lower, above, i + 2
        else:
            for c in range(1, len(group)):
                _add_squares(group[c, at:], x[i, c], size, rest[at:])
            if banded:
                _bar(i, n, lengths, band, low, stop, rest)
            _row(group[0, at:], x[i, 0], rest[at:], size, above[at:], upper[at:])
            above, upper, i = upper, above, i + 1
        # Paths only move right, so once every lane is over the limit in the first columns, those are finished with.
        alive = low
        while alive < stop and not _any_within(above[(alive + 1) * LANES :], limit):
            alive += 1
        if alive >= stop:
            break
        if alive > low:
            _fill(above, alive, alive + 1, FAR)
    for lane in range(len(out)):
        out[lane] = above[lengths[lane] * LANES + lane] if alive < lengths[lane] and i == n else FAR


@lean
def _bar(i: int, n: int, lengths: Array, band: int, low: int, stop: int, rest: Array) -> None:
    """Make each lane's cells outside its own band too dear to use."""
    first, last = 0, 0
    for lane in range(LANES):
        if lane == 0 or lengths[lane] != lengths[lane - 1]:
            first, last = band_columns(i, n, lengths[lane], band)
        for k in range(low, min(first, stop)):
            rest[k * LANES + lane] = OUTSIDE
        for k in range(max(last + 1, low), stop):
            rest[k * LANES + lane] = OUTSIDE


@kernel
def _room(values: Array, starts: Array) -> tuple[Array, Array, Array]:
    """A group, its work rows and its lengths. Each row starts on a cache line."""
    rows, width = values.shape[1] + 4, (min(np.diff(starts).max(), WIDEST) + 1) * LANES + 40
    spare = np.zeros(rows * width + 8)
    first = (64 - np.int64(spare.ctypes.data) % 64) // 8
    room = spare[first : first + rows * width].reshape(rows, width)
    return room[4:], room[:4], np.empty(LANES, np.int64)


@kernel
def _suits_lanes(starts: Array, members: Array) -> bool:
    return len(members) >= FEWEST and (starts[members + 1] - starts[members]).max() <= WIDEST


@kernel
def _one_by_one(x: Array, values: Array, starts: Array, members: Array, band: int, rows: int, out: Array) -> None:
    for k, member in enumerate(members):
        out[k] = total(x, values[starts[member] : starts[member + 1]], min(band, len(x)), rows)


@kernel
def all_pairs(
    x_values: Array, x_starts: Array, values: Array, starts: Array, band: int, rows: int, lower: bool
) -> Array:
    """The least sum for each series of one block against each of another. With `lower`, only below the diagonal."""
    count = len(starts) - 1
    out = np.zeros((len(x_starts) - 1, count))
    group, work, lengths = _room(values, starts)
    for first in range(0, count, LANES):
        members = np.arange(first, min(first + LANES, count))
        together = _suits_lanes(starts, members)
        if together:
            _gather(values, starts, members, group, lengths)
        for q in range(first + 1 if lower else 0, len(out)):
            x, own = x_values[x_starts[q] : x_starts[q + 1]], out[q, first : first + LANES]
            wanted = members[: q - first] if lower else members
            if together and len(wanted) >= FEWEST:
                _group(x, group, lengths, band, np.float64(FAR), work, own)
            else:
                _one_by_one(x, values, starts, wanted, band, rows, own)
    return out


@kernel
def _envelope(x: Array, m: int, band: int) -> Array:
    """(2, m * channels): the least and greatest of x that each sample of a series of length m may be matched to."""
    bounds, covered = np.empty((2, m, x.shape[1])), (-1, -1)
    for j in range(m):
        first, last = band_columns(j, m, len(x), band)
        for c in range(x.shape[1]):
            if (first, last) == covered:
                bounds[0, j, c], bounds[1, j, c] = bounds[0, j - 1, c], bounds[1, j - 1, c]
            else:
                bounds[0, j, c], bounds[1, j, c] = x[first : last + 1, c].min(), x[first : last + 1, c].max()
        covered = first, last
    return bounds.reshape(2, -1)


@summing
def _lower_bound(x: Array, y: Array, flat: Array, envelope: Array) -> float:
    """The two corners, which every path has, and each other sample's distance from the envelope (Keogh's bound)."""
    channels, bound = x.shape[1], 0.0
    for c in range(channels):
        bound += (x[0, c] - y[0, c]) ** 2 + ((x[-1, c] - y[-1, c]) ** 2 if len(x) + len(y) > 2 else 0.0)
    low, high, inner = envelope[0, channels:], envelope[1, channels:], flat[channels : len(flat) - channels]
    for k in range(len(inner)):
        gap = max(max(low[k] - inner[k], inner[k] - high[k]), 0.0)
        bound += gap * gap
    return bound


@kernel
def nearest(
    x_values: Array, x_starts: Array, values: Array, starts: Array, band: int, rows: int, k: int, limits: Array
) -> Array:  # fmt: skip
    """As `all_pairs`, but a sum above its query's limit, or above its k-th least, may be given as FAR or more."""
    count = len(starts) - 1
    out, bounds, found = np.full((len(limits), count), FAR), np.empty(count), np.empty(LANES)
    group, work, lengths = _room(values, starts)
    for q in range(len(limits)):
        x, envelope = x_values[x_starts[q] : x_starts[q + 1]], np.empty((2, 0))
        for member in range(count):
            y = values[starts[member] : starts[member + 1]]
            if envelope.shape[1] != y.size:
                envelope = _envelope(x, len(y), band)
            bounds[member] = _lower_bound(x, y, y.reshape(-1), envelope)
        order, best = np.argsort(bounds), np.full(k, limits[q])
        step = LANES if _suits_lanes(starts, order) else 1
        for first in range(0, count, step):
            limit, members = best.max() * SLACK, order[first : first + step]
            members = members[bounds[members] <= limit]
            if not len(members):
                break
            if len(members) >= FEWEST:
                _gather(values, starts, members, group, lengths)
                _group(x, group, lengths, band, limit, work, found)
            else:
                _one_by_one(x, values, starts, members, band, rows, found)
            for lane, member in enumerate(members):
                if found[lane] <= limit:
                    out[q, member] = found[lane]
                    best[best.argmax()] = min(best.max(), found[lane])
    return out
