"""The judge: whether a proposal's blocks prefer their times to their rivals', where, and with how much evidence.

docs/internals/judge.md has the method, and benchmarks/judge.py fits its numbers.
"""

from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import runs
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.timing.judge.rivals import ANYWHERE, DISTINCT, RIVALS, STRIPE, Fits, ShiftedRivals

# In nats:
MIN_EVIDENCE = 6.5  # for a proposal to be reliable, once it has paid for being the best of a search
BEYOND_DOUBT = 5 * MIN_EVIDENCE  # No search for a better one is worth its time.
MAX_BLOCK_SCORE = np.log(RIVALS + 1)  # To beat them all is no rarer than one chance in their number.
STEP_PRICE = 3.0  # for each sample by which a path leaves its line, since it does so wherever that fits
JUMP_PRICE = 5.0  # for each segment beyond a jump, and the log of the jump's size
DEFICIT = 2.0  # by which the blocks at an end of a stretch may fall short, and still belong to it
BORDER_PRICE = 1.0  # for each end of a stretch that is not an end of the overlap, beyond the log of the blocks' number
OVERLAP_PRICE = 3.0  # for each factor of e by which the overlap is shorter than the shorter recording
GUESSED_RATE_PRICE = 2.3  # Bare arrays keep to any one rate that is tried about one time in ten.
MIN_EVENT_SCORE = 12.0  # of the loudest block before it is bounded, for a guess

RIVAL_WEIGHT = 2.0  # A stretch must score this many times what any rival does on the same blocks.
STRAY = 0.1  # the share of a confirmed stretch's blocks that may show nothing
TAIL = 8  # the best rivals of a block, whose spacing shows how far chance reaches
LEAST_SPACING = 0.01  # Of correlation. Interpolation alone makes differences of this size.
DATES_AGREE = 10.0  # Seconds. Dates that put one event this near to itself show that it is the same one.
FEWEST_BLOCKS = 4
LONGEST_MEMORY = 64  # blocks


class Judgement(NamedTuple):
    """Places are in samples of y."""

    evidence: float = 0.0
    stretches: Array = np.empty((0, 2), int)  # (start, stop) of those that are confirmed
    core: Array = np.zeros(2, int)  # from the first to the last, less the outer blocks that may fit by chance
    block: int = STRIPE
    memory: float = 1.0  # the blocks that are worth one independent block
    spacing: float = 1.0  # the difference in correlation that is worth a nat to a block
    event_score: float = 0.0
    event: Array = np.zeros(2, int)  # (start, stop) of the loudest block
    weakest: Array = np.zeros(2, int)  # and of the one that prefers its time least
    ambiguous: bool = False  # whether the evidence would do, but for other answers that fit about as well
    rivalled: bool = False  # whether a warp that keeps away from it is one of those
    correlation: float = 0.0  # along the whole, held out
    strength: float = 0.0  # the same, of the closest mixtures alone

    @property
    def reliable(self) -> bool:
        return self.evidence >= MIN_EVIDENCE

    @property
    def one_event(self) -> bool:
        """Whether the loudest moment alone fits far better than its rivals: no proof, but a good guess."""
        return not self.reliable and self.event_score >= MIN_EVENT_SCORE

    def accepted(self, bounded: bool, off_the_dates: float | None) -> bool:
        """One event is enough within the user's bound, or if the dates put it within so many seconds of itself."""
        return self.reliable or bounded or (off_the_dates is not None and abs(off_the_dates) <= DATES_AGREE)

    def moved(self, samples: int) -> "Judgement":
        places = {name: getattr(self, name) + samples for name in ("stretches", "core", "event", "weakest")}
        return self._replace(**places)


