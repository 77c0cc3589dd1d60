"""PX4's ULog, by pyulog: a stream for each topic, in seconds since the autopilot started."""

import io
from contextlib import redirect_stdout

import pyulog

from warpwise.io.files import require_room
from warpwise.io.formats.messages import stream_of
from warpwise.io.table import Contents, Marks, Opening


def read(opening: Opening) -> Contents:
    require_room(2 * opening.file.stat().st_size, opening.file)
    with opening.file.open("rb") as stream, redirect_stdout(io.StringIO()):  # It prints what it finds wrong.
        log = pyulog.ULog(stream)
    streams = []
    for topic in log.data_list:
        stamped = topic.data["timestamp"] > 0
        fields = {name: own[stamped] for name, own in topic.data.items() if "timestamp" not in name and name[0] != "_"}
        name = f"{topic.name}_{topic.multi_id}" if topic.multi_id else topic.name
        streams += stream_of(name, topic.data["timestamp"][stamped] / 1e6, fields)
    for table in streams[:1]:
        table.notes += ["is damaged in places, which were skipped"] * log.file_corruption
        table.notes += [f"its logger dropped messages {len(log.dropouts):,} time(s)"] * bool(log.dropouts)
    said = log.logged_messages
    events = Marks("message", [own.timestamp / 1e6 for own in said], [own.message for own in said])
    return Contents(streams, [events] if said else [])
