"""With its edits undone, a pair is like any other. So its passages are spliced, and searched and judged as one."""

from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array
from warpwise.features.prepared import Prepared


class Splice(NamedTuple):
    """Passages laid end to end, in x and in y."""

    boxes: Array  # (passages, first and last, x and y), in samples

    @property
    def shifts(self) -> Array:
        """(passages, x and y): from a sample of the spliced series to the same one in the whole."""
        lengths = self.boxes[:, 1] - self.boxes[:, 0] + 1
        return self.boxes[:, 0] - (np.cumsum(lengths, axis=0) - lengths)

    def of(self, whole: Prepared, side: int) -> Prepared:
        """Of x, or with side 1 of y."""
        rows = np.concatenate([np.arange(first, last + 1) for first, last in self.boxes[:, :, side]])
        return Prepared(whole.values[rows], whole.missing[rows], whole.runner)

    def within(self, points: Array) -> Array | None:
        """Pairs of samples as the spliced series count them, or None if any lies on no passage."""
        inside: Array = np.all((points[:, None] >= self.boxes[:, 0]) & (points[:, None] <= self.boxes[:, 1]), axis=2)
        if not inside.any(1).all():
            return None
        moved = points - self.shifts[inside.argmax(1)]
        return moved[np.argsort(moved[:, 0])]
