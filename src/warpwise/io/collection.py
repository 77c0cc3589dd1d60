"""Many recordings at once: files, folders of them, and files that hold several."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import channel_names
from warpwise.core.names import bare_name
from warpwise.core.progress import progress
from warpwise.core.recording import Recording
from warpwise.core.types import Array, File, Json
from warpwise.io.choosing import Name, Names, listed
from warpwise.io.files import split_source, suffix_of
from warpwise.io.formats import READABLE, belongs_to_another, ucr
from warpwise.io.reader import Asked, recording_of
from warpwise.io.source import TableSource
from warpwise.io.stacked import stacked_trials
from warpwise.io.table import Contents

# How the tables begin that `warpwise search` and `warpwise find` write.
MATCH_COLUMNS = (("query", "rank", "match", "index", "distance"), ("rank", "start", "stop"))


@dataclass
class Collection:
    """Series by name, with the same channels in the same order and units."""

    series: dict[str, Array] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)  # from the UCR archive's files
    targets: dict[str, float] = field(default_factory=dict)  # the same, where they are numbers to be predicted
    recordings: dict[str, Recording] = field(default_factory=dict)  # from tables, if they were asked to be kept
    model: Recording | None = None  # the first table, whose channels the others are matched to
    notes: list[str] = field(default_factory=list)

    def first_file(self) -> Json | None:
        """Which columns played which part in the first table. Its notes are among the collection's own."""
        return self.model.summary() | {"notes": []} if self.model else None


class _Member(NamedTuple):
    collection: Collection
    name: str
    recording: Recording


def natural(file: Path) -> list[str | int]:
    """A sort key that puts trial2 before trial10."""
    return [int(part) if k % 2 else part.casefold() for k, part in enumerate(re.split(r"(\d+)", str(file)))]


def listed_files(sources: Iterable[File], endings: tuple[str, ...] = READABLE) -> list[Path]:
    """Files as they are given, and of folders the readable files within. Patterns are expanded if the shell has not."""
    files: list[Path] = []
    for source in map(Path, sources):
        if source.is_dir() or (not source.exists() and set("*?") & set(source.name)):
            found = source.rglob("*") if source.is_dir() else source.parent.glob(source.name)
            depth = len((source if source.is_dir() else source.parent).parts)
            shown = [f for f in found if not any(part.startswith((".", "~$")) for part in f.parts[depth:])]
            usable = [f for f in shown if suffix_of(f) in endings and f.is_file() and f.stem.upper() != "README"]
            if not usable:
                raise WarpwiseError(f"{source} has no file that ends in {', '.join(endings)}.")
            files += sorted((f for f in usable if not belongs_to_another(f)), key=natural)
        else:
            files.append(source)
    return list(dict.fromkeys(files))


def read_collection(
    sources: Iterable[File] | File,
    *,
    columns: Names | None = None,
    labels: Names = (),
    clock: Name | None = None,
    rate: float | None = None,
    wide: bool = False,
    like: Recording | None = None,
    keep: bool = False,
) -> Collection:
    """Read files and folders, and files that hold many series: stacked tables, UCR's and MATLAB's.

    Parameters
    ----------
    sources : path or iterable of paths
        Of a folder, every readable file within is taken, its subfolders included.
    columns, labels, clock, rate, wide
        As for `read`. A column that is constant within each file, and differs between them, is a label too.
    like : Recording, optional
        Channels are matched by name to this one's, and converted to its units. By default, to the first table's.
    keep : bool
        Keep each table's whole Recording in the result's `recordings`.

    Returns
    -------
    Collection
        `series`, `classes` and `targets` by name, and `notes`. The series suit `separate`, `pairwise` and `search`.

    Raises
    ------
    WarpwiseError
        If a file cannot be read, or has other channels than the rest, or units that cannot be converted.
    """
    files = listed_files(sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources])
    return read_alike([files], Asked(columns, labels, wide, clock, rate), like, keep)[0]


def read_alike(
    groups: Sequence[list[Path]], asked: Asked, like: Recording | None = None, keep: bool = False
) -> list[Collection]:
    """A collection for each group of files, all with the same channels."""
    found, members = [Collection() for _ in groups], list[_Member]()
    with progress("Reading", sum(map(len, groups))) as advance:
        for collection, files in zip(found, groups):
            for file in files:
                for name, recording in _recordings(file, asked, collection, len(files) == 1):
                    collection.series[name] = recording.given  # This keeps its place.
                    collection.notes += [f"{name}: {note}" for note in recording.notes]
                    if not keep and members and (members[0].recording.named or not recording.named):
                        recording.name, recording.source, recording.labels = recording.title, None, {}
                    members.append(_Member(collection, name, recording))
                advance()
            if files and not collection.series:
                raise WarpwiseError(f"{files[0]} is a table of matches, and no recording. Give the recordings.")
    if not listed(asked.columns):
        members = _without_codes(members, like)
    model = _match(members, like, by_name=not listed(asked.columns), keep=keep)
    for collection in found:
        collection.model = model
    return found


