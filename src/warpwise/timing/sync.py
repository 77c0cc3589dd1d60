"""`sync` itself: check the request, link the devices, and answer."""

import numbers
from collections.abc import Hashable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.inputs import as_recording, members
from warpwise.core.memory import require_memory, within_memory
from warpwise.core.parallel import Runner, serial_blas
from warpwise.core.progress import progress
from warpwise.core.recording import Recording
from warpwise.core.series import as_numbers
from warpwise.core.types import Array, SeriesLike
from warpwise.core.video import view_of
from warpwise.features.prepared import Prepared
from warpwise.timing.results.network import Network, Node
from warpwise.timing.results.synchronisation import Synchronisation

LONGEST = 1_000_000_000  # samples of one recording
MOST_RATE = 1.25  # times the stated one, that anchors may imply
WORKING_BYTES = 2.5  # for each value: its mask, and the signals that are taken from it
LESS_MEMORY = "Choose fewer `columns`, or split the recordings."


@within_memory("Synchronising", LESS_MEMORY)
def sync(
    recordings: Iterable[SeriesLike] | Mapping[Hashable, SeriesLike],
    *,
    max_offset: float | None = None,
    anchors: Mapping[Hashable, ArrayLike] | None = None,
    workers: int | None = None,
) -> Synchronisation:
    """Put devices that recorded one session, each on its own clock, on the clock of the first.

    Parameters
    ----------
    recordings : list or dict of Recording or Events
        Two or more, from any sensors, each with a rate or times. A pandas object with a time index will do.
    max_offset : float, optional
        The most seconds by which a recording may lie off where it is expected: at its anchors, or else where the
        clocks' dates put it, or else starting with the first.
    anchors : mapping, optional
        For a recording's number or name, pairs of (time on the first, its own time) that match, as in their `times`.
        They are exact, unless `max_offset` is given.
    workers : int, optional
        The number of threads, which does not change the result.

    Returns
    -------
    Synchronisation
        Check its `reliable`. `times[k]` has the time of each row of recording k, and `table()` joins them all.

    Raises
    ------
    WarpwiseError
        If there are fewer than two, or one has no rate or over a billion samples, or an anchor lies outside its own.

    Examples
    --------
    >>> from warpwise import Recording, datasets
    >>> found = sync([Recording(device.values, rate=device.rate) for device in datasets.three_devices()])
    >>> found.reliable, [round(offset, 2) for offset in found.offsets]
    ([True, True, True], [0.0, 3.2, 7.5])
    """
    titles, items = members(recordings, "recordings")
    if len(items) < 2:
        raise WarpwiseError("It takes at least two recordings to put them on one clock.")
    timed = [_timed(item, title) for item, title in zip(items, titles)]
    names = titles if isinstance(recordings, Mapping) else names_of(timed)
    if not (max_offset is None or (isinstance(max_offset, numbers.Real) and 0 < max_offset < np.inf)):
        raise WarpwiseError(f"`max_offset` must be a positive number of seconds, not {max_offset!r}.")
    pinned = _as_anchors(anchors or {}, names, timed)
    require_memory(WORKING_BYTES * sum(recording.given.size for recording in timed), "Synchronising", LESS_MEMORY)
    with serial_blas(), Runner(workers) as runner, progress("Synchronising", 1) as advance:
        nodes = [
            Node(recording, cache(partial(_prepared, recording, runner)), pinned.get(k, np.empty((0, 2))))
            for k, recording in enumerate(timed)
        ]
        return Synchronisation(timed, names, Network(nodes, max_offset).placed(advance))


def _prepared(recording: Recording, runner: Runner, view: str) -> Prepared:
    """A list has no channels. It is drawn afresh for each partner, at a step that suits the two."""
    if isinstance(recording, Events):
        return Prepared(recording.given, recording.missing, runner)
    own = view_of(recording, view)
    return Prepared.of(own.values, own.missing, runner)


def _timed(item: SeriesLike, title: str) -> Recording:
    if isinstance(item, Events):
        return item
    recording = as_recording(item, title, spaced=True, gaps=True)
    if not recording.step:
        raise WarpwiseError(f"{title} has no clock in seconds, and sync needs each one's rate. Give it with `rate`.")
    if recording.length > LONGEST:
        raise WarpwiseError(f"{title} has {recording.length:,} samples, and sync takes at most {LONGEST:,}. Split it.")
    return recording


def names_of(recordings: list[Recording]) -> list[str]:
    """The shortest that tell them apart."""
    stems = [recording.name.partition(".")[0] for recording in recordings]
    names = stems
    for longer in (
        [recording.name for recording in recordings],
        [Path(recording.title).parent.name for recording in recordings],
    ):
        names = [name if names.count(name) == 1 else other for name, other in zip(names, longer)]
    return [
        name if name and names.count(name) == 1 else f"{stems[k] or 'recording'} {k}" for k, name in enumerate(names)
    ]


def _as_anchors(
    anchors: Mapping[Hashable, ArrayLike], names: list[str], recordings: list[Recording]
) -> dict[int, Array]:
    """By each recording's number, in seconds from the first sample of each."""
    if not isinstance(anchors, Mapping):
        raise WarpwiseError("`anchors` must give pairs of times for each recording, as in {1: [(12.5, 3.2)]}.")
    found = {}
    for key, pairs in anchors.items():
        k = names.index(str(key)) if str(key) in names else key
        if k == 0:
            raise WarpwiseError(f"{names[0]} keeps its clock, so `anchors` are for the others.")
        if not isinstance(k, int) or not 0 < k < len(names):
            raise WarpwiseError(
                f"`anchors` has {key!r}, which is none of the later recordings: {', '.join(names[1:])}."
            )
        points = as_numbers(pairs, "anchors")
        if points.shape[-1:] != (2,) or points.ndim > 2 or not np.isfinite(points).all():
            raise WarpwiseError(f"The `anchors` of {names[k]} must be pairs of (time on the first, its own time).")
        points = np.unique(points.reshape(-1, 2), axis=0) - [recordings[0].start, recordings[k].start]
        if not (np.diff(points, axis=0) > 0).all():
            raise WarpwiseError(f"The `anchors` of {names[k]} do not all move forwards. Drop one.")
        for side, number in enumerate((0, k)):
            if points[0, side] < 0 or points[-1, side] > recordings[number].duration:
                first, last = recordings[number].start + np.array([0, recordings[number].duration])
                raise WarpwiseError(
                    f"An anchor lies outside {names[number]}, whose times run from {first:.13g} to {last:.13g} seconds."
                )
        if len(points) > 1 and not 1 / MOST_RATE < (rate := np.divide(*np.ptp(points, axis=0))) < MOST_RATE:
            raise WarpwiseError(
                f"By its `anchors`, each second of {names[k]} lasts {rate:.3g}. Check them, or its rate."
            )
        found[k] = points
    return found
