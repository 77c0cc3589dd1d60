"""Subsequence DTW: the stretches of a long series, of any length, that a whole pattern matches best.

One sweep gives the least sum of a match that ends at each sample. Best paths never need to cross, so where two sweeps
from different first samples agree at one end, they agree at every later one. That lets the series be swept in pieces,
and lets a match be taken out, with only the next few sums to mend.
"""

import heapq
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.elastic.rules import Charges
from warpwise.elastic.sweep import Sweep, least_sum
from warpwise.kernels.jit import FAR
from warpwise.kernels.slopes import end_totals

WHOLLY_INSIDE = (FAR, 0.0)  # the price of leaving out a sample of the pattern, and of the series
PIECE, LEAST_PIECE = 1 << 17, 32  # samples, and lengths of the pattern
CACHED, LEAST_SPANS = 2048, 4  # samples, and the longest matches, of a piece under a limited slope


class Match(NamedTuple):
    total: float
    first: int
    last: int


def best_matches(
    pattern: Array, series: Array, stretches: Iterable[tuple[int, int]], k: int, charges: Charges, runner: Runner
) -> list[Match]:
    """The best within the stretches, then the best within what it leaves of them, and so on."""
    ends = (_FreeEnds if charges.steepest == np.inf else _SlopedEnds)(pattern, series, charges)
    free, found = [ends.best_in(start, stop) for start, stop in ends.swept(list(stretches), runner)], list[Match]()
    heapq.heapify(free)
    while free and len(found) < k and free[0][0] < FAR:
        total, end, start, stop = heapq.heappop(free)
        found.append(match := Match(total, *ends.likeliest(start, end, stop)))
        if len(found) < k:
            ends.mend(match.last + 1, match.last + 1, stop)
        for rest in ((start, match.first), (match.last + 1, stop)):
            if rest[0] < rest[1]:
                heapq.heappush(free, ends.best_in(*rest))
    return found


class _Ends(ABC):
    """`sums` has the least of a match that ends at each sample, and starts within the same free stretch."""

    def __init__(self, pattern: Array, series: Array, charges: Charges) -> None:
        self.pattern, self.series, self.charges, self.sums = pattern, series, charges, np.empty(len(series))

    @abstractmethod
    def _between(self, start: int, stop: int) -> Array:
        """The sums at these samples, of the matches that lie among them."""

    @abstractmethod
    def _first(self, start: int, end: int) -> int:
        """Where the best match that ends there begins."""

    @abstractmethod
    def _reaches_back(self, start: int, first: int) -> int:
        """The earliest that a best match can begin, if it ends from `first` on."""

    @abstractmethod
    def mend(self, start: int, first: int, stop: int) -> None:
        """The sums from `first` on, for matches that may begin from `start` on."""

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
                self.mend(self._reaches_back(start, first), first, stop)
        return stretches

    def best_in(self, start: int, stop: int) -> tuple[float, int, int, int]:
        end = start + int(self.sums[start:stop].argmin())
        return float(self.sums[end]), end, start, stop

    def likeliest(self, start: int, end: int, stop: int) -> tuple[int, int]:
        """Where values repeat, several ends in a row tie. The one that stretches the pattern least is taken."""
        first = self._first(start, end)
        later = self.sums[end : min(first + len(self.pattern), stop)]
        last = end + max(int(np.logical_and.accumulate(later == self.sums[end]).sum()) - 1, 0)
        return self._first(start, last) if last > end else first, last


class _FreeEnds(_Ends):
    def _between(self, start: int, stop: int) -> Array:
        return self._sweep(start, stop).last_row()

    def _sweep(self, start: int, stop: int) -> Sweep:
        return Sweep(self.pattern, self.series[start:stop], skip=WHOLLY_INSIDE, rule=self.charges.rule)

    def _first(self, start: int, end: int) -> int:
        reach = 2 * len(self.pattern)
        while (first := max(end + 1 - reach, start)) > start and self._between(first, end + 1)[-1] > self.sums[end]:
            reach *= 2
        return first + int(self._sweep(first, end + 1).path(to_corner=True)[0, 1])

    def _reaches_back(self, start: int, first: int) -> int:
        return self._first(start, first - 1)

    def mend(self, start: int, first: int, stop: int) -> None:
        reach = 2 * len(self.pattern)
        while first < stop:
            last = min(first + reach, stop)
            sums = self._between(start, last)[first - start :]
            agreed = sums[-1] == self.sums[last - 1]
            self.sums[first:last] = sums
            if agreed:
                return
            first, reach = last, 2 * reach


class _SlopedEnds(_Ends):
    """Under a limit on the slope, no match is longer than `span`."""

    @property
    def span(self) -> int:
        return int(self.charges.steepest * len(self.pattern)) + 1

    def _between(self, start: int, stop: int) -> Array:
        piece = max(CACHED, LEAST_SPANS * self.span)
        return end_totals(self.charges.rule_on(None), self.pattern, self.series[start:stop], self.span, piece)

    def _first(self, start: int, end: int) -> int:
        """At the pattern's own length if that ties, and else as late as the sum allows."""
        even, rule = end + 1 - len(self.pattern), self.charges.rule
        if even >= start and least_sum(self.pattern, self.series[even : end + 1], None, rule) <= self.sums[end]:
            return even
        firsts = range(self._reaches_back(start, end), end + 1)
        return firsts[bisect(firsts, False, key=lambda first: self._between(first, end + 1)[-1] > self.sums[end]) - 1]

    def _reaches_back(self, start: int, first: int) -> int:
        return max(first - self.span, start)

    def mend(self, start: int, first: int, stop: int) -> None:
        last = min(first + self.span, stop)
        self.sums[first:last] = self._between(start, last)[first - start :]
