"""A writer's template: enrolling, verifying, and taking in later signatures."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_choice
from warpwise.core.types import Array, File
from warpwise.signatures import storage
from warpwise.signatures.dynamic import LOOSEST, Dynamic, nearest_others
from warpwise.signatures.guards import IDENTICAL, is_fragment, is_replay, outline_distance
from warpwise.signatures.method import Comparison, Method
from warpwise.signatures.rates import threshold_for
from warpwise.signatures.signature import OPTIONAL, Signature, SignatureLike, as_signature
from warpwise.signatures.sts import Sts
from warpwise.signatures.trace import RATE, Trace, is_scribble, trace_of
from warpwise.signatures.verdict import Details, Drawing, Verdict

METHODS: dict[str, type[Method]] = {"default": Dynamic, "sts": Sts}
ADVISED, MOST = 5, 24  # references
STRANGE = 0.65  # Other people's signatures lie further off than this, and a writer's own variants nearer.
ODD = 1.9  # A reference this many times further from the others than they are from each other is odd.
SHORT = 10  # A reference this many times shorter than the median is refused.
SLOW = 1.3  # Times the usual duration. Beyond it, a rejection says how long the signature took.
FEATURES = {"default": 10, "sts": 3}  # before the optional channels


class Template:
    """What is kept of a writer. Make one with `enroll` or `load`; no method changes it.

    Attributes
    ----------
    references : list of Signature
    method : {"default", "sts"}
    channels : tuple of str
        The optional channels that every reference has, and so every questioned signature needs.
    odd : list of int
        The references that do not resemble the rest. One as far off as a stranger's is kept but not used, since it
        would let that stranger in. It comes into use if a later signature resembles it.
    threshold : float or None
        One that was set for this template.
    """

    def __init__(
        self,
        references: list[Signature],
        method: str,
        threshold: float | None,
        shape: Array | None = None,
        nu: float = 0,
    ) -> None:
        self.references, self.method, self.threshold = references, method, threshold
        self.channels = _shared_channels(references)
        traces = [trace_of(reference, self.channels) for reference in references]
        self._nearest = nearest = nearest_others(traces)
        self.odd = [k for k, own in enumerate(nearest) if own > ODD * np.median(np.delete(nearest, k))]
        self._aside = [k for k in self.odd if nearest[k] > STRANGE]
        self._enrolled, self._traces = traces, [trace for k, trace in enumerate(traces) if k not in self._aside]
        self._habit = METHODS[method](self._traces, shape, nu)

    @cached_property
    def neutral(self) -> Drawing:
        """The neutral shape, as a trace."""
        pairs = list(zip(self._traces, self._habit.timings))
        position = np.mean([sample_at(trace.position, timing) for trace, timing in pairs], axis=0)
        return Drawing(
            position, np.mean([sample_at(1.0 * trace.down, timing) for trace, timing in pairs], axis=0) > 0.5
        )

    @property
    def drawings(self) -> list[Drawing]:
        """The references, at the neutral shape's place and size."""
        return [Drawing(trace.position, trace.down) for trace in self._traces]

    @property
    def notes(self) -> list[str]:
        """What whoever enrolled should know."""
        notes = [
            f"{_called(self.references, k)} does not resemble the rest{', and is set aside' * (k in self._aside)}."
            for k in self.odd
        ]
        if np.median(self._nearest) > LOOSEST:
            notes.append(
                "The references differ so much that the writer will often be rejected. Are they all one person's?"
            )
        if len(self.references) < ADVISED:
            notes.append(f"Five references are advised: with {len(self.references)}, more verdicts will be wrong.")
        if unused := [c for c in OPTIONAL if c not in self.channels and any(c in r.channels for r in self.references)]:
            notes.append(f"Only some references have {' and '.join(unused)}, so it is not used.")
        return notes

    def verify(
        self, signature: SignatureLike, *, strictness: str | None = None, threshold: float | None = None
    ) -> Verdict:
        """Accept or reject a signature.

        Parameters
        ----------
        signature : Signature, mapping or array_like
        strictness : {"strict", "default", "loose"}, optional
        threshold : float, optional
            In place of a strictness. With neither, the template's own threshold counts, or else the default.

        Returns
        -------
        Verdict

        Raises
        ------
        WarpwiseError
            If the signature has NaN, or lacks a channel that the template has.
        """
        limit, signature = self.limit(strictness, threshold), as_signature(signature)
        if is_scribble(signature):
            return Verdict(np.inf, np.inf, np.inf, limit, "it is a dot or a flick, too little to be a signature")
        trace = self._trace_of(signature)
        found = self._habit.compare(trace)
        score, never = found.shape + found.timing, None
        close = score <= max(limit, self._habit.THRESHOLDS["loose"])  # Anything further is no copy of a used reference.
        if close and any(is_replay(trace, own) for own in self._enrolled):
            never = "it is a copy of an enrolled signature"
        elif is_fragment(found.times, self._habit.timings):
            never = "it lacks part of the signature"
        reason = never or _reason(found, score <= limit, self._habit.timings)
        departure = np.interp(np.arange(len(trace.down)), found.times, found.departure)
        timings = found.times / RATE, self._habit.timings / RATE
        details = Details(self.neutral, Drawing(trace.position, trace.down), departure, *timings)
        return Verdict(np.inf if never else score, found.shape, found.timing, limit, reason, details)

    def limit(self, strictness: str | None = None, threshold: float | None = None) -> float:
        """The threshold that `verify` would use."""
        named = self._habit.THRESHOLDS
        if threshold is not None and strictness is not None:
            raise WarpwiseError("Give a strictness or a threshold, not both.")
        if threshold is not None:
            return _as_threshold(threshold)
        if strictness is None and self.threshold is not None:
            return self.threshold
        return named[as_choice(strictness or "default", "strictness", list(named))]

    def with_threshold(self, threshold: float | None) -> Template:
        """Give the template a threshold of its own.

        Parameters
        ----------
        threshold : float or None
            None takes it away.

        Returns
        -------
        Template
        """
        threshold = None if threshold is None else _as_threshold(threshold)
        return Template(self.references, self.method, threshold, self._habit.shape, self._habit.nu)

    def calibrated(self, forgeries: Iterable[SignatureLike], *, false_accept: float) -> Template:
        """Set the threshold from forgeries of this writer.

        Parameters
        ----------
        forgeries : iterable of signatures
        false_accept : float
            The share of such forgeries that may pass.

        Returns
        -------
        Template

        Raises
        ------
        WarpwiseError
            If there are too few forgeries for so small a share.
        """
        return self.with_threshold(
            threshold_for([self.verify(forgery).score for forgery in _as_signatures(forgeries)], false_accept)
        )

    def updated(self, signatures: Iterable[SignatureLike]) -> Template:
        """Take in later genuine signatures. Past 24 references, the oldest drop out.

        Parameters
        ----------
        signatures : iterable of signatures
            You vouch for them: they are not verified, since a signature that has drifted would fail.

        Returns
        -------
        Template

        Raises
        ------
        WarpwiseError
            If one lacks a channel that the template has, or could not be enrolled.
        """
        later = _as_signatures(signatures)
        for signature in later:
            self._require_channels(signature)
        return enroll([*self.references, *later][-MOST:], method=self.method, threshold=self.threshold)

    def save(self, file: File) -> None:
        """Write the template, whole or not at all, and readable by its owner alone.

        Parameters
        ----------
        file : path

        Raises
        ------
        WarpwiseError
            If the file cannot be written.
        """
        storage.write(
            Path(file), storage.Stored(self.references, self.method, self.threshold, self._habit.shape, self._habit.nu)
        )

    def _require_channels(self, signature: Signature) -> None:
        if missing := [channel for channel in self.channels if channel not in signature.channels]:
            raise WarpwiseError(
                f"{signature.name or 'The signature'} has no {' or '.join(missing)}, which the template was enrolled "
                "with. Sign on the same kind of device, or enrol again from this one."
            )

    def _trace_of(self, signature: Signature) -> Trace:
        self._require_channels(signature)
        return trace_of(signature, self.channels)

    def __repr__(self) -> str:
        return f"<Template of {len(self.references)} references, method {self.method!r}>"


