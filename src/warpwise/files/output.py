"""Writing files so that a failure leaves the earlier ones as they were, and users' text stays text."""

import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from warpwise.errors import WarpwiseError

Writer = Callable[[Path], object]
TABLES = (".csv", ".tsv", ".txt", ".xlsx")
PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def check_outputs(outputs: Iterable[tuple[Path | None, tuple[str, ...]]], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace an input or another output.

    Each output comes with the endings that it may have, or none for any.
    """
    inputs, taken = [file for file in inputs if file.exists()], set()
    for file, endings in outputs:
        if file is None:
            continue
        if file.exists() and any(file.samefile(source) for source in inputs):
            raise WarpwiseError(f"{file} is an input, and would be overwritten. Choose another name for the output.")
        if file.exists() and not file.is_file():
            raise WarpwiseError(f"{file} is not a plain file, so it cannot be written. Choose another name.")
        if endings and file.suffix.lower() not in endings:
            raise WarpwiseError(f"{file} must end in one of {', '.join(endings)}, which sets its format.")
        if file.resolve() in taken:
            raise WarpwiseError(f"{file} is named for two outputs. Give each its own name.")
        folder = next(parent for parent in file.resolve().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise WarpwiseError(f"Cannot write {file}: {folder} is not a folder that you may write to.")
        taken.add(file.resolve())


def write_all(writers: Mapping[Path, Writer], *, private: bool = False) -> None:
    """Write every file beside its place, and move them there only when all are whole.

    A private file is readable by its owner alone from the moment it exists.
    """
    drafts: dict[Path, Path] = {}
    try:
        for file, write in writers.items():
            target = file.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".{secrets.token_hex(8)}{file.suffix.lower()}")
            kept_mode = target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666
            draft.touch(0o600 if private else kept_mode, exist_ok=False)
            write(draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        for file, draft in drafts.items():
            draft.replace(file)
    except OSError as error:
        raise WarpwiseError(f"Cannot write {file}: {error.strerror or error}.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def table_writer(columns: Mapping[str, Any]) -> Writer:
    """Writes named columns in the format that the file's ending calls for."""

    def write(file: Path) -> None:
        import pandas as pd

        workbook = file.suffix == ".xlsx"
        table = pd.DataFrame(dict(columns)).rename(columns=_inert)
        for k in range(table.shape[1]):
            if table.dtypes.iloc[k].kind not in "biuf":
                table.isetitem(k, table.iloc[:, k].astype(object).map(lambda cell: _inert(cell, workbook)))
        if workbook:
            if len(table) >= 1 << 20 or table.shape[1] > 1 << 14:
                raise WarpwiseError(
                    f"A workbook cannot hold {len(table):,} rows of {table.shape[1]:,}. Write a CSV file."
                )
            table.to_excel(file, index=False)
        else:
            table.to_csv(file, index=False, sep="," if file.suffix == ".csv" else "\t")

    return write


def _inert(cell: Any, workbook: bool = True) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    from warpwise.files.cells import is_number

    if not isinstance(cell, str):
        return str(cell) if getattr(cell, "tzinfo", None) else cell  # Workbooks have no time zones.
    cell = ILLEGAL_CHARACTERS_RE.sub(" ", cell) if workbook else cell
    return f"'{cell}" if len(cell) > 1 and cell[0] in "=+-@\t\r" and not is_number(cell) else cell
