"""A last look at what a follower's blocks are too coarse or too weak for: the ends, and stretches without support.

A stretch that does not fit at its lag, but plainly fits at another, lies beyond a jump that was not placed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from warpwise.clocks.correlator import SHORTEST_BLOCK, SUPPORTED
from warpwise.clocks.fit import CLOSEST
from warpwise.clocks.follow import AS_GOOD, FAILS, REACH, Follower
from warpwise.core.arrays import runs

MOST_RUNS = 32  # the longest
FAINTLY = 0.3  # Of the usual correlation. A long stretch may reach less by one loud moment.
END_SHARES = (1, 1 / 2, 1 / 4, 1 / 8)  # of a block
CHANCE = 1.6  # the standard deviation of Fisher's z by chance, times the root of the samples


class Astray(NamedTuple):
    """Samples of y that may lie so many lags off."""

    start: int
    stop: int
    lags: int


def astray(follower: Follower) -> list[Astray]:
    inside = np.flatnonzero(follower.overlapping)
    if not len(inside):
        return []
    unsupported = runs(follower.overlapping & (follower.support < SUPPORTED))
    found = []
    for first, stop in unsupported[np.argsort(-np.diff(unsupported)[:, 0])][:MOST_RUNS]:
        if stop - first > 2:  # Fewer may only hold a jump that was placed.
            start, end = follower.starts[first], min(follower.starts[stop - 1] + follower.size, len(follower.v))
            lags = _better_lag(follower, start, end, follower.lags[first], FAINTLY)
            found += [Astray(start, end, lags)] if lags else []
    return found + list(_at_the_ends(follower, inside[0], inside[-1]))


def _at_the_ends(follower: Follower, first: int, last: int) -> Iterator[Astray]:
    start = max(follower.origin - follower.lags[first], 0)
    stop = min(follower.origin + len(follower.u) - follower.lags[last], len(follower.v))
    for block, at_start in ((first, True), (last, False)):
        for size, inwards in _end_windows(follower.size, (stop - start) // 4):
            own = start + inwards if at_start else stop - inwards - size
            if lags := _better_lag(follower, own, own + size, follower.lags[block], AS_GOOD):
                zone = inwards + 2 * size  # The jump may lie further in.
                yield Astray(0, start + zone, lags) if at_start else Astray(stop - zone, len(follower.v), lags)
                break


def _end_windows(block: int, longest: int) -> list[tuple[int, int]]:
    """The length of each and its distance from the end, the innermost first. The very end may have no partner."""
    sizes = [size for share in END_SHARES if SHORTEST_BLOCK <= (size := int(share * block)) <= longest]
    return sorted(((size, size * k // 2) for size in sizes for k in range(3)), key=sum, reverse=True)


def _better_lag(follower: Follower, start: int, stop: int, lag: int, needed: float) -> int:
    """How far off it is, or 0."""
    reach = min(REACH, len(follower.u))
    (scores,) = follower.scores(np.array([start]), stop - start, np.array([lag - reach]), 2 * reach + 1)
    best, own = scores.max(), scores[reach - 1 : reach + 2].max()
    lags = abs(int(scores.argmax()) - reach)
    deviations = np.arctanh(np.clip(best * follower.usual, 0, CLOSEST)) * np.sqrt(stop - start) / CHANCE
    beyond_chance = deviations**2 > 2 * np.log(2 * max(lags, SHORTEST_BLOCK))  # as the best of so many lags
    return lags if beyond_chance and best > needed and own < 2 * FAILS * best else 0
