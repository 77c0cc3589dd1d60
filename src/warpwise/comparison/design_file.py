"""A design as people save it, with its rows matched to the trials by name."""

from collections import Counter
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath

import pandas as pd

from warpwise.comparison.study import some
from warpwise.core.errors import WarpwiseError
from warpwise.core.names import folded, position_of
from warpwise.io import cells
from warpwise.io.files import split_source
from warpwise.io.formats import READABLE, WORKBOOK
from warpwise.io.formats.workbook import sheet_of
from warpwise.io.table import Column, Opening
from warpwise.io.text import Text

LONGEST_TITLE = 20  # rows above the header


def read_design(source: Path, by: str) -> pd.DataFrame:
    """As text. The header is the first row that has the column `by`."""
    opening = Opening(*split_source(source))
    sheet = sheet_of(opening)[0] if opening.file.suffix.lower() in WORKBOOK.suffixes else Text.of(opening)
    head = list(islice(sheet.rows(), LONGEST_TITLE))
    start, names = next(((k, row) for k, row in head if len(row) > 1 and position_of(by, row) is not None), (None, []))
    if start is None:
        fullest = max((row for _, row in head), key=lambda row: sum(map(bool, row)), default=[])
        raise WarpwiseError(f"{source} has no column {by!r}. Its columns are: {', '.join(fullest)}.")
    rows = [row[: len(names)] for _, row in sheet.data_rows(start + 1)]
    if not rows:
        raise WarpwiseError(f"{source} has no rows below its header.")
    columns = list(zip_longest(names, *rows, fillvalue=""))
    return pd.DataFrame(
        {own[0] or str(k): [cells.unescaped(cell) for cell in own[1:]] for k, own in enumerate(columns)}
    )


def rows_for(table: pd.DataFrame, trials: list[str], title: str) -> pd.DataFrame:
    """One for each trial, with numbers as numbers. The column that names most trials is the one that names them."""
    spellings = [_spellings(name) for name in trials]
    key = max(table, key=lambda name: len({_plain(cell) for cell in table[name]} & set().union(*spellings)))
    names = [_plain(cell) for cell in table[key]]
    if twice := [name for name, count in Counter(names).items() if count > 1 and any(name in own for own in spellings)]:
        raise WarpwiseError(
            f"{title} has several rows for {some(twice)}. Give each trial one, under a name of its own."
        )
    row_of = {name: row for row, name in enumerate(names)}
    rows = [next((row_of[own] for own in each if own in row_of), None) for each in spellings]
    files = {row: {name for name, own in zip(trials, rows) if own == row} for row in set(rows) - {None}}
    if shared := [sorted(own) for own in files.values() if len(own) > 1]:
        raise WarpwiseError(f"One row of {title} fits {some(shared[0])}. Name the files there with their folders.")
    lone_trials = list(dict.fromkeys(name for name, row in zip(trials, rows) if row is None))
    lone_rows = [table[key].iloc[row] or "(blank)" for row in range(len(table)) if row not in files]
    faults = [f"No row of {title} names {some(lone_trials)}."] * bool(lone_trials)
    faults += [f"No trial has the name {some(lone_rows)}, from column {key!r}."] * bool(lone_rows and files)
    if faults:
        raise WarpwiseError(
            " ".join(faults) + " Each trial needs one row, with its file's name or its id in one column."
        )
    return table.apply(_typed).iloc[rows].reset_index(drop=True)


def _spellings(trial: str) -> list[str]:
    """From the most exact: its path, less ever more of its folders; and the id that it has in a stacked table."""
    path, stacked, own = trial.rpartition("#") if not Path(trial).exists() else (trial, "", "")
    parts = PurePosixPath(_plain(path if stacked else trial)).parts
    return ["/".join(parts[k:]) + stacked + _plain(own) for k in range(len(parts))] + [_plain(own)] * bool(stacked)


def _plain(name: str) -> str:
    name = folded(name).replace("\\", "/").removeprefix("./").removesuffix(".gz")
    return name.removesuffix(suffix) if (suffix := PurePosixPath(name).suffix) in READABLE else name


def _typed(column: pd.Series) -> pd.Series:
    """A column that is mostly numbers has NaN for any other cell, so that a slip does not make it groups."""
    own = Column(str(column.name), column.to_numpy(object), mark=cells.decimal_mark(column.tolist()) or ".")
    if own.kind != "number":
        spelt = {folded(cell): cell for cell in column[::-1]}
        return column.map(lambda cell: "" if cells.is_missing(cell) else spelt[folded(cell)])
    values = [cells.to_numbers(own.cells[k : k + 1], own.mark or ".")[0][0] for k in range(len(column))]
    return pd.Series(values, column.index)
