"""A video as a recording: a row for each frame, and its sound beside them."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from warpwise.core.clock import Clock
from warpwise.core.recording import Recording
from warpwise.core.types import Array

# The first word of each channel's name.
CAMERA, CHANGE, BRIGHTNESS, LAMP = "camera", "change", "brightness", "lamp"
# What a video is compared on.
SOUND, MOTION, SCENE, MOVEMENT, BLINKING = "sound", "camera motion", "scene", "movement in view", "lamp"
CHANNELS_OF = {MOTION: (CAMERA,), SCENE: (CHANGE, BRIGHTNESS), MOVEMENT: (CHANGE,), BLINKING: (LAMP,)}
FULL_RATE = 25  # the percentile of the intervals at which no frame was dropped
MOST_STEPS = 4  # for each frame. Stamps that come in bursts would otherwise make the steps tiny.


class FrameClock(Clock):
    """The even steps are those of the camera's full rate, so that no frame is lost where it dropped many others."""

    @cached_property
    def places(self) -> Array:
        if self.even:
            return np.arange(len(self.times), dtype=float)
        elapsed = self.times - self.earliest
        step = max(np.percentile(np.diff(elapsed), FULL_RATE), elapsed[-1] / len(elapsed) / MOST_STEPS)
        return elapsed / elapsed[-1] * round(elapsed[-1] / step)


class Video(Recording):
    """Its channels are signals from the picture. `sound` runs from the first frame to the last."""

    sound: Recording | None = None

    @cached_property
    def views(self) -> dict[str, Recording]:
        """Those that it has, and that are not constant."""
        views = {SOUND: self.sound} if self.sound else {}
        for view, words in CHANNELS_OF.items():
            if kept := [k for k, name in enumerate(self.names) if name.split()[0] in words]:
                views[view] = self.of_channels(kept)
        return {
            view: own for view, own in views.items() if (np.fmax.reduce(own.given) > np.fmin.reduce(own.given)).any()
        }


def view_of(recording: Recording, view: str) -> Recording:
    """Any other recording is its own only view, which has no name."""
    return recording.views[view] if view and isinstance(recording, Video) else recording
