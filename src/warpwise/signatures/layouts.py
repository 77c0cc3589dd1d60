"""The folder layouts of the public benchmarks and of a user's own set, each with its protocol."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from warpwise.core.errors import WarpwiseError
from warpwise.io.collection import natural
from warpwise.signatures.formats import ENDINGS

# The sets' protocols, in numbers of signatures.
USUAL_REFERENCES, SIGCOMP_REFERENCES = 5, 12
SVC_FIRST_SITTING, SVC_GENUINE, MOBISIG_FIRST_SITTING = 10, 20, 15


class Writer(NamedTuple):
    pool: list[Path]  # references come from here
    genuine: list[Path]
    forged: list[Path]


class Layout(NamedTuple):
    name: str
    protocol: str
    writers: dict[str, Writer]
    references: int | None  # how many are taken; None for the whole pool
    drawn: bool = False  # at random, instead of from the front
    spare_tested: bool = False  # whether the rest of the pool is tested as genuine


def find_layout(folder: Path) -> Layout:
    """The layout of the folder, or of its only subfolder that has one."""
    if not folder.is_dir():
        raise WarpwiseError(f"{folder} is not a folder.")
    if layout := _layout_of(folder):
        return layout
    inner = {child: layout for child in _folders(folder) if (layout := _layout_of(child))}
    if len(inner) == 1:
        return next(iter(inner.values()))
    if inner:
        raise WarpwiseError(f"{folder} holds several sets. Choose one of: {', '.join(map(str, inner))}.")
    raise WarpwiseError(
        f"{folder} is not laid out as SVC2004, SigComp2011 or MOBISIG. For a set of your own, give each writer a "
        "folder with the subfolders genuine and forged."
    )


def _layout_of(folder: Path) -> Layout | None:
    layouts = (find(folder) for find in (_svc2004, _sigcomp_test, _sigcomp_training, _mobisig, _own))
    return next((layout for layout in layouts if layout.writers), None)


def _folders(folder: Path, pattern: str = ".*") -> list[Path]:
    return sorted((f for f in folder.iterdir() if f.is_dir() and re.fullmatch(pattern, f.name, re.I)), key=natural)


def _files(*folders: Path) -> list[Path]:
    found = (f for folder in folders for f in folder.iterdir() if f.suffix.lower() in ENDINGS and f.name[0] != ".")
    return sorted(found, key=natural)


def _numbered(files: list[Path], pattern: str) -> dict[str, dict[int, Path]]:
    """By writer and number. Of two spellings of a number, such as 1 and 01, the longer counts."""
    writers: dict[str, dict[int, Path]] = defaultdict(dict)
    for file in sorted(files, key=lambda f: len(f.stem)):
        if match := re.fullmatch(pattern, file.stem, re.I):
            writers[match[1]][int(match[2])] = file
    return {name: dict(sorted(writers[name].items())) for name in sorted(writers, key=int)}


def _where(files: dict[int, Path], wanted: Callable[[int], bool]) -> list[Path]:
    return [file for number, file in files.items() if wanted(number)]


def _svc2004(folder: Path) -> Layout:
    writers = {
        name: Writer(
            _where(f, lambda n: n <= SVC_FIRST_SITTING),
            _where(f, lambda n: SVC_FIRST_SITTING < n <= SVC_GENUINE),
            _where(f, lambda n: n > SVC_GENUINE),
        )
        for name, f in _numbered(_files(folder), r"U(?:SER)?(\d+)[S_](\d+)").items()
    }
    return Layout(
        "SVC2004", "drawn from the first sitting; tested on the second", writers, USUAL_REFERENCES, drawn=True
    )


def _sigcomp_test(folder: Path) -> Layout:
    writers = {}
    for own in (writer for top in _folders(folder, "Reference.*") for writer in _folders(top)):
        asked = _files(*(w for top in _folders(folder, "Questioned.*") for w in _folders(top, re.escape(own.name))))
        genuine = [file for file in asked if re.fullmatch(r"\d+_\d{3}", file.stem)]
        writers[own.name] = Writer(_files(own), genuine, [file for file in asked if file not in genuine])
    return Layout("SigComp2011 test set", "the set's own; tested on its questioned signatures", writers, None)


def _sigcomp_training(folder: Path) -> Layout:
    forged = _files(*_folders(folder, "Online Forgeries"))
    writers = {
        name: Writer(list(files.values()), [], [f for f in forged if re.search(rf"{name}_\d+$", f.stem)])
        for name, files in _numbered(_files(*_folders(folder, "Online Genuine")), r"(\d{3})_(\d+)").items()
    }
    return Layout(
        "SigComp2011 training set", "the first; tested on the rest", writers, SIGCOMP_REFERENCES, spare_tested=True
    )


def _mobisig(folder: Path) -> Layout:
    files = _files(*_folders(folder, r"USER\d+"))
    writers = {
        name: Writer(
            _where(own, lambda n: n <= MOBISIG_FIRST_SITTING),
            _where(own, lambda n: n > MOBISIG_FIRST_SITTING),
            [f for f in files if f.stem.upper().startswith(f"SIGN_FOR_USER{name}_")],
        )
        for name, own in _numbered(files, r"SIGN_GEN_USER(\d+)_USER\d+_(\d+)").items()
    }
    return Layout(
        "MOBISIG", "drawn from the first fifteen; tested on the other thirty", writers, USUAL_REFERENCES, drawn=True
    )


def _own(folder: Path) -> Layout:
    writers = {
        own.name: Writer(_files(*genuine), [], _files(*_folders(own, "forged")))
        for own in _folders(folder)
        if (genuine := _folders(own, "genuine"))
    }
    return Layout(
        "a set of your own", "the first by name; tested on the rest", writers, USUAL_REFERENCES, spare_tested=True
    )
