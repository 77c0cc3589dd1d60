"""NumPy's .npy keeps its type."""

import numpy as np

from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.table import Table


def cut(kept: Kept, table: Table) -> Cutting | None:
    array = np.load(kept.file, mmap_mode="r")
    return Cutting(lambda draft: np.save(draft, array[kept.rows])) if len(array) == kept.all_rows else None
