"""What is done with a line once it is believed: placing it exactly, and looking for a jump."""

from collections.abc import Sequence

import numpy as np

from warpwise.clocks.fit import SlopePrior, fitted
from warpwise.clocks.phase import FLAT, PLAIN, best_phase
from warpwise.clocks.scan import Line
from warpwise.clocks.search import DISTINCT, FINE_ROUNDS, SHORTEST, THROUGHOUT, Level, Match, best_at, lapse_of
from warpwise.clocks.signals import Signal

CRYSTAL = 2e-4  # The usual difference in rate between two clocks.
PHASE_REACH = 2.0  # time scales
# The correlations from which a description is taken for the sensors' physics. Unflattened, a rhythm alone reaches 0.9.
# Sensors that are less alike have no one phase, and their activity places them better.
CLOSE_PLAIN, CLOSE_FLAT = 0.97, 0.85
LOOSE_SLACK = 1 / 2  # Time scales by which a relation may shift every time alike, times the root of what it leaves.


def sharpened(x: Signal, y: Signal, match: Match, nominal_rates: Sequence[float]) -> Match:
    """The match to a fraction of a sample, with its uncertainty."""
    level = Level(x, y, 1 / match.line.slope)
    line = level.down(match.line)
    j = line.overlap(len(level.x), len(level.y))
    a, b = level.x.at(line(j)), level.y.at(j)
    scale = min(a.scale, b.scale)
    reach = PHASE_REACH * max(scale, level.shorter / match.length)

    for descriptions, close in ((PLAIN, CLOSE_PLAIN), (FLAT, CLOSE_FLAT)):
        phase = best_phase(a, b, reach, descriptions)
        if phase.correlation >= close:
            u, v = phase.description.of(level.x, level.y)
            line, phase_std = line._replace(offset=line.offset + phase.shift), phase.std
            break
    else:
        level = Level(x, y, 1 / match.line.slope, match.length)
        u, v, line, phase_std = level.x.features, level.y.features, level.down(match.line), phase.shift / 2

    nominal = min((1 / rate for rate in nominal_rates), key=lambda slope: abs(slope - match.line.slope))
    fit = fitted(u, v, line, FINE_ROUNDS, SlopePrior(level.down(Line(0, nominal)).slope, CRYSTAL))
    if fit is None:
        return match
    slack = np.hypot(LOOSE_SLACK * scale * np.sqrt(1 - fit.correlations[0] ** 2), phase_std)
    sizes = np.array(level.up(Line(1, 1)))
    covariance = (fit.covariance + np.diag([slack**2, 0])) * np.outer(sizes, sizes)
    return match._replace(line=level.up(fit.line), covariance=covariance, correlations=fit.correlations)


def jumps(x: Signal, y: Signal, match: Match) -> bool:
    """Whether a stretch that shows no relation along the line clearly belongs on another, as after lost packets."""
    level = Level(x, y, 1 / match.line.slope, match.length)
    line = level.down(match.line)
    if (fit := fitted(level.x.features, level.y.features, line, 0)) is None:
        return False
    first, last = lapse_of(fit)
    if last - first < SHORTEST:
        return False
    lapse = Level(level.x, level.y.at(np.arange(first, last)), 1 / line.slope)
    other = best_at(lapse, None)
    middle = np.array((last - first) / 2)
    return bool(
        other
        and other.significant
        and other.reach > THROUGHOUT
        and abs(other.line(middle) - line(first + middle)) > DISTINCT
    )
