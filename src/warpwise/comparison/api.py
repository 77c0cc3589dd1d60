"""`compare` itself: separate all trials together, and test each part."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from warpwise.comparison.design import variables_of
from warpwise.comparison.groups import Groups, units_of
from warpwise.comparison.noise import equally_noisy
from warpwise.comparison.regression import Regression
from warpwise.comparison.result import Comparison, Curves
from warpwise.comparison.study import Study
from warpwise.core.arrays import resampled
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import channel_names, members
from warpwise.core.memory import require_memory
from warpwise.core.names import bare_name
from warpwise.core.parallel import serial_blas
from warpwise.core.recording import Recording
from warpwise.core.series import as_count
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array, CollectionLike, SeriesLike
from warpwise.separation.api import Options, as_flags, sampled, separation_of
from warpwise.separation.result import Separation

LEAST_PERMUTATIONS = 99
BYTES_A_LABEL = 48
ROUNDING = 1e-6  # of a channel's largest value


def compare(
    groups: Mapping[Hashable, CollectionLike] | CollectionLike,
    *,
    design: Any = None,
    by: Hashable = None,
    adjust: Sequence[Hashable] = (),
    unit: Hashable = None,
    paired: bool = False,
    units: Mapping[Hashable, Iterable[Hashable]] | None = None,
    length: int | None = None,
    standardise: bool = False,
    keep_area: bool = False,
    permutations: int = 4999,
    seed: int = 0,
    workers: int | None = None,
) -> Comparison:
    """Test whether trials differ by group or by a number, in shape, in timing or in both, and find where.

    Parameters
    ----------
    groups : mapping or collection
        Two or more collections by name, all with the same channels. With a `design`, one collection of trials.
    design : DataFrame, optional
        A row for each trial, in their order. If its index has the keys of a dict of trials, they go by those.
    by : str, optional
        Its column to test: a number, whose effect is taken to be straight, or text or a category for groups.
    adjust : sequence of str
        Its columns to allow for, such as speed or age.
    unit : str, optional
        Its column that says whose each trial is. `by` is tested within units if it varies there, and else between.
    paired : bool
        The groups are conditions that the same units went through. Without `units`, trials are paired by their keys,
        or in lists by their order.
    units : mapping, optional
        For each group, whose each trial is. One person's trials are averaged, and count as one.
    length, standardise, keep_area
        As for `separate`.
    permutations : int
        How many relabellings are drawn. If there are no more than this, all are used.
    seed : int
        For drawing them.
    workers : int, optional
        The number of threads. By default, one for each core.

    Returns
    -------
    Comparison
        `shape_p`, `timing_p` and, for the same test with no warping, `plain_p`, each corrected for the whole curve;
        and the `regions` that differ.

    Raises
    ------
    WarpwiseError
        If the groups have different channels, are too small for any difference to show, or do not pair up; or
        if a column of the design cannot be told from another.

    References
    ----------
    Nichols and Holmes (2002), Nonparametric permutation tests for functional neuroimaging.

    Examples
    --------
    >>> from warpwise.datasets import two_clinics
    >>> found = compare(two_clinics())
    >>> found.shape_p < 0.05, found.timing_p < 0.05
    (True, True)
    """
    if paired not in (False, True):
        raise WarpwiseError(f"paired must be True or False, not {paired!r}.")
    drawing = as_count(permutations, "`permutations`", LEAST_PERMUTATIONS), as_count(seed, "`seed`", 0)
    length = None if length is None else as_count(length, "`length`", 2)
    options = Options("size", None, None, *as_flags(standardise, keep_area), workers)
    if design is None and (by is not None or adjust or unit is not None):
        raise WarpwiseError("`by`, `adjust` and `unit` name columns of a `design`. Give that table too.")
    if design is not None and (by is None or paired or units is not None):
        raise WarpwiseError("A `design` takes `by`, the column to test, and `unit` in place of `paired` and `units`.")
    study: Study
    collection: CollectionLike
    if design is None:
        collection, keys = _of_groups(groups)
        _require_room(drawing[0], sum(map(len, keys.values())))
        study = Groups(list(keys), units_of(keys, units, paired), *drawing)
    else:
        names, _ = members(collection := list(groups) if isinstance(groups, Iterator) else groups, "trials")
        _require_room(drawing[0], len(names))
        study = Regression(variables_of(design, names, isinstance(groups, Mapping), by, adjust, unit), names, *drawing)

    # The trials are aligned blind to their groups, so that relabelling them is an exact test.
    sampling, trials = sampled(collection, options.method)
    found = separation_of(sampling, trials, options).on_clock(None, length)
    tested = curves = _curves(found, study)
    if noisy := equally_noisy(trials, study.expected, drawing[1]):
        tested = _curves(separation_of(sampling, noisy, options).on_clock(None, length), study)
    with serial_blas():
        return Comparison(found, study, curves, _p_of(tested, found.shape, study), noisy is not None)


def _of_groups(groups: object) -> tuple[CollectionLike, dict[str, list[str]]]:
    """All the trials by names of their own, and each group's names for its trials."""
    if not isinstance(groups, Mapping) or len(set(map(str, groups))) < 2:
        raise WarpwiseError('It takes two or more groups by name, as in {"control": [...], "patients": [...]}.')
    trials: dict[str, SeriesLike] = {}
    keys, channels = {}, {}
    for group, collection in ((str(key), own) for key, own in groups.items()):
        titles, items = members(collection, group)
        keys[group] = titles if isinstance(collection, Mapping) else [f"number {k}" for k in range(len(items))]
        channels[group] = channel_names(items)
        for title, item in zip(titles, items):
            name = title if title.startswith(group) or isinstance(item, Recording) else f"{group}/{title}"
            trials[name if name not in trials else f"{name} ({len(trials)})"] = item
    _require_same_names(channels)
    return trials, keys


