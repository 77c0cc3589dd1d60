"""The part that each column of a table plays: clock, channel or label."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from warpwise.core.clock import Clock
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.io.calendar import clock_of_parts, date_parts, with_date
from warpwise.io.claims import as_clock
from warpwise.io.clock import Claim, ColumnClock, by_counter, stated, steady
from warpwise.io.headings import heading_of
from warpwise.io.table import Column, Part, Table
from warpwise.io.time_units import unit_beside

ALMOST_EMPTY = 50  # A column with a value in at most one row of this many is a note, such as a rate written once.
FEW_CODES = 12  # A mostly empty column of no more whole numbers than this marks events.
FEWEST_TICKS = 3
LONGEST_EXACT = 2**53  # Larger whole numbers are identifiers, and would be rounded.


class Choice(NamedTuple):
    """What the user said about the columns."""

    channels: Collection[Column] = ()
    labels: Collection[Column] = ()
    clock: Column | None = None
    rate: float | None = None
    resets: bool = False


class Roles(NamedTuple):
    table: Table
    clock: Clock | None
    parts: dict[Column, Part]
    clocks: dict[Column, ColumnClock]  # The one that counts comes first. Its column may be joined from several.
    notes: list[str]

    def having(self, part: Part) -> list[Column]:
        return [column for column in self.table.columns if self.parts[column] == part]


def roles_of(table: Table, choice: Choice, title: str) -> Roles:
    chosen, named = set(choice.channels), set(choice.labels)
    dated = {part: column for part, column in date_parts(table).items() if column not in chosen}
    parts: dict[Column, Part] = dict.fromkeys(named | set(dated.values()), "label")
    calendar = clock_of_parts(dated) if named.isdisjoint(dated.values()) else None
    clocks = _clocks(table, choice, chosen, parts, calendar)
    parts |= dict.fromkeys(clocks, "clock")
    for column in table.columns:
        part = parts.get(column) or column.part or ("label" if _is_label(column, len(table.columns)) else "channel")
        if column in chosen and (part == "clock" or column in named or column.kind != "number"):
            what = "the clock" if part == "clock" else "a label"
            raise WarpwiseError(f"{title}: column {column.name!r} is {what}, so it cannot be a channel. Choose others.")
        parts[column] = "channel" if column in chosen else "unused" if chosen and part == "channel" else part
    coded = [column for column in table.columns if parts[column] == "channel" and column.null_code]
    roles = Roles(table, None, parts, clocks, [f"{own.name}: took {own.null_code:g} for missing" for own in coded])
    return roles._replace(clock=_counting_clock(roles, choice))


def _clocks(
    table: Table, choice: Choice, chosen: set[Column], taken: Collection[Column], calendar: ColumnClock | None
) -> dict[Column, ColumnClock]:
    valued = [column for column in table.columns if column.kind != "text"]
    found = []
    for column in valued:
        insisted = column is choice.clock or (column.part == "clock" and not table.clock)
        if column is choice.clock or (column not in taken and (insisted or column.part is None)):
            clock = as_clock(column, column is valued[0], insisted)
            if clock and (insisted or _is_named_so(clock) or (len(valued) > 1 and column not in chosen)):
                found.append(clock)
    if choice.clock in table.columns and all(clock.column is not choice.clock for clock in found):
        raise choice.clock.fault(0, "begins a column that never moves or is text, so it cannot be the `clock`")

    # Beside a real clock, what merely rises is a signal. So it is if there would be no other.
    real = table.clock or choice.clock or choice.rate or calendar or any(_is_real(clock) for clock in found)
    signals = len(valued) > len(found)
    if real or not signals:
        found = [c for c in found if _is_sure(c) or c.column is choice.clock or c.column.part]
    elif any(clock.heading.samples for clock in found):
        found = [clock for clock in found if clock.claim != Claim.AXIS or clock.heading.layers]
    elif any(clock.claim == Claim.AXIS for clock in found):
        found = [clock for clock in found if clock.claim != Claim.STEADY]
    joined = [calendar, *(with_date(clock, table, taken) for clock in found)]
    found = [clock for clock in joined if clock] + found
    if len(found) > 1:  # Times count before row numbers, and fine ones before coarse.
        strange = {clock for clock in found[1:] if _runs_apart(clock, found[0])}
        found.sort(key=lambda c: (c.column is not choice.clock, c.claim >= Claim.COUNT, c in strange, -c.ticks))
    return {clock.column: clock for clock in found}


def _runs_apart(clock: ColumnClock, first: ColumnClock) -> bool:
    """Whether it is another recording's, as y's is in a joined table."""
    if not (clock.unit and first.unit and first.ticks >= FEWEST_TICKS):
        return False
    own, lasted = np.ptp(clock.times) * clock.unit, np.ptp(first.times) * first.unit
    return bool(clock.name.endswith("_y") or abs(own - lasted) > 2 * lasted / first.ticks)


def _is_named_so(clock: ColumnClock) -> bool:
    """A chosen column, or a lone one, is a clock only if its name or its dates say so."""
    return clock.kind != "numbers" or clock.heading.time or clock.heading.samples


def _is_sure(clock: ColumnClock) -> bool:
    return clock.claim in (Claim.TIME, Claim.COUNT) or clock.heading.samples


def _is_real(clock: ColumnClock) -> bool:
    if clock.claim >= Claim.COUNT:
        return clock.heading.packets or "frame" in clock.name.lower()
    return clock.claim == Claim.TIME and 2 * clock.ticks >= len(clock.times) - 1


def _is_label(column: Column, width: int) -> bool:
    if column.kind != "number":
        return True
    values, bad = column.parsed
    heading = heading_of(column.name, column.unit)
    if bad is not None or width == 1:
        return False
    if (heading.code or heading.counts or heading.time) and len(values) > 2 and values.min() == values.max():
        return True  # A subject's number, or a clock that never moves.
    if (
        heading.numbering
        and len(given := values[values == values])
        and not (given % 1).any()
        and (np.diff(given) >= 0).all()
    ):
        return True
    if abs(float(values[0])) > LONGEST_EXACT and column.cells.dtype.kind != "f" and str(column.cells[0]).isdecimal():
        return True
    if values.dtype.kind != "f" or 2 * np.count_nonzero(empty := np.isnan(values)) <= len(values):
        return False
    known = values[~empty]
    if len(values) > 2 and len(known) <= max(1, len(values) // ALMOST_EMPTY):
        return True
    codes = np.unique(known)
    if (codes % 1).any() or column.unit:
        return False
    # A slower sensor's whole numbers, as a pulse's, lie close together and far from 0.
    measured = len(codes) > 1 and codes[0] > FEW_CODES and np.ptp(codes) < 2 * len(codes)
    return heading.event or (len(codes) <= min(FEW_CODES, len(values) // 4) and not measured)


def _counting_clock(roles: Roles, choice: Choice) -> Clock | None:
    """The one that sets the spacing of the rows."""
    table, clocks = roles.table, list(roles.clocks.values())
    given = clocks[0] if clocks and clocks[0].column is choice.clock else None
    counter = next((clock for clock in clocks if clock.claim == Claim.COUNT and _counts_packets(clock)), None)
    if choice.rate and given:
        counts = given.require_order(None, False).times
        return stated((counts - counts[0]) / choice.rate)
    if choice.rate:
        counter = counter or next((clock for clock in clocks if clock.claim == Claim.COUNT), None)
        if table.clock and table.clock.step and not table.clock.even:
            return stated(table.clock.places / choice.rate).dated_as(table.clock)
        by_rate = by_counter(counter.column, choice.rate) if counter else steady(len(table), choice.rate)
        return by_rate.dated_as(table.clock or next(iter(clocks), None))
    if table.rate and not (given or table.clock) and all(clock.counts for clock in clocks):
        roles.notes.append(f"took the rate of {table.rate:g} Hz from above the table")
        return _counting_clock(roles, choice._replace(rate=table.rate))
    if not clocks or (table.clock and not given):
        return table.clock
    if choice.resets and (mended := clocks[0].without_resets()):
        roles.notes.append(f"{clocks[0].name} steps back, as after a reset, so its times were carried on from there")
        return mended
    may_fall = bool(given or (clocks[0].column.part and not clocks[0].heading.time))
    clock = roles.clocks[clocks[0].column] = clocks[0].require_order(_blank_rows(roles), may_fall)
    _complete(clock, clocks[1:])
    roles.notes.extend(clock.notes)
    if counter and not given and clock.step and clock.even and not counter.even:
        roles.notes.append(f"{counter.name} shows lost packets that {clock.name} does not, so the times follow it")
        return stated(clock.shown[0] * (clock.unit or 1) + counter.places * clock.step).dated_as(clock)
    return clock


def _complete(clock: ColumnClock, others: list[ColumnClock]) -> None:
    """Give a clock of bare numbers the unit and the start that a column of dates or times of day shows."""
    dated = [other for other in others if other.kind != "numbers" or other.began is not None]
    other = max(dated, key=lambda own: (own.began is not None, own.ticks), default=None)
    if other is None or clock.claim != Claim.TIME or clock.kind != "numbers" or clock.began is not None:
        return
    unit = unit_beside(clock.times, other.times * (other.unit or 1))
    if unit and clock.unit is None:
        clock.unit, clock.notes = unit, []
    if unit and unit == clock.unit and other.absolute:
        clock.dated_as(other)


def _counts_packets(clock: ColumnClock) -> bool:
    """Row numbers also skip where someone has taken rows out."""
    span = np.ptp(clock.column.floats()) + 1
    in_bits = not clock.as_written and span > 0 and np.log2(span) % 1 == 0
    return bool((clock.heading.packets or in_bits) and (np.diff(clock.times) > 0).all())


def _blank_rows(roles: Roles) -> Array | None:
    """Those with no measurement in them."""
    blank = None
    for column in (*roles.having("channel"), *roles.having("unused")):
        empty = np.isnan(column.parsed[0]) if column.kind == "number" else np.zeros(1, bool)
        if not (blank := empty if blank is None else blank & empty).any():
            return None
    return None if blank is None or blank.all() else blank
