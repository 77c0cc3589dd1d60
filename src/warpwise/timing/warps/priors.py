"""What is believed about the warp before any data is seen: shared ends, or open ones."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from scipy.interpolate import PchipInterpolator

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.timing.warps.warp import PARTS, SLOPES_IN_A_RECORDING, USUAL_SLOPE, Warp, drift_variance

LEAST_OVERLAP = 1 / 5  # Of the shorter series. Any two series match over a short enough stretch.
OVERLAP_NATS = 16  # what a warp with no overlap at all would pay
ANCHORS_APART = 0.2  # Of a series. Anchors any closer say little of the overall speed, since each may be a sample off.
DISTINCT_RATES = 0.3  # The log of a ratio. A search from one rate reaches any that is nearer.
MEAN_POINTS = 200  # at which the prior's mean is given
ENDLESS = 1e18  # samples
JUST = 1e-6  # Samples. It keeps a curve strictly on one side of an anchor.


@dataclass(frozen=True)
class Prior(ABC):
    """A prior over warps between series of n and m samples, which pass through the user's anchors."""

    n: int
    m: int
    anchors: Array = field(default_factory=lambda: np.empty((0, 2)))

    open_ends: ClassVar[bool]

    # Geometry

    @property
    @abstractmethod
    def pins(self) -> Array:
        """The pairs (i, j) that every warp passes through."""

    @abstractmethod
    def span(self, warp: Warp) -> tuple[float, float]:
        """The mean times between which both series have samples."""

    @cached_property
    def pinned(self) -> Warp:
        return Warp.through(*self.pins.T)

    @cached_property
    def _through_pins(self) -> PchipInterpolator:
        return PchipInterpolator(self.pinned.s, self.pins)

    def base(self, s: Array) -> Array:
        """The mean offset: the uniform stretch, bent smoothly through any anchors."""
        if len(self.pins) < 2:
            return np.full(len(s), self.pinned.d[0] if len(self.pins) else (self.n - self.m) / 4)
        i, j = self._through_pins(np.clip(s, self.pinned.s[0], self.pinned.s[-1])).T
        return (i - j) / 2

    def mean(self) -> Warp:
        """The warp to give when the data says nothing."""
        s = np.union1d(np.linspace(0, (self.n + self.m) / 2 - 1, MEAN_POINTS), self.pinned.s)
        if not len(self.pins):  # The offset is uniform.
            return Warp(s, self.base(s), np.full(len(s), (self.n + self.m) / 4 / np.sqrt(3)))
        pins = np.r_[-ENDLESS, self.pinned.s, ENDLESS]
        after = np.searchsorted(pins, s, "right")
        memory = min(self.n, self.m) / SLOPES_IN_A_RECORDING
        left, right = drift_variance(s - pins[after - 1], memory), drift_variance(pins[after] - s, memory)
        return Warp(s, self.base(s), np.sqrt(left * right / (left + right)))

    def nearest(self, warp: Warp) -> Warp:
        """An allowed warp of the same shape. A miss at a pin is made up evenly towards the next."""
        if not len(self.pins):
            return warp
        misses = self.pinned.d - warp.at(self.pinned.s)
        s = np.union1d(warp.s, self.pinned.s)
        return self.confined(Warp(s, warp.at(s) + np.interp(s, self.pinned.s, misses), warp.std_at(s)))

    def confined(self, warp: Warp) -> Warp:
        """Changed only where it must be. No slope is steeper than a pause, so each pin confines it to a cone."""
        if not len(self.pins):
            return warp
        s = self._within_ends(np.union1d(warp.s, self.pinned.s))
        d = warp.at(s)
        for side in (-1, 0):
            pin = np.clip(np.searchsorted(self.pinned.s, s) + side, 0, len(self.pins) - 1)
            room = np.abs(s - self.pinned.s[pin])
            d = np.clip(d, self.pinned.d[pin] - room, self.pinned.d[pin] + room)
        return Warp(s, d, warp.std_at(s))

    def _within_ends(self, s: Array) -> Array:
        return s

    # Working clocks

    @abstractmethod
    def likely_rates(self, given: float | None, by_time_scale: float) -> list[float]:
        """The samples of y for each of x that are worth a search."""

    @property
    def stretch(self) -> float:
        return (self.m - 1) / (self.n - 1)

    @property
    def anchors_show_rate(self) -> bool:
        return len(self.anchors) > 1 and bool((np.ptp(self.anchors, axis=0) / (self.n, self.m)).max() > ANCHORS_APART)

    def on(self, n: int, m: int) -> Self:
        """The same prior on working clocks of these lengths."""
        return replace(self, n=n, m=m, anchors=self.anchors * [(n - 1) / (self.n - 1), (m - 1) / (self.m - 1)])

    # The beam

    @abstractmethod
    def starting_places(self, places: Array) -> Array:
        """Those of the beam's first places from which a warp may start."""

    @abstractmethod
    def past_the_end(self, places: Array, end: float, segment: float) -> Array:
        """Which of the beam's warps have left the target series."""

    @abstractmethod
    def may_stop(self, share: float) -> bool:
        """Whether a warp that leaves the target after this share of the shorter series is whole."""

    # The lattice

    @abstractmethod
    def knots(self, warp: Warp, spacing: float) -> Array:
        """The mean times at which a warp near this one may turn."""

    def held(self, knots: Array) -> Array:
        """The knots at which the warp cannot move."""
        return np.searchsorted(knots, self.pinned.s - 1e-9)

    def log_prior_of_overlap(self, share: Array | float) -> Array | float:
        """For a warp that matches this share of the shorter series. People mostly align what mostly overlaps."""
        return 0.0 if len(self.pins) else -OVERLAP_NATS * (1 - np.minimum(share, 1)) ** 2

    def overlap(self, warp: Warp) -> float:
        """The share of the shorter series that a warp matches."""
        s = np.array(self.span(warp))
        return float(max(np.ptp(s + warp.at(s)) / (self.n - 1), np.ptp(s - warp.at(s)) / (self.m - 1)))

    def meets_the_corners(self, warp: Warp, slack: float) -> bool:
        """Whether both series start and stop together under a warp, as far as its spread and some slack can tell."""
        s, corners = np.array([0, (self.n + self.m) / 2 - 1]), np.array([0, (self.n - self.m) / 2])
        return bool((np.abs(warp.at(s) - corners) <= np.minimum(2 * warp.std_at(s), 2 * slack) + slack).all())

    def log_normaliser(self, spacing: float, step: float, spread: float) -> float:
        """What the lattice's warps weigh with no data. The pins are given, so meeting them must cost nothing."""
        if not len(self.pins):
            return float(np.log((self.n + self.m) / 2 / step))
        memory = min(2 * spacing * (USUAL_SLOPE / spread) ** 2, 1e3 * self.n)  # More would round to nothing.
        variances = 2 * drift_variance(np.diff(self.pinned.s), memory)  # Student's tails double the variance.
        return float(np.minimum(np.log(step / np.sqrt(2 * np.pi * variances)), 0).sum())

    # The answer

    def drawn_at(self, s: Array) -> Array:
        """The mean times at which to give a warp whose knots are s: enough to draw it smoothly."""
        return np.union1d(np.linspace(s[0], s[-1], 4 * len(s) + 1), self.pinned.s)

    def freedom(self, s: Array, scale: float) -> Array:
        """How much of a relation's own shift reaches each time: none at a pin, and all of it a time scale away."""
        pins = np.r_[-np.inf, self.pinned.s, np.inf]
        after = np.searchsorted(pins, s, "right")
        return np.minimum(np.minimum(s - pins[after - 1], pins[after] - s) / scale, 1)

    def curve(self, s: Array, d: Array, steps: Array) -> Array:
        """(2, points): a warp as a rising curve of the user's indices, which passes no anchor."""
        bounds = np.r_[[[-np.inf] * 2], self.pins, [[np.inf] * 2]].T
        low = bounds[:, np.searchsorted(self.pinned.s, s, "right")]
        high = bounds[:, np.searchsorted(self.pinned.s, s) + 1]
        points = np.where(low == high, low, np.clip([s + d, s - d], low + JUST, high - JUST))
        return np.maximum.accumulate(points, axis=1) * steps[:, None]


