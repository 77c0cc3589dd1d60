"""C3D: points at the cameras' rate, analog channels at a multiple of it, and events.

The c3d library reads the header and the parameters. It would read frames one by one, so they are taken here at once.
"""

from itertools import count, takewhile
from typing import Any, BinaryIO

import c3d
import numpy as np
from c3d.c3d import DEC_to_IEEE_BYTES

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.formats.vicon import without_subject
from warpwise.io.table import Column, Contents, Marks, Opening, Table

KEY, BLOCK = 0x50, 512  # the second byte of every C3D file, and the size of its header
LONGEST_COUNT = 32767  # frames, beyond which programs differ in how they count
POINT_WORDS = 4  # X, Y, Z, and a residual that is negative where the point was not seen
MODELLED = ("ANGLE", "FORCE", "MOMENT", "POWER", "SCALAR")  # kinds of point that have units of their own


class _Store(c3d.Reader):
    def _check_metadata(self) -> None:
        """The library's own check refuses a rate such as 59.94 Hz, and one odd parameter."""

    @property
    def analog_per_frame(self) -> int:
        return int(self.header.analog_count // self.analog_used) if self.analog_used else 0

    def _continued(self, key: str) -> list[Any]:
        """A list of over 255 goes on in KEY2, KEY3 and so on."""
        parameters = takewhile(bool, (self.get(f"{key}{k}" if k > 1 else key) for k in count(1)))
        return [own for own in parameters if own.bytes]

    def texts(self, key: str) -> list[str]:
        lists = (own.string_array if len(own.dimensions) > 1 else [own.string_value] for own in self._continued(key))
        return [text.strip(" \0") for own in lists for text in np.ravel(own)]

    def for_each_analog(self, key: str, default: float) -> Array:
        values = []
        for own in self._continued(f"ANALOG:{key}"):
            own.dimensions = own.dimensions or [1]
            whole = "uint16_array" if self.analog_format_unsigned else "int16_array"
            values += np.ravel(own.float32_array if own.bytes_per_element == 4 else getattr(own, whole)).tolist()
        return np.array([*values, *[default] * self.analog_used][: self.analog_used], float)

    def frames(self) -> range:
        """Their numbers. The header's own have only 16 bits, and parameters give the longer ones."""
        ends = [self.get(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END")]
        first, last = int(self.header.first_frame), int(self.header.last_frame)
        if last < LONGEST_COUNT:
            return range(first, last + 1)
        if all(ends):
            first, last = (int(own.uint16_array[:2] @ [1, 1 << 16]) for own in ends)
            return range(first, last + 1)
        return range(first, max(last + 1, first + int(self.last_frame) * (self.last_frame > last)))


def read(opening: Opening) -> Contents:
    with opening.file.open("rb") as stream:
        head, size = stream.read(BLOCK), opening.file.stat().st_size
        if len(head) < BLOCK or head[1] != KEY or not BLOCK <= head[0] * BLOCK < size:
            raise WarpwiseError(f"{opening.file} does not begin as a C3D file does, so it is damaged or misnamed.")
        require_room(4 * size, opening.file)
        store = _Store(stream)
        words = _words(store, stream)
    frames, split = store.frames(), POINT_WORDS * int(store.point_used)
    rate = float(f"{store.point_rate or store.analog_rate / store.analog_per_frame:.7g}")
    streams = {
        "points": (_points(store, words[:, :split]), rate),
        "analogs": (_analogs(store, words[:, split:]), rate * store.analog_per_frame),
    }
    tables = [
        Table(columns, steady(len(columns[0].cells), hertz, (frames.start - 1) / rate), name)
        for name, (columns, hertz) in streams.items()
        if columns and len(words)
    ]
    if tables and len(words) < len(frames):
        tables[0].notes.append(f"has {len(words):,} of the {len(frames):,} frames that its header states")
    return Contents(tables, _events(store))


def _words(store: _Store, stream: BinaryIO) -> Array:
    """(frames, words): floats if the scale is negative, and else whole numbers."""
    width = POINT_WORDS * int(store.point_used) + int(store.analog_used) * store.analog_per_frame
    kind = np.dtype("f4" if store.point_scale < 0 else "i2").newbyteorder(">" if store.proc_type == "MIPS" else "<")
    stream.seek((int(store.header.data_block) - 1) * BLOCK)
    content = stream.read(len(store.frames()) * width * kind.itemsize)
    content = content[: len(content) - len(content) % max(width * kind.itemsize, 1)]
    words = (
        DEC_to_IEEE_BYTES(content) if store.proc_type == "DEC" and kind.kind == "f" else np.frombuffer(content, kind)
    )
    return words.reshape(-1, max(width, 1))


def _points(store: _Store, words: Array) -> list[Column]:
    labels, points = (
        store.texts("POINT:LABELS")[: store.point_used],
        words.reshape(len(words), store.point_used, POINT_WORDS),
    )
    scale = np.float32(store.point_scale if store.point_scale > 0 else 1)
    places = np.where((points[..., 3:] < 0) | ~np.isfinite(points[..., :3]), np.nan, points[..., :3] * scale)
    labels += [f"point {k}" for k in range(len(labels), store.point_used)]
    units = {label: store.texts(f"POINT:{kind}_UNITS") for kind in MODELLED for label in store.texts(f"POINT:{kind}S")}
    usual = store.texts("POINT:UNITS")
    return [
        Column(f"{name} {axis}", places[:, k, a], "".join(units.get(label, usual)[:1]), "channel")
        for k, (label, name) in enumerate(zip(labels, without_subject(labels)))
        for a, axis in enumerate("XYZ")
    ]


def _analogs(store: _Store, words: Array) -> list[Column]:
    if not words.size:
        return []
    if words.dtype.kind == "i" and store.analog_format_unsigned:
        words = words.astype(np.uint16)
    scales = store.for_each_analog("SCALE", 1) * store.for_each_analog("GEN_SCALE", 1)[0]
    analogs = (words.reshape(-1, store.analog_used) - store.for_each_analog("OFFSET", 0)) * scales
    labels, units = ([*store.texts(f"ANALOG:{key}"), *[""] * store.analog_used] for key in ("LABELS", "UNITS"))
    return [Column(label, values, unit, "channel") for values, label, unit in zip(analogs.T, labels, units)]


def _events(store: _Store) -> list[Marks]:
    """Older files keep them in the header."""
    marks: list[Any] = [
        (time, label.strip(" \0")) for time, label in zip(store.header.event_timings, store.header.event_labels)
    ]
    if (times := store.get("EVENT:TIMES")) and (labels := store.texts("EVENT:LABELS")):
        contexts = [*store.texts("EVENT:CONTEXTS"), *[""] * len(labels)]
        seconds = np.reshape(times.float32_array, (-1, 2)) @ [60, 1]
        marks = [(time, f"{context} {label}".strip()) for time, context, label in zip(seconds, contexts, labels)]
    return [Marks("event", *zip(*marks))] if marks else []
