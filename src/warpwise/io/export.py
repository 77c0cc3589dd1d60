"""Writing tables, in which users' text stays text."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.writing import Writer

if TYPE_CHECKING:
    import pandas as pd

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
LONGEST_NUMBER = 10**15  # A workbook keeps fifteen digits, so longer whole numbers go in as text.


def table_writer(columns: Mapping[str, ArrayLike]) -> Writer:
    """Writes named columns in the format that the file's ending calls for."""

    def write(file: Path) -> None:
        import pandas as pd

        if file.suffix == ".parquet":
            return _write_parquet(pd.DataFrame(dict(columns), copy=False), file)
        workbook = file.suffix == ".xlsx"
        table = pd.DataFrame(dict(columns)).rename(columns=_inert)
        for k in range(table.shape[1]):
            kind = table.dtypes.iloc[k].kind
            if kind not in "biuf" or (workbook and kind in "iu" and table.iloc[:, k].abs().max() >= LONGEST_NUMBER):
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


def _inert(cell: object, workbook: bool = True) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    from warpwise.io.cells import is_number

    if not isinstance(cell, str):
        # Workbooks have no time zones, and round times to milliseconds.
        finer = getattr(cell, "microsecond", 0) % 1000 > 0 or getattr(cell, "nanosecond", 0) > 0
        long = isinstance(cell, int) and abs(cell) >= LONGEST_NUMBER
        return str(cell) if getattr(cell, "tzinfo", None) or finer or long else cell
    cell = ILLEGAL_CHARACTERS_RE.sub(" ", cell) if workbook else cell
    return f"'{cell}" if len(cell) > 1 and cell[0] in "=+-@\t\r" and not is_number(cell) else cell
