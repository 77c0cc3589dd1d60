"""What is never accepted, whatever its score: a replay of a reference, and a fragment."""

import numpy as np

from warpwise.alignment.sweep import Sweep
from warpwise.series import Array, resampled
from warpwise.signatures.trace import Trace

# Distances between outlines, in radii of the signature. The closest two genuine ones that we measured were at 0.013.
REPLAY, IDENTICAL = 0.008, 0.003
PART, FLAT = 0.12, 0.2  # An end of the shape this long, passed at under this share of the usual pace, is missing.


def outline_distance(a: Trace, b: Trace) -> float:
    """The mean distance across the line from one trace to the other, after the best affine fit."""
    length = int(np.clip(len(a.down) + len(b.down), 300, 1500))
    own, other = resampled(a.position, length), resampled(b.position, length)
    # A first fit, time for time, undoes any turning or stretching.
    other = other @ np.linalg.lstsq(other - other.mean(0), own)[0]
    i, j = Sweep(own - own.mean(0), (other - other.mean(0)) * own.std() / (other.std() + 1e-12), length // 8).path().T
    heading, moved = np.gradient(own, axis=0)[i], np.c_[other[j], np.ones(len(j))]
    misses = own[i] - moved @ np.linalg.lstsq(moved, own[i])[0]
    return float(np.abs(misses[:, 0] * heading[:, 1] - misses[:, 1] * heading[:, 0]).sum() / np.hypot(*heading.T).sum())


def is_replay(trace: Trace, reference: Trace) -> bool:
    """No hand draws the same line twice. Time is left out, so a copy played at another speed is caught too."""
    return outline_distance(trace, reference) < REPLAY


def is_fragment(times: Array, timings: Array) -> bool:
    """Whether the signature is far briefer than any reference, or has nothing for the shape's start or end."""
    if times[-1] < 0.55 * timings[:, -1].min():
        return True
    part = max(1, round(PART * len(times)))
    ends = [(0, part), (-1 - part, -1)]
    return any(times[b] - times[a] < FLAT * (timings[:, b] - timings[:, a]).min() for a, b in ends)
