"""scikit-learn estimators, from the extra `sklearn`. X is a collection, whose series may differ in length."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from warpwise.collection.pairwise import pairwise
from warpwise.collection.search import Neighbours, search
from warpwise.core.arrays import resampled
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_collection, channel_names, members
from warpwise.core.series import as_choice, as_count, marked_wide
from warpwise.core.types import Array, CollectionLike, SeriesLike
from warpwise.separation.api import separate

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin, TransformerMixin
    from sklearn.utils import check_random_state, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("warpwise.estimators needs scikit-learn: install the extra `sklearn`.") from error


class _OnSeries(BaseEstimator):
    def _learned(self, X: CollectionLike) -> list[Array]:
        """The series of X, whose column names are remembered if they are tables."""
        names, items = _members(X)
        self._like = channel_names(items)
        return [marked_wide(s) for s in as_collection(names, items, self._like)]

    def _series(self, X: CollectionLike) -> list[Array]:
        return [marked_wide(s) for s in as_collection(*_members(X), self._like)]


def _members(X: CollectionLike) -> tuple[list[str], list[SeriesLike]]:
    """As elsewhere in scikit-learn, a table's rows are its samples: here, series of one channel."""
    return members(np.asarray(X) if hasattr(X, "columns") else X, "X")


class NeighborsClassifier(ClassifierMixin, _OnSeries):
    """Vote among the nearest training series.

    Parameters
    ----------
    n_neighbors : int
    weights : {"uniform", "distance"}
        Whether a nearer series has more say.
    method, band, standardise, workers
        As for `warpwise.search`.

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
        band: int | None = None,
        standardise: bool | str = False,
        workers: int | None = None,
    ) -> None:
        self.n_neighbors, self.weights, self.method = n_neighbors, weights, method
        self.band, self.standardise, self.workers = band, standardise, workers

    def fit(self, X: CollectionLike, y: ArrayLike) -> Self:
        series, labels = self._learned(X), column_or_1d(y)
        check_classification_targets(labels)
        if len(labels) != len(series):
            raise WarpwiseError(f"There are {len(labels)} labels for {len(series)} series. Give one for each.")
        self.series_, (self.classes_, self._codes) = series, np.unique(labels, return_inverse=True)
        return self

    def kneighbors(self, X: CollectionLike) -> Neighbours:
        check_is_fitted(self)
        options = {name: getattr(self, name) for name in ("method", "band", "standardise", "workers")}
        return search(self._series(X), self.series_, k=self.n_neighbors, **options)

    def predict_proba(self, X: CollectionLike) -> Array:
        indices, distances = self.kneighbors(X)
        votes = np.ones(distances.shape)
        if as_choice(self.weights, "weights", ("uniform", "distance")) == "distance":
            np.divide(distances[:, :1], distances, out=votes, where=distances > 0)
        shares = (votes[..., None] * (self._codes[indices][..., None] == np.arange(len(self.classes_)))).sum(1)
        return shares / shares.sum(1, keepdims=True)

    def predict(self, X: CollectionLike) -> Array:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]


class ShapeKMeans(ClusterMixin, TransformerMixin, _OnSeries):
    """Cluster by k-means under DTW, with neutral shapes for centres. `transform` gives the distance to each.

    Parameters
    ----------
    n_clusters : int
    n_init, max_iter : int
        How many starts to try, and the most rounds from each.
    method, nu, band, workers
        As for `warpwise.separate`.
    random_state : int, RandomState or None
        For the starts.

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
        n_init: int = 3,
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
        series, rng = self._learned(X), check_random_state(self.random_state)
        if as_count(self.n_clusters, "n_clusters", 1) > len(series):
            raise WarpwiseError(f"{len(series)} series cannot fill {self.n_clusters} clusters. Ask for fewer.")
        runs = (self._run(series, rng) for _ in range(as_count(self.n_init, "n_init", 1)))
        self.inertia_, self.cluster_centers_, self.labels_, self.n_iter_ = min(runs, key=lambda run: run[0])
        return self

    def transform(self, X: CollectionLike) -> Array:
        check_is_fitted(self)
        return self._distances(self._series(X), self.cluster_centers_)

    def predict(self, X: CollectionLike) -> Array:
        return self.transform(X).argmin(1)

    def score(self, X: CollectionLike, y: object = None) -> float:
        return -float(np.square(self.transform(X).min(1)).sum())

    def _distances(self, series: list[Array], centres: list[Array]) -> Array:
        return pairwise(list(map(marked_wide, centres)), series, band=self.band, workers=self.workers).T

    def _run(self, series: list[Array], rng: np.random.RandomState) -> tuple[float, list[Array], Array, int]:
        centres = [series[rng.randint(len(series))]]
        while len(centres) < self.n_clusters:  # k-means++
            squares = np.square(self._distances(series, centres).min(1)) + 1e-300
            centres.append(series[rng.choice(len(series), p=squares / squares.sum())])
        distances, rounds = self._distances(series, centres), 0
        while rounds < as_count(self.max_iter, "max_iter", 1):
            labels, rounds = distances.argmin(1), rounds + 1
            for cluster in range(self.n_clusters):
                # An empty cluster takes the series that is served worst.
                members = np.flatnonzero(labels == cluster) if cluster in labels else [distances.min(1).argmax()]
                own = {f"X[{k}]": series[k] for k in members}
                found = separate(own, method=self.method, nu=self.nu, band=self.band, workers=self.workers)
                centres[cluster] = found.shape
            distances = self._distances(series, centres)
            if np.array_equal(distances.argmin(1), labels):
                break
        return float(np.square(distances.min(1)).sum()), centres, distances.argmin(1), rounds


