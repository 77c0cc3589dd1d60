"""Classifying series by their nearest neighbours."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from warpwise.collection.search import Neighbours, nearest_in
from warpwise.collection.task import Measure, Task, as_task
from warpwise.core.errors import WarpwiseError
from warpwise.core.progress import progress
from warpwise.core.series import as_choice, as_count
from warpwise.core.types import Array, CollectionLike
from warpwise.elastic.rules import Charges
from warpwise.estimators.base import OnSeries

BANDS = (0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.0)  # shares of the usual length, tried after no band at all
WEIGHTS = ("uniform", "distance")
LEFT_OUT = 200  # series, at the most
# A count of right answers is too coarse to choose by on a small set. So this many neighbours vote, each with a weight
# that falls by this power of its distance, and a series scores the share that its own class gets.
VOTERS, FALLING = 10, 8


class KNeighbors(NamedTuple):
    """In scikit-learn's order."""

    distances: Array
    indices: Array


class NeighborsClassifier(ClassifierMixin, OnSeries):
    """Vote among the nearest training series.

    Parameters
    ----------
    n_neighbors : int
    weights : {"uniform", "distance"}
        Whether a nearer series has more say.
    band : int, None or "auto"
        By default, under DTW, the one that does best when each training series is left out in turn. None is no band.
    method, cost, penalty, steps, standardise, workers
        As for `warpwise.search`.

    Attributes
    ----------
    band_ : int or None
        The band that is used.

    Examples
    --------
    >>> NeighborsClassifier().fit([[0, 1, 2], [2, 1, 1, 0]], ["up", "down"]).predict([[0, 0, 2]]).tolist()
    ['up']
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        weights: str = "uniform",
        method: str = "dtw",
        band: int | str | None = "auto",
        cost: str = "sqeuclidean",
        penalty: float = 0.0,
        steps: str = "symmetric1",
        standardise: bool | str = False,
        workers: int | None = None,
    ) -> None:
        self.n_neighbors, self.weights, self.method, self.band = n_neighbors, weights, method, band
        self.cost, self.penalty, self.steps = cost, penalty, steps
        self.standardise, self.workers = standardise, workers

    def fit(self, X: CollectionLike, y: ArrayLike) -> Self:
        series, labels = self._learned(X), column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        if len(labels) != len(series):
            raise WarpwiseError(f"There are {len(labels)} labels for {len(series)} series. Give one for each.")
        as_count(self.n_neighbors, "n_neighbors", 1)
        as_choice(self.weights, "weights", WEIGHTS)
        self.series_, (self.classes_, self._codes) = series, np.unique(labels, return_inverse=True)
        measure = self._measure(None if self.band == "auto" else self.band)
        choosing = self.band == "auto" and measure.method == "dtw" and len(series) > len(self.classes_) > 1
        self.band_ = self._best_band(as_task({"X": series}, measure, self.standardise)) if choosing else measure.band
        return self

    def kneighbors(
        self, X: CollectionLike | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> KNeighbors | Array:
        """Find the nearest training series.

        Parameters
        ----------
        X : collection, optional
            By default the training series, none of which is then its own neighbour.
        n_neighbors : int, optional
            In place of the estimator's own.
        return_distance : bool

        Returns
        -------
        distances, indices : ndarray
            (len(X), n_neighbors). Without `return_distance`, only the indices.
        """
        indices, distances = self._nearest(X, n_neighbors)
        return KNeighbors(distances, indices) if return_distance else indices

    def predict_proba(self, X: CollectionLike) -> Array:
        indices, distances = self._nearest(X, None)
        if np.isinf(distances[:, 0]).any():
            raise WarpwiseError(
                f"{self.steps} leaves X[{distances[:, 0].argmax()}] no path to any training series. Choose other steps."
            )
        power = as_choice(self.weights, "weights", WEIGHTS) == "distance"
        classes = self._codes[indices][..., None] == np.arange(len(self.classes_))
        return (_votes(distances, power)[..., None] * classes).sum(1)

    def predict(self, X: CollectionLike) -> Array:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]

    def _measure(self, band: object) -> Measure:
        return Measure.of(self.method, band, Charges.of(self.cost, self.penalty, self.steps))

    def _nearest(self, X: CollectionLike | None, count: int | None) -> Neighbours:
        check_is_fitted(self)
        count = as_count(self.n_neighbors if count is None else count, "n_neighbors", 1)
        if count > (others := len(self.series_) - (X is None)):
            raise WarpwiseError(f"n_neighbors is {count}, but there are only {others} series to be neighbours.")
        collections: dict[str, CollectionLike] = {} if X is None else {"X": self._series(X)}
        measure = self._measure(self.band_ if self.band == "auto" else self.band)
        task = as_task(collections | {"the training set": self.series_}, measure, self.standardise)
        if X is None:
            return self._others(task, np.arange(len(self.series_)), count)
        return nearest_in(task, count, self.workers)

    def _others(self, task: Task, left_out: Array, count: int) -> Neighbours:
        """The neighbours of some training series among the rest."""
        found = nearest_in(task._replace(first=task.second.part(left_out)), count + 1, self.workers)
        own_last = np.argsort(found.indices == left_out[:, None], axis=1, kind="stable")
        return Neighbours(*(np.take_along_axis(part, own_last[:, :-1], 1) for part in found))

    def _best_band(self, task: Task) -> int | None:
        """Of those that do equally well, the widest."""
        usual, count = float(np.median(task.second.lengths)), len(task.second)
        bands, scores = [None, *dict.fromkeys(round(share * usual) for share in BANDS)], []
        by_class = np.argsort(self._codes, kind="stable")
        left_out = by_class[np.linspace(0, count - 1, min(count, LEFT_OUT)).astype(int)]
        with progress("Choosing a band", len(bands)) as advance:
            for band in bands:
                indices, distances = self._others(task._replace(measure=self._measure(band)), left_out, VOTERS)
                scores.append(
                    (_votes(distances, FALLING) * (self._codes[indices] == self._codes[left_out, None])).sum()
                )
                advance()
        return bands[int(np.argmax(scores))]


def _votes(distances: Array, power: float) -> Array:
    """Each neighbour's share, in inverse proportion to a power of its distance. One without a path has none."""
    reached, ratios = np.isfinite(distances), np.ones(distances.shape)
    np.divide(distances[:, :1], distances, out=ratios, where=reached & (distances > 0))
    votes = ratios**power * reached
    return votes / votes.sum(1, keepdims=True).clip(1)
