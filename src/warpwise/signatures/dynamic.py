"""The default method: the dynamics of a signature against its references, their neutral shape, and its timing."""

from math import comb
from typing import ClassVar

import numpy as np
from scipy.ndimage import gaussian_filter1d

from warpwise.alignment.paths import mean_partner
from warpwise.core.arrays import standardised
from warpwise.core.types import Array
from warpwise.kernels.manhattan import manhattan_path
from warpwise.separation.api import separate
from warpwise.signatures.method import Comparison, bounded
from warpwise.signatures.trace import Trace

SIDE_STEP = 0.1  # the cost of a step off the diagonal, in standard deviations of a feature
TILT = 0.5  # the weight of the pen's two angles, where every other feature has 1
USUAL_REFERENCES = 5
LOOSEST = 0.5  # References further apart than this earn no more leeway, or they would let strangers in.

STIFFNESS = 3.0  # of the neutral shape, for each feature

STILL = 0.05  # Of the mean speed. A slower pen has no direction to speak of.
WILD = 4  # standard deviations, at which a feature is clipped
# Widths of smoothing, in samples of 10 ms:
ACCELERATION_WIDTH, TEMPO_WIDTH = 0.5, 1.0  # just enough to hide a tablet's rounding
GAP_WIDTH, PATCH_WIDTH, PACE_WIDTH = 2, 4, 6  # a stroke takes about ten
# Floors under logarithms, each near the least that genuine signatures show:
LEAST_DISTANCE, LEAST_RHYTHM, LEAST_TEMPO_SPREAD, LEAST_PACE = 1e-3, 0.01, 0.05, 0.1
MOST_TEMPO = 1.5  # The log of a ratio. Any further off is rejected anyway.

# The weights of `Dynamic.terms`: a logistic regression of forged against genuine, rounded and adjusted. Each part's
# constant puts a typical genuine signature at 0. benchmarks/signature_weights.py fits them again. Stored templates
# must keep their verdicts, so other weights or features need a new method name.
SHAPE = {"nearest": 4.5, "shape": 7.5, "patches": 3.5, "own": -12.0, "few": 2.7, "few_own": 1.5, "constant": 5.6}
TIMING = {"sluggish": 5.5, "slow": 1.2, "rhythm": 0.6, "own_tempo": 1.2, "constant": 3.7}


def features(trace: Trace) -> Array:
    """Position, velocity, speed, direction, acceleration, rate of turn, pressure and tilt, weighted to a mean of 1."""
    speed = np.hypot(*trace.velocity.T)
    direction = trace.velocity / (speed + STILL * speed.mean() + 1e-12)[:, None]
    acceleration = np.gradient(gaussian_filter1d(trace.velocity, ACCELERATION_WIDTH, axis=0), axis=0)
    turning = np.gradient(direction, axis=0)
    turn = direction[:, 0] * turning[:, 1] - direction[:, 1] * turning[:, 0]
    values = standardised(np.c_[trace.position, trace.velocity, speed, direction, acceleration, turn, trace.extras])
    weights = np.ones(values.shape[1])
    weights[len(weights) - 2 * (trace.extras.shape[1] >= 2) :] = TILT
    return np.clip(values, -WILD, WILD) * weights / weights.sum()


def distance(a: Array, b: Array) -> float:
    """The mean absolute difference of features along the best path, with its side steps."""
    path, length = manhattan_path(a, b, SIDE_STEP), (len(a) + len(b)) / 2
    return float(np.abs(a[path[:, 0]] - b[path[:, 1]]).sum() + 2 * SIDE_STEP * (len(path) - length)) / length


def between_references(references: list[Array]) -> Array:
    """(references, references - 1): the distance from each to each other."""
    count = len(references)
    found = np.zeros((count, count))
    for a, b in zip(*np.triu_indices(count, 1)):
        found[a, b] = found[b, a] = distance(references[a], references[b])
    return found[~np.eye(count, dtype=bool)].reshape(count, -1)


def nearest_others(traces: list[Trace]) -> Array:
    """For each reference, the distance to the one most like it."""
    return between_references([features(trace) for trace in traces]).min(1)


def _nearest(distances: Array, among: int) -> Array:
    """The expected least of `among` along the first axis, so that more references do not shift a score."""
    count, among = len(distances), min(among, len(distances))
    return np.average(np.sort(distances, axis=0), 0, [comb(count - 1 - k, among - 1) for k in range(count)])


