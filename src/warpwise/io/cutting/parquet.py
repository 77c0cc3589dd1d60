"""Parquet keeps its columns' types."""

from pathlib import Path

import numpy as np
import pyarrow.parquet

from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.table import Table


def cut(kept: Kept, table: Table) -> Cutting | None:
    def write(draft: Path) -> None:
        with kept.file.open("rb") as stream:
            whole = pyarrow.parquet.ParquetFile(stream).read()
        pyarrow.parquet.write_table(whole.take(np.asarray(kept.rows)), draft)

    with kept.file.open("rb") as stream:
        return Cutting(write) if pyarrow.parquet.read_metadata(stream).num_rows == kept.all_rows else None
