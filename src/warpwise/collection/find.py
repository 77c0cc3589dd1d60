"""`find`: the places where a pattern occurs in a long recording."""

import numpy as np

from warpwise.collection.matches import Matches
from warpwise.collection.windows import best_windows
from warpwise.core.arrays import channel_scales, runs, standardised
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording, channel_order
from warpwise.core.memory import within_memory
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording, clock_of_index
from warpwise.core.resampling import BRIDGED, resampled_at
from warpwise.core.series import as_band, as_count, as_standardise, require_variation
from warpwise.core.types import Array, SeriesLike
from warpwise.elastic.subsequence import best_matches

SAME_RATE = 0.01  # Rates that differ by a smaller share are left to the warping.
BRIDGED_SHARE = 0.1  # Of the pattern. A match may reach across a gap this long, or a few samples if that is more.
ROUNDING = 1e-6  # of a sample


@within_memory("Finding the pattern", "Choose fewer `columns`, or search the recording in parts.")
def find(
    pattern: SeriesLike,
    recording: SeriesLike,
    *,
    k: int = 3,
    band: int | None = None,
    standardise: bool | str = False,
    workers: int | None = None,
) -> Matches:
    """Find the best places where a pattern occurs in a long recording, exactly, under DTW.

    Parameters
    ----------
    pattern, recording : array_like, DataFrame or Recording
        With the same channels. If both have a rate, the pattern is brought to the recording's. No match reaches across
        a gap of more than a tenth of the pattern, or of three samples if that is more.
    k : int
        How many to find. Each is the best that overlaps none before it, so there may be room for fewer.
    band : int, optional
        Match windows of the pattern's length, and warp them by at most this many samples. By default a match may have
        any length (subsequence DTW).
    standardise : bool or "each"
        True weighs channels alike, by their spread over the recording. "each" matches windows of the pattern's length,
        with every channel of each at mean 0 and standard deviation 1, so that level and size do not count.
    workers : int, optional
        The number of threads. By default, one for each core.

    Returns
    -------
    Matches

    Raises
    ------
    WarpwiseError
        If a series is bad, the channels differ in number, the pattern has a gap, or it is longer than the recording.

    References
    ----------
    Müller (2007), Information Retrieval for Music and Motion.
    Rakthanmanon et al. (2012), Searching and mining trillions of time series subsequences under dynamic time warping.

    Examples
    --------
    >>> found = find([1, 5, 2], [0, 0, 1, 5, 5, 2, 0, 0, 1, 4, 2], k=2)
    >>> found.starts.tolist(), found.stops.tolist(), found.distances.tolist()
    ([2, 8], [6, 11], [0.0, 1.0])
    """
    like = channel_order(pattern, recording)
    wanted = as_recording(pattern, "The pattern", like)
    held = as_recording(recording, "The recording", like, gaps=True)
    k, band, standardise = as_count(k, "k", 1), as_band(band), as_standardise(standardise)
    if len(wanted.names) != len(held.names):
        raise WarpwiseError(
            f"The pattern has {len(wanted.names)} channels and the recording has {len(held.names)}. Choose the same "
            "ones in both."
        )
    own, other = _spacing(pattern, wanted), _spacing(recording, held)
    with Runner(workers) as runner:
        values = _sought(wanted, held, other[1] / own[1] if own and other and own[0] == other[0] else 1.0, runner)
        x, y = values, np.ascontiguousarray(held.values)
        stretches = _whole_stretches(held, len(x))
        scales = channel_scales([y[start:stop] for start, stop in stretches]) if standardise is True else None
        if scales is not None:
            x, y = x / scales, y / scales
        elif standardise == "each":
            require_variation(x, "The pattern")
            x = standardised(x)
        if standardise == "each" or band is not None:
            starts, sums = best_windows(x, y, stretches, k, band, standardise == "each", runner)
            spans = np.column_stack([starts, starts + len(x) - 1])
        else:
            found = best_matches(x, y, stretches, k, runner)
            spans, sums = np.array([own.path[[0, -1], 1] for own in found]), np.array([own.total for own in found])
    return Matches(wanted, held, values, spans, np.sqrt(sums), band, standardise, scales)


def _spacing(given: SeriesLike, recording: Recording) -> tuple[str, float] | None:
    """What lies between its even steps: in which unit, and how much."""
    clock = recording.clock if isinstance(given, Recording) else clock_of_index(given)
    if clock is None or len(recording) < 2 or not (isinstance(given, Recording) or (clock.even and clock.step)):
        return None  # The rows of a pandas object stand as they are, so breaks in its index say nothing of a rate.
    return clock.spacing


def _sought(pattern: Recording, recording: Recording, step: float, runner: Runner) -> Array:
    """The pattern as the recording's values would hold it. `step` of its own samples lie between two of those."""
    values = np.ascontiguousarray(pattern.values if pattern.clock else pattern.values[recording.forwards])
    step = 1.0 if abs(step - 1) <= SAME_RATE else step
    length = int((len(values) - 1) / step + ROUNDING) + 1
    if length > recording.length:
        raise WarpwiseError(
            f"The pattern is longer than the recording: {length:,} samples against {recording.length:,}. Give the "
            "pattern first."
        )
    if step == 1:
        return values
    if length < 2:
        raise WarpwiseError("The pattern ends within one step of the recording's clock. Check both clocks' units.")
    places = np.minimum(step * np.arange(length), len(values) - 1)
    return resampled_at(Recording.of_checked(values), places, step, runner)


def _whole_stretches(recording: Recording, length: int) -> list[tuple[int, int]]:
    """Between the gaps, filled in or not, that are long beside the pattern. One of them must have room for it."""
    longest = max(int(BRIDGED_SHARE * length), min(BRIDGED, length // BRIDGED))
    stretches = [(0, recording.length)]
    if recording.resampled or recording.missing.any():
        barred = np.isnan(recording.values).any(1)
        for gaps in map(runs, recording.missing.T):
            for start, stop in gaps[np.diff(gaps)[:, 0] > longest]:
                barred[start:stop] = True
        stretches = [(start, stop) for start, stop in runs(~barred).tolist()]
    if all(stop - start < length for start, stop in stretches):
        raise WarpwiseError(
            f"The recording has no {length:,} samples in a row without a gap of over {longest:,}, which the pattern "
            "needs. If a channel is often missing, choose other `columns`."
        )
    return stretches
