"""Two series on working clocks of about one speed, in the views that are worth searching."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from warpwise.alignment.dependence.features import Features, at_length, denoised, envelope, smoothed, time_scale
from warpwise.alignment.dependence.warp import Frame
from warpwise.series import Array

SHORTEST = 8  # working samples
FINEST = 10  # A long pair is thinned until its faster series takes this many samples to change.


@dataclass(frozen=True)
class View:
    """A denoised series, or something derived from it, on its own clock."""

    values: Array
    name: str
    doubt: float = 1  # how many times the usual evidence a relation in this view needs

    @cached_property
    def scale(self) -> float:
        return time_scale(self.values)

    def steadied(self, share: float) -> "View":
        """Without drift slower than a share of its length, and with loud stretches turned down.

        What is left of any smooth series swings steadily, and two such series fall into step by chance.
        """
        width = share * len(self.values)
        fast = self.values - smoothed(self.values, width)
        power = smoothed(np.square(fast), 3 * width)
        return View(fast / np.sqrt(power + power.mean(0) / 4 + 1e-12), f"the fast part of {self.name}", 10)

    def slowed(self, share: float) -> "View":
        """Smoothed over a share of its length."""
        return View(smoothed(self.values, share * len(self.values)), f"the slow part of {self.name}", 4)


@dataclass(frozen=True)
class Problem:
    frame: Frame
    x: Features
    y: Features
    names: tuple[str, str]
    doubt: float
    steps: Array  # samples of x and of y for each working sample

    @property
    def scale(self) -> float:
        return self.x.scale

    @cached_property
    def detail(self) -> float:
        """The time scale of the faster series, which sets how precisely a warp must be known to show a relation."""
        return min(self.scale, *(1.3 * time_scale(features.plain) for features in (self.x, self.y)))

    @property
    def length(self) -> int:
        return min(self.frame.n, self.frame.m)

    def shuffled(self, seed: int) -> "Problem":
        """The same problem with the relation destroyed and all else kept, as far as can be.

        One series is cut into pieces a few swings long, which are reordered and played backwards. Merely rotating
        it would leave two periodic signals as related as they were.
        """
        series = (self.y if seed % 2 else self.x).channels
        pieces = np.array_split(series[::-1], max(3, round(len(series) / (5 * self.scale))))
        pieces = [pieces[k] for k in np.random.default_rng(seed // 2).permutation(len(pieces))]
        joined = np.vstack(pieces)
        joins = np.zeros((len(joined), 1))
        joins[np.cumsum([len(piece) for piece in pieces[:-1]])] = 1
        width = min(time_scale(series), self.scale) / 2
        near = np.minimum(4 * width * smoothed(joins, width), 1)
        surrogate = Features(joined + near * (smoothed(joined, width) - joined), self.scale)
        return replace(self, y=surrogate) if seed % 2 else replace(self, x=surrogate)


def problem_of(x: View, y: View, frame: Frame, rate: float) -> Problem:
    """`frame` is on the series' own clocks, and `rate` is the samples of y expected for each of x."""
    # The working step lies between the two series' own, but is never much finer than the coarser one.
    x_step = max(2 / (1 + rate), 0.5, 0.5 / rate)
    shorter = min(frame.n, frame.m / rate) / x_step
    x_step *= max(1, min(x.scale / x_step / FINEST, y.scale / rate / x_step / FINEST, shorter / 600))
    sizes = np.array([frame.n, frame.m])
    n, m = (max(SHORTEST, round(size) + 1) for size in (sizes - 1) / [x_step, x_step * rate])
    m = m if frame.open_ends else n
    steps = (sizes - 1) / [n - 1, m - 1]
    a, b = at_length(x.values, n), at_length(y.values, m)
    scale = float(np.clip(max(time_scale(a), time_scale(b)), min(4, min(n, m) / 16), min(n, m) / 12))
    working = replace(frame, n=n, m=m, anchors=frame.anchors / steps)
    return Problem(working, Features(a, scale), Features(b, scale), (x.name, y.name), max(x.doubt, y.doubt), steps)


def likely_rates(x: View, y: View, frame: Frame, given: float | None) -> list[float]:
    """Without both ends to go by, the series may share a sampling rate, a duration or a time scale."""
    stretch = (frame.m - 1) / (frame.n - 1)
    if not frame.open_ends:
        return [stretch]
    if frame.anchors_show_rate:
        return [float(np.divide(*np.ptp(frame.anchors, axis=0)[::-1]))]
    if given:
        return [given]
    rates = [1.0]
    for rate in (stretch, y.scale / x.scale):
        if all(abs(np.log(rate / other)) > 0.3 for other in rates):
            rates.append(rate)
    return rates


def views(x: Array, y: Array) -> Iterator[tuple[View, View]]:
    """The series themselves, then what may be related when they are not: their slow parts, and their intensities."""
    a, b = View(denoised(x), "x"), View(denoised(y), "y")
    yield a, b
    share = max(a.scale / len(x), b.scale / len(y))  # of a recording that one swing takes
    if share < 1 / 20:
        yield a.steadied(share), b.steadied(share)
    if min(a.scale / len(x), b.scale / len(y)) < share / 2.5 or max(a.scale, b.scale) < 3:
        yield a.slowed(max(share / 3, 1.5 / len(x))), b.slowed(max(share / 3, 1.5 / len(y)))
    if share < 1 / 150:
        yield a.slowed(4 * share), b.slowed(4 * share)
    loud_x, loud_y = (envelope(series) for series in (x, y))
    c, d = (None if e is None else View(e, f"the intensity of {name}", 4) for e, name in ((loud_x, "x"), (loud_y, "y")))
    yield from ((first, second) for first, second in ((c, b), (a, d), (c, d)) if first and second)
