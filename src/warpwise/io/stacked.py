"""A table of stacked trials, with a column of ids or a clock that starts again, as a table for each."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np

from warpwise.core.names import bare_name
from warpwise.core.types import Array
from warpwise.io.headings import heading_of
from warpwise.io.table import Column, Table

_WHOSE = r"trial|batch|lot|run|subj(?:ect)?|participant|patient|person|specimen|well|curve|series|rep(?:etition)?"
_ID = re.compile(rf"(?:{_WHOSE})[ _.-]?(?:id|no|nr|num|number|name|code|#)?|(?:[a-z]+[ _.])?id")
FEWEST_ROWS = 4  # of a trial
NEAR_ITS_START = 0.1  # of a clock's range


def stacked_trials(table: Table, chosen: Collection[Column], by_ids_alone: bool) -> dict[str, Table]:
    """By their ids, or else their numbers from 0; or none. Columns that are `chosen` as labels part nothing."""
    free = [column for column in table.columns if column not in chosen]
    if table.clock or len(table) < 2 * FEWEST_ROWS:
        return {}
    ids = [column for column in free if _ID.fullmatch(bare_name(column.name)) and _in_blocks(column)]
    starts = np.flatnonzero(np.any([np.zeros(len(table), bool), *map(_changes, ids)], axis=0))
    first_valued = next((column for column in table.columns if column.kind != "text" and column not in ids), None)
    restarts = [rows for own in free if len(rows := _restarts(own, own is first_valued, starts))]
    starts = np.union1d(starts, restarts[0]) if restarts else starts if by_ids_alone else starts[:0]
    borders = [0, *starts.tolist(), len(table)]
    if not len(starts) or np.diff(borders).min() < FEWEST_ROWS:
        return {}
    names = _names(ids, borders) or next(filter(None, (_names([own], borders) for own in free if _is_code(own))), None)
    return {
        name: replace(table, columns=[_rows_of(own, start, stop, own in ids) for own in table.columns], notes=[])
        for name, (start, stop) in zip(names or map(str, range(len(borders))), pairwise(borders))
    }


def _changes(column: Column) -> Array:
    return np.r_[False, column.cells[1:] != column.cells[:-1]]


def _is_code(column: Column) -> bool:
    return column.kind == "text" or heading_of(column.name, column.unit).code


def _in_blocks(column: Column) -> bool:
    """A count that steps with every row is none."""
    return column.kind != "time" and 0 < _changes(column).sum() < len(column.cells) / FEWEST_ROWS


def _restarts(column: Column, first: bool, between_ids: Array) -> Array:
    """The rows at which a clock goes back to about its start. A counter also wraps, so it needs an id too."""
    heading = heading_of(column.name, column.unit)
    sure = heading.only_time or (first and (heading.axis or heading.time))
    if column.kind != "number" or not (sure or (len(between_ids) and (heading.counts or heading.time))):
        return np.empty(0, int)
    values = column.parsed[0]
    back = np.flatnonzero(values[1:] < values[:-1]) + 1
    if not len(back) or not (sure or np.isin(back, between_ids).all()):
        return back[:0]
    starts = values[np.r_[0, back]]
    anew = np.ptp(starts) <= NEAR_ITS_START * (np.nanmax(values) - np.nanmin(values))
    return back if anew or np.isin(back, between_ids).all() else back[:0]


def _names(columns: list[Column], borders: list[int]) -> list[str] | None:
    """If these columns give each trial one of its own."""
    if not columns or any(np.setdiff1d(np.flatnonzero(_changes(own)), borders).size for own in columns):
        return None
    names = ["/".join(_spelt(own.cells[row]) for own in columns) for row in borders[:-1]]
    return names if len(set(names)) == len(names) else None


def _spelt(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _rows_of(column: Column, start: int, stop: int, is_id: bool) -> Column:
    part = "label" if is_id else column.part
    return replace(column, cells=column.cells[start:stop], part=part, place=lambda row: column.place(start + row))
