"""Garmin's FIT, by fitdecode: an activity's records, with its laps as events."""

import warnings
from datetime import datetime
from typing import Any

import fitdecode
import numpy as np
import pandas as pd

from warpwise.io.formats.messages import stream_of
from warpwise.io.streams import starting_at
from warpwise.io.table import Contents, Marks, Opening

SEMICIRCLE = 180 / 2**31  # degrees


def read(opening: Opening) -> Contents:
    stamps, records, units, laps = [], [], dict[str, str](), []
    for message in _messages(opening):
        stamp = message.get_value("timestamp", fallback=None)
        if message.name == "record" and isinstance(stamp, datetime):
            stamps.append(stamp)
            records.append(_numbers(message, units))
        elif message.name == "lap" and isinstance(start := message.get_value("start_time", fallback=None), datetime):
            laps.append(start)
    if not stamps:
        return Contents([])
    seconds, starts = (np.array([(stamp - stamps[0]).total_seconds() for stamp in own]) for own in (stamps, laps))
    fields = pd.DataFrame(records).groupby(seconds, sort=False).first()  # One moment may take several records.
    streams = stream_of("record", fields.index.to_numpy(), dict(fields.items()), units)
    events = Marks("lap", starts, [f"lap {k}" for k in range(1, len(laps) + 1)])
    return Contents(starting_at(streams, stamps[0]), [events] if laps else [])


def _messages(opening: Opening) -> list[Any]:
    """A watch whose battery ran out leaves a file that ends early."""
    found = []
    try:
        with fitdecode.FitReader(opening.file) as frames:
            for frame in frames:
                found += [frame] * (frame.frame_type == fitdecode.FIT_FRAME_DATA)
    except fitdecode.FitEOFError:
        warnings.warn("is cut short, and was read as far as it goes", stacklevel=1)
    return found


def _numbers(message: Any, units: dict[str, str]) -> dict[str, float]:
    """A record's measurements, whose units are added to `units`. An enhanced field is the same with a wider range."""
    numbers = {}
    for field in message.fields:
        name, angle = field.name.removeprefix("enhanced_"), field.units == "semicircles"
        if (
            type(field.value) in (int, float)
            and not name.startswith("unknown")
            and (name != field.name or name not in numbers)
        ):
            numbers[name] = field.value * SEMICIRCLE if angle else field.value
            units[name] = "deg" if angle else field.units or ""
    return numbers
