"""Well logs in the Log ASCII Standard, by lasio. The first curve is the index: a depth, or a time."""

import io

import lasio

from warpwise.io.files import read_text
from warpwise.io.table import Column, Contents, Opening, Table


def read(opening: Opening) -> Contents:
    log = lasio.read(io.StringIO(read_text(opening.file)))
    columns = []
    for curve in log.curves:
        text = curve.data.dtype.kind not in "iuf"
        columns.append(Column(curve.mnemonic, curve.data.astype(object) if text else curve.data, curve.unit))
        columns[-1].coded = len(columns) > 1  # The header may state another code for missing values, or none.
        columns[-1].part = "label" if columns[-1].kind != "number" else "channel" if columns[1:] else "clock"
    table = Table(columns)
    return Contents([table] if len(table) else [])
