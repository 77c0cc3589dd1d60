"""The clock search: from two signals, and what is known of their clocks, to one line and how sure it is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warpwise.clocks.fit import Fit, fitted
from warpwise.clocks.scan import MOST_DRIFT, Line, scan
from warpwise.clocks.signals import Signal
from warpwise.clocks.significance import lead, significance
from warpwise.core.period import period_of
from warpwise.core.types import Array

LEAST_OVERLAP = 1 / 5  # Of the shorter series. Any two series match over a short enough stretch.
SHORTEST = 100  # samples of the slower series
FINEST_SCALE = 4  # Samples. Smoother series are thinned to this time scale, since flattening would bring up noise,
THINNED_TO = 300  # but to no fewer samples than this.

SCANNED_CHANNELS, CANDIDATES = 4, 32
ROUGH_ROUNDS, FINE_ROUNDS = 1, 6
NEAR_CYCLES = (-2, -1, 1, 2)
DISTINCT = 4  # samples between two lines that are rivals
# A line tells the cycle with this significance, and this much together with its lead. Recordings of one heart or one
# walker, taken at different times, reach about 4 and 5.
SIGNIFICANT, WITH_LEAD = 4.5, 8.0
COARSER, SHORTEST_COARSER = 3, 1200  # Noise may hide a relation at the finest level, so a long pair is also thinned.
LEADING = 8.0  # Nats. Chance leads so far about once in 250 searches, as eight rivals judge it.
THROUGHOUT = 0.75  # of the overlap
STATED_BONUS = 1.0  # of significance, for a line that the devices' own clocks also give
STATED_SHARE = (
    0.7  # Of the best line's score. Where no line is significant, one this good will do if the clocks say so.
)

# A rate that is unknown, or plainly wrong, is swept for at a coarse level.
SWEPT_LENGTH, SWEPT_CHANNELS, SWEPT_RATES = 1500, 2, 2

LAPSE = 0.25  # Of the usual support. Blocks with less show no relation along the line.


class Match(NamedTuple):
    """Two steady clocks, in the series' own samples."""

    line: Line
    significance: float  # against other cycles of a rhythm
    lead: float  # log odds against there being no relation
    reach: float  # the share of the overlap along which the relation shows
    length: int  # of the shorter series, at the level where the line was found
    covariance: Array = np.zeros((2, 2))  # of offset and slope
    correlations: Array = np.zeros(1)

    @property
    def significant(self) -> bool:
        return self.significance >= SIGNIFICANT and self.significance + self.lead >= WITH_LEAD

    def std(self, j: Array) -> Array:
        """Of the places in x of samples j of y."""
        return np.sqrt(self.covariance[0, 0] + 2 * j * self.covariance[0, 1] + j**2 * self.covariance[1, 1])


class Level:
    """Two signals at one rate, `rate` being y's samples for each of x's, and no finer than is of use."""

    def __init__(self, x: Signal, y: Signal, rate: float, longest: float = np.inf) -> None:
        x_step = max(1, 1 / rate)
        shorter = min(len(x), len(y) / rate) / x_step
        smooth = min(x.scale, y.scale / rate) / x_step / FINEST_SCALE
        x_step *= max(1, min(smooth, shorter / THINNED_TO), shorter / longest)
        self.x, self.y = x.thinned(x_step), y.thinned(x_step * rate)
        self.steps = (len(x) - 1) / (len(self.x) - 1), (len(y) - 1) / (len(self.y) - 1)
        self.shorter = min(len(self.x), len(self.y))

    def up(self, line: Line) -> Line:
        """In the series' own samples."""
        return Line(line.offset * self.steps[0], line.slope * self.steps[0] / self.steps[1])

    def down(self, line: Line) -> Line:
        return Line(line.offset / self.steps[0], line.slope * self.steps[1] / self.steps[0])


def best_match(
    x: Signal, y: Signal, rates: Sequence[float], swept: tuple[float, float], stated: Line | None = None
) -> Match | None:
    """The most significant line at one of the likely rates, or failing that at any rate in the swept range.

    `stated` is what the devices' own clocks say, which counts where the data cannot tell.
    """
    found = []
    for rate in _rates(x, y, rates, swept):
        for match in _at_each_level(x, y, rate, stated):
            found.append(match)
            if match.significant and (match.lead > LEADING or match.reach > THROUGHOUT):
                return match
    return max(found, key=lambda match: match.significance * match.reach + match.lead, default=None)


