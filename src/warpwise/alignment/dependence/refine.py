"""Improving one candidate: its warp, how freely the warp bends, and any delay between the sensors."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation

from warpwise.alignment.dependence.models import Model
from warpwise.alignment.dependence.posterior import Lattice, posterior
from warpwise.alignment.dependence.problem import Problem
from warpwise.alignment.dependence.relation import Relation, fit_relation
from warpwise.alignment.dependence.warp import USUAL_SLOPE, Warp, offset_at_start
from warpwise.series import Array

REACH = 7  # cells that one segment may cross


class Candidate(NamedTuple):
    model: Model
    warp: Warp
    spacing: float  # between knots
    spread: float  # of the change in slope at a knot
    raw_evidence: float = -np.inf  # nats against the series being unrelated
    correlations: Array = np.zeros(1)
    lag: float = 0.0  # the offset at which the relation holds, beyond the warp's
    lag_std: float = 0.0

    @property
    def evidence(self) -> float:
        """After the charge for a flexible model."""
        return self.model.charged(self.raw_evidence)

    @property
    def trust(self) -> float:
        """The share of the evidence that counts when candidates are compared.

        On repeating signals, a flexible relation gains a little on every cycle from a warp that wiggles or slips.
        That gain is one accident repeated, yet it would outweigh any prior.
        """
        return float(max(np.exp(-self.warp.roughness() / 20), 0.6 if self.model.kind == "plain" else 0))

    @property
    def merit(self) -> float:
        return min(self.evidence, self.trust * self.evidence)


def started(problem: Problem, model: Model, warp: Warp, spacing: float | None = None) -> Candidate:
    spacing = spacing or float(min(max(problem.length / 32, 4), 5 * problem.scale))
    spread = USUAL_SLOPE * np.sqrt(min(6 * spacing / problem.length, 0.5))
    warp = problem.frame.bent(warp)
    return Candidate(model, warp._replace(std=np.full(len(warp.s), problem.detail / 10)), spacing, spread)


def refined(problem: Problem, candidate: Candidate, rounds: int = 2, wide: bool = False) -> Candidate:
    """Alternate a fit of the relation with a posterior over warps. A wide lattice is coarse, and can mend more."""
    for _ in range(rounds):
        relation = _relation(problem, candidate)
        found = posterior(problem.frame, relation, candidate.warp, _lattice(problem, candidate, wide), candidate.lag)
        candidate = candidate._replace(
            warp=found.warp, spread=found.spread, raw_evidence=found.evidence, correlations=relation.correlations
        )
    return candidate


def polished(problem: Problem, candidate: Candidate) -> Candidate:
    if problem.frame.open_ends:
        # Nothing shows how much of the offset a relation that looks back and ahead has absorbed.
        candidate = refined(problem, candidate._replace(lag_std=0 if candidate.model.instant else problem.scale / 6))
    elif candidate.model.instant:  # Most such relations have no delay at all, so one must prove itself.
        plain, lagged = refined(problem, candidate), _without_lag(problem, candidate)
        candidate = lagged if lagged.evidence > plain.evidence + 3 and abs(lagged.lag) > lagged.lag_std else plain
    else:
        candidate = _without_lag(problem, _without_lag(problem, candidate))
    return candidate if problem.frame.rigid else _widened(problem, _best_spacing(problem, candidate))


def _relation(problem: Problem, candidate: Candidate) -> Relation:
    kinds = ("plain", candidate.model.kind) if candidate.model.from_y else (candidate.model.kind, "plain")
    warp, span = candidate.warp._replace(d=candidate.warp.d + candidate.lag), problem.frame.span(candidate.warp)
    return fit_relation(getattr(problem.x, kinds[0]), getattr(problem.y, kinds[1]), warp, span, problem.scale)


def _lattice(problem: Problem, candidate: Candidate, wide: bool = False) -> Lattice:
    spacing, std = candidate.spacing, candidate.warp.std
    least = USUAL_SLOPE * np.sqrt(min(2 * spacing / problem.length, 0.5))
    spreads = tuple(np.unique(np.clip(candidate.spread * np.array([1 / 1.6, 1, 1.6]), least, USUAL_SLOPE)))
    if problem.frame.rigid:
        return Lattice(np.inf, problem.scale / 8 if wide else max(float(std.min()) / 2, 0.01), 20, 20, spreads[:1])
    if wide:
        return Lattice(spacing, min(problem.detail / 4, problem.scale / 6, spacing / 10), 30, REACH, spreads)
    step = float(min(max(np.median(std), 0.05), 1.2 * spreads[0] * spacing))
    return Lattice(spacing, step, int(np.clip(8 + 4 * std.max() / step, 12, 50)), REACH, spreads)


def _without_lag(problem: Problem, candidate: Candidate) -> Candidate:
    """Tell a delay between the sensors from the warp. Only the ends can: a delay shifts both of them alike.

    So the warp is let go at the corners, and the offset at which both of its ends come to rest is the delay.
    """
    warp, scale, last = candidate.warp, problem.scale, candidate.warp.s[-1]
    s = np.linspace(min(3 * scale, last / 8), min(16 * scale, last / 2), 12)  # Nearer an end, the corner holds it.
    inner = warp.s[(warp.s > s[0]) & (warp.s < last - s[0])]
    knots = np.r_[0, inner, last]
    ends = [
        offset_at_start(
            s, warp.at(times) - problem.frame.base(times), np.hypot(warp.std_at(times), scale / 5), last / 4
        )
        for times in (s, last - s)
    ]
    freed = Warp(knots, np.r_[ends[0], warp.at(inner), ends[1]], warp.std_at(knots))
    lattice = _lattice(problem, candidate, wide=True)
    lattice = lattice._replace(spreads=lattice.spreads[:1])
    # The data counts for more here, or the stiffer prior would pull a weakly held warp off it.
    relation = _relation(problem, candidate)
    relation = relation._replace(weight=2.5 * relation.weight)
    freed = posterior(problem.frame, relation, freed, lattice, candidate.lag, scale / 5).warp

    lags = np.linspace(-6, 6, 241) * scale
    misses = (lags[:, None] - candidate.lag - freed.d[[0, -1]]) / np.hypot(freed.std[[0, -1]], scale / 8)
    chances = np.prod((1 + misses**2 / 4) ** -2.5, axis=1) / (1 + (lags / scale / 2) ** 2)
    lag = float(np.average(lags, weights=chances))
    std = float(np.sqrt(np.average((lags - lag) ** 2, weights=chances)))
    moved = problem.frame.bent(Warp(freed.s, freed.d + candidate.lag - lag, warp.std_at(freed.s)))
    return refined(problem, candidate._replace(warp=moved, lag=lag, lag_std=std))


def _widened(problem: Problem, candidate: Candidate) -> Candidate:
    """Where the data says little, as in a long rest, the doubt outgrows a fine lattice, and coarser ones take over."""
    lattice, relation, warp = _lattice(problem, candidate), None, candidate.warp
    while (band := lattice.cells * lattice.step) < problem.length / 2 and (cramped := warp.std > band / 8).any():
        relation = relation or _relation(problem, candidate)
        spacing = max(lattice.spacing, 30 * lattice.step)
        spread = min(candidate.spread * np.sqrt(spacing / candidate.spacing), USUAL_SLOPE)
        lattice = Lattice(spacing, 3 * lattice.step, 50, REACH, (spread,))
        coarse = posterior(problem.frame, relation, warp, lattice, candidate.lag).warp
        std = coarse.std_at(warp.s)
        share = np.clip(std / warp.std.clip(lattice.step / 2) - 1, 0, 1) * binary_dilation(cramped, iterations=8)
        warp = Warp(warp.s, warp.d + share * (coarse.at(warp.s) - warp.d), warp.std + share * (std - warp.std))
    return candidate._replace(warp=warp)


def _best_spacing(problem: Problem, start: Candidate) -> Candidate:
    best, finest = start, 2 if start.model.instant else problem.scale
    for factor in (0.5, 2.0):
        while finest <= best.spacing * factor <= problem.length / 8:
            trial = refined(problem, best._replace(spacing=best.spacing * factor, spread=best.spread * factor**0.5))
            if trial.evidence <= best.evidence:
                break
            best = trial
        if best is not start:
            break
    return best
