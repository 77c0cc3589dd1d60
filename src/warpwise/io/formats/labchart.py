"""ADInstruments LabChart's exports, as text and for MATLAB. Each stretch of recording is a block with its own start."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from warpwise.core.clock import DAY
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.clock import stated, steady
from warpwise.io.headings import heading_of
from warpwise.io.sheet import Sheet
from warpwise.io.streams import by_clock
from warpwise.io.table import Column, Contents, Marks, Opening, Table
from warpwise.io.time_units import EPOCHS

VARIABLES = frozenset({"data", "datastart", "dataend", "samplerate", "titles"})
OPENING = r'"?Interval='
EXCEL, MATLAB = EPOCHS
MOST_COMMENTS = 8  # on one row


class Block(NamedTuple):
    column: Column
    began: float | None  # the Unix time of its first sample
    rate: float
    start: float = 0.0  # in the file's own seconds


def recognises(sheet: Sheet) -> bool:
    return sheet.mentions("channeltitle=") and sheet.find(OPENING, 1) is not None


def read(sheet: Sheet) -> Contents:
    blocks = [_text_block(section) for section in sheet.sections(OPENING)]
    return Contents(_joined([block for own in blocks for block in own], sheet.opening))


def _text_block(sheet: Sheet) -> list[Block]:
    header = {}
    for at, row in sheet.rows():  # noqa: B007
        if not row[0].endswith("="):
            break
        header[row[0].lower()] = row[1:]
    step, _, unit = "".join(header.get("interval=", [])[:1]).partition(" ")
    rate = 1 / (sheet.number(0, step, "the Interval") * (heading_of("time", unit).seconds or 1))
    titles = "\t".join(header.get("channeltitle=", [])).rstrip("\t").split("\t")
    values = [cell for cell in row if cell and not cell.startswith("#")]
    if "channeltitle=" not in header or len(values) < len(titles):
        raise WarpwiseError(f"{sheet.place(at)} should have a sample for each ChannelTitle in LabChart's header.")
    leading = ["Date", "Time"][2 - min(len(values) - len(titles), 2) :]
    names = [*leading, *(title or f"Channel {k}" for k, title in enumerate(titles, 1))]
    units = [""] * len(leading) + [own.strip("*") for own in header.get("unitname=", [])]
    columns = sheet.table(at, names + [""] * MOST_COMMENTS, units).stating([]).columns

    start = 0.0
    if leading and (times := columns[len(leading) - 1]).kind == "number" and len(seconds := times.floats()) > 1:
        start, lasted = seconds[0], seconds[-1] - seconds[0]  # A selection starts late, and may have been thinned.
        rate /= max(round(rate * lasted / (len(seconds) - 1)), 1)
    days = "".join(header.get("exceldatetime=", [])[:1])
    began = round((sheet.signed(days) - EXCEL) * DAY, 5) if cells.is_number(days) else None
    if began is not None and header.get("timeformat=", [""])[0] == "StartOfBlock":
        began += start
    channels = [replace(own, cells=own.floats()) for own in columns[len(leading) : len(names)]]
    comments = _comment_column(columns[len(names) :], len(channels[0].cells))
    return [Block(own, began, rate, start) for own in (*channels, comments)]


def _comment_column(columns: list[Column], length: int) -> Column:
    """Each comment begins with the number of its channel, or with a star for all."""
    rows = zip(*(column.cells.tolist() for column in columns))
    texts = ["; ".join(re.sub(r"#[*\d]+ ", "", cell) for cell in row if cell and isinstance(cell, str)) for row in rows]
    return Column("Comment", np.array(texts or [""] * length, object), part="label")


def of_variables(stored: dict[str, Any], opening: Opening) -> Contents:
    """All samples lie in one vector. The other variables have a row for each channel and a column for each block."""
    titles = [title.strip() for title in np.atleast_1d(stored["titles"])]
    titles = [f"{title}_{k}" if title in titles[:k] else title for k, title in enumerate(titles)]

    def each(name: str, default: float = 0.0) -> Array:
        return np.reshape(stored.get(name, np.full(np.size(stored["datastart"]), default)), (len(titles), -1))

    starts, stops, rates = each("datastart").astype(int), each("dataend").astype(int), each("samplerate")
    units = ["", *(unit.strip() for unit in np.atleast_1d(stored.get("unittext", [])))]
    began = ((np.atleast_1d(stored.get("blocktimes", np.nan)) - MATLAB) * DAY).round(4)
    blocks: list[Block] = []
    for channel, block in zip(*np.nonzero(starts > 0)):
        at = channel, block
        values = (stored["data"][starts[at] - 1 : stops[at]] + each("scaleoffset")[at]) * each("scaleunits", 1.0)[at]
        column = Column(titles[channel], values, units[max(int(each("unittextmap")[at]), 0)], "channel")
        blocks.append(Block(column, float(began[block]) if np.isfinite(began).all() else None, float(rates[at])))
    return Contents(_joined(blocks, opening), _comments(stored, began))


def _comments(stored: dict[str, Any], began: Array) -> list[Marks]:
    """Each row of `com` gives a channel, a block, a tick, a kind and a text."""
    if not np.size(stored.get("com", [])):
        return []
    _, blocks, ticks, _, texts = np.reshape(stored["com"], (-1, 5)).astype(int).T
    times = np.nan_to_num(began - began[0])[blocks - 1] + ticks / np.atleast_1d(stored["tickrate"])[blocks - 1]
    return [Marks("Comment", times, np.char.strip(np.atleast_1d(stored["comtext"]))[texts - 1])]


def _joined(blocks: list[Block], opening: Opening) -> list[Table]:
    by_name: dict[str, list[Block]] = {}
    for block in blocks:
        by_name.setdefault(block.column.name, []).append(block)
    first, channels = min(blocks, key=lambda block: block.began or 0), []
    for own in by_name.values():
        starts = [first.start + (block.began or 0) - (first.began or 0) for block in own]
        times = np.concatenate([at + np.arange(len(one.column.cells)) / one.rate for at, one in zip(starts, own)])
        if (np.diff(times) <= 0).any() or len({block.column.unit for block in own}) > 1:
            raise WarpwiseError(
                f"{opening.file} has LabChart blocks that give no start times, or differ in their units. Export each "
                "to its own file."
            )
        column = replace(own[0].column, cells=np.concatenate([block.column.cells for block in own]))
        clock = stated(times, own[0].began) if own[1:] else steady(len(times), own[0].rate, starts[0], own[0].began)
        channels += [(column, clock)] * bool(column.part != "label" or (column.cells != "").any())
    return by_clock(channels)
