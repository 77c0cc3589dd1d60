"""A line to a fraction of a sample: each block's own small shift, and a robust regression through them."""

from typing import NamedTuple

import numpy as np

from warpwise.clocks.scan import Line
from warpwise.core.arrays import sample_at
from warpwise.core.cca import Canonical, cca
from warpwise.core.signals import TINY
from warpwise.core.types import Array

RIDGE = 1e-3
CLOSEST = 0.9995  # the largest correlation that is believed
BLOCKS, SHORTEST_BLOCK = 48, 8  # samples
TAILS = 4  # degrees of freedom of the blocks' shifts
REWEIGHTINGS = 3
LONGEST_STEP = 1.0  # Samples. A gradient says nothing of what lies further off.
PAIRED = 4  # mixtures, at the most
FINEST = 0.02  # Samples. Interpolation alone moves a block by this much.


class Pairing(NamedTuple):
    """The few mixtures of each series that go together, each scaled by how much it tells. Their power is 1."""

    x_axes: Array
    y_axes: Array
    correlations: Array
    sizes: Array

    def log_ratios(self, u: Array, v: Array) -> Array:
        """The log likelihood ratio of each pair of mixed samples, against their being unrelated, with long tails."""
        r, u, v = self.correlations, u / self.sizes, v / self.sizes
        left = np.square(v - r * u) / (1 - r**2)
        return ((TAILS + 1) * (np.log1p(v**2 / TAILS) - np.log1p(left / TAILS)) - np.log1p(-(r**2))).sum(1) / 2


def pairing_of(a: Array, b: Array, weakest: float = 0.0) -> Pairing:
    """`weakest` is the least correlation that is kept, as a share of the first."""
    x_axes, y_axes, correlations = canonical(a - a.mean(0), b - b.mean(0))
    r = np.clip(correlations[:PAIRED], TINY, CLOSEST)
    r = r[r >= weakest * r[0]]
    weights = r / (1 - r**2)
    sizes = np.sqrt(weights / weights.sum())
    return Pairing(x_axes[:, : len(r)] * sizes, y_axes[:, : len(r)] * sizes, r, sizes)


class Fit(NamedTuple):
    line: Line
    score: float  # information beyond what fitting alone gives, in units that chance reaches alike at every overlap
    correlations: Array
    borders: Array  # of the blocks, in samples of y
    support: Array  # how well each block agrees with the relation: 0 on average where there is none
    carriers: float  # the effective number of samples that the agreement comes from

    @property
    def overlap(self) -> int:
        return int(self.borders[-1] - self.borders[0])

    def apart(self, other: Line) -> float:
        """How near another line comes, over this one's overlap."""
        gaps = self.line(self.borders[[0, -1]]) - other(self.borders[[0, -1]])
        return float(np.abs(gaps).min()) if gaps.prod() > 0 else 0.0


def canonical(a: Array, b: Array) -> Canonical:
    """Of paired samples whose means are near 0."""
    return cca(a.T @ a / len(a), b.T @ b / len(b), a.T @ b / len(a), RIDGE)


def information(correlations: Array) -> Array:
    """The mutual information of Gaussians with these canonical correlations, in nats."""
    return -np.log1p(-np.square(np.minimum(correlations, CLOSEST))).sum(-1) / 2


def fitted(x: Array, y: Array, line: Line, rounds: int, slopes: tuple[float, float] = (0, np.inf)) -> Fit | None:
    """Gauss-Newton steps from a line that is within a sample or two. None if the series hardly overlap along it."""
    for done in range(rounds + 1):
        j = line.overlap(len(x), len(y))
        if (blocks := min(BLOCKS, len(j) // SHORTEST_BLOCK)) < 3:
            return None
        a, b = sample_at(x, line(j)), y[j[0] : j[-1] + 1]
        a, b = a - a.mean(0), b - b.mean(0)
        x_axes, y_axes, correlations = canonical(a, b)
        correlations = np.minimum(correlations, CLOSEST)
        u, v = a @ x_axes, b @ y_axes
        borders = np.linspace(0, len(j), blocks + 1).astype(int)
        middles = j[0] + (borders[1:] + borders[:-1] - 1) / 2
        if done < rounds:
            u_slopes = np.gradient(u, axis=0) / line.slope
            shifts, weights = _block_shifts(u, v, u_slopes, correlations, borders)
            line = _corrected(line, middles, shifts, weights, slopes)
    agreement = _agreement(u, v, correlations)
    support = np.add.reduceat(agreement, borders[:-1]) / np.diff(borders)
    carriers = agreement.sum() ** 2 / (agreement @ agreement + TINY)
    score = (information(correlations) - x.shape[1] * y.shape[1] / len(j)) * np.sqrt(len(j))
    return Fit(line, float(score), correlations, j[0] + borders, support, float(carriers))


def _agreement(u: Array, v: Array, r: Array) -> Array:
    return (u * v) @ (r / (1 - np.square(r)))


def _block_shifts(u: Array, v: Array, u_slopes: Array, r: Array, borders: Array) -> tuple[Array, Array]:
    """The shift of u that would best match each block, and the block's precision up to a common factor."""
    precision = r / (1 - np.square(r))
    gradients = np.add.reduceat(((v - r * u) * u_slopes) @ precision, borders[:-1])
    curvatures = np.add.reduceat(np.square(u_slopes) @ (r * precision), borders[:-1])
    return gradients / (curvatures + TINY), curvatures / (curvatures.mean() + TINY) + TINY


def _corrected(line: Line, j: Array, shifts: Array, weights: Array, slopes: tuple[float, float]) -> Line:
    """The line moved by a weighted regression of the shifts, with Student's tails, at a slope between two."""
    centre = np.average(j, weights=weights)
    design, change = np.c_[np.ones(len(j)), j - centre], np.zeros(2)
    robust = np.ones(len(j))
    for _ in range(REWEIGHTINGS):
        squares = weights * np.square(shifts - design @ change)
        variance = np.sum(robust * squares) / (len(j) - 2) + FINEST**2
        robust = (TAILS + 1) / (TAILS + squares / variance)
        precision = design.T @ (design * (robust * weights / variance)[:, None]) + np.diag([0, TINY])
        change = np.linalg.solve(precision, design.T @ (robust * weights * shifts / variance))
    change[1] = np.clip(line.slope + change[1], *slopes) - line.slope
    largest = np.abs(design @ change).max()
    shift, turn = change * min(1, LONGEST_STEP / (largest + TINY))
    return Line(line.offset + shift - turn * centre, line.slope + turn)
