"""What the user, and the recordings' own clocks, say before any search."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol, TypeVar

from warpwise.aligner.priors import OpenEnds, Prior, SharedEnds, SteadyClocks
from warpwise.clocks.scan import Line

Item = TypeVar("Item")
Result = TypeVar("Result")


class Map(Protocol):
    """Does some work on each item, perhaps on several threads."""

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]: ...


class Request(NamedTuple):
    """The priors that the data may choose among, each None if it is ruled out."""

    shared: SharedEnds | None
    open: OpenEnds | None
    steady: SteadyClocks | None
    rate: float | None = None  # samples of y for each of x
    stated: Line | None = None  # by clocks that give the date or the time of day

    @property
    def priors(self) -> list[Prior]:
        return [prior for prior in (self.shared, self.open, self.steady) if prior]

    @property
    def warping_priors(self) -> list[Prior]:
        return [prior for prior in (self.shared, self.open) if prior]
