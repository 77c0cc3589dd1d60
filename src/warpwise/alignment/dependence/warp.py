"""Warps as offsets over mean time, and what is believed about them before any data is seen.

A warp pairs x at s + d(s) with y at s - d(s). Swapping the series only changes the sign of d, and a pause in
either is a slope of 1 or -1.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from warpwise.series import Array

USUAL_SLOPE = 0.17  # The prior's standard deviation of d'(s): relative speeds of about 0.7 to 1.4.


class Warp(NamedTuple):
    s: Array
    d: Array
    std: Array  # of d

    @classmethod
    def through(cls, i: Array, j: Array, std: float = 0.0) -> "Warp":
        return cls((i + j) / 2, (i - j) / 2, np.full(len(i), std))

    def at(self, s: Array) -> Array:
        return np.interp(s, self.s, self.d)

    def std_at(self, s: Array) -> Array:
        return np.interp(s, self.s, self.std)

    def roughness(self) -> float:
        """The prior's cost, in nats, of the changes of speed between 32 equal parts."""
        s = np.linspace(self.s[0], self.s[-1], 33)
        turns = np.diff(self.at(s), 2) / (s[1] - s[0])
        return float(2.5 * np.log1p((turns / 0.07) ** 2 / 4).sum())

    def apart(self, other: "Warp") -> float:
        """The root mean square of the difference in offsets."""
        return float(np.sqrt(np.mean(np.square(self.d - other.at(self.s)))))


@dataclass(frozen=True)
class Frame:
    """The lengths of the two working series, and what the user says of the warp."""

    n: int
    m: int
    anchors: Array = field(default_factory=lambda: np.empty((0, 2)))
    open_ends: bool = False
    rigid: bool = False

    @cached_property
    def pins(self) -> Array:
        """The pairs (i, j) that every warp passes through."""
        return self.anchors if self.open_ends else np.r_[[(0, 0)], self.anchors, [(self.n - 1, self.m - 1)]]

    @cached_property
    def pinned(self) -> Warp:
        return Warp.through(*self.pins.T)

    @property
    def anchors_show_rate(self) -> bool:
        """Anchors close together say little of the overall speed: each may be a sample off."""
        return len(self.anchors) > 1 and bool((np.ptp(self.anchors, axis=0) / (self.n, self.m)).max() > 0.2)

    @cached_property
    def _through_pins(self) -> PchipInterpolator:
        return PchipInterpolator(self.pinned.s, self.pins)

    def base(self, s: Array) -> Array:
        """The prior's mean offset: the uniform stretch, bent smoothly through any anchors."""
        if len(self.pins) < 2:
            return np.full(len(s), self.pinned.d[0] if len(self.pins) else (self.n - self.m) / 4)
        i, j = self._through_pins(np.clip(s, self.pinned.s[0], self.pinned.s[-1])).T
        return (i - j) / 2

    def span(self, warp: Warp) -> tuple[float, float]:
        """The mean times between which both series have samples."""
        if not self.open_ends:
            return 0.0, (self.n + self.m) / 2 - 1
        s = np.r_[warp.s[0] - self.n - self.m, warp.s, warp.s[-1] + self.n + self.m]
        i, j = np.maximum.accumulate([s + warp.at(s), s - warp.at(s)], axis=1)
        first = max(np.interp(0, i, s), np.interp(0, j, s))
        return float(first), float(max(first, min(np.interp(self.n - 1, i, s), np.interp(self.m - 1, j, s))))

    def bent(self, warp: Warp) -> Warp:
        """The nearest warp that the frame allows."""
        if self.rigid:
            return self._straightened(warp)
        if not len(self.pins):
            return warp
        # Each pin's miss is made up nearby, and the rest of the warp is left where the data put it.
        misses = self.pinned.d - warp.at(self.pinned.s)
        gaps, reach = np.r_[np.inf, np.diff(self.pinned.s), np.inf], 4 * np.abs(misses) + 1
        before, after = self.pinned.s - np.minimum(reach, gaps[:-1]), self.pinned.s + np.minimum(reach, gaps[1:])
        s = np.unique(np.r_[warp.s, before, self.pinned.s, after])
        s = s if self.open_ends else s[(s >= 0) & (s <= self.pinned.s[-1])]
        d = warp.at(s)
        for miss, *corners in zip(misses, before, self.pinned.s, after):
            d += np.interp(s, corners, [0, miss, 0])
        # No slope is steeper than a pause, so each pin confines the warp to a cone.
        for side in (-1, 0):
            pin = np.clip(np.searchsorted(self.pinned.s, s) + side, 0, len(self.pins) - 1)
            room = np.abs(s - self.pinned.s[pin])
            d = np.clip(d, self.pinned.d[pin] - room, self.pinned.d[pin] + room)
        return Warp(s, d, warp.std_at(s))

    def _straightened(self, warp: Warp) -> Warp:
        first, last = self.span(warp)
        s = np.linspace(max(first, warp.s[0]), max(min(last, warp.s[-1]), max(first, warp.s[0]) + 1), 100)
        slope = np.median((warp.at(s[50:]) - warp.at(s[:50])) / (s[50:] - s[:50]))
        points = self.pinned if len(self.pins) else Warp(s, warp.at(s), s)
        if self.anchors_show_rate:
            slope = np.polyfit(points.s, points.d, 1)[0]
        slope, ends = np.clip(slope, -0.95, 0.95), np.array([0, (self.n + self.m) / 2])
        offset = (np.mean if len(self.pins) else np.median)(points.d - slope * points.s)
        return Warp(ends, offset + slope * ends, np.full(2, warp.std.max()))

    def prior(self) -> Warp:
        """The warp to give when the data says nothing."""
        warp = self._free_prior()
        return self._straightened(warp) if self.rigid else warp

    def _free_prior(self) -> Warp:
        s = np.union1d(np.linspace(0, (self.n + self.m) / 2 - 1, 200), self.pinned.s)
        if not len(self.pins):
            return Warp(s, self.base(s), np.full(len(s), (self.n + self.m) / 4 / np.sqrt(3)))
        pins = np.r_[-1e18, self.pinned.s, 1e18]
        after = np.searchsorted(pins, s, "right")
        memory = min(self.n, self.m) / 6
        left, right = drift_variance(s - pins[after - 1], memory), drift_variance(pins[after] - s, memory)
        return Warp(s, self.base(s), np.sqrt(left * right / (left + right)))


def drift_variance(time: Array, memory: float) -> Array:
    """The prior variance of the change in offset over some time, for slopes that persist for `memory` samples."""
    return 2 * USUAL_SLOPE**2 * memory**2 * (time / memory + np.expm1(-time / memory))


def offset_at_start(s: Array, d: Array, noise: Array, memory: float) -> float:
    """Where noisy offsets d at times s point to at time 0, by kriging under the prior."""
    drift = drift_variance(s, memory)
    covariance = (drift + drift[:, None] - drift_variance(np.abs(s - s[:, None]), memory)) / 2 + np.diag(noise**2)
    weights = np.linalg.solve(covariance, np.ones(len(s)))
    return float(weights @ d / weights.sum())
