"""A few seconds, such as one stride over force plates: too little to learn a relation from, or to judge one.

Any mixture of many smooth channels fits at any time. So each channel only meets its best partner among the others and
their derivatives, and that refines a time which the user has bounded.
"""

import numpy as np

from warpwise.core.arrays import bridged, sample_at, standardised
from warpwise.core.signals import smoothed
from warpwise.core.types import Array
from warpwise.features.prepared import Prepared
from warpwise.timing.clocks.pair import Hint, Pair
from warpwise.timing.judge.relation import information

FEWEST, MOST = 32, 1000  # samples of the overlap, at the slower one's rate
MOST_LAGS = 200
ORDERS = (0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1)  # of the derivatives of x and of y that are compared
MEMORY = 8  # samples that are worth one independent sample
STRAY = 0.05  # the chance that the channels tell nothing, so that the whole bound stays possible


def refined_within(pair: Pair, hint: Hint) -> tuple[float, float] | None:
    """The posterior mean of the seconds by which y lies later than stated, and its standard deviation."""
    assert hint.stated and hint.within
    step = pair.steps[-1]
    first, last = pair.overlap(hint.stated)
    times, reach = np.arange(first, last, step), hint.within / step
    if not FEWEST <= len(times) <= MOST or reach > min(MOST_LAGS, len(times) / 2):
        return None
    lags = np.linspace(-reach, reach, 2 * int(np.ceil(reach)) + 1)
    places = hint.stated(times) / step
    x, y = (
        _derivatives(pair.x, step / pair.x_step, places, reach),
        _derivatives(pair.y, step / pair.y_step, times / step, 0),
    )
    nats = np.zeros(len(lags))
    for x_order, y_order in ORDERS:
        b = standardised(y[y_order][: len(times)])
        for k, lag in enumerate(lags):
            a = standardised(sample_at(x[x_order], places - places[0] + reach + lag))
            shared = information((a.T @ b / len(b))[..., None])
            nats[k] += (shared.max(0).mean() + shared.max(1).mean()) / 2 * len(b) / MEMORY
    weights = np.exp(nats - nats.max())
    weights = (1 - STRAY) * weights / weights.sum() + STRAY / len(lags)
    mean = weights @ lags
    return float(step * mean), float(step * np.sqrt(weights @ np.square(lags - mean) + 1))


def _derivatives(prepared: Prepared, step: float, samples: Array, margin: float) -> list[Array]:
    """The channels, their slopes and their curvatures, from a margin before some samples of that step to one after."""
    values, missing, _ = prepared.at(step * np.arange(samples[0] - margin, samples[-1] + margin + 1), step)
    values = np.column_stack([bridged(channel) for channel in np.where(missing, np.nan, values).T])
    values = smoothed(values * (np.ptp(values, axis=0) > 1e-9 * np.abs(values).max(0)), 1.0)
    slopes = np.gradient(values, axis=0)
    return [values, slopes, np.gradient(slopes, axis=0)]
