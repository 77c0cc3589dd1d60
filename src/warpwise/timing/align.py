"""`align` itself: check the request, weigh the evidence, and answer."""

import numbers
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from warpwise.alignment.paths import PathFinder
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_unlike_pair
from warpwise.core.memory import within_memory
from warpwise.core.parallel import Runner, as_workers, serial_blas
from warpwise.core.progress import progress
from warpwise.core.recording import Recording
from warpwise.core.series import as_numbers, marked_wide, require_variation
from warpwise.core.types import Array, SeriesLike
from warpwise.core.video import Video, view_of
from warpwise.features.sound import LEAST_RATE, is_sound
from warpwise.features.video import Views, likely_views
from warpwise.timing.judge.views import by_best_views
from warpwise.timing.results.alignment import WarpedAlignment, alignment_of
from warpwise.timing.results.answers import Answer
from warpwise.timing.results.edited import edited_alignment
from warpwise.timing.selection import Selection
from warpwise.timing.warps.priors import OpenEnds, SharedEnds
from warpwise.timing.warps.request import Item, Request, Result

LONGEST, LONGEST_SOUND = 10_000_000, 1_000_000_000  # samples of either series
WIDEST_RATE = 1e5
ANCHORS_OFF_LINE = 2  # samples
MOST_VIEWS = 4  # pairs, of two videos. Each takes a search of its own.
MOST_THREADS = 8  # A stage has about twenty jobs.


@within_memory("Aligning", "Thin the recordings, or give fewer `workers`.")
def align(
    x: SeriesLike,
    y: SeriesLike,
    *,
    open_ends: bool | None = None,
    anchors: ArrayLike | None = None,
    rigid: bool | None = None,
    rate: float | None = None,
    edits: bool | None = None,
    workers: int | None = None,
) -> WarpedAlignment:
    """Align two recordings from any two sensors, in any units, and say how sure each time is.

    Parameters
    ----------
    x, y : array_like, DataFrame or Recording
        (time,) or (time, channels), with any channels. NaN marks what was not seen, which weighs nothing.
        A Recording of sound, at 7 kHz or more, is warped on spectral frames, and answered in its own samples.
        A video is aligned by its sound or its picture, whichever shows more, and answered in its frames.
    open_ends : bool, optional
        True insists that either may start late or stop early, and False that both start and stop together. By default
        the data decides. Times outside the shared stretch are NaN.
    anchors : array_like, optional
        Pairs of (row of x, row of y) that are known to match.
    rigid : bool, optional
        True insists on two steady clocks, with only an offset and a drift between them, and so on open ends. False
        insists on a warp. By default the data decides.
    rate : float, optional
        About how many samples of y there are for each of x. By default it comes from the clocks, or from the data.
    edits : bool, optional
        By default, passages that were cut, put in, repeated or moved are found, and the result has several `segments`.
        False insists on one unbroken warp.
    workers : int, optional
        The number of threads, which does not change the result.

    Returns
    -------
    Alignment
        Check its `reliable`, without which it carries nothing. Its `open_ends` and `rigid` say what was decided,
        `confirmed` where the signals vouch for it, and `describe()` puts it in words.

    Raises
    ------
    WarpwiseError
        If a series is empty, constant or infinite, or has over ten million samples (of sound, a billion), or if the
        anchors or the options contradict each other.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, for the idea.

    Examples
    --------
    >>> from warpwise.datasets import non_gaussian
    >>> pair = non_gaussian(0.6)
    >>> found = align(pair.x, pair.y)
    >>> found.reliable, found.relation, bool(abs(found.x_index - pair.x_index).mean() < 1)
    (True, 'y is a linear function of x', True)
    """
    first, second = as_unlike_pair(x, y, gaps=True)
    _require_alignable(first, "x")
    _require_alignable(second, "y")
    points = _as_anchors(anchors, first, second)
    for name, value in (("open_ends", open_ends), ("rigid", rigid), ("edits", edits)):
        if value not in (None, True, False):
            raise WarpwiseError(f"{name} must be True, False, or None to decide from the data, not {value!r}.")
    stated_rate = _as_rate(rate, first, second)

    def attempt(views: Views, price: float) -> Answer:
        x, y = view_of(first, views.x), view_of(second, views.y)
        scales = np.maximum([first.length - 1, second.length - 1], 1) / np.maximum([x.length - 1, y.length - 1], 1)
        request = _request(x, y, open_ends, rigid, points / scales, stated_rate and stated_rate * scales[0] / scales[1])
        request = request._replace(edits=(edits is None or bool(edits)) and not rigid)
        found = Selection(x, y, request, rigid, runner, stages, views).answer()
        return found.of_views(views, scales, price) if any(views) else found

    with (
        serial_blas(),
        Runner(min(as_workers(workers), MOST_THREADS)) as runner,
        progress("Aligning", 1) as advance,
    ):
        stages = _Stages(runner, advance)
        answer = by_best_views(likely_views(first, second)[:MOST_VIEWS], attempt)
    assert answer
    return (edited_alignment if answer.passages else alignment_of)(first, second, answer)


