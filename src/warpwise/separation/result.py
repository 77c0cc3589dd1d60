"""What `separate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.arrays import MAD_TO_STD, resampled, sample_at
from warpwise.core.carry import areas_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording
from warpwise.core.parallel import serial_blas
from warpwise.core.signals import TINY
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, File, SeriesLike
from warpwise.separation.gaps import first_filled, require_mostly_seen, seen_along
from warpwise.separation.methods import Solved, Timed
from warpwise.separation.sampling import Sampling, Trial
from warpwise.separation.smoothing import smoothed_at

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from warpwise.separation.modes import Modes

SLOWEST = 0.01  # The pace of a leap would be infinite.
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
    method : str
    scales : ndarray
        What each channel was divided by: 1 unless they were standardised.
    """

    trials: list[Trial]
    _solved: Solved
    method: str
    band: int | None
    scales: Array
    sampling: Sampling
    keep_area: bool = False
    _places: Array | None = None  # in the solved shape, of the results' samples
    _clock: Array | None = None  # at each of those, the reference's sample
    _ends: tuple[float, float] | None = None  # of the reference, on the axis

    @property
    def columns(self) -> tuple[str, ...]:
        """The channels' names, if they have any."""
        return tuple(self.sampling.channels)

    @property
    def axis(self) -> str | None:
        """What `positions` are: "seconds", or the clock that all series have, such as "wavelength [nm]"."""
        return self.sampling.axis if all(trial.ends for trial in self.trials) else None

    @cached_property
    def positions(self) -> Array:
        """(n,): where each sample of the shape lies on the mean `axis`, or on the reference's. With none, `clock`."""
        if not self.axis:
            return self.clock
        first, last = self._ends or np.mean([trial.ends for trial in self.trials], axis=0)  # type: ignore[arg-type]
        return np.linspace(first, last, len(self.clock))

    @cached_property
    def shape(self) -> Array:
        """(n, channels). n is the series' mean length, unless a length or a reference was given."""
        if self.keep_area:
            return np.average([own.values for own in self._found], 0, self._seen + TINY) * self.scales
        return self._placed(self._solved.shape) * self.scales

    @property
    def nu(self) -> float:
        """The stiffness of the soft alignments, for channels divided by `scales`."""
        return self._solved.centroid.nu

    @property
    def inertia(self) -> Array:
        """Minus the summed log kernel of those alignments, at the start and after each round."""
        return self._solved.centroid.inertia

    @property
    def converged(self) -> bool:
        """Whether the timings came to rest before the rounds ran out."""
        return self._solved.converged

    @cached_property
    def clock(self) -> Array:
        """(n,): the time of each sample of the shape, in samples of `series`."""
        return self._placed(np.arange(float(len(self._solved.shape)))) if self._clock is None else self._clock

    @property
    def percent(self) -> Array:
        """(n,): how far along the curve each sample of the shape lies."""
        return np.linspace(0, 100, len(self.clock))

    @cached_property
    def paces(self) -> Array:
        """(series, n): above 1 where a series runs faster than the shape."""
        return 1 / np.maximum(np.gradient(self.even_timings, self.clock, axis=1), SLOWEST)

    @cached_property
    def lags(self) -> Array:
        """(series, n): by how many percent of its own duration each series is behind the shape."""
        return 100 * self.even_timings / np.array([[len(own) - 1] for own in self.series]) - self.percent

    def on_clock(self, reference: int | Trial | None, length: int | None) -> Separation:
        """With the results at even steps of one series' clock, or of the shape's own."""
        if reference is None and length is None:
            return self
        samples = np.arange(float(len(self._solved.shape)))
        if reference is None:
            return replace(self, _places=resampled(samples, length or len(samples)))
        trial = self.trials[reference] if isinstance(reference, int) else reference
        timed = self._solved.trials[reference] if isinstance(reference, int) else self._timed(trial)
        clock = np.linspace(0, len(trial.values) - 1, length or len(trial.values))
        return replace(self, _places=np.interp(clock, timed.times, samples), _clock=clock, _ends=trial.ends)

    def _placed(self, curve: Array) -> Array:
        return curve if self._places is None else sample_at(curve, self._places)

    def _on_own_clock(self, trial: Trial, timed: Timed) -> Timed:
        times, std, values = map(self._placed, timed)
        if not (self.keep_area or (self._places is not None and self.method != "sts")):
            return Timed(times, std, values)
        own = trial.values / self.scales  # Taken from the trial afresh, its values are interpolated only once.
        fresh = areas_at(own, times) / (self.clock[1] - self.clock[0]) if self.keep_area else sample_at(own, times)
        return Timed(times, std, np.where(np.isnan(fresh), values, fresh))

    @cached_property
    def _found(self) -> list[Timed]:
        return [self._on_own_clock(*own) for own in zip(self.trials, self._solved.trials)]

    @cached_property
    def _seen(self) -> Array:
        return np.array([_seen(*own) for own in zip(self.trials, self._found)])

    @cached_property
    def series(self) -> list[Array]:
        """The series that were given, on even steps of one length."""
        return [trial.values for trial in self.trials]

    @property
    def notes(self) -> list[str]:
        """Which series were brought to the others' rate or range."""
        if self.sampling.sounds:
            return ["the sounds were taken as spectral frames, and their timings count their own samples"]
        return [f"{trial.name}: {trial.note}" for trial in self.trials if trial.note]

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
        """(series, n, channels): every series on the shape's clock, at its own size.

        A gap that is too long to fill in is NaN.
        """
        return np.array([_blanked(e.values, trial, e) for trial, e in zip(self.trials, self._found)]) * self.scales

    @cached_property
    def shape_std(self) -> Array:
        """(n, channels): the standard deviation of the aligned series at each sample."""
        values, weights = np.array([e.values for e in self._found]) * self.scales, self._seen + TINY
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
        shape = self.shape / self.scales
        width = self._solved.smoothing * len(shape) / len(self._solved.shape)  # Noise would hide a difference.
        weights = self._solved.weights
        squares = np.square([smoothed_at(own.values - shape, width) * weights for own in self._found])
        distances = np.average(squares, 1, self._seen + TINY).sum(1)
        return _standing_out(np.sqrt(distances), 0.3, 0.01 * float((shape * weights).std(0).mean()))

    @cached_property
    def odd_in_timing(self) -> list[int]:
        """The series that stand out in duration or in rhythm.

        The paper's time distance would miss many: it is 0 for any rhythm at all whose slope is the usual one.
        """
        lengths = np.array([len(s) - 1 for s in self.series])
        shares = self.even_timings / lengths[:, None]
        rhythm = np.sqrt(np.square(shares - np.median(shares, axis=0)).mean(1))
        duration = np.abs(np.log(lengths / np.median(lengths)))
        return sorted({*_standing_out(rhythm, 1.0, 0.005), *_standing_out(duration, 0.7, 0.03)})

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
        trial = self.as_trial(series)
        found = self._projection(trial, self._on_own_clock(trial, self._timed(trial)))
        return found._replace(timing=trial.rows_of(found.timing), timing_std=trial.rows_in_a_sample * found.timing_std)

    def as_trial(self, series: SeriesLike) -> Trial:
        recording = as_recording(series, "series", self.sampling.like, spaced=True, gaps=True)
        trial = self.sampling.trial("series", recording)
        if (width := trial.values.shape[1]) != len(self.scales):
            raise WarpwiseError(f"The series has {width} channels, and the shape has {len(self.scales)}.")
        if len(trial.values) < 2:
            raise WarpwiseError("The series has one sample, and it takes two to have a timing.")
        if (missing := trial.missing) is not None:
            require_mostly_seen(missing, recording.title or "The series", list(self.columns) or recording.names)
        return trial

    def _timed(self, trial: Trial) -> Timed:
        with serial_blas():
            return self._solved.project(first_filled(trial.values) / self.scales, trial.missing)

    def modes(self, count: int = 3) -> Modes:
        """Find the main ways in which the series vary, by principal components.

        Parameters
        ----------
        count : int
            The most, for each of shape and timing.

        Returns
        -------
        Modes
            Its `shape` and `timing` each have `components`, every series' `scores`, and the `shares` of the variance.

        Raises
        ------
        WarpwiseError
            If there are fewer than three series.
        """
        from warpwise.separation.modes import modes_of

        return modes_of(self, count)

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

    def _projection(self, trial: Trial, e: Timed) -> Projection:
        distance = float(np.average(np.square(e.values - self.shape / self.scales), 0, _seen(trial, e) + TINY).sum())
        values = _blanked(e.values, trial, e) * self.scales
        return Projection(e.times, e.time_std, values, distance, time_distance(e.times, self._usual))

    def __repr__(self) -> str:
        return f"<Separation of {len(self.series)} series into a shape of {self.shape.shape}, nu={self.nu:.3g}>"


def _seen(trial: Trial, timed: Timed) -> Array:
    return np.ones(timed.values.shape) if (missing := trial.missing) is None else seen_along(missing, timed.times)


def _blanked(values: Array, trial: Trial, e: Timed) -> Array:
    return np.where(np.isnan(sample_at(trial.values, e.times)), np.nan, values)


def _standing_out(sizes: Array, least_share: float, least_spread: float) -> list[int]:
    """The spread is at least a share of the median. Fewer than four series have no majority to stand out from."""
    middle = np.median(sizes)
    spread = max(MAD_TO_STD * np.median(np.abs(sizes - middle)), least_share * middle, least_spread, 1e-300)
    return np.flatnonzero(sizes > middle + ODD * spread).tolist() if len(sizes) > 3 else []
