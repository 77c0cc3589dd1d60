"""The clock search: from two signals, and what is known of their clocks, to one line and how sure it is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warpwise.clocks.fit import Fit, fitted
from warpwise.clocks.scan import MOST_DRIFT, Line, scan
from warpwise.clocks.signals import Signal
from warpwise.clocks.significance import Hold, hold_of, lead, significance
from warpwise.core.period import period_of
from warpwise.core.types import Array

LEAST_OVERLAP = 1 / 5  # Of the shorter series. Any two series match over a short enough stretch.
SHORTEST = 100  # samples of the slower series
FINEST_SCALE = 4  # Samples. Smoother series are thinned to this time scale, since flattening would bring up noise,
THINNED_TO = 300  # but to no fewer samples than this.

SCANNED_CHANNELS, CANDIDATES = 4, 32
LONG, LONG_CHANNELS = 100_000, 2  # A longer series is scanned on fewer channels.
ROUGH_ROUNDS, FINE_ROUNDS = 1, 6
NEAR_CYCLES = (-2, -1, 1, 2)
DISTINCT = 4  # samples between two lines that are rivals
# A line tells the cycle with this significance, and this much together with its lead. Recordings of one heart or one
# walker, taken at different times, reach about 4 and 5.
SIGNIFICANT, WITH_LEAD = 4.5, 8.0
MOST_SIGNIFICANT = 12.0  # More is no surer without a lead.
AGREED = 16.0  # Significance and lead together, of one line at two levels. Such recordings reach 14.
CRYSTAL, SWAY = 3e-4, 2.0  # the most that two crystals' rates differ, and samples by which the signals' delay may move
COARSER, SHORTEST_COARSER = 3, 900  # Noise may hide a relation at the finest level, so a long pair is also thinned.
LEADING = 8.0  # Nats. Chance leads so far about once in 250 searches, as eight rivals judge it.
LEAD_A_CARRIER = 2.0  # Nats. Any spike correlates with any other, so a line that rests on few samples proves little.
THROUGHOUT = 0.75  # of the overlap
MOST_SLIPPING = 0.15  # Devices that ran together stay below 0.
# Two rhythms that merely match hold to a line less firmly than this. Each deviation beyond it counts, up to one.
FIRM, FIRM_WEIGHT = 1.1, 4.0
STATED_BONUS = 1.0  # of significance, for a line that the devices' own clocks also give
# Of the best line's score. Where no line is significant, one this good will do if the clocks say so.
STATED_SHARE = 0.7
PLAIN_RHYTHM = 0.5  # the correlation of flattened signals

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
    hold: Hold = Hold()
    again: tuple[float, float] = (0.0, 0.0)  # the significance and the lead of the same line at a coarser level

    @property
    def weight(self) -> float:
        told = min(self.significance, MOST_SIGNIFICANT) + min(self.again[0], MOST_SIGNIFICANT)
        return told + self.lead + self.again[1] + FIRM_WEIGHT * min(max(self.hold.firmness - FIRM, 0), 1)

    @property
    def significant(self) -> bool:
        alone = self.significance >= SIGNIFICANT and self.significance + self.lead >= WITH_LEAD
        agreed = self.weight >= AGREED and self.significance + self.again[0] >= 2 * SIGNIFICANT
        return (alone or agreed) and self.hold.slipping <= MOST_SLIPPING

    @property
    def leading(self) -> bool:
        both = max(self.lead, self.again[1]) + min(self.lead, self.again[1]) / 2
        return both > LEADING and self.hold.slipping <= MOST_SLIPPING


class Hint(NamedTuple):
    """What is known beforehand."""

    stated: Line | None = None  # by the devices' own clocks, which count where the data cannot tell
    within: float | None = None  # samples of x from that line, on the user's word
    crystal: bool = False  # whether the rates are taken at their word
    needed: float = 0.0  # the weight at which the search may stop

    def scaled(self, x_step: float, y_step: float) -> "Hint":
        """In samples that are these steps long."""
        stated = self.stated and self.stated.scaled(1 / x_step, 1 / y_step)
        return self._replace(stated=stated, within=None if self.within is None else self.within / x_step)

    def moved(self, x_origin: float, y_origin: float) -> "Hint":
        return self._replace(stated=self.stated and self.stated.moved(x_origin, y_origin))


class Level(NamedTuple):
    """Two signals at about one rate."""

    x: Signal
    y: Signal
    steps: tuple[float, float] = (1.0, 1.0)  # samples of each that one of these stands for
    slope: float = 1.0  # of a line at the stated rates

    @classmethod
    def at_one_rate(cls, x: Signal, y: Signal, rate: float, longest: float = np.inf) -> "Level":
        """No finer than is of use. `rate` is y's samples for each of x's."""
        x_step = max(1, 1 / rate)
        shorter = min(len(x), len(y) / rate) / x_step
        smooth = min(x.scale, y.scale / rate) / x_step / FINEST_SCALE
        x_step *= max(1, min(smooth, shorter / THINNED_TO), shorter / longest)
        a, b = x.thinned(x_step), y.thinned(x_step * rate)
        steps = (len(x) - 1) / (len(a) - 1), (len(y) - 1) / (len(b) - 1)
        return cls(a, b, steps, steps[1] / steps[0] / rate)

    @property
    def shorter(self) -> int:
        return min(len(self.x), len(self.y))


def best_match(
    x: Signal, y: Signal, rates: Sequence[float], swept: tuple[float, float] | None, hint: Hint
) -> Match | None:
    """The most significant line at one of the likely rates, or failing that at any rate in the swept range."""
    found = []
    for rate in _rates(x, y, rates, swept):
        for match in _at_each_level(x, y, rate, hint):
            found.append(match)
            if match.significant and match.weight >= hint.needed and (match.leading or match.reach > THROUGHOUT):
                return match
    return max(found, key=lambda match: match.significance * match.reach + match.lead + sum(match.again), default=None)


def _at_each_level(x: Signal, y: Signal, rate: float, hint: Hint) -> Iterator[Match]:
    finest = Level.at_one_rate(x, y, rate)
    if match := best_at(finest, hint):
        yield match
    if finest.shorter < SHORTEST_COARSER:
        return
    level = Level.at_one_rate(x, y, rate, finest.shorter / COARSER)
    coarse = best_at(level, hint if hint.within is not None else hint._replace(stated=None))
    middle = np.array(match.line.overlap(len(x), len(y)).mean()) if match else np.zeros(())
    if match and coarse and abs(match.line(middle) - coarse.line(middle)) <= DISTINCT * level.steps[0] / 2:
        yield match._replace(again=(coarse.significance, coarse.lead))
    elif coarse and coarse.lead > LEADING:  # Slow changes are shared by neighbouring cycles, so more is asked here.
        line = coarse.line.scaled(1 / finest.steps[0], 1 / finest.steps[1])
        yield coarse._replace(hold=hold_of(finest.x.features, finest.y.features, line))


def _rates(x: Signal, y: Signal, likely: Sequence[float], swept: tuple[float, float] | None) -> Iterator[float]:
    yield from likely
    if not swept or min(len(x), len(y)) <= SWEPT_LENGTH:  # A search of free warps reaches every rate as cheaply.
        return
    if (x_period := period_of(x.components)) and (y_period := period_of(y.components)):  # One rhythm shows in both.
        rate = y_period.samples / x_period.samples
        if swept[0] < rate < swept[1] and all(abs(np.log(rate / other)) > MOST_DRIFT / 4 for other in likely):
            yield rate
    # Thinning the long series once makes each rate's own thinning cheap.
    step = max(1, min(len(x), len(y)) / SWEPT_LENGTH / 2)
    few_x, few_y = x.thinned(step), y.thinned(step)
    scans = []
    for rate in np.exp(np.arange(np.log(swept[0]), np.log(swept[1]), 2 * MOST_DRIFT)):
        level = Level.at_one_rate(few_x, few_y, rate, SWEPT_LENGTH)
        if level.shorter >= SHORTEST:
            lines, prominence = scan(level.x.outline(SWEPT_CHANNELS), level.y.outline(SWEPT_CHANNELS), 2)
            scans += [(prominence, 1 / line.scaled(*level.steps).slope) for line in lines[:1]]
    yield from (rate for _, rate in sorted(scans, reverse=True)[:SWEPT_RATES])


def best_at(level: Level, hint: Hint) -> Match | None:
    """The best of the scan's lines, each judged by one relation over its whole overlap."""
    if level.shorter < SHORTEST:
        return None
    stated, within, crystal, _ = hint.scaled(*level.steps)
    channels = SCANNED_CHANNELS if max(len(level.x), len(level.y)) < LONG else LONG_CHANNELS
    room = CRYSTAL + SWAY / level.shorter
    drift = room + abs(level.slope - 1) if crystal else MOST_DRIFT
    near = (stated, within) if stated and within is not None else None
    lines = scan(level.x.outline(channels), level.y.outline(channels), CANDIDATES, drift, near).lines
    x, y = level.x.features, level.y.features
    slopes = (level.slope - room, level.slope + room) if crystal else (0, np.inf)
    fits = _fits(x, y, [*lines, stated] if stated else lines, slopes)
    period = period_of((level.x if len(level.x) <= LONG else level.y).components) if fits else None
    if period:  # The scan may have passed over the nearest rivals.
        best_line = max(fits, key=lambda fit: fit.score).line
        fits += _fits(
            x, y, [best_line._replace(offset=best_line.offset + k * period.samples) for k in NEAR_CYCLES], slopes
        )
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: -fit.score):
        if fit.overlap >= LEAST_OVERLAP * level.shorter and all(fit.apart(other.line) > DISTINCT for other in kept):
            kept.append(fit)
    if not kept:
        return None

    def judged(fit: Fit) -> Match:
        fine = fitted(x, y, fit.line, FINE_ROUNDS, slopes) or fit
        found = significance(x, y, fine.line, [other.line for other in kept if other is not fit])
        odds = min(lead([own.score for own in kept]), LEAD_A_CARRIER * fine.carriers) if fit is kept[0] else 0.0
        hold = hold_of(x, y, fine.line) if found + odds > SIGNIFICANT / 2 else Hold()
        reach = 1 - np.ptp(lapse_of(fine)) / fine.overlap
        return Match(fine.line.scaled(*level.steps), found, odds, reach, level.shorter, hold)

    if near:
        allowed = [fit for fit in kept if fit.apart(near[0]) <= near[1] + 1]
        if not allowed or (allowed[0] is not kept[0] and judged(kept[0]).weight > hint.needed):
            return None
        # A sensor may be mounted either way up, so half a cycle on can fit as well.
        if period and not (crystal and 2 * near[1] < period.samples / 2):
            return judged(allowed[0])
        return _on_the_users_word(judged(allowed[0]), allowed, kept, period is not None)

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


