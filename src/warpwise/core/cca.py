"""Canonical correlation analysis (Hotelling, 1936), with a ridge."""

from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array


class Canonical(NamedTuple):
    x_axes: Array  # (..., channels of x, components)
    y_axes: Array
    correlations: Array  # (..., components), the largest first


def whitener(covariance: Array) -> Array:
    """The lower triangular W for which W C W' is the identity."""
    return np.linalg.inv(np.linalg.cholesky(covariance))


def cca(xx: Array, yy: Array, xy: Array, ridge: float) -> Canonical:
    """The directions in which x and y correlate most, from their covariances. Leading axes are a batch."""
    x_whitener, y_whitener = (whitener(own + ridge * np.eye(own.shape[-1])) for own in (xx, yy))
    left, correlations, right = np.linalg.svd(x_whitener @ xy @ y_whitener.mT, full_matrices=False)
    return Canonical(x_whitener.mT @ left, y_whitener.mT @ right.mT, correlations)
