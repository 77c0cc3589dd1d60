"""The posterior over warps whose speed may change at every sample, as DTW's may. It suits two takes of one thing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warpwise.core.signals import smoothed
from warpwise.core.types import Array
from warpwise.kernels import free as kernels
from warpwise.kernels.route import PAUSED_SHARE
from warpwise.timing.warps.identity import without_slopes
from warpwise.timing.warps.posterior import Lattice
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.relation import Relation
from warpwise.timing.warps.warp import Warp, log_student

STEP = 0.25  # samples between cells
CELLS = 64  # either side of the first guess
GUESS_WIDTH = 3  # samples over which the guess is smoothed, to centre the cells on

# The speeds, as slopes of the offset: a pause in either series, and between them a grid that is finest near the mean.
GRID = np.linspace(-1, 1, 13)
SLOPES = 0.45 * GRID + 0.7 * GRID**3  # before tanh
USUAL_SLOPE = 0.25
PAUSE_SHARE = 0.3  # of the jumps in speed
PAUSE_LENGTH = 20  # steps
MOST_TURNS = 0.4  # the chance of moving to each neighbouring speed in one step

JUDGED_STEPS = 4000  # from which the roughness is chosen
LEAST_LOG_LIKELIHOOD = -25  # Below the best cell's. Single precision could not hold less.


class Roughness(NamedTuple):
    """How the slope changes in one step."""

    turn: float  # its standard deviation
    jump: float  # the chance that it starts afresh


ROUGHNESSES = tuple(
    Roughness(*sizes) for sizes in [(0.003, 0.002), (0.01, 0.005), (0.03, 0.01), (0.1, 0.02), (0.3, 0.05)]
)


class FreePosterior(NamedTuple):
    warp: Warp
    log_bayes_factor: float
    roughness: Roughness


class _Chain(NamedTuple):
    moves: Array
    shares: Array
    transitions: Array
    first: Array


def free_posterior(prior: Prior, relation: Relation, near: Warp, roughnesses: Sequence[Roughness]) -> FreePosterior:
    """A forward-backward pass around a first guess, at the likeliest of some roughnesses."""
    first, last = prior.knots(near, 2 * CELLS * STEP)[[0, -1]]
    s = np.linspace(first, last, max(round(last - first), 2) + 1)
    lattice = Lattice(s[1] - s[0], STEP * (s[1] - s[0]), CELLS, 0, ())
    centres = np.rint(smoothed(prior.nearest(near).at(s), GUESS_WIDTH) / lattice.step).astype(np.int64)
    likelihoods, log_scale = _likelihoods(prior, relation, s, centres * lattice.step, lattice)
    slides = np.diff(centres, prepend=centres[0])
    mean_slope = float(np.diff(near.at(np.percentile(s, [25, 75])))[0] / (np.ptp(s) / 2))

    def forward(roughness: Roughness, part: slice, kept: int) -> tuple[float, _Chain, Array]:
        chain = _chain(roughness, mean_slope)
        alpha = np.empty((kept, len(chain.first), len(lattice.shifts)), np.float32)
        alpha[0] = chain.first[:, None]
        return kernels.forward(likelihoods[part], slides[part], *chain[:3], alpha), chain, alpha

    middle = slice(max(len(s) - JUDGED_STEPS, 0) // 2, (len(s) + JUDGED_STEPS) // 2)
    roughness = max(roughnesses, key=lambda tried: forward(tried, middle, 2)[0] if len(roughnesses) > 1 else 0)
    total, chain, alpha = forward(roughness, slice(None), len(s))
    cells = kernels.marginals(likelihoods, slides, *chain[:3], alpha)
    cells /= cells.sum(1, keepdims=True)
    mean = cells @ lattice.shifts
    std = np.sqrt(np.maximum(cells @ lattice.shifts**2 - mean**2, 0))
    total += log_scale - prior.log_normaliser(lattice.spacing, lattice.step, roughness.turn)
    warp = Warp(s, centres * lattice.step + mean, std).uncramped(CELLS * STEP)
    return FreePosterior(warp, total + prior.log_prior_of_overlap(prior.overlap(warp)), roughness)


def _likelihoods(prior: Prior, relation: Relation, s: Array, centres: Array, lattice: Lattice) -> tuple[Array, float]:
    """(steps, 2, cells), and the log of their common scale. A pin holds its step to within a cell."""
    moving = relation.log_ratios(s, centres, lattice.shifts)
    # A pause is flat wherever it falls, so its slopes would draw it to the other series' nearest turning point.
    paused = without_slopes(relation).log_ratios(s, centres, lattice.shifts)
    ratios = np.stack([moving, np.minimum(paused, PAUSED_SHARE * paused)], axis=1)
    for time, offset in zip(prior.pinned.s, prior.pinned.d):
        k = np.abs(s - time).argmin()
        ratios[k] -= np.square((centres[k] + lattice.shifts - offset) / lattice.step) / 2 + np.log(2 * np.pi) / 2
    tops = ratios.max((1, 2), keepdims=True)
    ratios -= tops
    return np.exp(np.maximum(ratios, LEAST_LOG_LIKELIHOOD, out=ratios), dtype=np.float32), float(tops.sum())


def _chain(roughness: Roughness, mean_slope: float) -> _Chain:
    """The Markov chain of the slope: a Metropolis walk among the moving speeds, with jumps and pauses."""
    moving = np.tanh(SLOPES + np.arctanh(np.clip(mean_slope, -0.9, 0.9)))
    usual = np.gradient(moving) * np.exp(log_student((moving - mean_slope) / USUAL_SLOPE))
    usual /= usual.sum()
    tried = np.minimum(np.square(roughness.turn / np.diff(moving)) / 2, MOST_TURNS)
    faster, slower = tried * np.minimum(usual[1:] / usual[:-1], 1), tried * np.minimum(usual[:-1] / usual[1:], 1)
    walk = np.diag(faster, 1) + np.diag(slower, -1)
    walk += np.diag(1 - walk.sum(1))

    afresh = np.r_[PAUSE_SHARE / 2, (1 - PAUSE_SHARE) * usual, PAUSE_SHARE / 2]
    transitions = (1 - roughness.jump) * np.pad(walk, 1) + roughness.jump * afresh
    transitions[[0, -1]] = np.pad(usual, 1) / PAUSE_LENGTH
    transitions[0, 0] = transitions[-1, -1] = 1 - 1 / PAUSE_LENGTH
    moves, shares = np.divmod(np.r_[-1, moving, 1] / STEP, 1)
    return _Chain(moves.astype(np.int64), shares.astype(np.float32), transitions.astype(np.float32), afresh)
