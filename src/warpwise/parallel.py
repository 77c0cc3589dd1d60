"""Threads, and keeping the linear algebra library from starting its own."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from warpwise.series import as_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def as_workers(workers: int | None) -> int:
    """The number of threads: by default, one for each core that this process may use."""
    if workers is not None:
        return as_count(workers, "workers", 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """The results in order. The threads last only for this call, so a fork or a caller's own pool finds none held."""
    if workers == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(workers, "warpwise")
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
