"""Align, average, verify and search recordings of one thing made at different speeds.

Names load on first use, so that importing the package does not load Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from warpwise import datasets as datasets
    from warpwise import signatures as signatures
    from warpwise.alignment.ctw import ctw as ctw
    from warpwise.alignment.dependence.aligner import align as align
    from warpwise.alignment.dtw import dtw as dtw
    from warpwise.alignment.dtw import dtw_distance as dtw_distance
    from warpwise.alignment.lsdtw import lsdtw as lsdtw
    from warpwise.alignment.lsmi import smi as smi
    from warpwise.alignment.paths import alignment_error as alignment_error
    from warpwise.alignment.result import Alignment as Alignment
    from warpwise.alignment.soft import SoftAlignment as SoftAlignment
    from warpwise.alignment.soft import soft_align as soft_align
    from warpwise.errors import WarpwiseError as WarpwiseError
    from warpwise.files.collection import read_collection as read_collection
    from warpwise.files.recording import Recording as Recording
    from warpwise.files.recording import read as read
    from warpwise.separation.centroid import separate as separate
    from warpwise.separation.cycles import cycles as cycles
    from warpwise.separation.result import Separation as Separation
    from warpwise.series import wide as wide

_MODULES = ["datasets", "signatures"]
_HOMES = {
    "Alignment": "alignment.result",
    "Recording": "files.recording",
    "Separation": "separation.result",
    "SoftAlignment": "alignment.soft",
    "WarpwiseError": "errors",
    "align": "alignment.dependence.aligner",
    "alignment_error": "alignment.paths",
    "ctw": "alignment.ctw",
    "cycles": "separation.cycles",
    "dtw": "alignment.dtw",
    "dtw_distance": "alignment.dtw",
    "lsdtw": "alignment.lsdtw",
    "read": "files.recording",
    "read_collection": "files.collection",
    "separate": "separation.centroid",
    "smi": "alignment.lsmi",
    "soft_align": "alignment.soft",
    "wide": "series",
}
__all__ = [*_HOMES, *_MODULES]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"warpwise.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'warpwise' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"warpwise.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