@dataclass(frozen=True)
class SharedEnds(Prior):
    """Both series start together and stop together, and the speed wanders in between."""

    insisted: bool = True  # Only on the user's word is an offset at both ends a delay, and not a late start.
    open_ends = False

    @cached_property
    def pins(self) -> Array:
        return np.r_[[(0, 0)], self.anchors, [(self.n - 1, self.m - 1)]]

    def span(self, warp: Warp) -> tuple[float, float]:
        return 0.0, (self.n + self.m) / 2 - 1

    def checked(self) -> Self:
        """This prior, with the anchors that it needs, or an error if they contradict it."""
        at_start, at_end = self.anchors == 0, self.anchors == (self.n - 1, self.m - 1)
        corners = at_start.all(1) | at_end.all(1)
        for i, j in self.anchors[(at_start | at_end).any(1) & ~corners]:
            raise WarpwiseError(
                f"The anchor ({i:g}, {j:g}) says that the series do not start and end together. Open the ends."
            )
        return replace(self, anchors=self.anchors[~corners])

    def _within_ends(self, s: Array) -> Array:
        return s[(s >= 0) & (s <= self.pinned.s[-1])]

    def likely_rates(self, given: float | None, by_time_scale: float) -> list[float]:
        return [self.stretch]

    def starting_places(self, places: Array) -> Array:
        return places[:1]

    def past_the_end(self, places: Array, end: float, segment: float) -> Array:
        return places > end + segment / 2

    def may_stop(self, share: float) -> bool:
        return False

    def knots(self, warp: Warp, spacing: float) -> Array:
        return _evenly_between(self.pinned.s, spacing)

    def curve(self, s: Array, d: Array, steps: Array) -> Array:
        last = np.rint(steps * [self.n - 1, self.m - 1])[:, None]
        return np.c_[np.zeros(2), np.clip(super().curve(s, d, steps), 0, last)[:, 1:-1], last]


