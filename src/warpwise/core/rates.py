"""Series at one sampling rate. A distance sums over samples, so one logged four times as fast would seem far away."""

from collections.abc import Iterable, Sequence
from statistics import median_high

import numpy as np

from warpwise.core.recording import Recording, clock_of_index
from warpwise.core.series import Marked
from warpwise.core.signals import at_length
from warpwise.core.types import Array

SAME_RATE = 0.05  # Rates that differ by a smaller share are left as they are.


def step_of(series: object) -> float | None:
    """The seconds between its samples. The rows of a pandas object stand as they are, so an uneven index gives none."""
    if isinstance(series, Recording | Marked):
        return series.clock.step if series.clock else None
    clock = None if isinstance(series, np.ndarray) else clock_of_index(series)
    return clock.step if clock and clock.even else None


def usual_step(steps: Iterable[float | None]) -> float | None:
    return median_high(known) if (known := [step for step in steps if step]) else None


def at_step(values: Array, own: float | None, wanted: float | None) -> Array:
    if not (own and wanted) or abs(own / wanted - 1) <= SAME_RATE:
        return values
    return at_length(np.asarray(values), max(round((len(values) - 1) * own / wanted) + 1, 2))


def at_one_rate(given: Sequence[object], values: Sequence[Array]) -> list[Array]:
    steps = [step_of(series) for series in given]
    return [at_step(own, step, usual_step(steps)) for own, step in zip(values, steps)]
