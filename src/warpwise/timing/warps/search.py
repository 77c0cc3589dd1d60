"""From many starts and a few models to the best-supported warps."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np

from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.elastic.open_ends import shared_path
from warpwise.elastic.sweep import Sweep
from warpwise.timing.warps.beam import beam_warp
from warpwise.timing.warps.candidate import Candidate, ranked, started
from warpwise.timing.warps.delay import with_delay
from warpwise.timing.warps.models import LINEAR, MODELS, Model
from warpwise.timing.warps.priors import SharedEnds
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.refine import at_best_spacing, refined, widened
from warpwise.timing.warps.request import Map
from warpwise.timing.warps.warp import Warp

SEARCHED = ("plain", "quadratic", "context", "curved_context")
SEARCHED_BRIEFLY = ("plain", "curved_context")  # A derived view needs a strong relation, and these find one.
LEADERS = 3
# Shares of the best log Bayes factor that a warp needs to stay in the running:
LEADING_SHARE, FINAL_SHARE = 1 / 2, 1 / 4
DISTINCT, RIVAL = 1 / 8, 1 / 3  # Time scales between two warps: to be worth keeping both, and to be another answer.
POLISHED_INSTANT, POLISHED_OTHERWISE = 2, 4  # Models. Those of lagged features disagree more, and are averaged.

DELAY_EVIDENCE = 3  # Nats. Most instant relations have no delay at all, so one must prove itself.
ABSORBED_OFFSET = 1 / 6  # Time scales: how much of the offset a relation of lagged features may have taken up.

DTW_CELLS = 1e8  # A longer pair is thinned.
DTW_ROUNDS = 3
DTW_SPACING, DTW_SPREAD = 4.0, 0.1  # samples between knots, and the turn at each, of a start that keeps DTW's detail


def leaders(problem: Problem, run: Map, given: Iterable[Candidate] = (), searching: bool = True) -> list[Candidate]:
    """The best few distinct warps that the search finds, or that the given ones lead to, the best first."""
    starts: list[Callable[[], list[Candidate]]] = [partial(list, [candidate]) for candidate in given]
    starts += _starts(problem) if searching else ()
    found = run(lambda start: [_tried(problem, c) for c in start()], starts)
    best, *rest = sorted((c for group in found for c in group), key=_early_score, reverse=True)
    rivals = [c for c in rest if c.log_bayes_factor > best.log_bayes_factor * LEADING_SHARE]
    reverse = [c for c in rest if c.model.from_y != best.model.from_y and c.log_bayes_factor > 0][:1]
    kept = [best]
    for candidate in reverse + rivals:
        if len(kept) < LEADERS and all(candidate.warp.apart(other.warp) > problem.scale * DISTINCT for other in kept):
            kept.append(candidate)
    return kept


def finalists(problem: Problem, leading: list[Candidate], run: Map) -> list[Candidate]:
    """Every model tried on each leading warp, and the best of them polished, the best first."""
    tried = ranked(run(partial(refined, problem), [c._replace(model=m) for c, m in product(leading, MODELS)]))
    best, best_of = tried[0], {c.model: c for c in reversed(tried)}
    chosen = ranked(best_of.values())[: POLISHED_INSTANT if best.model.instant else POLISHED_OTHERWISE]
    chosen.append(next(c for c in tried if c.model.instant))
    chosen += [c for c in tried if c.warp.apart(best.warp) > problem.scale * RIVAL][:1]
    distinct = {id(c): c for c in chosen if c is best or c.log_bayes_factor > best.log_bayes_factor * FINAL_SHARE}
    return ranked(run(partial(_polished, problem), distinct.values()))


def _polished(problem: Problem, candidate: Candidate) -> Candidate:
    """Only shared ends can tell a delay between the sensors from the warp."""
    prior, instant = problem.prior, candidate.model.instant
    if not isinstance(prior, SharedEnds):
        candidate = refined(problem, candidate._replace(lag_std=0 if instant else problem.scale * ABSORBED_OFFSET))
    elif not instant:
        candidate = with_delay(problem, with_delay(problem, candidate))
    elif prior.insisted:
        plain, lagged = refined(problem, candidate), with_delay(problem, candidate)
        proved = lagged.evidence > plain.evidence + DELAY_EVIDENCE and abs(lagged.lag) > lagged.lag_std
        candidate = lagged if proved else plain
    else:
        candidate = refined(problem, candidate)
    return widened(problem, at_best_spacing(problem, candidate))


def _early_score(candidate: Candidate) -> float:
    """Only half the penalty counts yet: a true but intricate relation starts weak, and must not lose to nothing."""
    return candidate.discounted((candidate.evidence + candidate.log_bayes_factor) / 2)


def _tried(problem: Problem, start: Candidate) -> Candidate:
    """A simple model often finds a warp that only the most general one can confirm."""
    models = dict.fromkeys([start.model, start.model._replace(kind="curved_context")])
    first = [refined(problem, start._replace(model=model), 1, wide=True) for model in models]
    return refined(problem, max(first, key=_early_score), 1, wide=True)


def _starts(problem: Problem) -> Iterator[Callable[[], list[Candidate]]]:
    yield lambda: [started(problem, LINEAR, problem.prior.mean())]
    yield partial(_by_dtw, problem, shared_path if problem.prior.open_ends else _path_at_one_gain)
    for kind, from_y, backwards in product(
        SEARCHED if problem.evidence_factor == 1 else SEARCHED_BRIEFLY, (False, True), (False, True)
    ):
        yield partial(_by_beam, problem, Model(kind, from_y), backwards)


def _by_beam(problem: Problem, model: Model, backwards: bool) -> list[Candidate]:
    source, target = (problem.y, problem.x) if model.from_y else (problem.x, problem.y)
    warp = beam_warp(problem.prior, getattr(source, model.kind), target.smooth, model.from_y, backwards)
    return [] if warp is None else [started(problem, model, warp)]


def _by_dtw(problem: Problem, path_of: Callable[[Array, Array], Array]) -> list[Candidate]:
    """If the two are one kind of sensor, DTW follows pauses and jumps that the beam's smooth warps cannot."""
    x, y = problem.x.channels, problem.y.channels
    if x.shape[1] != y.shape[1]:
        return []
    thinning = int(np.sqrt(len(x) * y.size / DTW_CELLS)) + 1
    warp = Warp.through(*(thinning * path_of(x[::thinning], y[::thinning]).T.astype(np.float64)))
    fine = started(problem, LINEAR, warp, DTW_SPACING)
    fine = fine._replace(spread=DTW_SPREAD, warp=fine.warp._replace(std=0 * fine.warp.std))
    return [started(problem, LINEAR, warp), fine]


def _path_at_one_gain(x: Array, y: Array) -> Array:
    """A pause changes a channel's mean and spread but not its range. The path then shows its true gain and level."""
    x, y = ((s - s.min(0)) / (np.ptp(s, axis=0) + TINY) for s in (x, y))
    for _ in range(DTW_ROUNDS):
        path = Sweep(x, y).path()
        x, y = ((s - s[k].mean(0)) / (s[k].std(0) + TINY) for s, k in zip((x, y), path.T))
    return path
