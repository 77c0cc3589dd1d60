"""The distances between all pairs."""

import numpy as np

from warpwise.collection.task import Measure, Task, as_task, by_length, distances
from warpwise.core.memory import require_memory
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.types import Array, CollectionLike, ExecutorLike
from warpwise.elastic.rules import Charges
from warpwise.kernels.lanes import LANES


def pairwise(
    collection: CollectionLike,
    other: CollectionLike | None = None,
    *,
    method: str = "dtw",
    band: int | None = None,
    cost: str = "sqeuclidean",
    penalty: float = 0.0,
    steps: str = "symmetric1",
    standardise: bool | str = False,
    workers: int | None = None,
    executor: ExecutorLike | None = None,
) -> Array:
    """Measure the distance from each series to each other, along the method's path.

    Parameters
    ----------
    collection : list, dict or array of series
        Arrays, DataFrames or Recordings, of any lengths, with the same channels. Those that state a rate are brought
        to the median one.
    other : list, dict or array of series, optional
        By default the collection itself, in which each pair is aligned once.
    method : {"dtw", "align", "ctw", "dmtw", "lsdtw"}
        Whose path, from corner to corner, to measure along.
    band : int, optional
        Keep the path within this many samples of the stretched diagonal.
    cost, penalty, steps
        As for `dtw`, and only for that method. A pair that the steps leave no path for is infinitely far apart.
    standardise : bool or "each"
        True weighs channels alike, by their spread over `other`. "each" brings every channel of every series to mean 0
        and standard deviation 1.
    workers : int, optional
        The number of threads. By default, one for each core.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Work there instead.

    Returns
    -------
    ndarray
        (len(collection), len(other)).

    Raises
    ------
    WarpwiseError
        If a series is bad, which is named before any work starts, or the matrix would not fit in memory.

    Examples
    --------
    >>> pairwise([[0, 0, 1], [0, 1], [3, 5]]).round(1).tolist()
    [[0.0, 0.0, 5.8], [0.0, 0.0, 5.0], [5.8, 5.0, 0.0]]
    """
    collections = {"collection": collection} | ({} if other is None else {"other": other})
    measure = Measure.of(method, band, Charges.of(cost, penalty, steps))
    return all_distances(as_task(collections, measure, standardise), workers, executor)


def all_distances(task: Task, workers: int | None, executor: ExecutorLike | None = None) -> Array:
    own = task.first is task.second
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
        across = [runner.share(task.second.part(members)) for members in columns]
        down = across if own else [runner.share(task.first.part(members)) for members in rows]
        jobs = ((down[a], across[b], task.measure, own and a == b) for a, b in tiles)
        for (a, b), found in zip(tiles, runner.map(distances, jobs)):
            if own and a == b:
                found = np.tril(found, -1) + np.tril(found, -1).T
            matrix[np.ix_(rows[a], columns[b])] = found
            if own:
                matrix[np.ix_(columns[b], rows[a])] = found.T
            advance()
    return matrix
