"""Soft-DTW and its gradients for a padded batch of arrays, on several threads."""

from typing import NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import Runner, blocks_of, serial_blas
from warpwise.core.series import LARGEST
from warpwise.core.types import Array
from warpwise.elastic.soft import CELLS_A_CALL, require_room, usable_nu
from warpwise.kernels.loss import soft_dtw

CELLS_A_THREAD = 1e5  # With fewer, starting it takes longer than it saves.
# From so many channels in each cell, on average over the matrix, products of matrices are faster, if those are small.
MANY_CHANNELS, SMALL_MATRIX = 24, 4e6


class Loss(NamedTuple):
    values: Array
    x_gradients: Array  # of each pair's own value; with no samples, if they were not wanted
    y_gradients: Array


def batch_loss(
    x: Array, y: Array, lengths: Array, gamma: float, band: int | None, wanted: tuple[bool, bool], workers: int
) -> Loss:
    """For float64 (pairs, time, channels), and (pairs, 2) lengths. `wanted` says whose gradients."""
    x, y = _checked(x, lengths[:, 0], "x"), _checked(y, lengths[:, 1], "y")
    n, m = lengths.max(0).tolist()
    band = max(n, m) if band is None else min(band, max(n, m))
    cells = min(n * m, (2 * band + 1) * max(n, m))
    workers = max(min(workers, len(x), int(cells * len(x) / CELLS_A_THREAD)), 1)
    require_room(n, m, band, workers)
    gradients = (np.zeros_like(own if asked else own[:, :0]) for own, asked in zip((x, y), wanted))
    loss, nu = Loss(np.empty(len(x)), *gradients), usable_nu(1 / gamma, x, y)
    parts = blocks_of(len(x), workers, CELLS_A_CALL / cells)
    by_products = x.shape[2] * cells >= MANY_CHANNELS * n * m and n * m <= SMALL_MATRIX
    room = (2, n * m * by_products)
    jobs = ((x[k], y[k], lengths[k], nu, band, np.empty(room), *(own[k] for own in loss)) for k in parts)
    with serial_blas(), Runner(workers) as runner:
        list(runner.map(soft_dtw, jobs))
    return loss


def _checked(batch: Array, lengths: Array, name: str) -> Array:
    """With zeros for the padding, which may hold anything."""
    if lengths.min() < batch.shape[1]:
        batch = np.where((np.arange(batch.shape[1]) < lengths[:, None])[..., None], batch, 0.0)
    if not max(batch.max(), -batch.min()) <= LARGEST:
        pair, sample, channel = np.argwhere(~(np.abs(batch) <= LARGEST))[0]
        raise WarpwiseError(
            f"{name}[{pair}] has {batch[pair, sample, channel]} at sample {sample}, channel {channel}. If that is "
            f"padding, give {name}_lengths."
        )
    return np.ascontiguousarray(batch)
