"""Jobs on a Dask cluster, whose workers must be there and must run this very version."""

from __future__ import annotations

import logging
import pickle
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import warpwise
from warpwise.core.errors import WarpwiseError

if TYPE_CHECKING:
    from distributed import Client, Future

LOOK_EVERY = 1.0  # seconds
PATIENCE = 30.0  # Seconds without a worker. One that has died is usually started again in less.


class Cluster:
    def __init__(self, client: Client) -> None:
        def installed() -> str | None:  # A nested function travels whole, so it runs where warpwise is missing.
            try:
                import warpwise
            except ImportError:
                return None
            return warpwise.__version__

        self.client = client
        for address, version in client.run(installed).items():
            _require_version(version, warpwise.__version__, f"The Dask worker at {address}")
        _require_version(client.run_on_scheduler(installed), warpwise.__version__, "The Dask scheduler")

    def threads(self) -> int:
        return max(sum(self.client.nthreads().values()), 2)

    def share(self, data: object) -> Future:
        """Unlike scattered data, which dies with its worker, the result of a task can be made again."""
        return self.client.submit(pickle.loads, pickle.dumps(data), pure=False)

    def submit(self, work: Callable[..., object], *job: object) -> Future:
        return self.client.submit(partial(_on_version, warpwise.__version__, work), *job, pure=False)

    def result(self, future: Future) -> object:
        # Dask's own time-out fails if the job ends just as it runs out.
        ended, deserted_since = threading.Event(), None
        future.add_done_callback(lambda _: ended.set())
        while not (future.done() or ended.wait(LOOK_EVERY)):
            if self.client.nthreads():
                deserted_since = None
            elif deserted_since is None:
                deserted_since = time.monotonic()
                logging.getLogger("warpwise").warning("warpwise: the cluster has no worker. Waiting %.0f s.", PATIENCE)
            elif time.monotonic() - deserted_since > PATIENCE:
                raise WarpwiseError(
                    f"The Dask cluster has had no worker for {PATIENCE:.0f} s. Start one, or wait for one with "
                    "client.wait_for_workers(1), and try again."
                )
        return future.result()


def _on_version(version: str, work: Callable[..., object], *job: object) -> object:
    """Workers may join after the start, so each job checks as well."""
    _require_version(warpwise.__version__, version, "A Dask worker")
    return work(*job)


def _require_version(found: str | None, wanted: str, who: str) -> None:
    if found != wanted:
        has = f"has warpwise {found}" if found else "has no warpwise"
        raise WarpwiseError(f"{who} {has}, and this is {wanted}. Install the same version on every machine.")