class ShapeTimeSplitter(TransformerMixin, _OnSeries):
    """Turn series of any lengths into rows of one width, against the training set's neutral shape.

    Parameters
    ----------
    parts : {"both", "shape", "timing", "distances"}
        The values on the shape's clock, the index of each of its samples, or the shape and time distances.
    length : int, optional
        Resample shape and timing to this many points.
    method, nu, band, standardise, workers
        As for `warpwise.separate`.

    Attributes
    ----------
    separation_ : Separation
        The training set's.
    """

    def __init__(
        self,
        parts: str = "both",
        *,
        length: int | None = None,
        method: str = "size",
        nu: float | str = "auto",
        band: int | None = None,
        standardise: bool = False,
        workers: int | None = None,
    ) -> None:
        self.parts, self.length, self.method, self.nu = parts, length, method, nu
        self.band, self.standardise, self.workers = band, standardise, workers

    def fit(self, X: CollectionLike, y: object = None) -> Self:
        options = {name: getattr(self, name) for name in ("method", "nu", "band", "standardise", "workers")}
        self.separation_ = separate(self._learned(X), **options)
        return self

    def transform(self, X: CollectionLike) -> Array:
        check_is_fitted(self)
        found, (length, shape, timing) = map(self.separation_.project, self._series(X)), self._layout()
        if not length:
            return np.array([(p.shape_distance, p.time_distance) for p in found])
        columns = [[p.values] * shape + [p.timing] * timing for p in found]
        return np.array([resampled(np.column_stack(own), length).T.ravel() for own in columns])

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        length, shape, timing = self._layout()
        curves = [f"shape{c}" for c in range(self.separation_.shape.shape[1])] * shape + ["timing"] * timing
        names = [f"{curve}_{k}" for curve in curves for k in range(length)] or ["shape_distance", "time_distance"]
        return np.array(names, dtype=object)

    def _layout(self) -> tuple[int, bool, bool]:
        """The points of each curve, which is 0 for distances, and whether the shape and the timing are wanted."""
        parts = as_choice(self.parts, "parts", ("both", "shape", "timing", "distances"))
        length = len(self.separation_.shape) if self.length is None else as_count(self.length, "length", 2)
        return 0 if parts == "distances" else length, parts != "timing", parts != "shape"
