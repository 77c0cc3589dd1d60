"""Writing tables, in which users' text stays text, and which read back as they were."""

import io
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import with_unit
from warpwise.core.writing import Writer

if TYPE_CHECKING:
    import pandas as pd

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
LONGEST_NUMBER = 10**15  # A workbook keeps fifteen digits, so longer whole numbers go in as text.
MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = (1 << 20) - 1, 1 << 14, (1 << 15) - 1  # of a workbook
_CONTROLS = re.compile(r"[\0-\10\13\14\16-\37]")
_AS_GIVEN = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def table_writer(columns: Mapping[str, ArrayLike]) -> Writer:
    """Writes named columns in the format that the file's ending calls for.

    A DataFrame's `attrs` may give the columns' "units", which join their names, and say which are "labels".
    """

    def write(file: Path) -> None:
        import pandas as pd

        stated = getattr(columns, "attrs", {})
        table = pd.DataFrame(dict(columns), copy=False)
        table = table.rename(columns=lambda name: with_unit(name, stated.get("units", {}).get(name, "")))
        if file.suffix == ".parquet":
            table.attrs = {"labels": list(stated.get("labels", ()))}
            _write_parquet(table, file)
        elif file.suffix == ".xlsx":
            _write_workbook(_inert_table(table, workbook=True), file)
        else:
            _inert_table(table, workbook=False).to_csv(file, index=False, sep="," if file.suffix == ".csv" else "\t")

    return write


def _write_workbook(table: "pd.DataFrame", file: Path) -> None:
    """It is made in memory, so that a full disk is one plain error."""
    import pandas as pd

    if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
        raise WarpwiseError(f"A workbook cannot hold {len(table):,} rows of {table.shape[1]:,}. Write a CSV file.")
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter", engine_kwargs={"options": _AS_GIVEN}) as book:
        table.to_excel(book, index=False)
    file.write_bytes(content.getbuffer())


def _write_parquet(table: "pd.DataFrame", file: Path) -> None:
    """A column has one type there. Nothing runs its text, which therefore stays as it is."""
    for name in table.columns[table.dtypes == "object"]:
        column = table[name].mask(table[name].eq("")).convert_dtypes()
        table[name] = column.map(str, na_action="ignore").astype("string") if column.dtype == "object" else column
    try:
        table.to_parquet(file, index=False)
    except ImportError:
        raise WarpwiseError(
            'Writing Parquet needs pyarrow. In the project\'s folder, run: pip install ".[formats]"'
        ) from None


def _inert_table(table: "pd.DataFrame", workbook: bool) -> "pd.DataFrame":
    table = table.set_axis([_inert(name, True, not k) for k, name in enumerate(table.columns)], axis=1)
    for k in range(table.shape[1]):
        kind = table.dtypes.iloc[k].kind
        if kind not in "biuf" or (workbook and kind in "iu" and table.iloc[:, k].abs().max() >= LONGEST_NUMBER):
            table.isetitem(k, table.iloc[:, k].astype(object).map(partial(_inert, workbook=workbook, leads=not k)))
    return table


def _inert(cell: object, workbook: bool, leads: bool) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula, and a row's first cell from being a comment."""
    from warpwise.io.cells import escaped

    if not isinstance(cell, str):
        # Workbooks have no time zones, and round times to milliseconds.
        finer = getattr(cell, "microsecond", 0) % 1000 > 0 or getattr(cell, "nanosecond", 0) > 0
        long = isinstance(cell, int) and abs(cell) >= LONGEST_NUMBER
        return str(cell) if getattr(cell, "tzinfo", None) or finer or long else cell
    if workbook and len(cell) > LONGEST_TEXT:
        raise WarpwiseError(f"A workbook cannot hold a text of {len(cell):,} characters. Write a CSV file.")
    cell = _CONTROLS.sub(" ", cell) if workbook else cell
    return f"'{cell}" if leads and cell.startswith("#") and cell != "#" else escaped(cell)
