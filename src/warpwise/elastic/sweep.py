"""Drives the DTW kernel strip by strip, so that long work shows progress and stops on Ctrl-C."""

import numpy as np

from warpwise.core.memory import require_memory
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.elastic.slopes import Slopes
from warpwise.kernels import dtw as kernels
from warpwise.kernels.jit import FAR
from warpwise.kernels.recursion import Rule

STRIP = 512  # rows
KEPT_STEPS = 1 << 24  # Words. Past this, steps are found again from checkpoints instead of being kept.
CELLS_A_CALL = 1e9
_NO_STEPS = np.zeros((1, 1), np.uint64)


def solver(x: Array, y: Array, band: int | None, rule: Rule | None) -> "Sweep | Slopes":
    """For paths from corner to corner."""
    return Slopes(x, y, band, rule) if rule and rule.sides else Sweep(x, y, band, rule=rule)


def least_sum(x: Array, y: Array, band: int | None = None, rule: Rule | None = None) -> float:
    """From corner to corner, or FAR if there is no path."""
    if len(x) * y.size > CELLS_A_CALL or (rule and rule.sides):
        return solver(x, y, band, rule).total()
    return kernels.total(rule, x, y, len(x) if band is None else min(band, len(x)), FAR, STRIP)


def _prices(skip: float, length: int) -> Array:
    """Of leaving out none of the samples, up to all of them."""
    prices = np.full(length + 1, FAR) if skip == FAR else skip * np.arange(length + 1.0)
    prices[0] = 0.0
    return prices


class Sweep:
    """The least sum of costs over paths through two checked series.

    `skip` is the price of each sample left unmatched at the ends, or one for x's and one for y's. At FAR, the path
    joins the two corners.
    """

    def __init__(
        self,
        x: Array,
        y: Array,
        band: int | None = None,
        skip: float | tuple[float, float] = FAR,
        rule: Rule | None = None,
    ) -> None:
        self.n, self.m = n, m = len(x), len(y)
        self.x, self.y, self.rule = kernels.channel_major(x, False), kernels.channel_major(y, True), rule
        self.band = max(n, m) if band is None else min(band, max(n, m))
        self.x_prices, self.y_prices = map(_prices, skip if isinstance(skip, tuple) else (skip, skip), (n, m))
        self.edge, self.right = self.y_prices.copy(), np.full(n, FAR)
        prunable = skip == FAR and (rule is None or rule.matrix is None)  # A user's costs may be negative.
        self.limit = kernels.straight_limit(rule, self.x, self.y) if prunable else FAR
        # Taller strips keep the checkpoints of a very long path from outgrowing the steps of one strip.
        rows = STRIP * max(1, round(np.sqrt(32 * n) / STRIP))
        self.strips = [(top, min(top + rows, n)) for top in range(0, n, rows)]
        self.width = min(rows, n, m, 2 * self.band + 2) + kernels.BLOCK + kernels.PACKED
        self.work = kernels.scratch(min(rows, n))

    def total(self) -> float:
        """The least sum at the last corner."""
        return float(self.last_row()[-1])

    def last_row(self) -> Array:
        """The least sum with which x ends at each sample of y."""
        with progress("DTW", len(self.strips)) as advance:
            for strip in self.strips:
                self._run(strip, self.m - 1, _NO_STEPS)
                advance()
        return self.edge[1:]

    def path(self, to_corner: bool = False) -> Array:
        """The path of the least sum, or of the least that ends at the last corner."""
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
            i, j = (self.n - 1, self.m - 1) if to_corner else self._end()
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
        pair, borders = (self.rule, self.x, self.y, self.band, self.limit), (self.edge, self.x_prices, self.right)
        kernels.sweep(*pair, *strip, last_column, *borders, self.work, steps, steps is not _NO_STEPS)

    def _end(self) -> tuple[int, int]:
        """The cell of the last row or column at which it is cheapest to stop."""
        by_column = self.edge[:0:-1] + self.y_prices[:-1]
        by_row = self.right[::-1] + self.x_prices[:-1]
        if by_column.min() <= by_row.min():
            return self.n - 1, self.m - 1 - int(by_column.argmin())
        return self.n - 1 - int(by_row.argmin()), self.m - 1
