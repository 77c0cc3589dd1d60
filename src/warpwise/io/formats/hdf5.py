"""HDF5, by h5py: every dataset of numbers, with the unit and the rate that its attributes give."""

import h5py
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.formats.arrays import Stored, contents_of_arrays, rate_among
from warpwise.io.table import Contents, Opening


def read(opening: Opening) -> Contents:
    arrays: dict[str, Stored] = {}

    def visit(name: str, item: h5py.HLObject) -> None:
        if "pandas_type" in item.attrs:
            raise WarpwiseError(
                f"{opening.file} is in pandas' own layout, which is not read. Save it as Parquet or CSV."
            )
        if not isinstance(item, h5py.Dataset) or item.external or not item.shape:
            return
        rate = rate_among(item.attrs) or rate_among(item.parent.attrs) or rate_among(_scalars(item.parent))
        if item.dtype.names:
            numeric = [field for field in item.dtype.names if item.dtype[field].kind in "biuf"]
            arrays.update({f"{name}/{field}": Stored(item[field], rate=rate) for field in numeric})
        elif item.dtype.kind in "biufc":
            unit = item.attrs.get("units", item.attrs.get("unit", ""))
            arrays[name] = Stored(item, unit.decode("latin-1") if isinstance(unit, bytes) else str(unit), rate)

    with h5py.File(opening.file, "r") as store:
        store.visititems(visit)
        return contents_of_arrays(opening._replace(part=opening.part and opening.part.strip("/")), arrays, "/")


def _scalars(group: h5py.Group) -> dict[str, object]:
    """Only names that might give a rate are opened, since a group may hold thousands."""
    names = ("fs", "rate", "sampling_rate", "sample_rate")
    found = {name: group[name] for name in names if isinstance(group.get(name, getlink=True), h5py.HardLink)}
    return {name: np.asarray(item) for name, item in found.items() if getattr(item, "size", 0) == 1}