def judged(x: Array, y: Array, lags: Array, bounds: tuple[float, float] = ANYWHERE, drift: float = 0.0) -> Judgement:
    """Stripe k of y's features is proposed to lie `lags[k]` samples later in x's, and no answer beyond the bounds.

    Each segment between two jumps must prove itself, and against any rival. A search also chose among rates, if it
    went as far as a `drift`.
    """
    rivals = ShiftedRivals(x, y, lags)
    if len(rivals.overlap) < FEWEST_BLOCKS:
        return Judgement(-np.inf)
    segments = np.split(rivals.overlap, np.flatnonzero(np.abs(np.diff(lags[rivals.overlap])) > 1) + 1)
    claims = [_claim(rivals, segment, bounds if len(segments) == 1 else ANYWHERE) for segment in segments]
    home = max(range(len(claims)), key=lambda k: claims[k].evidence)
    jumps = np.abs([lags[segment[0]] - lags[segments[home][0]] for segment in segments])
    gains = np.array([claim.evidence for claim in claims]) - (JUMP_PRICE + np.log1p(jumps)) * (jumps > 0)
    proved = [claim for claim, gain in zip(claims, gains) if gain >= 0]
    shortfall = np.log(max(min(len(x), len(y)) / STRIPE / len(rivals.overlap), 1))
    answers = max(min(len(x) + len(y), bounds[1] - bounds[0] + 1) / DISTINCT, 1)
    rates = 1 + drift * STRIPE * len(rivals.overlap) / DISTINCT
    steps = np.sum(np.abs(np.diff(lags[rivals.overlap])) == 1)
    search = np.log(answers * rates) + OVERLAP_PRICE * shortfall + STEP_PRICE * steps
    return claims[home]._replace(
        evidence=float(gains.clip(0).sum() - search),
        stretches=np.vstack([claim.stretches for claim in proved]),
        core=np.array([proved[0].core[0], proved[-1].core[1]]),
        event_score=claims[home].event_score if rates < 2 else 0.0,  # One event cannot show a drift.
        correlation=rivals.correlation,
        strength=rivals.strength,
    )


