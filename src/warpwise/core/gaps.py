"""Series with gaps: something to stand in for what was not seen, and a weight that says so."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from warpwise.core.signals import TINY, at_length, time_scale
from warpwise.core.types import Array

MOST_PREDICTORS = 32  # channels, from which a missing one is estimated
RIDGE = 1e-3


class Observed(NamedTuple):
    """A series with no NaN. `seen` is the share of each sample that is known, or None if all of it is."""

    values: Array
    seen: Array | None = None

    @property
    def weights(self) -> Array:
        return np.ones(len(self.values)) if self.seen is None else self.seen

    def at_length(self, length: int) -> "Observed":
        if length == len(self.values):
            return self
        return Observed(at_length(self.values, length), None if self.seen is None else at_length(self.seen, length))


def observed(values: Array, missing: Array) -> Observed:
    """Fill each gap from the other channels where they tell, and else from its edges, fading to the mean.

    A filter needs something there. Only the part that other channels explain counts as seen.
    """
    dead = missing.all(0)
    values, missing = np.where(dead, 0.0, values), missing & ~dead
    if not missing.any():
        return Observed(values)
    known = np.ma.array(values, mask=missing)
    mean, std = known.mean(0).data, known.std(0).data
    varies = std > 0
    z = np.where(missing, 0, (values - mean) / np.where(varies, std, 1))
    scale = time_scale(z[~missing.any(1)]) if (~missing.any(1)).sum() > 2 else 1.0

    filled, unknown = z.copy(), np.zeros(z.shape)
    for c in np.flatnonzero(missing.any(0)).tolist():
        lost = missing[:, c]
        estimate, explained = _from_others(z, missing, c)
        residual = np.interp(np.arange(len(z)), np.flatnonzero(~lost), (z[:, c] - estimate)[~lost])
        fading = np.exp(-np.square(distance_transform_edt(lost) / (2 * scale)))
        filled[lost, c], unknown[lost, c] = (estimate + fading * residual)[lost], 1 - explained[lost]
    seen = 1 - unknown[:, varies].sum(1) / max(varies.sum(), 1)
    return Observed(np.where(missing, filled * std + mean, values), np.square(seen))


def _from_others(z: Array, missing: Array, channel: int) -> tuple[Array, Array]:
    """A channel's regression on those that are mostly there when it is not, and the share that this explains."""
    lost = missing[:, channel]
    alone = lost & ~missing.all(1)
    others = np.flatnonzero(missing[alone].mean(0) < 0.5) if alone.any() else np.empty(0, int)
    if len(others) > MOST_PREDICTORS:
        others = others[np.argsort(-np.abs(z[:, channel] @ z[:, others]))[:MOST_PREDICTORS]]
    rows = ~lost & ~missing[:, others].any(1)
    if not len(others) or rows.sum() < 4 * len(others):
        return np.zeros(len(z)), np.zeros(len(z))
    design = np.c_[z[:, others], np.ones(len(z))]
    gram = design[rows].T @ design[rows] + RIDGE * rows.sum() * np.eye(len(others) + 1)
    estimate = design @ np.linalg.solve(gram, design[rows].T @ z[rows, channel])
    explained = max(1 - np.square(z[:, channel] - estimate)[rows].mean() / (z[rows, channel].var() + TINY), 0)
    present = (~missing[:, others]).mean(1)
    return np.where(present > 0, estimate, 0), explained * present
