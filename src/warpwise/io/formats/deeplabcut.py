"""DeepLabCut's CSV: rows of scorer, individuals if there are several, body parts and coordinates, then frames."""

from warpwise.core.errors import WarpwiseError
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

LONGEST_HEADER = 4  # lines


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r'"?scorer\b', 1) is not None and sheet.find(r'"?coords\b', LONGEST_HEADER) is not None


def read(sheet: Sheet) -> Contents:
    last = sheet.find(r'"?coords\b', LONGEST_HEADER) or 0
    rows = [sheet.cells_of(k)[1:] for k in range(1, last + 1)]
    names = [" ".join(parts).strip() for parts in zip(*rows)]
    table = sheet.table(last + 1, ["frame", *names])
    if table.columns[0].kind != "number":
        raise WarpwiseError(f"{sheet.opening.file} lists the frames that were labelled for training, not a recording.")
    return Contents(
        [table.stating(["clock", *("unused" if n.lower().endswith("likelihood") else "channel" for n in names if n)])]
    )
