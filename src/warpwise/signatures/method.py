"""What the two verification methods have in common."""

from typing import ClassVar, NamedTuple, Protocol

from warpwise.core.arrays import resampled
from warpwise.core.types import Array
from warpwise.signatures.references import Used
from warpwise.signatures.trace import Trace

LONGEST = 4  # times the neutral shape


class Comparison(NamedTuple):
    """One signature against a writer's habit. Its score is the sum of the first two."""

    shape: float
    timing: float
    times: Array  # for each sample of the neutral shape, the index in the signature's trace
    departure: Array  # how far it is from the shape there, where a genuine signature is at about 1


class Method(Protocol):
    THRESHOLDS: ClassVar[dict[str, float]]
    CARRIED_MARGINS: ClassVar[dict[int, float]]  # by which a threshold from each version is lowered, to be no looser
    timings: Array  # of the references

    def __init__(self, used: Used) -> None: ...

    def compare(self, trace: Trace) -> Comparison: ...


def bounded(values: Array, shape: Array) -> tuple[Array, float]:
    """Values shortened to a few times the shape's length, and by what factor. Longer ones are rejected anyway."""
    longest = LONGEST * len(shape)
    return (resampled(values, longest + 1), (len(values) - 1) / longest) if len(values) > longest + 1 else (values, 1.0)
