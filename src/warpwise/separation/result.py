"""What `separate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.alignment.soft import Expectations, expectations
from warpwise.errors import WarpwiseError
from warpwise.series import Array, SeriesLike, as_series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ODD = 3.5  # robust standard deviations above the median


class Projection(NamedTuple):
    """One series against a neutral shape."""

    timing: Array  # the index in the series of each sample of the shape
    timing_std: Array
    values: Array  # the series on the shape's clock
    shape_distance: float
    time_distance: float


def slope_and_area(timing: Array) -> Array:
    """The two numbers that the paper's time distance compares: the slope of a fitted line, and the area below."""
    steps = np.arange(len(timing)) - (len(timing) - 1) / 2
    return np.array([steps @ timing / (steps @ steps), timing.sum()])


def time_distance(timing: Array, usual: Array) -> float:
    """Marteau's equation 12, where `usual` is the mean slope and area of the training series."""
    return float(np.abs(slope_and_area(timing) / usual - 1).prod())


@dataclass(frozen=True, eq=False, repr=False)
class Separation:
    """A neutral shape, and how each series runs against it.

    Attributes:
        series: The series that were given.
        shape: (n, channels), where n is their mean length.
        nu: The stiffness that was used, for channels divided by `scales`.
        scales: What each channel was divided by: 1 unless they were standardised.
        inertia: Minus the summed log kernel of the shape and the series, at the start and after each round.
        converged: Whether the inertia stopped falling before the rounds ran out.
    """

    series: list[Array]
    shape: Array
    _found: list[Expectations]
    nu: float
    band: int | None
    scales: Array
    inertia: Array
    converged: bool
    columns: tuple[str, ...] = ()

    @cached_property
    def timings(self) -> Array:
        """(series, n): the index in each series of each sample of the shape."""
        return np.array([e.times for e in self._found])

    @cached_property
    def timings_std(self) -> Array:
        """(series, n): the standard deviation of each of `timings`."""
        return np.array([e.time_std for e in self._found])

    @cached_property
    def aligned(self) -> Array:
        """(series, n, channels): every series on the shape's clock, as the values that its samples expect."""
        return np.array([e.values for e in self._found]) * self.scales

    @cached_property
    def shape_std(self) -> Array:
        """(n, channels): the standard deviation of the aligned series at each sample."""
        return self.aligned.std(0, ddof=min(len(self.series) - 1, 1))

    @cached_property
    def shape_distances(self) -> Array:
        """Each series' shape distance. See `project`."""
        return np.array([self._projection(e).shape_distance for e in self._found])

    @cached_property
    def time_distances(self) -> Array:
        """Each series' time distance. See `project`."""
        return np.array([time_distance(timing, self._usual) for timing in self.timings])

    @cached_property
    def odd_in_shape(self) -> list[int]:
        """The series whose shape stands out from the others'."""
        return _standing_out(np.sqrt(self.shape_distances), 0.3, 0.01 * float((self.shape / self.scales).std(0).mean()))

    @cached_property
    def odd_in_timing(self) -> list[int]:
        """The series that stand out in duration or in rhythm.

        The paper's time distance would miss many: it is 0 for any rhythm at all whose slope is the usual one.
        """
        lengths = np.array([len(s) - 1 for s in self.series])
        shares = self.timings / lengths[:, None]
        rhythm = np.sqrt(np.square(shares - np.median(shares, axis=0)).mean(1))
        duration = np.abs(np.log(lengths / np.median(lengths)))
        return sorted({*_standing_out(rhythm, 0.7, 0.005), *_standing_out(duration, 0.7, 0.03)})

    def project(self, series: SeriesLike) -> Projection:
        """A new series' timing, its values on the shape's clock, and its two distances.

        The shape distance is the mean squared distance between the shape and the expected values. The time distance
        is |slope / mean slope - 1| * |area / mean area - 1| of the timing, with the means from the separated series.
        """
        by_name = self.columns and set(self.columns) == set(getattr(series, "columns", ()))
        series = as_series(series[list(self.columns)] if by_name else series, "series")
        if series.shape[1] != self.shape.shape[1]:
            raise WarpwiseError(f"The series has {series.shape[1]} channels, and the shape has {self.shape.shape[1]}.")
        return self._projection(expectations(self.shape / self.scales, series / self.scales, self.nu, self.band))

    def plot(self, file: str | PathLike[str] | None = None, *, channels: Sequence[str] = ()) -> Figure:
        """Draw the raw series, the aligned series with the shape, and the timings. With a file, save it there."""
        from warpwise.plots.canvas import picture
        from warpwise.plots.separation import draw_separation

        return picture(file, lambda figure: draw_separation(figure, self, channels or self.columns))

    @cached_property
    def _usual(self) -> Array:
        return np.mean([slope_and_area(timing) for timing in self.timings], axis=0)

    def _projection(self, e: Expectations) -> Projection:
        distance = float(np.square(e.values - self.shape / self.scales).sum(1).mean())
        return Projection(e.times, e.time_std, e.values * self.scales, distance, time_distance(e.times, self._usual))

    def __repr__(self) -> str:
        return f"<Separation of {len(self.series)} series into a shape of {self.shape.shape}, nu={self.nu:.3g}>"


def _standing_out(sizes: Array, least_share: float, least_spread: float) -> list[int]:
    """The spread is at least a share of the median. Fewer than four series have no majority to stand out from."""
    middle = np.median(sizes)
    spread = max(1.4826 * np.median(np.abs(sizes - middle)), least_share * middle, least_spread, 1e-300)
    return np.flatnonzero(sizes > middle + ODD * spread).tolist() if len(sizes) > 3 else []
