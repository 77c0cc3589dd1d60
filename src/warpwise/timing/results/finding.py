"""What `align` found, apart from the times themselves. Places and lengths are in the recordings' even steps."""

from typing import Literal, NamedTuple

import numpy as np

from warpwise.core.types import Array
from warpwise.features.video import Views

Caveat = Literal["none found", "clocks only", "weak", "cycle", "event", "unsteady"]


class Finding(NamedTuple):
    caveat: Caveat | None = None  # why the times are not reliable
    relation: str | None = None
    strength: float = 0.0
    evidence: float | None = None  # Nats. None if the series are too short to search.
    confirmed: Array = np.empty((0, 2))  # (start, stop) in x
    weakest: Array | None = None  # the least convincing stretch of x
    open_ends: bool = True
    rigid: bool = False
    drift_std: float = 0.0  # between steady clocks
    knot_spacing: float | None = None  # in x
    delay: float = 0.0  # by which y is behind
    # If two clocks were followed, and are not steady: the place in y of each jump, and the samples that y lost there.
    jumps: tuple[tuple[float, float], ...] | None = None
    event: tuple[float, float] | None = None  # in x and in y, if one event is all that lines up
    dates_off: float | None = None  # seconds by which the signals put y later than the dates do
    views: Views = Views()  # that were compared, of videos

    def scaled(self, x: float, y: float) -> "Finding":
        """For recordings that have so many even steps for each of those that it counts."""
        return self._replace(
            confirmed=x * self.confirmed,
            weakest=None if self.weakest is None else x * self.weakest,
            knot_spacing=self.knot_spacing and x * self.knot_spacing,
            delay=y * self.delay,
            jumps=self.jumps and tuple((y * at, y * lost) for at, lost in self.jumps),
            event=self.event and (x * self.event[0], y * self.event[1]),
        )
