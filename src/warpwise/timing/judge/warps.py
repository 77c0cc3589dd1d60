"""The judge's view of a warp, whose every block was free to choose its time.

Blocks are scored against rival times as a clock's are, and the warp then pays for its freedom. A rival warp, which
slides as freely, shows whether the answer is the only one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.rivals import best_sliding_sum, log_distances
from warpwise.timing.judge.verdict import (
    BORDER_PRICE,
    FEWEST_BLOCKS,
    MIN_EVIDENCE,
    STRAY,
    Judgement,
    best_runs,
    trimmed,
)

POINTS_IN_A_SCALE = 3  # A time scale is the time over which a series changes by about its own size.
FINER = 3  # lags for each point, since a close relation would miss a rival that fell between two
MOST_LAGS, FEWEST_LAGS, MOST_CELLS = 400, 60, 1e6  # in points to each side, and for all points together
BLOCK_SCALES = 6
LEAST_RATIO = 0.02  # of a pairing's likelihood to chance's
SLIDING_PRICE = 0.03  # nats for each point by which a rival warp slides
CHANCE_GAIN = 1.25  # nats that a search gains by chance, times the root of the time scales that it spans
OPEN_GAIN = 17.0  # the nats more, if nothing pins the warp
PLIANT_GAIN = 7.0  # and more again, if its relation is pliant
NAMES_NATS = 3.0  # Recordings whose channels have the same names are likelier to belong together.
EDIT_PRICE = 14.0  # nats, for choosing where to skip from and to
LOOSEST = 4  # times the squared misfit of the best stretches, which another may have
LOPSIDED = 10  # Times. A match that spans so much more of one series than of the other is one long pause.
MIN_LEAD = 0.1  # of the log Bayes factor, by which the proposal must beat its rival


class Paired(NamedTuple):
    """Two series in one space, on even points along a warp. A pairing's log likelihood is -power log(1 + distance²)."""

    u: Array  # (folds, FINER * points, components): all of x, under each fold's relation
    v: Array  # (points, components): y along the overlap, each point under the fold that did not see it
    folds: Array  # of each of those points
    origin: int  # the point of x that y's first one meets
    weights: Array  # the independent observations that each point is worth
    power: float
    scale: float  # points in a time scale
    window: float  # points, from which a pairing's chance partners come
    channels: int  # that the components come from
    pliant: bool  # whether the relation was learned, or holds between two single channels


class Claim(NamedTuple):
    """What a search says of its own warp, in nats."""

    log_bayes_factor: float  # against the series being unrelated
    by_chance: float  # the same, where there is nothing to find
    price: float  # that the warp's freedom cost
    share: float  # of the log Bayes factor that counts


def is_lopsided(spans: Array) -> bool:
    """From the samples of x and of y that a warp matches."""
    return bool(spans.max() > LOPSIDED * spans.min())


