"""Verify pen and finger signatures from their shape and timing."""

from warpwise.signatures.evaluation import Evaluation, evaluate
from warpwise.signatures.formats import read
from warpwise.signatures.rates import equal_error_rate, threshold_for
from warpwise.signatures.signature import Signature
from warpwise.signatures.storage import locked
from warpwise.signatures.template import Template, enroll, load
from warpwise.signatures.verdict import Verdict

__all__ = [
    "Evaluation",
    "Signature",
    "Template",
    "Verdict",
    "enroll",
    "equal_error_rate",
    "evaluate",
    "load",
    "locked",
    "read",
    "threshold_for",
]
