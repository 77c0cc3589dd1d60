"""A recording of any length, from which the search takes signals at whatever times and steps it needs."""

from functools import cached_property

import numpy as np

from warpwise.clocks.signals import Signal
from warpwise.core.filtering import SMOOTH, Filtered, filtered
from warpwise.core.gaps import Observed, observed
from warpwise.core.parallel import Runner
from warpwise.core.period import lasting_likeness
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

LOSES_DETAIL = 2.5  # From this step on, a signal also gets the loudness of the detail that it has lost.
FADE = 6  # samples on each side of a leap
SEEN = 0.5  # of a filter's weight
PIECES, PIECE = 16, 2048  # samples from which the time scale is judged


class Device:
    def __init__(self, values: Array, missing: Array | None, runner: Runner) -> None:
        self.values, self.runner = values, runner
        self.missing = missing if missing is not None and missing.any() else None
        self._whole: dict[float, Signal] = {}

    @classmethod
    def of(cls, series: Observed, runner: Runner) -> "Device":
        missing = (
            None if series.seen is None else np.repeat(series.seen[:, None] < SEEN, series.values.shape[1], axis=1)
        )
        return cls(series.values, missing, runner)

    @cached_property
    def serial(self) -> "Device":
        """For use within one of the runner's own jobs."""
        return Device(self.values, self.missing, Runner(1))

    @cached_property
    def varies(self) -> bool:
        return len(self) > 2 and bool((np.fmax.reduce(self.values) > np.fmin.reduce(self.values)).any())

    def kept_by(self, thinned: Array) -> float:
        """The share of the variance that is left in values which were thinned from these."""
        whole = np.nan_to_num(np.nanvar(self.values[:: len(self) // (PIECES * PIECE) | 1], axis=0))
        return float(np.mean(thinned.var(0) / (whole + NOT_ZERO), where=whole > 0))

    def filtered(self, times: Array, step: float) -> Filtered:
        return filtered(self.values, self.missing, times, step, SMOOTH, self.runner)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def scale(self) -> float:
        """The time scale, in samples."""
        if len(self) <= PIECES * PIECE:
            return self.whole(1).scale
        starts = np.linspace(0, len(self) - PIECE, PIECES).astype(int)
        return self.at((starts[:, None] + np.arange(PIECE)).ravel(), 1).scale

    @cached_property
    def rhythm(self) -> float:
        """How well the middle of the recording repeats itself, many cycles later."""
        first = max(len(self) - PIECES * PIECE, 0) // 2
        return lasting_likeness(self.at(np.arange(first, min(first + PIECES * PIECE, len(self))), 1).components)

    def whole(self, step: float) -> Signal:
        """Its sample k lies at `k * step`."""
        if step not in self._whole:
            self._whole[step] = self.at(step * np.arange(max(int((len(self) - 1) / step), 1) + 1), step)
        return self._whole[step]

    def at(self, times: Array, step: float, joins: Array | None = None) -> Signal:
        """At each of `joins` the times leap, and the values fade to one level so that they do not."""
        values, power, seen = self.filtered(times, step)
        unseen = (seen < SEEN) | ((times < -step) | (times > len(self) - 1 + step))[:, None]
        series = observed(values, unseen)
        if joins is not None and len(joins):
            series = series._replace(values=_faded(series.values, joins))
        if step < LOSES_DETAIL:
            return Signal.of(series)
        loudness = np.sqrt((power / (power.mean(0) + NOT_ZERO)).sum(1, keepdims=True))
        return Signal.of(series, observed(loudness, np.asarray(unseen.all(1, keepdims=True))).values)


def _faded(values: Array, joins: Array) -> Array:
    starts, lengths = np.r_[0, joins], np.diff(np.r_[0, joins, len(values)])
    within = np.arange(len(values)) - starts.repeat(lengths)
    inwards = np.minimum(within, lengths.repeat(lengths) - 1 - within).clip(max=FADE)
    means = np.add.reduceat(values, starts) / lengths[:, None]
    return (values - means.repeat(lengths, axis=0)) * np.sin(np.pi / 2 * inwards / FADE)[:, None] ** 2
