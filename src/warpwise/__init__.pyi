from . import datasets as datasets
from . import estimators as estimators
from . import signatures as signatures
from .aligner.api import align as align
from .alignment.paths import alignment_error as alignment_error
from .alignment.result import Alignment as Alignment
from .collection.pairwise import pairwise as pairwise
from .collection.search import Neighbours as Neighbours
from .collection.search import search as search
from .collection.skeletons import joint_distances as joint_distances
from .comparison.api import compare as compare
from .comparison.result import Comparison as Comparison
from .core.errors import WarpwiseError as WarpwiseError
from .core.recording import Recording as Recording
from .core.series import wide as wide
from .core.timemap import TimeMap as TimeMap
from .elastic.dtw import dtw as dtw
from .elastic.dtw import dtw_distance as dtw_distance
from .elastic.soft import SoftAlignment as SoftAlignment
from .elastic.soft import soft_align as soft_align
from .io.collection import read_collection as read_collection
from .io.info import info as info
from .io.reader import read as read
from .published.ctw import ctw as ctw
from .published.dmtw import dmtw as dmtw
from .published.lsdtw import lsdtw as lsdtw
from .published.lsmi import smi as smi
from .separation.api import separate as separate
from .separation.cycles import cycles as cycles
from .separation.result import Separation as Separation
from .synchronise.api import sync as sync
from .synchronise.result import Synchronisation as Synchronisation

__version__: str
__all__: list[str]
