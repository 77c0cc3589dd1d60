"""NumPy's .npy. Pickled objects are refused."""

import io

import numpy as np

from warpwise.io.files import read_bytes
from warpwise.io.formats.arrays import Stored, contents_of_arrays
from warpwise.io.table import Contents, Opening


def read(opening: Opening) -> Contents:
    array = np.lib.format.read_array(io.BytesIO(read_bytes(opening.file)), allow_pickle=False)
    arrays = {name: array[name] for name in array.dtype.names} if array.dtype.names else {"": array}
    return contents_of_arrays(opening, {name: Stored(values) for name, values in arrays.items()}, turns=False)
