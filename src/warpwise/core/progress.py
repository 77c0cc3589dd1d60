"""Long work reports as it goes, which draws a bar for a person and lets a thread stop when its caller has."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

PATIENCE = 1.0  # seconds
_inside = ContextVar("inside", default=False)
abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""In a job on a thread: an event that is set once nobody waits for the job."""


def stop_if_abandoned(amount: float = 1) -> None:
    if (event := abandoned.get()) and event.is_set():
        raise CancelledError


@contextmanager
def progress(what: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount=1)`. Only the outermost piece of work on the main thread draws."""
    if _inside.get() or threading.current_thread() is not threading.main_thread():
        yield stop_if_abandoned
        return
    started, done, bar = time.monotonic(), 0.0, None

    def advance(amount: float = 1) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and time.monotonic() - started > PATIENCE and sys.stderr is not None:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True)
            hidden = not (console.is_terminal or console.is_jupyter)
            bar = stack.enter_context(Progress(console=console, transient=True, disable=hidden, redirect_stdout=False))
            bar.add_task(what, total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        stack.callback(_inside.reset, _inside.set(True))
        yield advance
