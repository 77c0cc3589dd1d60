"""From many starts and a few models to the best-supported warps."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from warpwise.alignment.dependence.beam import beam_warp
from warpwise.alignment.dependence.features import repeats_after
from warpwise.alignment.dependence.lines import likely_lines
from warpwise.alignment.dependence.models import LINEAR, MODELS, Model
from warpwise.alignment.dependence.problem import Problem
from warpwise.alignment.dependence.refine import Candidate, polished, refined, started
from warpwise.alignment.dependence.warp import Warp
from warpwise.alignment.open_ends import shared_path
from warpwise.alignment.sweep import Sweep

Map = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]

SEARCHED = ("plain", "quadratic", "curved", "context", "curved_context")
LEADERS = 3
ALIKE = 0.7  # of the evidence for each sample


def leaders(problem: Problem, run: Map) -> list[Candidate]:
    """The best few distinct warps that the search finds, the best first."""
    found = run(lambda start: [_tried(problem, c) for c in start()], _starts(problem))
    ranked = sorted((c for group in found for c in group), key=_promise, reverse=True)
    rivals = [c for c in ranked[1:] if c.raw_evidence > ranked[0].raw_evidence / 2]
    reverse = [c for c in ranked if c.model.from_y != ranked[0].model.from_y and c.raw_evidence > 0][:1]
    kept = ranked[:1]
    for candidate in reverse + rivals:
        if len(kept) < LEADERS and all(candidate.warp.apart(other.warp) > problem.scale / 8 for other in kept):
            kept.append(candidate)
    return kept


def finalists(problem: Problem, leading: list[Candidate], run: Map) -> list[Candidate]:
    """Every model tried on each leading warp, and the best of them polished, the best first."""
    tried = _ranked(run(partial(refined, problem), [c._replace(model=m) for c, m in product(leading, MODELS)]))
    best, best_of = tried[0], {c.model: c for c in reversed(tried)}
    chosen = [*_ranked(best_of.values())[: 2 if best.model.instant else 4], next(c for c in tried if c.model.instant)]
    chosen += [c for c in tried if c.warp.apart(best.warp) > problem.scale / 3][:1]  # the strongest rival
    distinct = {id(c): c for c in chosen if c is best or c.raw_evidence > best.raw_evidence / 4}
    return _ranked(run(partial(polished, problem), distinct.values()))


def fits_a_cycle_away(problem: Problem, best: Candidate) -> bool:
    """Whether the warp, moved by one period of a repeating signal, explains each sample about as well.

    Open ends then leave the cycle unknown. The evidence would only favour whichever gives the longest overlap.
    """
    period = repeats_after(problem.x.smooth) if problem.frame.open_ends and not len(problem.frame.pins) else None
    if period is None:
        return False

    def density(candidate: Candidate) -> float:
        return candidate.raw_evidence / (float(np.ptp(problem.frame.span(candidate.warp))) + 1)

    # Moving x's time alone by a period moves both the mean time and the offset by half of one.
    moved = [Warp(best.warp.s + shift, best.warp.d + shift, best.warp.std) for shift in (-period / 2, 0, period / 2)]
    before, own, after = (density(refined(problem, started(problem, best.model, w), 3, wide=True)) for w in moved)
    return max(before, after) > ALIKE * own


def _promise(candidate: Candidate) -> float:
    """Only half the charge counts yet: a true but intricate relation starts weak, and must not lose to nothing."""
    evidence = candidate.evidence + candidate.raw_evidence
    return min(evidence, candidate.trust * evidence)


def _tried(problem: Problem, start: Candidate) -> Candidate:
    """A simple model often finds a warp that only the most general one can confirm."""
    models = dict.fromkeys([start.model, start.model._replace(kind="curved_context")])
    first = [refined(problem, start._replace(model=model), 1, wide=True) for model in models]
    return refined(problem, max(first, key=_promise), 1, wide=True)


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.merit)


def _starts(problem: Problem) -> Iterator[Callable[[], list[Candidate]]]:
    yield lambda: [started(problem, LINEAR, problem.frame.prior())]
    if problem.frame.rigid:
        yield partial(_by_scan, problem)
    elif problem.x.channels.shape[1] == problem.y.channels.shape[1]:
        yield partial(_by_dtw, problem)
    for kind, from_y, backwards in product(SEARCHED, (False, True), (False, True)):
        yield partial(_by_beam, problem, Model(kind, from_y), backwards)


def _by_beam(problem: Problem, model: Model, backwards: bool) -> list[Candidate]:
    source, target = (problem.y, problem.x) if model.from_y else (problem.x, problem.y)
    warp = beam_warp(problem.frame, getattr(source, model.kind), target.smooth, model.from_y, backwards)
    return [] if warp is None else [started(problem, model, warp)]


def _by_scan(problem: Problem) -> list[Candidate]:
    models = LINEAR, Model("context", True)
    return [started(problem, model, line) for line in likely_lines(problem.x, problem.y) for model in models]


def _by_dtw(problem: Problem) -> list[Candidate]:
    """If the two are one kind of sensor, DTW follows pauses and jumps that the beam's smooth warps cannot."""
    x, y = problem.x.channels, problem.y.channels
    thinning = int(np.sqrt(len(x) * y.size / 1e8)) + 1
    x, y = x[::thinning], y[::thinning]
    if problem.frame.open_ends:
        path = shared_path(x, y)
    else:
        # A pause changes a channel's mean and spread but not its range. The path then shows its true gain and level.
        x, y = ((s - s.min(0)) / (np.ptp(s, axis=0) + 1e-12) for s in (x, y))
        for _ in range(3):
            path = Sweep(x, y).path()
            x, y = ((s - s[k].mean(0)) / (s[k].std(0) + 1e-12) for s, k in zip((x, y), path.T))
    warp = Warp.through(*(thinning * path.T.astype(np.float64)))
    fine = started(problem, LINEAR, warp, 4.0)
    return [started(problem, LINEAR, warp), fine._replace(spread=0.1, warp=fine.warp._replace(std=0 * fine.warp.std))]
