"""`align` itself: check the request, search, weigh the evidence, and answer."""

import numbers
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from warpwise.alignment.dependence.answer import alignment_of, averaged
from warpwise.alignment.dependence.choice import Map, finalists, fits_a_cycle_away, leaders
from warpwise.alignment.dependence.problem import Problem, View, likely_rates, problem_of, views
from warpwise.alignment.dependence.refine import Candidate
from warpwise.alignment.dependence.warp import Frame
from warpwise.alignment.result import Alignment
from warpwise.errors import WarpwiseError
from warpwise.parallel import Runner, as_workers, serial_blas
from warpwise.progress import progress
from warpwise.series import Array, SeriesLike, as_numbers, as_pair, require_variation

LONGEST = 100_000  # samples of either series
FEWEST = 12  # With fewer, nothing can be held out, and no answer is reliable.
# Evidence, in nats:
HINT = 2.0  # Below this after the search, refining is not worth its time.
ENOUGH = 4.5  # to be reliable, beyond 1.5 times what shuffled series reach
BEYOND_DOUBT = 40.0  # No shuffled series is needed.


def align(
    x: SeriesLike,
    y: SeriesLike,
    *,
    open_ends: bool = False,
    anchors: Any = None,
    rigid: bool = False,
    rate: float | None = None,
    workers: int | None = None,
) -> Alignment:
    """Align two recordings from any two sensors, in any units, and say how sure each time is.

    Args:
        open_ends: Either may start late or stop early. Times outside the shared stretch are NaN.
        anchors: Pairs of (index in x, index in y) that are known to match.
        rigid: Allow only an offset and a steady drift. The ends are then open.
        rate: With open ends, about how many samples of y there are for each of x, if that is known.
        workers: The number of threads, which does not change the result.

    Check `reliable` on the result. If no relation was found, the times are only the uniform stretch.

    >>> from warpwise.datasets import non_gaussian
    >>> pair = non_gaussian(0.6)
    >>> found = align(pair.x, pair.y)
    >>> found.reliable, found.relation, bool(abs(found.x_index - pair.x_index).mean() < 1)
    (True, 'y is a linear function of x', True)
    """
    x, y = as_pair(x, y)
    for series, name in ((x, "x"), (y, "y")):
        require_alignable(series, name)
    if rate is not None and not (isinstance(rate, numbers.Real) and 1 / LONGEST < float(rate) < LONGEST):
        raise WarpwiseError(f"rate must be a positive number of samples of y for each of x, not {rate!r}.")
    open_ends = bool(open_ends or rigid)
    frame = Frame(len(x), len(y), _as_anchors(anchors, len(x), len(y), open_ends, rigid), open_ends, bool(rigid))
    threads = min(as_workers(workers), 8, max(1, LONGEST // max(len(x), len(y))))  # Each holds a lattice of its own.

    with serial_blas(), Runner(threads) as runner, progress("Aligning", 1) as advance:
        left = 1.0

        def run(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            nonlocal left
            items, results = list(items), []
            share, left = left / 2, left / 2  # How many stages there will be is not known in advance.
            for result in runner.map(work, zip(items)):
                results.append(result)
                advance(share / len(items))
            return results

        return _answer(x, y, frame, rate, run)


def require_alignable(series: Array, name: str) -> None:
    if len(series) > LONGEST:
        raise WarpwiseError(
            f"{name} has {len(series):,} samples, and align takes at most {LONGEST:,}. Downsample it, align it in "
            "parts, or use dtw."
        )
    require_variation(series, name)


def _answer(x: Array, y: Array, frame: Frame, rate: float | None, run: Map) -> Alignment:
    chosen: dict[str, Any] = {"open_ends": frame.open_ends, "rigid": frame.rigid}
    if min(len(x), len(y)) < FEWEST:
        return _unknown(x, y, frame, rate, chosen)
    results: list[tuple[Problem, list[Candidate]]] = []
    for a, b in views(x, y):
        problems = [problem_of(a, b, frame, likely) for likely in likely_rates(a, b, frame, rate)]
        results.append(_solved(problems, run))
        if results[-1][1][0].evidence > 4 * ENOUGH * problems[0].doubt:
            break
    problem, found = max(results, key=lambda result: result[1][0].merit / result[0].doubt)
    best, chance, needed = found[0], None, ENOUGH * problem.doubt
    if needed < best.evidence < BEYOND_DOUBT:
        chance = max(0, *(_solved([problem.shuffled(seed)], run)[1][0].evidence for seed in (0, 1)))
    chosen |= {"evidence": float(best.evidence), "chance": chance}
    if best.evidence <= needed + 1.5 * (chance or 0):
        return _unknown(x, y, frame, rate, chosen)
    warp = averaged(problem, found)
    if fits_a_cycle_away(problem, best):
        warp = warp._replace(std=np.hypot(warp.std, problem.frame.prior().std.max()))
    # A relation can be real and yet fix no time.
    reliable = bool(np.percentile(warp.std, 35) < problem.scale)
    if not reliable and best.evidence < BEYOND_DOUBT:
        return _unknown(x, y, frame, rate, chosen)
    chosen |= {"correlations": sorted(best.correlations.tolist(), reverse=True)}
    if not frame.rigid:
        chosen |= {"knot_spacing": best.spacing * float(problem.steps[0])}
    relation, strength = best.model.described(*problem.names), float(best.correlations.max())
    if best.model.instant and best.lag:
        chosen["delay"] = delay = -2 * best.lag * float(problem.steps[1])
        relation += f", with y {abs(delay):.1f} samples {'behind' if delay > 0 else 'ahead'}"
    return alignment_of(x, y, problem, warp, parameters=chosen, reliable=reliable, relation=relation, strength=strength)


def _unknown(x: Array, y: Array, frame: Frame, rate: float | None, chosen: dict[str, Any]) -> Alignment:
    """The prior: an even stretch through any anchors, with a wide spread."""
    a, b = View(x, "x"), View(y, "y")
    problem = problem_of(a, b, frame, likely_rates(a, b, frame, rate or (len(y) - 1) / (len(x) - 1))[0])
    prior = problem.frame.prior()
    return alignment_of(x, y, problem, prior, parameters=chosen, reliable=False, relation="none found", strength=0.0)


def _solved(problems: list[Problem], run: Map) -> tuple[Problem, list[Candidate]]:
    problem, leading = max(((p, leaders(p, run)) for p in problems), key=lambda pair: pair[1][0].evidence)
    return problem, finalists(problem, leading, run) if leading[0].raw_evidence > HINT else leading


def _as_anchors(anchors: Any, n: int, m: int, open_ends: bool, rigid: bool) -> Array:
    points = as_numbers([] if anchors is None else anchors, "anchors")
    if not points.size:
        return np.empty((0, 2))
    if points.ndim != 2 or points.shape[1] != 2:
        raise WarpwiseError("anchors must be a list of (index in x, index in y) pairs, such as [(250, 200)].")
    points = np.unique(points, axis=0)
    for k, (i, j) in enumerate(points):
        if not (0 <= i <= n - 1 and 0 <= j <= m - 1):
            raise WarpwiseError(f"The anchor ({i:g}, {j:g}) lies outside the series, which end at ({n - 1}, {m - 1}).")
        if k and not (points[k] > points[k - 1]).all():
            a, b = points[k - 1]
            raise WarpwiseError(f"The anchors ({a:g}, {b:g}) and ({i:g}, {j:g}) do not both move forwards. Drop one.")
    corners = (points == 0).all(1) | (points == (n - 1, m - 1)).all(1)
    edges = points[((points == 0) | (points == (n - 1, m - 1))).any(1) & ~corners]
    if len(edges) and not open_ends:
        i, j = edges[0]
        raise WarpwiseError(
            f"The anchor ({i:g}, {j:g}) says that the series do not start and end together. Open the ends."
        )
    if rigid and len(points) > 2:
        centred = points - points.mean(0)
        if (miss := np.abs(centred @ np.linalg.svd(centred, full_matrices=False)[2][1]).max()) > 2:
            raise WarpwiseError(
                f"The anchors lie up to {miss:.0f} samples off a straight line. Mend one, or drop rigid."
            )
    return points if open_ends else points[~corners]
