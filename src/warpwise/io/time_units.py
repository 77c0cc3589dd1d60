"""What the numbers in a column of times count: in which unit, and from when."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpwise.core.clock import DAY, unix_unit
from warpwise.core.types import Array
from warpwise.io.headings import Heading, heading_of

# Days as spreadsheets and MATLAB count them: the number of 1 January 1970, and the years 1954 to 2119 around it.
EPOCHS, SERIAL_YEARS = (25569, 719529), (-5569, 54431)
FINEST_IN_DAYS = 5e-5  # Steps of four seconds. No clock in seconds runs so fine so late.
LOGGED_MINUTES = np.array([1 / 12, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1, 2, 5, 10, 15, 20, 30, 60])
FINE_STEP, SLOWEST_BEAT = 0.5, 2.0  # Only seconds run finer than the first, and events such as beats up to the second.
USUAL_UNITS, AGREEING = np.array([1e-9, 1e-6, 1e-3, 1, 60, 3600, DAY]), 0.05
_WITH_A_UNIT = re.compile(r"([+-]?\d*[.,]?\d+(?:[eE][+-]?\d+)?) ?([^\W\d]+)")


class Counting(NamedTuple):
    unit: float | None  # in seconds
    epoch: float | None = None  # the Unix time from which they count, if they are dates
    doubt: str = ""


def counting_of(times: Array, heading: Heading, unit: str, steady: Callable[[], bool]) -> Counting:
    """By the heading if it says, and else by the numbers, where only one reading is plausible."""
    since_1970 = unix_unit(times)
    if since_1970 and (heading.seconds or 1) >= since_1970:  # In a coarser unit they would span thousands of years.
        return Counting(since_1970, 0.0)
    step = abs(times[-1] - times[0]) / max(len(times) - 1, 1)
    epoch = next((-DAY * days for days in EPOCHS if SERIAL_YEARS[0] < times[0] - days < SERIAL_YEARS[1]), None)
    if heading.seconds or unit:
        return Counting(heading.seconds, epoch if heading.seconds == DAY and heading.dates else None)
    if epoch is not None and (step < FINEST_IN_DAYS or heading.dates):
        return Counting(DAY, epoch)
    if epoch is not None and np.isclose(abs(np.median(np.diff(times))) * DAY / 60, LOGGED_MINUTES, 1e-3).any():
        doubt = "could count days, as dates in a spreadsheet do, or seconds. Name it Date, or Time [s], or give `rate`"
        return Counting(None, doubt=doubt)
    return Counting(1.0 if step < FINE_STEP or (step < SLOWEST_BEAT and (times % 1).any() and not steady()) else None)


def unit_beside(times: Array, seconds: Array) -> float | None:
    """The unit of some times, from another clock of the same rows."""
    fitting = USUAL_UNITS[np.abs(np.ptp(times) * USUAL_UNITS / np.ptp(seconds) - 1) < AGREEING]
    return float(fitting[0]) if len(fitting) else None


def seconds_of_cells(cells: Array) -> Array | None:
    """Of cells such as "20 ms", if all that are filled are so."""
    seconds = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells.tolist()):
        match = _WITH_A_UNIT.fullmatch(str(cell))
        if match and (unit := heading_of("time", match[2]).seconds):
            seconds[row] = float(match[1].replace(",", ".")) * unit
        elif cell != "":
            return None
    return seconds
