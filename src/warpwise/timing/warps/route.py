"""Every pairing of two series scored at once, and the best route through them. It finds what is far from any guess."""

from typing import NamedTuple

import numpy as np

from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY, smoothed
from warpwise.core.types import Array
from warpwise.kernels.jit import FAR
from warpwise.kernels.route import PAUSED_SHARE, best_route
from warpwise.timing.warps.priors import Prior
from warpwise.timing.warps.relation import Relation
from warpwise.timing.warps.warp import Warp

MOST_CELLS = 4e6  # Longer series are thinned.
STRAY = 0.02  # The share of pairings that are no closer than chance: a wrong note, or a peak that one lacks.
LEAST_LOG = -60  # Single precision could not hold less.
SIDE_STEP = 0.2  # nats for each independent observation that one series passes while the other waits
STIFF_SIDE_STEP = 2.0  # the same, where a detour or a long pause must not pay
ANCHOR_NATS = 1e6
ACTIVITY_WIDTH = 2  # samples
LOOSE_WIDTH, LOOSE_POWER = 1.0, 4.0  # The width is a share of the squared distance of a pairing by chance.


class Pairings(NamedTuple):
    """Rows are samples of x, and columns of y, both thinned."""

    scores: Array  # the log likelihood ratio of each against a chance partner, for one independent observation
    activities: tuple[Array, Array]  # of each sample: 1 where it moves as usual, and 0 at rest
    series: tuple[Observed, Observed]
    steps: Array  # samples of x and of y for each thinned one

    def turned(self) -> "Pairings":
        return Pairings(np.ascontiguousarray(self.scores.T), self.activities[::-1], self.series[::-1], self.steps[::-1])

    def through(self, anchors: Array) -> "Pairings":
        """With pairings that no route can afford to miss."""
        if not len(anchors):
            return self
        scores = self.scores.copy()
        scores[*np.rint(anchors / self.steps).astype(int).T] = ANCHOR_NATS
        return self._replace(scores=scores)

    def warp(self, prior: Prior, side: float = SIDE_STEP) -> Warp:
        """The best unbroken route."""
        return Warp.through(*(self.through(prior.anchors).pieces(prior.open_ends, side)[0] * self.steps).T)

    def pieces(self, open_ends: bool, side: float = SIDE_STEP, skip: float = FAR, back: bool = False) -> list[Array]:
        """Each as (row, column) pairs, in the order of the rows. The prices are those of `best_route`."""
        cells = best_route(self.scores, *self.activities, side, open_ends, skip, back)[::-1]
        return np.split(cells[:, :2], np.flatnonzero(cells[:, 2])[1:])

    def of_rows(self, rows: slice) -> "Pairings":
        return self._replace(scores=self.scores[rows], activities=(self.activities[0][rows], self.activities[1]))

    def gains(self, piece: Array, side: float) -> Array:
        """What a route gains at each cell of one of its pieces."""
        scores, moved = self.scores[*piece.T], np.diff(piece, axis=0, prepend=piece[:1] - 1)
        weights = moved[:, 0] * self.activities[0][piece[:, 0]] + moved[:, 1] * self.activities[1][piece[:, 1]]
        return np.where(moved.all(1), scores, weights * (np.minimum(scores, PAUSED_SHARE * scores) / 2 - side))


def loose_pairings(x: Observed, y: Observed) -> Pairings:
    """Of series with the same channels, before any likelihood has been fitted."""
    size = np.sqrt(LOOSE_WIDTH * (x.values.var(0).sum() + y.values.var(0).sum())) + TINY
    return _pairings(
        x._replace(values=x.values / size), y._replace(values=y.values / size), LOOSE_POWER, MOST_CELLS / 4
    )


def pairings_under(relation: Relation) -> Pairings:
    x, y = Observed(relation.u[0], relation.x_seen), Observed(relation.v[0], relation.y_seen)
    return _pairings(x, y, relation.power, MOST_CELLS)


def _pairings(x: Observed, y: Observed, power: float, most_cells: float) -> Pairings:
    """Of two series in one space, in which a pairing's likelihood is (1 + squared distance) ** -power."""
    lengths = np.array([len(x.values), len(y.values)])
    counts = np.minimum(lengths, lengths * np.sqrt(most_cells / lengths.prod())).astype(int).clip(2)
    a, b = x.at_length(counts[0]), y.at_length(counts[1])
    moves = [np.square(np.diff(series.values, axis=0)).mean(0).sum() for series in (a, b)]
    # Partners may lie up to half a step apart, however close the relation is.
    blur = np.sqrt(1 + min(moves) / 8)
    scores = _squared_distances(a.values / blur, b.values / blur)
    np.log1p(scores, out=scores)
    scores *= -power
    np.exp(np.maximum(scores - scores.max(), LEAST_LOG, out=scores), out=scores)
    rows, columns = np.sqrt(scores.mean(1)), np.sqrt(scores.mean(0))
    scores *= (1 - STRAY) / rows[:, None]
    scores /= columns
    scores += STRAY
    np.log(scores, out=scores)
    if a.seen is not None or b.seen is not None:
        scores *= np.outer(a.weights, b.weights)
    x_activity, y_activity = (_activity(series.values) * series.weights for series in (a, b))
    return Pairings(scores, (x_activity, y_activity), (a, b), (lengths - 1) / (counts - 1))


def _squared_distances(a: Array, b: Array) -> Array:
    middle = a.mean(0)
    a, b = a - middle, b - middle
    left, right = np.c_[a, np.square(a).sum(1), np.ones(len(a))], np.c_[-2 * b, np.ones(len(b)), np.square(b).sum(1)]
    squares = left.astype(np.float32) @ right.astype(np.float32).T
    return np.maximum(squares, 0, out=squares)


def _activity(series: Array) -> Array:
    """It is full from half the mean power of the changes up."""
    moves = smoothed(np.square(smoothed(series, ACTIVITY_WIDTH, order=1)).sum(1), ACTIVITY_WIDTH)
    return np.minimum(2 * moves / (moves.mean() + TINY), 1)
