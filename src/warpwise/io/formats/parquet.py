"""Parquet, by pyarrow."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet

from warpwise.core.clock import unix_unit
from warpwise.core.errors import WarpwiseError
from warpwise.io.files import require_room
from warpwise.io.table import Column, Contents, Opening, Table


def read(opening: Opening) -> Contents:
    with opening.file.open("rb") as stream:
        store = pyarrow.parquet.ParquetFile(stream)
        require_room(8 * store.metadata.num_rows * store.metadata.num_columns, opening.file)
        frame = store.read().to_pandas(integer_object_nulls=True)
    if not frame.index.name and frame.index.dtype.kind == "i" and len(frame) and unix_unit(frame.index.to_numpy()):
        frame.index.name = "timestamp"
    if frame.index.name or frame.index.dtype.kind != "i":  # Other unnamed whole numbers only count the rows.
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        _column(" ".join(name) if isinstance(name, tuple) else str(name), own, opening) for name, own in frame.items()
    ]
    stored = json.loads((store.schema_arrow.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    for column in columns:
        column.part = "label" if column.name in stored.get("labels", ()) else column.part
    return Contents([Table(columns, named=not all(c.name.isdigit() for c in columns))] * bool(frame.size))


def _column(name: str, values: pd.Series, opening: Opening) -> Column:
    if values.dtype.kind == "M":
        return Column(name, pd.DatetimeIndex(values))
    if values.dtype.kind == "m":
        return Column(
            name, values.dt.total_seconds().to_numpy(), "s", "clock" if values.is_monotonic_increasing else None
        )
    if values.dtype.kind in "iuf":
        return Column(name, values.to_numpy(float, na_value=np.nan) if values.hasnans else values.to_numpy())
    if any(isinstance(cell, np.ndarray | dict) for cell in values.head()):
        raise WarpwiseError(f"{opening.file}: column {name!r} has a list in each row. Give each number its own column.")
    cells = [cell if type(cell) is int else str(cell) for cell in values.astype(object).where(values.notna(), "")]
    return Column(name, np.array(cells, object), part="label" if values.dtype == "category" else None)
