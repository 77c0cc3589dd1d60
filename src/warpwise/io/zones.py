"""Time zones as dates spell them, and summer time in dates that have no zone."""

import re

import numpy as np
import pandas as pd

from warpwise.core.clock import HOUR
from warpwise.core.types import Array

NAME = r"(?-i:[A-Z]{1,4}T|UTC|MES?Z)"
OFFSET = r"[+-]\d\d?(?::?\d\d)?"
JUDGED = 2000  # cells, from which it is told whether the zone changes
_AFTER_A_TIME = re.compile(rf":\d\d(?:[.,:]\d+)?(?: ?[AaPp]\.? ?[Mm]\.?)? ?(Z|{NAME}(?:{OFFSET})?|{OFFSET})$")
# The names that mean one thing only, by their hours ahead of UTC. CST, IST and AST are each several zones.
_NAMES = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    0: "Z UTC GMT UT WET",
    1: "CET MEZ WEST BST",
    2: "CEST MESZ EET SAST",
    3: "EEST",
    8: "AWST HKT SGT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES.items() for name in names.split()}
# Between them, these change their clocks at the moments at which nearly all places do.
CHANGING = (
    *("Europe/London", "Europe/Paris", "Europe/Helsinki", "Asia/Jerusalem", "Australia/Sydney", "Pacific/Auckland"),
    *("America/New_York", "America/Mexico_City", "America/Santiago", "America/Sao_Paulo"),
)


def zone_of(cell: str) -> str:
    """As it is written, or nothing."""
    match = _AFTER_A_TIME.search(cell)
    return match[1] if match else ""


def zones_of(cells: Array, first: str) -> Array:
    """That of each cell, or one for them all."""
    some = {zone_of(cell) for cell in (*cells[:: len(cells) // JUDGED + 1], cells[-1])} - {""}
    return np.array([zone_of(cell) or zone_of(first) for cell in cells] if len(some) > 1 else [zone_of(first)])


def utc_offsets(zones: Array) -> Array | None:
    """In seconds, or None if any is not known."""
    distinct, which = np.unique(zones, return_inverse=True)
    hours = _HOURS | ({"CST": -6} if "CDT" in distinct else {})
    offsets = [utc_offset(zone) if zone not in hours else HOUR * hours[zone] for zone in distinct.tolist()]
    return None if None in offsets else np.array(offsets, float)[which]


def utc_offset(text: str) -> float | None:
    """In seconds, where some text gives one, as a heading's "GMT-05:00" or "(EDT)" does."""
    if match := re.search(r"(?:^|\bGMT ?|\bUTC ?)([+-])(\d\d??(?:\.\d+)?):?(\d\d)?(?![\d.])", text):
        return float(f"{match[1]}1") * (HOUR * float(match[2]) + 60 * int(match[3] or 0))
    if (match := re.search(rf"[(\[]({NAME})[)\]]", text)) and match[1] in _HOURS:
        return float(HOUR * _HOURS[match[1]])
    return 0.0 if re.search(r"(?<![a-z])(utc|gmt)(?![a-z])", text, re.I) else None


def summer_time_shifts(origin: pd.Timestamp, seconds: Array) -> Array | None:
    """For each row of a local clock, how far it has been put forward since the first, if it ever was.

    In hourly rows a skipped hour may be a dropout, unless one is also repeated or the clock has no other fault.
    """
    steps = np.diff(seconds)
    if len(steps) < 3 or not np.ptp(steps) > HOUR / 2 or not 0 < (usual := np.median(steps)) <= HOUR:
        return None
    changes = np.rint((steps - usual) / HOUR) * (np.abs(np.abs(steps - usual) - HOUR) < usual / 2)
    if not len(rows := np.flatnonzero(changes)):
        return None
    due = origin + pd.to_timedelta(np.minimum(seconds[rows] + usual, seconds[rows + 1]), "s")
    # In a place that changes then, that time is missing or comes twice, and the one a step before it does not.
    timely = np.any(
        [_is_odd(due, zone) & ~_is_odd(due - pd.Timedelta(seconds=usual), zone) for zone in CHANGING], axis=0
    )
    changes[rows[~timely]] = 0
    faults = steps[changes == 0]
    sure = usual < HOUR or ((changes < 0).any() and (faults > 0).all()) or (np.abs(faults - usual) < usual / 2).all()
    if not (changes.any() and sure):
        return None
    shifts = HOUR * np.r_[0, np.cumsum(changes)]
    return shifts if np.ptp(shifts) == HOUR else None


def _is_odd(times: pd.DatetimeIndex, zone: str) -> Array:
    return times.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").isna()
