"""Events drawn as a signal, for the clock search; and a signal of two levels as events."""

import numpy as np
from scipy.ndimage import median_filter

from warpwise.core.events import SAMPLED, short_interval
from warpwise.core.parallel import Runner
from warpwise.core.signals import smoothed
from warpwise.core.types import Array
from warpwise.features.prepared import Prepared

STEPS_IN_AN_INTERVAL = 8
MOST_STEPS = 1 << 17  # of a list beside another. Their events are matched one by one after that.
WIDTH = 0.7  # steps, of the mark of one event
NEIGHBOURS, ODD = 9, 0.3  # An interval is odd if it differs by this share from the median of so many.
RHYTHMIC = 0.6  # the share of a rhythm's intervals that are not odd
PERIODIC, MOSTLY = (
    0.01,
    0.9,
)  # A steady train is within the first share of whole periods, in the second share of its steps.
ON_A_LEVEL, BETWEEN = 0.2, 0.02  # of the height, and the share of samples that may lie further from both levels
WILD = 5  # samples at each extreme, that may be faults


def drawing_step(elapsed: Array) -> float:
    """The seconds between samples at which a list shows its detail."""
    return float(max(short_interval(elapsed) / STEPS_IN_AN_INTERVAL, elapsed[-1] / MOST_STEPS))


def drawn(elapsed: Array, step: float, runner: Runner, rhythm: bool) -> Prepared:
    """A mark for each event. With `rhythm`, also the interval, which tells one beat of a rhythm from the others."""
    length, places = int(np.ceil(elapsed[-1] / step)) + 2, elapsed / step
    before = places.astype(np.int64)
    later = places - before
    marks = np.bincount(before, 1 - later, length) + np.bincount(before + 1, later, length)
    channels = [smoothed(marks, WIDTH)]
    if rhythm:
        intervals = np.diff(elapsed)
        usual = median_filter(intervals, NEIGHBOURS, mode="mirror")
        even = np.abs(intervals - usual) <= ODD * usual  # The others lost an event, or gained one.
        channels.append(np.interp(np.arange(length), (places[1:] + places[:-1])[even] / 2, intervals[even]))
    values = np.column_stack(channels)
    return Prepared(values, np.zeros(values.shape, bool), runner)


def is_rhythm(elapsed: Array) -> bool:
    """Whether most intervals are about as long as their neighbours."""
    intervals = np.diff(elapsed[:SAMPLED])
    usual = median_filter(intervals, NEIGHBOURS, mode="mirror")
    return bool(np.mean(np.abs(intervals - usual) <= ODD * usual) > RHYTHMIC)


def is_periodic(times: Array) -> bool:
    """Whether nearly all intervals are whole numbers of one period."""
    periods = np.diff(times[:SAMPLED]) / short_interval(times)
    return bool(np.mean(np.abs(periods - np.rint(periods).clip(1)) < PERIODIC * periods) > MOSTLY)


def edges(channel: Array, missing: Array, between: float = BETWEEN) -> tuple[Array, Array] | None:
    """In samples, where a channel of two levels rises and where it falls. None if too much of it lies `between`."""
    rows = np.flatnonzero(~missing) if missing.any() else None
    seen = channel if rows is None else channel[rows]
    if len(seen) < 4 * WILD:
        return None
    least, most = np.partition(seen, [WILD, -1 - WILD])[[WILD, -1 - WILD]]
    if (middle := (least + most) / 2) == least:
        return None
    some, high = seen[:: len(seen) // SAMPLED + 1], seen > middle
    levels = np.median(seen[~high][:SAMPLED]), np.median(seen[high][:SAMPLED])
    height = levels[1] - levels[0]
    if np.mean(np.minimum(np.abs(some - levels[0]), np.abs(some - levels[1])) > ON_A_LEVEL * height) > between:
        return None
    before = np.flatnonzero(high[1:] != high[:-1])
    before = before if rows is None else before[np.diff(rows)[before] == 1]
    share = np.clip((np.mean(levels) - seen[before]) / (seen[before + 1] - seen[before]), 0, 1)
    times = (before if rows is None else rows[before]) + share
    return times[~high[before]], times[high[before]]
