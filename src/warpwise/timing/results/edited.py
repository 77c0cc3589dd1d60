"""What `align` returns for a pair with cuts, insertions, repeats or moves, and how those are put in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from warpwise.alignment.result import Alignment, Partners
from warpwise.core.arrays import merged
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array, SeriesLike
from warpwise.timing.results.alignment import WarpedAlignment, alignment_of
from warpwise.timing.results.answers import Answer
from warpwise.timing.results.words import LISTED

WORTH_NAMING = 0.01  # Of a recording. A shorter overlap or gap between two segments is only their seam's error.


@dataclass(frozen=True, eq=False, repr=False)
class EditedAlignment(WarpedAlignment):
    """An alignment by `align` in several segments."""

    parts: tuple[Alignment, ...]  # one for each segment, in the order of y

    @property
    def pieces(self) -> tuple[Alignment, ...]:
        return self.parts

    @cached_property
    def path(self) -> Array:
        return np.vstack([part.path for part in self.parts])

    @property
    def _ends(self) -> Array:
        ends = np.vstack([part._ends for part in self.parts])
        return np.array([ends.min(0), ends.max(0)])

    @property
    def _as_compared(self) -> tuple[Array, Array, Array]:
        return *super()._as_compared[:2], np.vstack([part._as_compared[2] for part in self.parts])

    def _partners(self, side: int, length: int) -> Partners:
        """Of several partners, the first."""
        first, first_std = np.full((2, length), np.nan)
        for part in self.parts:
            indices, std = part._partners(side, length)
            earlier = np.isfinite(indices) & ~(first <= indices)
            first[earlier], first_std[earlier] = indices[earlier], np.asarray(std)[earlier]
        return Partners(first, first_std)

    def _areas(self, values: SeriesLike, side: int) -> Array:
        """Segment by segment, so that no row gathers what was cut beside it."""
        index, areas = self._partners(side, len((self.x, self.y)[side])).indices, None
        for part in self.parts:
            own, its_rows = part._areas(values, side), part._partners(side, len(index)).indices == index
            areas = np.full_like(own, np.nan) if areas is None else areas
            areas[its_rows] = own[its_rows]
        return np.asarray(areas)

    def _time_map(self) -> TimeMap:
        return TimeMap.of_pieces([part.time_map for part in self.parts])

    def thinned(self, most: int) -> Self:
        parts = tuple(part.thinned(most) for part in self.parts)
        return replace(self, x_recording=parts[0].x_recording, y_recording=parts[0].y_recording, parts=parts)

    @property
    def y_starts_after_seconds(self) -> float | None:
        return None

    @property
    def decided(self) -> str:
        return f"{len(self.parts)} segments, and the speed varies"

    def _matched_lines(self) -> list[str]:
        lines = [line for part in self.parts[:LISTED] for line in Alignment._matched_lines(part)]
        return lines + ["The rest are in `segments`."] * (len(self.parts) > LISTED)

    def _timing_lines(self) -> list[str]:
        spans = np.array(self.segments).reshape(-1, 2, 2)
        x, y = (
            _Side(name, own, spans[:, k])
            for k, (name, own) in enumerate(zip("xy", (self.x_recording, self.y_recording)))
        )
        edits = [*y.repeats(x), *x.repeats(y), *y.moves(x), *x.own_passages(), *y.own_passages()]
        return edits[:LISTED] + [f"There are {len(edits) - LISTED} more edits."] * (len(edits) > LISTED)

    def _confirmed_lines(self) -> list[str]:
        return [line.removesuffix(self.WIDER_BEYOND) for line in super()._confirmed_lines()]


@dataclass(frozen=True)
class _Side:
    name: str
    recording: Recording
    spans: Array  # each segment's (start, stop) rows in it

    def repeats(self, other: "_Side") -> Iterator[str]:
        for a, b in combinations(other.spans, 2):
            if other._worth_naming(start := max(a[0], b[0]), stop := min(a[1], b[1])):
                yield f"{self.name} repeats {other._in_words(start, stop)} of {other.name}."

    def moves(self, other: "_Side") -> Iterator[str]:
        """Segments are in this one's order. Where the other's steps back to new rows, the shorter is said to move."""
        for before, after in pairwise(range(len(self.spans))):
            if other.spans[after].mean() < other.spans[before, 0]:
                k = min(before, after, key=lambda k: np.ptp(other.spans[k]))
                here, there = self._in_words(*self.spans[k]), other._in_words(*other.spans[k])
                yield f"{self.name} has {there} of {other.name} out of order, at {here}."

    def own_passages(self) -> Iterator[str]:
        borders = np.r_[0, merged([self.spans]).ravel(), len(self.recording)].astype(int)
        for start, stop in borders.reshape(-1, 2):
            if self._worth_naming(start, stop):
                yield f"Only {self.name} has its {self._in_words(start, stop)}."

    def _worth_naming(self, start: int, stop: int) -> bool:
        return stop - start > WORTH_NAMING * len(self.recording)

    def _in_words(self, start: int, stop: int) -> str:
        """In seconds from its first row where the clock tells them, to about a hundredth of the passage."""
        own = self.recording
        if not own.step:
            return f"rows {start:,} to {stop - 1:,}"
        first, last = sorted(
            own.step * own.place_of(row) if own.resampled else own.step * row for row in (start, stop - 1)
        )
        decimals = int(np.clip(1 - np.floor(np.log10(last - first + own.step)), 0, 6))
        return f"{first:,.{decimals}f} to {last:,.{decimals}f} s"


def edited_alignment(x: Recording, y: Recording, answer: Answer) -> EditedAlignment:
    finding = answer.finding
    parts = tuple(alignment_of(x, y, Answer(course, finding._replace(open_ends=True))) for course in answer.passages)
    return EditedAlignment(x, y, parts[0].route, finding, np.concatenate([part.spreads for part in parts]), parts)