def _require_alignable(recording: Recording, name: str) -> None:
    _require_length(recording.length, name, LONGEST_SOUND if (recording.step or 1) <= 1 / LEAST_RATE else LONGEST)
    if isinstance(recording, Video) and recording.views:  # Its picture may be still, and its sound not.
        return
    require_alignable(np.asarray(recording.values), name, LONGEST_SOUND if is_sound(recording) else LONGEST)


def require_alignable(series: Array, name: str, longest: int = LONGEST) -> None:
    _require_length(len(series), name, longest)
    require_variation(series, name)


def _require_length(length: int, name: str, longest: int) -> None:
    if length > longest:
        raise WarpwiseError(
            f"{name} has {length:,} samples, and align takes at most {longest:,}. Thin it, align it in parts, or use "
            "sync if the two ran at the same time."
        )


FINDER = PathFinder(
    require_alignable, marked_wide, lambda x, y, band: align(x, y, open_ends=False, edits=False, workers=1).path
)


class _Stages:
    """Runs one stage's jobs. The number of stages is not known, so each takes half of what is left of the bar."""

    def __init__(self, runner: Runner, advance: Callable[[float], None]) -> None:
        self.runner, self.advance, self.left = runner, advance, 1.0

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        items, results = list(items), []
        self.left /= 2
        for result in self.runner.map(work, zip(items)):
            results.append(result)
            self.advance(self.left / len(items))
        return results


def _request(
    x: Recording, y: Recording, open_ends: bool | None, rigid: bool | None, anchors: Array, rate: float | None
) -> Request:
    """The priors that the options allow and the anchors do not contradict."""
    parts = x.length, y.length, anchors
    if rigid:
        if open_ends is not None and not open_ends:
            raise WarpwiseError(
                "`rigid` cannot go with `open_ends=False`: two steady clocks between shared ends are only an even "
                "stretch. Give one, or none to let the data decide."
            )
        _require_straight(anchors)
    if open_ends is not None and not open_ends:
        return Request(SharedEnds(*parts).checked(), None, rate)
    try:
        shared = None if open_ends or rigid else SharedEnds(*parts, insisted=False).checked()
    except WarpwiseError:
        shared = None
    return Request(shared, OpenEnds(*parts), rate)


def _require_straight(anchors: Array) -> None:
    if len(anchors) > 2:
        centred = anchors - anchors.mean(0)
        across = np.linalg.svd(centred, full_matrices=False)[2][1]
        if (miss := np.abs(centred @ across).max()) > ANCHORS_OFF_LINE:
            raise WarpwiseError(
                f"The anchors lie up to {miss:.0f} samples off a straight line. Mend one, or drop `rigid`."
            )


def _as_rate(rate: object, x: Recording, y: Recording) -> float | None:
    if rate is None:
        return x.step / y.step if x.step and y.step else None
    if not (isinstance(rate, numbers.Real) and 1 / WIDEST_RATE < float(rate) < WIDEST_RATE):
        raise WarpwiseError(f"rate must be a positive number of samples of y for each of x, not {rate!r}.")
    return float(rate)


def _as_anchors(anchors: ArrayLike | None, x: Recording, y: Recording) -> Array:
    """From rows to even steps."""
    points = as_numbers([] if anchors is None else anchors, "anchors")
    if not points.size:
        return np.empty((0, 2))
    if points.ndim != 2 or points.shape[1] != 2:
        raise WarpwiseError("anchors must be a list of (index in x, index in y) pairs, such as [(250, 200)].")
    points = np.unique(points, axis=0)[x.forwards]
    forwards = [x.forwards.step, y.forwards.step]
    for k, (i, j) in enumerate(points):
        for side, row, recording in (("x", i, x), ("y", j, y)):
            if not 0 <= row <= len(recording) - 1:
                raise WarpwiseError(
                    f"The anchor ({i:g}, {j:g}) lies outside {recording.title or side}, whose rows run from 0 to "
                    f"{len(recording) - 1}."
                )
        if k and not ((points[k] - points[k - 1]) * forwards > 0).all():
            a, b = points[k - 1]
            raise WarpwiseError(f"The anchors ({a:g}, {b:g}) and ({i:g}, {j:g}) do not both move forwards. Drop one.")
    return np.array([(x.place_of(i), y.place_of(j)) for i, j in points])
