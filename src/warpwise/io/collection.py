"""Many recordings at once: files, folders of them, and the UCR archive's .ts format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import bare_name
from warpwise.core.progress import progress
from warpwise.core.recording import Recording
from warpwise.core.series import checked, marked_wide
from warpwise.core.types import Array, Json
from warpwise.io import formats
from warpwise.io.reader import Names, read

READABLE = (*formats.TEXT, *formats.WORKBOOKS, *formats.ARRAYS, ".ts")


@dataclass
class Collection:
    """Series by name, with the same channels in the same order."""

    series: dict[str, Array] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)  # from .ts files
    recordings: dict[str, Recording] = field(default_factory=dict)  # from tables, if they were asked to be kept
    model: Recording | None = None  # the first table, whose channels the others are matched to
    notes: list[str] = field(default_factory=list)

    def first_file(self) -> Json | None:
        """Which columns played which part in the first table. Its notes are among the collection's own."""
        return self.model.summary() | {"notes": []} if self.model else None


def natural(file: Path) -> list[str | int]:
    """A sort key that puts trial2 before trial10."""
    return [int(part) if k % 2 else part.casefold() for k, part in enumerate(re.split(r"(\d+)", str(file)))]


def listed_files(sources: Iterable[str | Path], endings: tuple[str, ...] = READABLE) -> list[Path]:
    """Files as they are given, and of folders the readable files within. Patterns are expanded if the shell has not."""
    files: list[Path] = []
    for source in map(Path, sources):
        if source.is_dir() or (not source.exists() and set("*?") & set(source.name)):
            found = source.rglob("*") if source.is_dir() else source.parent.glob(source.name)
            top = source if source.is_dir() else source.parent
            shown = (f for f in found if not any(part.startswith((".", "~$")) for part in f.relative_to(top).parts))
            usable = [f for f in shown if f.suffix.lower() in endings and f.is_file() and f.stem.upper() != "README"]
            if not usable:
                raise WarpwiseError(f"{source} has no file that ends in {', '.join(endings)}.")
            files += sorted(usable, key=natural)
        else:
            files.append(source)
    return list(dict.fromkeys(files))


def read_collection(
    sources: Iterable[str | Path] | str | Path,
    *,
    columns: Names | None = None,
    labels: Names = (),
    wide: bool = False,
    like: Recording | None = None,
    keep: bool = False,
) -> Collection:
    """Read files, folders and UCR .ts files.

    Parameters
    ----------
    sources : path or iterable of paths
        Of a folder, every readable file within is taken, its subfolders included.
    columns, labels, wide
        As for `read`.
    like : Recording, optional
        Channels are matched by name to this one's. By default, to those of the first table.
    keep : bool
        Keep each table's whole Recording in the result's `recordings`.

    Returns
    -------
    Collection
        `series` and `classes` by name, and `notes`. The series suit `separate`, `pairwise` and `search`.

    Raises
    ------
    WarpwiseError
        If a file cannot be read, or has other channels than the rest.
    """
    files = listed_files([sources] if isinstance(sources, str | Path) else sources)
    found = Collection(model=like)
    with progress("Reading", len(files)) as advance:
        for file in files:
            if file.suffix.lower() == ".ts":
                _add_ts(found, file, columns)
            else:
                _add_table(found, read(file, columns=columns, labels=labels, wide=wide), str(file), not columns, keep)
            advance()
    return found


def _add_table(found: Collection, recording: Recording, name: str, by_name: bool, keep: bool) -> None:
    if found.model is None or (recording.named and not found.model.named):
        found.model = recording
    if by_name and recording.named:
        recording = recording.in_order_of(found.model.names)
        if [*map(bare_name, recording.names)] != [*map(bare_name, found.model.names)]:
            raise WarpwiseError(
                f"{name} has the channels {', '.join(recording.names)}, but {found.model.title} has "
                f"{', '.join(found.model.names)}. Choose the same ones with --columns, by name or by number."
            )
    found.series[name] = recording.values
    found.notes += [f"{name}: {note}" for note in recording.notes]
    if keep:
        found.recordings[name] = recording


def _add_ts(found: Collection, file: Path, columns: Names | None) -> None:
    lines = [(number, line.strip()) for number, line in enumerate(formats.read_text(file).splitlines(), 1)]
    header = [line.lower().split() for _, line in lines if line.startswith("@")]
    if ["@data"] not in header or ["@timestamps", "true"] in header:
        raise WarpwiseError(f"{file} must be a .ts file with an @data line and without time stamps.")
    labelled = any(words[:2] in (["@classlabel", "true"], ["@targetlabel", "true"]) for words in header)
    rows = [(number, line) for number, line in lines if line and line[0] not in "@#%"]
    if not rows:
        raise WarpwiseError(f"{file} is empty after its @data line.")
    for k, (number, line) in enumerate(rows):
        name, parts = f"{file}#{k}", line.split(":")
        if labelled:
            found.classes[name] = parts.pop().strip()
        try:
            chosen = [parts[int(column)] for column in columns] if columns else parts
            values = np.array([part.replace("?", "nan").split(",") for part in chosen], dtype=float).T
            values = values[: len(values) - np.argmax(np.isfinite(values[::-1]).any(1))]  # Some sets pad with NaN.
        except (ValueError, IndexError) as error:
            raise WarpwiseError(
                f"{file}, line {number}: {error}. Channels are equally long lists of numbers, chosen by number."
            ) from None
        found.series[name] = marked_wide(checked(marked_wide(values), f"{file}, line {number},"))
