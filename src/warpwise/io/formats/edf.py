"""EDF, EDF+ and BDF, by edfio: each signal has a rate of its own."""

from datetime import UTC

import edfio

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.headings import heading_of
from warpwise.io.streams import by_clock
from warpwise.io.table import Column, Contents, Events, Opening

BDF_MARK = b"\xffBIOSEMI"


def read(opening: Opening) -> Contents:
    file = opening.file
    require_room(2 * file.stat().st_size, file)
    with file.open("rb") as stream:
        reader = edfio.read_bdf if stream.read(len(BDF_MARK)) == BDF_MARK else edfio.read_edf
    store = reader(file, header_encoding="latin-1")
    if not store.is_continuous:
        raise WarpwiseError(f"{file} is EDF+D with breaks between its records, which is not read. Split it at them.")
    try:
        began = store.startdatetime.replace(tzinfo=UTC).timestamp()
    except ValueError:  # The date was taken out, to protect the patient.
        began = None
    channels = []
    for signal in store.signals:
        values, part = signal.data, "label" if heading_of(signal.label).event else "channel"
        column = Column(signal.label, values, signal.physical_dimension, part)  # type: ignore[arg-type]
        channels += [(column, steady(len(values), signal.sampling_frequency, began=began))] * bool(len(values))
    marks = store.annotations
    events = Events("annotation", [m.onset for m in marks], [m.text for m in marks], [m.duration or 0 for m in marks])
    return Contents(by_clock(channels), [events] if marks else [])
