"""Stamps that jitter about a steady rate, as a network's do: straightened, but not across a dropout."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from warpwise.core.arrays import runs
from warpwise.core.types import Array

WINDOW, FEWEST = 1.0, 10  # seconds and samples, within which some stamp comes on time
FEWEST_WINDOWS = 8  # in a short stream, so that those around a break are not most of them
LEAST_BREAK, DEVIATIONS = 0.75, 10  # steps, and median deviations of the least lateness from one window to the next


def dejittered(stamps: Array, rate: float) -> tuple[Array, int]:
    """Rising times, and how often the stamps stepped back for good. There the times carry on.

    A stamp may be late, but the least lateness in a window stays level until samples are lost.
    """
    window = max(min(round(WINDOW * rate), len(stamps) // FEWEST_WINDOWS), FEWEST) | 1
    lateness = stamps - np.arange(len(stamps)) / rate
    before = minimum_filter1d(lateness, window, origin=window // 2, mode="nearest")[:-1]
    after = minimum_filter1d(lateness, window, origin=-(window // 2), mode="nearest")[1:]
    changes, leaps = after - before - np.median(after - before), np.diff(lateness)
    least = max(LEAST_BREAK / rate, DEVIATIONS * np.median(np.abs(changes)))
    plain = least + 2 * np.median(maximum_filter1d(lateness, window) - minimum_filter1d(lateness, window))

    resets = np.flatnonzero((leaps < -plain) & (changes < -plain))
    dropouts = np.flatnonzero((leaps > plain) & (changes > least)).tolist()
    for start, stop in runs(changes > least):  # A dropout that is no longer than the jitter is where the level rises.
        row = start + int(np.argmax(np.diff(changes[max(start - 1, 0) : stop], prepend=[0] * int(start == 0))))
        dropouts += [row] * bool(window <= row < len(stamps) - window)  # A window at an end is too short to tell.
    borders = np.unique(np.r_[-1, resets, dropouts, len(stamps) - 1]).astype(int) + 1
    times = np.concatenate([_straight(stamps[a:b], window, plain) for a, b in pairwise(borders)])
    for reset in resets:
        times[reset + 1 :] += times[reset] + 1 / rate - times[reset + 1]
    return np.maximum.accumulate(times), len(resets)


def _straight(stamps: Array, window: int, slack: float) -> Array:
    """Their line, unless they leave it for longer than jitter does, as those of a camera whose rate varies do."""
    rows = np.arange(len(stamps)) - (len(stamps) - 1) / 2
    line = stamps.mean() + rows * (rows @ (stamps - stamps.mean())) / max(rows @ rows, 1e-9)
    return line if np.abs(uniform_filter1d(stamps - line, window)).max() <= slack else stamps
