"""Drives the kernel for limited slopes, so that long work shows progress and stops on Ctrl-C."""

import numpy as np

from warpwise.core.memory import require_memory
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.kernels import slopes as kernels
from warpwise.kernels.dtw import channel_major
from warpwise.kernels.jit import FAR
from warpwise.kernels.recursion import Rule

CELLS_A_CALL = 1e8


class Slopes:
    """As `Sweep`, from corner to corner, under a rule that limits the slope. There may be no path."""

    def __init__(self, x: Array, y: Array, band: int | None, rule: Rule) -> None:
        self.n, self.m, self.rule = len(x), len(y), rule
        self.x, self.y = channel_major(x, False), channel_major(y, False)
        self.band = max(self.n, self.m) if band is None else min(band, max(self.n, self.m))
        self.width = kernels.widest(rule, self.n, self.m, self.band)

    def total(self) -> float:
        """FAR if there is no path."""
        return self._run(np.zeros((0, 0), np.int8))

    def path(self) -> Array | None:
        what = f"A path of {self.n:,} by {self.m:,} samples with a limited slope"
        require_memory(self.n * self.width, what, "Give a `band`, or downsample.")
        moves = np.empty((self.n, self.width), np.int8)
        return kernels.trace(self.rule, moves, self.m, self.band) if self._run(moves) < FAR else None

    def _run(self, moves: Array) -> float:
        work, tops = kernels.fresh_work(self.m), range(0, self.n, int(CELLS_A_CALL / self.width / len(self.x)) + 1)
        with progress("DTW", len(tops)) as advance:
            for top in tops:
                kernels.advance(self.rule, self.x, self.y, self.band, top, min(top + tops.step, self.n), work, moves)
                advance()
        return kernels.last_total(work, self.n)
