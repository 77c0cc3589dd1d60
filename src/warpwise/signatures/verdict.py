"""The answer for one signature."""

from __future__ import annotations

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.series import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Drawing(NamedTuple):
    """A trace to draw, at 100 samples a second."""

    position: Array
    down: Array


class Details(NamedTuple):
    """Where and when a signature departs from the writer's habit."""

    neutral: Drawing
    questioned: Drawing
    departure: Array  # at each sample of the questioned trace; a genuine signature is at about 1
    timing: Array  # seconds into the signature, at each sample of the neutral shape
    habit: Array  # the same for each reference


@dataclass(frozen=True)
class Verdict:
    """Whether a signature is accepted, and why.

    Attributes:
        score: `shape + timing`. Larger is more doubtful, and it is infinite for what is never accepted.
        threshold: The largest score that is accepted.
        details: What the plot shows, or None if there was no signature to compare.
    """

    score: float
    shape: float
    timing: float
    threshold: float
    reason: str
    details: Details | None = field(default=None, repr=False, compare=False)

    @property
    def accepted(self) -> bool:
        return bool(np.isfinite(self.score) and self.score <= self.threshold)

    def __bool__(self) -> bool:
        """So that `if template.verify(signature):` lets no forgery through."""
        return self.accepted

    def plot(self, file: str | PathLike[str] | None = None) -> Figure:
        """Draw where the trace departs from the writer's habit, and its timing. With a file, save it there."""
        from warpwise.plots.canvas import picture
        from warpwise.plots.signatures import draw_verdicts

        return picture(file, lambda figure: draw_verdicts(figure, {"": self}))
