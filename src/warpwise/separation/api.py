"""`separate` itself: check the request, and answer by one of the methods."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import channel_scales
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording, channel_names, members, require_same_width
from warpwise.core.parallel import Runner, serial_blas
from warpwise.core.progress import progress
from warpwise.core.series import as_band, as_choice, as_count
from warpwise.core.types import CollectionLike, ExecutorLike, SeriesLike
from warpwise.elastic.soft import as_nu
from warpwise.separation.centroid import Request
from warpwise.separation.gaps import first_filled, require_mostly_seen, require_seen_by_some, seen_of
from warpwise.separation.methods import METHODS
from warpwise.separation.result import Separation
from warpwise.separation.sampling import Sampling, Trial

SHORT = 10  # A series this many times shorter than the median is refused.


def separate(
    collection: CollectionLike,
    *,
    method: str = "size",
    length: int | None = None,
    reference: int | str | SeriesLike | None = None,
    keep_area: bool = False,
    nu: float | str = "auto",
    band: int | None = None,
    standardise: bool = False,
    workers: int | None = None,
    executor: ExecutorLike | None = None,
) -> Separation:
    """Split recordings of one thing into their neutral shape and each one's timing.

    Parameters
    ----------
    collection : list, dict or array of series
        Arrays, DataFrames or Recordings, with the same channels. One whose clock runs at another rate than the others'
        is interpolated to theirs, and spectra are cut to the range that all share. Recordings of sound are taken as
        spectral frames. What is missing or NaN weighs nothing.
    method : {"size", "sts"}
        By default each trial has a smooth timing, and a size and a level of its own that change slowly. Each channel
        counts by what it tells about timing, in any unit. "sts" is the paper's method, which compares the values as
        they stand, and so bends a taller trial in time.
    length : int, optional
        Give the results at so many samples. 101 gives them at 0 to 100% of the cycle.
    reference : int, str or series, optional
        Give the results on the clock of this one of the series, or of another, in place of the mean clock.
    keep_area : bool
        Scale the aligned values by the pace, so that each peak keeps its area, as a chromatogram's must.
    nu : float or "auto"
        How much the values count against a steady pace. By default it is chosen from the data.
    band : int, optional
        Keep each timing within this many samples of the uniform stretch.
    standardise : bool
        Give channels in different units equal weight in the distances, in "sts" and under a given `nu`. Results are
        in your units all the same.
    workers : int, optional
        The number of threads. By default, one for each core.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Work there instead.

    Returns
    -------
    Separation

    Raises
    ------
    WarpwiseError
        If a series is bad, has other channels than the rest, is under a tenth of their median length, or is
        mostly missing.

    References
    ----------
    Marteau (2019), On the separation of shape and temporal patterns in time series, equations 9 and 10.

    Examples
    --------
    >>> t = np.linspace(0, 1, 50)
    >>> found = separate([np.sin(3 * t), np.sin(3 * t**1.3), np.sin(3 * t[::2] ** 0.8)])
    >>> found.shape.shape, found.converged
    ((42, 1), True)
    """
    method, flags = as_choice(method, "method", tuple(METHODS)), as_flags(standardise, keep_area)
    length = None if length is None else as_count(length, "`length`", 2)
    options = Options(method, as_nu(nu), as_band(band), *flags, workers, executor)
    sampling, trials = sampled(collection, method)
    own = _member(reference, collection, [trial.name for trial in trials])
    found = separation_of(sampling, trials, options)
    return found.on_clock(found.as_trial(reference) if own is None and reference is not None else own, length)


class Options(NamedTuple):
    method: str
    nu: float | None
    band: int | None
    standardise: bool
    keep_area: bool
    workers: int | None
    executor: ExecutorLike | None = None


def as_flags(standardise: object, keep_area: object) -> tuple[bool, bool]:
    for name, flag in (("standardise", standardise), ("keep_area", keep_area)):
        if flag not in (False, True):
            raise WarpwiseError(f"{name} must be True or False, not {flag!r}.")
    return bool(standardise), bool(keep_area)


def sampled(collection: CollectionLike, method: str) -> tuple[Sampling, list[Trial]]:
    """Checked, and on one axis."""
    names, items = members(collection, "collection")
    like = channel_names(items)
    recordings = [as_recording(item, name, like, spaced=True, gaps=True) for name, item in zip(names, items)]
    sampling = Sampling.of(names, recordings, as_frames=method != "sts")._replace(like=tuple(like or ()))
    trials = [sampling.trial(*own) for own in zip(names, recordings)]
    require_same_width(names, [trial.values for trial in trials])
    for trial in trials:
        if trial.missing is not None:
            require_mostly_seen(trial.missing, trial.name, sampling.channels or trial.recording.names)
    _require_lengths(trials)
    return sampling, trials


def separation_of(sampling: Sampling, trials: list[Trial], options: Options) -> Separation:
    series = [first_filled(trial.values) for trial in trials]
    gaps = {k: trial.missing for k, trial in enumerate(trials) if trial.missing is not None}
    scales = channel_scales(series) if options.standardise else np.ones(series[0].shape[1])
    with serial_blas(), Runner(options.workers, options.executor) as runner, progress("Separating", 1) as advance:
        request = Request([own / scales for own in series], gaps, options.nu, options.band, runner, advance)
        solved = METHODS[options.method](request)
    if gaps:
        seen = seen_of(gaps, [own.times for own in solved.trials], len(scales))
        require_seen_by_some(seen, sampling.channels or trials[0].recording.names)
    return Separation(trials, solved, options.method, options.band, scales, sampling, options.keep_area)


def _require_lengths(trials: list[Trial]) -> None:
    typical = np.median([len(trial.values) for trial in trials])
    for name, _, values, *_ in trials:
        if len(values) < 2:
            raise WarpwiseError(f"{name} has one sample, and it takes two to have a timing. Leave it out.")
        if len(values) < typical / SHORT:
            raise WarpwiseError(
                f"{name} has {len(values)} samples, too few to have a timing where most have {typical:.0f}. "
                "Leave it out."
            )


def _member(reference: object, collection: CollectionLike, names: list[str]) -> int | None:
    """Its number, if the reference is a key or a number and not a series."""
    if not isinstance(reference, str | int | np.integer):
        return None
    if (isinstance(reference, str) or isinstance(collection, Mapping)) and str(reference) in names:
        return names.index(str(reference))
    if isinstance(reference, str) or not -len(names) <= int(reference) < len(names):
        raise WarpwiseError(
            f"`reference` is {reference!r}, which is none of the {len(names)} series' names or numbers."
        )
    return int(reference) % len(names)
