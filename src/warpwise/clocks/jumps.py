"""Placing a jump between two segments, by the running sum of what their two lags explain."""

from typing import NamedTuple

import numpy as np

from warpwise.clocks.follow import SUPPORTED, Follower, Segment

NATS = 30  # Neighbouring samples are not independent, so a place this far below the best may yet be right.
MARGIN = 2  # samples


class Cut(NamedTuple):
    """A jump lies at a sample of y, and surely between two others."""

    at: float
    earliest: float
    latest: float

    def scaled(self, step: float) -> "Cut":
        return Cut(*(step * own for own in self))


def cut_between(follower: Follower, before: Segment, after: Segment) -> Cut:
    """Where x lost samples, so that the lag falls, the cut is the first of the samples of y that have no partner."""
    supported, size = np.flatnonzero(follower.support >= SUPPORTED), follower.size
    last = max(supported[supported < after.blocks.start].max(initial=0), before.blocks.start)
    first = min(supported[supported >= after.blocks.start].min(initial=len(follower.starts)), after.blocks.stop - 1)
    low, high = (
        follower.starts[max(last - 1, before.blocks.start)],
        follower.starts[min(first + 1, after.blocks.stop - 1)],
    )
    k = np.arange(low, min(high + size, len(follower.v)))
    lost = int(min(max(follower.lags[last] - follower.lags[first], 0), len(k) - 1))

    def running(lag: int) -> np.ndarray:
        ratios = follower.pairing.log_ratios(follower.u_at(k + lag), follower.v[k]) * follower.y.seen[k]
        return np.r_[0, np.cumsum(ratios)]

    early, late = running(follower.lags[last]), running(follower.lags[first])
    totals = early[: len(early) - lost] - late[lost:]
    likely, best = low + np.flatnonzero(totals > totals.max() - NATS), np.flatnonzero(totals >= totals.max() - 1e-9)
    # Blocks that neither lag explains may hold more jumps than one.
    unexplained = follower.starts[last] + 2 * size, follower.starts[first] - size - lost
    earliest, latest = min(likely[0], *unexplained[:1]) if unexplained[0] < unexplained[1] else likely[0], likely[-1]
    latest = max(latest, unexplained[1]) if unexplained[0] < unexplained[1] else latest
    return Cut(float(low + np.median(best)) - 0.5, earliest - MARGIN, latest + lost + MARGIN)
