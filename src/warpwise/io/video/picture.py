"""A few signals from a picture: the camera's own motion, the change and the brightness of each part, and any lamps."""

import numpy as np

from warpwise.core.types import Array
from warpwise.core.video import BRIGHTNESS, CAMERA, CHANGE, LAMP
from warpwise.io.video.camera import MOTIONS, camera_motion, half_shifts
from warpwise.io.video.lamps import Lamps

HEIGHT, WIDTH = 96, 128  # pixels, to which every frame is shrunk
BATCH, AT_ONCE = 2048, 64  # frames: among which lamps are looked for, and that stay in the cache
ROWS, COLUMNS = "abc", "1234"  # of the parts
# Parts overlap, so that any other camera's parts are nearly mixtures of these.
PART_WIDTH = 0.6  # the standard deviation of a part's weights, in parts
PARTS = [row + column for row in ROWS for column in COLUMNS]


class Picture:
    """Takes shrunk grey frames one by one, and holds only a batch of them."""

    def __init__(self) -> None:
        self.frames = np.empty((BATCH + 1, HEIGHT, WIDTH), np.uint8)  # The first is the last of the batch before.
        self.held, self.lamps = 0, Lamps()
        self.measures: list[Array] = []

    def add(self, frame: Array) -> None:
        if not self.held and not self.measures:
            self.frames[0] = frame
        self.held += 1
        self.frames[self.held] = frame
        if self.held == BATCH:
            self._measure()

    def _measure(self) -> None:
        frames = self.frames[: self.held + 1]
        self.measures += [_measured(frames[first : first + AT_ONCE + 1]) for first in range(0, self.held, AT_ONCE)]
        self.lamps.add(frames[1:])
        self.frames[0], self.held = frames[-1], 0

    def signals(self, times: Array) -> tuple[dict[str, Array], list[str]]:
        """A value for each frame by the channel's name, and notes on where the lamps are."""
        if self.held:
            self._measure()
        changes, brightness, shifts = np.split(np.vstack(self.measures), [len(PARTS), 2 * len(PARTS)], axis=1)
        intervals = np.diff(times)[:, None]
        signals = _named(CAMERA, MOTIONS, _at_frames(camera_motion(shifts[1:]) / intervals, times))
        signals |= _named(CHANGE, PARTS, _at_frames(np.sqrt(changes[1:] / intervals), times))
        signals |= _named(BRIGHTNESS, PARTS, brightness)
        notes = []
        for number, (pixel, trace) in enumerate(self.lamps.traces(len(times)).items(), 1):
            signals[f"{LAMP} {number}"] = trace.astype(float)
            down, across = (np.array(divmod(pixel, WIDTH)) + 1 / 2) / [HEIGHT, WIDTH]
            notes.append(f"a spot {across:.0%} across the picture and {down:.0%} down may be a lamp ({LAMP} {number})")
        return signals, notes


def _named(word: str, names: list[str] | tuple[str, ...], values: Array) -> dict[str, Array]:
    return {f"{word} {name}": column for name, column in zip(names, values.T)}


def _at_frames(rates: Array, times: Array) -> Array:
    """What changed between two frames belongs midway between their stamps."""
    middles = (times[1:] + times[:-1]) / 2
    return np.column_stack([np.interp(times, middles, column) for column in rates.T])


def _measured(frames: Array) -> Array:
    """For each frame but the first: each part's change since the one before and its brightness, and the shifts."""
    rows = frames[:, ::2].astype(np.float32) + frames[:, 1::2]
    small = (rows[..., ::2] + rows[..., 1::2]) / 4
    return np.c_[_in_parts(np.abs(np.diff(small, axis=0))), _in_parts(small[1:]), half_shifts(small)]


def _in_parts(frames: Array) -> Array:
    def weights(pixels: int, parts: int) -> Array:
        places = (np.arange(pixels) + 1 / 2) * parts / pixels - 1 / 2
        bells = np.exp(-np.square((places[:, None] - np.arange(parts)) / PART_WIDTH) / 2, dtype=np.float32)
        return bells / bells.sum(0)

    _, height, width = frames.shape
    return (weights(height, len(ROWS)).T @ frames @ weights(width, len(COLUMNS))).reshape(len(frames), -1)
