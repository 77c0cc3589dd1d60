"""Align, average, verify and search recordings of one thing made at different speeds.

Names load on first use, so that importing the package does not load Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from warpwise import datasets as datasets
    from warpwise import estimators as estimators
    from warpwise import signatures as signatures
    from warpwise.alignment.ctw import ctw as ctw
    from warpwise.alignment.dependence.aligner import align as align
    from warpwise.alignment.dmtw import dmtw as dmtw
    from warpwise.alignment.dtw import dtw as dtw
    from warpwise.alignment.dtw import dtw_distance as dtw_distance
    from warpwise.alignment.lsdtw import lsdtw as lsdtw
    from warpwise.alignment.lsmi import smi as smi
    from warpwise.alignment.paths import alignment_error as alignment_error
    from warpwise.alignment.result import Alignment as Alignment
    from warpwise.alignment.soft import SoftAlignment as SoftAlignment
    from warpwise.alignment.soft import soft_align as soft_align
    from warpwise.collection.pairwise import pairwise as pairwise
    from warpwise.collection.search import Neighbours as Neighbours
    from warpwise.collection.search import search as search
    from warpwise.collection.skeletons import joint_distances as joint_distances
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
    "Neighbours": "collection.search",
    "Recording": "files.recording",
    "Separation": "separation.result",
    "SoftAlignment": "alignment.soft",
    "WarpwiseError": "errors",
    "align": "alignment.dependence.aligner",
    "alignment_error": "alignment.paths",
    "ctw": "alignment.ctw",
    "cycles": "separation.cycles",
    "dmtw": "alignment.dmtw",
    "dtw": "alignment.dtw",
    "dtw_distance": "alignment.dtw",
    "joint_distances": "collection.skeletons",
    "lsdtw": "alignment.lsdtw",
    "pairwise": "collection.pairwise",
    "read": "files.recording",
    "read_collection": "files.collection",
    "search": "collection.search",
    "separate": "separation.centroid",
    "smi": "alignment.lsmi",
    "soft_align": "alignment.soft",
    "wide": "series",
}
__all__ = [*_HOMES, *_MODULES]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in (*_MODULES, "estimators"):  # which needs an extra, and so is left out of `import *`
        return import_module(f"warpwise.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'warpwise' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"warpwise.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
