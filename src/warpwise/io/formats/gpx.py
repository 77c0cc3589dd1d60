"""GPX, by gpxpy: the points of its tracks or else of its routes, with the numbers in their extensions."""

from contextlib import suppress
from typing import Any

import gpxpy
import numpy as np
import pandas as pd

from warpwise.io.files import read_text
from warpwise.io.formats.messages import stream_of
from warpwise.io.streams import starting_at
from warpwise.io.table import Column, Contents, Opening, Table

UNITS = {"latitude": "deg", "longitude": "deg", "elevation": "m", "speed": "m/s", "hr": "bpm", "atemp": "°C"}


def read(opening: Opening) -> Contents:
    document = gpxpy.parse(read_text(opening.file))
    points: list[Any] = list(document.walk(only_points=True)) or [p for route in document.routes for p in route.points]
    timed = [point for point in points if point.time]
    fields = dict(pd.DataFrame(map(_numbers, timed or points), dtype=float).dropna(axis=1, how="all").items())
    if not timed:  # A route that was only planned.
        columns = [
            Column(str(name), own.to_numpy(), UNITS.get(str(name), ""), "channel") for name, own in fields.items()
        ]
        return Contents([Table(columns)] * bool(columns))
    streams = stream_of(
        "track", np.array([(point.time - timed[0].time).total_seconds() for point in timed]), fields, UNITS
    )
    for table in streams:
        table.notes += [f"left out {len(points) - len(timed):,} point(s) with no time"] * (len(timed) < len(points))
    return Contents(starting_at(streams, timed[0].time))


def _numbers(point: Any) -> dict[str, float | None]:
    numbers = {name: getattr(point, name, None) for name in ("latitude", "longitude", "elevation", "speed")}
    for element in (element for extension in point.extensions for element in extension.iter()):
        with suppress(TypeError, ValueError):
            numbers[element.tag.rpartition("}")[2]] = float(element.text)
    return numbers