def _tempo(trace: Trace) -> Array:
    """The logs of how long a signature takes, and of how quickly its velocity turns over."""
    velocity = standardised(gaussian_filter1d(trace.velocity, TEMPO_WIDTH, axis=0))
    return np.log([trace.seconds, np.diff(velocity, axis=0).var() + 1e-9])


def _paces(timings: Array) -> Array:
    """The log of the local slope of each timing."""
    return np.log(gaussian_filter1d(np.diff(timings), PACE_WIDTH) + LEAST_PACE)


class Dynamic:
    """A writer's habit, from the traces of the references and the neutral shape of their features."""

    THRESHOLDS: ClassVar = {"strict": 2.0, "default": 3.7, "loose": 5.5}

    def __init__(self, traces: list[Trace], shape: Array | None = None, nu: float = 0.0) -> None:
        self.references = [features(trace) for trace in traces]
        if shape is None:
            found = separate(self.references, method="sts", nu=STIFFNESS * self.references[0].shape[1], workers=1)
            shape, nu = found.shape, found.nu
        self.shape, self.nu = shape, nu
        self.timings, self._aligned = map(np.array, zip(*map(self._on_shape, self.references)))
        self._middle, self._pace = self._aligned.mean(0), _paces(self.timings).mean(0)
        tempos = np.array([_tempo(trace) for trace in traces])
        self._tempo = tempos.mean(0)

        count = len(traces)
        own = np.log(min(_nearest(between_references(self.references).T, USUAL_REFERENCES - 1).mean(), LOOSEST))
        few = max(1 / (count - 1) - 1 / (USUAL_REFERENCES - 1), 0)  # Few references tell less of their own spread.
        self._own_terms = {"own": own, "few": few, "few_own": few * own, "constant": 1.0}
        # References that differ in tempo lie far apart for that alone, which `own` would reward too much.
        self._own_terms["own_tempo"] = np.log(tempos[:, 1].std(ddof=1) + LEAST_TEMPO_SPREAD)
        # What a new genuine signature's gap from the middle would be, in part pooled over the whole shape.
        gaps = gaussian_filter1d(np.abs(self._aligned - self._middle).sum(2).mean(0), GAP_WIDTH)
        self._usual_gaps = (gaps + gaps.mean()) / 2 * np.sqrt((count + 1) / (count - 1))

    def terms(self, trace: Trace) -> tuple[dict[str, float], tuple[Array, Array]]:
        """What the score weighs, and the rest of a Comparison."""
        values, shrink = bounded(features(trace), self.shape)
        distances = np.array([distance(reference, values) for reference in self.references])
        times, aligned = self._on_shape(values)
        gaps = np.abs(aligned - self._middle).sum(1)
        # Writers have variants, so each patch may follow whichever reference it is most like.
        patches = _nearest(gaussian_filter1d(np.abs(aligned - self._aligned).sum(2), PATCH_WIDTH), USUAL_REFERENCES)
        pace = _paces(times * shrink) - self._pace
        seconds, turnover = np.clip(_tempo(trace) - self._tempo, -MOST_TEMPO, MOST_TEMPO)
        terms = {
            "nearest": np.log(_nearest(distances, USUAL_REFERENCES) + LEAST_DISTANCE),
            "shape": np.log(gaps.mean()),
            "patches": np.log(patches.mean() + LEAST_DISTANCE),
            "rhythm": np.log(np.abs(pace - np.median(pace)).mean() + LEAST_RHYTHM),
            "slow": max(seconds, 0),
            "sluggish": max(-turnover, 0),
        }
        departure = gaussian_filter1d(gaps, GAP_WIDTH) / self._usual_gaps
        return terms | self._own_terms, (times * shrink, departure)

    def compare(self, trace: Trace) -> Comparison:
        terms, rest = self.terms(trace)
        shape, timing = (float(sum(weight * terms[name] for name, weight in part.items())) for part in (SHAPE, TIMING))
        return Comparison(shape, timing, *rest)

    def _on_shape(self, values: Array) -> tuple[Array, Array]:
        path = manhattan_path(self.shape, values, SIDE_STEP)
        firsts = np.searchsorted(path[:, 0], np.arange(len(self.shape)))
        means = np.add.reduceat(values[path[:, 1]], firsts) / np.bincount(path[:, 0])[:, None]
        return mean_partner(path[:, 0], path[:, 1], len(self.shape)), means
