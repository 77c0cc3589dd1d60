"""Subsequence DTW: the stretches of a long series, of any length, that a whole pattern matches best.

One sweep gives the least sum of a match that ends at each sample. Best paths never need to cross, so where two sweeps
from different first samples agree at one end, they agree at every later one. That lets the series be swept in pieces,
and lets a match be taken out, with only the next few sums to mend.
"""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.elastic.sweep import Sweep
from warpwise.kernels.jit import FAR

WHOLLY_INSIDE = (FAR, 0.0)  # the price of leaving out a sample of the pattern, and of the series
PIECE, LEAST_PIECE = 1 << 17, 32  # samples, and lengths of the pattern


class Match(NamedTuple):
    total: float
    path: Array


def best_matches(
    pattern: Array, series: Array, stretches: Iterable[tuple[int, int]], k: int, runner: Runner
) -> list[Match]:
    """The best within the stretches, then the best within what it leaves of them, and so on."""
    ends, found = _Ends(pattern, series), list[Match]()
    free = [ends.best_in(start, stop) for start, stop in ends.swept(list(stretches), runner)]
    heapq.heapify(free)
    while free and len(found) < k:
        total, end, start, stop = heapq.heappop(free)
        found.append(Match(total, path := ends.likeliest_path(start, end, stop)))
        first, after = int(path[0, 1]), int(path[-1, 1]) + 1
        if len(found) < k:
            ends.mend(after, after, stop)
        for rest in ((start, first), (after, stop)):
            if rest[0] < rest[1]:
                heapq.heappush(free, ends.best_in(*rest))
    return found


class _Ends:
    """`sums` has the least of a match that ends at each sample, and starts within the same free stretch."""

    def __init__(self, pattern: Array, series: Array) -> None:
        self.pattern, self.series, self.sums = pattern, series, np.empty(len(series))

    def swept(self, stretches: list[tuple[int, int]], runner: Runner) -> list[tuple[int, int]]:
        least = LEAST_PIECE * len(self.pattern)
        pieces = [
            (start, start + part.start, start + part.stop, stop)
            for start, stop in stretches
            for part in blocks_of(stop - start, min(runner.width, (stop - start) / least), max(PIECE, least))
        ]
        with progress("Finding", len(pieces)) as advance:
            for (_, first, last, _), sums in zip(pieces, runner.map(self._between, (own[1:3] for own in pieces))):
                self.sums[first:last] = sums
                advance()
        for start, first, _, stop in pieces:
            if first > start:
                self.mend(int(self._path(start, first - 1)[0, 1]), first, stop)
        return stretches

    def best_in(self, start: int, stop: int) -> tuple[float, int, int, int]:
        end = start + int(self.sums[start:stop].argmin())
        return float(self.sums[end]), end, start, stop

    def mend(self, start: int, first: int, stop: int) -> None:
        """The sums from `first` on, for matches that may begin from `start` on."""
        reach = 2 * len(self.pattern)
        while first < stop:
            last = min(first + reach, stop)
            sums = self._between(start, last)[first - start :]
            agreed = sums[-1] == self.sums[last - 1]
            self.sums[first:last] = sums
            if agreed:
                return
            first, reach = last, 2 * reach

    def likeliest_path(self, start: int, end: int, stop: int) -> Array:
        """Where values repeat, several ends in a row tie. The one that stretches the pattern least is taken."""
        path = self._path(start, end)
        later = self.sums[end : min(path[0, 1] + len(self.pattern), stop)]
        tied = int(np.logical_and.accumulate(later == self.sums[end]).sum())
        return self._path(start, end + tied - 1) if tied > 1 else path

    def _between(self, start: int, stop: int) -> Array:
        return Sweep(self.pattern, self.series[start:stop], skip=WHOLLY_INSIDE).last_row()

    def _path(self, start: int, end: int) -> Array:
        reach = 2 * len(self.pattern)
        while (first := max(end + 1 - reach, start)) > start and self._between(first, end + 1)[-1] > self.sums[end]:
            reach *= 2
        path = Sweep(self.pattern, self.series[first : end + 1], skip=WHOLLY_INSIDE).path(to_corner=True)
        return path + np.array([0, first])
