"""`find`: the places where a pattern occurs in a long recording."""

from itertools import pairwise

import numpy as np

from warpwise.collection.matches import Matches
from warpwise.collection.windows import best_windows
from warpwise.core.arrays import channel_scales, runs, standardised
from warpwise.core.clock import Clock, SteadyClock
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording, channel_order
from warpwise.core.long_gaps import SKIPPED
from warpwise.core.memory import within_memory
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording, clock_of_index
from warpwise.core.resampling import BRIDGED, resampled_at
from warpwise.core.series import Marked, as_band, as_count, as_standardise, require_variation
from warpwise.core.types import Array, SeriesLike
from warpwise.elastic.rules import Charges
from warpwise.elastic.subsequence import best_matches
from warpwise.features import sound

SAME_RATE = 0.01  # Rates that differ by a smaller share are left to the warping.
BRIDGED_SHARE = 0.1  # Of the pattern. A match may reach across a gap this long, or a few samples if that is more.
# With no limit, the whole pattern may be pressed against a few samples. Symmetric steps would favour short matches too.
LIMITED = "typeIb"
SHORTEST_SOUND = 0.06  # seconds
ROUNDING = 1e-6  # of a sample


@within_memory("Finding the pattern", "Choose fewer `columns`, or search the recording in parts.")
def find(
    pattern: SeriesLike,
    recording: SeriesLike,
    *,
    k: int = 3,
    band: int | None = None,
    cost: str = "sqeuclidean",
    steps: str | None = None,
    standardise: bool | str = False,
    workers: int | None = None,
) -> Matches:
    """Find the best places where a pattern occurs in a long recording, exactly, under DTW.

    Parameters
    ----------
    pattern, recording : array_like, DataFrame or Recording
        With the same channels. If both have a rate, the pattern is brought to the recording's. No match reaches across
        a gap of more than a tenth of the pattern, or of three samples if that is more. Sound is compared on
        spectral frames, except in windows.
    k : int
        How many to find. Each is the best that overlaps none before it, so there may be room for fewer.
    band : int, optional
        Match windows of the pattern's length, and warp them by at most this many samples. By default a match may have
        any length that the `steps` allow (subsequence DTW).
    cost, steps : str, optional
        As for `dtw`. By default "typeIb", under which a match lasts from half to twice as long as the pattern.
        "symmetric1" sets no limit. Windows have squared distances and no limit but their `band`.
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
    >>> found = find([1, 5, 2], [0, 0, 1, 5, 5, 2, 0, 0, 1, 5, 3], k=2, cost="cityblock")
    >>> found.starts.tolist(), found.stops.tolist(), found.distances.tolist()
    ([2, 8], [6, 11], [0.0, 1.0])
    """
    like = channel_order(pattern, recording)
    wanted = as_recording(pattern, "The pattern", like)
    held = as_recording(recording, "The recording", like, gaps=True)
    k, band, standardise = as_count(k, "k", 1), as_band(band), as_standardise(standardise)
    in_windows = standardise == "each" or band is not None
    charges = Charges.of(cost, 0.0, steps or (Charges().steps if in_windows else LIMITED))
    if in_windows and charges != Charges():
        raise WarpwiseError("Windows, in a `band` or each standardised, take no `cost` or `steps`. Drop those.")
    with Runner(workers) as runner:
        if not in_windows and _are_sounds(wanted, held):
            x, searched = _frames(wanted, held, runner)
        else:
            x, searched = _at_its_rate(pattern, wanted, recording, held, runner), held
        sought, y = x, np.ascontiguousarray(searched.values)
        stretches = _whole_stretches(searched, len(x), clock_of_index(recording) if searched is held else None)
        scales = channel_scales([y[start:stop] for start, stop in stretches]) if standardise is True else None
        if scales is not None:
            x, y = x / scales, y / scales
        elif standardise == "each":
            require_variation(x, "The pattern")
            x = standardised(x)
        if in_windows:
            starts, sums = best_windows(x, y, stretches, k, band, standardise == "each", runner)
            spans = np.column_stack([starts, starts + len(x) - 1])
        else:
            x, y = charges.prepared([x, y])
            found = best_matches(x, y, stretches, k, charges, runner)
            spans, sums = np.array([own[1:] for own in found]), np.array([own.total for own in found])
    return Matches(wanted, held, sought, searched, spans, charges.distance(sums), band, standardise, scales, charges)


def _are_sounds(pattern: Recording, recording: Recording) -> bool:
    """A briefer pattern, such as a click or a nerve's spike, is its wave."""
    audible = bool(pattern.step and pattern.step <= 1 / sound.LEAST_RATE and pattern.duration >= SHORTEST_SOUND)
    return audible and pattern.duration <= recording.duration and sound.is_sound(recording)


def _frames(pattern: Recording, recording: Recording, runner: Runner) -> tuple[Array, Recording]:
    """On the pattern's hop, and in the bands that both have."""
    sounds = (
        [pattern] if (pattern.step or 0) >= (recording.step or 0) else [pattern, _brief(recording, pattern.duration)]
    )
    x, (y, missing) = sound.frames_of(pattern, sounds, runner)[0], sound.frames_of(recording, sounds, runner)
    return x, Recording.of_checked(np.where(missing, np.nan, y))


def _brief(recording: Recording, seconds: float) -> Recording:
    count = round(seconds / (recording.step or 1))
    return Recording.of_checked(recording.given[:count], SteadyClock(count, recording.step or 1))


def _at_its_rate(
    pattern: SeriesLike, wanted: Recording, recording: SeriesLike, held: Recording, runner: Runner
) -> Array:
    if len(wanted.names) != len(held.names):
        raise WarpwiseError(
            f"The pattern has {len(wanted.names)} channels and the recording has {len(held.names)}. Choose the same "
            "ones in both."
        )
    own, other = _spacing(pattern, wanted), _spacing(recording, held)
    return _sought(wanted, held, other[1] / own[1] if own and other and own[0] == other[0] else 1.0, runner)


def _spacing(given: SeriesLike, recording: Recording) -> tuple[str, float] | None:
    """What lies between its even steps: in which unit, and how much."""
    clock = recording.clock if (stated := isinstance(given, Recording | Marked)) else clock_of_index(given)
    if clock is None or len(recording) < 2 or not (stated or (clock.even and clock.step)):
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


def _whole_stretches(recording: Recording, length: int, index: Clock | None) -> list[tuple[int, int]]:
    """Between the gaps, filled in or not, and the breaks in a pandas index, that are long beside the pattern."""
    longest = max(int(BRIDGED_SHARE * length), min(BRIDGED, length // BRIDGED))
    stretches = [(0, recording.length)]
    if recording.resampled or recording.missing.any():
        barred = np.isnan(recording.values).any(1)
        for gaps in map(runs, recording.missing.T):
            for start, stop in gaps[np.diff(gaps)[:, 0] > longest]:
                barred[start:stop] = True
        stretches = [(start, stop) for start, stop in runs(~barred).tolist()]
    if index and not index.even:
        breaks = np.flatnonzero(np.diff(index.places) > max(longest, BRIDGED) + SKIPPED) + 1  # Not a weekend.
        stretches = [
            part for a, b in stretches for part in pairwise([a, *breaks[(breaks > a) & (breaks < b)].tolist(), b])
        ]
    if all(stop - start < length for start, stop in stretches):
        raise WarpwiseError(
            f"The recording has no {length:,} samples in a row without a gap of over {longest:,}, which the pattern "
            "needs. If a channel is often missing, choose other `columns`."
        )
    return stretches
