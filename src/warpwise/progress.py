"""A progress bar on standard error, shown only to a person, and only once work has proved long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

PATIENCE = 1.0  # seconds
_inside = ContextVar("inside", default=False)


@contextmanager
def progress(what: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount=1)`. Only the outermost piece of work on the main thread draws."""
    if _inside.get() or threading.current_thread() is not threading.main_thread():
        yield lambda amount=1: None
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
