"""A writer's references, each traced once and compared once with every other."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.signatures.features import Mismatch, features, mismatch
from warpwise.signatures.guards import is_identical
from warpwise.signatures.signature import OPTIONAL, Signature
from warpwise.signatures.trace import RATE, Trace, is_scribble, seconds_of, trace_of

STRANGE = 0.65  # Other people's signatures lie further off than this, and a writer's own variants nearer.
ODD = 1.9  # A reference this many times further from the others than they are from each other is odd.
SHORT = 10  # A reference this many times shorter than the median is refused.
MOST_SAMPLES = 1500  # of a usual reference's trace. Longer signatures are traced at a lower rate.


class Used(NamedTuple):
    """The references that a verdict rests on."""

    traces: list[Trace]
    features: list[Array]
    mismatches: Array  # (parts of a Mismatch, references, others)


class References:
    def __init__(self, signatures: list[Signature]) -> None:
        self.signatures = signatures
        for k, signature in enumerate(signatures):
            if is_scribble(signature):
                raise WarpwiseError(
                    f"{self.called(k)} is a dot or a flick, too little to be a signature. Leave it out."
                )
        self.channels = tuple(
            channel
            for channel in OPTIONAL
            if all(own.has(channel) for own in signatures) and any(channel in own.channels for own in signatures)
        )
        self.rate = min(RATE, MOST_SAMPLES / float(np.median([seconds_of(own) for own in signatures])))
        self.traces = [self.trace_of(signature) for signature in signatures]

    def called(self, k: int) -> str:
        return self.signatures[k].name or f"Reference {k}"

    def require_channels(self, signature: Signature) -> None:
        if missing := [channel for channel in self.channels if not signature.has(channel)]:
            raise WarpwiseError(
                f"{signature.name or 'The signature'} has no {' or '.join(missing)}, which the template was enrolled "
                "with. Sign on the same kind of device, or enrol again from this one."
            )

    def trace_of(self, signature: Signature) -> Trace:
        self.require_channels(signature)
        return trace_of(signature, self.channels, self.rate)

    def require_fresh(self, first_new: int = 0) -> None:
        """Those before `first_new` have passed already."""
        lengths = [len(trace.down) for trace in self.traces]
        if min(lengths) < np.median(lengths) / SHORT:
            raise WarpwiseError(f"{self.called(int(np.argmin(lengths)))} is a tenth as long as the rest. Leave it out.")
        for a, b in combinations(range(len(self.traces)), 2):
            if b >= first_new and is_identical(self.traces[a], self.traces[b]):
                first, second = self.called(a), self.called(b)
                what = (
                    f"{first} would give two identical references"
                    if first == second
                    else f"{first} and {second} are identical"
                )
                raise WarpwiseError(f"{what}. Each must be signed afresh, to show how the writer varies.")

    @cached_property
    def _features(self) -> list[Array]:
        return [features(trace) for trace in self.traces]

    @cached_property
    def _mismatches(self) -> Array:
        found = np.full((len(Mismatch._fields), len(self.traces), len(self.traces)), np.inf)
        for a, b in combinations(range(len(self.traces)), 2):
            found[:, a, b] = found[:, b, a] = mismatch(self._features[a], self._features[b])
        return found

    @property
    def spread(self) -> float:
        """The usual distance from a reference to the one most like it."""
        return float(np.median(self._mismatches[0].min(1)))

    @cached_property
    def aside(self) -> list[int]:
        """Those as far from the majority as a stranger's, even if they resemble each other."""
        _, groups = connected_components(self._mismatches[0] <= max(STRANGE, ODD * self.spread))
        sizes = np.bincount(groups)
        return np.flatnonzero(groups != sizes.argmax()).tolist() if 2 * sizes.max() > len(groups) else []

    @cached_property
    def odd(self) -> list[int]:
        nearest = self._mismatches[0].min(1)
        return [k for k, own in enumerate(nearest) if own > ODD * np.median(np.delete(nearest, k)) or k in self.aside]

    @cached_property
    def used(self) -> Used:
        kept = [k for k in range(len(self.traces)) if k not in self.aside]
        others = self._mismatches[:, kept][:, :, kept][:, ~np.eye(len(kept), dtype=bool)]
        others = others.reshape(-1, len(kept), len(kept) - 1)
        return Used([self.traces[k] for k in kept], [self._features[k] for k in kept], others)
