"""Cuts, insertions, repeats and moves: the passages that two recordings share, under a relation that is known.

First comes the best route that may skip forwards. Each stretch that it skips is then looked for anywhere in the other.
Passages are held as boxes: (passages, first and last, x and y).
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import runs
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.timing.judge.warps import EDIT_PRICE, LOOSEST
from warpwise.timing.warps.proposal import WarpProposal
from warpwise.timing.warps.route import STIFF_SIDE_STEP, Pairings, pairings_under

ONE_SIDED = 2  # Times. Where both skip about as much, the takes only differ there.
AT_REST = 0.2  # Of a series' variation. A stretch that varies less is a pause.
COMPARED = 200  # rows, that stand for all
# The shares of its partner's score that a stretch needs: to be an immediate repeat or a move, and to be any other
# repeat, since music also resembles its own reprise.
AS_CLOSE, JUST_AS_CLOSE = 0.7, 0.95
PRICE_SHARES = 3.0 ** np.arange(-2, 4)  # of a skip, which are tried in turn until a route takes only one
END_SLACK = 0.15  # Of an overhang. So near to an end of the other series, its partner has reached that end.
# An edit shifts the offset so many times as far as this quantile of the takes' own swings.
STANDS_OUT, LARGE = 4.0, 0.9


def shared_passages(proposal: WarpProposal, open_ends: bool) -> Array:
    """In the samples that the proposal's steps count, and in the order of y."""
    relation = proposal.relate(proposal.fitted)
    pairings = pairings_under(relation)
    price = EDIT_PRICE / min(relation.weight * pairings.steps.mean(), 1)
    pieces = pairings.through(proposal.timing.prior.anchors).pieces(open_ends, STIFF_SIDE_STEP, price)
    pieces = _without_strangers(pieces, pairings)
    boxes = _filled(_between_edits(pieces, pairings), pieces, pairings, price)
    return boxes[np.lexsort(boxes[:, 0].T)] * pairings.steps * proposal.timing.steps


def _filled(boxes: Array, pieces: list[Array], pairings: Pairings, price: float) -> Array:
    """The series that skips more goes first, since its repeat may well cover what the other skips."""
    skipped = np.subtract(pairings.scores.shape, np.diff(boxes, axis=1).sum((0, 1)))
    for side in np.argsort(-skipped):
        order = slice(None, None, -1 if side else 1)
        filling = _Filling(pairings.turned() if side else pairings, [piece[:, order] for piece in pieces], price)
        boxes = filling.of(boxes[..., order])[..., order]
    return boxes


def _without_strangers(pieces: list[Array], pairings: Pairings) -> list[Array]:
    """A route can be bent through unrelated stretches, but they stay further apart than those of the best piece.

    A brief piece between two long skips was free to lie anywhere. If it is real, it is found again as a stretch.
    """
    x, y = (series.values for series in pairings.series)
    misfits = [np.median(np.square(x[piece[:, 0]] - y[piece[:, 1]]).sum(1)) for piece in pieces]
    best = int(np.argmax([pairings.gains(piece, STIFF_SIDE_STEP).sum() for piece in pieces]))
    skips = np.r_[0, [np.max(after[0] - before[-1]) for before, after in pairwise(pieces)], 0]
    brief = np.array([len(piece) for piece in pieces]) < np.minimum(skips[:-1], skips[1:]) * 2
    kept = (np.array(misfits) <= LOOSEST * misfits[best]) & ~brief
    return [piece for k, piece in enumerate(pieces) if kept[k] or k == best]


def _between_edits(pieces: list[Array], pairings: Pairings) -> Array:
    """The pieces' boxes, joined across each skip that is no edit."""
    kept = [pieces[0][[0, -1]]]
    for piece in pieces[1:]:
        skipped = piece[0] - kept[-1][1]
        side = int(skipped.argmax())
        longer, shorter = skipped[side], skipped[1 - side]
        scores = pairings.scores.T if side else pairings.scores
        moving = _variation(scores, kept[-1][1, side], piece[0, side]) >= AT_REST
        if moving and longer > ONE_SIDED * shorter and longer - shorter > STANDS_OUT * _swing(pieces, longer):
            kept.append(piece[[0, -1]])
        else:
            kept[-1][1] = piece[-1]
    return np.array(kept)


