"""The one table of formats, and the choice among them by a file's ending or its first lines.

Each module reads one format and guesses nothing. One that needs a library is imported only when its file comes.
"""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from warpwise.core.errors import WarpwiseError
from warpwise.io.files import require_readable, suffix_of
from warpwise.io.formats import (
    actigraph,
    bids,
    campbell,
    deeplabcut,
    delsys,
    empatica,
    foreign,
    labchart,
    labview,
    motive,
    opensignals,
    opensim,
    plain,
    qualisys,
    rigol,
    slist,
    vicon,
    xsens,
)
from warpwise.io.sheet import Sheet
from warpwise.io.streams import only_the_part
from warpwise.io.table import Contents, Opening
from warpwise.io.text import Text


class Format(NamedTuple):
    name: str
    module: str
    suffixes: tuple[str, ...]
    finds_parts: bool = False  # whether its reader finds what follows a colon


TEXT = (".csv", ".tsv", ".txt", ".dat", ".trc", ".mot", ".sto", ".lvm", ".ts", ".slist")
EXPORTS = {
    "Vicon export": vicon,
    "OpenSim": opensim,
    "OpenSignals": opensignals,
    "Empatica E4": empatica,
    "Xsens": xsens,
    "ActiGraph": actigraph,
    "Delsys": delsys,
    "DeepLabCut": deeplabcut,
    "LabVIEW": labview,
    "Campbell TOA5": campbell,
    "OptiTrack Motive": motive,
    "Qualisys": qualisys,
    "LabChart": labchart,
    "Rigol": rigol,
    "SLIST": slist,
    "BIDS": bids,
}
WORKBOOK = Format("workbook", "workbook", (".xlsx", ".xlsm"), True)
WFDB = Format("WFDB", "physionet", (".hea",))
VIDEO = Format("video", "video", (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".m4a"), True)
BY_SUFFIX = {
    suffix: own
    for own in (
        WORKBOOK,
        WFDB,
        VIDEO,
        Format("NumPy", "npy", (".npy",), True),
        Format("MATLAB", "matlab", (".mat",), True),
        Format("HDF5", "hdf5", (".h5", ".hdf5", ".nwb", ".nc"), True),
        Format("C3D", "c3d", (".c3d",)),
        Format("EDF", "edf", (".edf", ".bdf")),
        Format("XDF", "xdf", (".xdf", ".xdfz")),
        Format("sound", "sound", (".wav", ".flac", ".ogg", ".mp3", ".aiff", ".aif")),
        Format("MIDI", "midi", (".mid", ".midi")),
        Format("Parquet", "parquet", (".parquet",)),
        Format("LAS", "las", (".las",)),
        Format("FIT", "fit", (".fit",)),
        Format("GPX", "gpx", (".gpx",)),
        Format("ULog", "ulog", (".ulg",)),
        Format("ROS", "ros", (".bag", ".mcap")),
        Format("miniSEED", "miniseed", (".mseed", ".miniseed", ".msd")),
    )
    for suffix in own.suffixes
}
# In a folder of trials, a video is seldom one of them.
READABLE = (*TEXT, *(suffix for suffix, own in BY_SUFFIX.items() if own is not VIDEO))
LIBRARIES = "c3d edfio fitdecode gpxpy h5py lasio mido pyarrow pymseed pyulog pyxdf rosbags soundfile wfdb"
EXTRAS = dict.fromkeys(LIBRARIES.split(), "formats") | {"av": "video"}
TEXTUAL = (".las", ".gpx")  # Like any text, they may be compressed.
LONGEST_TITLE = 8  # lines that someone may have put above an instrument's header
_OPENINGS = "|".join(export.OPENING for export in (campbell, labchart, motive, qualisys, rigol))
_MARKUP = re.compile(r"""\s*(?:(<[?!]?\w)|\{\s*["}]|\[\s*[\[{]|\[\s*-?\d[\d.]*\s*,)""")


def belongs_to_another(file: Path) -> bool:
    """A WFDB record's samples mean nothing without its header."""
    return file.suffix.lower() in (".dat", ".mat") and file.with_suffix(".hea").is_file()


def contents_of(opening: Opening) -> Contents:
    file = opening.file
    own = BY_SUFFIX.get(file.suffix.lower())
    if belongs_to_another(file) and not (own and opening.part):
        own, opening = WFDB, opening._replace(file=file.with_suffix(".hea"))
    if own is None:
        if suffix_of(file) in BY_SUFFIX and suffix_of(file) not in TEXTUAL:
            raise WarpwiseError(f"{file} is compressed, and only text is read so. Unpack it.")
        own = BY_SUFFIX.get(suffix_of(file))
    if own is None and suffix_of(file) not in TEXT:
        foreign.refuse(file)
    contents = _by_library(own, opening) if own else _of_sheet(Text.of(opening))
    return contents if own and own.finds_parts else only_the_part(contents, opening)


def _of_sheet(sheet: Sheet) -> Contents:
    opening = "\n".join(line for _, line in sheet.head(4))
    if markup := _MARKUP.match(opening):
        kind = "XML or HTML" if markup[1] else "JSON"
        raise WarpwiseError(f"{sheet.opening.file} is {kind}, which is not read as a recording. Save it as CSV.")
    titles = sheet.find(_OPENINGS, LONGEST_TITLE)
    headed = sheet.below(titles) if titles else sheet
    for name, export in EXPORTS.items():
        if export.recognises(headed):
            return export.read(headed)._replace(format=name)
    return plain.read(sheet)._replace(format="table")


def _by_library(own: Format, opening: Opening) -> Contents:
    require_readable(opening.file)
    with _failures_named(own, opening.file) as complaints:
        module = import_module(f"{__name__}.{own.module}")
        if own is not WORKBOOK:
            contents = module.read(opening)
            contents = contents._replace(format=contents.format or own.name)
            if not contents.streams and not contents.members:
                raise WarpwiseError(f"{opening.file} is empty: it holds no samples.")
            for column in (column for table in contents.streams for column in table.columns):
                column.place = lambda row: f"{opening.file}, row {row}"
            for table in contents.streams[:1]:
                table.notes += dict.fromkeys(str(w.message) for w in complaints if w.category is UserWarning)
            return contents
        sheet, name, others = module.sheet_of(opening)
    contents = _of_sheet(sheet)
    if others:
        contents.streams[0].notes.insert(0, f"read sheet {name!r}, the longest; choose another as FILE:SHEET")
    return contents._replace(format=f"{contents.format}, in a workbook", others=others)


@contextmanager
def _failures_named(own: Format, file: Path) -> Iterator[list[warnings.WarningMessage]]:
    """A damaged file can fail anywhere in a library, and libraries print what they mend."""
    for library in ("pyxdf", "lasio"):
        if not (logger := logging.getLogger(library)).handlers:
            logger.addHandler(logging.NullHandler())
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            yield complaints
    except (WarpwiseError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, ImportError) and (extra := EXTRAS.get((error.name or "").partition(".")[0])):
            raise WarpwiseError(
                f'Reading {file} needs {error.name}. In the project\'s folder, run: pip install ".[{extra}]"'
            ) from None
        raise WarpwiseError(f"{file} is not a readable {own.name} file ({str(error).strip()[:200]}).") from None
