"""Devices that are related for only a few moments, as when they are shaken together at the start and at the end.

A lone moment cannot pay for the drift that leads to it, and the devices may be held another way each time. So each is
placed under a relation of its own, at any lag that a crystal's drift could reach.
"""

import numpy as np

from warpwise.clocks.correlator import Correlator
from warpwise.clocks.fit import canonical, information
from warpwise.clocks.search import CRYSTAL
from warpwise.core.arrays import sample_at
from warpwise.core.types import Array

MOST_MOMENTS = 12
MARGIN = 16  # lags beyond those in reach, which show what a wrong one fits like
STANDS_OUT = 2.5  # times the information at the usual lag


def moments_among(own: Correlator, blocks: Array, lag: int) -> dict[int, int]:
    """The lag of each block that shows a relation. The first block is the surest, and lies near `lag`."""
    first, slope = blocks[0], own.line.slope
    rate_error = abs(1 - 1 / slope)  # Lags count from the line, whose slope so few moments hardly fix.
    found = {}
    for block in blocks.tolist():
        reach = int((CRYSTAL + min(rate_error, CRYSTAL)) * abs(block - first) * own.size) + 2
        lags = lag + np.arange(-reach - MARGIN, reach + MARGIN + 1)
        shared = _information_at(own, block, lags)
        best = MARGIN + int(shared[MARGIN:-MARGIN].argmax())
        if shared[best] == shared.max() and shared[best] > STANDS_OUT * np.median(shared):
            found[block] = int(lags[best])
    return found


def _information_at(own: Correlator, block: int, lags: Array) -> Array:
    b = own.y.features[own.starts[block] :][: own.size]
    a = sample_at(own.x.features, own.line(own.starts[block] + np.arange(lags[0], lags[-1] + len(b))))
    windows = (a[k : k + len(b)] for k in range(len(lags)))
    return np.array([information(canonical(part - part.mean(0), b - b.mean(0)).correlations) for part in windows])
