"""What every aligner returns. Each method adds what it alone knows in a subclass."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from warpwise.alignment.paths import distance_along, mean_partner, path_through
from warpwise.core.arrays import sample_at
from warpwise.core.carry import areas_carried, carried_to
from warpwise.core.clock_facts import ClockFacts
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import require_same_channels
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, File, Json, SeriesLike
from warpwise.core.writing import check_outputs, write_all

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


KNOTS_FOR_ROWS = 100_000  # A longer series' time map has the curve's own knots, and not one for each row.


class Partners(NamedTuple):
    """For each sample of one series, its fractional index in the other, or NaN outside the matched stretch."""

    indices: Array
    std: Array | None = None

    def between_rows(self, own: Recording, other: Recording) -> Partners:
        """The same, from even steps to the recordings' own rows."""
        indices = other.rows_of(sample_at(self.indices, own.places))
        if self.std is None:
            return Partners(indices)
        return Partners(indices, sample_at(self.std, own.places) * (len(other) - 1) / (other.length - 1))


class Segment(NamedTuple):
    """A passage that both recordings have. As in a slice, each stop is one past its last row."""

    x_start: int
    x_stop: int
    y_start: int
    y_stop: int


class Course(ABC):
    """A match that is held as a curve, from which the path and each sample's partner are made when asked for."""

    @property
    @abstractmethod
    def ends(self) -> Array:
        """The first and the last pair of the path."""

    @property
    @abstractmethod
    def knots(self) -> Array:
        """(2, points): the curve, in fractional samples of x and of y."""

    @abstractmethod
    def path(self) -> Array: ...

    @abstractmethod
    def partners(self, side: int) -> Partners:
        """For each sample of x, or with side 1 of y."""

    @abstractmethod
    def at(self, side: int, samples: Array) -> Partners:
        """For some of them, among which are the first and the last."""


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Which time in x belongs with which time in y. Indices count each recording's own rows.

    Attributes
    ----------
    path : ndarray
        (steps, 2) pairs of indices, in steps of (0, 1), (1, 0) and (1, 1). If only one clock falls, y's steps are -1.
        With several `segments`, their paths follow one another.
    method : str
        The name of the method.
    parameters : dict
        What the method chose or was given.
    history : ndarray
        For LSDTW, the SMI of the start and of each accepted update. For CTW, the cost of each round.
    reliable, confirmed, relation, strength, offset, drift, x_index_std, y_index_std
        What `align` adds. From other methods they are None.
    """

    method: ClassVar[str]
    x_recording: Recording
    y_recording: Recording
    route: Array | Course
    partners: tuple[Partners, Partners] | None = field(default=None, kw_only=True)  # where known better than the path
    stepped: Array | None = field(default=None, kw_only=True)  # the path through even steps, if rows are not those

    @cached_property
    def path(self) -> Array:
        return self.route.path() if isinstance(self.route, Course) else self.route

    @property
    def _ends(self) -> Array:
        return self.route.ends if isinstance(self.route, Course) else self.route[[0, -1]]

    def _partners(self, side: int, length: int) -> Partners:
        if self.partners:
            return self.partners[side]
        if isinstance(self.route, Course):
            return self.route.partners(side)
        return Partners(mean_partner(self.route[:, side], self.route[:, 1 - side], length))

    @property
    def x(self) -> Array:
        """The rows of x, as (rows, channels)."""
        return self.x_recording.rows

    @property
    def y(self) -> Array:
        """The rows of y, with its channels in the order of x's where they share names."""
        return self.y_recording.rows

    @cached_property
    def _of_x(self) -> Partners:
        return self._partners(0, len(self.x))

    @cached_property
    def _of_y(self) -> Partners:
        return self._partners(1, len(self.y))

    @property
    def y_index(self) -> Array:
        """For each sample of x, its fractional index in y: NaN if it has no partner, and the first of several."""
        return self._of_x.indices

    @property
    def x_index(self) -> Array:
        """For each sample of y, its fractional index in x: NaN if it has no partner, and the first of several."""
        return self._of_y.indices

    @property
    def y_index_std(self) -> Array | None:
        """From `align`: the standard deviation of each of `y_index`, in samples of y."""
        return self._of_x.std

    @property
    def x_index_std(self) -> Array | None:
        """From `align`: the standard deviation of each of `x_index`, in samples of x."""
        return self._of_y.std

    @property
    def x_range(self) -> tuple[int, int]:
        """The first and last matched sample of x."""
        return int(self._ends[0, 0]), int(self._ends[1, 0])

    @property
    def y_range(self) -> tuple[int, int]:
        """The first and last matched sample of y."""
        first, last = sorted(self._ends[:, 1].tolist())
        return first, last

    @property
    def pieces(self) -> tuple[Alignment, ...]:
        """For each of `segments`, an unbroken alignment of the same recordings that matches only that passage."""
        return (self,)

    @property
    def segments(self) -> list[Segment]:
        """The passages that both have, in the order of y. There is one, unless `align` found edits."""
        return [Segment(p.x_range[0], p.x_range[1] + 1, p.y_range[0], p.y_range[1] + 1) for p in self.pieces]

    @property
    def distance(self) -> float:
        """Along the path: Euclidean, unless `dtw` was given another cost. It needs equal numbers of channels."""
        require_same_channels(self.x, self.y, "a distance")
        return distance_along(*self._as_compared)

    @property
    def _as_compared(self) -> tuple[Array, Array, Array]:
        """Both series on even steps, and the path through those."""
        return self.x_recording.values, self.y_recording.values, self.path if self.stepped is None else self.stepped

    @property
    def normalised_distance(self) -> float:
        """As `distance`, from the mean cost in place of the sum, so that it does not grow with length.

        The mean is over the path's cells. With steps that count a diagonal one twice, it is over the matched samples of
        both series, as in dtw-python.
        """
        return self.distance / len(self._as_compared[2]) ** 0.5

    @cached_property
    def time_map(self) -> TimeMap:
        """The map from y's `times` to x's, over the matched stretch."""
        return self._time_map().between(ClockFacts.of(self.y_recording), ClockFacts.of(self.x_recording))

    def _time_map(self) -> TimeMap:
        x, y = self.x_recording, self.y_recording
        if isinstance(self.route, Course) and len(y) > KNOTS_FOR_ROWS:
            i, j = self.route.knots
            spread = self.route.at(1, np.r_[0, j, len(y) - 1]).std
            assert spread is not None
            x_step, y_step = (own.step or (np.ptp(own.times) / (len(own) - 1)) for own in (x, y))
            return TimeMap(y.start + j * y_step, x.start + i * x_step, np.nan_to_num(spread[1:-1]) * x_step)
        matched = np.flatnonzero(np.isfinite(self.x_index))[self.y_recording.forwards]
        x_times = self.x_recording.times
        target = np.maximum.accumulate(sample_at(x_times, self.x_index[matched]))
        row_lasts = np.ptp(x_times) / max(len(x_times) - 1, 1)
        std = 0.0 if self.x_index_std is None else self.x_index_std[matched] * row_lasts
        return TimeMap(self.y_recording.times[matched], target, std)

    @property
    def parameters(self) -> Json:
        return {}

    @property
    def history(self) -> Array:
        return np.empty(0)

    @property
    def open_ends(self) -> bool:
        """Whether either series was free to start late or stop early."""
        return False

    @property
    def rigid(self) -> bool:
        """Whether the two were taken for steady clocks."""
        return False

    @property
    def reliable(self) -> bool | None:
        """From `align`: False if unrelated series would fit as well, or if distant warps fit alike."""
        return None

    @property
    def confirmed(self) -> Array | None:
        """From `align`: (start, stop) rows of x whose times the signals confirm. Beyond them the spread is wider."""
        return None

    @property
    def weakest(self) -> Array | None:
        """From `align`: the first and the last row of x of the least convincing stretch."""
        return None

    @property
    def relation(self) -> str | None:
        """From `align`: the relation that it found, in words."""
        return None

    @property
    def strength(self) -> float | None:
        """From `align`: the relation's largest correlation, on stretches that its fit did not see."""
        return None

    @property
    def offset(self) -> float | None:
        """Between steady clocks: `x_index` is `offset + (1 + drift) * j` at sample j of y, in even steps."""
        return None

    @property
    def drift(self) -> float | None:
        """Between steady clocks: see `offset`. It counts samples, whereas `clock_drift` counts seconds."""
        return None

    @property
    def y_starts_after_seconds(self) -> float | None:
        """Between steady clocks of known units: the seconds from x's first row to y's."""
        return None

    @property
    def offset_seconds(self) -> float | None:
        """Between steady clocks that can be compared: how much more x's reads than y's, at y's first row."""
        return None

    @property
    def clock_drift(self) -> float | None:
        """Between steady clocks of known units: the seconds that x's gains on y's each second."""
        return None

    def require_reliable(self, insist: bool) -> None:
        if self.reliable is False and not insist:
            raise WarpwiseError(
                "The alignment is not reliable, so it carries nothing: describe() says why. To use its times all the "
                "same, pass `insist=True`."
            )

    def to_x(
        self, values: SeriesLike, *, labels: bool | None = None, keep_area: bool = False, insist: bool = False
    ) -> Array:
        """Carry anything recorded on y's clock to x's.

        Parameters
        ----------
        values : array_like, DataFrame or Recording
            One row for each of y's.
        labels : bool, optional
            True takes everything by nearest sample, which suits numeric codes. By default numbers and times are
            interpolated, and text, booleans and categories go by nearest sample.
        keep_area : bool
            Scale numbers by the pace, so that each peak keeps its area, as a chromatogram's must. The area is over time
            if both have clocks in seconds, and else over samples.
        insist : bool
            Carry them even if the alignment is not reliable.

        Returns
        -------
        ndarray
            One row for each of x's: NaN or None outside the matched stretch.

        Raises
        ------
        WarpwiseError
            If the values are not as long as y, or the alignment is not reliable and you do not insist.
        """
        self.require_reliable(insist)
        if keep_area and not labels:
            return self._areas(values, 0) * self._y_step_in_x_steps
        return carried_to(values, self.y_index, len(self.y), "y", labels)

    def to_y(
        self, values: SeriesLike, *, labels: bool | None = None, keep_area: bool = False, insist: bool = False
    ) -> Array:
        """Carry anything recorded on x's clock to y's.

        Parameters
        ----------
        values, labels, keep_area, insist
            As for `to_x`, with one row for each of x's.

        Returns
        -------
        ndarray
            One row for each of y's.
        """
        self.require_reliable(insist)
        if keep_area and not labels:
            return self._areas(values, 1) / self._y_step_in_x_steps
        return carried_to(values, self.x_index, len(self.x), "x", labels)

    def _areas(self, values: SeriesLike, side: int) -> Array:
        """Carried to x, or with side 1 to y."""
        if side:
            return areas_carried(values, self.x_index, len(self.x), "x")
        return areas_carried(values, self.y_index, len(self.y), "y")

    @property
    def _y_step_in_x_steps(self) -> float:
        x_step, y_step = self.x_recording.step, self.y_recording.step
        return y_step / x_step if x_step and y_step else 1.0

    @property
    def by_clocks(self) -> bool:
        """Whether the two ran at the same time, on clocks that are steady but for their wander and their jumps."""
        return False

    def save_sound(self, file: File, *, insist: bool = False) -> None:
        """Write y's sound on x's clock, as long as x and silent where y was not running.

        Parameters
        ----------
        file : path
            A wav, flac or ogg file. It gets x's rate if that is sound too, and else y's.
        insist : bool
            As for `to_x`.

        Raises
        ------
        WarpwiseError
            If y is not sound, or no two clocks were found: a sound that is warped would change its pitch.
        """
        from warpwise.alignment.sound import SOUNDS, sound_writer

        check_outputs([(Path(file), SOUNDS)], [Path(own.title) for own in (self.x_recording, self.y_recording)])
        self.require_reliable(insist)
        write_all({Path(file): sound_writer(self)})

    def table(self, *, keep_area: bool = False, insist: bool = False) -> pd.DataFrame:
        """Join the two recordings on x's clock.

        Parameters
        ----------
        keep_area, insist : bool
            As for `to_x`, for y's channels.

        Returns
        -------
        DataFrame
            Every column of x as it is, then every column of y carried to x's rows. A name that both have gets ``_y``.
        """
        from warpwise.alignment.tables import joined_table

        self.require_reliable(insist)
        return joined_table(self, keep_area)

    def path_table(self) -> pd.DataFrame:
        """List the path.

        Returns
        -------
        DataFrame
            ``x_index`` and ``y_index``, their standard deviations, and ``x_time`` and ``y_time`` from any clocks.
        """
        from warpwise.alignment.tables import path_table

        return path_table(self)

    def summary(self) -> Json:
        """Gather what was found.

        Returns
        -------
        dict
            What ``warpwise align --json`` prints.
        """
        return {
            "x": self.x_recording.summary(),
            "y": self.y_recording.summary(),
            "method": self.method,
            "parameters": self.parameters,
            "history": self.history.tolist(),
            "x_range": self.x_range,
            "y_range": self.y_range,
            "segments": [segment._asdict() for segment in self.segments],
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            A few lines in plain words, as ``warpwise align`` prints them.
        """
        return "\n".join(self._lines())

    def plot(self, file: File | None = None) -> Figure:
        """Draw both series, the path and the overlay.

        Parameters
        ----------
        file : path, optional
            Where to save the picture, as png, svg, pdf or jpg.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.alignment import draw_alignment
        from warpwise.plots.canvas import picture

        return picture(file, lambda figure: draw_alignment(figure, self))

    def thinned(self, most: int) -> Self:
        """For a picture: on no more rows than this, each the furthest out of those that it stands for."""
        x, y = self.x_recording, self.y_recording
        if not isinstance(self.route, Course) or max(len(x), len(y)) <= most:
            return self
        steps = np.array([-(-len(own) // most) for own in (x, y)])
        few = [own.peaks(step) for own, step in zip((x, y), steps)]
        partners = []
        for side, own in enumerate((x, y)):
            indices, std = self.route.at(side, np.r_[steps[side] * np.arange(len(few[side])), len(own) - 1])
            assert std is not None
            partners.append(
                Partners((indices[:-1] / steps[1 - side]).clip(max=len(few[1 - side]) - 1), std[:-1] / steps[1 - side])
            )
        knots = np.minimum(self.route.knots / steps[:, None], np.array([[len(few[0])], [len(few[1])]]) - 1)
        return replace(
            self,
            x_recording=few[0],
            y_recording=few[1],
            route=path_through(*knots),
            partners=(partners[0], partners[1]),
        )

    def between_rows(self) -> Self:
        """A method works on even steps, and then calls this to count the recordings' own rows."""
        x, y = self.x_recording, self.y_recording
        if not (x.resampled or y.resampled):
            return self
        of_x, of_y = self._partners(0, x.length), self._partners(1, y.length)
        signs = np.array([x.forwards.step, y.forwards.step])  # The rows of a falling clock count down.
        rising = signs[0] * x.rows_of(self.path[:, 0]), signs[1] * y.rows_of(self.path[:, 1])
        path = (signs * path_through(*rising))[x.forwards]
        partners = of_x.between_rows(x, y), of_y.between_rows(y, x)
        return replace(self, route=path, partners=partners, stepped=self.path)

    def _lines(self) -> list[str]:
        return [self._headline(), *self._matched_lines()]

    def _matched_lines(self) -> list[str]:
        return ["Rows {} to {} of x match rows {} to {} of y.".format(*self.x_range, *self.y_range)] * self.open_ends

    def _headline(self) -> str:
        return f"Aligned by {self.method}."

    def __repr__(self) -> str:
        warning = ", not reliable" if self.reliable is False else ""
        return f"<Alignment by {self.method} of {len(self.x)} and {len(self.y)} samples{warning}>"
