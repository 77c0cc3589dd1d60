"""Seismograms in the SLIST text format: a line for each trace, and then its samples, several to a line."""

import re

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.dates import unix_time
from warpwise.io.formats.traces import Trace, streams_of_traces
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

_HEADER = re.compile(r"TIMESERIES (\S+), (\d+) samples, (\S+) sps, (\S+), SLIST, \w+(?:, ?(\S*))?")


def recognises(sheet: Sheet) -> bool:
    return bool(_HEADER.match(sheet.line(0)))


def read(sheet: Sheet) -> Contents:
    return Contents(streams_of_traces([_trace(section) for section in sheet.sections("TIMESERIES ")]))


def _trace(section: Sheet) -> Trace:
    if not (header := _HEADER.match(section.line(0))) or (began := unix_time(header[4])) is None:
        raise WarpwiseError(f"{section.place(0)} should give an SLIST trace's name, length, rate and start.")
    try:
        samples = np.array(" ".join(map(section.line, range(1, len(section)))).split(), float)
    except ValueError as error:
        raise WarpwiseError(f"{section.place(0)}: a sample of this trace is no number ({error}).") from None
    if len(samples) != int(header[2]) or not len(samples):
        raise WarpwiseError(f"{section.place(0)} states {header[2]} samples, but {len(samples)} follow.")
    return Trace(header[1].split("_")[:4], began, section.number(0, header[3], "the rate"), samples, header[5] or "")
