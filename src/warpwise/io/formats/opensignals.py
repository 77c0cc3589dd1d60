"""PLUX's OpenSignals: text with a header of JSON and each device's columns side by side, or HDF5 with a group each."""

import json
import re
from typing import Any

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import by_counter, steady
from warpwise.io.dates import unix_time
from warpwise.io.formats.arrays import text_of
from warpwise.io.sheet import Sheet
from warpwise.io.table import Column, Contents, Part, Table

HEADER, BODY = 1, 3  # lines
_GROUPS: dict[str, Part] = {"raw": "channel", "digital": "label"}
_DIGITAL = r"DI|DO|[IO]\d"


def recognises(sheet: Sheet) -> bool:
    return sheet.find(r"\W*OpenSignals Text File", 1) is not None


def read(sheet: Sheet) -> Contents:
    try:
        devices = json.JSONDecoder().raw_decode(sheet.line(HEADER).lstrip("# "))[0]
        devices = sorted(devices.values(), key=lambda device: device.get("position", 0))
        names = [(k, str(name)) for k, device in enumerate(devices, 1) for name in device["column"]]
        rate = sheet.number(HEADER, str(devices[0]["sampling rate"]), "the sampling rate")
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise WarpwiseError(f"{sheet.place(HEADER)} should describe the devices, but is damaged ({error}).") from None
    parts: list[Part] = [
        "clock" if name == "nSeq" else "label" if re.fullmatch(_DIGITAL, name) else "channel" for _, name in names
    ]
    spelled = [f"device{k} {name}" if len(devices) > 1 else name for k, name in names]
    table = sheet.below(BODY).table(0, spelled).stating(parts)
    table.clock = by_counter(table.columns[0], rate, _began(devices[0]))
    return Contents([table])


def streams_of(store: Any) -> list[Table]:
    """The devices of an HDF5 file, or none if it is not of this kind."""
    tables = []
    for name, device in store.items():
        if device is None or "sampling rate" not in device.attrs or "raw" not in getattr(device, "keys", list)():
            continue
        columns = [
            Column(key, np.ravel(values), part="clock" if key == "nSeq" else part)
            for group, part in _GROUPS.items()
            for key, values in device.get(group, {}).items()
        ]
        rate, began = float(device.attrs["sampling rate"]), _began(device.attrs)
        counter = next((column for column in columns if column.part == "clock"), None)
        clock = by_counter(counter, rate, began) if counter else steady(len(columns[0].cells), rate, began=began)
        tables.append(Table(columns, clock, name))
    return tables


def _began(device: Any) -> float | None:
    return unix_time(" ".join(text_of(device.get(key, "")) for key in ("date", "time")), "%Y-%m-%d %H:%M:%S.%f")
