"""The default method: the dynamics of a signature against its references, their neutral shape, and its timing."""

from math import comb
from typing import ClassVar

import numpy as np
from scipy.ndimage import gaussian_filter1d

from warpwise.alignment.paths import mean_partner
from warpwise.core.arrays import standardised
from warpwise.core.types import Array
from warpwise.separation.api import separate
from warpwise.signatures.features import features, mismatch, path_between
from warpwise.signatures.method import Comparison, bounded
from warpwise.signatures.references import Used
from warpwise.signatures.trace import Trace

USUAL_REFERENCES = 5
LOOSEST = 0.5  # References further apart than this earn no more leeway, or they would let strangers in.
MOVEMENT = slice(2, None)  # The features but position, which guides the path, and drifts from week to week.
STIFFNESS = 3.0  # of the neutral shape, for each feature

# Widths of smoothing, in samples of 10 ms:
TEMPO_WIDTH = 1.0  # just enough to hide a tablet's rounding
GAP_WIDTH = 2  # a stroke takes about ten
# Floors under logarithms, each near the least that genuine signatures show:
LEAST_DISTANCE, LEAST_SPREAD, LEAST_PRESSURE_SPREAD = 1e-3, 0.05, 0.01
MOST_SLUGGISH = 1.5  # The log of a ratio. Any further off is rejected anyway.
TURNOVERS = -3.2, -2.1  # Most writers' lie between these. A quicker hand, or a jerky mouse, earns no more leeway.
# Logs of a ratio, by which the spread of pressure departs from the references': the usual, and the most that counts.
USUAL_PRESSURE_CHANGE, MOST_PRESSURE_CHANGE = 0.15, 0.75

# The weights of `Dynamic.terms`: a logistic regression of forged against genuine, rounded. Each part's constant puts a
# typical genuine signature near 0. benchmarks/signature_weights.py fits them again. Other weights or features move the
# scores, so they need a new version of the template file, from which stored thresholds are carried over.
SHAPE = {
    "shape": 8.1,
    "references": 9.5,
    "pressure": 2.4,
    "own_shape": -5.8,
    "own_median": -5.0,
    "own_turnover": -3.6,
    "few": 0.8,
    "constant": -1.2,
}
TIMING = {"sluggish": 12.1, "own_vigour": 1.4, "constant": 2.8}


def _nearest(distances: Array, among: int) -> Array:
    """The expected least of `among` along the first axis, so that more references do not shift a score."""
    count, among = len(distances), min(among, len(distances))
    return np.average(np.sort(distances, axis=0), 0, [comb(count - 1 - k, among - 1) for k in range(count)])


def _turnover(trace: Trace) -> float:
    """The log of how quickly a signature's velocity turns over."""
    velocity = standardised(gaussian_filter1d(trace.velocity, TEMPO_WIDTH, axis=0))
    return float(np.log(np.diff(velocity, axis=0).var() + 1e-9))


def _vigour(trace: Trace) -> float:
    """The log of how much its speed varies."""
    speed = np.hypot(*trace.velocity.T)
    return float(np.log(speed.std() / speed.mean() + 1e-9))


def _pressure_spread(trace: Trace) -> float:
    return float(np.log(trace.pressure_spread + LEAST_PRESSURE_SPREAD))


class Dynamic:
    """A writer's habit, from the traces of the references and the neutral shape of their features."""

    THRESHOLDS: ClassVar = {"strict": 2.0, "default": 3.7, "loose": 5.5}
    CARRIED_MARGINS: ClassVar = {1: 3.0, 2: 1.5}

    def __init__(self, used: Used) -> None:
        self.references, count = used.features, len(used.traces)
        nu = STIFFNESS * self.references[0].shape[1]
        self.shape = separate(self.references, method="sts", nu=nu, workers=1).shape
        self.timings, aligned = map(np.array, zip(*map(self._on_shape, self.references)))
        self._middle = aligned.mean(0)
        self._pressure_spread = np.mean([_pressure_spread(trace) for trace in used.traces])
        self._turnover = np.mean([_turnover(trace) for trace in used.traces])
        # What a new genuine signature's gap from the middle would be, in part pooled over the whole shape.
        gaps = gaussian_filter1d(np.abs(aligned - self._middle)[..., MOVEMENT].sum(2).mean(0), GAP_WIDTH)
        self._usual_gaps = (gaps + gaps.mean()) / 2 * np.sqrt((count + 1) / (count - 1))

        nearest, _, median = (_nearest(own.T, USUAL_REFERENCES - 1).mean() for own in used.mismatches)
        allowed = min(LOOSEST / nearest, 1)
        few = max(1 / (count - 1) - 1 / (USUAL_REFERENCES - 1), 0)  # Few references tell less of their own spread.
        self._own_terms = {
            "own_shape": np.log(allowed * self._usual_gaps.mean()),
            "own_median": np.log(allowed * median + LEAST_DISTANCE),
            # A quick hand lies further from its references than a slow one, and is harder to forge.
            "own_turnover": np.clip(self._turnover, *TURNOVERS),
            # References that differ only in their vigour lie far apart, and should earn nothing by it.
            "own_vigour": np.log(np.std([_vigour(trace) for trace in used.traces], ddof=1) + LEAST_SPREAD),
            "few": few,
            "constant": 1.0,
        }

    def terms(self, trace: Trace) -> tuple[dict[str, float], tuple[Array, Array]]:
        """What the score weighs, and the rest of a Comparison."""
        values, shrink = bounded(features(trace), self.shape)
        _, steady, median = np.transpose([mismatch(reference, values) for reference in self.references])
        times, aligned = self._on_shape(values)
        gaps = np.abs(aligned - self._middle)[:, MOVEMENT].sum(1)
        pressure_change = min(abs(_pressure_spread(trace) - self._pressure_spread), MOST_PRESSURE_CHANGE)
        terms = {
            "shape": np.log(gaps.mean()),
            "references": np.log(np.sqrt(_nearest(steady, USUAL_REFERENCES) * median.mean()) + LEAST_DISTANCE),
            "pressure": max(pressure_change - USUAL_PRESSURE_CHANGE, 0),
            "sluggish": np.clip(self._turnover - _turnover(trace), 0, MOST_SLUGGISH),
        }
        departure = gaussian_filter1d(gaps, GAP_WIDTH) / self._usual_gaps
        return terms | self._own_terms, (times * shrink, departure)

    def compare(self, trace: Trace) -> Comparison:
        terms, rest = self.terms(trace)
        shape, timing = (float(sum(weight * terms[name] for name, weight in part.items())) for part in (SHAPE, TIMING))
        return Comparison(shape, timing, *rest)

    def _on_shape(self, values: Array) -> tuple[Array, Array]:
        path = path_between(self.shape, values)
        firsts = np.searchsorted(path[:, 0], np.arange(len(self.shape)))
        means = np.add.reduceat(values[path[:, 1]], firsts) / np.bincount(path[:, 0])[:, None]
        return mean_partner(path[:, 0], path[:, 1], len(self.shape)), means
