"""ADInstruments LabChart's exports, as text and for MATLAB. Each stretch of recording is a block with its own start."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from warpwise.core.clock import DAY
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io import cells
from warpwise.io.clock import stated, steady
from warpwise.io.headings import heading_of
from warpwise.io.sheet import Sheet
from warpwise.io.streams import by_clock
from warpwise.io.table import Column, Contents, Events, Opening, Table
from warpwise.io.time_units import EPOCHS

VARIABLES = frozenset({"data", "datastart", "dataend", "samplerate", "titles"})
OPENING = r'"?Interval='
EXCEL, MATLAB = EPOCHS
Block = tuple[Column, float | None, float]  # one channel's samples, the Unix time of the first, and their rate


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
    titles = [title for title in header.get("channeltitle=", []) if title]
    values = [cell for cell in row if cell and not cell.startswith("#")]
    if not titles or len(values) < len(titles):
        raise WarpwiseError(f"{sheet.place(at)} should have a sample for each ChannelTitle in LabChart's header.")
    leading = ["Date", "Time"][2 - min(len(values) - len(titles), 2) :]
    units = [""] * len(leading) + [own.strip("*") for own in header.get("unitname=", [])]
    table = sheet.table(at, [*leading, *titles, "Comment"], units).stating([])
    comments = table.columns[-1]
    texts = [re.sub(r"#[*\d]+ ", "", cell) if isinstance(cell, str) else "" for cell in comments.cells.tolist()]
    columns = [*table.columns[len(leading) : -1], replace(comments, cells=np.array(texts, object), part="label")]
    days = "".join(header.get("exceldatetime=", [])[:1])
    began = round((sheet.signed(days) - EXCEL) * DAY, 5) if cells.is_number(days) else None
    return [(own if own.part == "label" else replace(own, cells=own.floats()), began, rate) for own in columns]


def of_variables(stored: dict[str, Any], opening: Opening) -> Contents:
    """All samples lie in one vector. The other variables have a row for each channel and a column for each block."""
    titles = [title.strip() for title in np.atleast_1d(stored["titles"])]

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
        blocks.append((column, float(began[block]) if np.isfinite(began).all() else None, float(rates[at])))
    return Contents(_joined(blocks, opening), _comments(stored, began))


def _comments(stored: dict[str, Any], began: Array) -> list[Events]:
    """Each row of `com` gives a channel, a block, a tick, a kind and a text."""
    if not np.size(stored.get("com", [])):
        return []
    _, blocks, ticks, _, texts = np.reshape(stored["com"], (-1, 5)).astype(int).T
    times = np.nan_to_num(began - began[0])[blocks - 1] + ticks / np.atleast_1d(stored["tickrate"])[blocks - 1]
    return [Events("Comment", times, np.char.strip(np.atleast_1d(stored["comtext"]))[texts - 1])]


def _joined(blocks: list[Block], opening: Opening) -> list[Table]:
    by_name: dict[str, list[Block]] = {}
    for block in blocks:
        by_name.setdefault(block[0].name, []).append(block)
    origin, channels = min((began for _, began, _ in blocks if began is not None), default=None), []
    for own in by_name.values():
        starts = [(began or 0) - (origin or 0) for _, began, _ in own]
        column = replace(own[0][0], cells=np.concatenate([column.cells for column, *_ in own]))
        times = np.concatenate([start + np.arange(len(one.cells)) / rate for start, (one, _, rate) in zip(starts, own)])
        if (np.diff(times) <= 0).any() or len({one.unit for one, *_ in own}) > 1:
            raise WarpwiseError(
                f"{opening.file} has LabChart blocks that give no start times, or differ in their units. Export each "
                "to its own file."
            )
        if column.part != "label" or (column.cells != "").any():
            began = None if origin is None else origin + starts[0]
            channels.append(
                (column, stated(times, began) if own[1:] else steady(len(times), own[0][2], starts[0], began))
            )
    return by_clock(channels)
