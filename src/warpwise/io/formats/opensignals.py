"""PLUX's OpenSignals text format: a header of JSON for each device, and their columns side by side."""

import json
import re

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import by_counter
from warpwise.io.dates import unix_time
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents, Part

HEADER, BODY = 1, 3  # lines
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
    began = unix_time(f"{devices[0].get('date')} {devices[0].get('time')}", "%Y-%m-%d %H:%M:%S.%f")
    table.clock = by_counter(table.columns[0], rate, began)
    return Contents([table])