def _on_the_users_word(match: Match, allowed: list[Fit], kept: list[Fit], rhythm: bool) -> Match:
    """A narrow range gives chance fewer tries. If it holds one cycle of a plain rhythm, nothing is left to doubt."""
    best = allowed[0]
    plain = best.correlations[0] > PLAIN_RHYTHM and best.overlap > THINNED_TO
    if rhythm and plain:
        return match._replace(significance=max(match.significance, MOST_SIGNIFICANT), lead=max(match.lead, 2 * LEADING))
    return match._replace(
        significance=match.significance + STATED_BONUS, lead=match.lead + np.log(len(kept) / len(allowed))
    )


def _fits(x: Array, y: Array, lines: list[Line], slopes: tuple[float, float]) -> list[Fit]:
    return [fit for line in lines if (fit := fitted(x, y, line, ROUGH_ROUNDS, slopes))]


def lapse_of(fit: Fit) -> Array:
    """The first and last sample of the run of blocks that falls furthest short of a share of the usual support."""
    shortfall = np.r_[0, np.cumsum(LAPSE * np.percentile(fit.support, 75) - fit.support)]
    stop = int((shortfall - np.minimum.accumulate(shortfall)).argmax())
    return fit.borders[[shortfall[: stop + 1].argmin(), stop]]
