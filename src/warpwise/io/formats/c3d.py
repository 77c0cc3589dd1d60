"""C3D, by ezc3d: points at the cameras' rate, analog channels at a multiple of it, and events."""

import struct
from itertools import count, takewhile
from typing import Any

import ezc3d
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.formats.vicon import without_subject
from warpwise.io.table import Column, Contents, Events, Opening, Table

KEY, BLOCK = 0x50, 512  # the second byte of every C3D file, and the size of its header
MODELLED = ("ANGLE", "FORCE", "MOMENT", "POWER", "SCALAR")  # kinds of point that have units of their own


def read(opening: Opening) -> Contents:
    with opening.file.open("rb") as stream:
        head, size = stream.read(BLOCK), opening.file.stat().st_size
    if len(head) < BLOCK or head[1] != KEY or not BLOCK <= head[0] * BLOCK < size:
        raise WarpwiseError(f"{opening.file} does not begin as a C3D file does, so it is damaged or misnamed.")
    require_room(8 * size, opening.file)
    store = ezc3d.c3d(str(opening.file))
    header, parameters = store["header"]["points"], store["parameters"]
    start = header["first_frame"] / header["frame_rate"]
    streams = {
        "points": (_points(store["data"]["points"], parameters["POINT"]), header["frame_rate"]),
        "analogs": (
            _analogs(store["data"]["analogs"][0], parameters["ANALOG"]),
            store["header"]["analogs"]["frame_rate"],
        ),
    }
    tables = [
        Table(columns, steady(len(columns[0].cells), rate, start), name)
        for name, (columns, rate) in streams.items()
        if columns and len(columns[0].cells)
    ]
    first, last = struct.unpack("<HH", head[6:10])
    if tables and first == header["first_frame"] + 1 and (frames := store["data"]["points"].shape[2]) <= last - first:
        tables[0].notes.append(f"has {frames:,} of the {last - first + 1:,} frames that its header states")
    return Contents(tables, _events(parameters.get("EVENT", {})))


def _listed(group: Any, key: str) -> list:
    """A list of over 255 goes on in KEY2, KEY3 and so on."""
    keys = takewhile(lambda own: own in group, (f"{key}{k}" if k > 1 else key for k in count(1)))
    return [value for own in keys for value in group[own]["value"]]


def _points(points: np.ndarray, group: Any) -> list[Column]:
    labels = _listed(group, "LABELS")[: points.shape[1]]
    units = {label: _listed(group, f"{kind}_UNITS") for kind in MODELLED for label in _listed(group, f"{kind}S")}
    return [
        Column(f"{name} {axis}", points[a, k], "".join(units.get(label, _listed(group, "UNITS"))[:1]), "channel")
        for k, (label, name) in enumerate(zip(labels, without_subject(labels)))
        for a, axis in enumerate("XYZ")
    ]


def _analogs(analogs: np.ndarray, group: Any) -> list[Column]:
    labels, units = ([*_listed(group, key), *[""] * len(analogs)] for key in ("LABELS", "UNITS"))
    return [Column(label, values, unit, "channel") for values, label, unit in zip(analogs, labels, units)]


def _events(group: Any) -> list[Events]:
    if "TIMES" not in group or not (labels := _listed(group, "LABELS")):
        return []
    minutes, seconds = np.reshape(group["TIMES"]["value"], (2, -1))
    contexts = [*_listed(group, "CONTEXTS"), *[""] * len(labels)]
    texts = [f"{context} {label}".strip() for context, label in zip(contexts, labels)][: len(seconds)]
    return [Events("event", (60 * minutes + seconds)[: len(texts)], texts)]
