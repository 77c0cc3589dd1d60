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
        holders = item, item.parent, item.file
        rate = next(
            filter(None, [*(rate_among(own.attrs) for own in holders), rate_among(_scalars(item.parent))]), None
        )
        if item.dtype.names:
            numeric = [field for field in item.dtype.names if item.dtype[field].kind in "biuf"]
            arrays.update({f"{name}/{field}": Stored(item[field], rate=rate) for field in numeric})
        elif item.dtype.kind in "biufc":
            unit = np.ravel(item.attrs.get("units", item.attrs.get("unit", "")))[0]
            arrays[name] = Stored(
                _unpacked(item), unit.decode("latin-1") if isinstance(unit, bytes) else str(unit), rate
            )

    with h5py.File(opening.file, "r") as store:
        store.visititems(visit)
        return contents_of_arrays(opening._replace(part=opening.part and opening.part.strip("/")), arrays, "/")


def _unpacked(item: h5py.Dataset) -> object:
    """After the CF conventions, which netCDF files follow."""
    absent = [value for key in ("_FillValue", "missing_value") for value in np.ravel(item.attrs.get(key, []))]
    if not absent and "scale_factor" not in item.attrs and "add_offset" not in item.attrs:
        return item
    values = np.where(np.isin(item, absent), np.nan, item)
    return values * item.attrs.get("scale_factor", 1.0) + item.attrs.get("add_offset", 0.0)


def _scalars(group: h5py.Group) -> dict[str, object]:
    """Only names that might give a rate are opened, since a group may hold thousands."""
    names = ("fs", "rate", "sampling_rate", "sample_rate")
    found = {name: group[name] for name in names if isinstance(group.get(name, getlink=True), h5py.HardLink)}
    return {name: np.asarray(item) for name, item in found.items() if getattr(item, "size", 0) == 1}
