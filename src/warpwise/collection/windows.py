"""The windows of a long series that are nearest to a pattern of their length, and do not overlap.

A match rules out the places within a length of it, which lie in at most two bins of two lengths. So the k-th match is
no worse than the (2k - 1)-th of the bins' best, and every window beyond that can be abandoned.
"""

import threading
from collections.abc import Iterable

import numpy as np

from warpwise.core.memory import require_memory
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.kernels.bounds import envelope_of
from warpwise.kernels.jit import FAR
from warpwise.kernels.lanes import LANES
from warpwise.kernels.windows import window_sums

VALUES_A_JOB = 1 << 14  # so that a job's arrays stay in the cache


def best_windows(
    pattern: Array,
    series: Array,
    stretches: Iterable[tuple[int, int]],
    k: int,
    band: int | None,
    standardise: bool,
    runner: Runner,
) -> tuple[Array, Array]:
    """Their starts and their least sums, best first. A pattern that is to be standardised has been."""
    m, channels = pattern.shape
    band, bin_width = m if band is None else min(band, m), 2 * m
    require_memory(8 * LANES * m * (channels + 5) * runner.width, f"A pattern of {m:,} samples", "Downsample it.")
    envelope = envelope_of(pattern, m, band)
    order = np.argsort(-(np.square(envelope.mean(0)) - np.square(np.ptp(envelope, axis=0))).sum(1))
    size = bin_width * max(VALUES_A_JOB // (bin_width * channels), 1)
    pieces = [
        (at, min(at + size + m - 1, stop)) for start, stop in stretches for at in range(start, stop - m + 1, size)
    ]
    least, lock = np.full(min(2 * k - 1, len(series) // m + 1), FAR), threading.Lock()

    def search(start: int, stop: int) -> tuple[Array, Array]:
        nonlocal least
        sums = window_sums(pattern, series[start:stop], band, standardise, envelope, order, bin_width, least.copy())
        kept = np.flatnonzero(sums < FAR)
        if len(kept):
            bins = np.minimum.reduceat(sums, np.arange(0, len(sums), bin_width))
            with lock:
                least = np.sort(np.concatenate([least, bins]))[: len(least)]
        return start + kept, sums[kept]

    found = [(np.empty(0, np.int64), np.empty(0))]
    with progress("Finding", len(pieces)) as advance:
        for own in runner.map(search, pieces):
            found.append(own)
            advance()
    places, sums = map(np.concatenate, zip(*found))
    return _apart(places, sums, k, m, len(series))


def _apart(places: Array, sums: Array, k: int, m: int, length: int) -> tuple[Array, Array]:
    taken, chosen = np.zeros(length, bool), list[int]()
    for candidate in sums.argsort(kind="stable"):
        if not taken[place := places[candidate]]:
            taken[max(place - m + 1, 0) : place + m] = True
            chosen.append(candidate)
            if len(chosen) == k:
                break
    return places[chosen], sums[chosen]
