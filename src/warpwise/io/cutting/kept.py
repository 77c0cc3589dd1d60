"""What is kept of a file, and the file that will hold it."""

from pathlib import Path
from typing import NamedTuple

from warpwise.core.types import Array
from warpwise.core.writing import Writer


class Kept(NamedTuple):
    file: Path
    rows: range | Array  # rising, as the file has them
    all_rows: int
    start: float  # in the file's own seconds
    stop: float


class Cutting(NamedTuple):
    write: Writer
    notes: tuple[str, ...] = ()  # of whatever is not as it was
    suffix: str | None = None  # if it is not the file's own
