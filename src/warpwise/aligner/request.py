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
    x_step: float | None = None  # seconds

    def on(self, n: int, m: int) -> "Request":
        """The same for series that are brought to these lengths, with their ends in place."""
        x_step, y_step = (self.priors[0].n - 1) / (n - 1), (self.priors[0].m - 1) / (m - 1)
        return Request(
            self.shared and self.shared.on(n, m),
            self.open and self.open.on(n, m),
            self.steady and self.steady.on(n, m),
            self.rate and self.rate * x_step / y_step,
            self.stated and self.stated.scaled(1 / x_step, 1 / y_step),
            self.x_step and self.x_step * x_step,
        )

    @property
    def priors(self) -> list[Prior]:
        return [prior for prior in (self.shared, self.open, self.steady) if prior]

    @property
    def warping_priors(self) -> list[Prior]:
        return [prior for prior in (self.shared, self.open) if prior]
