"""The nearest neighbours of each query, exactly, without the whole matrix."""

from itertools import product
from typing import NamedTuple

import numpy as np

from warpwise.collection.task import Measure, Task, as_task, by_length, nearest
from warpwise.core.memory import require_memory
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.series import as_count
from warpwise.core.types import Array, CollectionLike, ExecutorLike
from warpwise.elastic.rules import Charges

BLOCK_BYTES = 4e6


class Neighbours(NamedTuple):
    """One row for each query, with the nearest first. Equal distances go by index.

    Attributes
    ----------
    indices, distances : ndarray
        (queries, k): each neighbour's place in the database, and how far it is.
    """

    indices: Array
    distances: Array


def search(
    queries: CollectionLike,
    database: CollectionLike,
    *,
    k: int = 10,
    method: str = "dtw",
    band: int | None = None,
    cost: str = "sqeuclidean",
    penalty: float = 0.0,
    steps: str = "symmetric1",
    standardise: bool | str = False,
    workers: int | None = None,
    executor: ExecutorLike | None = None,
) -> Neighbours:
    """Find the nearest series of a database for each query, exactly.

    Parameters
    ----------
    queries, database : list, dict or array of series
        Arrays, DataFrames or Recordings, of any lengths, with the same channels. Those that state a rate are brought
        to the median one.
    k : int
        How many to find. A smaller database is returned whole.
    method : {"dtw", "align", "ctw", "dmtw", "lsdtw"}
        Whose path, from corner to corner, to measure along.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.
    cost, penalty, steps
        As for `dtw`, and only for that method. A pair that the steps leave no path for is infinitely far apart.
    standardise : bool or "each"
        True weighs channels alike, by their spread over the database. "each" brings every channel of every series
        to mean 0 and standard deviation 1.
    workers : int, optional
        The number of threads. By default, one for each core.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Work there instead.

    Returns
    -------
    Neighbours

    Raises
    ------
    WarpwiseError
        If a series is bad, which is named before any work starts.

    Examples
    --------
    >>> search([[0, 4, 4]], [[9, 9], [0, 0, 4], [1, 4]], k=2).indices.tolist()
    [[1, 2]]
    """
    measure = Measure.of(method, band, Charges.of(cost, penalty, steps))
    return nearest_in(as_task({"queries": queries, "database": database}, measure, standardise), k, workers, executor)


def nearest_in(task: Task, k: int, workers: int | None, executor: ExecutorLike | None = None) -> Neighbours:
    n, m = len(task.first), len(task.second)
    k = min(as_count(k, "k", 1), m)
    require_memory(16 * n * k, f"{k:,} neighbours for each of {n:,} queries", "Ask for fewer.")
    # The larger a block of the database, the better the first candidates that its bounds pick out.
    pairs = 4 * task.pairs_a_job()
    columns = by_length(task.second, min(pairs, BLOCK_BYTES * m / task.second.values.nbytes, 4096))
    rows = by_length(task.first, min(pairs / len(columns[0]), n * len(columns) / 8, 256))

    indices, distances = np.full((n, k), m), np.full((n, k), np.inf)
    with Runner(workers, executor) as runner, progress("Searching", len(rows) * len(columns)) as advance:
        down = [runner.share(task.first.part(members)) for members in rows]
        across = (runner.share(task.second.part(members)) for members in columns)
        # Each job starts from the k-th distances found by the time that it is sent.
        jobs = (
            (own, block, task.measure, k, distances[members, -1])
            for block in across
            for own, members in zip(down, rows)
        )
        for (others, members), (asker, other, found) in zip(product(columns, rows), runner.map(nearest, jobs)):
            if len(found):
                so_far = Neighbours(indices[members], distances[members])
                indices[members], distances[members] = _merged(so_far, asker, others[other], found)
            advance()
    return Neighbours(indices, distances)


def _merged(so_far: Neighbours, queries: Array, indices: Array, distances: Array) -> Neighbours:
    """With more candidates, each for one of the queries."""
    n, k = so_far.indices.shape
    queries = np.concatenate([np.arange(n).repeat(k), queries])
    indices, distances = np.append(so_far.indices, indices), np.append(so_far.distances, distances)
    order = np.lexsort((indices, distances, queries))
    best = order[np.searchsorted(queries[order], np.arange(n))[:, None] + np.arange(k)]
    return Neighbours(indices[best], distances[best])
