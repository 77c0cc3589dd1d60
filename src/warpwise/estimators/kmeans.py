"""Clustering series by k-means under DTW."""

from typing import Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from warpwise.collection.block import Block
from warpwise.collection.medoids import medoids_of
from warpwise.collection.pairwise import all_distances
from warpwise.collection.task import Measure, Task, as_task
from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import Runner
from warpwise.core.series import as_choice, as_count, marked_wide
from warpwise.core.types import Array, CollectionLike
from warpwise.elastic.rules import Charges
from warpwise.elastic.soft import as_nu
from warpwise.estimators.base import OnSeries
from warpwise.separation.methods import METHODS
from warpwise.separation.rough import RoughShape

SAMPLED, SAMPLED_A_CLUSTER = 100, 25  # series among which the starts are tried: at the least, and for each cluster
AVERAGED = 40  # members of a cluster, at the most
SETTLED = 0.005  # The rounds end when no more than this share of the series changes its cluster.


class ShapeKMeans(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, OnSeries):
    """Cluster by k-means under DTW, with neutral shapes for centres. `transform` gives the distance to each.

    The starts are tried as k-medoids on a sample of the series. From the best, each round takes every centre one step
    towards the neutral shape of up to 40 of its members. `warpwise.separate` gives a cluster's finished shape.

    Parameters
    ----------
    n_clusters : int
    n_init, max_iter : int
        How many starts to try, and the most rounds.
    method, nu, band, workers
        As for `warpwise.separate`.
    random_state : int, RandomState or None
        For the starts and the samples.

    Attributes
    ----------
    cluster_centers_ : list of ndarray
        A list, since shapes differ in length.
    labels_, inertia_, n_iter_
        As in scikit-learn's KMeans.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        n_init: int = 10,
        max_iter: int = 20,
        method: str = "size",
        nu: float | str = "auto",
        band: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        workers: int | None = None,
    ) -> None:
        self.n_clusters, self.n_init, self.max_iter, self.nu = n_clusters, n_init, max_iter, nu
        self.method, self.band, self.random_state, self.workers = method, band, random_state, workers

    def fit(self, X: CollectionLike, y: object = None) -> Self:
        task, rng = as_task({"X": self._learned(X)}, self._measure(), False), check_random_state(self.random_state)
        series, count = task.second.series(), as_count(self.n_clusters, "n_clusters", 1)
        if count > len(series):
            raise WarpwiseError(f"{len(series)} series cannot fill {count} clusters (n_samples={len(series)}).")
        rounds, sized = as_count(self.max_iter, "max_iter", 1), as_choice(self.method, "method", METHODS) == "size"
        shuffled = rng.permutation(len(series))
        centres = [
            RoughShape(series[k], as_nu(self.nu), task.measure.band, sized) for k in self._start(task, shuffled, rng)
        ]
        distances, self.inertia_ = self._distances(task, [own.shape for own in centres]), np.inf
        with Runner(self.workers) as runner:
            for self.n_iter_ in range(1, rounds + 1):
                before = distances.argmin(1)
                groups = ([series[k] for k in own] for own in _members(distances, shuffled))
                centres = [centre.towards(group, runner) for centre, group in zip(centres, groups)]
                distances = self._distances(task, [own.shape for own in centres])
                if (inertia := float(np.square(distances.min(1)).sum())) >= self.inertia_:
                    break
                self.inertia_, self.labels_ = inertia, distances.argmin(1)
                self.cluster_centers_ = [own.shape for own in centres]
                if np.mean(self.labels_ != before) <= SETTLED:
                    break
        return self

    def transform(self, X: CollectionLike) -> Array:
        return self._to_centres(X)

    def predict(self, X: CollectionLike) -> Array:
        return self._to_centres(X).argmin(1)

    def score(self, X: CollectionLike, y: object = None) -> float:
        return -float(np.square(self._to_centres(X).min(1)).sum())

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _to_centres(self, X: CollectionLike) -> Array:
        check_is_fitted(self)
        collections = {"a centre": list(map(marked_wide, self.cluster_centers_)), "X": self._series(X)}
        return all_distances(as_task(collections, self._measure(), False), self.workers).T

    def _measure(self) -> Measure:
        return Measure.of("dtw", self.band, Charges())

    def _distances(self, task: Task, centres: list[Array]) -> Array:
        return all_distances(task._replace(first=Block.of(centres)), self.workers).T

    def _start(self, task: Task, shuffled: Array, rng: np.random.RandomState) -> Array:
        count = int(self.n_clusters)
        sample = task.second.part(sampled := shuffled[: max(SAMPLED, SAMPLED_A_CLUSTER * count)])
        squares = np.square(all_distances(Task(sample, sample, task.measure), self.workers))
        return sampled[medoids_of(squares, count, as_count(self.n_init, "n_init", 1), rng)]


def _members(distances: Array, shuffled: Array) -> list[Array]:
    """Those of each cluster that are averaged. Empty clusters take the series that are served worst."""
    labels, worst = distances.argmin(1)[shuffled], iter(np.argsort(-distances.min(1))[:, None])
    found = [shuffled[labels == cluster][:AVERAGED] for cluster in range(distances.shape[1])]
    return [own if len(own) else next(worst) for own in found]
