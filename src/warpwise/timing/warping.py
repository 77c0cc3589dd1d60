"""The search for a warp between two recordings: what it is found on, at which lengths, and with which edits undone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from warpwise.core.gaps import Observed, observed
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.features import pitch, sound
from warpwise.features.prepared import Prepared
from warpwise.timing.judge.warps import with_edits_paid
from warpwise.timing.warps import pieces
from warpwise.timing.warps.edits import shared_passages
from warpwise.timing.warps.explain import JudgedWarp, Kinship, best_warp
from warpwise.timing.warps.problem import SHORTEST
from warpwise.timing.warps.proposal import Timing
from warpwise.timing.warps.renditions import closest_rendition
from warpwise.timing.warps.request import Map, Request
from warpwise.timing.warps.splice import Splice


@dataclass(frozen=True)
class Warping:
    """Its warps count the recordings' own samples, and its request the series'."""

    x: Prepared
    y: Prepared
    steps: Array  # samples of the recordings for each of the series
    request: Request
    kinship: Kinship
    runner: Runner
    run: Map
    splice: Splice | None = None  # of the whole series, if these are only their shared passages

    @classmethod
    def of(
        cls, recordings: tuple[Recording, Recording], prepared: list[Prepared], request: Request, run: Map
    ) -> "Warping":
        """On the channels, or of a sound on its spectral frames. A score beside a sound gets such frames too."""
        runner, sounds = prepared[0].runner, [recording for recording in recordings if sound.is_sound(recording)]
        framed = [sound.is_sound(own) or (bool(sounds) and pitch.is_score(own)) for own in recordings]
        x, y = (
            Prepared(*sound.frames_of(recording, sounds, runner), runner) if is_framed else channels
            for recording, channels, is_framed in zip(recordings, prepared, framed)
        )
        named = all(recording.named for recording in recordings) and recordings[0].names == recordings[1].names
        kinship = Kinship.TAKES if all(framed) or all(map(pitch.is_score, recordings)) else Kinship(named)
        if x.values.shape[1] == y.values.shape[1] and all(framed) == any(framed):
            x, y = closest_rendition(x, y, sound.semitones(sounds) if any(framed) else None)
        steps = (np.array([recording.length for recording in recordings]) - 1.0) / [len(x) - 1, len(y) - 1]
        return cls(x, y, steps, request.on(len(x), len(y)), kinship, runner, run)

    @property
    def last(self) -> Array:
        return self.steps * [len(self.x) - 1, len(self.y) - 1]

    @property
    def _in_pieces(self) -> bool:
        return max(len(self.x), len(self.y)) > pieces.COARSEST

    @cached_property
    def warp(self) -> JudgedWarp:
        whole: list[Observed] = [] if self._in_pieces else [observed(s.values, s.missing) for s in (self.x, self.y)]
        x, y = whole or pieces.coarsest(self.x, self.y)
        counts = np.array([len(x.values), len(y.values)])
        edits = len(self.splice.boxes) - 1 if self.splice else 0
        found = best_warp(x, y, self.request.on(*counts), self.run, self.kinship)
        found = found._replace(judgement=with_edits_paid(found.judgement, edits))
        timing = _stretched(found.proposal.timing, self.last / (counts - 1))
        return found._replace(proposal=found.proposal._replace(timing=timing))

    def timing(self) -> Timing:
        """The warp's, as finely as the series show it."""
        proposal = self.warp.proposal
        if not (self._in_pieces and self.warp.judgement.reliable):
            return proposal.timing
        coarse = _stretched(proposal.timing, 1 / self.steps)
        fine = pieces.refined_in_pieces(self.x, self.y, coarse, proposal.same_channels, self.runner)
        return _stretched(fine, self.steps)

    def with_edits(self) -> "Warping":
        """The search on the shared passages, if there are several and they are reliable. Else this one."""
        whole = self.warp
        if not whole.worth_giving:
            return self
        boxes = np.rint(shared_passages(whole.proposal, self.request.open is not None) / self.steps).astype(np.int64)
        splice = Splice(boxes[(boxes[:, 1] - boxes[:, 0]).min(1) >= SHORTEST])
        if len(splice.boxes) < 2 or (anchors := splice.within(self.request.priors[-1].anchors)) is None:
            return self
        x, y = splice.of(self.x, 0), splice.of(self.y, 1)
        kinship = Kinship.TAKES if whole.proposal.same_channels else self.kinship
        edited = replace(
            self, x=x, y=y, request=self.request.between(len(x), len(y), anchors), kinship=kinship, splice=splice
        )
        return edited if edited.warp.judgement.reliable else self


def _stretched(timing: Timing, steps: Array) -> Timing:
    """For series that have so many samples for each of those that it counts."""
    return timing._replace(steps=timing.steps * steps)
