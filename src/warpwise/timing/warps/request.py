"""What the user says of the warp before any search."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from warpwise.core.types import Array
from warpwise.timing.warps.priors import OpenEnds, Prior, SharedEnds

Item = TypeVar("Item")
Result = TypeVar("Result")


class Map(Protocol):
    """Does some work on each item, perhaps on several threads."""

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]: ...


class Request(NamedTuple):
    """The priors that the data may choose among, each None if it is ruled out."""

    shared: SharedEnds | None
    open: OpenEnds | None
    rate: float | None = None  # samples of y for each of x
    edits: bool = False  # whether passages may have been cut, put in, repeated or moved

    def on(self, n: int, m: int) -> "Request":
        """The same for series that are brought to these lengths, with their ends in place."""
        x_step, y_step = (self.priors[0].n - 1) / (n - 1), (self.priors[0].m - 1) / (m - 1)
        shared, opened = self.shared and self.shared.on(n, m), self.open and self.open.on(n, m)
        return Request(shared, opened, self.rate and self.rate * x_step / y_step, self.edits)

    def between(self, n: int, m: int, anchors: Array) -> "Request":
        """The same for other series at the same rates."""
        shared = self.shared and replace(self.shared, n=n, m=m, anchors=anchors)
        inner = ((anchors > 0) & (anchors < (n - 1, m - 1))).all()
        return Request(shared if inner or not self.open else None, self.open and OpenEnds(n, m, anchors), self.rate)

    @property
    def priors(self) -> list[Prior]:
        return [prior for prior in (self.shared, self.open) if prior]

    @property
    def pinned(self) -> bool:
        """Whether the user's word ties the warp down somewhere, which rules out other cycles and other places."""
        return self.open is None or bool(len(self.open.anchors))
