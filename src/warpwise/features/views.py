"""The views of two series that may be related: themselves, their fast parts, and their intensities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warpwise.core.arrays import standardised
from warpwise.core.gaps import Observed
from warpwise.core.signals import TINY, manageable, smoothed, time_scale
from warpwise.core.types import Array

LEAST_SMOOTHING = 0.6  # Samples. With less, interpolation would favour the offsets at which it averages noise away.
MOST_SMOOTHING, MOST_SMOOTHED_SHARE = 100, 1 / 12  # samples, and of the series
WIDENING = 1.4  # from one width that is tried to the next

# Each further view is one more chance to be fooled, so that its evidence is divided by this as the search is
# steered, and by the root of this as it is judged.
DERIVED_FACTOR = 4
STEADIED_FACTOR = 10  # What is left of any smooth series swings steadily, and two such fall into step by chance.
LOUDNESS_WIDTH = 3  # Times the width that parts fast from slow: the stretch over which loudness is judged.
QUIETEST = 1 / 4  # Of the mean power. Quieter stretches are not turned up any further.

# When a view is worth a search. Time scales are shares of the recording here, so that rates do not count.
STEADIED_BELOW = 1 / 20
BUZZING_SCALE = 2.5  # samples
LEAST_ENVELOPE, ENVELOPE_SHARE = 4.0, 1 / 400  # the envelope's width: in samples, and of the series
VARYING_INTENSITY = 0.3  # its standard deviation over its mean


@dataclass(frozen=True)
class View:
    """A denoised series, or something derived from it, on its own clock."""

    values: Array
    name: str
    seen: Array | None = None
    evidence_factor: float = 1

    @cached_property
    def scale(self) -> float:
        return time_scale(self.values)

    def steadied(self, share: float) -> "View":
        """Without drift slower than a share of its length, and with loud stretches turned down."""
        width = share * len(self.values)
        fast = self.values - smoothed(self.values, width)
        power = smoothed(np.square(fast), LOUDNESS_WIDTH * width)
        steady = fast / np.sqrt(power + power.mean(0) * QUIETEST + TINY)
        return View(steady, f"the fast part of {self.name}", self.seen, STEADIED_FACTOR)


def views(x: Observed, y: Observed) -> Iterator[tuple[View, View]]:
    """The series themselves, then what may be related when they are not."""
    a, b = (View(denoised_alike([manageable(one.values)])[0], name, one.seen) for one, name in ((x, "x"), (y, "y")))
    yield a, b
    slower = max(a.scale / len(x.values), b.scale / len(y.values))
    if slower < STEADIED_BELOW:
        yield a.steadied(slower), b.steadied(slower)
    loud_x, loud_y = intensity(x, "x"), intensity(y, "y")
    yield from ((first, second) for first, second in ((loud_x, b), (a, loud_y), (loud_x, loud_y)) if first and second)


def denoised_alike(series: Sequence[Array], least_width: float = LEAST_SMOOTHING) -> list[Array]:
    """Each channel smoothed by the width that best predicts a sample from its neighbours, over all the series."""
    best, least = [smoothed(one, least_width) for one in series], np.full(series[0].shape[1], np.inf)
    width, gaining = LEAST_SMOOTHING, np.arange(len(least))  # the channels that each wider one has suited so far
    while len(gaining) and width < min(min(map(len, series)) * MOST_SMOOTHED_SHARE, MOST_SMOOTHING):
        own_weight, given = 1 / (np.sqrt(2 * np.pi) * width), [one[:, gaining] for one in series]
        smooth = [smoothed(one, width) for one in given]
        error = sum(np.square((a - b) / (1 - own_weight)).mean(0) for a, b in zip(given, smooth))  # leaving one out
        better = error < least
        for kept, one in zip(best, smooth) if width > LEAST_SMOOTHING else ():
            kept[:, gaining[better]] = one[:, better]
        least, gaining, width = np.asarray(error)[better], gaining[better], width * WIDENING
    return best


def intensity(given: Observed, name: str) -> View | None:
    """The envelope of a series' fast part, as of a muscle's signal or a sound; None if that hardly varies."""
    series, width = manageable(given.values), max(LEAST_ENVELOPE, len(given.values) * ENVELOPE_SHARE)
    envelope = smoothed(np.abs(series - smoothed(series, width)), width)
    if time_scale(series) < BUZZING_SCALE and (envelope.std(0) > VARYING_INTENSITY * envelope.mean(0)).any():
        return View(standardised(envelope), f"the intensity of {name}", given.seen, DERIVED_FACTOR)
    return None
