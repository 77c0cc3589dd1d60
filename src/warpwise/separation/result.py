"""What `separate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.arrays import MAD_TO_STD, sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording
from warpwise.core.signals import TINY
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, File, SeriesLike
from warpwise.elastic.soft import Expectations, expectations
from warpwise.separation.gaps import REFILLS, first_filled, refilled, require_mostly_seen, seen_along
from warpwise.separation.sampling import Trial, at_step, usual_step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOFTENING = 10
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

    Attributes
    ----------
    shape : ndarray
        (n, channels), where n is the series' mean length.
    nu : float
        The stiffness that was used, for channels divided by `scales`.
    scales : ndarray
        What each channel was divided by: 1 unless they were standardised.
    inertia : ndarray
        Minus the summed log kernel of the shape and the series, at the start and after each round.
    converged : bool
        Whether the inertia stopped falling before the rounds ran out.
    """

    trials: list[Trial]
    shape: Array
    _found: list[Expectations]
    nu: float
    band: int | None
    scales: Array
    inertia: Array
    converged: bool
    columns: tuple[str, ...] = ()
    seen: Array | None = None  # for each of `aligned`, if any series has a gap

    @cached_property
    def series(self) -> list[Array]:
        """The series that were given, on even steps of one length."""
        return [trial.values for trial in self.trials]

    @property
    def notes(self) -> list[str]:
        """Which series were brought to the others' rate."""
        return [
            f"{name}: interpolated from {1 / recording.step:.4g} Hz to the others' {1 / step:.4g} Hz"
            for name, recording, _, step in self.trials
            if step and recording.step and step != recording.step
        ]

    @cached_property
    def timings(self) -> Array:
        """(series, n): the fractional row in each series of each sample of the shape."""
        return np.array([trial.rows_of(e.times) for trial, e in zip(self.trials, self._found)])

    @cached_property
    def timings_std(self) -> Array:
        """(series, n): the standard deviation of each of `timings`."""
        return np.array([trial.rows_in_a_sample * e.time_std for trial, e in zip(self.trials, self._found)])

    @cached_property
    def time_maps(self) -> list[TimeMap]:
        """For each series, the map from the shape's samples to its `times`."""
        maps = []
        for trial, rows, std in zip(self.trials, self.timings, self.timings_std):
            times = trial.recording.times
            target = np.maximum.accumulate(sample_at(times, rows))
            maps.append(TimeMap(np.arange(len(rows)), target, std * np.ptp(times) / (len(times) - 1)))
        return maps

    @cached_property
    def even_timings(self) -> Array:
        """`timings` in samples of `series`, in which they can be compared."""
        return np.array([e.times for e in self._found])

    @cached_property
    def aligned(self) -> Array:
        """(series, n, channels): every series on the shape's clock, as the values that its samples expect.

        A gap that is too long to fill in is NaN.
        """
        return np.array([_blanked(e.values, trial, e) for trial, e in zip(self.trials, self._found)]) * self.scales

    @cached_property
    def shape_std(self) -> Array:
        """(n, channels): the standard deviation of the aligned series at each sample."""
        if self.seen is None:
            return self.aligned.std(0, ddof=min(len(self.series) - 1, 1))
        values, weights = np.array([e.values for e in self._found]) * self.scales, self.seen + TINY
        squares = weights * np.square(values - np.average(values, 0, weights))
        return np.sqrt(squares.sum(0) / np.maximum(weights.sum(0) - 1, 1))

    @cached_property
    def shape_distances(self) -> Array:
        """Each series' shape distance. See `project`."""
        return np.array([self._projection(trial, e).shape_distance for trial, e in zip(self.trials, self._found)])

    @cached_property
    def time_distances(self) -> Array:
        """Each series' time distance. See `project`."""
        return np.array([time_distance(timing, self._usual) for timing in self.even_timings])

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
        shares = self.even_timings / lengths[:, None]
        rhythm = np.sqrt(np.square(shares - np.median(shares, axis=0)).mean(1))
        duration = np.abs(np.log(lengths / np.median(lengths)))
        return sorted({*_standing_out(rhythm, 0.7, 0.005), *_standing_out(duration, 0.7, 0.03)})

    def project(self, series: SeriesLike) -> Projection:
        """Set a new series against the shape.

        Parameters
        ----------
        series : array_like, DataFrame or Recording

        Returns
        -------
        Projection
            Its `timing` and `timing_std`, its `values` on the shape's clock, and two distances. `shape_distance` is
            the mean squared distance between the shape and those values. `time_distance` is
            ``|slope / mean slope - 1| * |area / mean area - 1|`` of the timing, against the separated series' means.

        Raises
        ------
        WarpwiseError
            If it has other channels than the shape.
        """
        recording = as_recording(series, "series", self.columns, spaced=True, gaps=True)
        trial = at_step("series", recording, usual_step([trial.recording for trial in self.trials]))
        if (width := trial.values.shape[1]) != self.shape.shape[1]:
            raise WarpwiseError(f"The series has {width} channels, and the shape has {self.shape.shape[1]}.")
        shape, values = self.shape / self.scales, first_filled(trial.values) / self.scales
        if (missing := trial.missing) is not None:
            require_mostly_seen(missing, recording.title or "The series", recording.names)
            for softer in range(REFILLS, 0, -1):  # Stiff from the start, the timing would bend around the gap.
                timing = expectations(shape, values, self.nu / SOFTENING**softer, self.band).times
                values = refilled(values, missing, shape, timing)
        expected = expectations(shape, values, self.nu, self.band)
        found = self._projection(trial, expected)
        return found._replace(timing=trial.rows_of(found.timing), timing_std=trial.rows_in_a_sample * found.timing_std)

    def plot(self, file: File | None = None, *, channels: Sequence[str] = ()) -> Figure:
        """Draw the raw series, the aligned series with the shape, and the timings.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.
        channels : sequence of str
            Names for the channels.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.separation import draw_separation

        return picture(file, lambda figure: draw_separation(figure, self, channels or self.columns))

    @cached_property
    def _usual(self) -> Array:
        return np.mean([slope_and_area(timing) for timing in self.even_timings], axis=0)

    def _projection(self, trial: Trial, e: Expectations) -> Projection:
        seen = None if (missing := trial.missing) is None else seen_along(missing, e.times) + TINY
        distance = float(np.average(np.square(e.values - self.shape / self.scales), 0, seen).sum())
        values = _blanked(e.values, trial, e) * self.scales
        return Projection(e.times, e.time_std, values, distance, time_distance(e.times, self._usual))

    def __repr__(self) -> str:
        return f"<Separation of {len(self.series)} series into a shape of {self.shape.shape}, nu={self.nu:.3g}>"


def _blanked(values: Array, trial: Trial, e: Expectations) -> Array:
    return np.where(np.isnan(sample_at(trial.values, e.times)), np.nan, values)


def _standing_out(sizes: Array, least_share: float, least_spread: float) -> list[int]:
    """The spread is at least a share of the median. Fewer than four series have no majority to stand out from."""
    middle = np.median(sizes)
    spread = max(MAD_TO_STD * np.median(np.abs(sizes - middle)), least_share * middle, least_spread, 1e-300)
    return np.flatnonzero(sizes > middle + ODD * spread).tolist() if len(sizes) > 3 else []
