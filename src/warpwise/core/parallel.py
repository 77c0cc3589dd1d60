"""Blocks of work, on threads or an executor."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import starmap
from typing import TYPE_CHECKING, Any, TypeVar, cast

from threadpoolctl import ThreadpoolController

from warpwise.core.cluster import Cluster
from warpwise.core.errors import WarpwiseError
from warpwise.core.progress import abandoned
from warpwise.core.series import as_count
from warpwise.core.types import ExecutorLike

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")
JOBS_AHEAD = 8  # for each worker


def as_workers(workers: int | None) -> int:
    """The number of threads: by default, one for each core that this process may use."""
    if workers is not None:
        return as_count(workers, "workers", 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blocks_of(count: int, width: float, most: float) -> list[slice]:
    """Equal blocks of at most `most` items, and enough of them to keep `width` workers evenly busy."""
    size = max(1, int(min(most, math.ceil(count / (2 * width)))))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


class Runner:
    """Runs blocks of work on threads of its own, or on the caller's `concurrent.futures` executor or Dask client.

    Its threads last only as long as its `with` block, so a fork or a caller's own pool finds none held.
    """

    def __init__(self, workers: int | None, executor: ExecutorLike | None = None) -> None:
        if executor is not None and not hasattr(executor, "submit"):
            raise WarpwiseError(f"executor must be a concurrent.futures executor or a Dask Client, not {executor!r}.")
        self.cluster = Cluster(cast("Client", executor)) if hasattr(executor, "scatter") else None
        self.width = self.cluster.threads() if self.cluster else as_workers(workers)
        self.own = ThreadPoolExecutor(self.width, "warpwise") if executor is None and self.width > 1 else None
        self.executor = self.own or executor
        self.pending: deque[Any] = deque()
        self.abandoned = threading.Event()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *failure: object) -> None:
        self.abandoned.set()
        for future in self.pending:
            future.cancel()
        if self.own:
            self.own.shutdown(wait=False)

    def share(self, data: object) -> object:
        """A handle to pass in place of data that several jobs use. Dask then sends it to each worker only once."""
        return self.cluster.share(data) if self.cluster else data

    def map(self, work: Callable[..., Result], jobs: Iterable[tuple[object, ...]]) -> Iterator[Result]:
        """The results in order. Only a few jobs are ahead at a time, so neither they nor their results pile up."""
        if self.executor is None:
            yield from starmap(work, jobs)
            return
        if isinstance(self.executor, ThreadPoolExecutor):
            work = partial(_stoppable, self.abandoned, work)
        submit = self.cluster.submit if self.cluster else self.executor.submit
        for job in jobs:
            self.pending.append(submit(work, *job))
            if len(self.pending) > JOBS_AHEAD * self.width:
                yield self._oldest()
        while self.pending:
            yield self._oldest()

    def _oldest(self) -> Any:
        future = self.pending[0]
        result = self.cluster.result(future) if self.cluster else future.result()
        self.pending.popleft()
        return result


def _stoppable(event: threading.Event, work: Callable[..., Result], *job: object) -> Result:
    """Runs a job that ends at its next report of progress once the event is set. Ctrl-C never reaches its thread."""
    token = abandoned.set(event)
    try:
        return work(*job)
    finally:
        abandoned.reset(token)


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy brings a BLAS of its own, which must be loaded to be found.

    return ThreadpoolController()


class _SerialBlas:
    """The limit is one setting for the whole process, so overlapping callers share it and the last one lifts it."""

    def __init__(self) -> None:
        self.lock, self.users = threading.Lock(), 0
        self.limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            if not self.users:
                self.limit = _controller().limit(limits=1, user_api="blas")
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if not self.users:
                    self.limit.restore_original_limits()

    def after_fork(self) -> None:
        self.lock = threading.Lock()


serial_blas = _SerialBlas()
"""Runs a block with BLAS on one thread: faster on our small matrices, and the same on any number of cores."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=serial_blas.after_fork)