def _require_room(permutations: int, trials: int) -> None:
    require_memory(BYTES_A_LABEL * permutations * trials, "Permuting", "Give fewer `permutations`.")


def _curves(found: Separation, study: Study) -> Curves:
    plain = np.array([resampled(own, len(found.shape)) for own in found.series])
    parts = _without_leftover_lag(found), found.lags, np.log(found.paces), np.log(_durations(found)), plain
    return Curves(*map(study.means, parts))


def _without_leftover_lag(found: Separation) -> Array:
    """The aligned trials, less what a share of their own lags explains.

    Smooth timings fall a little short, so a late trial is still a little late once aligned, which would pass for
    another shape. The share is fitted to all trials, blind to their groups.
    """
    lags = found.lags - found.lags.mean(0)
    slid = np.nan_to_num(lags[..., None] * np.gradient(found.shape, axis=0))
    departures = np.nan_to_num(found.aligned - found.shape)
    shares = (slid * departures).sum((0, 1)) / (np.square(slid).sum((0, 1)) + NOT_ZERO)
    return found.aligned - shares * slid


def _p_of(curves: Curves, shape: Array, study: Study) -> Curves:
    sizes = np.tile(shape.std(0) + ROUNDING * np.abs(shape).max(0) + NOT_ZERO, len(shape))
    shape_p, plain_p = (study.p(own.reshape(len(own), -1), sizes) for own in (curves.shapes, curves.plain))
    timing_p = study.p(np.c_[curves.lags, curves.log_paces, curves.log_durations], 1.0)
    lag_p, pace_p = timing_p[:-1].reshape(2, -1)
    return Curves(shape_p.reshape(shape.shape), lag_p, pace_p, timing_p[-1], plain_p.reshape(shape.shape))


def _durations(found: Separation) -> np.ndarray:
    """In seconds if all have clocks, since rates that differ a little are left as they are. Otherwise in samples."""
    timed = all(trial.step for trial in found.trials)
    steps = [trial.step if timed else 1.0 for trial in found.trials]
    return np.multiply([len(trial.values) - 1.0 for trial in found.trials], np.array(steps))


def _require_same_names(channels: dict[str, list[str] | None]) -> None:
    named = {group: names for group, names in channels.items() if names}
    if len({frozenset(map(bare_name, names)) for names in named.values()}) > 1:
        listed = "; ".join(f"{group} has {', '.join(names)}" for group, names in named.items())
        raise WarpwiseError(f"The groups need the same channels, but {listed}.")
