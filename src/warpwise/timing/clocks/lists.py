"""Any two devices as pairs for the clock search, of which either may be a list of events."""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from warpwise.core.events import Events
from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.core.video import BLINKING
from warpwise.features.events import BETWEEN, drawing_step, drawn, edges, is_rhythm
from warpwise.features.prepared import Prepared
from warpwise.features.video import Views
from warpwise.timing.clocks.pair import Edges, Pair

FEWEST_EVENTS = 8
MOST_STEPS = 1 << 22  # of a list that is drawn beside a signal
MOST_CHANNELS = 64  # that are searched for pulses
IDLES_HIGH = 0.8  # the share of the time, from which pulses are taken to be the low stretches
STEADY_WIDTH = 2.5  # samples, by which the widths of like pulses differ
DENSER = 1.15  # times, beyond what a few spurious events would make it
HALF_LIT = 0.3  # the share of frames during which a lamp may switch
Device = tuple[Recording, Prepared]


def pairs_of(x: Device, y: Device, views: Views) -> Iterator[Pair]:
    """The likeliest first. Pulses meet a list by their edges, as lamps do each other, and only then as signals."""
    lists = [own.elapsed if isinstance(own, Events) else None for own, _ in (x, y)]
    if all(own is None for own in lists):
        if views == (BLINKING, BLINKING):
            rounding = float(np.hypot(x[0].step or 0, y[0].step or 0) / np.sqrt(12))
            for both in product(_switches(x[0]), _switches(y[0])):
                yield _of_lists(*both, x[1])._replace(rounding=rounding)
        yield Pair(x[1], y[1], x[0].step or 1.0, y[0].step or 1.0, views=views)
    elif any(own is not None and len(np.unique(own[: 100 * FEWEST_EVENTS])) < FEWEST_EVENTS for own in lists):
        return
    elif lists[0] is not None and lists[1] is not None:
        yield _of_lists(lists[0], lists[1], x[1])
    else:
        turned = lists[0] is not None
        (recording, signal), elapsed = (y, lists[0]) if turned else (x, lists[1])
        assert recording.step and elapsed is not None
        channels = _pulses(recording, views.y if turned else views.x, elapsed)
        for pulses, which in chain(*zip(*channels)):
            pair = _of_lists(elapsed, pulses, signal) if turned else _of_lists(pulses, elapsed, signal)
            yield pair._replace(edges=which)
        if len(channels) == len(recording.names):
            return
        step = max(min(recording.step, drawing_step(elapsed)), elapsed[-1] / MOST_STEPS)
        for rhythm in dict.fromkeys([is_rhythm(elapsed), False]):
            marks = drawn(elapsed, step, signal.runner, rhythm)
            yield Pair(marks, signal, step, recording.step) if turned else Pair(signal, marks, recording.step, step)


def _of_lists(x: Array, y: Array, like: Prepared) -> Pair:
    step, rhythm = max(drawing_step(x), drawing_step(y)), is_rhythm(x) and is_rhythm(y)
    return Pair(drawn(x, step, like.runner, rhythm), drawn(y, step, like.runner, rhythm), step, step, (x, y))


def _edges(recording: Recording, view: str) -> Iterator[tuple[str, Array, Array]]:
    """Each channel of pulses, with the seconds at which it rises and falls."""
    step, between = recording.step or 1, HALF_LIT if view == BLINKING else BETWEEN
    channels = zip(recording.names[:MOST_CHANNELS], np.asarray(recording.values).T, recording.missing.T)
    for name, channel, missing in channels:
        if (found := edges(channel, missing, between)) and min(map(len, found)) >= FEWEST_EVENTS:
            yield name, step * found[0], step * found[1]


def _switches(recording: Recording) -> list[Array]:
    return [np.union1d(rises, falls) for _, rises, falls in _edges(recording, BLINKING)]


def _pulses(recording: Recording, view: str, listed: Array) -> list[list[tuple[Array, Edges]]]:
    """For each channel of pulses, in seconds: the edges at which they begin, all edges, and those at which they end.

    All edges come first if the list is denser than the pulses.
    """
    choices, step = [], recording.step or 1
    for name, rises, falls in _edges(recording, view):
        high, low = _widths(rises, falls), _widths(falls, rises)
        idles_high = high.mean() > IDLES_HIGH * (high.mean() + low.mean())
        widths = low if idles_high else high
        width = float(np.median(widths)) if np.ptp(np.percentile(widths, [10, 90])) < STEADY_WIDTH * step else None
        kinds = [(rises, Edges(name, "rising", width)), (falls, Edges(name, "falling", width))]
        begin, end = kinds[::-1] if idles_high else kinds
        both = np.union1d(rises, falls), Edges(name, "rising and falling", None)
        dense = len(listed) / listed[-1] > DENSER * len(rises) / np.ptp(rises)
        choices.append([both, begin, end] if dense else [begin, both, end])
    return choices


def _widths(starts: Array, stops: Array) -> Array:
    starts = starts[starts < stops[-1]]
    return stops[np.searchsorted(stops, starts)] - starts
