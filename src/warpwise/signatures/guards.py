"""What is never accepted, whatever its score: a replay of a reference, and a fragment."""

import numpy as np

from warpwise.alignment.sweep import Sweep
from warpwise.series import Array, resampled, standardised
from warpwise.signatures.trace import Trace

# Distances between outlines, in radii of the signature. The closest two genuine ones that we measured were at 0.013.
REPLAY, IDENTICAL = 0.008, 0.003
PART, FLAT = 0.12, 0.2  # An end of the shape this long, passed at under this share of the usual pace, is missing.


def outline_distance(a: Trace, b: Trace) -> float:
    """The mean distance across the line from one trace to the other, after the best affine fit.

    Either may have been trimmed, so the ends are open, and matching alternates with fitting while the two are close.
    """
    length = int(np.clip(len(a.down) + len(b.down), 300, 1000))
    own, other = resampled(a.position, length), np.c_[resampled(b.position, length), np.ones(length)]
    headings = np.gradient(own, axis=0)
    # Trimming moves the centre, so the first match is by velocity.
    sweep = Sweep(standardised(resampled(a.velocity, length)), standardised(resampled(b.velocity, length)), skip=0.5)
    for doubt in (6, 2.5, 1.5, 1):
        i, j = sweep.path().T
        if min(np.ptp(i), np.ptp(j)) < length / 2:
            return np.inf
        moved = other @ np.linalg.lstsq(other[j], own[i])[0]
        (right, up), (along_x, along_y) = (own[i] - moved[j]).T, headings[i].T
        distance = float(np.abs(right * along_y - up * along_x).sum() / np.hypot(along_x, along_y).sum())
        if not IDENTICAL < distance < doubt * REPLAY:
            break
        sweep = Sweep(own, moved, skip=(5 * distance + 0.02) ** 2)
    return distance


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
