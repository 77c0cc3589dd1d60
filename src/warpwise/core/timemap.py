"""A map from times on one clock to times on another."""

from __future__ import annotations

import json
from collections.abc import Iterable
from copy import copy
from functools import reduce
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.carry import carried_to
from warpwise.core.clock_facts import ClockFacts
from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_numbers
from warpwise.core.types import Array, File, SeriesLike
from warpwise.core.writing import Writer, check_outputs, write_all

FORMAT, VERSION = "warpwise-time-map", 2


class TimeMap:
    """Takes times on one clock to times on another, with a standard deviation.

    The map is made of pieces, and usually of one. A piece is straight between its knots and never runs backwards, so
    it can hold a warp, a drift, a pause (a repeated target) or a jump (a repeated source). Several pieces hold edits:
    they may leave holes, overlap and step back. Call the map to map times. Outside its pieces it gives NaN, and where
    several hold a time, the earliest target.

    Parameters
    ----------
    source, target : array_like
        The knots, on the clock that is mapped from and on the one that is mapped to.
    std : array_like or float, optional
        The standard deviation of each target. By default it is 0.
    breaks : array_like, optional
        The knots, counted from 0, at which a new piece starts.

    Raises
    ------
    WarpwiseError
        If the knots differ in number, are not finite, or step back within a piece.

    Examples
    --------
    >>> late = TimeMap([0, 10], [3, 23], std=0.1)
    >>> late([1, 5, 11]).tolist(), float(late.inverse()(13))
    ([5.0, 13.0, nan], 5.0)
    """

    clocks: tuple[ClockFacts | None, ClockFacts | None] = None, None  # the source's and the target's, if they are known

    def __init__(self, source: ArrayLike, target: ArrayLike, std: ArrayLike = 0.0, *, breaks: ArrayLike = ()) -> None:
        self.source, self.target = as_numbers(source, "source"), as_numbers(target, "target")
        spread = as_numbers(std, "std")
        if (
            self.source.ndim != 1
            or self.source.shape != self.target.shape
            or spread.shape not in ((), self.source.shape)
        ):
            raise WarpwiseError("source, target and std must be lists of one length.")
        self.std = spread + np.zeros(len(self.source))
        if not np.isfinite([self.source, self.target, self.std]).all() or (self.std < 0).any():
            raise WarpwiseError("A time map's knots must be finite, and its std 0 or more.")
        starts = as_numbers(breaks, "breaks")
        if (
            starts.ndim != 1
            or not np.isin(starts, np.arange(1, len(self.source))).all()
            or (np.diff(starts) <= 0).any()
        ):
            raise WarpwiseError("breaks must be rising numbers of knots, each after the first knot.")
        self.breaks = starts.astype(np.int64)
        back = (np.diff(self.source) < 0) | (np.diff(self.target) < 0)
        back[self.breaks - 1] = False
        if back.any():
            raise WarpwiseError(f"A time map never runs backwards, but this one does at knot {back.argmax() + 1}.")

    def between(self, source: ClockFacts | None, target: ClockFacts | None) -> TimeMap:
        """The same map, knowing its clocks, so that another file's dates can be put on them."""
        other = copy(self)
        other.clocks = source, target
        return other

    @classmethod
    def of_pieces(cls, maps: Iterable[TimeMap]) -> TimeMap:
        """Join maps into one.

        Parameters
        ----------
        maps : iterable of TimeMap
            Between the same two clocks.

        Returns
        -------
        TimeMap
            With all their pieces, in that order.
        """
        pieces = [piece for one in maps for piece in one.pieces if len(piece.source)]
        source, target, std = np.hstack([np.empty((3, 0)), *([p.source, p.target, p.std] for p in pieces)])
        return cls(source, target, std, breaks=np.cumsum([len(piece.source) for piece in pieces])[:-1])

    @property
    def pieces(self) -> list[TimeMap]:
        """Each as a map of its own."""
        if not len(self.breaks):
            return [self]
        return [TimeMap(*knots) for knots in np.split(np.array([self.source, self.target, self.std]), self.breaks, 1)]

    def __repr__(self) -> str:
        if not len(self.source):
            return "<TimeMap of nothing>"
        (a, b), (c, d) = ((knots.min(), knots.max()) for knots in (self.source, self.target))
        pieces = f" in {len(self.breaks) + 1} pieces" * bool(len(self.breaks))
        return f"<TimeMap of {len(self.source):,} knots{pieces}, from {a:.6g} to {b:.6g} onto {c:.6g} to {d:.6g}>"

    def __call__(self, times: ArrayLike) -> Array:
        """Map times. The very moment of a jump goes to its middle."""
        given = _as_times(times)
        return reduce(np.fmin, (_between(given, piece.source, piece.target) for piece in self.pieces))

    def std_at(self, times: ArrayLike) -> Array:
        """Say how sure mapped times are.

        Parameters
        ----------
        times : array_like
            On the source's clock.

        Returns
        -------
        ndarray
            The standard deviation of each, on the target's clock.
        """
        given = _as_times(times)
        if not len(self.breaks):
            return _between(given, self.source, self.std)
        mapped = self(given)
        return reduce(np.fmin, (np.where(p(given) == mapped, p.std_at(given), np.nan) for p in self.pieces))

    def inverse(self) -> TimeMap:
        """Turn the map round.

        Returns
        -------
        TimeMap
            From the target's clock to the source's. Its deviation is the same band, measured the other way.
        """
        return self._inverse().between(*self.clocks[::-1])

    def _inverse(self) -> TimeMap:
        if len(self.breaks):
            return TimeMap.of_pieces(piece.inverse() for piece in self.pieces)
        if not len(self.source):
            return self
        moved = [_held(self.target + sign * self.std, self.target, self.source) for sign in (-1, 1)]
        std = np.abs(np.subtract(moved, self.source)).max(0)
        return TimeMap(self.target, self.source, np.where(self.std > 0, std, 0))

    def then(self, other: TimeMap) -> TimeMap:
        """Compose two maps.

        Parameters
        ----------
        other : TimeMap
            From this map's target clock to a third.

        Returns
        -------
        TimeMap
            From this map's source clock to the third, wherever both are defined. The two errors count as independent.
        """
        if not isinstance(other, TimeMap):
            raise WarpwiseError(f"A time map can be followed only by another, not by {other!r}.")
        return self._then(other).between(self.clocks[0], other.clocks[1])

    def _then(self, other: TimeMap) -> TimeMap:
        if len(self.breaks) or len(other.breaks):
            return TimeMap.of_pieces(first.then(second) for first, second in product(self.pieces, other.pieces))
        middle = np.union1d(self.target, other.source)
        # Where either map pauses or jumps, one time on the middle clock makes two knots.
        source, own_std = (_sides(middle, self.target, values).T.ravel() for values in (self.source, self.std))
        target, other_std = (_sides(middle, other.source, values).T.ravel() for values in (other.target, other.std))
        kept = np.isfinite(source + target)
        if not kept.any():
            return TimeMap([], [])
        middle, own_std = middle.repeat(2)[kept], own_std[kept]
        moved = [_held(middle + sign * own_std, other.source, other.target) for sign in (-1, 1)]
        passed_on = np.where(own_std > 0, np.abs(np.subtract(moved, target[kept])).max(0), 0)
        knots = np.maximum.accumulate([source[kept], target[kept]], axis=1)  # Rounding must not make a step back.
        distinct = np.r_[True, np.diff(knots).any(0)]
        return TimeMap(knots[0, distinct], knots[1, distinct], np.hypot(passed_on, other_std[kept])[distinct])

    def carry(self, values: SeriesLike, times: ArrayLike, onto: ArrayLike, *, labels: bool | None = None) -> Array:
        """Carry what was recorded on the source's clock to the target's.

        Parameters
        ----------
        values : array_like, DataFrame or Recording
            One row for each of `times`.
        times : array_like
            Rising times on the source's clock.
        onto : array_like
            The times on the target's clock at which values are wanted.
        labels : bool, optional
            True takes everything by nearest sample. By default numbers and times are interpolated.

        Returns
        -------
        ndarray
            One row for each of `onto`: NaN or None where nothing was recorded.

        Raises
        ------
        WarpwiseError
            If the times step back, or differ in number from the values.
        """
        own = _as_times(times)
        if own.ndim != 1 or not (np.diff(own) >= 0).all():
            raise WarpwiseError("times must be a list of times that never steps back.")
        rows = _between(self.inverse()(_as_times(onto).ravel()), own, np.arange(len(own), dtype=float))
        return carried_to(values, rows, len(own), "the source", labels)

    def save(self, file: File) -> None:
        """Write the map as JSON, whole or not at all.

        Parameters
        ----------
        file : path

        Raises
        ------
        WarpwiseError
            If the file cannot be written.
        """
        check_outputs([(Path(file), ())])
        write_all({Path(file): map_writer(self)})

    @classmethod
    def load(cls, file: File) -> TimeMap:
        """Open a map that `save` wrote.

        Parameters
        ----------
        file : path

        Returns
        -------
        TimeMap

        Raises
        ------
        WarpwiseError
            If the file is missing, damaged, or of a later format.
        """
        try:
            stored = json.loads(Path(file).read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError("it has another format")
            if stored["version"] <= VERSION:
                return cls(
                    stored["source"],
                    stored["target"],
                    stored["std"],
                    breaks=stored["breaks"] if stored["version"] > 1 else (),
                ).between(*(facts and ClockFacts.checked(facts) for facts in stored.get("clocks", (None, None))))
        except OSError as error:
            raise WarpwiseError(f"Cannot read {file}: {error.strerror}.") from None
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise WarpwiseError(f"{file} is damaged, or is not a time map ({error}).") from None
        raise WarpwiseError(f"{file} is a time map of version {stored['version']}, newer than this warpwise. Upgrade.")


def map_writer(time_map: TimeMap) -> Writer:
    knots = {name: getattr(time_map, name).tolist() for name in ("source", "target", "std", "breaks")}
    clocks = [facts and facts._asdict() for facts in time_map.clocks]
    text = json.dumps({"format": FORMAT, "version": VERSION, **knots, "clocks": clocks})
    return lambda draft: draft.write_text(text, "utf-8")


def _as_times(times: ArrayLike) -> Array:
    if getattr(getattr(times, "dtype", None), "kind", "") in ("m", "M") or hasattr(times, "timestamp"):
        raise WarpwiseError(
            "A time map takes numbers. Give dates as seconds from the first row, as Recording.times does."
        )
    return as_numbers(times, "times")


def _sides(times: Array, knots: Array, values: Array) -> Array:
    """(2, ...): the interpolated values just before and just after each time, which differ at a repeated knot."""
    if not len(knots):
        return np.full((2, *times.shape), np.nan)
    after = np.interp(times, knots, values, np.nan, np.nan)
    before = np.interp(-times, -knots[::-1], values[::-1], np.nan, np.nan)
    return np.array([np.where(np.isin(times, knots), before, after), after])


def _between(times: Array, knots: Array, values: Array) -> Array:
    return _sides(times, knots, values).mean(0)


def _held(times: Array, knots: Array, values: Array) -> Array:
    return _between(np.clip(times, knots[0], knots[-1]), knots, values)
