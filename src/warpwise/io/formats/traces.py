"""Channels that were recorded in stretches, each with its own start, as seismograms are."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from warpwise.core.types import Array
from warpwise.io.clock import stated, steady
from warpwise.io.streams import by_clock, starting_at
from warpwise.io.table import Column, Table


class Trace(NamedTuple):
    codes: list[str]  # of the network, the station, the location and the channel
    began: float  # Unix time
    rate: float
    samples: Array
    unit: str = ""


def streams_of_traces(traces: list[Trace]) -> list[Table]:
    """A lone station's channels go by their own codes, so that they match another station's."""
    if not traces:
        return []
    origin, one_station = min(trace.began for trace in traces), len({tuple(own.codes[:-1]) for own in traces}) == 1
    stretches: dict[str, list[Trace]] = {}
    for trace in sorted(traces, key=lambda own: own.began):
        stretches.setdefault(trace.codes[-1] if one_station else ".".join(trace.codes), []).append(trace)
    channels, repeated = [], 0
    for name, own in sorted(stretches.items()):
        if len(own) == 1:
            samples, clock = own[0].samples, steady(len(own[0].samples), own[0].rate, own[0].began - origin)
        else:
            times = np.concatenate([one.began - origin + np.arange(len(one.samples)) / one.rate for one in own])
            fresh = np.r_[True, times[1:] > np.maximum.accumulate(times[:-1]) + 0.5 / own[0].rate]
            samples, clock = np.concatenate([one.samples for one in own])[fresh], stated(times[fresh])
            repeated += int((~fresh).sum())
        channels.append((Column(name, samples, own[0].unit, "channel"), clock))
    tables = starting_at(by_clock(channels), datetime.fromtimestamp(origin, UTC))
    tables[0].notes += [f"left out {repeated:,} sample(s) where two stretches overlap"] * bool(repeated)
    return tables
