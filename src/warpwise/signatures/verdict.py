"""The answer for one signature."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.types import Array, File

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
    """Whether a signature is accepted, and why. Its truth value is `accepted`.

    Attributes
    ----------
    score : float
        ``shape + timing``. Larger is less like the writer, and it is infinite for what is never accepted.
    shape, timing : float
        The two parts, each near 0 for a typical genuine signature.
    threshold : float
        The largest score that is accepted.
    reason : str
    details : Details or None
        What the plot shows, if there was a signature to compare.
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

    def plot(self, file: File | None = None) -> Figure:
        """Draw where the trace departs from the writer's habit, and its timing.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.signatures import draw_verdicts

        return picture(file, lambda figure: draw_verdicts(figure, {"": self}))
