"""Neurodata Without Borders: each TimeSeries of an HDF5 file is a stream, scaled to its unit."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import stated, steady
from warpwise.io.files import require_room
from warpwise.io.formats.arrays import text_of
from warpwise.io.streams import starting_at
from warpwise.io.table import Column, Opening, Table


def streams_of(store: Any, opening: Opening) -> list[Table]:
    """None if the file is not of this kind. Only the stream that is asked for is read."""
    paths: list[str] = []
    store.visititems(lambda path, item: paths.append(path) if _is_series(item) else None)
    leaves = [path.rpartition("/")[2] for path in paths]
    names = {path: leaf if leaves.count(leaf) == 1 else path for path, leaf in zip(paths, leaves)}
    wanted = {path: opening.part for path in paths if opening.part in (path, names[path])} or names
    tables = [_table(store[path], str(name), opening) for path, name in wanted.items()]
    start = store.get("timestamps_reference_time", store.get("session_start_time")) if tables else None
    return starting_at(tables, None if start is None else datetime.fromisoformat(text_of(start[()])))


def _is_series(item: Any) -> bool:
    """Pictures and the shapes of spikes have more dimensions."""
    if not hasattr(item, "keys") or not hasattr(data := item.get("data"), "shape") or "conversion" not in data.attrs:
        return False
    timed = "starting_time" in item or "timestamps" in item
    return timed and data.dtype.kind in "biuf" and data.ndim in (1, 2) and len(data) > 1


def _table(series: Any, name: str, opening: Opening) -> Table:
    data = series["data"]
    require_room(8 * data.size, opening.file)
    scale = float(data.attrs["conversion"]) * np.asarray(series.get("channel_conversion", 1.0), float)
    values = np.reshape(data, (len(data), -1)) * scale + float(data.attrs.get("offset", 0))
    leaf, unit = name.rpartition("/")[2], text_of(data.attrs.get("unit", "")).replace("n.a.", "").replace("n/a", "")
    columns = [Column(f"{leaf} {k}" if data.ndim > 1 else leaf, own, unit, "channel") for k, own in enumerate(values.T)]
    if "starting_time" in series:
        start = series["starting_time"]
        return Table(columns, steady(len(data), float(start.attrs["rate"]), float(start[()])), name)
    times = np.asarray(series["timestamps"], float)
    if len(times) != len(data) or (np.diff(times[timed := np.isfinite(times)]) < 0).any():
        raise WarpwiseError(f"{opening.file}: the NWB timestamps of {name} step back, or do not fit its samples.")
    notes = [f"left out {np.sum(~timed):,} sample(s) of {name} with no time"] * (not timed.all())
    return Table([replace(own, cells=own.cells[timed]) for own in columns], stated(times[timed]), name, notes=notes)
