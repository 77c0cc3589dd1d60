"""A file's name, its bytes and its text."""

import bz2
import gzip
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from warpwise.core.errors import WarpwiseError
from warpwise.core.memory import require_memory
from warpwise.core.types import File

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ["utf-8", "cp1252"]  # in turn, unless a byte order mark says otherwise
ROOM = 4  # Times its bytes. A file's text, its columns and its recording are held together.
BLOCK = 1 << 26  # bytes that are unpacked between checks of the memory

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It would print its own complaint of binary data.


def split_source(source: File) -> tuple[Path, str | None]:
    """The file, and the stream, sheet or variable that follows a colon, as in `trial.mat:knee`."""
    match = re.fullmatch(r"(.+?\.\w+):(.+)", str(source))
    return (Path(match[1]), match[2]) if match and not Path(source).exists() else (Path(source), None)


def suffix_of(file: Path) -> str:
    """In lower case, and beneath any that only says how the file is compressed."""
    suffix = file.suffix.lower()
    return Path(file.stem).suffix.lower() if suffix in COMPRESSED else suffix


def require_readable(file: Path) -> None:
    try:
        with file.open("rb") as stream:
            empty = not stream.read(1)
    except OSError as error:
        raise WarpwiseError(f"Cannot read {file}: {error.strerror}.") from None
    if empty:
        raise WarpwiseError(f"{file} is empty.")


def require_room(size: float, file: Path) -> None:
    require_memory(ROOM * size, f"Reading {file}", "Cut it into parts.")


def read_bytes(file: Path) -> bytes:
    try:
        require_room(file.stat().st_size, file)
        content = file.read_bytes()
    except OSError as error:
        raise WarpwiseError(f"Cannot read {file}: {error.strerror}.") from None
    if not content or content.isspace():
        raise WarpwiseError(f"{file} is empty.")
    return content


def modified(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def signature_of(file: Path) -> tuple[int, int] | None:
    """What changes when a file does."""
    return ((status := file.stat()).st_size, status.st_mtime_ns) if file.is_file() else None


def unpacked(file: Path) -> bytes:
    if file.suffix.lower() not in COMPRESSED:
        return read_bytes(file)
    require_readable(file)
    blocks = []
    try:
        with COMPRESSED[file.suffix.lower()](file) as stream:
            while block := stream.read(BLOCK):
                blocks.append(block)
                require_room(sum(map(len, blocks)), file)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise WarpwiseError(f"{file} cannot be unpacked, so it is damaged or misnamed ({error}).") from None
    return b"".join(blocks) or b"\n"


def decoded(content: bytes) -> UnicodeDammit:
    return UnicodeDammit(content, user_encodings=ENCODINGS)


def read_text(file: Path) -> str:
    """With every line ended by a line feed alone."""
    text = decoded(unpacked(file)).unicode_markup
    if not text or "\0" in text:
        raise WarpwiseError(
            f"{file} has binary data or control characters, and its ending names no format that warpwise reads. "
            "If it is a table, save it as CSV (UTF-8)."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def named_part(file: Path, kind: str, wanted: str, names: Sequence[str]) -> str:
    """The sheet or stream that is meant, whatever its letter case and spaces."""

    def bare(name: str) -> str:
        return "".join(name.casefold().split()).strip("/")

    matches = [name for name in names if name == wanted] or [name for name in names if bare(name) == bare(wanted)]
    if not matches:
        raise WarpwiseError(f"{file} has no {kind} {wanted!r}. It has: {', '.join(filter(None, names)) or 'only one'}.")
    return matches[0]
