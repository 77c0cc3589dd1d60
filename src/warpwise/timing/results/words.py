"""Phrases that `align` and `sync` share."""

import numpy as np

from warpwise.core.types import Array

LISTED = 6  # spans or jumps
DATES_DISAGREE = 60.0  # Seconds. A clock that was set by hand may be off by less.
UNITS = (86400, "days"), (3600, "hours"), (60, "minutes")


def decimals_for(std: float) -> int:
    """As many as a number with this standard deviation is known to."""
    return int(np.clip(np.ceil(-np.log10(std + 1e-9)), 0, 6))


def spans_in_words(spans: Array, decimals: int) -> str:
    if len(spans) > LISTED:
        return f"{len(spans)} stretches from {spans[0, 0]:.{decimals}f} to {spans[-1, 1]:.{decimals}f}"
    *others, last = (f"{start:.{decimals}f} to {stop:.{decimals}f}" for start, stop in spans)
    return f"{', '.join(others)} and {last}" if others else last


def dates_warning(name: str, seconds: float | None) -> list[str]:
    """If the signals put a recording so much later than the dates do that no clock would be that wrong."""
    if seconds is None or abs(seconds) <= DATES_DISAGREE:
        return []
    size, unit = next((size, unit) for size, unit in UNITS if abs(seconds) > size - DATES_DISAGREE)
    return [
        f"CHECK THE DATES: the signals put {name} {abs(seconds) / size:,.1f} {unit} "
        f"{'later' if seconds > 0 else 'earlier'} than they do. A clock or a time zone is wrong, or these are two "
        "sessions."
    ]
