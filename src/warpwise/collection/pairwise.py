"""The distances between all pairs."""

from typing import Any

import numpy as np

from warpwise.collection.blocks import as_task, by_length, distances, packed
from warpwise.kernels.lanes import LANES
from warpwise.parallel import Runner
from warpwise.progress import progress
from warpwise.series import Array, CollectionLike, require_memory


def pairwise(
    collection: CollectionLike,
    other: CollectionLike | None = None,
    *,
    method: str = "dtw",
    band: int | None = None,
    standardise: bool | str = False,
    workers: int | None = None,
    executor: Any = None,
) -> Array:
    """The distance from each series to each of `other`, or else to each of its own collection.

    A distance is the Euclidean distance along the method's path. Within one collection, each pair is aligned once.

    Args:
        method: "dtw", "align", "ctw", "dmtw" or "lsdtw".
        standardise: True weighs channels alike, by their spread over `other`. "each" brings every channel of every
            series to mean 0 and standard deviation 1.
        workers: The number of threads; by default, one for each core.
        executor: A `concurrent.futures` executor or a Dask `Client`, to work there instead.

    >>> pairwise([[0, 0, 1], [0, 1], [3, 5]]).round(1).tolist()
    [[0.0, 0.0, 5.8], [0.0, 0.0, 5.0], [5.8, 5.0, 0.0]]
    """
    own = other is None
    task = as_task({"collection": collection} | ({} if own else {"other": other}), method, band, standardise)
    n, m = len(task.first), len(task.second)
    require_memory(8 * n * m, f"A matrix of {n:,} by {m:,} distances", "search finds the nearest without holding it.")
    # The blocks do not depend on the number of workers, and so neither does the last digit of any result.
    pairs = task.pairs_a_job()
    size = min(np.sqrt(pairs), max(m / 6, LANES))
    columns = by_length(task.second, size)
    rows = columns if own else by_length(task.first, min(pairs / len(columns[0]), max(n / 4, 1)))
    tiles = [(a, b) for a in range(len(rows)) for b in range(a + 1 if own else len(columns))]

    matrix = np.empty((n, m))
    with Runner(workers, executor) as runner, progress("Comparing", len(tiles)) as advance:
        across = [runner.share(packed(task.second, members)) for members in columns]
        down = across if own else [runner.share(packed(task.first, members)) for members in rows]
        jobs = ((down[a], across[b], task.method, task.band, own and a == b) for a, b in tiles)
        for (a, b), found in zip(tiles, runner.map(distances, jobs)):
            if own and a == b:
                found = np.tril(found, -1) + np.tril(found, -1).T
            matrix[np.ix_(rows[a], columns[b])] = found
            if own:
                matrix[np.ix_(columns[b], rows[a])] = found.T
            advance()
    return matrix
