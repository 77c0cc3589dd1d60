"""Placing a jump between two segments, by the running sum of what their two lags explain."""

from typing import NamedTuple

import numpy as np

from warpwise.clocks.correlator import SUPPORTED
from warpwise.clocks.follow import Follower, Segment
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

NATS = 30  # Neighbouring samples are not independent, so a place this far below the best may yet be right.
MARGIN = 2  # samples
ORDER, AROUND, WIDEST = 4, 1000, 20_000  # samples: that predict the next, to each side of a cut, and within it
STANDS_OUT = 4  # times the largest squared surprise anywhere else


class Cut(NamedTuple):
    """A jump lies at a sample of y, and surely between two others."""

    at: float
    earliest: float
    latest: float
    single: bool = False  # whether y lost samples here, and only once

    def scaled(self, step: float) -> "Cut":
        return Cut(step * self.at, step * self.earliest, step * self.latest, self.single)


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
    earliest, latest = likely[0], likely[-1]
    # Blocks that neither lag explains may hold more jumps than one.
    unexplained = follower.starts[last] + 2 * size, follower.starts[first] - size - lost
    if unexplained[0] < unexplained[1]:
        earliest, latest = min(earliest, unexplained[0]), max(latest, unexplained[1])
    single = not lost and unexplained[0] >= unexplained[1]
    return Cut(float(low + np.median(best)) - 0.5, earliest - MARGIN, latest + lost + MARGIN, single)


def at_its_seam(cut: Cut, values: Array) -> Cut:
    """Lost samples often leave a seam in a smooth signal, which places the cut exactly. All is in its own samples."""
    first = max(int(cut.earliest) - AROUND, 0)
    near = values[first : int(cut.latest) + AROUND]
    if not cut.single or not AROUND < len(near) < WIDEST or np.isnan(near).any():
        return cut
    surprise = np.sum([_surprise(channel) for channel in near.T], axis=0)
    peak = int(np.argmax(surprise))
    others = np.delete(surprise, slice(max(peak - ORDER, 0), peak + ORDER + 1))
    seam = first + ORDER + int(np.argmax(surprise > STANDS_OUT * others.max())) - 0.5
    if surprise[peak] > STANDS_OUT * others.max() and cut.earliest < seam < cut.latest:
        return Cut(seam, seam - MARGIN, seam + MARGIN)
    return cut


def _surprise(channel: Array) -> Array:
    """The squared error of predicting each sample from those before it, over the mean one."""
    windows = np.lib.stride_tricks.sliding_window_view(channel - channel.mean(), ORDER + 1)
    past, present = windows[:, :-1], windows[:, -1]
    errors = np.square(present - past @ np.linalg.lstsq(past, present, rcond=None)[0])
    return errors / (errors.mean() + NOT_ZERO)
