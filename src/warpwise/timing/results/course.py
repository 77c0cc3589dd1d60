"""The times of an alignment as a curve through the recordings' even steps, with its spread.

An hour of sound has more samples than their indices are worth holding, so those are made when asked for.
"""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from warpwise.alignment.paths import path_through
from warpwise.alignment.result import Course, Partners
from warpwise.core.memory import require_memory
from warpwise.core.types import Array
from warpwise.timing.warps.proposal import Timing

OUTLINED = 20_000  # samples of x, from which the usual spread is judged
PATH_BYTES, INDEX_BYTES = 64, 56  # at work, for each sample


class CurvedCourse(Course):
    def __init__(self, curve: Array, last: Array, open_ends: bool) -> None:
        """The curve is (2, points), rising, and goes on past the last samples of x and of y."""
        self.curve, self.last, self.open_ends = curve, last, open_ends
        self.box = np.array([np.zeros(2), last])  # the first and the last samples that it may match

    @abstractmethod
    def _std(self, side: int, samples: Array, index: Array) -> Array: ...

    def partners(self, side: int) -> Partners:
        count = int(self.last[side]) + 1
        require_memory(INDEX_BYTES * count, f"An index for each of {count:,} samples", "time_map does without them.")
        return self.at(side, np.arange(count))

    def at(self, side: int, samples: Array) -> Partners:
        index, last = np.interp(samples, self.curve[side], self.curve[1 - side]), self.last[1 - side]
        if self.open_ends:
            for times, (first, final) in zip((samples, index), self.box.T[[side, 1 - side]]):
                index[(times < first - 0.5) | (times > final + 0.5)] = np.nan
        else:
            index[[0, -1]] = 0, last
        return Partners(np.clip(index, 0, last), np.minimum(self._std(side, samples, index), last / 2))

    def spreads(self) -> Array:
        """Those of y's index, along the matched stretch."""
        first, final = self.ends[:, 0]
        samples = np.r_[0, np.unique(np.linspace(first, final, OUTLINED).round()), self.last[0]]
        std = self.at(0, samples).std
        assert std is not None
        return std[1:-1][np.isfinite(std[1:-1])]

    @cached_property
    def knots(self) -> Array:
        """From where the later series starts to where the earlier one stops."""
        along = self.curve.sum(0)
        first = max(float(np.interp(start, times, along)) for start, times in zip(self.box[0], self.curve))
        final = max(first, min(float(np.interp(end, times, along)) for end, times in zip(self.box[1], self.curve)))
        inside = np.r_[first, along[(along > first) & (along < final)], final]
        return np.clip([np.interp(inside, along, times) for times in self.curve], *self.box[:, :, None])

    @property
    def ends(self) -> Array:
        return np.rint(self.knots[:, [0, -1]].T).astype(np.int64)

    def path(self) -> Array:
        require_memory(PATH_BYTES * self.last.sum(), f"A path through {self.last.sum():,.0f} samples", "Use time_map.")
        return path_through(*self.knots)


class ClockCourse(CurvedCourse):
    """Two clocks run at nearly one speed, so a spread in one is that in the other, times their rates."""

    def __init__(self, curve: Array, x_std: Array, slope: float, last: Array) -> None:
        super().__init__(_carried_on(curve, last), last, True)
        self.x_std, self.slope = np.pad(x_std, 1, "edge"), slope

    def _std(self, side: int, samples: Array, index: Array) -> Array:
        return np.interp(samples, self.curve[side], self.x_std) / (1 if side else self.slope) + 0 * index


class WarpCourse(CurvedCourse):
    """Near a pause a warp's spread is lopsided, so it is read from the curves one deviation to each side."""

    def __init__(self, timing: Timing, last: Array) -> None:
        prior, steps, warp = timing
        curve, *self.sides = (_carried_on(prior.curve(warp.s, warp.d + k * warp.std, steps), last) for k in (0, -1, 1))
        super().__init__(curve, last, prior.open_ends)

    def _std(self, side: int, samples: Array, index: Array) -> Array:
        return np.max(
            [np.abs(np.interp(samples, curve[side], curve[1 - side]) - index) for curve in self.sides], axis=0
        )


class PassageCourse(CurvedCourse):
    """One passage of a course through spliced series, moved back to where the recordings have it."""

    def __init__(self, spliced: CurvedCourse, box: Array, shift: Array, last: Array) -> None:
        super().__init__(spliced.curve + shift[:, None], last, True)
        self.spliced, self.box, self.shift = spliced, box, shift

    def _std(self, side: int, samples: Array, index: Array) -> Array:
        return self.spliced._std(side, samples - self.shift[side], index - self.shift[1 - side])


class ScaledCourse(CurvedCourse):
    """A course that was found on other samples of the same spans, such as a video's sound in place of its frames."""

    def __init__(self, found: CurvedCourse, scales: Array) -> None:
        super().__init__(found.curve * scales[:, None], np.rint(found.last * scales), found.open_ends)
        self.found, self.scales, self.box = found, scales, found.box * scales

    def _std(self, side: int, samples: Array, index: Array) -> Array:
        own, other = self.scales[[side, 1 - side]]
        return other * self.found._std(side, samples / own, index / other)


def _carried_on(points: Array, last: Array) -> Array:
    """Far past both ends, at its mean slope."""
    across = points[:, -1] - points[:, 0] + 1e-9
    onwards = across * 2 * (last / across).max()
    return np.c_[points[:, 0] - onwards, points, points[:, -1] + onwards]
