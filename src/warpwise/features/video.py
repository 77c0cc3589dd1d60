"""Which view of a video is compared with which view of another device."""

from itertools import product
from typing import NamedTuple

from warpwise.core.recording import Recording
from warpwise.core.video import BLINKING, MOTION, MOVEMENT, SCENE, SOUND, Video
from warpwise.features.sound import is_sound

ALIKE = SOUND, BLINKING, SCENE, MOTION
# One camera may move in the other's view, or hear what the other sees.
UNLIKE = (MOTION, MOVEMENT), (SOUND, MOVEMENT), (SOUND, BLINKING), (SOUND, MOTION)


class Views(NamedTuple):
    """A device that is no video has only itself, with no name."""

    x: str = ""
    y: str = ""

    @property
    def pictures(self) -> bool:
        return not {"", SOUND} & set(self)

    @property
    def in_phase(self) -> bool:
        """Two cameras see one scene at one instant, and neither sees the rate of change of what the other does."""
        return self.x == self.y == SCENE


def likely_views(x: Recording, y: Recording) -> list[Views]:
    """The likeliest first. There is always one."""
    if isinstance(x, Video) and isinstance(y, Video):
        pairs = [*zip(ALIKE, ALIKE), *(way for pair in UNLIKE for way in (pair, pair[::-1]))]
        return [Views(a, b) for a, b in pairs if a in x.views and b in y.views] or [Views()]
    return [Views(*pair) for pair in product(_beside(x, y), _beside(y, x))]


def _beside(own: Recording, other: Recording) -> list[str]:
    if not isinstance(own, Video):
        return [""]
    seen = BLINKING, MOTION, MOVEMENT
    return [view for view in ((SOUND, *seen) if is_sound(other) else (*seen, SOUND)) if view in own.views] or [""]
