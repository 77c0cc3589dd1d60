"""The relation between paired features, by canonical correlation: the paper's SMI in a small basis."""

from typing import NamedTuple

import numpy as np

from warpwise.core.cca import cca
from warpwise.core.signals import TINY
from warpwise.core.types import Array

FOLDS, PIECES = 4, 16
COMPONENTS = 3
RIDGE = 1e-2
CLOSEST = 0.9995  # The largest correlation that is believed. Interpolation alone leaves more than this unexplained.


class Mixtures(NamedTuple):
    """The few mixtures of each series' features that go together, each scaled by how much it tells.

    Their total power is 1. Leading axes are a batch.
    """

    x_axes: Array
    y_axes: Array
    correlations: Array


def information(correlations: Array) -> Array:
    """The mutual information of Gaussians with these canonical correlations, in nats a sample."""
    return -np.log1p(-np.square(np.minimum(correlations, CLOSEST))).sum(-1) / 2


def mixtures_of(a: Array, b: Array) -> Mixtures:
    """Of paired samples whose means are near 0."""
    both = np.c_[a, b]
    return _mixtures(both.T @ both, len(a), a.shape[1])


def held_out_mixtures(a: Array, b: Array) -> tuple[Mixtures, Array]:
    """Of paired (stripes, samples, features): for each fold those of the other folds, and each stripe's fold.

    The stripes are cut into pieces of about equal energy, which take the folds in turn.
    """
    energy = np.sqrt(np.einsum("ksf,ksf->k", a, a) * np.einsum("ksf,ksf->k", b, b)) + TINY
    pieces = ((np.cumsum(energy, dtype=float) - energy / 2) * (PIECES / energy.sum(dtype=float))).astype(int)
    folds = np.cumsum(np.diff(pieces, prepend=0) > 0) % FOLDS
    both = np.concatenate([a, b], axis=2)
    parts = (both[folds == fold].reshape(-1, both.shape[2]) for fold in range(FOLDS))
    sums = np.array([part.T @ part for part in parts])
    return _mixtures(sums.sum(0) - sums, a[..., 0].size * (1 - 1 / FOLDS), a.shape[2]), folds


def _mixtures(sums: Array, count: float, width: int) -> Mixtures:
    moments, x, y = sums.astype(float) / count, slice(width), slice(width, None)
    moments /= np.trace(moments, axis1=-2, axis2=-1)[..., None, None] / moments.shape[-1] + TINY
    x_axes, y_axes, correlations = cca(moments[..., x, x], moments[..., y, y], moments[..., x, y], RIDGE)
    r = np.minimum(correlations[..., :COMPONENTS], CLOSEST)
    by_chance = moments.shape[-1] / count
    weights = np.sqrt(np.maximum(r**2 - 2 * by_chance, r**4 / 100)) / (1 - r**2) + TINY
    sizes = np.sqrt(weights / weights.sum(-1, keepdims=True))[..., None, :]
    x_axes, y_axes = ((axes[..., :COMPONENTS] * sizes).astype(np.float32) for axes in (x_axes, y_axes))
    return Mixtures(x_axes, y_axes, r)
