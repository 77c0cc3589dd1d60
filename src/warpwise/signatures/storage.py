"""The template file. docs/templates.md gives the format, and every release must open every earlier version."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import File
from warpwise.core.writing import check_outputs, write_all
from warpwise.io.files import modified, read_bytes
from warpwise.signatures.signature import Signature

FORMAT, VERSION = "warpwise-template", 3
PATIENCE = 120  # seconds to wait for another program's change
LARGEST = 300e6  # bytes, unpacked


class Stored(NamedTuple):
    references: list[Signature]
    method: str
    threshold: float | None
    carried: bool  # whether the threshold was set for the scores of an earlier version
    version: int = VERSION


def write(file: Path, stored: Stored) -> None:
    arrays: dict[str, np.ndarray] = {}
    for k, reference in enumerate(stored.references):
        arrays |= {f"{k}/{name}": values for name, values in reference.columns().items()}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": stored.method,
        "threshold": stored.threshold,
        "carried": stored.carried,
        # A file's name helps to find an odd reference, but the folders above it are nobody else's business.
        "references": [
            {"name": Path(r.name).name, "signed": r.signed.isoformat(timespec="minutes"), "channels": list(r.columns())}
            for r in stored.references
        ],
    }

    def pack(draft: Path) -> None:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("header.json", json.dumps(header, indent=1))
            for name, values in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, values.astype("<f8"), allow_pickle=False)

    check_outputs([(file, ())])
    write_all({file: pack}, private=True)


def read(file: Path) -> Stored:
    content = io.BytesIO(read_bytes(file))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise ValueError("it is far too large")
            header = json.loads(archive.read("header.json"))
            if header["format"] != FORMAT or header["version"] < 1:
                raise ValueError("its header is not a template's")
            if header["version"] <= VERSION:
                if broken := archive.testzip():
                    raise ValueError(f"{broken} has a wrong checksum")
                return _unpacked(archive, header, modified(file))
    except Exception as error:  # Damage can show in the archive, the header or any array.
        raise damaged(file, error) from None
    raise WarpwiseError(
        f"{file} is a template of format version {header['version']}, newer than this warpwise reads ({VERSION}). "
        "Upgrade warpwise."
    )


@contextmanager
def locked(file: File) -> Iterator[None]:
    """Keep other programs from changing a template while this one loads, changes and saves it.

    Parameters
    ----------
    file : path

    Returns
    -------
    context manager

    Raises
    ------
    WarpwiseError
        If another program holds it for two minutes, or its folder cannot be written.
    """
    target = Path(file).resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), PATIENCE, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise WarpwiseError(f"Another program has been changing {file} for {PATIENCE} s. Try again later.") from None
    except OSError as error:
        raise WarpwiseError(f"Cannot write {file}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def damaged(file: Path, cause: Exception) -> WarpwiseError:
    return WarpwiseError(
        f"{file} is damaged, or is not a template ({cause}). Restore it from a backup, or enrol again."
    )


def _unpacked(archive: zipfile.ZipFile, header: dict, saved: datetime) -> Stored:
    def array(name: str) -> Any:
        return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    def reference(k: int, entry: dict) -> Signature:
        channels = {channel: array(f"{k}/{channel}") for channel in entry["channels"]}
        signed = datetime.fromisoformat(entry["signed"]) if header["version"] >= 3 else saved
        return Signature(**channels, name=str(entry["name"]), signed=signed)

    references = [reference(k, entry) for k, entry in enumerate(header["references"])]
    threshold = None if header["threshold"] is None else float(header["threshold"])
    if len(references) < 2 or not np.isfinite(threshold or 0):
        raise ValueError("its header has impossible values")
    carried = threshold is not None and bool(header.get("carried"))
    return Stored(references, str(header["method"]), threshold, carried, header["version"])
