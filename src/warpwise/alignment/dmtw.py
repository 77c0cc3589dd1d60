"""Dynamic manifold temporal warping (Gong and Medioni), as Yamada et al. describe it in section 3.3."""

import numpy as np

from warpwise.alignment.result import Alignment
from warpwise.alignment.sweep import Sweep
from warpwise.series import Array, SeriesLike, as_band, as_pair, require_variation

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


def dmtw(x: SeriesLike, y: SeriesLike, *, band: int | None = None) -> Alignment:
    """Map each series to its place along a smooth curve, and align those places by DTW.

    x and y may have different numbers of channels, but must trace like curves, with little noise.

    >>> t = np.linspace(0, 1, 101)
    >>> int(dmtw(np.c_[np.cos(3 * t), np.sin(3 * t)], 5 * t**2).x_index[50])
    25
    """
    x, y = as_pair(x, y)
    require_variation(x, "x")
    require_variation(y, "y")
    band = as_band(band)
    return Alignment(x, y, Sweep(places(x), places(y), band).path(), "dmtw", {"band": band})
