"""The gaps in a recording that are too long to fill in."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.arrays import runs

if TYPE_CHECKING:
    from warpwise.core.recording import Recording

SKIPPED = 1.5  # Rows further apart than this many even steps have a gap between them.
NAMED = 3  # channels, in a message


class Gap(NamedTuple):
    row: int  # the first that is empty, or the one that follows a skip of the clock
    samples: int
    seconds: float | None
    channels: list[str]  # none if all are missing

    def __str__(self) -> str:
        lasting = f" ({self.seconds:.4g} s)" if self.seconds else ""
        more = f" and {len(self.channels) - NAMED} more" * (len(self.channels) > NAMED)
        within = f" in {', '.join(map(repr, self.channels[:NAMED]))}{more}" * bool(self.channels)
        return f"a gap of {self.samples:,} samples{lasting} at row {self.row:,}{within}"


def long_gaps(recording: Recording) -> list[Gap]:
    """Runs of empty rows, each with the channels that share it, and skips of the clock. The longest come first."""
    spans: dict[tuple[int, int], list[str]] = {}
    if recording.rows is not recording.given:
        for name, channel in zip(recording.names, recording.rows.T):
            for start, stop in runs(np.isnan(channel)).tolist():
                samples = round(abs(recording.places[stop - 1] - recording.places[start])) + 1
                spans.setdefault((start, samples), []).append(name)
    if recording.resampled:
        skips = np.abs(np.diff(recording.places))
        for row in np.flatnonzero(skips > recording.longest_gap + SKIPPED).tolist():
            spans[row + 1, round(skips[row]) - 1] = recording.names
    step = recording.step if spans else None
    found = [
        Gap(row, samples, step and samples * step, names if len(names) < len(recording.names) else [])
        for (row, samples), names in spans.items()
    ]
    return sorted(found, key=lambda gap: -gap.samples)