def enroll(signatures: Iterable[SignatureLike], *, method: str = "default", threshold: float | None = None) -> Template:
    """Make a writer's template.

    Parameters
    ----------
    signatures : iterable of Signature, mapping or array_like
        From 2 to 24 genuine ones. Five are advised.
    method : {"default", "sts"}
        "sts" is the paper's.
    threshold : float, optional
        The largest score to accept, in place of the default.

    Returns
    -------
    Template
        Read its `notes`.

    Raises
    ------
    WarpwiseError
        If there are too few or too many, two are identical, or one is a dot or a fragment.

    References
    ----------
    Marteau (2019), On the separation of shape and temporal patterns in time series, equations 11 to 13.

    Examples
    --------
    >>> from warpwise.datasets import signatures
    >>> genuine, forged = signatures()
    >>> template = enroll(genuine[:5])
    >>> template.verify(genuine[5]).accepted, template.verify(forged[0]).accepted
    (True, False)
    """
    references, method = _as_signatures(signatures), as_choice(method, "method", list(METHODS))
    if not 2 <= len(references) <= MOST:
        raise WarpwiseError(f"Enrolment takes from 2 to {MOST} signatures, not {len(references)}. Five are advised.")
    for k, reference in enumerate(references):
        if is_scribble(reference):
            raise WarpwiseError(
                f"{_called(references, k)} is a dot or a flick, too little to be a signature. Leave it out."
            )
    traces = [trace_of(reference, ()) for reference in references]
    lengths = [len(trace.down) for trace in traces]
    if min(lengths) < np.median(lengths) / SHORT:
        raise WarpwiseError(
            f"{_called(references, int(np.argmin(lengths)))} is a tenth as long as the rest. Leave it out."
        )
    for a, b in combinations(range(len(traces)), 2):
        if outline_distance(traces[a], traces[b]) < IDENTICAL:
            raise WarpwiseError(
                f"{_called(references, a)} and {_called(references, b)} are identical, so they say nothing of how the "
                "writer varies. Each reference must be signed afresh."
            )
    return Template(references, method, None if threshold is None else _as_threshold(threshold))


