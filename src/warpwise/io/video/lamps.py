"""Finding blinking lamps: the spots of a picture that switch most cleanly between two levels."""

from dataclasses import dataclass, field

import numpy as np

from warpwise.core.types import Array
from warpwise.kernels.picture import two_levels

KEPT, WATCHED, TRIED = 3, 24, 24  # the most spots: that become channels, that are followed, and that a batch adds
AROUND, OWN_CHANGE = 4, 0.6  # Within so many pixels, a lamp's blinking is at least this share of all change.
DISTINCT = 6.0  # times the scatter about them, by which a lamp's levels differ at the least
FEWEST_SWITCHES = 4
ROUNDING = 1.5  # grey levels, that compression alone leaves
SAME_LAMP = 0.9  # the correlation of two pixels that it lights


@dataclass
class Spot:
    pixel: int
    score: float = 0.0
    trace: list[Array] = field(default_factory=list)


class Lamps:
    """Takes the frames batch by batch. A spot is followed from the batch in which it first blinks."""

    def __init__(self) -> None:
        self.spots: list[Spot] = []

    def add(self, frames: Array) -> None:
        pixels = frames.reshape(len(frames), -1)
        scores = blinking(pixels)
        for _ in range(TRIED):
            if not scores[best := int(scores.argmax())]:
                break
            lit = _lit_with(pixels, best, np.flatnonzero(scores))
            if _stays_put(frames, best):
                if not (spot := next((own for own in self.spots if own.pixel in lit), None)):
                    self.spots.append(spot := Spot(best))
                spot.score += scores[best]
            scores[lit] = 0
        self.spots = sorted(self.spots, key=lambda own: -own.score)[:WATCHED]
        for spot in self.spots:
            spot.trace.append(pixels[:, spot.pixel].copy())

    def traces(self, length: int) -> dict[int, Array]:
        """The brightness of the best ones in every frame, by their pixels."""
        traces = {spot.pixel: np.concatenate(spot.trace) for spot in self.spots[:KEPT]}
        return {pixel: np.pad(trace, (length - len(trace), 0), "edge") for pixel, trace in traces.items()}


def blinking(pixels: Array) -> Array:
    """A score for each of (frames, pixels), which is 0 if it is no lamp.

    Each level counts alike, however brief. What passes in front of a pixel gives it one steady level and one ragged.
    """
    borders = pixels.min(0) // 2 + pixels.max(0) // 2
    above, switches, high, high_squares, total, squares = two_levels(pixels, borders).astype(float)
    counts = np.array([above, len(pixels) - above]).clip(1)
    levels = np.array([high, total - high]) / counts
    variances = np.array([high_squares, squares - high_squares]) / counts - np.square(levels)
    apart = (levels[0] - levels[1]) / np.sqrt(variances.mean(0) + ROUNDING**2)
    return np.where((apart > DISTINCT) & (switches >= FEWEST_SWITCHES), apart * np.log(switches.clip(1)), 0)


def _stays_put(frames: Array, pixel: int) -> bool:
    """What passes by may switch a pixel as cleanly, but it switches the neighbours at other times."""
    row, column = divmod(pixel, frames.shape[2])
    patch = frames[:, max(row - AROUND, 0) : row + AROUND + 1, max(column - AROUND, 0) : column + AROUND + 1]
    changes = np.diff(patch.reshape(len(patch), -1).astype(np.float32), axis=0)
    own = np.diff(frames[:, row, column].astype(np.float32))
    return bool(np.square(own @ changes).sum() > OWN_CHANGE * (own @ own) * np.square(changes).sum())


def _lit_with(pixels: Array, pixel: int, among: Array) -> Array:
    traces = pixels[:, np.r_[pixel, among]].astype(np.float32)
    traces -= traces.mean(0)
    sizes = np.linalg.norm(traces, axis=0)
    return among[np.abs(traces[:, 0] @ traces[:, 1:]) > SAME_LAMP * sizes[0] * sizes[1:]]