def _recordings(source: Path, asked: Asked, collection: Collection, alone: bool) -> Iterator[tuple[str, Recording]]:
    """Those of a file's tables. An archive's bare series go straight into the collection."""
    file = split_source(source)[0]
    if archive := ucr.read(file, listed(asked.columns)):
        for k, (recording, label) in enumerate(archive.series):
            name = f"{file}#{k}"
            collection.series[name] = recording.marked_values()
            collection.notes += [f"{name}: {note}" for note in recording.notes]
            if label is not None:
                collection.classes[name] = label
                collection.targets |= {name: float(label)} if archive.regression else {}
        return
    contents = asked.contents(source)
    if _lists_matches(contents):
        collection.notes.append(f"{source}: left out, since it is a table of matches")
        return
    for k, member in enumerate(contents.members):
        yield f"{source}#{k}", recording_of(member, Path(f"{source}#{k}"), asked)
    if contents.members:
        return
    trials = {}
    if len(contents.streams) == 1:  # Among other files, one with a column of trials is more likely one recording.
        table = contents.streams[0]
        trials = stacked_trials(table, asked.choice(table.columns, str(file)).labels, by_ids_alone=alone)
    if not trials:
        yield str(source), recording_of(contents, file, asked)
        return
    collection.notes += [f"{source}: {note}" for note in (f"read as {len(trials):,} stacked trials", *table.notes)]
    for name, trial in trials.items():
        yield f"{source}#{name}", recording_of(contents._replace(streams=[trial]), Path(f"{source}#{name}"), asked)


def _lists_matches(contents: Contents) -> bool:
    names = tuple(column.name for table in contents.streams for column in table.columns)
    return "distance" in names and any(names[: len(own)] == own for own in MATCH_COLUMNS)


def is_table_of_matches(file: Path) -> bool:
    """Such a file is no input, even in a folder of them."""
    try:
        return _lists_matches(Asked().contents(file))
    except WarpwiseError:
        return False


def _without_codes(members: list[_Member], like: Recording | None) -> list[_Member]:
    """With each column that only tells the files apart, such as a subject's number, among the labels."""
    levels: dict[str, set[float]] | None = None
    for _, _, recording in members:
        low, high = np.fmin.reduce(recording.given), np.fmax.reduce(recording.given)
        still = {bare_name(recording.names[k]): float(low[k]) for k in np.flatnonzero(low == high)}
        levels = {
            name: {*(levels or {}).get(name, ()), still[name]} for name in still if levels is None or name in levels
        }
        if not levels or len(still) == len(recording.names):
            return members
    if like:
        codes = set(levels or ()) & set(map(bare_name, like.labels))
    else:
        codes = {name for name, values in (levels or {}).items() if len(values) > 1}
    return (
        [member._replace(recording=_with_labels(member.recording, codes)) for member in members] if codes else members
    )


def _with_labels(recording: Recording, codes: set[str]) -> Recording:
    kept = [k for k, name in enumerate(recording.names) if bare_name(name) not in codes]
    labels = {name: values for name, values in zip(recording.names, recording.given.T) if bare_name(name) in codes}
    other = recording.of_channels(kept)
    other.labels = recording.labels | labels
    if isinstance(recording.source, TableSource):
        other.source = recording.source.with_labels(labels)
    return other


def _match(members: list[_Member], like: Recording | None, by_name: bool, keep: bool) -> Recording | None:
    """Put the members into their collections with the model's channels, and give the model."""
    recordings = [*([like] if like else []), *(member.recording for member in members)]
    model = next((recording for recording in recordings if recording.named), next(iter(recordings), None))
    names = channel_names(recordings) or []
    for collection, name, recording in members:
        if model and recording.named:
            recording = recording.in_order_of(names) if by_name else recording
            if (
                by_name
                and recording.names != model.names
                and [*map(bare_name, recording.names)] != [*map(bare_name, model.names)]
            ):
                raise WarpwiseError(
                    f"{name} has the channels {', '.join(recording.names)}, but {model.title} has "
                    f"{', '.join(model.names)}. Choose the same ones with `columns`, by name or by number."
                )
            units, recording = recording.units, recording.in_units_of(names, name)
            changed = [(own, old, new) for own, old, new in zip(recording.names, units, recording.units) if old != new]
            collection.notes += [f"{name}: converted {bare_name(own)} from {old} to {new}" for own, old, new in changed]
        collection.series[name] = recording.marked_values()
        if keep:
            collection.recordings[name] = recording
    return model
