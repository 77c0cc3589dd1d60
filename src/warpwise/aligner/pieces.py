"""A warp of long series, coarse to fine: found on thinned ones, and then refined in pieces at ever finer steps."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from warpwise.aligner.candidate import ranked, started
from warpwise.aligner.learned import PLENTY
from warpwise.aligner.models import BRIEF_LIST
from warpwise.aligner.priors import OpenEnds
from warpwise.aligner.problem import FINEST, problem_of
from warpwise.aligner.refine import refined
from warpwise.aligner.request import Request
from warpwise.aligner.takes import take_near
from warpwise.aligner.verdict import Verdict
from warpwise.aligner.views import views
from warpwise.aligner.warp import Warp
from warpwise.clocks.device import LOSES_DETAIL, Device
from warpwise.core.gaps import Observed, observed
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

COARSEST = 20_000  # samples of the longer
FINER = 5  # Times, from one level to the next. A piece's posterior reaches three samples of the level before.
PIECE, MARGIN = 4000, 200  # samples
MOSTLY_DETAIL = 0.5  # A series that keeps less of its variance when thinned is also described by its loudness.


def warped(
    x: Device, y: Device, request: Request, verdict_of: Callable[[Observed, Observed, Request], Verdict]
) -> Verdict:
    """In the devices' own samples. `verdict_of` judges a pair that is short enough."""
    lengths = np.array([len(x), len(y)])
    counts = np.minimum(lengths, COARSEST * np.sqrt(lengths / lengths.max())).astype(int).clip(2)
    steps = (lengths - 1) / (counts - 1)
    series = _thinned([x, y], [step * np.arange(count) for step, count in zip(steps, counts)], steps)
    verdict = verdict_of(series[0], series[1], request.on(*counts))
    verdict = verdict.stretched(steps)
    if verdict.finding.caveat or verdict.prior.rigid:
        return verdict
    rate = np.divide(*np.ptp(verdict.times(), axis=1)[::-1])
    finest = max(1, 1 / rate, min(x.scale, y.scale / rate) / FINEST)
    for step in np.geomspace(
        steps[0], finest, int(np.ceil(np.log(max(steps[0] / finest, 1)) / np.log(FINER) - 0.2)) + 1
    )[1:]:
        verdict = _finer(x, y, verdict, np.array([step, step * rate]))
    return verdict


def _thinned(devices: list[Device], times: list[Array], steps: Array) -> list[Observed]:
    """Series of as many channels as each other stay so, since they may be the same channels."""
    parts = [device.filtered(own, step) for device, own, step in zip(devices, times, steps)]
    buzzing = [
        step >= LOSES_DETAIL and device.kept_by(part.values) < MOSTLY_DETAIL
        for device, part, step in zip(devices, parts, steps)
    ]
    alike = parts[0].values.shape[1] == parts[1].values.shape[1]
    found = []
    for part, own in zip(parts, buzzing):
        loudness = np.sqrt(part.power / (part.power.mean(0) + NOT_ZERO)) * part.values.std(0)
        both = own or (alike and any(buzzing))
        found.append(
            observed(np.c_[part.values, loudness] if both else part.values, np.tile(part.seen < 0.5, 1 + both))
        )
    return found


def _finer(x: Device, y: Device, verdict: Verdict, steps: Array) -> Verdict:
    warp = verdict.warp_at(steps)
    count = max(round((warp.s[-1] - warp.s[0]) / PIECE), 1)
    borders = np.linspace(warp.s[0], warp.s[-1], count + 1)
    work = partial(_piece, x, y, warp, steps, verdict.finding.same_channels)
    pieces = list(x.runner.map(work, pairwise(borders)))
    s, d, std = (np.concatenate(parts) for parts in zip(*pieces))
    n, m = (round((len(own) - 1) / step) + 1 for own, step in zip((x, y), steps))
    exact = (np.array([len(x), len(y)]) - 1) / [n - 1, m - 1]
    i, j = np.maximum.accumulate([(s + d) * steps[0] / exact[0], (s - d) * steps[1] / exact[1]], axis=1)
    return Verdict(verdict.prior.on(n, m), exact, Warp.through(i, j)._replace(std=std), verdict.finding)


def _piece(x: Device, y: Device, warp: Warp, steps: Array, same: bool, first: float, last: float) -> Warp:
    """Between two mean times. Where the finer level shows no relation, the coarser one's warp stands."""
    s = np.unique(np.r_[first - MARGIN, warp.s[(warp.s > first - MARGIN) & (warp.s < last + MARGIN)], last + MARGIN])
    s = s.clip(warp.s[0], warp.s[-1])
    i, j = s + warp.at(s), s - warp.at(s)
    spans = [
        np.arange(max(own[0], 0), min(own[-1], (len(device) - 1) / step))
        for own, device, step in zip((i, j), (x, y), steps)
    ]
    wanted = np.linspace(first, last, max(round(last - first), 2), endpoint=last == warp.s[-1])
    coarse = Warp(wanted, warp.at(wanted), warp.std_at(wanted))
    if min(map(len, spans)) < MARGIN:
        return coarse
    a, b = _thinned([x.serial, y.serial], [span * step for span, step in zip(spans, steps)], steps)
    if not (np.ptp(a.values, axis=0).any() and np.ptp(b.values, axis=0).any()):
        return coarse
    near = Warp.through(i - spans[0][0], j - spans[1][0])
    found, own_steps, evidence = (_same if same else _learned)(a, b, near)
    if evidence < PLENTY:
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
