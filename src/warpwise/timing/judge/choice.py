"""Between two clocks and a warp. A warp can draw any line, so it must fit plainly closer to displace one."""

from typing import NamedTuple

import numpy as np

from warpwise.timing.judge.verdict import BEYOND_DOUBT

THROUGHOUT = 0.85  # of the activity in the overlap
SHARP_STD, SHARP_WOBBLE = 2.0, 0.3  # of the finest step that a warp could follow
# A warp also follows what the relation leaves unexplained, such as one limb's timing against another's. So it must add
# these nats a sample, times the root of the share unexplained. Where the clocks leave doubt, it is enough to add so
# many times the information along them.
ADDED_NATS, LEAST_UNEXPLAINED, ADDED_TIMES = 4.0, 0.02, 1.3


class Clocks(NamedTuple):
    """How well two clocks explain a pair. Lengths are in the finest steps that a warp could follow."""

    evidence: float
    at_stated_rate: bool  # which two takes seldom keep to
    support: float  # the share of the activity that they confirm
    std: float  # throughout
    wobble: float  # by which closely related signals leave them

    @property
    def throughout(self) -> bool:
        return self.support >= THROUGHOUT

    @property
    def certain(self) -> bool:
        return self.throughout and (self.at_stated_rate or self.evidence > BEYOND_DOUBT)

    @property
    def leave_no_room(self) -> bool:
        """Whether they hold in such detail that no warp is worth a search."""
        return self.certain and self.std < SHARP_STD and self.wobble < SHARP_WOBBLE

    def give_way(self, along_clocks: float, along_warp: float, strength: float) -> bool:
        """From the information that a warp's kind of relation finds along each, and its correlation along the warp."""
        needed = ADDED_NATS * np.sqrt(max(1 - strength**2, LEAST_UNEXPLAINED))
        return bool(along_warp - along_clocks > (needed if self.certain else min(needed, ADDED_TIMES * along_clocks)))
