"""The neutral shape: the time-elastic centroid of a set of series (Marteau, equations 9 and 10)."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import channel_scales, resampled, sample_at
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_recording, channel_names, members, require_same_width
from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.progress import progress
from warpwise.core.series import as_band
from warpwise.core.signals import TINY
from warpwise.core.types import Array, CollectionLike, ExecutorLike
from warpwise.elastic.soft import Expectations, as_nu, expectations
from warpwise.elastic.stiffness import stiffness
from warpwise.elastic.sweep import least_sum
from warpwise.separation.gaps import (
    REFILLS,
    first_filled,
    refilled,
    require_mostly_seen,
    require_seen_by_some,
    seen_along,
)
from warpwise.separation.result import Separation
from warpwise.separation.sampling import at_one_rate

ROUNDS = 60
CHOOSING_ROUNDS = 8
TOLERANCE = 1e-4  # nats for each sample of each series
MEDOID_CANDIDATES, MEDOID_LENGTH = 24, 1000
SHORT = 10  # A series this many times shorter than the median is refused.


class _Steps(NamedTuple):
    expect: Callable[[Array, float], list[Expectations]]
    average: Callable[[list[Expectations]], Array]


def separate(
    collection: CollectionLike,
    *,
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
    nu : float or "auto"
        The stiffness of the soft alignments. By default it is chosen from the data.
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
    if standardise not in (False, True):
        raise WarpwiseError(f"standardise must be True or False, not {standardise!r}.")
    typical = np.median([len(s) for s in series])
    for name, s in zip(names, series):
        if len(s) < 2:
            raise WarpwiseError(f"{name} has one sample, and it takes two to have a timing. Leave it out.")
        if len(s) < typical / SHORT:
            raise WarpwiseError(
                f"{name} has {len(s)} samples, too few to have a timing where most have {typical:.0f}. Leave it out."
            )
    band, chosen = as_band(band), as_nu(nu)
    scales = channel_scales(series) if standardise else np.ones(series[0].shape[1])
    scaled = [s / scales for s in series]
    length = round(float(np.mean([len(s) for s in series])))

    with Runner(workers, executor) as runner, progress("Separating", 1) as advance:
        left = 1.0

        def expect(blocks: list[object], shape: Array, nu: float) -> list[Expectations]:
            nonlocal left
            found = []
            for results in runner.map(_expect_all, [(shape, block, nu, band) for block in blocks]):
                found += results
                advance(0.12 * left / len(blocks))  # How many rounds there will be is not known in advance.
            left *= 0.88
            return found

        whole = [s for k, s in enumerate(scaled) if k not in gaps]
        shape, found = resampled(_medoid(whole or scaled), length), list[Expectations]()
        for _ in range(1 + REFILLS * bool(gaps)):
            for k in gaps if found else ():
                scaled[k] = refilled(scaled[k], gaps[k], shape, found[k].times)
            blocks = [runner.share(scaled[part]) for part in blocks_of(len(scaled), runner.width, 2e7 / length**2)]
            steps = _Steps(partial(expect, blocks), partial(_averaged, scaled, gaps))
            shape, stiff = _choose_nu(scaled, shape, steps) if chosen is None else (shape, chosen)
            shape, found, inertia, converged = _descend(shape, stiff, steps)
    seen = _seen(gaps, found) if gaps else None
    if seen is not None:
        require_seen_by_some(seen, trials[0].recording.names)
    return Separation(
        trials, shape * scales, found, stiff, band, scales, np.array(inertia), converged, tuple(like or ()), seen
    )


def _expect_all(shape: Array, block: list[Array], nu: float, band: int | None) -> list[Expectations]:
    return [expectations(shape, series, nu, band) for series in block]


def _medoid(series: list[Array]) -> Array:
    """The series nearest to the others under DTW, judged on a sample of them and at a modest length."""
    some = series[:: -(-len(series) // MEDOID_CANDIDATES)]
    thinned = [s[:: -(-len(s) // MEDOID_LENGTH)].copy() for s in some]
    totals = np.zeros(len(some))
    for a, b in combinations(range(len(some)), 2):
        totals[[a, b]] += least_sum(thinned[a], thinned[b])
    return some[int(totals.argmin())]


def _seen(gaps: dict[int, Array], found: list[Expectations]) -> Array:
    whole = np.ones(found[0].values.shape)
    return np.array([seen_along(gaps[k], e.times) if k in gaps else whole for k, e in enumerate(found)])


def _averaged(series: list[Array], gaps: dict[int, Array], found: list[Expectations]) -> Array:
    """The mean of the expected values, moved from the mean of the expected times to even ones."""
    times = np.mean([e.times for e in found], axis=0)
    values = np.average([e.values for e in found], 0, _seen(gaps, found) + TINY if gaps else None)
    even = np.linspace(0, np.mean([len(s) - 1 for s in series]), len(times))
    return np.column_stack([np.interp(even, times, channel) for channel in values.T])


def _choose_nu(series: list[Array], shape: Array, steps: _Steps) -> tuple[Array, float]:
    """Start as soft as the unaligned series call for, and stiffen as aligning them leaves less between them."""
    nu = stiffness(series, np.stack([resampled(s, len(shape)) for s in series]))
    for done in range(CHOOSING_ROUNDS):
        found = steps.expect(shape, nu)
        shape = steps.average(found)
        nu, before = stiffness(series, np.stack([sample_at(s, e.times) for s, e in zip(series, found)])), nu
        if done and abs(np.log(nu / before)) < 0.05:
            break
    return shape, nu


def _descend(shape: Array, nu: float, steps: _Steps) -> tuple[Array, list[Expectations], list[float], bool]:
    """Average and align again while the inertia falls."""
    found = steps.expect(shape, nu)
    inertia = [-sum(e.log_kernel for e in found)]
    for _ in range(ROUNDS):
        update = steps.average(found)
        again = steps.expect(update, nu)
        gain = inertia[-1] + sum(e.log_kernel for e in again)
        if gain > 0:
            shape, found = update, again
            inertia.append(inertia[-1] - gain)
        if gain < TOLERANCE * len(found) * len(shape):
            return shape, found, inertia, True
    return shape, found, inertia, False