def _at_each_level(x: Signal, y: Signal, rate: float, stated: Line | None) -> Iterator[Match]:
    finest = Level(x, y, rate)
    if match := best_at(finest, stated):
        yield match
    if finest.shorter >= SHORTEST_COARSER:
        match = best_at(Level(x, y, rate, finest.shorter / COARSER), None)
        if match and match.lead > LEADING:  # Slow changes are shared by neighbouring cycles, so more is asked here.
            yield match


def _rates(x: Signal, y: Signal, likely: Sequence[float], swept: tuple[float, float]) -> Iterator[float]:
    yield from likely
    if min(len(x), len(y)) <= SWEPT_LENGTH:  # A search of free warps reaches every rate as cheaply.
        return
    # Thinning the long series once makes each rate's own thinning cheap.
    step = max(1, min(len(x), len(y)) / SWEPT_LENGTH / 2)
    few_x, few_y = x.thinned(step), y.thinned(step)
    scans = []
    for rate in np.exp(np.arange(np.log(swept[0]), np.log(swept[1]), 2 * MOST_DRIFT)):
        level = Level(few_x, few_y, rate, SWEPT_LENGTH)
        if level.shorter >= SHORTEST:
            lines, prominence = scan(level.x.outline(SWEPT_CHANNELS), level.y.outline(SWEPT_CHANNELS), 2)
            scans += [(prominence, 1 / level.up(line).slope) for line in lines[:1]]
    yield from (rate for _, rate in sorted(scans, reverse=True)[:SWEPT_RATES])


def best_at(level: Level, stated: Line | None) -> Match | None:
    """The best of the scan's lines, each judged by one relation over its whole overlap."""
    if level.shorter < SHORTEST:
        return None
    lines = scan(level.x.outline(SCANNED_CHANNELS), level.y.outline(SCANNED_CHANNELS), CANDIDATES).lines
    x, y, stated = level.x.features, level.y.features, stated and level.down(stated)
    fits = _fits(x, y, [*lines, stated] if stated else lines)
    if fits and (period := period_of(level.x.components)):  # The scan may have passed over the nearest rivals.
        best_line = max(fits, key=lambda fit: fit.score).line
        fits += _fits(x, y, [best_line._replace(offset=best_line.offset + k * period.samples) for k in NEAR_CYCLES])
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: -fit.score):
        if fit.overlap >= LEAST_OVERLAP * level.shorter and all(fit.apart(other.line) > DISTINCT for other in kept):
            kept.append(fit)
    if not kept:
        return None

    def judged(fit: Fit) -> Match:
        fine = fitted(x, y, fit.line, FINE_ROUNDS) or fit
        found = significance(x, y, fine.line, [other.line for other in kept if other is not fit])
        odds = lead([own.score for own in kept]) if fit is kept[0] else 0.0
        return Match(level.up(fine.line), found, odds, 1 - np.ptp(lapse_of(fine)) / fine.overlap, level.shorter)

    best = judged(kept[0])
    if best.significant or not stated:
        return best
    nearest = min(
        (fit for fit in kept if fit.score >= STATED_SHARE * kept[0].score),
        key=lambda fit: fit.apart(stated),
        default=kept[0],
    )
    match = judged(nearest)
    return match._replace(significance=match.significance + STATED_BONUS * (nearest.apart(stated) <= DISTINCT))


def _fits(x: Array, y: Array, lines: list[Line]) -> list[Fit]:
    return [fit for line in lines if (fit := fitted(x, y, line, ROUGH_ROUNDS))]


def lapse_of(fit: Fit) -> Array:
    """The first and last sample of the run of blocks that falls furthest short of a share of the usual support."""
    shortfall = np.r_[0, np.cumsum(LAPSE * np.percentile(fit.support, 75) - fit.support)]
    stop = int((shortfall - np.minimum.accumulate(shortfall)).argmax())
    return fit.borders[[shortfall[: stop + 1].argmin(), stop]]
