"""A warp of long series, coarse to fine: found on thinned ones, and then refined in pieces at ever finer steps."""

from functools import partial
from itertools import pairwise

import numpy as np

from warpwise.core.gaps import Observed, observed
from warpwise.core.parallel import Runner
from warpwise.core.signals import NOT_ZERO, manageable, time_scale
from warpwise.core.types import Array
from warpwise.features.prepared import Prepared, Sampled
from warpwise.features.views import views
from warpwise.timing.warps.candidate import ranked, started
from warpwise.timing.warps.learned import SETTLED
from warpwise.timing.warps.models import BRIEF_LIST
from warpwise.timing.warps.priors import OpenEnds
from warpwise.timing.warps.problem import FINEST, problem_of
from warpwise.timing.warps.proposal import Timing
from warpwise.timing.warps.refine import refined
from warpwise.timing.warps.takes import take_near
from warpwise.timing.warps.warp import Warp

COARSEST = 20_000  # samples of the longer
FINER = 5  # Times, from one level to the next. A piece's posterior reaches three samples of the level before.
PIECE, MARGIN = 4000, 200  # samples
MOSTLY_DETAIL = 0.5  # A series that keeps less of its variance when thinned is also described by its loudness.


def coarsest(x: Prepared, y: Prepared) -> list[Observed]:
    """Both thinned to lengths that a search can take, with their ends in place."""
    lengths = np.array([len(x), len(y)])
    counts = np.minimum(lengths, COARSEST * np.sqrt(lengths / lengths.max())).astype(int).clip(2)
    steps = (lengths - 1) / (counts - 1)
    return _thinned([x, y], [step * np.arange(count) for step, count in zip(steps, counts)], steps)


def refined_in_pieces(x: Prepared, y: Prepared, timing: Timing, same: bool, runner: Runner) -> Timing:
    """From a timing in the recordings' own samples, that was found on the coarsest."""
    rate = np.divide(*np.ptp(timing.times(), axis=1)[::-1])
    coarse, finest = len(x) / COARSEST, max(1, 1 / rate, min(_time_scale(x), _time_scale(y) / rate) / FINEST)
    count = int(np.ceil(np.log(max(coarse / finest, 1)) / np.log(FINER) - 0.2))
    for step in np.geomspace(coarse, finest, count + 1)[1:]:
        timing = _finer(x.serial(), y.serial(), timing, np.array([step, step * rate]), same, runner)
    return timing


def _time_scale(prepared: Prepared) -> float:
    """In samples, as the middle of the recording has it."""
    middle = slice(max(len(prepared) - COARSEST, 0) // 2, (len(prepared) + COARSEST) // 2)
    return time_scale(manageable(observed(prepared.values[middle], prepared.missing[middle]).values))


def _thinned(both: list[Prepared], times: list[Array], steps: Array) -> list[Observed]:
    """One that is mostly detail is also described by its loudness, and then so is another of as many channels."""
    parts = [prepared.at(at, step) for prepared, at, step in zip(both, times, steps)]
    buzzing = [part.power is not None and _kept(prepared, part) < MOSTLY_DETAIL for prepared, part in zip(both, parts)]
    if parts[0].values.shape[1] == parts[1].values.shape[1] and any(buzzing):
        buzzing = [part.power is not None for part in parts]
    return [_with_loudness(part) if loud else observed(part.values, part.missing) for part, loud in zip(parts, buzzing)]


def _kept(prepared: Prepared, thinned: Sampled) -> float:
    """The share of the variance that thinning has left."""
    some = slice(None, None, len(prepared) // COARSEST | 1)
    whole = observed(prepared.values[some], prepared.missing[some]).values.var(0)
    return float(np.mean(thinned.values.var(0) / (whole + NOT_ZERO), where=whole > 0))


def _with_loudness(part: Sampled) -> Observed:
    assert part.power is not None
    return observed(np.c_[part.values, np.sqrt(part.power)], np.c_[part.missing, part.missing.all(1)])


def _finer(x: Prepared, y: Prepared, timing: Timing, steps: Array, same: bool, runner: Runner) -> Timing:
    warp = timing.warp_at(steps)
    count = max(round((warp.s[-1] - warp.s[0]) / PIECE), 1)
    borders = np.linspace(warp.s[0], warp.s[-1], count + 1)
    pieces = list(runner.map(partial(_piece, x, y, warp, steps, same), pairwise(borders)))
    s, d, std = (np.concatenate(parts) for parts in zip(*pieces))
    n, m = (round((len(prepared) - 1) / step) + 1 for prepared, step in zip((x, y), steps))
    exact = (np.array([len(x), len(y)]) - 1) / [n - 1, m - 1]
    i, j = np.maximum.accumulate([(s + d) * steps[0] / exact[0], (s - d) * steps[1] / exact[1]], axis=1)
    return Timing(timing.prior.on(n, m), exact, Warp.through(i, j)._replace(std=std))


def _piece(x: Prepared, y: Prepared, warp: Warp, steps: Array, same: bool, first: float, last: float) -> Warp:
    """Between two mean times. Where the finer level shows no relation, the coarser one's warp stands."""
    s = np.unique(np.r_[first - MARGIN, warp.s[(warp.s > first - MARGIN) & (warp.s < last + MARGIN)], last + MARGIN])
    s = s.clip(warp.s[0], warp.s[-1])
    i, j = s + warp.at(s), s - warp.at(s)
    spans = [
        np.arange(max(times[0], 0), min(times[-1], (len(device) - 1) / step))
        for times, device, step in zip((i, j), (x, y), steps)
    ]
    wanted = np.linspace(first, last, max(round(last - first), 2), endpoint=last == warp.s[-1])
    coarse = Warp(wanted, warp.at(wanted), warp.std_at(wanted))
    if min(map(len, spans)) < MARGIN:
        return coarse
    a, b = _thinned([x, y], [span * step for span, step in zip(spans, steps)], steps)
    if not (np.ptp(a.values, axis=0).any() and np.ptp(b.values, axis=0).any()):
        return coarse
    near = Warp.through(i - spans[0][0], j - spans[1][0])
    found, own_steps, evidence = (_same if same else _learned)(a, b, near)
    if evidence < SETTLED:
        return coarse
    fine = Warp.through(
        (found.s + found.d) * own_steps[0] + spans[0][0], (found.s - found.d) * own_steps[1] + spans[1][0]
    )
    reached = (wanted >= fine.s[0]) & (wanted <= fine.s[-1])
    std = np.interp(wanted, fine.s, found.std * own_steps.mean())
    return Warp(wanted, np.where(reached, fine.at(wanted), coarse.d), np.where(reached, std, coarse.std))


def _same(a: Observed, b: Observed, near: Warp) -> tuple[Warp, Array, float]:
    take = take_near(a, b, near)
    return take.warp_with_misfit(), take.steps, take.evidence


def _learned(a: Observed, b: Observed, near: Warp) -> tuple[Warp, Array, float]:
    problem = problem_of(*next(views(a, b)), OpenEnds(len(a.values), len(b.values)), 1.0)
    near = Warp.through((near.s + near.d) / problem.steps[0], (near.s - near.d) / problem.steps[1])
    best = ranked(refined(problem, started(problem, model, near), 1, wide=True) for model in BRIEF_LIST)[0]
    best = refined(problem, refined(problem, best, 1, wide=True))
    return best.warp, problem.steps, best.evidence
