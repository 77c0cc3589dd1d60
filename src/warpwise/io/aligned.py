"""Columns that are lined up with spaces, in which a cell may be left blank."""

import numpy as np

from warpwise.core.arrays import runs


def tabbed_by_position(lines: list[str], width: int) -> str | None:
    """The lines with a tab between their cells, if the places that are blank in all of them part so many columns."""
    lines = [line.expandtabs() for line in lines if line.strip()]
    filled = np.zeros(max(map(len, lines)), bool)
    for line in lines:
        filled[: len(line)] |= np.frombuffer(line.encode("ascii", "replace"), np.uint8) != ord(" ")
    spans = runs(filled).tolist()
    rows = [[line[start:stop].strip() for start, stop in spans] for line in lines]
    if len(spans) != width or any(" " in cell for row in rows for cell in row) or not any("  " in own for own in lines):
        return None
    return "".join("\t".join(row) + "\n" for row in rows)
