"""The secret in the pad's address. Every account on a machine can reach loopback, but only the owner can read this."""

import html
import os
import re
import secrets
from pathlib import Path

from warpwise.core.errors import WarpwiseError
from warpwise.core.writing import write_all
from warpwise.signatures import locked

SECRET_BYTES = 24
OTHERS_MAY_USE = 0o077  # of a file's mode


def kept_secret(folder: Path) -> str:
    """The same at every start, so that an open page goes on working. One that others could have read is replaced."""
    file = folder / "pad-secret"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with locked(file):
            if not _is_sound(file):
                _write_privately(file, secrets.token_hex(SECRET_BYTES))
            return file.read_text()
    except OSError as error:
        raise WarpwiseError(f"Cannot keep the pad's secret in {file}: {error.strerror}.") from None


def page_leading_to(address: str, folder: Path) -> str:
    """The address of a private file that leads there. Other accounts can see what a browser was started with."""
    file = folder / "pad.html"
    _write_privately(file, f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(address)}">')
    return file.resolve().as_uri()


def _is_sound(file: Path) -> bool:
    if not file.exists() or (os.name == "posix" and file.stat().st_mode & OTHERS_MAY_USE):
        return False
    return bool(re.fullmatch(b"[0-9a-f]{%d}" % (2 * SECRET_BYTES), file.read_bytes()))


def _write_privately(file: Path, text: str) -> None:
    write_all({file: lambda draft: draft.write_text(text)}, private=True)
