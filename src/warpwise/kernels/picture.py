"""How nearly each pixel of some frames keeps to two levels."""

import numpy as np

from warpwise.kernels.jit import Array, kernel


@kernel
def two_levels(frames: Array, borders: Array) -> Array:
    """Of (frames, pixels), split at each pixel's border: the frames above, the switches, and the sums and the sums of
    squares above it and of all."""
    sums = np.zeros((6, frames.shape[1]), np.int32)
    above, switches, high, high_squares, total, squares = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
    for k in range(len(frames)):
        frame, before = frames[k], frames[max(k - 1, 0)]
        for p in range(len(frame)):
            value, on = np.int32(frame[p]), np.int32(frame[p] > borders[p])
            above[p] += on
            switches[p] += on ^ np.int32(before[p] > borders[p])
            high[p] += on * value
            high_squares[p] += on * value * value
            total[p] += value
            squares[p] += value * value
    return sums
