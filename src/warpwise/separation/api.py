"""`separate` itself: check the request, and answer by one of the methods."""

from collections.abc import Mapping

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
from warpwise.separation.sampling import Trial, at_one_rate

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
        is interpolated to theirs. What is missing or NaN weighs nothing.
    method : {"size", "sts"}
        By default each trial has a smooth timing, and a size and a level of its own that change slowly. "sts" is the
        paper's method, which compares the values as they stand, and so bends a taller trial in time.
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
        Weigh channels in different units alike. Results are in your units all the same.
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
    names, items = members(collection, "collection")
    like = channel_names(items)
    trials = at_one_rate(
        names, [as_recording(item, name, like, spaced=True, gaps=True) for name, item in zip(names, items)]
    )
    require_same_width(names, [trial.values for trial in trials])
    gaps = {k: missing for k, trial in enumerate(trials) if (missing := trial.missing) is not None}
    for k, missing in gaps.items():
        require_mostly_seen(missing, names[k], trials[k].recording.names)
    series = [first_filled(trial.values) for trial in trials]
    for name, flag in (("standardise", standardise), ("keep_area", keep_area)):
        if flag not in (False, True):
            raise WarpwiseError(f"{name} must be True or False, not {flag!r}.")
    _require_lengths(trials)
    method, own = as_choice(method, "method", tuple(METHODS)), _member(reference, collection, names)
    length = None if length is None else as_count(length, "`length`", 2)
    band, chosen = as_band(band), as_nu(nu)
    scales = channel_scales(series) if standardise else np.ones(series[0].shape[1])

    with serial_blas(), Runner(workers, executor) as runner, progress("Separating", 1) as advance:
        solved = METHODS[method](Request([s / scales for s in series], gaps, chosen, band, runner, advance))
    if gaps:
        seen = seen_of(gaps, [own.times for own in solved.trials], len(scales))
        require_seen_by_some(seen, trials[0].recording.names)
    found = Separation(trials, solved, method, band, scales, tuple(like or ()), keep_area=keep_area)
    return found.on_clock(found.as_trial(reference) if own is None and reference is not None else own, length)


def _require_lengths(trials: list[Trial]) -> None:
    typical = np.median([len(trial.values) for trial in trials])
    for name, _, values, _ in trials:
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
