"""Error rates from scores, where a score at or below the threshold is accepted. Rates are shares, from 0 to 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_numbers
from warpwise.core.types import Array

Scores = Sequence[float] | Array


class Rates(NamedTuple):
    threshold: float
    false_accept: float
    false_reject: float


def _as_scores(scores: Scores, name: str) -> Array:
    values = as_numbers(scores, name)
    if values.ndim != 1 or not len(values) or np.isnan(values).any():
        raise WarpwiseError(f"{name} must be a list of at least one score, with no NaN.")
    return values


def rates_at(genuine: Scores, forged: Scores, threshold: float) -> Rates:
    return Rates(
        threshold, float(np.mean(np.less_equal(forged, threshold))), float(np.mean(np.greater(genuine, threshold)))
    )


def tradeoff(genuine: Scores, forged: Scores) -> tuple[Array, Array, Array]:
    """Every threshold that makes a difference, with its false-accept and false-reject rates."""
    genuine, forged = _as_scores(genuine, "genuine"), _as_scores(forged, "forged")
    thresholds = np.r_[-np.inf, np.unique(np.r_[genuine, forged])]
    accepted, passed = (
        np.asarray(np.searchsorted(np.sort(s), thresholds, "right") / len(s)) for s in (forged, genuine)
    )
    return thresholds, accepted, 1 - passed


def equal_error_rate(genuine: Scores, forged: Scores) -> float:
    """Find the rate at which false acceptances and false rejections cross.

    Parameters
    ----------
    genuine, forged : sequence of float
        Scores.

    Returns
    -------
    float
        A share, interpolated between thresholds.

    Raises
    ------
    WarpwiseError
        If either list is empty or has NaN.
    """
    _, accepted, rejected = tradeoff(genuine, forged)
    past = int(np.argmax(accepted >= rejected))
    return float(np.interp(0, (accepted - rejected)[past - 1 : past + 1], accepted[past - 1 : past + 1]))


def nearest_equal(genuine: Scores, forged: Scores) -> Rates:
    """The rates at the real threshold that comes nearest to the equal error rate."""
    thresholds, accepted, rejected = tradeoff(genuine, forged)
    k = np.abs(accepted - rejected).argmin()
    return Rates(float(thresholds[k]), float(accepted[k]), float(rejected[k]))


def threshold_for(forged: Scores, false_accept: float) -> float:
    """Find the highest threshold at which a new forgery like these has at most some chance of passing.

    A new score falls below the k-th lowest of n with chance k / (n + 1), whatever their distribution.

    Parameters
    ----------
    forged : sequence of float
        Scores.
    false_accept : float
        The chance, between 0 and 1.

    Returns
    -------
    float

    Raises
    ------
    WarpwiseError
        If there are too few forgeries for so small a chance.
    """
    if not isinstance(false_accept, float) or not 0 < false_accept < 1:
        raise WarpwiseError(f"The false-accept rate is a share between 0 and 1, such as 0.05, not {false_accept!r}.")
    rank, scores = math.floor(false_accept * (len(forged) + 1) + 1e-9), np.sort(_as_scores(forged, "forged"))
    if rank < 1:
        needed = math.ceil(1 / false_accept - 1 - 1e-9)
        raise WarpwiseError(
            f"A false-accept rate of {false_accept:g} takes at least {needed} forgeries to set, not {len(forged)}."
        )
    finite = scores[:rank][np.isfinite(scores[:rank])]
    if not len(finite):
        raise WarpwiseError("All of the forgeries are dots, fragments or copies, so they say nothing of a threshold.")
    return float(np.nextafter(finite[-1], -np.inf))
