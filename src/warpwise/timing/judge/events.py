"""The judge's view of two lists that were paired: event by event, against the other lags at which most coincide.

Barcodes that lie a power of two apart differ in an edge or two, which no drawing shows. All is in seconds.
"""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d

from warpwise.core.events import misses
from warpwise.core.types import Array
from warpwise.timing.judge.rivals import ANYWHERE
from warpwise.timing.judge.verdict import MIN_EVIDENCE, Judgement

RIVALS = 12  # that overlap most of the same events, and as many that overlap fewer
MOSTLY = 0.5
LEAST_OVERLAP = 1 / 8  # of the proposal's, for a rival to count
BLOCKS = 200
PAIR = 3  # what a pair gains, where each event of x costs 1. A list misses more events than it invents.
MOST_BINS, MOST_COMPARED = 1 << 20, 20_000
# Standard deviations, by which one lag matches more events than another. Among many that are equal, the best leads the
# next by far less than one.
PLAINLY = 2.0
FEWEST_PAIRS = 12
SUREST = 30.0
LEAST_SHARE, MOST_CHANCE = 0.5, 0.15  # A curve that slides to fit could match more by chance at a wider gate.


class Contest(NamedTuple):
    """Against the rival that does best."""

    lead: float  # in standard deviations
    shift: float  # from the proposal to that rival
    pairs: int  # that the proposal makes
    share: float  # of the events, that they are
    chance: float  # and that any lag would

    @property
    def won(self) -> bool:
        return self.lead > PLAINLY

    @property
    def lost(self) -> bool:
        return self.lead < -PLAINLY


def with_contest(judgement: Judgement, found: Contest) -> Judgement:
    """A rival that is not beaten undoes any evidence. Alone, the contest counts only if events coincide sharply."""
    if not found.won:
        return judgement._replace(evidence=0.0)
    sharp = found.pairs >= FEWEST_PAIRS and found.share > LEAST_SHARE and found.chance < MOST_CHANCE
    return judgement._replace(
        evidence=max(judgement.evidence, sharp * MIN_EVIDENCE * min(found.lead, SUREST) / PLAINLY)
    )


def contest(x: Array, proposed: Array, gate: float, room: tuple[float, float]) -> Contest:
    """`proposed` has y's events on x's clock. The lead is that of a sign-flip test over blocks of them.

    `room` is how far the user's bound lets a rival shift, earlier and later.
    """
    proposed = proposed[(proposed > x[0]) & (proposed < x[-1])]
    some = proposed[max(len(proposed) - MOST_COMPARED, 0) // 2 :][:MOST_COMPARED]
    pairs = int(np.sum(np.abs(misses(x, some)) < gate))
    shares = pairs, pairs / max(len(some), 1), float(2 * gate * len(x) / x[-1])
    found = [Contest(np.inf, 0.0, *shares)]
    for shift in _rival_shifts(x, proposed, gate, room) if len(some) else ():
        if len(both := some[(some + shift > x[0]) & (some + shift < x[-1])]) < 2:
            continue
        apart = np.abs(near := misses(x, both + shift))
        shift += np.median(near[apart <= max(np.percentile(apart, 25), 2 * gate)])
        gains = _scores(x, both, gate) - _scores(x, both + shift, gate)
        lead = float(gains.sum() / np.sqrt(max(gains @ gains, 1)))
        # A rival on a part of the events counts against the proposal only if it wins there.
        if abs(shift) > 2 * gate and (len(both) > MOSTLY * len(some) or lead < -PLAINLY):
            found.append(Contest(lead, float(shift), *shares))
    return min(found)


def best_shift(x: Array, y: Array, gate: float) -> float | None:
    """The seconds that put y's events on x's, if they coincide sharply there and plainly better than elsewhere."""
    origin, x, y = x[0] - y[0], x - x[0], y - y[0]
    for shift in np.r_[_rival_shifts(x, y, gate, ANYWHERE)[:1], 0.0]:
        if with_contest(Judgement(), contest(x, y + shift, gate, ANYWHERE)).reliable:
            return float(origin + shift)
    return None


def _scores(x: Array, times: Array, gate: float) -> Array:
    """Of each block. An event of x that has no partner counts against a lag, as one of y's does."""
    starts = np.arange(0, len(times), len(times) // BLOCKS + 1)
    borders = np.r_[times[starts] - gate, times[-1] + gate]
    return PAIR * np.add.reduceat(np.abs(misses(x, times)) < gate, starts, dtype=int) - np.diff(
        np.searchsorted(x, borders)
    )


def _rival_shifts(x: Array, proposed: Array, gate: float, room: tuple[float, float]) -> Array:
    """Those that match the largest share of the events that they overlap, since counts would favour a long overlap."""
    width = max(gate, x[-1] / MOST_BINS)
    a, b = (np.bincount(np.rint(own / width).astype(np.int64)).astype(np.float32) for own in (x, proposed))
    lags, before = np.arange(1 - len(b), len(a)), np.r_[0, np.cumsum(b)]
    size = next_fast_len(len(lags), True)  # scipy.signal would take half a second to import.
    hits = irfft(rfft(a, size) * rfft(b[::-1], size), size)[: len(lags)]
    overlap = before[(len(a) - lags).clip(0, len(b))] - before[(-lags).clip(0, len(b))]
    hits[1:] += hits[:-1].copy()  # A lag may fall between two bins.
    shares = hits / np.maximum(overlap, 1) * (overlap > LEAST_OVERLAP * len(proposed)) * (np.abs(lags) > 3)
    allowed = (width * lags >= room[0]) & (width * lags <= room[1])
    peaks = np.flatnonzero((shares == maximum_filter1d(shares, 5)) & (shares > 0) & allowed)
    peaks = peaks[np.argsort(-shares[peaks])]
    long = overlap[peaks] > MOSTLY * len(proposed)
    return width * (lags[np.r_[peaks[long][:RIVALS], peaks[~long][:RIVALS]]] - 1 / 2)