class OpenEnds(Prior):
    """Either series may start late or stop early, and the speed wanders."""

    open_ends = True

    @property
    def pins(self) -> Array:
        return self.anchors

    def span(self, warp: Warp) -> tuple[float, float]:
        s = np.r_[warp.s[0] - self.n - self.m, warp.s, warp.s[-1] + self.n + self.m]
        i, j = np.maximum.accumulate([s + warp.at(s), s - warp.at(s)], axis=1)
        first = max(np.interp(0, i, s), np.interp(0, j, s))
        return float(first), float(max(first, min(np.interp(self.n - 1, i, s), np.interp(self.m - 1, j, s))))

    def likely_rates(self, given: float | None, by_time_scale: float) -> list[float]:
        """Without both ends to go by, the series may share a sampling rate, a duration or a time scale."""
        if self.anchors_show_rate:
            across_x, across_y = np.ptp(self.anchors, axis=0)
            return [float(across_y / across_x)]
        rates = [given or self.stretch]
        for rate in (self.stretch,) if given else (1.0, by_time_scale):
            if all(abs(np.log(rate / other)) > DISTINCT_RATES for other in rates):
                rates.append(rate)
        return rates

    def starting_places(self, places: Array) -> Array:
        return places

    def past_the_end(self, places: Array, end: float, segment: float) -> Array:
        return places > end

    def may_stop(self, share: float) -> bool:
        return share > LEAST_OVERLAP

    def knots(self, warp: Warp, spacing: float) -> Array:
        return _evenly_between(np.unique(np.r_[self._widened_span(warp, spacing), self.pinned.s]), spacing)

    def _widened_span(self, warp: Warp, spacing: float) -> Array:
        """The span with a margin, so that the overlap can grow."""
        first, last = self.span(warp)
        margin = min(spacing / 2, (last - first) / PARTS) + 1
        return np.array([first - margin, last + margin])


def _evenly_between(borders: Array, spacing: float) -> Array:
    pieces = [np.linspace(a, b, max(1, round((b - a) / spacing)) + 1)[1:] for a, b in pairwise(borders)]
    return np.concatenate([borders[:1], *pieces])
