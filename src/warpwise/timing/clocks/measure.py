"""Offsets to a fraction of a sample: x is taken along the known curve, and each block finds what is left."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from warpwise.core.arrays import MAD_TO_STD, sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.timing.clocks.curve import Curve, Measured
from warpwise.timing.clocks.pair import Pair
from warpwise.timing.judge.phase import REACH, Phase, activity_phase, body_phase, plain_phase, same_phase
from warpwise.timing.judge.relation import CLOSEST, mixtures_of
from warpwise.timing.judge.rivals import STRIPE
from warpwise.timing.judge.verdict import judged

MOST_BLOCKS = 96
SLACK = 0.7  # samples by which a relation may shift every time alike, times the root of what it leaves unexplained
# The correlations from which a description is taken for the sensors' physics. Unwhitened, a rhythm alone reaches 0.9.
CLOSE_PLAIN, CLOSE_BODY = 0.98, 0.85
LOOSENED, SETTLED = 10, 7  # samples by which a delay may move as a relation loosens, and the blocks that show that
ROUNDS = 5
FINEST = 0.02  # Samples. Interpolation alone moves a block by this much.


class Blocks(NamedTuple):
    """Times of y at one step, in blocks that need not be next to each other."""

    times: Array  # (blocks, samples)
    step: float

    @classmethod
    def within(cls, stretches: Array, step: float, strength: Callable[[Array], Array], most: int) -> "Blocks":
        """Of the (start, stop) stretches, all if they are short, and else the strongest blocks along them."""
        lengths = np.diff(stretches)[:, 0] / step
        total = min(lengths.sum(), most)
        size = max(int(total / MOST_BLOCKS), STRIPE)
        starts = []
        for (start, _), length in zip(stretches, lengths):
            count = max(int(length / size), 1)
            wanted = min(count, max(round(length / lengths.sum() * total / size), 2))
            every = start + step * size * np.unique(np.linspace(0, count - 1, 32 * wanted).round())
            starts += [group[strength(group + step * size / 2).argmax()] for group in np.array_split(every, wanted)]
        return cls(np.array(starts)[:, None] + step * np.arange(size), step)

    @property
    def joins(self) -> Array:
        return np.flatnonzero(np.diff(self.times.ravel()) > 1.5 * self.step) + 1


class Measurer:
    def __init__(self, pair: Pair, curve: Curve, blocks: Blocks) -> None:
        times = blocks.times.ravel()
        self.blocks, self.x_times = blocks, curve(times)
        self.x, self.y = pair.x_at(self.x_times, blocks.step, blocks.joins), pair.y_at(times, blocks.step, blocks.joins)
        self.in_phase = pair.views.in_phase
        self.phase = (same_phase if pair.views.in_phase else activity_phase)(self.x, self.y)

    def confirmed(self) -> Array:
        """The stretches that the judge confirms at this step. A coarser one has ruled out times beyond its reach."""
        lags = np.full(max(len(self.y) // STRIPE, 1), round(self.phase.shift))
        judgement = judged(self.x.at_any_phase, self.y.features, lags, (-REACH, REACH))
        samples = judgement.stretches if judgement.reliable else judgement.event[None][: judgement.one_event]
        return self.blocks.times.ravel()[samples.clip(max=len(self.y) - 1)]

    def measured(self) -> tuple[Measured, bool]:
        """Also says whether they are closely related.

        Sensors that are closely related agree best in the body of their signals. Others are placed by their activity.
        So are two pictures, since a mixture of smooth parts can shift whatever moves across them.
        """
        for described, needed in () if self.in_phase else ((plain_phase, CLOSE_PLAIN), (body_phase, CLOSE_BODY)):
            if (phase := described(self.x, self.y)).correlation > 2 * needed - 1:
                measured, correlation = self._under(phase)
                if correlation >= needed:
                    return measured, True
        return self._under(self.phase)[0], False

    def _under(self, phase: Phase) -> tuple[Measured, float]:
        """Gauss-Newton steps for each block. Also gives a correlation: between the usual block's and the whole's."""
        (count, size), step = self.blocks.times.shape, self.blocks.step
        samples, shifts = np.arange(count * size).reshape(count, size), np.full(count, phase.shift)
        x_axes, y_axes, correlations = mixtures_of(sample_at(phase.x, samples.ravel() + phase.shift), phase.y)
        x, v = phase.x @ x_axes, (phase.y @ y_axes).reshape(count, size, -1)
        changes = np.gradient(x, axis=0)
        for _ in range(ROUNDS):
            u, slopes = (sample_at(series, samples + shifts[:, None]) for series in (x, changes))
            energy, others, sharpness = _summed(u, u) + TINY, _summed(v, v) + TINY, _summed(slopes, slopes) + TINY
            r = np.clip(_summed(u, v) / np.sqrt(energy * others), TINY, CLOSEST)
            gain = np.maximum(r, correlations[0] / 2) * np.sqrt(others / energy)
            moves = (_summed(v, slopes) - gain * _summed(u, slopes)) / (gain * sharpness)
            shifts += 0.8 * np.clip(moves, -1, 1)
        variances = (1 - r**2) / (r**2 * size * sharpness / energy)
        variances = variances * _scatter(shifts, variances) + FINEST**2

        middles = (np.square(slopes).sum(2) + TINY / size) / sharpness[:, None]
        times = np.vecdot(middles, self.blocks.times) / middles.sum(1)
        offsets = np.vecdot(middles, self.x_times.reshape(count, size)) / middles.sum(1) - times + step * shifts
        slack = float(np.hypot(SLACK * np.sqrt(1 - min(self.phase.correlation, CLOSEST) ** 2), phase.std))
        looseness = median_filter(np.sqrt(1 - r**2), SETTLED, mode="nearest")
        loosened = LOOSENED * (looseness - np.percentile(looseness, 25)).clip(0)
        variances = np.minimum(variances, REACH**2 * count)
        measured = Measured(times, offsets, variances * step**2, slack * step, loosened * step)
        return measured, float(np.median(r) + correlations[0]) / 2


def _summed(first: Array, second: Array) -> Array:
    return np.einsum("bkc,bkc->b", first, second)


def _scatter(shifts: Array, variances: Array) -> float:
    """How many times their stated variances the shifts scatter, from each block to the next."""
    changes = np.abs(np.diff(shifts)) / np.sqrt(variances[1:] + variances[:-1])
    return max(float(MAD_TO_STD * np.median(changes)) ** 2, 2.0) if len(changes) > 3 else 4.0
