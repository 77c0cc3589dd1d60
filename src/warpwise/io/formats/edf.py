"""EDF, EDF+ and BDF, by edfio: each signal has a rate of its own."""

from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.files import decoded, require_room
from warpwise.io.headings import heading_of
from warpwise.io.streams import by_clock, starting_at, table_of_marks
from warpwise.io.table import Column, Contents, Marks, Opening

BDF_MARK = b"\xffBIOSEMI"


def store_of(file: Path) -> Any:
    require_room(2 * file.stat().st_size, file)
    with file.open("rb") as stream:
        reader = edfio.read_bdf if stream.read(len(BDF_MARK)) == BDF_MARK else edfio.read_edf
    store = reader(file, header_encoding="latin-1")
    _recode_annotations(store)
    return store


def read(opening: Opening) -> Contents:
    store = store_of(file := opening.file)
    if store.reserved.endswith("+D") and not store.is_continuous:
        raise WarpwiseError(f"{file} is EDF+D with breaks between its records, which is not read. Split it at them.")
    channels = []
    for signal in store.signals:
        values, part = signal.data, "label" if heading_of(signal.label).event else "channel"
        column = Column(signal.label, values, signal.physical_dimension, part)  # type: ignore[arg-type]
        channels += [(column, steady(len(values), signal.sampling_frequency))] * bool(len(values))
    marks = store.annotations
    events = Marks("annotation", [m.onset for m in marks], [m.text for m in marks], [m.duration or 0 for m in marks])
    if marks and not channels:
        return Contents(starting_at([table_of_marks(events, None)], _start(store)))
    return Contents(starting_at(by_clock(channels), _start(store)), [events] if marks else [])


def _start(store: Any) -> datetime | time | None:
    """The date may have been taken out, to protect the patient, and the time may be malformed."""
    for field in ("startdatetime", "starttime"):
        with suppress(ValueError):
            return getattr(store, field)
    return None


def _recode_annotations(store: Any) -> None:
    """edfio insists on UTF-8, as the format does, and has no public way to the bytes."""
    for signal in store._annotation_signals:
        records = signal.digital.copy().view(np.uint8).reshape(store.num_data_records, -1)
        for k in np.flatnonzero((records > 127).any(1)):
            text = decoded(records[k].tobytes().rstrip(b"\0")).unicode_markup or ""
            fitting = text.encode() if len(text.encode()) < records.shape[1] else text.encode("ascii", "replace")
            records[k] = np.frombuffer(fitting.ljust(records.shape[1], b"\0"), np.uint8)
        signal._digital = records.ravel().view(signal.digital.dtype)
