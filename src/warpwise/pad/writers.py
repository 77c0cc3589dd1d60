"""Writers' templates in a folder, under names that stay text."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from warpwise.core.errors import WarpwiseError
from warpwise.signatures import Template, load, locked

ENDING = ".template"
LONGEST_NAME, LONGEST_STEM = 60, 200  # characters, and bytes on disk
JOINERS = "\u200c\u200d"  # They are invisible, but part of the spelling in Persian and in Indic scripts.
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)  # Windows has no files by these names.


class Taken(WarpwiseError):
    """A writer of that name exists, and nobody asked for it to be replaced."""


class Changed(WarpwiseError):
    """A writer's references are no longer those that the page shows."""


def version_of(template: Template) -> str:
    """It changes whenever the references do."""
    return hashlib.sha256(b"".join(own.x.tobytes() + own.y.tobytes() for own in template.references)).hexdigest()


class Writers:
    """Names that differ only in letter case are one name, as they are to many file systems."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise WarpwiseError(
                f"Cannot keep templates in {folder}: {error.strerror}. Choose another with --templates."
            ) from None

    def files(self) -> dict[str, Path]:
        found = {unquote(file.stem): file for file in self.folder.glob(f"[!.]*{ENDING}") if file.is_file()}
        return dict(sorted(found.items(), key=lambda item: _key(item[0])))

    def file(self, name: str) -> Path:
        if file := self._find(name):
            return file
        raise WarpwiseError(f"No writer is called {name}.")

    def template(self, name: str, seen: str | None = None) -> Template:
        """`seen`, here and below, is the version that the page shows."""
        file = self.file(name)
        status = file.stat()
        template = _loaded(file, status.st_ino, status.st_mtime_ns, status.st_size)
        if seen not in (None, version_of(template)):
            raise Changed(f"Changed elsewhere: {name} now has the references that you see here. Nothing was done.")
        return template

    def save(self, name: str, template: Template, replace: bool) -> str:
        """Gives the name as it is kept."""
        with locked(self.folder / "writers"):  # One name may have several spellings, each with a lock of its own.
            existing = self._find(name)
            if existing and not replace:
                raise Taken(f"{unquote(existing.stem)} is already enrolled.")
            with locked(file := existing or self.folder / _file_name(name)):
                template.save(file)
        return unquote(file.stem)

    def change(self, name: str, seen: str, changed: Callable[[Template], Template]) -> None:
        with locked(file := self.file(name)):
            changed(self.template(name, seen)).save(file)

    def delete(self, name: str, seen: str | None) -> None:
        """A damaged template was never shown, and can be deleted all the same."""
        with locked(file := self.file(name)):
            if seen is not None:
                self.template(name, seen)
            file.unlink()

    def _find(self, name: str) -> Path | None:
        files = self.files()
        return files.get(name) or next((file for known, file in files.items() if _key(known) == _key(name)), None)


@lru_cache(maxsize=8)
def _loaded(file: Path, *version: int) -> Template:
    return load(file)


def _tidied(name: str) -> str:
    """With every kind of space as one plain space, and without what cannot be seen."""
    visible = (c for c in name if unicodedata.category(c) != "Cf" or c in JOINERS)
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))


def _key(name: str) -> str:
    return _tidied(name).casefold()


def _file_name(name: str) -> str:
    """Letters with their marks, digits, spaces and hyphens stand as they are, and all else is percent-encoded."""
    name = _tidied(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise WarpwiseError(f"A name has 1 to {LONGEST_NAME} characters, and this has {len(name)}.")
    if any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise WarpwiseError("A name cannot have control characters.")
    plain = [(unicodedata.category(c)[0] in "LMN" or c in " -_") and not _DEVICES.fullmatch(name) for c in name]
    stem = "".join(c if own else "%" + c.encode().hex("%") for c, own in zip(name, plain))
    if len(stem.encode()) > LONGEST_STEM:
        raise WarpwiseError(f"That name would take over {LONGEST_STEM} bytes as a file's. Shorten it.")
    return stem + ENDING
