"""Logs of messages, in which each topic is a stream and each message has a stamp of its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from warpwise.core.types import Array
from warpwise.io.clock import stated
from warpwise.io.table import Column, Table


def stream_of(
    topic: str, seconds: Array, fields: Mapping[str, Any], units: Mapping[str, str] | None = None
) -> list[Table]:
    """The topic as a table, or none if it never gives a number at two different times. None is a missing value."""
    rows, columns = np.argsort(seconds, kind="stable"), []
    for name, values in fields.items():
        numbers = np.array(values, float)[rows]
        numbers[np.isinf(numbers)] = np.nan  # A range finder writes that where it sees nothing.
        columns += [Column(name, numbers, (units or {}).get(name, ""), "channel")] * (not np.isnan(numbers).all())
    if not columns or not np.ptp(seconds):
        return []
    late = np.count_nonzero(np.diff(seconds) < 0)
    notes = [f"sorted {topic} by its stamps, which step back {late:,} time(s)"] * bool(late)
    return [Table(columns, stated(seconds[rows]), topic, notes=notes)]
