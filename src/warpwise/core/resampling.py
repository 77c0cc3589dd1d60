"""A recording on another clock, with nothing invented beyond its ends or inside its gaps."""

import numpy as np

from warpwise.core.arrays import runs, sample_at
from warpwise.core.filtering import SHARP, filtered
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording
from warpwise.core.signals import ALIASING_STEP
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array

LEAP = 1.5  # Where the other clock runs this many times as fast as the recording's, the recording has lost samples.
BRIDGED = 3  # Missing samples. So few lie between a slower channel's, and interpolating there invents nothing.


def places_at(time_map: TimeMap, times: Array, recording: Recording) -> Array:
    """The indices in its `values` at times on the map's other clock, or NaN. The map takes seconds from its start."""
    places = np.interp(times, time_map.target, time_map.source) / (recording.step or 1)
    leaps = np.diff(time_map.target) > LEAP * np.diff(time_map.source) + 1e-12
    lost = leaps[np.searchsorted(time_map.target, times).clip(1, len(leaps)) - 1] if leaps.any() else False
    return np.where(lost | (places < -1e-6) | (places > recording.length - 1 + 1e-6), np.nan, places)


def resampled_at(recording: Recording, places: Array, step: float, runner: Runner, band_limited: bool = False) -> Array:
    """At places that lie `step` samples apart. A sound must be `band_limited` even where it is not thinned."""
    values, inside = np.asarray(recording.values), np.isfinite(places)
    result, at = np.full((len(places), values.shape[1]), np.nan), places[inside]
    if step > ALIASING_STEP or band_limited:
        result[inside] = filtered(values, np.isnan(values) if recording.gaps else None, at, step, SHARP, runner).values
    else:
        result[inside] = sample_at(values, np.where(np.abs(at - np.rint(at)) < 1e-6, np.rint(at), at))
    if recording.rows is not recording.given or recording.resampled:
        for channel, missing in zip(result.T, recording.missing.T):
            spans = runs(missing)
            borders = (spans[np.diff(spans)[:, 0] > BRIDGED] - 0.5).ravel()
            channel[np.flatnonzero(inside)[np.searchsorted(borders, at) % 2 == 1]] = np.nan
    return result
