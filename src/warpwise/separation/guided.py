"""Soft alignment in a time that is proportional to the length: near the timing that thinned copies give."""

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.signals import NOT_ZERO, at_length
from warpwise.core.types import Array
from warpwise.elastic.soft import Expectations, expectations

MOST_CELLS = 1200**2  # that are all weighed
THINNER = 4  # times
REACH = 8 * THINNER  # samples to each side of the coarse timing


def guided_expectations(shape: Array, series: Array, nu: float, band: int | None) -> Expectations:
    if band is not None or len(shape) * len(series) <= MOST_CELLS or min(len(shape), len(series)) < 4 * REACH:
        return expectations(shape, series, nu, band)
    thin_shape, thin_series = (at_length(own, len(own) // THINNER) for own in (shape, series))
    fainter = shape.var(0).sum() / (thin_shape.var(0).sum() + NOT_ZERO)
    coarse = guided_expectations(thin_shape, thin_series, nu * THINNER * fainter, None).times
    coarse[[0, -1]] = 0, len(thin_series) - 1
    guide = sample_at(coarse, np.linspace(0, len(coarse) - 1, len(shape))) * (len(series) - 1) / coarse[-1]
    times, std, values, log_kernel = expectations(shape, sample_at(series, guide), nu, REACH)
    return Expectations(sample_at(guide, times), std * sample_at(np.gradient(guide), times), values, log_kernel)
