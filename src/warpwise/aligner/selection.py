"""Choosing among the explanations of a pair by their evidence, the cheapest and sharpest first.

1. Two steady clocks have two unknowns, so when they fit they win by far.
2. The same channels leave almost nothing to learn.
3. Otherwise the relation is learned along with the warp.

A later one is tried only if the earlier ones leave room for it.
"""

from functools import cached_property

from warpwise.aligner import learned
from warpwise.aligner.followed import along
from warpwise.aligner.problem import problem_of
from warpwise.aligner.request import Map, Request
from warpwise.aligner.same import SameChannels, learned_near, same_channels
from warpwise.aligner.steady import Clocks, straightened
from warpwise.aligner.verdict import Finding, Verdict
from warpwise.aligner.views import View, views
from warpwise.core.gaps import Observed

FEWEST = 12  # Samples. With fewer, nothing can be held out, and no answer is reliable.
# A warp can pass off a position as its own velocity, a quarter of a cycle away. So a learned relation is searched for
# too, unless the same channels have this many times its evidence near their own warp,
CLEARLY_SAME = 2.5
CLOSE = 0.8  # and this correlation, where unlike sensors on one rhythm can be brought to 0.7,
PLAINLY_SAME = 100  # and these nats.
# Their evidence is not held out, and counts slopes beside values. On smooth warps that makes it up to this much larger
# than a learned relation's that fits as well, and that one can also undo a turned sensor.
FLATTERED = 1.5


class Selection:
    def __init__(self, x: Observed, y: Observed, request: Request, run: Map, takes: bool = False) -> None:
        """With `takes`, the channels are known to be of one kind."""
        self.x, self.y, self.request, self.run, self.takes = x, y, request, run, takes

    @cached_property
    def _views(self) -> tuple[View, View]:
        return next(views(self.x, self.y))

    def verdict(self) -> Verdict:
        if min(len(self.x.values), len(self.y.values)) < FEWEST:
            return self._guess(Finding("none found"))
        if (prior := self.request.steady) is None:
            found = self._warped()
            return self._guess(found) if isinstance(found, Finding) else found

        clocks = Clocks(self.x, self.y, self._views, prior, self.request, self.run)
        if clocks.verdict and clocks.decisive:
            return clocks.verdict
        found = self._warped()
        if isinstance(found, Finding):
            return clocks.verdict or self._guess(found)
        if clocks.verdict and (found.finding.caveat or clocks.rivals(found)):
            return clocks.verdict
        if found.finding.caveat in ("cycle", "loose"):
            if guess := clocks.guess_beside(found):
                return guess
            if self.request.stated and not len(prior.anchors):
                return self._guess(Finding("cycle", evidence=found.finding.evidence))
        return straightened(*self._views, prior, found, self.run)

    def _warped(self) -> Verdict | Finding:
        """The better of the same channels and a learned relation, or what evidence there was for neither."""
        same = same_channels(self.x, self.y, self.request, self.run)
        if same and not self.takes and self._beyond_question(same):
            return same.verdict
        if self.takes and self.request.warping_priors:
            return (same.verdict if same.beats_chance else same.verdict.as_guess()) if same else Finding("none found")
        solution = learned.best_solution(self.x, self.y, self.request, self.run)
        if same and same.beats_chance and same.evidence >= solution.merit * (1 if same.look_alike else FLATTERED):
            return same.verdict
        found = learned.verdict_of(solution, self.request, self.run)
        if same is None:
            return found
        if same.beats_chance:
            return same.verdict if isinstance(found, Finding) or found.finding.caveat == "weak" else found
        # On a simple shape a learned relation can stand in for part of the warp, so series that look alike keep theirs.
        if solution.merit < learned.OVERWHELMING and not (self.request.stated and isinstance(found, Finding)):
            return same.verdict.as_guess()
        return found

    def _beyond_question(self, same: SameChannels) -> bool:
        if not same.beats_chance or same.evidence < PLAINLY_SAME or max(same.verdict.finding.correlations) < CLOSE:
            return False
        return same.evidence >= CLEARLY_SAME * learned_near(*self._views, same.verdict, self.run)

    def _guess(self, finding: Finding) -> Verdict:
        """What the clocks say, if they give the date or time of day. Otherwise an even stretch through any anchors."""
        prior, stated = self.request.priors[0], self.request.stated
        loosest = self.request.open or self.request.steady
        if stated and loosest and not len(prior.anchors):
            return along(loosest, stated, 0.0, finding).anywhere("clocks only")
        rate = prior.likely_rates(self.request.rate or prior.stretch, 1)[0]
        problem = problem_of(View(self.x.values, "x"), View(self.y.values, "y"), prior, rate)
        return Verdict(problem.prior, problem.steps, problem.prior.mean(), finding)
