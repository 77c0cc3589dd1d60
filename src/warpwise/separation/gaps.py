"""Trials with gaps. What was not seen weighs nothing, and the shape stands in for it while the timing is found."""

import numpy as np

from warpwise.core.arrays import bridged, runs, sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import SHORT_GAP
from warpwise.core.types import Array

REFILLS = 3  # The first timing is drawn towards the straight line that bridges a gap, and each later one less so.
MOST_MISSING = 0.5  # of a channel
EDGE = 3  # Samples. A gap disturbs the timing this far to each side, or for half its own length.


def require_mostly_seen(missing: Array, name: str, channels: list[str]) -> None:
    if (shares := missing.mean(0)).max() > MOST_MISSING:
        raise WarpwiseError(
            f"{name} has NaN or a gap for {shares.max():.0%} of channel {channels[shares.argmax()]!r}, which leaves "
            "too little to find its timing. Leave it out, or choose other `columns`."
        )


def first_filled(series: Array) -> Array:
    return np.column_stack([bridged(channel) for channel in series.T]) if np.isnan(series).any() else series


def refilled(series: Array, missing: Array, shape: Array, timing: Array) -> Array:
    """With the shape in each gap, at an even pace and raised or lowered to meet the series on both sides."""
    samples = np.arange(len(series))
    places = np.interp(samples, timing, np.arange(len(shape)))
    for start, stop in runs(np.asarray(missing.all(1))):
        edge = max(EDGE, (stop - start) // 2)
        places[max(start - edge, 1) : min(stop + edge, len(series) - 1)] = np.nan
    expected = sample_at(shape, bridged(places))
    return expected + first_filled(np.where(missing, np.nan, series - expected))


def seen_along(missing: Array, timing: Array) -> Array:
    """(shape's samples, channels): how much of what each expects of a trial was seen."""
    return 1 - sample_at(missing.astype(float), timing)


def seen_of(gaps: dict[int, Array], timings: Array | list[Array], channels: int) -> Array:
    """(trials, shape's samples, channels)."""
    seen = np.ones((len(timings), len(timings[0]), channels))
    for k, missing in gaps.items():
        seen[k] = seen_along(missing, timings[k])
    return seen


def require_seen_by_some(seen: Array, channels: list[str]) -> None:
    """`seen` is (trials, samples, channels)."""
    for name, unseen in zip(channels, (seen.max(0) < 0.5).T):
        for start, stop in runs(unseen):
            if stop - start > SHORT_GAP:
                first, last = np.array([start, stop]) / len(unseen)
                raise WarpwiseError(
                    f"Every trial has a gap in channel {name!r} from {first:.0%} to {last:.0%} of the way, so nothing "
                    "shows the shape there. Choose other `columns`."
                )
