"""Blocks of work, on threads or an executor."""

import math
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import starmap
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from warpwise.errors import WarpwiseError
from warpwise.series import as_count

Result = TypeVar("Result")


def as_workers(workers: int | None) -> int:
    """The number of threads: by default, one for each core that this process may use."""
    if workers is not None:
        return as_count(workers, "workers", 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blocks_of(count: int, width: int, most: float) -> list[slice]:
    """Equal blocks of at most `most` items, and enough of them to keep `width` workers evenly busy."""
    size = max(1, int(min(most, math.ceil(count / (2 * width)))))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


class Runner:
    """Runs blocks of work on threads of its own, or on the caller's `concurrent.futures` executor or Dask client.

    Its threads last only as long as its `with` block, so a fork or a caller's own pool finds none held.
    """

    def __init__(self, workers: int | None, executor: Any = None) -> None:
        if executor is not None and not hasattr(executor, "submit"):
            raise WarpwiseError(f"executor must be a concurrent.futures executor or a Dask Client, not {executor!r}.")
        self.dask = hasattr(executor, "scatter")
        self.width = max(sum(executor.nthreads().values()), 2) if self.dask else as_workers(workers)
        self.own = executor is None and self.width > 1
        self.executor: Any = ThreadPoolExecutor(self.width, "warpwise") if self.own else executor
        self.pending: deque[Any] = deque()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *failure: object) -> None:
        for future in self.pending:
            future.cancel()
        if self.own:
            self.executor.shutdown(wait=False)

    def share(self, data: Any) -> Any:
        """A handle to pass in place of data that several jobs use. Dask then sends it to each worker only once.

        Unlike scattered data, which dies with its worker, the result of a task can be made again.
        """
        if not self.dask:
            return data
        return self.executor.submit(pickle.loads, pickle.dumps(data), pure=False)

    def map(self, work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """The results in order. Only a few jobs are ahead at a time, so neither they nor their results pile up."""
        if self.executor is None:
            yield from starmap(work, jobs)
            return
        for job in jobs:
            self.pending.append(self.executor.submit(work, *job, **({"pure": False} if self.dask else {})))
            if len(self.pending) > 8 * self.width:
                yield self.pending.popleft().result()
        while self.pending:
            yield self.pending.popleft().result()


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
