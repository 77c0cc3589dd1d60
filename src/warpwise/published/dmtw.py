"""Dynamic manifold temporal warping (Gong and Medioni), as Yamada et al. describe it in section 3.3."""

from dataclasses import dataclass

import numpy as np

from warpwise.alignment.paths import PathFinder
from warpwise.alignment.result import Alignment
from warpwise.core.inputs import as_unlike_pair
from warpwise.core.series import as_band, require_variation
from warpwise.core.types import Array, Json, SeriesLike
from warpwise.elastic.sweep import Sweep

VOTERS = 3  # samples either side


def tangents(series: Array) -> Array:
    """The manifold's direction at each sample, by tensor voting.

    Each neighbour in time votes that the manifold is normal to everything but the line between them, and more weakly
    the further away it is. The direction with the fewest such votes is the tangent.
    """
    offsets = np.r_[-VOTERS:0, 1 : VOTERS + 1]
    lines = series[np.clip(np.arange(len(series))[:, None] + offsets, 0, len(series) - 1)] - series[:, None]
    lengths = np.linalg.norm(lines, axis=2, keepdims=True)
    reach = lengths.max(1, keepdims=True)
    votes = lines / np.maximum(lengths, 1e-300) * np.exp(-np.square(lengths / np.maximum(reach, 1e-300)) / 2)
    return np.linalg.svd(votes, full_matrices=False)[2][:, 0]


def places(series: Array) -> Array:
    """(time, 1): how far along its manifold each sample is, from 0 to 1. Movement across the tangent is noise."""
    steps, along = np.diff(series, axis=0), tangents(series)
    travelled = np.r_[0, np.cumsum(np.abs((steps * along[:-1]).sum(1)) + np.abs((steps * along[1:]).sum(1)))]
    return (travelled / max(travelled[-1], 1e-300))[:, None]


FINDER = PathFinder(require_variation, places, lambda x, y, band: Sweep(x, y, band).path())


@dataclass(frozen=True, eq=False, repr=False)
class DmtwAlignment(Alignment):
    method = "dmtw"
    band: int | None

    @property
    def parameters(self) -> Json:
        return {"band": self.band}

    def _headline(self) -> str:
        return "Aligned by dmtw: matched places along each recording's own curve."


def dmtw(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> Alignment:
    """Map each series to its place along a smooth curve, and align those places by DTW.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with any channels. They must trace like curves, with little noise.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.

    Returns
    -------
    Alignment

    Raises
    ------
    WarpwiseError
        If a series is empty, constant or not finite.

    References
    ----------
    Gong and Medioni (2011), Dynamic manifold warping for view invariant action recognition.

    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 3.3.

    Examples
    --------
    >>> t = np.linspace(0, 1, 101)
    >>> int(dmtw(np.c_[np.cos(3 * t), np.sin(3 * t)], 5 * t**2).x_index[50])
    25
    """
    (first, second), band = as_unlike_pair(x, y), as_band(band)
    require_variation(first.values, "x")
    require_variation(second.values, "y")
    path = FINDER.path(places(first.values), places(second.values), band)
    return DmtwAlignment(first, second, path, band).between_rows()
