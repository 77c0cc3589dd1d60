"""MATLAB's files: up to version 7 by SciPy, and version 7.3, which is HDF5, by h5py."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import mat_struct, matfile_version

from warpwise.io.files import read_bytes, require_room
from warpwise.io.formats import biopac, labchart
from warpwise.io.formats.arrays import Stored, contents_of_arrays, rate_among
from warpwise.io.streams import only_the_part
from warpwise.io.table import Contents, Opening

HDF5_VERSION = 2
NUMERIC = re.compile(r"double|single|logical|u?int\d+")


def read(opening: Opening) -> Contents:
    content = io.BytesIO(read_bytes(opening.file))
    if matfile_version(content)[0] == HDF5_VERSION:
        import h5py

        with h5py.File(content, "r") as store:
            variables = _of_hdf5(store, opening)
    else:
        variables = loadmat(content, simplify_cells=True)
    for maker in (biopac, labchart):
        if isinstance(variables, dict) and maker.VARIABLES.issubset(variables) and opening.part not in variables:
            return only_the_part(maker.of_variables(variables, opening), opening)
    return contents_of_arrays(opening, dict(_flattened(variables, "", None)))


def _flattened(value: object, path: str, rate: float | None) -> Iterator[tuple[str, Stored]]:
    """Every array, under the name that MATLAB would reach it by: walk.knee, trials{2} or trial(2).knee."""
    value = {name: getattr(value, name) for name in value._fieldnames} if isinstance(value, mat_struct) else value
    if isinstance(value, dict):
        rate = rate_among(value) or rate
        for name, field in value.items():
            if not name.startswith("__"):
                yield from _flattened(field, f"{path}.{name}" if path else name, rate)
    elif isinstance(value, list) or (type(value) is np.ndarray and value.dtype == object):
        for k, item in enumerate(value.ravel("F") if isinstance(value, np.ndarray) else value, 1):
            yield from _flattened(
                item, f"{path}({k})" if isinstance(item, dict | mat_struct) else f"{path}{{{k}}}", rate
            )
    elif type(value) is np.ndarray and value.dtype.kind in "biufc":
        yield path, Stored(value, rate=rate)


def _of_hdf5(item: Any, opening: Opening) -> object:
    """As SciPy gives the older versions. MATLAB stores its arrays transposed, and cells as references."""
    if hasattr(item, "keys"):
        fields = {name: _of_hdf5(item[name], opening) for name in item if not name.startswith("#")}
        several = [name for name in fields if isinstance(fields[name], list) and "MATLAB_class" not in item[name].attrs]
        return [dict(zip(several, own)) for own in zip(*map(fields.__getitem__, several))] if several else fields  # type: ignore[call-overload]
    if item.dtype.kind == "O":
        return [_of_hdf5(item.file[reference], opening) for reference in item[()].ravel()]
    kind = item.attrs.get("MATLAB_class", b"double")
    if not NUMERIC.fullmatch(kind.decode() if isinstance(kind, bytes) else kind) or item.attrs.get("MATLAB_empty"):
        return None
    require_room(8 * item.size, opening.file)
    return np.squeeze(np.asarray(item).T)
