"""The posterior over warps near a given one, and the evidence for a relation with the warp summed out."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpwise.alignment.dependence.relation import Relation
from warpwise.alignment.dependence.warp import USUAL_SLOPE, Frame, Warp, drift_variance
from warpwise.kernels import lattice as kernels
from warpwise.series import Array

# A rough warp can mimic a relation. It pays this many nats for each time, beyond three, that its speed starts afresh.
ROUGHNESS = 2.0
JUMPS = 1.0  # sudden changes of speed expected in a recording


class Lattice(NamedTuple):
    spacing: float  # between knots
    step: float  # between cells
    cells: int  # either side of the reference
    reach: int  # the most cells that a segment may cross
    spreads: tuple[float, ...]  # changes of slope from knot to knot, of which the likeliest is used


class Posterior(NamedTuple):
    warp: Warp
    evidence: float  # nats, against the series being unrelated
    spread: float


def _knots(frame: Frame, warp: Warp, spacing: float) -> Array:
    """About evenly spaced, with one at each pin. Open ends get a margin, so that the overlap can grow."""
    first, last = frame.span(warp)
    margin = min(spacing / 2, (last - first) / 20) + 1 if frame.open_ends else 0
    if frame.rigid:
        return np.array([first - margin, last + margin])
    borders = np.unique(np.r_[first - margin, frame.pinned.s, last + margin]) if frame.open_ends else frame.pinned.s
    pieces = [np.linspace(a, b, max(1, round((b - a) / spacing)) + 1)[1:] for a, b in pairwise(borders)]
    return np.concatenate([borders[:1], *pieces])


def posterior(
    frame: Frame, relation: Relation, near: Warp, lattice: Lattice, lag: float, loose: float = 0
) -> Posterior:
    """`lag` is the offset, beyond the warp's own, at which the relation holds.

    With `loose`, the corners do not hold the warp, and that many samples at each end are ignored.
    """
    knots = _knots(frame, near, lattice.spacing)
    lengths, reference = np.diff(knots), near.at(knots)
    if frame.rigid:
        reference = np.polyval(np.polyfit(near.s, near.d, 1), knots)
    held = np.searchsorted(knots, frame.pinned.s[: 0 if frame.rigid else None] - 1e-9)
    shifts = lattice.step * np.arange(-lattice.cells, lattice.cells + 1)

    count = max(int((knots[-1] - knots[0]) / np.clip(0.3 / relation.weight, 1, max(lattice.spacing / 4, 1))), 2)
    s = knots[0] + (np.arange(count) + 0.5) * (knots[-1] - knots[0]) / count
    segment = np.searchsorted(knots, s) - 1
    ratios = relation.log_ratios(s, np.interp(s, knots, reference) + lag, shifts)
    if loose:
        ratios[(s < knots[0] + loose) | (s > knots[-1] - loose)] = 0
    borders = np.searchsorted(segment, np.arange(len(knots)))
    weights, scale = kernels.segment_weights(ratios, borders, (s - knots[segment]) / lengths[segment], lattice.reach)

    gates = np.ones((len(knots), len(shifts)))
    gates[held[1:-1] if loose else held] = shifts == 0
    if frame.rigid:
        weights *= _near_anchors(frame, knots, reference, lattice)
    grains = lattice.step / lengths
    slopes = (np.diff(reference) / lengths)[:, None] + grains[:, None] * np.arange(-lattice.reach, lattice.reach + 1)
    allowed = np.where(np.abs(slopes) <= 1 + grains[:, None] / 2, 1.0, 1e-12)
    slopes -= (np.diff(frame.base(knots)) / lengths)[:, None]

    best = None
    for spread in lattice.spreads:
        chances = kernels.turn_chances(slopes, allowed, grains, spread, USUAL_SLOPE, min(JUMPS / len(knots), 0.05))
        alpha, total = kernels.forward(weights, chances, gates)
        total -= _log_chance_of_pins(frame, lattice, spread)
        total -= ROUGHNESS * max(len(lengths) * (spread / USUAL_SLOPE) ** 2 / 2 - 3, 0)
        if best is None or total > best[0]:
            best = total, spread, chances, alpha
    assert best is not None
    total, spread, chances, alpha = best
    cells = kernels.marginals(weights, chances, gates, alpha)
    mean = cells @ shifts
    std = np.sqrt(np.maximum(cells @ shifts**2 - mean**2, 0) + lattice.step**2 / 12 * (gates.min(1) > 0))
    return Posterior(Warp(knots, reference + mean, std), total + scale, spread)


def _near_anchors(frame: Frame, knots: Array, reference: Array, lattice: Lattice) -> Array:
    """(moves, cells): a straight warp cannot meet every anchor, so lines are weighed by how far they miss."""
    shifts, moves = (lattice.step * np.arange(-size, size + 1) for size in (lattice.cells, lattice.reach))
    misses = np.zeros((len(moves), len(shifts)))
    for s, d in zip(frame.pinned.s, frame.pinned.d):
        misses += (np.interp(s, knots, reference) + shifts + moves[:, None] * (s - knots[0]) / np.ptp(knots) - d) ** 2
    return np.exp(np.maximum((misses.min() - misses) / (0.5 * max(lattice.step, 0.5) ** 2), -400))


def _log_chance_of_pins(frame: Frame, lattice: Lattice, spread: float) -> float:
    """What the gates alone would weigh. The pins are given, so meeting them must cost nothing."""
    if not len(frame.pins):
        return float(np.log((frame.n + frame.m) / 2 / lattice.step))
    if frame.rigid:
        return 0.0
    memory = min(2 * lattice.spacing * (USUAL_SLOPE / spread) ** 2, 1e3 * frame.n)
    variances = 2 * drift_variance(np.diff(frame.pinned.s), memory)  # Student's tails double the variance.
    return float(np.minimum(np.log(lattice.step / np.sqrt(2 * np.pi * variances)), 0).sum())
