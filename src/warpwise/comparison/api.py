"""`compare` itself: separate all trials together, and test each part."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from warpwise.comparison.permutations import corrected_p
from warpwise.comparison.result import Comparison, Curves
from warpwise.comparison.units import units_of
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import channel_names, members
from warpwise.core.memory import require_memory
from warpwise.core.names import bare_name
from warpwise.core.parallel import serial_blas
from warpwise.core.recording import Recording
from warpwise.core.series import as_count
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import CollectionLike, SeriesLike
from warpwise.separation.api import separate
from warpwise.separation.result import Separation

LEAST_PERMUTATIONS = 99
ROUNDING = 1e-6  # of a channel's largest value


def compare(
    groups: Mapping[Hashable, CollectionLike],
    *,
    paired: bool = False,
    units: Mapping[Hashable, Iterable[Hashable]] | None = None,
    length: int | None = None,
    standardise: bool = False,
    keep_area: bool = False,
    permutations: int = 4999,
    seed: int = 0,
    workers: int | None = None,
) -> Comparison:
    """Test whether groups of trials differ in shape, in timing or in both, and find where along the curve.

    Parameters
    ----------
    groups : mapping
        Two or more collections by name, all with the same channels.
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
        `shape_p` and `timing_p`, each corrected for the whole curve, and the `regions` that differ.

    Raises
    ------
    WarpwiseError
        If the groups have different channels, are too small for any difference to show, or do not pair up.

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
    if not isinstance(groups, Mapping) or len(set(map(str, groups))) < 2:
        raise WarpwiseError('It takes two or more groups by name, as in {"control": [...], "patients": [...]}.')
    if paired not in (False, True):
        raise WarpwiseError(f"paired must be True or False, not {paired!r}.")
    permutations, seed = as_count(permutations, "`permutations`", LEAST_PERMUTATIONS), as_count(seed, "`seed`", 0)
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
    counted = units_of(keys, units, paired)
    require_memory(16 * permutations * len(counted.names), "Permuting", "Give fewer `permutations`.")

    # The trials are aligned blind to their groups, so that relabelling them is an exact test.
    found = separate(trials, length=length, standardise=standardise, keep_area=keep_area, workers=workers)
    curves = Curves(*map(counted.means, (found.aligned, found.lags, np.log(found.paces), np.log(_durations(found)))))
    design, count = counted.design, len(counted.names)
    relabellings = design.relabellings(permutations, seed)
    sizes = found.shape.std(0) + ROUNDING * np.abs(found.shape).max(0) + NOT_ZERO
    timing = np.c_[curves.lags, curves.log_paces, curves.log_durations]
    with serial_blas():
        shape_p = corrected_p(curves.shapes.reshape(count, -1), design, relabellings, np.tile(sizes, len(found.shape)))
        timing_p = corrected_p(timing, design, relabellings, 1.0)
    lag_p, pace_p = timing_p[:-1].reshape(2, -1)
    along = Curves(shape_p.reshape(found.shape.shape), lag_p, pace_p, timing_p[-1])
    return Comparison(list(keys), found, counted, curves, along, len(relabellings))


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
