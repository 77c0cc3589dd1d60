"""Two takes of music may differ in key and in loudness. The rendition in which they are closest is the one aligned."""

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.gaps import Observed, observed
from warpwise.core.types import Array
from warpwise.features import pitch
from warpwise.features.prepared import Prepared
from warpwise.timing.warps.route import loose_pairings

OUTLINED = 300  # samples of the shorter, on which renditions are compared
PLAINLY_CLOSER = 1.2  # times the score of the series as they stand


def closest_rendition(x: Prepared, y: Prepared, semitones: list[slice] | None) -> tuple[Prepared, Prepared]:
    """`semitones` are the runs of channels that rise by one each. By default it is all, if they may be pitches."""
    if not (semitones or (pitch.may_be_pitches(x.values, x.missing) and pitch.may_be_pitches(y.values, y.missing))):
        return x, y
    if not semitones:
        evened = [Prepared(pitch.at_one_loudness(one.values), one.missing, one.runner) for one in (x, y)]
        if _closeness(*_outlines(*evened)) > PLAINLY_CLOSER * _closeness(*_outlines(x, y)):
            x, y = evened
    (a, b), channels = _outlines(x, y), x.values.shape[1]
    orders = [
        pitch.transposed(channels, semitones or [slice(channels)], key) for key in pitch.likely_keys(a, b, semitones)
    ]
    scores = [_closeness(a, b[:, order]) for order in orders]
    if not orders or max(scores) <= PLAINLY_CLOSER * _closeness(a, b):
        return x, y
    order = orders[int(np.argmax(scores))]
    return x, Prepared(y.values[:, order], y.missing[:, order], y.runner)


def _outlines(x: Prepared, y: Prepared) -> list[Array]:
    thinning = max(np.sqrt(len(x) * len(y)) / OUTLINED, 1)
    return [observed(s.values, s.missing).at_length(max(round(len(s) / thinning), 2)).values for s in (x, y)]


def _closeness(x: Array, y: Array) -> float:
    pairings = loose_pairings(Observed(standardised(x)), Observed(standardised(y)))
    return max(float(pairings.scores[*pairings.pieces(open_ends=True)[0].T].mean()), 0.0)
