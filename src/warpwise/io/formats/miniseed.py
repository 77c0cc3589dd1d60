"""Seismograms in miniSEED 2 and 3, by pymseed. Their values are the digitiser's counts."""

import numpy as np
import pymseed

from warpwise.io.files import require_room
from warpwise.io.formats.traces import Trace, streams_of_traces
from warpwise.io.table import Contents, Opening

UNPACKED = 8  # times the file's size


def read(opening: Opening) -> Contents:
    require_room(UNPACKED * opening.file.stat().st_size, opening.file)
    sources = pymseed.MS3TraceList.from_file(str(opening.file), unpack_data=True)
    traces = [
        Trace(
            list(pymseed.sourceid2nslc(source.sourceid)),
            own.starttime / 1e9,
            own.samprate,
            np.array(own.np_datasamples),
        )
        for source in sources
        for own in source
        if own.samprate > 0 and own.numsamples and own.sampletype != "t"  # A station's log is text.
    ]
    return Contents(streams_of_traces(traces))
