"""The period of a repeating signal, from its autocorrelation."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from warpwise.core.arrays import runs
from warpwise.core.types import Array

LONGEST_PERIOD = 2 / 3  # of the series
LEAST_RISE = 0.1  # The autocorrelation must come back up by this much, or its peak is only a ripple.
LEAST_CORRELATION = 0.2  # at the best lag
NEARLY_BEST = 0.75  # Of the best peak. A multiple of the period may by chance be a little better than the period.


class Period(NamedTuple):
    samples: int
    correlation: float


def period_of(series: Array) -> Period | None:
    """The first lag at which a (time, channels) series resembles itself almost as well as it ever does, if any.

    >>> period_of(np.sin(np.arange(500) / 8)[:, None]).samples
    50
    """
    likeness = _autocovariance(series)[: int(LONGEST_PERIOD * len(series)) + 1]
    risen = likeness - np.minimum.accumulate(likeness) > LEAST_RISE * likeness[0]
    if not risen.any() or (best := likeness[risen].max()) < LEAST_CORRELATION * likeness[0]:
        return None
    start, stop = runs(risen & (likeness > NEARLY_BEST * best))[0]
    lag = int(start + likeness[start:stop].argmax())
    return Period(lag, float(likeness[lag] / likeness[0]))


def _autocovariance(series: Array) -> Array:
    size = next_fast_len(2 * len(series), True)
    return irfft(np.square(np.abs(rfft(series - series.mean(0), size, axis=0))).sum(1), size)
