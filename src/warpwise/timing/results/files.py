"""The names of the files that are written for each device. No name of a device leads out of the folder."""

import re
from pathlib import Path

from warpwise.core.recording import Recording
from warpwise.io.cutting import file_of
from warpwise.io.files import suffix_of


def map_files(recordings: list[Recording], names: list[str], folder: Path) -> list[Path]:
    return [folder / f"{stem}.json" for stem in _apart([_parts(own)[0] for own in recordings], names)]


def trimmed_file(
    recordings: list[Recording], names: list[str], k: int, folder: Path, suffix: str | None = None
) -> Path:
    """Its own file's name, unless it has another `suffix` now, or another file has that name too."""
    stems, suffixes = zip(*map(_parts, recordings))
    if suffix is None and stems[k] and [*zip(stems, suffixes)].count((stems[k], suffixes[k])) == 1:
        return folder / (stems[k] + suffixes[k])
    return folder / (_apart(list(stems), names)[k] + (suffix or suffixes[k]))


def _parts(recording: Recording) -> tuple[str, str]:
    """Its file's name before its endings, and those."""
    if not (file := file_of(recording)):
        return "", ".csv"
    stem = file.stem if suffix_of(file) == file.suffix.lower() else Path(file.stem).stem
    return stem, file.name.removeprefix(stem)


def _apart(stems: list[str], names: list[str]) -> list[str]:
    """Some systems do not tell letter cases apart."""
    folded = [stem.casefold() for stem in stems]
    return [
        stem if stem and folded.count(stem.casefold()) == 1 else re.sub(r"[/\\:\0]", "_", name)
        for stem, name in zip(stems, names)
    ]
