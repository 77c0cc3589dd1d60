"""A long series at other times, filtered of what the new steps could not hold."""

from typing import NamedTuple

import numpy as np

from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.types import Array
from warpwise.kernels.filtering import TABLED, filter_at

SAMPLES_A_JOB = 1e6
SINC_LOBES, SINC_CUTOFF, KAISER = 10, 0.88, 6.0  # The cutoff is a share of half the rate. Aliases fall by 60 dB.


def _tabled(reach: float) -> Array:
    return np.arange(int(reach * TABLED)) / TABLED


_near, _far = _tabled(1.5), _tabled(SINC_LOBES)
SMOOTH = np.r_[np.where(_near < 0.5, 0.75 - _near**2, (1.5 - _near) ** 2 / 2), 0, 0]
"""The quadratic B-spline: short, never negative, and without delay at any fraction of a sample."""
SHARP = np.r_[np.sinc(SINC_CUTOFF * _far) * np.i0(KAISER * np.sqrt(1 - (_far / SINC_LOBES) ** 2)), 0, 0]
"""A windowed sinc, which leaves what it passes unchanged."""


class Filtered(NamedTuple):
    """Each is (times, channels)."""

    values: Array
    power: Array  # of the change from sample to sample
    seen: Array  # the share of the filter's weight that lay on samples which were not missing


def filtered(values: Array, missing: Array | None, times: Array, step: float, shape: Array, runner: Runner) -> Filtered:
    """At fractional indices that lie `step` samples apart, or at least 1."""
    mask = np.zeros((0, 0), bool) if missing is None else missing
    values = np.require(values, np.float64, ["C", "E"])

    def some(part: slice) -> Array:
        out = np.empty((3, len(times[part]), values.shape[1]))
        filter_at(values, mask, np.ascontiguousarray(times[part], float), max(float(step), 1.0), shape, out)
        return out

    parts = blocks_of(len(times), 1, SAMPLES_A_JOB / step / values.shape[1])
    return Filtered(*np.concatenate(list(runner.map(some, zip(parts))) or [some(slice(0))], axis=1))
