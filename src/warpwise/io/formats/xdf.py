"""Lab Streaming Layer's XDF, by pyxdf, which brings every stream onto the recorder's clock."""

import re
from typing import Any

import numpy as np
import pyxdf

from warpwise.io.clock import stated
from warpwise.io.dejitter import dejittered
from warpwise.io.files import require_room
from warpwise.io.table import Column, Contents, Marks, Opening, Table

_MARKS = r"marker|event|trigger|stim"


def read(opening: Opening) -> Contents:
    require_room(opening.file.stat().st_size, opening.file)
    tables, events = list[Table](), []
    for stream in pyxdf.load_xdf(str(opening.file), dejitter_timestamps=False)[0]:
        info, times, samples = stream["info"], stream["time_stamps"], stream["time_series"]
        name, rate = _text(info, "name"), float(_text(info, "nominal_srate") or 0)
        marks = re.search(_MARKS, _text(info, "type"), re.I)
        if _text(info, "channel_format") == "string" or (marks and not rate):
            events += [Marks(name, times, [" ".join(map(str, sample)) for sample in samples])] * bool(len(times))
        elif len(times) > 1:
            name += f" {len(tables) + 1}" * any(table.name == name for table in tables)
            described = _first(_first(info, "desc"), "channels").get("channel", [])
            described = described if len(described) == samples.shape[1] else [{}] * samples.shape[1]
            columns = [
                Column(
                    _text(channel, "label") or f"{name} {k}",
                    samples[:, k],
                    _text(channel, "unit"),
                    "label" if marks else "channel",
                )
                for k, channel in enumerate(described)
            ]
            times, resets = dejittered(times, rate) if rate else (np.maximum.accumulate(times), 0)
            notes = [f"the stamps of {name} step back {resets} time(s), and were carried on from there"] * bool(resets)
            notes += [f"{name} has no footer, so the recording may be cut short"] * ("footer" not in stream)
            tables.append(Table(columns, stated(times), name, notes=notes))
    return Contents(tables, events)


def _first(element: Any, key: str) -> Any:
    """pyxdf gives each child of an XML element as a list, and an empty one as None."""
    return next(iter((element or {}).get(key, ())), None) or {}


def _text(element: Any, key: str) -> str:
    return str(_first(element, key) or "")