def load(file: File) -> Template:
    """Open a template that `Template.save` or ``warpwise enroll`` wrote.

    Parameters
    ----------
    file : path

    Returns
    -------
    Template

    Raises
    ------
    WarpwiseError
        If the file is missing, damaged, or of a later format.
    """
    stored = storage.read(Path(file))
    try:
        if any(map(is_scribble, stored.references)) or stored.shape.shape[1] != _width(stored):
            raise ValueError("its parts do not fit together")
        return Template(*stored)
    except (ValueError, KeyError) as error:
        raise storage.damaged(Path(file), error) from None


def _as_signatures(signatures: object) -> list[Signature]:
    if isinstance(signatures, str) or hasattr(signatures, "keys") or not isinstance(signatures, Iterable):
        raise WarpwiseError(f"Give a list of signatures, not a {type(signatures).__name__}.")
    return [as_signature(signature) for signature in signatures]


def _width(stored: storage.Stored) -> int:
    return FEATURES[stored.method] + len(_shared_channels(stored.references))


def _shared_channels(references: list[Signature]) -> tuple[str, ...]:
    return tuple(channel for channel in OPTIONAL if all(channel in reference.channels for reference in references))


def _called(references: list[Signature], k: int) -> str:
    return references[k].name or f"Reference {k}"


def _as_threshold(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not np.isfinite(float(value)):
        raise WarpwiseError(f"A threshold must be a finite number, not {value!r}.")
    return float(value)


def _reason(found: Comparison, accepted: bool, timings: Array) -> str:
    if accepted:
        return "it is within the writer's habit"
    ratio = found.times[-1] / timings[:, -1].mean()
    slow = f", and it took {ratio:.1f} times as long" * bool(ratio > SLOW and found.times[-1] > timings[:, -1].max())
    return f"its {'shape' if found.shape > found.timing else 'timing'} departs from the writer's habit{slow}"
