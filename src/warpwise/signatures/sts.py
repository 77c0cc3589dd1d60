"""Shape and time separation as published (Marteau, equations 11 to 13)."""

from typing import ClassVar

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.types import Array
from warpwise.elastic.soft import expectations
from warpwise.separation.api import separate
from warpwise.separation.result import slope_and_area, time_distance
from warpwise.signatures.method import Comparison, bounded
from warpwise.signatures.references import Used
from warpwise.signatures.trace import Trace

ALPHA = 0.85  # the weight of shape against time, as in the paper
LEAST_TIME_DISTANCE = 0.01  # The distance is a product that is often 0 by chance, which its logarithm would reward.


def features(trace: Trace) -> Array:
    """The paper's preprocessing: position and pressure are standardised, and the rest put between 0 and 1."""
    pressed = trace.extras.shape[1] % 2
    rest = np.c_[trace.down, trace.extras[:, pressed:]]
    return np.c_[
        standardised(trace.position), trace.extras[:, :pressed], (rest - rest.min(0)) / (np.ptp(rest, axis=0) + 1e-12)
    ]


class Sts:
    """The form of the fusion is ours: alpha * log(shape distance) + (1 - alpha) * log(time distance), with the first
    divided by the root of the references' own, and the second kept from 0."""

    THRESHOLDS: ClassVar = {"strict": -1.1, "default": -0.85, "loose": -0.5}
    CARRIED_MARGINS: ClassVar = {1: 0.1}

    def __init__(self, used: Used) -> None:
        references = [features(trace) for trace in used.traces]
        found = separate(references, method="sts", workers=1)
        self.shape, self.nu = shape, nu = found.shape, found.nu
        own = [expectations(shape, reference, nu) for reference in references]
        self.timings = np.array([e.times for e in own])
        self._usual_timing = np.mean([slope_and_area(timing) for timing in self.timings], axis=0)
        spread = np.mean([np.square(e.values - shape).sum(1) for e in own])
        self._usual_distance = spread * (len(own) + 1) / (len(own) - 1) + 1e-12

    def compare(self, trace: Trace) -> Comparison:
        values, shrink = bounded(features(trace), self.shape)
        found = expectations(self.shape, values, self.nu)
        times, squares = found.times * shrink, np.square(found.values - self.shape).sum(1)
        shape = ALPHA * np.log(squares.mean() / np.sqrt(self._usual_distance) + 1e-12)
        timing = (1 - ALPHA) * np.log1p(time_distance(times, self._usual_timing) / LEAST_TIME_DISTANCE)
        return Comparison(float(shape), float(timing), times, np.sqrt(squares / self._usual_distance))
