"""Files that are not read, each named for what it is."""

import mimetypes
from pathlib import Path

from warpwise.core.errors import WarpwiseError
from warpwise.io.files import require_readable, suffix_of

# What each is, and what to do with it.
BY_SUFFIX = {
    ".xls .xlsb .ods .numbers": ("a workbook in another format than xlsx", "Save it as .xlsx or CSV"),
    ".zip .7z .rar .tar .tgz": ("an archive", "Unpack it"),
    ".npz": ("an archive of NumPy arrays", "Save one of them as .npy"),
    ".pkl .pickle": ("a pickle, which could run code", "Save its values as Parquet or CSV"),
    ".rds .rdata .sav .dta .sas7bdat": ("a statistics program's own file", "Export it as CSV"),
    ".pdf .doc .docx .odt .ppt .pptx": ("a document", "Copy its table into a spreadsheet"),
    ".tdms": ("LabVIEW's TDMS", "Export it as .lvm or CSV"),
    ".acq": ("AcqKnowledge's own file", "Export it as .mat or text"),
    ".adicht": ("LabChart's own file", "Export it as .mat or text"),
    ".gt3x .agd .cwa": ("an activity monitor's own file", "Export it as CSV"),
    ".qtm .tak": ("a motion capture program's own file", "Export it as C3D"),
    ".db3": ("a ROS 2 bag in SQLite", "Convert it to MCAP with ros2 bag convert"),
    ".tcx .kml .kmz": ("a track in another format than GPX", "Export it as FIT or GPX"),
    ".wmv .flv .mxf": ("a video in a container that is not read", "Convert it to MP4"),
    ".aac .wma": ("sound in a compression that is not read", "Save it as WAV, FLAC or M4A"),
}
BY_MEDIUM = {"video": BY_SUFFIX[".wmv .flv .mxf"], "image": ("a picture", "Give the numbers that it shows")}


def refuse(file: Path) -> None:
    """Do so if its ending shows what it is, before any time is spent on its bytes."""
    suffix = suffix_of(file)
    medium = mimetypes.MimeTypes().types_map[True].get(suffix, "").partition("/")[0]
    known = next((own for suffixes, own in BY_SUFFIX.items() if suffix in suffixes.split()), BY_MEDIUM.get(medium))
    if known:
        require_readable(file)
        raise WarpwiseError(f"{file} is {known[0]}, and is not read as a recording. {known[1]}.")
