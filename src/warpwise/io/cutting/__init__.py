"""Cutting a recording's file to some of its rows, in its own format where that can be written."""

from importlib import import_module
from pathlib import Path

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.names import with_unit
from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.core.writing import Writer
from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.export import table_writer
from warpwise.io.files import signature_of
from warpwise.io.source import TableSource

# Each module's `cut` gives None for a file that it cannot cut.
CUTTERS = {
    "table": "text",
    "NumPy": "npy",
    "Parquet": "parquet",
    "sound": "sound",
    "EDF": "edf",
    "video": "video",
    "compressed sound": "video",
}


def file_of(recording: Recording) -> Path | None:
    return recording.source.origin.file if isinstance(recording.source, TableSource) else None


def file_seconds(recording: Recording, times: Array) -> Array:
    """From its `times`, which differ if the user gave another rate than its file states."""
    assert isinstance(recording.source, TableSource)
    stated = recording.source.roles.table.clock
    if not (stated and stated.step) or stated is recording.source.roles.clock:
        return times
    return stated.earliest + (times - recording.start) * stated.duration / recording.duration


def cutting_of(recording: Recording, rows: range | Array, start: float, stop: float) -> Cutting:
    """`rows` count as the file has them, and the times are among the recording's `times`."""
    if not isinstance(source := recording.source, TableSource):
        return Cutting(_table(recording, rows), suffix=".csv")
    origin = source.origin
    if signature_of(origin.file) != origin.signature:
        raise WarpwiseError(f"{source.name} has changed or gone since it was read. Read it again.")
    start, stop = file_seconds(recording, np.array([start, stop]))
    if module := CUTTERS.get(origin.format):
        kept = Kept(origin.file, rows, len(recording), start, stop)
        if cutting := import_module(f"{__name__}.{module}").cut(kept, source.roles.table):
            return cutting
    if origin.file.suffix.lower() == ".xlsx":
        return Cutting(_table(recording, rows), ("only its table is kept, as values",))
    what = "such a file" if module else f"its format ({origin.format})"
    return Cutting(_table(recording, rows), (f"became a table, since {what} cannot be written",), suffix=".csv")


def _table(recording: Recording, rows: range | Array) -> Writer:
    if isinstance(recording, Events):  # Its columns are sorted by time.
        rows = np.argsort(np.arange(len(recording))[recording.order])[rows]
    return table_writer({with_unit(own.name, own.unit): own.given[rows] for own in recording.as_columns()})
