"""ROS 1 bags and MCAP files of ROS 2, by rosbags: a stream for each topic of numbers, and events for those of text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from warpwise.io.formats.messages import stream_of
from warpwise.io.streams import starting_at
from warpwise.io.table import Contents, Marks, Opening

LONGEST_ARRAY = 64  # A longer one is a scan or a picture.
BULKY = ("Image", "CompressedImage", "PointCloud", "PointCloud2", "OccupancyGrid", "CameraInfo", "TFMessage", "Log")
SIMULATED = 9e8  # Seconds. A clock that reads less than the year 1998 is a simulator's, or was never set.
LATEST = 60  # seconds by which a message may be logged after it was taken
UNITS = {"angular_velocity": "rad/s", "linear_acceleration": "m/s²", "magnetic_field": "T", "fluid_pressure": "Pa"}


def read(opening: Opening) -> Contents:
    topics: dict[str, list[tuple[int, Any]]] = defaultdict(list)
    with AnyReader([opening.file], default_typestore=get_typestore(Stores.LATEST)) as bag:
        light = [own for own in bag.connections if own.msgtype.rpartition("/")[2] not in BULKY]
        wanted = [own for own in light if own.topic.strip("/") == (opening.part or "").strip("/")] or light
        for connection, logged, raw in bag.messages(wanted) if wanted else ():
            topics[connection.topic.strip("/")].append((logged, bag.deserialize(raw, connection.msgtype)))
        origin = bag.start_time // 10**9
    streams, events = [], []
    for topic, messages in sorted(topics.items()):
        seconds = (_stamps(messages) - origin * 10**9) / 1e9
        if isinstance(getattr(messages[0][1], "data", None), str):
            events.append(Marks(topic, seconds, [message.data for _, message in messages]))
        else:
            table = pd.DataFrame([dict(_numbers(message, "")) for _, message in messages])
            units = {name: UNITS.get(name.partition(".")[0], "") for name in table}
            streams += stream_of(topic, seconds, dict(table.items()), units)
    return Contents(starting_at(streams, datetime.fromtimestamp(origin, UTC) if origin > SIMULATED else None), events)


def _stamps(messages: list[tuple[int, Any]]) -> np.ndarray:
    """In nanoseconds: when the sensor took each, if it says so on the recorder's clock, or else when it was logged."""
    logged = np.array([time for time, _ in messages])
    if not hasattr(getattr(messages[0][1], "header", None), "stamp"):
        return logged
    taken = np.array([own.header.stamp.sec * 10**9 + own.header.stamp.nanosec for _, own in messages])
    return taken if np.abs(taken - logged).max() < LATEST * 1e9 else logged


def _numbers(value: Any, path: str) -> Iterator[tuple[str, float]]:
    """Each under its path in the message, as pose.position.x. Constants have names in capitals."""
    if is_dataclass(value):
        for name in (field.name for field in fields(value)):
            if not (name in ("header", "layout") or name.isupper() or name.startswith("_") or "covariance" in name):
                yield from _numbers(getattr(value, name), f"{path}.{name}" if path else name)
    elif isinstance(value, list | np.ndarray):
        for k, item in enumerate(value if len(value) <= LONGEST_ARRAY else ()):
            yield from _numbers(item, f"{path}.{k}")
    elif not isinstance(value, str):
        yield path, float(value)
