"""Among the views of a video, the one that shows its timing best."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from warpwise.core.video import BLINKING, MOTION, SOUND
from warpwise.features.video import Views
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE

RIGID = 0.85  # the least correlation of a camera's motion with what is fixed to it
LOOSE_WEIGHT = 0.5  # of the evidence for a looser one


class Judged(Protocol):
    @property
    def reliable(self) -> bool: ...

    @property
    def evidence(self) -> float: ...

    @property
    def correlation(self) -> float: ...


Found = TypeVar("Found", bound=Judged)


def by_best_views(likely: Iterable[Views], attempt: Callable[[Views, float], Found | None]) -> Found | None:
    """Each further pair of views is one more chance to be fooled, so its attempt is told a price in nats. With the
    square of the rank, all those chances together stay under twice the first.

    What moves before a fixed camera also shows as its motion, though loosely and with a delay of its own.
    """
    best, best_merit = None, (False, -math.inf)
    for rank, views in enumerate(likely, 1):
        if (found := attempt(views, math.log(rank**2))) is None:
            continue
        loose = MOTION in views and found.correlation < RIGID
        merit = found.reliable, found.evidence * (LOOSE_WEIGHT if loose else 1)
        if best is None or merit > best_merit:
            best, best_merit = found, merit
        sharpest = BLINKING in views or views == (SOUND, SOUND)  # All other views show a lamp too, but blurred.
        if merit > (True, MIN_EVIDENCE if sharpest else BEYOND_DOUBT):
            break
    return best
