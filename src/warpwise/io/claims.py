"""Telling a column that is a clock from one that is a channel."""

import numpy as np

from warpwise.core.clock import unix_unit
from warpwise.core.types import Array
from warpwise.io.clock import EVENLY, GLANCE, Claim, ColumnClock, is_steady
from warpwise.io.counters import counted
from warpwise.io.dates import Times
from warpwise.io.headings import Heading, heading_of
from warpwise.io.table import Column

STRAY, STRAY_AT_A_GLANCE = 0.05, 0.3  # the steps that may go against the others, as a share of them
SHORT_COUNT = 4  # A counter that wraps sooner, as a sub-frame's may, turns as often as a signal.
DISORDER = 0.1  # Of their span. Stamps that step back by less are still a clock.


def as_clock(column: Column, first: bool, insisted: bool = False) -> ColumnClock | None:
    """The column as a clock, if it could be one. `first` says whether it stands before all other columns of values."""
    if column.kind == "text" or len(column.cells) < 2:
        return None
    if column.kind == "time":
        read = column.times(EVENLY)
        return (
            ColumnClock(column, read, Claim.TIME)
            if np.fmax.reduce(read.seconds) > np.fmin.reduce(read.seconds)
            else None
        )
    heading = heading_of(column.name, column.unit)
    insisted = insisted or heading.only_time or _are_stamps(column, heading, first)
    if not insisted and (heading.signal or column.parsed[1] is not None or _is_plainly_a_signal(column.parsed[0])):
        return None
    values = np.asarray(column.numbers(EVENLY), float)
    known = values if (finite := np.isfinite(values)).all() else values[finite]
    if not len(known) or known.min() == known.max():
        return None
    claim = Claim.AXIS if heading.axis else Claim.TIME
    if not (heading.time or heading.axis or heading.perhaps_time or heading.measured or unix_unit(known)):
        if (counts := counted(values, heading.samples or (heading.counts and heading.packets))) is not None:
            return ColumnClock(column, Times(counts), Claim.COUNT)
        claim = Claim.NUMBERING if heading.counts else claim
    if insisted:
        return ColumnClock(column, Times(values), claim)
    found = _claim(known, heading, first, column.name.isdigit()) if 2 * len(known) >= len(values) else None
    return None if found is None else ColumnClock(column, Times(values), found)


def _are_stamps(column: Column, heading: Heading, first: bool) -> bool:
    """Times that advance on the whole. As a channel they would do harm, however often they step back."""
    values, bad = column.parsed
    if bad is not None or not (
        heading.stamps or ((heading.time or (first and column.name.isdigit())) and unix_unit(values))
    ):
        return False
    behind = np.max(np.maximum.accumulate(values) - values)
    return bool(0 < behind < DISORDER * (float(values[-1]) - float(values[0])))


def _is_plainly_a_signal(values: Array) -> bool:
    head = values[:GLANCE]
    ups, downs = np.count_nonzero(head[1:] > head[:-1]), np.count_nonzero(head[1:] < head[:-1])
    turns = min(ups, downs) > max(STRAY_AT_A_GLANCE * max(ups, downs), 2)
    return bool(turns and not (head[0] % 1 == 0 and np.ptp(head) < SHORT_COUNT))


def _claim(times: Array, heading: Heading, first: bool, unnamed: bool) -> Claim | None:
    steps = np.diff(times)
    ups, downs = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if min(ups, downs) > STRAY * max(ups, downs) or ups + downs < 2:
        return None
    if heading.spectral and first and 2 * (ups + downs) > len(steps):
        return Claim.AXIS
    if heading.measured:
        return Claim.STEADY if first and not downs and is_steady(steps, False, False) else None
    if heading.time:
        return Claim.TIME if ups > downs or unix_unit(times) else None
    if unix_unit(times):  # So might a population be.
        return Claim.TIME if is_steady(np.abs(steps), True, True) else Claim.STEADY
    if heading.axis:
        return Claim.AXIS if 2 * (ups + downs) > len(steps) else None
    if heading.counts:
        return Claim.NUMBERING if ups > downs and not (times % 1).any() else None
    if heading.perhaps_time and heading.seconds and is_steady(steps, True, True):
        return Claim.TIME
    if downs or not (heading.perhaps_time or is_steady(steps, first, unnamed)):
        return None
    return Claim.COUNT if (steps == 1).all() and not heading.perhaps_time else Claim.STEADY
