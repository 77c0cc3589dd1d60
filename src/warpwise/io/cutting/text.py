"""A plain table keeps its own lines, byte for byte, under its own header."""

import io
from pathlib import Path

import numpy as np

from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.files import COMPRESSED, decoded, unpacked
from warpwise.io.table import Opening, Table
from warpwise.io.text import Text


def cut(kept: Kept, table: Table) -> Cutting | None:
    if (borders := Text.of(Opening(kept.file)).row_borders(table.first_line - 1, kept.all_rows)) is None:
        return None

    def write(draft: Path) -> None:
        content = unpacked(kept.file)
        text = decoded(content)
        lines = io.StringIO(text.unicode_markup, newline="").readlines()
        wanted = np.zeros(kept.all_rows, bool)
        wanted[kept.rows] = True
        body = np.flatnonzero(wanted.repeat(np.diff(borders))) + borders[0]
        joined = "".join([*lines[: borders[0]], *(lines[k] for k in body.tolist())])
        byte_order_mark = content[: len(content) - len(text.markup)]
        with COMPRESSED.get(draft.suffix, open)(draft, "wb") as stream:
            stream.write(byte_order_mark + joined.encode(text.original_encoding or "utf-8", "replace"))

    return Cutting(write)
