"""Two recordings whose clocks are to be linked. Times count in seconds from each one's first sample."""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.features.prepared import Prepared
from warpwise.features.prewhitened import Prewhitened
from warpwise.features.video import Views
from warpwise.timing.clocks.scan import Line
from warpwise.timing.judge.rivals import DISTINCT, STRIPE
from warpwise.timing.judge.verdict import Judgement, judged

CRYSTAL = 3e-4  # the most that two crystals' rates differ
FINER = 3  # times, from one level to the next
SHORTEST = 100  # samples of the shorter recording, at the coarsest level


class ToX(Protocol):
    """A rising map from times of y to times of x."""

    def __call__(self, times: Array, /) -> Array: ...


class Hint(NamedTuple):
    """What is known beforehand."""

    stated: Line | None = None  # by the devices' dates, or by the user
    within: float | None = None  # seconds from that line, on the user's word,
    at: float = 0.0  # at this time of y
    slopes: tuple[float, float] | None = (0.9, 1.1)  # between which the stated rates may be wrong
    wanders: bool = True  # whether the drift may change
    crystals: bool = True  # whether the rates are two crystals', and not a mere estimate
    price: float = 0.0  # nats of evidence, for a rate that was only guessed

    def room(self, time: float) -> tuple[float, float]:
        """The seconds by which a map that gives this time of x for `at` may move, earlier and later."""
        if self.stated is None or self.within is None:
            return -np.inf, np.inf
        off = float(self.stated(self.at)) - time
        return off - self.within, off + self.within


def dated_line(x: Recording, y: Recording) -> Line | None:
    """How two recordings lie by their own clocks, if both give the date or the time of day."""
    if not (x.clock and y.clock and x.step and y.step and x.clock.tells_the_time_with(y.clock)):
        return None
    late = y.clock.reads_ahead_of(x.clock)
    return None if late is None else Line(late, 1.0)


class Edges(NamedTuple):
    """Those of a channel that stood for it."""

    channel: str
    kind: Literal["rising", "falling", "rising and falling"]
    width: float | None  # seconds to the other kind, if that is steady, so that they would fit as well


class Pair(NamedTuple):
    x: Prepared
    y: Prepared
    x_step: float  # seconds between samples
    y_step: float
    events: tuple[Array, Array] | None = None  # the seconds of each one's, if both were drawn from lists
    edges: Edges | None = None
    rounding: float = 0.0  # the standard deviation of two events' difference, if both were only seen in frames
    views: Views = Views()  # of videos

    @property
    def durations(self) -> tuple[float, float]:
        return (len(self.x) - 1) * self.x_step, (len(self.y) - 1) * self.y_step

    @property
    def steps(self) -> list[float]:
        """The seconds between the samples of each level, from the coarsest to the slower recording's own."""
        finest = max(self.x_step, self.y_step)
        count = int(np.log(max(min(self.durations) / finest / SHORTEST, 1)) / np.log(FINER))
        return [finest * FINER**k for k in range(count, -1, -1)]

    def overlap(self, to_x: ToX) -> Array:
        """The first and the last time of y that a rising map puts within x."""
        times = np.linspace(0, self.durations[1], 1025)
        return np.interp([0, self.durations[0]], np.maximum.accumulate(to_x(times)), times)

    def x_at(self, times: Array, step: float, joins: Array | None = None) -> Prewhitened:
        return Prewhitened(self.x.at(times / self.x_step, step / self.x_step), joins)

    def y_at(self, times: Array, step: float, joins: Array | None = None) -> Prewhitened:
        return Prewhitened(self.y.at(times / self.y_step, step / self.y_step), joins)

    def x_whole(self, step: float) -> Prewhitened:
        return self.x_at(step * np.arange(int(self.durations[0] / step) + 1), step)

    def y_whole(self, step: float) -> Prewhitened:
        return self.y_at(step * np.arange(int(self.durations[1] / step) + 1), step)


class Level(NamedTuple):
    """Both recordings at one step, with x taken along a smooth map from y's times."""

    step: float
    x: Prewhitened
    y: Prewhitened
    origin: int  # the sample of y that x's first one meets
    base: ToX

    @classmethod
    def along(cls, pair: Pair, base: ToX, step: float, y: Prewhitened) -> "Level":
        ends = np.array([0, pair.durations[1]])
        slope, offset = np.polyfit(ends, base(ends), 1)
        first, last = Line(offset, slope).inverse()(np.array([0, pair.durations[0]])) / step
        samples = np.arange(np.ceil(first), last + 1e-6)
        return cls(step, pair.x_at(base(step * samples), step), y, int(samples[0]), base)

    @property
    def stripes(self) -> int:
        return max(round(len(self.y) / STRIPE), 1)

    def judged(self, lags: Array, hint: Hint) -> Judgement:
        """With each stripe of y so many samples beyond the smooth map."""
        lag = lags[int(np.clip(hint.at / self.step / STRIPE, 0, len(lags) - 1))]
        earlier, later = hint.room(float(self.base(np.array(hint.at))) + self.step * lag)
        if earlier > DISTINCT * self.step or later < -DISTINCT * self.step:
            return Judgement(-np.inf)
        bounds, ends = (earlier / self.step, later / self.step), np.array([0, self.step * len(self.y)])
        drift = max(abs(np.ptp(self.base(ends)) / ends[1] - 1) - CRYSTAL, 0)
        found = judged(self.x.at_any_phase, self.y.features, lags - self.origin, bounds, drift)
        return found._replace(evidence=found.evidence - hint.price)
