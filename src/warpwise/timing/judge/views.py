"""Among the views of a video, the one that shows its timing best."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from warpwise.core.video import BLINKING, SOUND
from warpwise.features.video import Views
from warpwise.timing.judge.verdict import BEYOND_DOUBT, MIN_EVIDENCE


class Judged(Protocol):
    @property
    def reliable(self) -> bool: ...

    @property
    def evidence(self) -> float: ...


Found = TypeVar("Found", bound=Judged)


def by_best_views(likely: Iterable[Views], attempt: Callable[[Views, float], Found | None]) -> Found | None:
    """Each further pair of views is one more chance to be fooled, so its attempt is told a price in nats. With the
    square of the rank, all those chances together stay under twice the first.
    """
    best, best_merit = None, (False, -math.inf)
    for rank, views in enumerate(likely, 1):
        if (found := attempt(views, math.log(rank**2))) is None:
            continue
        merit = found.reliable, found.evidence
        if best is None or merit > best_merit:
            best, best_merit = found, merit
        sharpest = BLINKING in views or views == (SOUND, SOUND)  # All other views show a lamp too, but blurred.
        if merit > (True, MIN_EVIDENCE if sharpest else BEYOND_DOUBT):
            break
    return best
