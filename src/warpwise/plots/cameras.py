"""A frame from each camera, at one moment."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from warpwise.core.errors import WarpwiseError
from warpwise.core.video import MOVEMENT, Video
from warpwise.io.cutting import file_of, file_seconds
from warpwise.plots.canvas import literal, title

if TYPE_CHECKING:
    from warpwise.timing.results.synchronisation import Synchronisation

MOST, HEIGHT = 8, 270  # cameras, and pixels


def cameras_of(found: Synchronisation) -> list[int]:
    return [k for k, own in enumerate(found.recordings) if isinstance(own, Video) and found.reliable[k]][:MOST]


def draw_cameras(axes: list[Axes], found: Synchronisation) -> float:
    """Gives the moment: one that the most cameras saw, and at which they saw most happen, so that a slip would show."""
    from warpwise.io.video.decoding import frame_at

    cameras = cameras_of(found)
    moments = np.concatenate([found.times[k] for k in cameras])
    moment = float(moments[np.sum([_interest(found, k, moments) for k in cameras], axis=0).argmax()])
    for own, k in zip(axes, cameras):
        video, times, name = found.recordings[k], found.times[k], literal(found.names[k], 20)
        row = int(np.abs(times - moment).argmin())
        own.set_axis_off()
        try:
            if not times[0] <= moment <= times[-1] or not (file := file_of(video)):
                raise WarpwiseError("not running then")
            own.imshow(frame_at(file, float(file_seconds(video, video.times[row])), HEIGHT))
            title(own, f"{name} at {times[row]:,.3f} s: frame {row:,}")
        except WarpwiseError:  # Or its file has gone.
            title(own, f"{name}: no frame at {moment:,.3f} s")
    return moment


def _interest(found: Synchronisation, k: int, moments: np.ndarray) -> np.ndarray:
    """0 where it was not running, and else more than all others' liveliness could make up for."""
    video = found.recordings[k]
    assert isinstance(video, Video)
    change = video.views[MOVEMENT].given.sum(1) if MOVEMENT in video.views else np.zeros(len(video))
    liveliness = np.minimum(change, np.percentile(change, 95)) / (change.max() or 1)  # The very most is often a cut.
    return np.interp(moments, found.times[k], MOST + liveliness, 0, 0)
