"""Placing a jump between two confirmed stretches, by the running sum of what their two lags explain."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array
from warpwise.timing.clocks.follow import Proposal

NATS = 20  # Neighbouring samples are not independent, so a place this far below the best may yet be right.
TAILS = 4  # degrees of freedom of the residuals
MARGIN = 2  # samples
ORDER, AROUND, WIDEST = 4, 1000, 200_000  # samples: that predict the next, to each side of a cut, and within it
STANDS_OUT = 4  # times the largest squared surprise anywhere else


class Cut(NamedTuple):
    """A jump lies at a time of y, and surely between two others."""

    at: float
    earliest: float
    latest: float
    single: bool = False  # whether y lost samples here, and only once

    def scaled(self, step: float) -> "Cut":
        return Cut(step * self.at, step * self.earliest, step * self.latest, self.single)


def between(cuts: list[Cut], times: Array) -> list[Cut]:
    """Those that have a measurement to each side before the next."""
    places = np.searchsorted(times, [cut.at for cut in cuts]).tolist()
    return [cut for k, cut in enumerate(cuts) if 0 < places[k] < len(times) and places[k] not in places[:k]]


def cut_between(proposal: Proposal, before: Array, after: Array, lags: Array) -> Cut:
    """In samples, as the two stretches are. Where x lost some, the cut is the first of y's that have no partner."""
    block = proposal.judgement.block
    k = np.arange(max(before[1] - 2 * block, before[0]), min(after[0] + 2 * block, after[1], len(proposal.v)))
    lost = int(np.clip(lags[0] - lags[1], 0, len(k) - 1))
    r, v = proposal.correlation, proposal.v[k]

    def running(lag: int) -> Array:
        left = np.square(v - r * proposal.u_at(k + lag)).sum(1) / (1 - r**2)
        log_ratios = (TAILS + 1) / 2 * (np.log1p(np.square(v).sum(1) / TAILS) - np.log1p(left / TAILS))
        return np.r_[0, np.cumsum(log_ratios)]

    totals = running(lags[0])[: len(k) + 1 - lost] - running(lags[1])[lost:]
    likely, best = (k[0] + np.flatnonzero(totals >= totals.max() - below) for below in (NATS, 1e-6))
    earliest, latest = likely[0], likely[-1] + lost
    # Blocks that neither lag explains may hold more jumps than one.
    if unexplained := after[0] - before[1] - lost > 3 * block:
        earliest, latest = min(earliest, before[1] + block), max(latest, after[0] - block)
    return Cut(float(np.median(best)) - 0.5, earliest - MARGIN, latest + MARGIN, not (lost or unexplained))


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
    windows = sliding_window_view(channel - channel.mean(), ORDER + 1)
    past, present = windows[:, :-1], windows[:, -1]
    errors = np.square(present - past @ np.linalg.lstsq(past, present, rcond=None)[0])
    return errors / (errors.mean() + NOT_ZERO)
