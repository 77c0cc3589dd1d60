"""A neutral shape that follows a changing set of series, one step of the paper's averaging at a time."""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import resampled, sample_at
from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.types import Array
from warpwise.elastic.stiffness import stiffness
from warpwise.elastic.sweep import Sweep
from warpwise.separation.centroid import averaged, expect_all
from warpwise.separation.sizes import Size

JUDGED = 8  # series, from which nu is chosen
CELLS_A_JOB, CELLS_A_THREAD = 2e7, 1e6


class RoughShape(NamedTuple):
    shape: Array
    nu: float | None  # None to choose it at each step
    band: int | None
    sized: bool  # whether the series are first brought to their usual size

    def towards(self, series: list[Array], runner: Runner) -> "RoughShape":
        if len(series) == 1:
            return self._replace(shape=series[0].copy())
        shape = resampled(self.shape, round(float(np.mean([len(own) for own in series]))))
        if self.sized:
            sizes = [Size.of(own) for own in series]
            usual = Size(*np.mean(sizes, axis=0))
            series = [size.brought_to(usual, own) for size, own in zip(sizes, series)]
            shape = Size.of(shape).brought_to(usual, shape)
        nu, cells = self._nu_for(shape, series[:JUDGED]) if self.nu is None else self.nu, len(shape) ** 2
        parts = blocks_of(len(series), min(runner.width, len(series) * cells / CELLS_A_THREAD), CELLS_A_JOB / cells)
        found = runner.map(expect_all, [(shape, series[part], nu, self.band) for part in parts])
        return self._replace(shape=averaged(series, {}, [own for some in found for own in some]))

    def _nu_for(self, shape: Array, series: list[Array]) -> float:
        """From what DTW leaves between the series."""
        paths = [Sweep(shape, own, self.band).path().T for own in series]
        aligned = [sample_at(own, np.bincount(i, j) / np.bincount(i)) for own, (i, j) in zip(series, paths)]
        return stiffness(series, np.stack(aligned))
