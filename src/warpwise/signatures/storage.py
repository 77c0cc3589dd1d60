"""The template file. docs/templates.md gives the format, and every release must open every earlier version."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_series
from warpwise.core.types import Array
from warpwise.core.writing import check_outputs, write_all
from warpwise.io.files import read_bytes
from warpwise.signatures.signature import Signature

FORMAT, VERSION = "warpwise-template", 1
LARGEST = 300e6  # bytes, unpacked


class Stored(NamedTuple):
    references: list[Signature]
    method: str
    threshold: float | None
    shape: Array
    nu: float


def write(file: Path, stored: Stored) -> None:
    arrays = {"shape": stored.shape}
    for k, reference in enumerate(stored.references):
        arrays |= {f"{k}/{name}": values for name, values in reference.columns().items()}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": stored.method,
        "threshold": stored.threshold,
        "nu": stored.nu,
        # A file's name helps to find an odd reference, but the folders above it are nobody else's business.
        "references": [{"name": Path(r.name).name, "channels": list(r.columns())} for r in stored.references],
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
                return _unpacked(archive, header)
    except Exception as error:  # Damage can show in the archive, the header or any array.
        raise damaged(file, error) from None
    raise WarpwiseError(
        f"{file} is a template of format version {header['version']}, newer than this warpwise reads ({VERSION}). "
        "Upgrade warpwise."
    )


def damaged(file: Path, cause: Exception) -> WarpwiseError:
    return WarpwiseError(
        f"{file} is damaged, or is not a template ({cause}). Restore it from a backup, or enrol again."
    )


def _unpacked(archive: zipfile.ZipFile, header: dict) -> Stored:
    def array(name: str) -> Any:
        return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    references = [
        Signature(**{channel: array(f"{k}/{channel}") for channel in entry["channels"]}, name=str(entry["name"]))
        for k, entry in enumerate(header["references"])
    ]
    threshold, nu = None if header["threshold"] is None else float(header["threshold"]), float(header["nu"])
    if len(references) < 2 or not np.isfinite([threshold or 0, nu]).all():
        raise ValueError("its header has impossible values")
    return Stored(references, str(header["method"]), threshold, as_series(array("shape"), "its shape"), nu)