def judged_warp(paired: Paired, claim: Claim, pinned: bool, named_alike: bool) -> Judgement:
    """Places are in points. If the user has pinned the warp, other cycles of a rhythm are no rivals."""
    log_bayes_factor, by_chance, price, share = claim
    ratios = _log_ratios(paired)
    count, middle = len(ratios), ratios.shape[1] // 2
    blocks = min(max(round(count / paired.scale / BLOCK_SCALES), FEWEST_BLOCKS), count)
    borders = np.linspace(0, count, blocks + 1).astype(int)
    sums, near = np.add.reduceat(ratios, borders[:-1]), min(int(np.ceil(FINER * paired.scale)), middle - 1)
    rivals = np.delete(sums, np.s_[middle - near : middle + near + 1], axis=1)
    scores = np.logaddexp(np.log(STRAY), sums[:, middle] - logsumexp(rivals, axis=1) + np.log(rivals.shape[1]))

    merit, chance = share * log_bayes_factor, CHANCE_GAIN * np.sqrt(count / paired.scale)
    # A warp can lay any one curve on any other. So the closeness of the fit counts only if a second dimension agrees.
    second = float(np.clip(_dimensions(paired) - 1, 0, 1))
    gained = chance + OPEN_GAIN + PLIANT_GAIN * paired.pliant
    fit = scores.sum() - price + second * merit - gained
    evidence = min(merit - share * by_chance - chance / 2, np.inf if pinned else fit) + NAMES_NATS * named_alike
    needed = 1 + MIN_LEAD * log_bayes_factor
    rivalled = bool(not pinned and evidence > 0 and _lead_over_rival_warps(ratios, paired.scale) < needed)
    evidence = 0.0 if rivalled else evidence
    scores -= np.clip(scores.mean() / 2, 0, price / blocks)  # A stretch must pay its share of the warp's freedom.
    scores[_loose(paired, borders, scores)] = np.log(STRAY)
    runs = best_runs(scores, BORDER_PRICE + float(np.log(blocks)))
    stretches = borders[np.reshape([trimmed(scores + 1, *run) for run in runs], (-1, 2)).astype(int)]
    weakest = int(scores.argmin())
    return Judgement(
        evidence=float(evidence),
        ambiguous=bool(evidence < MIN_EVIDENCE <= merit - chance),
        rivalled=rivalled,
        stretches=stretches,
        weakest=borders[weakest : weakest + 2],
    )


def with_edits_paid(judgement: Judgement, edits: int) -> Judgement:
    """Passages that were picked for their fit flatter any pair, and by about twice what a skip costs the search."""
    return judgement._replace(evidence=judgement.evidence - 2 * EDIT_PRICE * edits)


def _loose(paired: Paired, borders: Array, scores: Array) -> Array:
    """Which blocks lie far further apart than the best ones do. A warp can be bent through anything that loosely."""
    partners = paired.u[paired.folds, FINER * (paired.origin + np.arange(len(paired.v)))]
    misfits = np.array([np.median(block) for block in np.split(np.square(partners - paired.v).sum(1), borders[1:-1])])
    return misfits > LOOSEST * np.median(misfits[scores >= np.quantile(scores, 3 / 4)])


def _dimensions(paired: Paired) -> float:
    """The participation ratio: in how many independent directions the related signal varies."""
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(paired.v.T)))
    return min(float(variances.sum() ** 2 / (np.square(variances).sum() + TINY)), paired.channels)


def _log_ratios(paired: Paired) -> Array:
    """(points, lags): the log likelihood ratio of each pairing against a chance partner. Lag 0 is in the middle."""
    count = len(paired.v)
    reach = min(max(paired.u.shape[1] // FINER // 2, 1), int(np.clip(MOST_CELLS / count, FEWEST_LAGS, MOST_LAGS)))
    middle = FINER * reach + FINER // 2
    ratios = np.empty((count, 2 * middle + 1), np.float32)
    log_distances(paired.u, paired.v, paired.folds, FINER * (paired.origin + np.arange(count)) - middle, ratios)
    nearby = int(np.clip(FINER * paired.window / 2, FINER, middle))
    ratios -= ratios[:, middle - nearby : middle + nearby + 1].min(1, keepdims=True)
    ratios = np.exp(np.clip(np.float32(-paired.power) * ratios, -30, 30))
    ratios /= ratios[:, middle - nearby : middle + nearby + 1].mean(1, keepdims=True)
    return np.log(LEAST_RATIO + ratios) * paired.weights[:, None].astype(np.float32)


def _lead_over_rival_warps(ratios: Array, scale: float) -> float:
    """The nats by which the best path near the proposal beats the best that keeps away from it."""
    ratios = ratios.reshape(len(ratios), -1, FINER).max(2)
    middle = ratios.shape[1] // 2
    near = min(int(np.ceil(1.5 * scale)), middle - 1)
    parts = np.split(ratios, [middle - near, middle + near + 1], axis=1)
    earlier, proposed, later = (best_sliding_sum(np.ascontiguousarray(part), SLIDING_PRICE) for part in parts)
    return proposed - max(earlier, later)