def _claim(rivals: ShiftedRivals, stripes: Array, bounds: tuple[float, float]) -> Judgement:
    """Stretches that were picked for their fit must also beat the rivals that are picked for fitting just those."""
    found = weighed(rivals.fits(stripes, stripes, bounds))
    if found.evidence > JUMP_PRICE and np.diff(found.stretches).sum() < 0.8 * STRIPE * len(stripes):
        picked = np.concatenate([stripes[start:stop] for start, stop in found.stretches // STRIPE])
        found = min(found, weighed(rivals.fits(stripes, picked, bounds)), key=lambda judgement: judgement.evidence)
    return found.moved(STRIPE * int(stripes[0]))


def weighed(fits: Fits) -> Judgement:
    """In blocks of whichever length shows most."""
    sizes = 2 ** np.arange(int(np.log2(max(len(fits.products) / FEWEST_BLOCKS, 1))) + 1)
    found = [_in_blocks(fits, int(stripes)) for stripes in sizes]
    best, event = max(found, key=lambda one: one.evidence), max(found, key=lambda one: one.event_score)
    # A steady rhythm, prewhitened, leaves only the start and the end of its recording. Any two share those.
    start, stop = found[0].event // STRIPE
    inner = start > 0 and stop < len(fits.products) - 1
    return best._replace(event_score=event.event_score if inner else 0.0, event=event.event)


def _in_blocks(fits: Fits, stripes: int) -> Judgement:
    correlations, loudness = fits.in_blocks(stripes)
    borders = STRIPE * np.r_[stripes * np.arange(len(correlations)), len(fits.products)]
    spacing, memory = _spacing(correlations[:, 1:]), _memory(correlations[:, 1:])
    nats = correlations / (spacing * _inflation(correlations[:, 1:]))
    odds = _log_odds(nats)
    scores = np.minimum(np.log(STRAY + (1 - STRAY) * np.exp(odds)) / memory, MAX_BLOCK_SCORE)

    price = BORDER_PRICE + float(np.log(len(scores)))
    candidates = best_runs(scores[:, 0], price)
    running = np.cumsum(np.pad(scores[:, : fits.answers], ((1, 0), (0, 0))), axis=0)
    totals = running[candidates[:, 1]] - running[candidates[:, 0]]
    margins = totals[:, 0] - RIVAL_WEIGHT * totals[:, 1:].max(1, initial=0)
    margins -= price * (candidates % len(scores) > 0).sum(1)
    # Within a stretch the cycle is known, so that its ends need only fit better than the usual rival.
    lead = nats[:, 0] - np.median(nats[:, 1:], axis=1)
    holding = np.minimum((lead - max(np.median(lead) / 2, 1)) / memory, MAX_BLOCK_SCORE)
    stretches = np.reshape([trimmed(holding, *run) for run in candidates[margins > 0]], (-1, 2)).astype(int)
    held = stretches[:, 1] > stretches[:, 0]
    stretches, evidence = stretches[held], float(margins[margins > 0][held].sum())

    loudest, weakest = int(loudness.argmax()), int(np.argmin(odds[:, 0] * loudness))
    event_score = float(correlations[loudest, 0] - correlations[loudest, 1:].max()) / spacing
    event, doubtful = borders[loudest : loudest + 2], borders[weakest : weakest + 2]
    return Judgement(
        evidence,
        borders[stretches],
        borders[_core(holding, stretches)],
        STRIPE * stripes,
        memory,
        spacing,
        event_score,
        event,
        doubtful,
    )


def _spacing(correlations: Array) -> float:
    """The scale of the exponential tail of the rivals' correlations, in the median block."""
    best = np.sort(correlations, axis=1)[:, -TAIL - 1 :]
    excesses = (best[:, 1:] - best[:, :1]).mean(1)
    return float(np.hypot(np.median(excesses[excesses > 0]) if excesses.any() else 0, LEAST_SPACING))


def _inflation(correlations: Array) -> Array:
    """(blocks, 1): how many times further chance reaches in each than in the median block, gaps aside."""
    spreads = correlations.std(1, keepdims=True)
    usual = np.median(spreads[spreads > 0]) if spreads.any() else 0
    return np.maximum(spreads / np.hypot(usual, LEAST_SPACING), 1)


def _log_odds(nats: Array) -> Array:
    """Of each column against one of the others, drawn at random."""
    below = np.maximum(nats - nats.max(1, keepdims=True), -30).astype(float)
    weights = np.exp(below)
    return below - np.log((weights.sum(1, keepdims=True) - weights + 1e-14) / (weights.shape[1] - 1))


def _memory(correlations: Array) -> float:
    """The blocks that are worth one independent block. In a rhythm, a rival that fits one block also fits the next."""
    centred = correlations - correlations.mean(1, keepdims=True)
    running = np.cumsum(np.pad(centred, ((1, 0), (0, 0))), axis=0)
    length = min(max(len(centred) // FEWEST_BLOCKS, 2), LONGEST_MEMORY, len(centred))
    inflation = np.square(running[length:] - running[:-length]).mean() / (length * np.square(centred).mean() + TINY)
    # Sums of that length can show no more inflation than their length, which they near as the memory grows.
    return float(np.clip(inflation * (length - 1) / max(length - inflation, TINY), 1, len(centred)))


def best_runs(scores: Array, price: float) -> Array:
    """(start, stop) of the runs of scores whose sum is greatest, when each border among them pays a price (Viterbi)."""
    ahead, leads = 0.0, []  # how much better it is to be within a run than not, after each score
    for score in scores.tolist():
        ahead = (price if ahead > price else -price if ahead < -price else ahead) + score
        leads.append(ahead)
    within = [ahead > 0]
    for lead in reversed(leads[:-1]):
        within.append(lead > (-price if within[-1] else price))
    return runs(np.array(within[::-1]))


def _core(scores: Array, stretches: Array) -> Array:
    """Where the blocks further out have given enough evidence, so that they are not all beyond a jump."""
    if not len(stretches):
        return np.zeros(2, int)
    first, stop = stretches[0, 0], stretches[-1, 1]
    inwards = [int(np.argmax(np.cumsum(scores[first:stop][::way]) >= MIN_EVIDENCE)) + 1 for way in (1, -1)]
    return np.sort([first + inwards[0], stop - inwards[1]])


def trimmed(scores: Array, start: int, stop: int) -> tuple[int, int]:
    """A run goes on to an end of the overlap to save a border's price, but confirms only as far as its blocks do."""
    running = np.r_[0, np.cumsum(scores[start:stop])]
    last = int(np.argmax(running - np.minimum.accumulate(running)))
    first = int(running[: last + 1].argmin())
    return start + first * (running[first] < -DEFICIT), stop if running[last] - running[-1] <= DEFICIT else start + last
