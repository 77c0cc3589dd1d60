"""Trials on one axis, at one step. Timings count samples, so one logged at twice the rate would look twice as slow."""

from statistics import median_high
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.names import bare_name, unit_in
from warpwise.core.parallel import Runner
from warpwise.core.rates import SAME_RATE
from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.core.units import conversion
from warpwise.features import sound
from warpwise.io.headings import heading_of

SECONDS = "seconds"
LEAST_SHARED = 0.5  # of the usual spectrum's range


class Trial(NamedTuple):
    """A recording as it is separated."""

    name: str
    recording: Recording
    values: Array
    missing: Array | None  # which of `values` were not seen, if any
    span: tuple[float, float]  # the first and the last of them, among the recording's even steps
    ends: tuple[float, float] | None = None  # and on the axis that all share, if it has that
    step: float | None = None  # seconds between them
    note: str | None = None

    def rows_of(self, samples: Array) -> Array:
        places = self.span[0] + samples * (np.ptp(self.span) / max(len(self.values) - 1, 1))
        return self.recording.rows_of(places) if self.recording.resampled else places

    @property
    def rows_in_a_sample(self) -> float:
        return float(np.ptp(self.rows_of(np.array([0.0, len(self.values) - 1]))) / max(len(self.values) - 1, 1))


class Sampling(NamedTuple):
    """What all trials are brought to."""

    axis: str | None = None  # SECONDS, or a clock's name with its unit
    step: float = 1.0
    shared: tuple[float, float] | None = None  # the range that all spectra have
    sounds: tuple[Recording, ...] = ()  # if all are sound, which is then taken as spectral frames
    like: tuple[str, ...] = ()  # the recordings' channels, if they are named

    @classmethod
    def of(cls, names: list[str], recordings: list[Recording], as_frames: bool) -> "Sampling":
        axes = {axis: name for name, own in zip(names[::-1], recordings[::-1]) if (axis := _axis_of(own))}
        if not axes:
            return cls()
        own = cls(next(filter(None, map(_axis_of, recordings))))
        grids = [grid for name, one in zip(names, recordings) if (grid := own._grid(name, one, axes[own.axis or ""]))]
        own = own._replace(step=median_high(step for _, step, _ in grids))
        if as_frames and all(map(sound.is_sound, recordings)):
            return own._replace(sounds=tuple(recordings))
        if len(grids) < len(recordings) or not heading_of(own.axis or "").spectrum:
            return own
        firsts, _, lasts = np.array(grids).T
        if lasts.min() - firsts.max() < LEAST_SHARED * np.median(lasts - firsts):
            late, early = (f"{names[k]} from {firsts[k]:g} to {lasts[k]:g}" for k in (firsts.argmax(), lasts.argmin()))
            raise WarpwiseError(
                f"The spectra share too little of their {own.axis}: {early}, and {late}. Leave one out."
            )
        return own._replace(shared=(firsts.max(), lasts.min()))

    @property
    def channels(self) -> list[str]:
        """Those of the trials, if they are named."""
        return sound.band_names(list(self.sounds)) if self.sounds else list(self.like)

    def trial(self, name: str, recording: Recording) -> Trial:
        values, missing, last = np.asarray(recording.values), recording.missing, recording.length - 1.0
        if not (grid := self._grid(name, recording, "the others")):
            return Trial(name, recording, values, missing if missing.any() else None, (0, last), None, recording.step)
        first, step, final = grid
        if self.sounds:
            values, missing = sound.levels_of(recording, list(self.sounds), Runner(1))
            hop = final / max(len(values) - 1, 1)
            return Trial(name, recording, values, missing if missing.any() else None, (0, last), (0, final), hop)
        ends, note = self.shared or (first, final), None
        span = (np.array(ends) - first) / step
        if span[0] < -1 or span[1] > last + 1:
            raise WarpwiseError(f"{name} does not cover the shape's {self.axis}, from {ends[0]:g} to {ends[1]:g}.")
        if (cut := np.abs(span - [0, last]).max() > SAME_RATE) or abs(step / self.step - 1) > SAME_RATE:
            places = np.linspace(span[0], span[1], max(2, round((ends[1] - ends[0]) / self.step) + 1))
            values, missing = sample_at(values, places), sample_at(missing.astype(float), places) > 0
            note, step = self._note(step, cut), self.step
        span = span if note else np.array([0, last])
        seconds = step if self.axis == SECONDS else None
        return Trial(name, recording, values, missing if missing.any() else None, tuple(span), ends, seconds, note)

    def _note(self, step: float, cut: bool) -> str:
        if cut and self.shared:
            return "cut to the {} that all share, from {:g} to {:g}".format(self.axis, *self.shared)
        if self.axis == SECONDS:
            return f"interpolated from {1 / step:.4g} Hz to the others' {1 / self.step:.4g} Hz"
        return f"interpolated to the others' step in {self.axis}"

    def _grid(self, name: str, recording: Recording, others: str) -> tuple[float, float, float] | None:
        """Its first even step on this axis, the step, and the last. Time counts from each one's own start."""
        if not (axis := _axis_of(recording)) or not self.axis or not (clock := recording.clock):
            return None
        if axis == self.axis == SECONDS:
            return 0.0, recording.step or 1, recording.duration
        change = conversion(unit_in(axis), unit_in(self.axis)) if bare_name(axis) == bare_name(self.axis) else None
        if change is None and (axis == SECONDS or self.axis == SECONDS):
            unknown, known = (others, name) if axis == SECONDS else (name, others)
            raise WarpwiseError(
                f"The clock of {known} is in seconds, and that of {unknown} is in no known unit of time. Name its unit "
                "in its heading, as in time [ms]."
            )
        if change is None and heading_of(axis).spectrum:
            raise WarpwiseError(f"{name} runs along {axis}, and {others} along {self.axis}. Give them all along one.")
        if change is None:
            return None
        first = 0.0 if heading_of(axis).time else clock.earliest * change.factor + change.shift
        step = clock.spacing[1] * change.factor
        return first, step, first + step * (recording.length - 1)


def _axis_of(recording: Recording) -> str | None:
    """A count of rows or frames is none."""
    if not (clock := recording.clock) or len(recording) < 2:
        return None
    return SECONDS if recording.step else None if clock.counts else clock.name
