"""Trials at one sampling rate. Timings count samples, so one logged at twice the rate would look twice as slow."""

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

    def rows_of(self, samples: Array) -> Array:
        return self.recording.rows_of(samples * self.stretch) if self.recording.resampled else samples * self.stretch

    @property
    def rows_in_a_sample(self) -> float:
        return (len(self.recording) - 1) / max(len(self.values) - 1, 1)


def usual_step(recordings: list[Recording]) -> float | None:
    steps = sorted(recording.step for recording in recordings if recording.step)
    return steps[len(steps) // 2] if steps else None


def at_step(name: str, recording: Recording, usual: float | None) -> Trial:
    values, step = np.asarray(recording.values), recording.step
    if not step or not usual or abs(step / usual - 1) <= SAME_RATE:
        return Trial(name, recording, values, step)
    return Trial(name, recording, resampled(values, max(2, round((len(values) - 1) * step / usual) + 1)), usual)


def at_one_rate(names: list[str], recordings: list[Recording]) -> list[Trial]:
    usual = usual_step(recordings)
    return [at_step(name, recording, usual) for name, recording in zip(names, recordings)]
