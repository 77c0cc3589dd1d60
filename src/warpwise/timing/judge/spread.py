"""How far off a time may be for a jump that nothing rules out. All is in seconds of y."""

from collections.abc import Sequence

import numpy as np

from warpwise.core.types import Array
from warpwise.timing.judge.rivals import STRIPE
from warpwise.timing.judge.verdict import Judgement

USUAL_JUMP, JUMP_SAMPLES = 1.0, 10  # A jump may be a second long, or so many samples if that is more.
JUMP_INTERVAL = 3600.0  # between jumps, where nothing was there to show one
STRAY_SHARE = 0.05  # So little at an end may fail at a finer level by chance.


def vouched_span(judgement: Judgement, step: float, overlap: Array) -> Array:
    """To each end of the overlap that the confirmed stretches reach, and otherwise only as far as their core."""
    reached = np.abs((step * judgement.stretches[[0, -1], [0, 1]]).clip(*overlap) - overlap) <= step * STRIPE
    return np.where(reached, overlap, (step * judgement.core).clip(*overlap))


def jump_allowance(times: Array, span: Array, overlap: Array, jump: float) -> Array:
    """A standard deviation for each time: none within the span, and a whole jump where confirmation fails.

    Where it lasts to the end of the overlap, only the chance of a jump grows with the distance from there.
    """
    beyond = np.array([span[0] - times, times - span[1]]).clip(0)
    chances = np.where((span != overlap)[:, None], beyond > 0, np.minimum(beyond / JUMP_INTERVAL, 1))
    return jump * np.sqrt(chances.sum(0))


def unmeasured(times: Array, spans: Sequence[Array]) -> Array:
    """Which times lie beyond the span that some finer level confirms. The first span is the coarsest level's.

    A jump that was too small for that level may be the cause, and the levels between may have slipped a cycle there.
    """
    margin = STRAY_SHARE * np.ptp(spans[0])
    ends = np.where(np.abs(np.subtract(spans, spans[0])) > margin, spans, [-np.inf, np.inf])
    return (times < ends[:, 0].max()) | (times > ends[:, 1].min())