def _swing(pieces: list[Array], steps: int) -> float:
    """How far the offset strays from its usual course within a piece, over so many steps, when it strays far."""
    steps = max(min(steps, max(map(len, pieces)) // 2), 1)
    offsets = [piece[:, 0] - piece[:, 1] for piece in pieces]
    changes = np.concatenate([[0], *(offset[steps:] - offset[:-steps] for offset in offsets)])
    return float(np.quantile(np.abs(changes - np.median(changes)), LARGE))


def _variation(scores: Array, start: int, stop: int) -> float:
    """How much some rows differ in what they match, beside how much all do. What was not seen does not differ."""
    return float(scores[start:stop].var(0).mean() / (scores[:: len(scores) // COMPARED + 1].var(0).mean() + TINY))


class _Filling(NamedTuple):
    """Finds partners for the rows that a route skipped."""

    pairings: Pairings
    route: list[Array]
    price: float

    def of(self, boxes: Array) -> Array:
        """Any stretch resembles something, in parts. So the whole of it must, and as one more passage at the most."""
        for start, stop in runs(~_covered(boxes, 0, len(self.pairings.scores))):
            if stop - start > 1 and _variation(self.pairings.scores, start, stop) >= AT_REST:
                repeated = self._as_immediate_repeat(boxes, start, stop)
                boxes = self._as_new_passage(boxes, start, stop) if repeated is None else repeated
        return boxes

    def _as_immediate_repeat(self, boxes: Array, start: int, stop: int) -> Array | None:
        """The passage before the stretch goes on into it, and the one after it has begun within it."""
        before, after = np.flatnonzero(boxes[:, 1, 0] == start - 1), np.flatnonzero(boxes[:, 0, 0] == stop)
        if not (len(before) and len(after)):
            return None
        seams = np.array([[0, boxes[before[0], 1, 1]], [stop - start + 1, boxes[after[0], 0, 1]]])
        stretch = self.pairings.of_rows(slice(start - 1, stop + 1)).through(seams * self.pairings.steps)
        routes = (stretch.pieces(True, STIFF_SIDE_STEP, share * self.price, back=True) for share in PRICE_SHARES)
        route = next((found for found in routes if len(found) <= 2), [])
        pieces = [piece + np.array([start - 1, 0]) for piece in route]
        if len(pieces) != 2 or pieces[1][0, 1] >= pieces[0][-1, 1] or not self._fit(pieces, AS_CLOSE, 0):
            return None
        boxes = boxes.copy()
        boxes[before[0], 1], boxes[after[0], 0] = pieces[0][-1], pieces[1][0]
        return boxes

    def _as_new_passage(self, boxes: Array, start: int, stop: int) -> Array:
        (length, width), slack = self.pairings.scores.shape, END_SLACK * (stop - start)
        piece = self.pairings.of_rows(slice(start, stop)).pieces(True, STIFF_SIDE_STEP)[0] + np.array([start, 0])
        (top, first), (bottom, last) = piece[[0, -1]]
        outer, used = start == 0 or stop == length, _covered(boxes, 1, width)[first : last + 1].mean() > 1 / 2
        # What one holds before the other starts, or after it stops, counts only if it reaches an end of the other. For
        # a repeat, that must be the same end.
        to_ends = [first, width - 1 - last]
        short = outer and (to_ends[int(start > 0)] if used else min(to_ends)) > slack
        if short or bottom - top < stop - start - 1 - slack:
            return boxes
        fits = self._fit([piece], JUST_AS_CLOSE if used and not outer else AS_CLOSE, self.price)
        return np.r_[boxes, [piece[[0, -1]]]] if fits else boxes

    def _fit(self, pieces: list[Array], share: float, price: float) -> bool:
        """Whether they gain a price, and a share of what the route does on their columns, or else on the average."""
        columns, route = np.unique(np.vstack(pieces)[:, 1]), np.vstack(self.route)[:, 1]
        gains, same = self._gains(self.route), np.isin(route, columns)
        like = same if len(np.unique(route[same])) > len(columns) / 2 else slice(None)
        usual = gains[like].sum() * len(columns) / len(np.unique(route[like]))
        return bool(self._gains(pieces).sum() > max(share * usual, price))

    def _gains(self, pieces: list[Array]) -> Array:
        return np.concatenate([self.pairings.gains(piece, STIFF_SIDE_STEP) for piece in pieces])


def _covered(boxes: Array, side: int, length: int) -> Array:
    samples = np.arange(length)[:, None]
    return np.any((samples >= boxes[:, 0, side]) & (samples <= boxes[:, 1, side]), axis=1)
