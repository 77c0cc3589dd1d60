"""Offsets between two lists of events: each is paired with its nearest along the known curve. All is in seconds."""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import MAD_TO_STD
from warpwise.core.events import misses
from warpwise.core.types import Array
from warpwise.timing.clocks.curve import Curve, Measured, with_the_jumps_it_needs
from warpwise.timing.clocks.jumps import Cut, between

MOST_BLOCKS, FEWEST_IN_A_BLOCK = 200, 8
MOST_PAIRED = 50_000  # events of y
GATE = 3.5  # standard deviations of the jitter, within which two events are one
ROUNDS = 4
FINEST = 1e-7  # No two clocks are read any closer.
SURELY = 6  # events, by which another place for a jump explains less


class Counts(NamedTuple):
    """Of the events in the overlap."""

    matched: int
    missed: int  # of x's
    extra: int  # of y's


def matched(x: Array, y: Array, curve: Curve, gate: float, stretches: Array, rounding: float) -> tuple[Curve, float]:
    """A curve through the pairs, from one that is within the gate, and the gate that their jitter calls for."""
    some = y[:: len(y) // MOST_PAIRED + 1]
    some = some[np.any([(some >= start) & (some <= stop) for start, stop in stretches], axis=0)]
    for done in range(ROUNDS):
        along = curve(some)
        apart = misses(x, along)
        near = (np.abs(apart) < gate) & (along > x[0] - gate) & (along < x[-1] + gate)
        near &= ~np.any([(some > cut.earliest) & (some < cut.latest) for cut in curve.cuts], axis=0)
        if near.sum() < FEWEST_IN_A_BLOCK:
            break
        measured, jitter = _in_blocks(some[near], (along - some)[near], apart[near], curve, rounding)
        curve = Curve(measured, between(curve.cuts, measured.times), curve.hint)
        curve, gate = with_the_jumps_it_needs(curve, GATE * jitter), min(GATE * jitter * (1 + (done < 1)), gate)
        curve.cuts = [_at_its_events(x, y, curve, k, gate) for k in range(len(curve.cuts))]
    return curve, gate


def _in_blocks(times: Array, offsets: Array, apart: Array, curve: Curve, rounding: float) -> tuple[Measured, float]:
    """Each block's mean without its strays, and the jitter of one pair. None spans a jump.

    Between two cameras at one rate, most pairs may differ by just the same. So the jitter is at least their rounding.
    """
    size = max(-(-len(times) // MOST_BLOCKS), FEWEST_IN_A_BLOCK)
    segments = np.split(np.arange(len(times)), np.flatnonzero(np.diff(curve.segments(times))) + 1)
    blocks = [block for own in segments for block in np.array_split(own, max(len(own) // size, 1))]
    counts = np.array([len(block) for block in blocks])
    left = apart - np.array([np.median(apart[block]) for block in blocks]).repeat(counts)
    jitter = max(float(MAD_TO_STD * np.median(np.abs(left)) * size / (size - 1)), rounding, FINEST)
    centred = offsets + apart - left + left * (np.abs(left) < GATE * jitter)
    middles, means = (np.array([own[block].mean() for block in blocks]) for own in (times, centred))
    return Measured(middles, means, jitter**2 / counts, jitter / np.sqrt(len(times))), jitter


def _at_its_events(x: Array, y: Array, curve: Curve, k: int, gate: float) -> Cut:
    """A jump lies between the last event that fits the offset before it, and the first that fits the one after."""
    times, segments = curve.measured.times, curve.segments(curve.measured.times)
    before, after = times[segments == k][-2:], times[segments == k + 1][:2]
    near = y[slice(*np.searchsorted(y, [before[0], after[-1]]))]
    if len(near) < 2:
        return curve.cuts[k]
    fits = [np.abs(misses(x, curve.smooth(near) + curve.jumped(np.array(own)))) < gate for own in (k, k + 1)]
    totals = np.cumsum(fits[0].astype(int) - fits[1])[:-1]  # for a jump after each event
    best, likely = (np.flatnonzero(totals > totals.max() - below) for below in (1, SURELY))
    # Where y's clock was set forward, the cut is the first of its times that never were.
    skipped = max(float(curve.jumped(np.array(k)) - curve.jumped(np.array(k + 1))), 0)
    at = max((near[best[0]] + near[best[-1] + 1] - skipped) / 2, near[best[0]] + gate)
    at = np.clip(at, before[-1] + FINEST, after[0] - FINEST)
    return Cut(float(at), float(min(near[likely[0]], at)), float(max(near[likely[-1] + 1], at)))


def counted(x: Array, y: Array, curve: Curve, gate: float) -> Counts:
    x, along = (own[np.diff(own, prepend=-np.inf) > 0] for own in (x, curve(y)))  # Equal stamps are one event.
    along = along[(along > x[0] - gate) & (along < x[-1] + gate)]
    if not len(along):
        return Counts(0, 0, 0)
    apart = misses(x, along)
    partners = (along + apart)[np.abs(apart) < gate]
    pairs = int(np.count_nonzero(np.diff(partners) > FINEST / 2)) + bool(len(partners))
    running = int(np.diff(np.searchsorted(x, [along.min() - gate, along.max() + gate]))[0])
    return Counts(pairs, running - pairs, len(along) - pairs)
