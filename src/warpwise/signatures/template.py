"""A writer's template: enrolling, verifying, and taking in later signatures."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from warpwise.core.arrays import sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_choice
from warpwise.core.types import Array, File
from warpwise.signatures import storage
from warpwise.signatures.dynamic import LOOSEST, Dynamic
from warpwise.signatures.guards import is_fragment, is_replay
from warpwise.signatures.method import Comparison, Method
from warpwise.signatures.rates import threshold_for
from warpwise.signatures.references import References
from warpwise.signatures.signature import OPTIONAL, Signature, SignatureLike, as_signature
from warpwise.signatures.sts import Sts
from warpwise.signatures.trace import is_scribble
from warpwise.signatures.verdict import Details, Drawing, Verdict

METHODS: dict[str, type[Method]] = {"default": Dynamic, "sts": Sts}
ADVISED, MOST = 5, 24  # references
CARRIED = "Its threshold was set for an earlier release's scores, and is now a little stricter. Calibrate it again."
SITTINGS_APART = timedelta(hours=6)
ONE_SITTING = (
    "Going by their dates, the references are from one sitting. A signature changes from day to day, so adding "
    "about three from another day prevents many false rejections"
)
SLOW = 1.3  # Times the usual duration. Beyond it, a rejection says how long the signature took.


class Template:
    """What is kept of a writer. Make one with `enroll` or `load`; no method changes it.

    Attributes
    ----------
    references : list of Signature
    method : {"default", "sts"}
    channels : tuple of str
        The optional channels that every reference has, and so every questioned signature needs.
    odd : list of int
        The references that do not resemble the rest.
    aside : list of int
        Those of them that are as far from the majority as a stranger's. They are kept but not used, since they would
        let that stranger in.
    threshold : float or None
        One that was set for this template.
    """

    def __init__(self, references: References, method: str, threshold: float | None, carried: bool = False) -> None:
        self.references, self.channels, self.odd = references.signatures, references.channels, references.odd
        self.aside = references.aside
        self.method, self.threshold, self._carried = method, threshold, carried
        self._enrolled, self._traces = references, references.used.traces
        self._habit = METHODS[method](references.used)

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
    def sittings(self) -> int:
        """On how many occasions the references were signed, going by their `signed`. Two are advised."""
        times = sorted(own.signed for k, own in enumerate(self.references) if k not in self.aside)
        return 1 + sum(later - earlier > SITTINGS_APART for earlier, later in pairwise(times))

    @property
    def notes(self) -> list[str]:
        """What whoever enrolled should know."""
        enrolled = self._enrolled
        notes = [
            f"{enrolled.called(k)} does not resemble the rest{', and is set aside' * (k in self.aside)}."
            for k in self.odd
        ]
        if enrolled.spread > LOOSEST:
            notes.append(
                "The references differ so much that the writer will often be rejected. Are they all one person's?"
            )
        if len(self.references) < ADVISED:
            notes.append(f"Five references are advised: with {len(self.references)}, more verdicts will be wrong.")
        if unused := [c for c in OPTIONAL if c not in self.channels and any(c in r.channels for r in self.references)]:
            notes.append(f"Only some references have {' and '.join(unused)}, which verdicts then ignore.")
        if self._carried:
            notes.append(CARRIED)
        return notes

    def verify(
        self, signature: SignatureLike, *, strictness: str | None = None, threshold: float | None = None
    ) -> Verdict:
        """Accept or reject a signature.

        Parameters
        ----------
        signature : Signature, mapping or array_like
        strictness : {"strict", "default", "loose"}, optional
            "strict" is never looser than the template's own threshold.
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
        trace = self._enrolled.trace_of(signature)
        found = self._habit.compare(trace)
        score, never = found.shape + found.timing, None
        close = score <= max(limit, self._habit.THRESHOLDS["loose"])  # Anything further is no copy of a used reference.
        if close and any(is_replay(trace, own) for own in self._enrolled.traces):
            never = "it is a copy of an enrolled signature"
        elif is_fragment(found.times, self._habit.timings):
            never = "it lacks part of the signature"
        reason = never or _reason(found, score <= limit, self._habit.timings)
        departure = np.interp(np.arange(len(trace.down)), found.times, found.departure)
        timings = found.times / self._enrolled.rate, self._habit.timings / self._enrolled.rate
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
        chosen = as_choice(strictness or "default", "strictness", list(named))
        if chosen == "strict" and self.threshold is not None:
            return min(named[chosen], self.threshold)
        return named[chosen]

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
        other = copy.copy(self)
        other.threshold, other._carried = None if threshold is None else _as_threshold(threshold), False
        return other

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

    def updated(self, signatures: Iterable[SignatureLike], *, insist: bool = False) -> Template:
        """Take in later genuine signatures.

        Parameters
        ----------
        signatures : iterable of signatures
        insist : bool
            Take them even if this template would reject them, as it may when a signature has drifted. Do so only if
            you know who signed, since a stranger's signature would let that stranger in.

        Returns
        -------
        Template

        Raises
        ------
        WarpwiseError
            If one would be rejected, lacks a channel that the template has or could not be enrolled, or if there would
            be over 24 references.
        """
        later = _as_signatures(signatures)
        if (count := len(self.references) + len(later)) > MOST:
            raise WarpwiseError(
                f"That would make {count} references, and a template holds {MOST}. First take {count - MOST} out, "
                "with `without`."
            )
        for signature in later:
            self._enrolled.require_channels(signature)
        references = References([*self.references, *later])
        references.require_fresh(len(self.references))
        for k, signature in enumerate(later, len(self.references)) if insist is not True else ():
            if not (verdict := self.verify(signature)):
                raise WarpwiseError(
                    f"{references.called(k)} would be rejected: {verdict.reason}. Nothing was added. If you know that "
                    "the writer signed it, add it with `insist=True`."
                )
        return Template(references, self.method, self.threshold, self._carried)

    def without(self, references: Iterable[int | str] | int | str) -> Template:
        """Take references out. A recording of one can then no longer be told from a fresh signature.

        Parameters
        ----------
        references : int or str, or several
            Their numbers from 0, or their names.

        Returns
        -------
        Template

        Raises
        ------
        WarpwiseError
            If one is not there, a name fits several, or fewer than two would be left.
        """
        listed = [references] if isinstance(references, str) or not isinstance(references, Iterable) else references
        dropped = {self._number_of(reference) for reference in listed}
        kept = [own for k, own in enumerate(self.references) if k not in dropped]
        if len(kept) < 2:
            raise WarpwiseError(f"That would leave {len(kept)} reference(s), and a template needs 2. Enrol afresh.")
        return Template(References(kept), self.method, self.threshold, self._carried)

    def _number_of(self, reference: object) -> int:
        names = [Path(own.name).name for own in self.references]
        if isinstance(reference, str):
            fitting = [k for k, name in enumerate(names) if name and name == Path(reference).name]
        else:
            fitting = [k for k in range(len(names)) if k == reference and not isinstance(reference, bool)]
        if len(fitting) != 1:
            listed = ", ".join(f"{k} ({name})" if name else str(k) for k, name in enumerate(names))
            what = "fits several references, so give its number" if fitting else "is none of the references"
            raise WarpwiseError(f"{reference!r} {what}: {listed}.")
        return fitting[0]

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
        storage.write(Path(file), storage.Stored(self.references, self.method, self.threshold, self._carried))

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
    enrolled = References(references)
    enrolled.require_fresh()
    return Template(enrolled, method, None if threshold is None else _as_threshold(threshold))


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
        threshold, carried = stored.threshold, stored.carried
        if threshold is not None and (margin := METHODS[stored.method].CARRIED_MARGINS.get(stored.version)):
            threshold, carried = threshold - margin, True
        return Template(References(stored.references), stored.method, threshold, carried)
    except (ValueError, KeyError) as error:
        raise storage.damaged(Path(file), error) from None


def _as_signatures(signatures: object) -> list[Signature]:
    if isinstance(signatures, str) or hasattr(signatures, "keys") or not isinstance(signatures, Iterable):
        raise WarpwiseError(f"Give a list of signatures, not a {type(signatures).__name__}.")
    return [as_signature(signature) for signature in signatures]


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
