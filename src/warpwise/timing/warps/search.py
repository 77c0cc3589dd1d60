"""From many starts and a few models to the best-supported warps."""

from collections.abc import Iterable
from functools import partial
from itertools import product

from warpwise.timing.judge.verdict import BEYOND_DOUBT
from warpwise.timing.warps.averaging import CONTEXT_SLACK
from warpwise.timing.warps.beam import beam_warp
from warpwise.timing.warps.candidate import Candidate, ranked, started
from warpwise.timing.warps.delay import with_delay
from warpwise.timing.warps.models import KINDS, LINEAR, MODELS, Model
from warpwise.timing.warps.priors import SharedEnds
from warpwise.timing.warps.problem import Problem
from warpwise.timing.warps.refine import refined, widened
from warpwise.timing.warps.request import Map

SEARCHED_BRIEFLY = ("plain", "curved_context")  # A derived view needs a strong relation, and these find one.
LEADERS = 3  # warps that are tried under every model, and models that are polished
CLOSE = 0.95  # correlation
DISTINCT = 1 / 8  # time scales between two warps, for both to be worth keeping

DELAY_EVIDENCE = 3  # Nats. Most instant relations have no delay at all, so one must prove itself.


def leaders_near(problem: Problem, run: Map, starts: Iterable[Candidate]) -> list[Candidate]:
    """The best few distinct warps that some starts lead to, the best first."""
    return _leading(problem, run(partial(_tried, problem), starts))


def linear_leaders(problem: Problem, run: Map, starts: Iterable[Candidate] = ()) -> list[Candidate]:
    """The same, with the even stretch and the two beams that find a linear relation as further starts."""
    found = run(partial(_tried, problem), [*starts, started(problem, LINEAR, problem.prior.mean())])
    return _leading(problem, found + _by_beams(problem, run, [LINEAR]))


def leaders(problem: Problem, run: Map, linear: list[Candidate]) -> list[Candidate]:
    """The linear leaders, and what the beams of every other model find if those leave room."""
    if any(leaves_no_room(candidate) for candidate in linear):
        return linear
    kinds = KINDS if problem.evidence_factor == 1 else SEARCHED_BRIEFLY
    models = [Model(kind, from_y) for kind, from_y in product(kinds, (False, True))]
    return _leading(problem, linear + _by_beams(problem, run, [model for model in models if model != LINEAR]))


def _leading(problem: Problem, found: list[Candidate]) -> list[Candidate]:
    best, *rest = sorted(found, key=_early_score, reverse=True)
    reverse = [c for c in rest if c.model.from_y != best.model.from_y and c.log_bayes_factor > 0][:1]
    kept = [best]
    for candidate in reverse + [c for c in rest if c.log_bayes_factor > best.log_bayes_factor / 2]:
        if len(kept) < LEADERS and all(candidate.warp.apart(other.warp) > problem.scale * DISTINCT for other in kept):
            kept.append(candidate)
    return kept


def finalists(problem: Problem, leading: list[Candidate], run: Map) -> list[Candidate]:
    """Every model tried on each leading warp, and the best of them polished, the best first."""
    if leaves_no_room(leading[0]):
        return [_polished(problem, refined(problem, leading[0]))]
    tried = ranked(run(partial(refined, problem), [c._replace(model=m) for c, m in product(leading, MODELS)]))
    best_of_each = {candidate.model: candidate for candidate in reversed(tried)}
    return ranked(run(partial(_polished, problem), ranked(best_of_each.values())[:LEADERS]))


def _polished(problem: Problem, candidate: Candidate) -> Candidate:
    """Only shared ends can tell a delay between the sensors from the warp."""
    prior, instant = problem.prior, candidate.model.instant
    if not isinstance(prior, SharedEnds):
        candidate = refined(problem, candidate._replace(lag_std=0 if instant else problem.scale * CONTEXT_SLACK))
    elif not instant:
        candidate = with_delay(problem, with_delay(problem, candidate))
    elif prior.insisted:
        plain, lagged = refined(problem, candidate), with_delay(problem, candidate)
        proved = lagged.evidence > plain.evidence + DELAY_EVIDENCE and abs(lagged.lag) > lagged.lag_std
        candidate = lagged if proved else plain
    else:
        candidate = refined(problem, candidate)
    return widened(problem, candidate)


def _early_score(candidate: Candidate) -> float:
    """Only half the penalty counts yet: a true but intricate relation starts weak, and must not lose to nothing."""
    return candidate.discounted((candidate.evidence + candidate.log_bayes_factor) / 2)


def _tried(problem: Problem, start: Candidate) -> Candidate:
    """A simple model often finds a warp that only the most general one can confirm."""
    models = dict.fromkeys([start.model, start.model._replace(kind="curved_context")])
    first = [refined(problem, start._replace(model=model), 1, wide=True) for model in models]
    return refined(problem, max(first, key=_early_score), 1, wide=True)


def leaves_no_room(candidate: Candidate) -> bool:
    """Whether it relates two directions so closely, and so simply, that no other search could gain."""
    return candidate.model == LINEAR and candidate.score > BEYOND_DOUBT and (candidate.correlations > CLOSE).sum() >= 2


def _by_beams(problem: Problem, run: Map, models: list[Model]) -> list[Candidate]:
    """Each model grows one from the start, and one from the end."""
    found = run(lambda beam: _by_beam(problem, *beam), product(models, (False, True)))
    return [candidate for candidate in found if candidate]


def _by_beam(problem: Problem, model: Model, backwards: bool) -> Candidate | None:
    source, target = (problem.y, problem.x) if model.from_y else (problem.x, problem.y)
    warp = beam_warp(problem.prior, getattr(source, model.kind), target.smooth, model.from_y, backwards)
    return None if warp is None else _tried(problem, started(problem, model, warp))
