"""Following two lists by the lags at which their events coincide, near a curve that the judge has confirmed.

A drawing shows which cycle is meant. Coincidences are far sharper, and show how far it holds. All is in seconds.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from scipy.special import rel_entr

from warpwise.core.events import short_interval
from warpwise.core.types import Array
from warpwise.features.events import is_periodic, is_rhythm
from warpwise.kernels.jit import FAR
from warpwise.kernels.lags import best_lags
from warpwise.timing.clocks.curve import Curve, Measured
from warpwise.timing.clocks.jumps import Cut, between
from warpwise.timing.clocks.matching import MOST_BLOCKS as MOST_MEASURED
from warpwise.timing.judge.verdict import best_runs

BLOCKS, EVENTS_IN_A_BLOCK, MOST_BLOCKS = 64, (8, 32), 1000
REACH, REACH_STEPS = 3, 3  # to each side of the curve: in mean intervals, or in the drawing's steps if that is more
WIDEST, NARROWING = 1 / 8, (1, 3, 9)  # a lag's width as a share of the mean interval, and the divisors that are tried
MOST_CELLS, MOST_PARTNERS = 4e6, 100
HIT = 3  # neighbouring lags, within which events coincide
AMPLE = 10.0  # nats, beyond which a block's score grows only as its logarithm
LEAST_SCORE = 2.0  # of the usual block that the judge has confirmed
SLIDE_PRICE, JUMP_BLOCKS = 1.0, 6  # nats for each lag, and the usual blocks that a jump costs
HOLDING = 0.4  # of the usual score, by which a block is confirmed


class Lock(NamedTuple):
    curve: Curve
    gate: float  # within which partners lie
    stretches: Array  # (start, stop) of y, where they coincide


class _Path(NamedTuple):
    lags: Array  # of each block, in widths
    scores: Array
    width: float


def locked(x: Array, y: Array, curve: Curve, confirmed: Array, step: float) -> Lock | None:
    """None if the events coincide no more than by chance, as when they only share their slow changes of rate."""
    interval = x[-1] / len(x)
    reach, sizes = max(REACH * interval, REACH_STEPS * step), np.diff(curve.fit.levels[:-1])
    # In a drawing, a rhythm may slip by a beat where its events do not.
    kept = np.abs(sizes) > (np.inf if is_periodic(x) else reach / 2 if is_rhythm(x) else 0)

    def base(times: Array) -> Array:
        return curve.smooth(times) + np.r_[0, np.cumsum(sizes * kept)][curve.segments(times)]

    blocks = _blocks(y[(base(y) > x[0]) & (base(y) < x[-1])])
    if not blocks.size:
        return None
    along, middles = base(blocks), blocks.mean(1)
    if not (vouched := _within(middles, confirmed, np.ptp(blocks, axis=1) / 2)).any():
        return None
    bounded = int(np.abs(middles - curve.hint.at).argmin())
    # A wider lag would take both edges of a pulse for one event.
    widest = min(step, WIDEST * interval, *(short_interval(own) / (2 * HIT) for own in (x, y)))
    widths = {max(widest / own, 2 * reach * len(blocks) / MOST_CELLS) for own in NARROWING}
    paths = [_best_path(_scores(x, along, reach, own), own, vouched, bounded, curve.room) for own in sorted(widths)]
    path = max(paths, key=lambda own: own.scores.sum())
    if (usual := np.median(path.scores[vouched])) < LEAST_SCORE:
        return None

    # Only the judge can tell the cycle beyond a jump.
    jumps = (np.abs(np.diff(path.lags)) > 1) | (np.diff(np.r_[0, np.cumsum(kept)][curve.segments(middles)]) > 0)
    segments = np.r_[0, np.cumsum(jumps)]
    if is_periodic(x):  # Nor can it, in a steady train.
        vouched = segments == (segments[bounded] if curve.hint.within else np.bincount(segments[vouched]).argmax())
    margins = np.where(np.isin(segments, segments[vouched]), np.minimum(path.scores / usual, 1) - HOLDING, -np.inf)
    holding = best_runs(margins.clip(-len(blocks)), 1.0)
    if not len(holding):
        return None
    good = np.concatenate([np.arange(*run) for run in holding])
    good = good[:: len(good) // MOST_MEASURED + 1]
    offsets = np.median(along - blocks, axis=1) + path.width * path.lags
    cuts = [Cut(float(middles[k : k + 2].mean()), middles[k], middles[k + 1]) for k in np.flatnonzero(jumps)]
    measured = Measured(middles[good], offsets[good], np.full(len(good), path.width**2), path.width / 2)
    stretches = np.c_[blocks[holding[:, 0], 0], blocks[holding[:, 1] - 1, -1]]
    return Lock(Curve(measured, between(cuts, measured.times), curve.hint), HIT * path.width, stretches)


def _blocks(times: Array) -> Array:
    """(blocks, events): runs of neighbours, from the first event to the last."""
    size = min(int(np.clip(len(times) // BLOCKS, *EVENTS_IN_A_BLOCK)), len(times))
    count = min(len(times) // size, MOST_BLOCKS) if size else 0
    return times[np.linspace(0, len(times) - size, count).astype(int)[:, None] + np.arange(size)]


def _within(times: Array, spans: Array, slack: Array) -> Array:
    return np.any([(times > start - slack) & (times < stop + slack) for start, stop in spans], axis=0)


def _best_path(scores: Array, width: float, vouched: Array, bounded: int, room: tuple[float, float]) -> _Path:
    """One block must keep within the room that the user's bound leaves."""
    lags = width * (np.arange(scores.shape[1]) - scores.shape[1] // 2)
    scores[bounded, (lags < room[0]) | (lags > room[1])] = -FAR
    price = JUMP_BLOCKS * float(np.median(scores[vouched].max(1)))
    cells = best_lags(scores, np.zeros(len(scores), np.int64), SLIDE_PRICE, price)
    return _Path(cells - scores.shape[1] // 2, scores[np.arange(len(cells)), cells], width)


def _scores(x: Array, along: Array, reach: float, width: float) -> Array:
    """(blocks, lags): the log likelihood ratio of the share of its events that coincide, against that at any lag."""
    half, (count, size) = int(reach / width), along.shape
    nearest = np.searchsorted(x, along.ravel())
    spare = min(int(np.max(np.diff(np.searchsorted(x, along.ravel()[:, None] + [-reach, reach])))), MOST_PARTNERS)
    partners = nearest[:, None] + np.arange(-spare, spare)
    lags = np.rint((x[partners.clip(0, len(x) - 1)] - along.reshape(-1, 1)) / width).astype(np.int64)
    real = (partners >= 0) & (partners < len(x)) & (np.abs(lags) <= half)
    cells = lags + half + (2 * half + 1) * (np.arange(count).repeat(size))[:, None]
    hits = np.bincount(cells[real], minlength=count * (2 * half + 1)).reshape(count, -1)
    hits = np.minimum(convolve1d(hits, np.ones(HIT, np.int64), mode="constant"), size)
    chance = (hits.mean(1, keepdims=True) / size).clip(1e-4, 1 - 1e-4)
    shares = np.maximum(np.arange(size + 1) / size, chance)
    nats = size * (rel_entr(shares, chance) + rel_entr(1 - shares, 1 - chance))
    return np.take_along_axis(AMPLE * np.log1p(nats / AMPLE), hits, axis=1)
