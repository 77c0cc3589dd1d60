"""HDF5, by h5py: every dataset of numbers, with the unit and the rate that its attributes give."""

import re

import h5py
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.dates import unix_time
from warpwise.io.formats import nwb, opensignals
from warpwise.io.formats.arrays import Stored, contents_of_arrays, rate_among, text_of
from warpwise.io.headings import heading_of
from warpwise.io.streams import only_the_part
from warpwise.io.table import Contents, Opening

REAL_CALENDARS = ("", "standard", "gregorian", "proleptic_gregorian")
GREGORIAN = -12_219_292_800  # The Unix time of its first day. Earlier dates may be Julian.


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
            unit = text_of(item.attrs.get("units", item.attrs.get("unit", "")))
            arrays[name] = _dated(Stored(_unpacked(item), unit, rate), text_of(item.attrs.get("calendar", "")))

    with opening.file.open("rb") as stream:
        if stream.read(3) == b"CDF":
            raise WarpwiseError(f"{opening.file} is netCDF-3, and only netCDF-4 is read. Convert it with nccopy -4.")
    with h5py.File(opening.file, "r") as store:
        if found := nwb.streams_of(store, opening) or opensignals.streams_of(store):
            return only_the_part(Contents(found), opening)
        store.visititems(visit)
        return contents_of_arrays(opening._replace(part=opening.part and opening.part.strip("/")), arrays, "/")


def _dated(array: Stored, calendar: str) -> Stored:
    """The CF conventions give times in units such as "hours since 2023-05-17". A model's calendar has no real dates."""
    unit, since, start = array.unit.partition(" since ")
    if not (since and (seconds := heading_of("time", unit).seconds)):
        return array
    # Its zone may have no sign, and its year any number of digits.
    origin = (
        unix_time(re.sub(r"(:\d\d?(?:\.\d*)?) (\d\d?:\d\d)$", r"\1+\2", start)) if re.match(r"\d{4}-", start) else None
    )
    if origin is None or origin < GREGORIAN or calendar.lower() not in REAL_CALENDARS:
        return array._replace(unit=unit)
    microseconds = np.rint(1e6 * (origin + seconds * np.asarray(array.values, float)))
    return Stored(microseconds.astype("datetime64[us]"))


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
