"""`find`: the places where a pattern occurs in a long recording."""

import numpy as np

from warpwise.collection.matches import Matches
from warpwise.collection.windows import best_windows
from warpwise.core.arrays import channel_scales, runs, standardised
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording, channel_order
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording
from warpwise.core.resampling import resampled_at
from warpwise.core.series import as_band, as_count, as_standardise, require_variation
from warpwise.core.types import Array, SeriesLike
from warpwise.elastic.subsequence import best_matches

SAME_RATE = 0.01  # Rates that differ by a smaller share are left to the warping.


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
        a gap that is too long to fill in.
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
    with Runner(workers) as runner:
        values = _at_rate_of(wanted, held, runner)
        x, y = values, np.ascontiguousarray(held.values)
        stretches = _whole_stretches(y, len(x))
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


def _at_rate_of(pattern: Recording, recording: Recording, runner: Runner) -> Array:
    step = recording.step / pattern.step if recording.step and pattern.step else 1.0
    length = int((pattern.length - 1) / step) + 1
    if length > recording.length:
        raise WarpwiseError(
            f"The pattern is longer than the recording: {length:,} samples against {recording.length:,}. Give the "
            "pattern first."
        )
    if abs(step - 1) <= SAME_RATE:
        return np.ascontiguousarray(pattern.values)
    return resampled_at(pattern, step * np.arange(length), step, runner)


def _whole_stretches(values: Array, length: int) -> list[tuple[int, int]]:
    """Between the gaps. One of them must have room for the pattern."""
    lost = np.isnan(values)
    stretches = runs(~lost.any(1)).tolist() if lost.any() else [(0, len(values))]
    if all(stop - start < length for start, stop in stretches):
        raise WarpwiseError(
            f"The recording has no {length:,} samples in a row without a gap, which the pattern needs. If a channel is "
            "mostly missing, choose other `columns`."
        )
    return [(start, stop) for start, stop in stretches]
