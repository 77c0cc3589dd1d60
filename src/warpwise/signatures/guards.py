"""What is never accepted, whatever its score: a replay of a reference, and a fragment."""

import numpy as np
from scipy.spatial import KDTree

from warpwise.core.arrays import resampled, standardised
from warpwise.core.types import Array
from warpwise.elastic.sweep import Sweep
from warpwise.signatures.trace import Trace

# Distances between outlines, in radii of the signature. The closest two genuine ones that we measured were at 0.013.
REPLAY, IDENTICAL = 0.008, 0.003
# A thinned copy cuts corners, but its points still lie on the line.
ON_THE_LINE, WORTH_A_LOOK = 0.004, 0.06
LINE_POINTS, MOST_POINTS, FITS = 4000, 300, 6
PART, FLAT = 0.12, 0.2  # An end of the shape this long, passed at under this share of the usual pace, is missing.
BRIEF = 0.55  # Of the briefest reference's duration. No writer hurries so much.
OUTLINE_POINTS = 300, 1000  # Enough that the points' spacing is far below REPLAY, and few enough to be quick.
VELOCITY_PRICE = 0.5  # of an unmatched sample in the first match, in variances
STILL_CLOSE = (6, 2.5, 1.5, 1)  # Times REPLAY, after each round. A pair that is any further apart is given up.
PRICE_FACTOR, LEAST_PRICE = 5, 0.02  # Later, a sample is left out beyond this many distances, plus these radii.


def _outline_fit(a: Trace, b: Trace) -> tuple[float, Array]:
    """The mean distance across the line from one trace to the other, and the best affine map from b to a.

    Either may have been trimmed, so the ends are open, and matching alternates with fitting while the two are close.
    """
    length = int(np.clip(len(a.down) + len(b.down), *OUTLINE_POINTS))
    own, other = resampled(a.position, length), np.c_[resampled(b.position, length), np.ones(length)]
    headings = np.gradient(own, axis=0)
    # Trimming moves the centre, so the first match is by velocity.
    sweep = Sweep(
        standardised(resampled(a.velocity, length)), standardised(resampled(b.velocity, length)), skip=VELOCITY_PRICE
    )
    for close in STILL_CLOSE:
        i, j = sweep.path().T
        if min(np.ptp(i), np.ptp(j)) < length / 2:
            return np.inf, np.eye(3, 2)
        affine = np.linalg.lstsq(other[j], own[i])[0]
        moved = other @ affine
        (right, up), (along_x, along_y) = (own[i] - moved[j]).T, headings[i].T
        distance = float(np.abs(right * along_y - up * along_x).sum() / np.hypot(along_x, along_y).sum())
        if not IDENTICAL < distance < close * REPLAY:
            break
        sweep = Sweep(own, moved, skip=(PRICE_FACTOR * distance + LEAST_PRICE) ** 2)
    return distance, affine


def _off_the_line(points: Array, line: Array, affine: Array) -> float:
    """The mean distance of recorded points from another recording's line, by iterative closest points."""
    some = points[:: len(points) // MOST_POINTS + 1]
    some, dense = np.c_[some, np.ones(len(some))], resampled(line, (len(line) - 1) * (LINE_POINTS // len(line) + 1) + 1)
    tree, headings = KDTree(dense), np.gradient(dense, axis=0)
    normals = headings[:, ::-1] * [1, -1] / (np.hypot(*headings.T)[:, None] + 1e-12)
    for _ in range(FITS):
        distances, nearest = tree.query(some @ affine)
        across = (some[:, :, None] * normals[nearest, None]).reshape(len(some), -1)
        misses = ((dense[nearest] - some @ affine) * normals[nearest]).sum(1)
        affine = affine + np.linalg.lstsq(across, misses, rcond=1e-3)[0].reshape(3, 2)
    kept = np.linalg.svd(some[:, :2] @ affine[:2] - (some[:, :2] @ affine[:2]).mean(0), compute_uv=False)
    whole = np.linalg.svd(line - line.mean(0), compute_uv=False) * np.sqrt(len(some) / len(line))
    return float(distances.mean()) if (kept > whole / 2).all() else np.inf  # Shrunk, any points lie on any line.


def _is_copy(a: Trace, b: Trace, closest: float) -> bool:
    dense, sparse = (a, b) if len(a.points) >= len(b.points) else (b, a)
    distance, affine = _outline_fit(dense, sparse)
    if distance < closest:
        return True
    return distance < WORTH_A_LOOK and _off_the_line(sparse.points, dense.points, affine) < ON_THE_LINE


def is_replay(trace: Trace, reference: Trace) -> bool:
    """No hand draws the same line twice. Time is left out, so a copy played at another speed is caught too."""
    return _is_copy(trace, reference, REPLAY)


def is_identical(a: Trace, b: Trace) -> bool:
    return _is_copy(a, b, IDENTICAL)


def is_fragment(times: Array, timings: Array) -> bool:
    """Whether the signature is far briefer than any reference, or has nothing for the shape's start or end."""
    if times[-1] < BRIEF * timings[:, -1].min():
        return True
    part = max(1, round(PART * len(times)))
    ends = [(0, part), (-1 - part, -1)]
    return any(times[b] - times[a] < FLAT * (timings[:, b] - timings[:, a]).min() for a, b in ends)
