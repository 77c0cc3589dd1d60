"""Counters: whole numbers that step by one, and wrap. Their skips are lost packets."""

import numpy as np

from warpwise.core.types import Array

FEWEST = 8  # rows, unless the name says that it counts
STEADY, STEADY_IF_NAMED = 0.9, 0.5  # shares of the steps that are 1
FLAG, FULL_TURN = 1, (359, 360)  # the spans of what wraps, and is no counter
NEAR_POWER = 0.98  # A counter that wraps this near below a power of two wraps at that power.


def counted(values: Array, named: bool) -> Array | None:
    """Each row's count, with the wraps undone, or None if this is no counter. Rows without one lie in between."""
    known = np.flatnonzero(values == values)
    own = values[known].astype(float)
    if len(own) < max(2 if named else FEWEST, len(values) / 2) or (own % 1).any():
        return None
    changes = np.flatnonzero(np.diff(own)) + 1
    if not len(changes):
        return None
    in_packets = len(changes) < len(own) / 2 + 1 and len(changes) < len(own) - 1
    counts = _of_packets(own, changes, named) if in_packets else _unwrapped(own, named)
    return None if counts is None else np.interp(np.arange(len(values)), known, counts)


def _unwrapped(values: Array, named: bool) -> Array | None:
    steps = np.diff(values)
    wraps, low = np.flatnonzero(steps < 0), values.min()
    if len(wraps):
        if not named and np.ptp(values) in (FLAG, *FULL_TURN):
            return None
        if np.mean(values[wraps + 1] - low < (values[wraps] - low) / 2) < STEADY:
            return None
        modulus = _modulus(values, steps[wraps])
        # One that starts afresh at no fixed count, as within each trial, loses nothing there.
        steps[wraps] = np.maximum(steps[wraps] + modulus, 1) if modulus else 1
        if not (modulus or named) and len(wraps) > (1 - STEADY) * len(steps):
            return None
    if np.mean(steps == 1) < (STEADY_IF_NAMED if named else STEADY):
        return None
    return values[0] + np.r_[0, np.cumsum(steps)]


def _modulus(values: Array, wraps: Array) -> float | None:
    span = np.ptp(values) + 1
    if np.sum(wraps == 1 - span) > max(len(wraps) / 2, 1):
        return span
    power = 2 ** np.ceil(np.log2(span))
    return power if span >= NEAR_POWER * power and (len(wraps) == 1 or wraps.min() < -NEAR_POWER * power + 2) else None


def _of_packets(values: Array, changes: Array, named: bool) -> Array | None:
    """Where each packet holds several rows, and all of them have its number."""
    starts = np.r_[0, changes]
    lengths = np.diff(np.r_[starts, len(values)])
    size = np.median(lengths)
    if len(starts) < FEWEST or np.mean(lengths[1:-1] == size) < STEADY or lengths.max() > size:
        return None
    packets = _unwrapped(values[starts], named)
    if packets is None or not (named or (np.diff(values) < 0).any()):
        return None
    within = np.arange(len(values)) - starts.repeat(lengths)
    within[: lengths[0]] += int(size) - lengths[0]
    return size * packets.repeat(lengths) + within
