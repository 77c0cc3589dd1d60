"""`--scheduler`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from warpwise.core.errors import WarpwiseError

if TYPE_CHECKING:
    from distributed import Client

Scheduler = Annotated[str | None, typer.Option(help="Work on the Dask cluster at this address.", metavar="ADDRESS")]
PATIENCE = 10  # seconds


@contextmanager
def connected(address: str | None) -> Iterator["Client | None"]:
    """A Dask client with at least one worker, or None without an address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise WarpwiseError('--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WarpwiseError(
            f"No Dask scheduler answers at {address} ({error}). Start one with: dask scheduler"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise WarpwiseError(f"The cluster has no workers. Start one with: dask worker {address}") from None
        yield client
