"""Offsets to a fraction of a sample: x is taken along the known clocks, and each block finds what is left."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, median_filter

from warpwise.clocks.device import FADE, Device
from warpwise.clocks.fit import CLOSEST, FINEST, pairing_of
from warpwise.clocks.phase import FEATURES, FLAT, PLAIN, Phase, best_phase
from warpwise.core.arrays import MAD_TO_STD, sample_at
from warpwise.core.signals import TINY, time_scale
from warpwise.core.types import Array

MOST_SAMPLES, MOST_BLOCKS = 1 << 17, 192
USUAL_BLOCKS, SHORTEST_BLOCK = 48, 8  # samples
PHASE_REACH = 2.0  # time scales
# The correlations from which a description is taken for the sensors' physics. Unflattened, a rhythm alone reaches 0.9.
# Sensors that are less alike have no one phase, and their activity places them better.
CLOSE_PLAIN, CLOSE_FLAT = 0.97, 0.85
LOOSE_SLACK = 1 / 2  # Time scales by which a relation may shift every time alike, times the root of what it leaves.
NEAR_SHIFTS = 6  # samples, over which a finer level looks for the coarser one's peak
CHANCE, BEYOND = 2.5, 4  # the variance of a block's correlation by chance, times its time scales; and how many count
MOMENT = 3.5  # deviations of chance, from which one block is related even if most are not
# A description is judged without the blocks that are this many times looser than the closest, unless they are few.
LOOSER, MOSTLY = 1.4, 0.9
SETTLED = 7  # blocks, over which the closeness of the relation is judged
LONGEST_SHIFT = 1.5  # Samples. A gradient says nothing of what lies further off.


class Blocks(NamedTuple):
    """Samples of y at one step, in blocks that need not be next to each other."""

    times: Array
    borders: Array
    step: float

    @classmethod
    def within(cls, stretches: Array, step: float, strength: Callable[[Array], Array]) -> "Blocks":
        """Of the (start, stop) stretches of y, all if they are short, and else the strongest blocks along them."""
        lengths = np.diff(stretches)[:, 0] / step
        total = min(lengths.sum(), MOST_SAMPLES)
        size = max(int(total / np.clip(total / USUAL_BLOCKS**1.5, USUAL_BLOCKS, MOST_BLOCKS)), SHORTEST_BLOCK)
        starts = []
        for (start, _), length in zip(stretches, lengths):
            every = start + step * size * np.arange(int(length / size))
            wanted = min(len(every), max(round(length / lengths.sum() * total / size), 2))
            groups = np.array_split(every, wanted) if wanted else []
            starts += [own[strength(own + step * size / 2).argmax()] for own in groups]
        times = (np.array(starts)[:, None] + step * np.arange(size)).ravel()
        return cls(times, np.arange(0, len(times), size), step)

    @property
    def size(self) -> int:
        return len(self.times) // len(self.borders)

    @property
    def joins(self) -> Array:
        return np.flatnonzero(np.diff(self.times) > 1.5 * self.step) + 1


class Shifts(NamedTuple):
    """Of the blocks that show the relation."""

    blocks: Array
    middles: Array  # in samples of y
    shifts: Array
    variances: Array
    looseness: Array
    slack: float  # by which the relation may shift them all alike
    correlations: Array


class Measurer(NamedTuple):
    """Two devices on the same blocks, under the description that places them best. Shifts are in the blocks' steps."""

    blocks: Blocks
    seen: Array
    u: Array
    v: Array
    phase: Phase

    @classmethod
    def of(cls, x: Device, y: Device, blocks: Blocks, x_times: Array, x_step: float, finest: bool) -> "Measurer":
        apart = np.zeros(len(x_times), bool)
        apart[blocks.joins] = True
        apart = binary_dilation(apart, iterations=2 * FADE)
        a, b = x.at(x_times, x_step, blocks.joins), y.at(blocks.times, blocks.step, blocks.joins)
        a, b = (replace(own, seen=own.seen * ~apart) for own in (a, b))
        loose = cls(blocks, a.seen * b.seen, a.features, b.features, best_phase(a, b, NEAR_SHIFTS, [FEATURES]))
        found = loose.shifts(np.full(len(x_times), loose.phase.shift))
        if 0 < len(found.blocks) < len(blocks.borders) / 2:  # The others would drown the relation.
            related = np.isin(np.arange(len(blocks.borders)), found.blocks).repeat(blocks.size)
            a, b = (replace(own, seen=own.seen * related) for own in (a, b))
            loose = cls(blocks, a.seen * b.seen, a.features, b.features, best_phase(a, b, NEAR_SHIFTS, [FEATURES]))
        if not finest:
            return loose
        close = np.zeros(len(blocks.borders), bool)
        close[found.blocks] = found.looseness <= LOOSER * np.percentile(found.looseness, 25) if len(found.blocks) else 0
        judged = close.repeat(blocks.size) if 0 < close.mean() < MOSTLY else 1
        first, second = (replace(own, seen=own.seen * judged) for own in (a, b))
        reach = PHASE_REACH * max(min(a.scale, b.scale), 1)
        for descriptions, needed in ((PLAIN, CLOSE_PLAIN), (FLAT, CLOSE_FLAT)):
            phase = best_phase(first, second, reach, descriptions)
            if phase.correlation >= needed:
                return cls(blocks, loose.seen, *phase.description.of(a, b), phase)
        return loose._replace(phase=loose.phase._replace(std=abs(phase.shift - loose.phase.shift) / 2))

    def shifts(self, known: Array) -> "Shifts":
        """Each block's, beyond the known ones."""
        a = sample_at(self.u, np.arange(len(known)) + known)
        pairing = pairing_of(a, self.v)
        u, v = self._centred(a @ pairing.x_axes), self._centred(self.v @ pairing.y_axes)
        scale, slopes = time_scale(u), np.gradient(a @ pairing.x_axes, axis=0) * self.seen[:, None]

        def summed(first: Array, second: Array) -> Array:
            return np.add.reduceat((first * second).sum(1), self.blocks.borders)

        size = self.blocks.size
        energy, sharpness = summed(u, u) + TINY, summed(slopes, slopes) + TINY
        others = summed(v, v) + TINY
        r, looked_at = np.zeros(len(energy)), energy > 2 * TINY
        r[looked_at] = _credible((summed(u, v) / np.sqrt(energy * others))[looked_at], size / max(scale, 1))
        gain = np.maximum(r * np.sqrt(others / energy), TINY)
        shifts = (summed(v, slopes) - gain * summed(u, slopes)) / (gain * sharpness)
        weights = r**2 / (1 - r**2) * size * sharpness / energy
        middles = np.add.reduceat(np.square(slopes).sum(1) * self.blocks.times, self.blocks.borders) / sharpness
        usable = (weights > 0) & (sharpness > 2 * TINY)
        shifts, variances = np.clip(shifts[usable], -LONGEST_SHIFT, LONGEST_SHIFT), 1 / weights[usable]
        looseness = scale**2 * median_filter(np.sqrt(1 - r[usable] ** 2), SETTLED, mode="nearest")
        variances = variances * _scatter(shifts, variances) + FINEST**2
        slack = float(np.hypot(LOOSE_SLACK * scale * np.sqrt(1 - pairing.correlations[0] ** 2), self.phase.std))
        return Shifts(
            np.flatnonzero(usable), middles[usable], shifts, variances, looseness, slack, pairing.correlations
        )

    def _centred(self, series: Array) -> Array:
        """On each block's own mean, and 0 where either device saw nothing."""
        borders, seen = self.blocks.borders, self.seen[:, None]
        means = np.add.reduceat(series * seen, borders) / (np.add.reduceat(seen, borders) + TINY)
        return (series - means.repeat(self.blocks.size, axis=0)) * seen


def _credible(correlations: Array, size: float) -> Array:
    """Each block's own as far as the blocks truly differ, and none where chance would give as much."""
    if not len(correlations):
        return correlations
    usual, noise = np.median(correlations), CHANCE / size
    plain = np.arctanh(correlations.clip(0, CLOSEST)) ** 2 > MOMENT**2 * noise
    if plain.any() and usual**2 < noise:  # Most are unrelated, and say nothing about the few that are related.
        return correlations.clip(0, CLOSEST) * plain
    own_share = max(1 - noise / (correlations.var() + TINY), 0)
    shrunk = np.clip(usual + own_share * (correlations - usual), 0, CLOSEST)
    return shrunk * (shrunk**2 > BEYOND * own_share * noise)


def _scatter(shifts: Array, variances: Array) -> float:
    """How many times their stated variances the shifts scatter, from each block to the next."""
    changes = np.abs(np.diff(shifts)) / np.sqrt(variances[1:] + variances[:-1])
    return max(float(MAD_TO_STD * np.median(changes)) ** 2, 1.0) if len(changes) > 3 else 4.0
