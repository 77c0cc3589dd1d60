"""The one table of alignment methods. It loads none of them, so the command can list them at once."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from warpwise.alignment.paths import PathFinder
    from warpwise.alignment.result import Alignment


class Method(NamedTuple):
    """A method's module holds its function, under the method's name, and its `FINDER` for many pairs."""

    name: str
    module: str
    options: tuple[str, ...]
    # About how many DTW cells' worth of time a pair takes: at the least, and for each of its own cells.
    least_effort: float
    cell_effort: float

    @property
    def function(self) -> Callable[..., Alignment]:
        return getattr(import_module(self.module), self.name)

    @property
    def finder(self) -> PathFinder[Any]:
        return import_module(self.module).FINDER


METHODS = {
    method.name: method
    for method in (
        Method("align", "warpwise.timing.align", ("open_ends", "anchors", "rigid", "edits", "workers"), 2e9, 0),
        Method("dtw", "warpwise.elastic.dtw", ("band", "open_ends", "cost", "penalty", "steps"), 500, 1),
        Method("ctw", "warpwise.published.ctw", ("band",), 3e6, 30),
        Method("dmtw", "warpwise.published.dmtw", ("band",), 1e6, 2),
        Method("lsdtw", "warpwise.published.lsdtw", ("band",), 1e7, 300),
    )
}


def takers_of(option: str) -> list[str]:
    return [name for name, method in METHODS.items() if option in method.options]
