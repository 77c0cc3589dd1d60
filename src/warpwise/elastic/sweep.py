"""Drives the DTW kernel strip by strip, so that long work shows progress and stops on Ctrl-C."""

import numpy as np

from warpwise.core.memory import require_memory
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.kernels import dtw as kernels
from warpwise.kernels.jit import FAR

STRIP = 512  # rows
KEPT_STEPS = 1 << 24  # Words. Past this, steps are found again from checkpoints instead of being kept.
_NO_STEPS = np.zeros((1, 1), np.uint64)


def least_sum(x: Array, y: Array, band: int | None = None) -> float:
    """The least sum of squared distances from corner to corner."""
    if len(x) * y.size > 1e9:
        return Sweep(x, y, band).total()
    return kernels.total(x, y, len(x) if band is None else min(band, len(x)), STRIP)


class Sweep:
    """The least sum of squared distances over paths through two checked series.

    `skip` is the price of each sample left unmatched at the ends. At FAR, the path joins the two corners.
    """

    def __init__(self, x: Array, y: Array, band: int | None = None, skip: float = FAR) -> None:
        self.n, self.m = n, m = len(x), len(y)
        self.x, self.y = kernels.channel_major(x, False), kernels.channel_major(y, True)
        self.band = max(n, m) if band is None else min(band, max(n, m))
        self.skipped = np.full(max(n, m) + 1, FAR) if skip == FAR else skip * np.arange(max(n, m) + 1.0)
        self.skipped[0] = 0.0
        self.edge, self.right = self.skipped[: m + 1].copy(), np.full(n, FAR)
        # Taller strips keep the checkpoints of a very long path from outgrowing the steps of one strip.
        rows = STRIP * max(1, round(np.sqrt(32 * n) / STRIP))
        self.strips = [(top, min(top + rows, n)) for top in range(0, n, rows)]
        self.width = min(rows, n, m, 2 * self.band + 2) + kernels.BLOCK + kernels.PACKED
        self.work = kernels.scratch(min(rows, n))

    def total(self) -> float:
        """The least sum, corner to corner."""
        with progress("DTW", len(self.strips)) as advance:
            for strip in self.strips:
                self._run(strip, self.m - 1, _NO_STEPS)
                advance()
        return float(self.edge[-1])

    def path(self) -> Array:
        """The path of the least sum."""
        spans = [self._columns(strip) for strip in self.strips]
        diagonals = [bottom - top + stop - start for (top, bottom), (start, stop) in zip(self.strips, spans)]
        sizes = [(count // kernels.PACKED + 1) * self.width for count in diagonals]
        keep = sum(sizes) <= KEPT_STEPS
        if not keep:
            needed = 8 * (max(sizes) + sum(stop - start for start, stop in spans))
            require_memory(needed, f"A DTW path of {self.n:,} by {self.m:,} samples", "Give a band, or downsample.")
        store = np.empty(sum(sizes) if keep else max(sizes), np.uint64)
        offsets = np.cumsum([0, *sizes]) * keep
        steps = [store[offset : offset + size].reshape(-1, self.width) for offset, size in zip(offsets, sizes)]

        checkpoints = []
        path, at = np.empty((self.n + self.m, 2), np.int64), self.n + self.m
        with progress("DTW", len(self.strips) * (1 if keep else 2)) as advance:
            for strip, span, noted in zip(self.strips, spans, steps):
                checkpoints.append(self.edge[:0] if keep else self.edge[slice(*span)].copy())
                self._run(strip, self.m - 1, noted if keep else _NO_STEPS)
                advance()
            i, j = self._end()
            for strip, span, noted, checkpoint in reversed(list(zip(self.strips, spans, steps, checkpoints))):
                if i >= strip[0] and j >= 0:
                    if not keep:
                        self.edge[slice(*span)] = checkpoint
                        self._run(strip, j, noted)
                        advance()
                    i, j, at = kernels.trace(noted, self.n, self.m, self.band, strip[0], i, j, path, at)
        return path[at:].copy()

    def _columns(self, strip: tuple[int, int]) -> tuple[int, int]:
        """The slice of the edge that a strip's cells depend on."""
        first = kernels.band_columns(strip[0], self.n, self.m, self.band)[0]
        return first, kernels.band_columns(strip[1] - 1, self.n, self.m, self.band)[1] + 2

    def _run(self, strip: tuple[int, int], last_column: int, steps: Array) -> None:
        steps.fill(0)
        borders = self.edge, self.skipped, self.right
        kernels.sweep(
            self.x, self.y, self.band, *strip, last_column, *borders, self.work, steps, steps is not _NO_STEPS
        )

    def _end(self) -> tuple[int, int]:
        """The cell of the last row or column at which it is cheapest to stop."""
        by_column = self.edge[:0:-1] + self.skipped[: self.m]
        by_row = self.right[::-1] + self.skipped[: self.n]
        if by_column.min() <= by_row.min():
            return self.n - 1, self.m - 1 - int(by_column.argmin())
        return self.n - 1 - int(by_row.argmin()), self.m - 1
