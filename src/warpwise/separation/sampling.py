"""Trials at one sampling rate. Timings count samples, so one logged at twice the rate would look twice as slow."""

from collections import defaultdict
from statistics import median_high
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import resampled
from warpwise.core.recording import Recording
from warpwise.core.types import Array

SAME_RATE = 0.05  # Rates that differ by a smaller share are left as they are.


class Trial(NamedTuple):
    """A recording as it is separated."""

    name: str
    recording: Recording
    values: Array
    step: float | None  # seconds between its samples

    @property
    def missing(self) -> Array | None:
        """Which of `values` were not seen, if any."""
        missing = self.recording.missing
        return resampled(missing.astype(float), len(self.values)) > 0 if missing.any() else None

    @property
    def stretch(self) -> float:
        """The recording's even steps in one sample of `values`."""
        return (len(self.recording.values) - 1) / max(len(self.values) - 1, 1)

    @property
    def note(self) -> str | None:
        """Says so if it was brought to the others' rate."""
        if self.step and self.recording.step and self.step != self.recording.step:
            return f"interpolated from {1 / self.recording.step:.4g} Hz to the others' {1 / self.step:.4g} Hz"
        if self.recording.clock and len(self.values) != len(self.recording.values):
            return f"interpolated to the others' step in {self.recording.clock.name}"
        return None

    def rows_of(self, samples: Array) -> Array:
        return self.recording.rows_of(samples * self.stretch) if self.recording.resampled else samples * self.stretch

    @property
    def rows_in_a_sample(self) -> float:
        return (len(self.recording) - 1) / max(len(self.values) - 1, 1)


def usual_steps(recordings: list[Recording]) -> dict[str, float]:
    """The median step in seconds, and along each other axis, such as a wavelength."""
    steps = defaultdict(list)
    for axis, step in (own.clock.spacing for own in recordings if own.clock):
        steps[axis].append(step)
    return {axis: median_high(own) for axis, own in steps.items()}


def at_step(name: str, recording: Recording, usual: dict[str, float]) -> Trial:
    values = np.asarray(recording.values)
    axis, step = recording.clock.spacing if recording.clock else ("", 0.0)
    if not (step and usual.get(axis)) or abs(step / usual[axis] - 1) <= SAME_RATE:
        return Trial(name, recording, values, recording.step)
    length = max(2, round((len(values) - 1) * step / usual[axis]) + 1)
    return Trial(name, recording, resampled(values, length), usual[axis] if recording.step else None)


def at_one_rate(names: list[str], recordings: list[Recording]) -> list[Trial]:
    usual = usual_steps(recordings)
    return [at_step(name, recording, usual) for name, recording in zip(names, recordings)]
