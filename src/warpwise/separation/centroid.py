"""The neutral shape: the time-elastic centroid of a set of series (Marteau, equations 9 and 10)."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from warpwise.core.arrays import resampled, sample_at
from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.elastic.soft import Expectations, expectations
from warpwise.elastic.stiffness import stiffness
from warpwise.elastic.sweep import least_sum
from warpwise.separation.gaps import REFILLS, refilled, seen_of

ROUNDS = 60
CHOOSING_ROUNDS = 8
TOLERANCE = 1e-4  # nats for each sample of each series
MEDOID_CANDIDATES, MEDOID_LENGTH = 24, 1000
ROUGH = np.inf
Align = Callable[[Array, Array, float, int | None], Expectations]


class Request(NamedTuple):
    series: list[Array]  # with their gaps bridged
    gaps: dict[int, Array]  # what is missing, of those that miss anything
    nu: float | None
    band: int | None
    runner: Runner
    advance: Callable[[float], None]
    align: Align = expectations


class Centroid(NamedTuple):
    shape: Array
    expected: list[Expectations]
    nu: float
    inertia: Array
    converged: bool
    series: list[Array]  # as they were aligned


class _Steps(NamedTuple):
    expect: Callable[[Array, float], list[Expectations]]
    average: Callable[[list[Expectations]], Array]


def centroid_of(request: Request, first: Array | None = None, tolerance: float = TOLERANCE) -> Centroid:
    """From a first shape, or else the medoid. With a `ROUGH` tolerance it only chooses nu and takes one step."""
    series, gaps, runner, left = list(request.series), request.gaps, request.runner, 1.0
    length = round(float(np.mean([len(s) for s in series])))

    def expect(blocks: list[object], shape: Array, nu: float) -> list[Expectations]:
        nonlocal left
        found = []
        for results in runner.map(expect_all, [(shape, block, nu, request.band, request.align) for block in blocks]):
            found += results
            request.advance(0.12 * left / len(blocks))  # How many rounds there will be is not known in advance.
        left *= 0.88
        return found

    whole = [s for k, s in enumerate(series) if k not in gaps]
    shape = resampled(medoids(whole or series)[0], length) if first is None else first
    found: list[Expectations] = []
    for _ in range(1 + REFILLS * (bool(gaps) and tolerance != ROUGH)):
        for k in gaps if found else ():
            series[k] = refilled(series[k], gaps[k], shape, found[k].times)
        blocks = [runner.share(series[part]) for part in blocks_of(len(series), runner.width, 2e7 / length**2)]
        steps = _Steps(partial(expect, blocks), partial(averaged, series, gaps))
        shape, nu = _choose_nu(series, shape, steps) if request.nu is None else (shape, request.nu)
        shape, found, inertia, converged = _descend(shape, nu, steps, tolerance)
    return Centroid(shape, found, nu, np.array(inertia), converged, series)


def expect_all(
    shape: Array, block: list[Array], nu: float, band: int | None, align: Align = expectations
) -> list[Expectations]:
    return [align(shape, series, nu, band) for series in block]


def medoids(series: list[Array]) -> list[Array]:
    """From the series nearest to the others under DTW, judged on a sample of them and at a modest length."""
    some = series[:: -(-len(series) // MEDOID_CANDIDATES)]
    thinned = [s[:: -(-len(s) // MEDOID_LENGTH)].copy() for s in some]
    totals = np.zeros(len(some))
    for a, b in combinations(range(len(some)), 2):
        totals[[a, b]] += least_sum(thinned[a], thinned[b])
    return [some[k] for k in np.argsort(totals, kind="stable")]


def averaged(series: list[Array], gaps: dict[int, Array], found: list[Expectations]) -> Array:
    """The mean of the expected values, moved from the mean of the expected times to even ones."""
    times = np.mean([e.times for e in found], axis=0)
    seen = seen_of(gaps, [e.times for e in found], series[0].shape[1]) + TINY if gaps else None
    values = np.average([e.values for e in found], 0, seen)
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


def _descend(
    shape: Array, nu: float, steps: _Steps, tolerance: float
) -> tuple[Array, list[Expectations], list[float], bool]:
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
        if gain < tolerance * len(found) * len(shape):
            return shape, found, inertia, True
    return shape, found, inertia, False
