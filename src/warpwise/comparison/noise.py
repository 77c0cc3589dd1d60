"""Trials that are equally noisy, whatever their group.

Relabelling is an exact test only of trials that are alike but for the effect. A noisier group's timings and peaks
scatter more, and would pass for a difference. So the quieter trials are given the noise that they lack.
"""

from collections.abc import Callable

import numpy as np

from warpwise.core.arrays import MAD_TO_STD
from warpwise.core.types import Array
from warpwise.separation.sampling import Trial

ORDER, GAIN = 3, 20  # the difference that leaves only noise, and what it multiplies a variance by
UNEQUAL = 1.5  # times, between variances
NEGLIGIBLE = 0.005  # of a channel's spread


def equally_noisy(trials: list[Trial], expected: Callable[[Array], Array], seed: int) -> list[Trial] | None:
    """None if they are already. `expected` gives what the design leads one to expect of each trial's numbers."""
    if min(len(trial.values) for trial in trials) <= 2 * ORDER:
        return None
    spreads = np.median([np.nanstd(trial.values, axis=0) for trial in trials], axis=0)
    floor = np.square(NEGLIGIBLE * spreads) + np.finfo(float).tiny
    own = np.array([_noise_variances(trial.values) for trial in trials])
    usual = np.exp(expected(np.log(own + floor)))
    lacking = (usual.max(0) - usual) * (usual.max(0) > UNEQUAL * usual.min(0))
    if not lacking.any():
        return None
    rng = np.random.default_rng([seed, len(trials)])
    return [
        trial._replace(values=trial.values + rng.normal(size=trial.values.shape) * np.sqrt(variances))
        for trial, variances in zip(trials, lacking)
    ]


def _noise_variances(values: Array) -> Array:
    differences = np.ma.masked_invalid(np.abs(np.diff(values, ORDER, axis=0)))
    return np.square(MAD_TO_STD * np.ma.filled(np.ma.median(differences, axis=0), 0)) / GAIN
