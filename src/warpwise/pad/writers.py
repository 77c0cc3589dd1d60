"""Writers' templates in a folder, under names that stay text."""

import re
import threading
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from warpwise.core.errors import WarpwiseError
from warpwise.signatures import Signature, Template, load

ENDING = ".template"
LONGEST_NAME = 40
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)  # Windows has no files by these names.


class Taken(WarpwiseError):
    """A writer of that name exists, and nobody asked for it to be replaced."""


class Writers:
    """Names that differ only in letter case are one name, as they are to many file systems."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._changing = folder, threading.Lock()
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

    def save(self, name: str, template: Template, replace: bool) -> None:
        with self._changing:
            existing = self._find(name)
            if existing and not replace:
                raise Taken(f"{unquote(existing.stem)} is already enrolled.")
            template.save(existing or self.folder / _file_name(name))

    def add(self, name: str, signature: Signature) -> None:
        with self._changing:
            load(self.file(name)).updated([signature]).save(self.file(name))

    def delete(self, name: str) -> None:
        with self._changing:
            self.file(name).unlink()

    def _find(self, name: str) -> Path | None:
        files = self.files()
        return files.get(name) or next((file for known, file in files.items() if _key(known) == _key(name)), None)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _file_name(name: str) -> str:
    """Letters, digits, spaces and hyphens stand as they are, and all else is percent-encoded."""
    name = unicodedata.normalize("NFC", name.strip())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise WarpwiseError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    device = _DEVICES.fullmatch(name)
    stem = "".join(c if (c.isalnum() or c in " -_") and not device else "%" + c.encode().hex("%") for c in name)
    if len(stem.encode()) > 200:
        raise WarpwiseError("That name has too many symbols to be a file's. Shorten it.")
    return stem + ENDING
