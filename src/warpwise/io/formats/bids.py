"""BIDS recordings: a TSV with no header, whose names, rate and start are in JSON files beside it or above it."""

import json
import re
from pathlib import Path

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Json
from warpwise.io.clock import steady
from warpwise.io.files import read_text
from warpwise.io.headings import heading_of
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

LEVELS = 4  # folders: of the data's type, the session, the subject and the whole set
_NAME = re.compile(r"(?:[a-z]+-[^_]+_)+(?:physio|stim)\.tsv(?:\.gz)?")


def recognises(sheet: Sheet) -> bool:
    return bool(_NAME.fullmatch(sheet.opening.file.name) and _sidecars(sheet.opening.file))


def read(sheet: Sheet) -> Contents:
    file, stated = sheet.opening.file, Json()
    try:
        for sidecar in _sidecars(file):
            stated |= json.loads(read_text(sidecar))
        names, rate, start = list(map(str, stated["Columns"])), stated["SamplingFrequency"], stated.get("StartTime", 0)
        units = [str(stated.get(name, {}).get("Units", "")).replace("n/a", "") for name in names]
        clock = float(rate), float(start)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WarpwiseError(f"{sidecar} should give the Columns and SamplingFrequency of {file} ({error!r}).") from None
    sheet.separator = "\t"
    if (width := len(sheet.cells_of(0))) != len(names) or not clock[0] > 0:
        raise WarpwiseError(f"{sidecar} gives {len(names)} Columns at {rate} Hz, but {file} has {width}.")
    table = sheet.table(int(sheet.cells_of(0) == names), names, units).stating([])
    for column in table.columns:
        column.part = "clock" if heading_of(column.name).only_time else column.part
    table.clock = steady(len(table), *clock)
    return Contents([table])


def _sidecars(file: Path) -> list[Path]:
    """Those whose entities are all among the file's, the furthest and most general first, as the nearer override."""
    *entities, suffix = file.name.partition(".")[0].split("_")
    found: list[Path] = []
    for folder in file.absolute().parents[:LEVELS]:
        fitting = [own for own in folder.glob(f"*{suffix}.json") if {*own.stem.split("_")} <= {*entities, suffix}]
        found[:0] = sorted(fitting, key=lambda own: len(own.name))
        if (folder / "dataset_description.json").exists():
            break
    return found
