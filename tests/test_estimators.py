import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import warpwise as ww
from warpwise.estimators import NeighborsClassifier, ShapeKMeans, ShapeTimeSplitter, expected_failed_checks


@pytest.fixture
def shapes(rng):
    """Ragged series of three kinds."""
    curves, kinds = [ww.datasets.smooth_curve(rng, 7, 2) for _ in range(3)], np.arange(30) % 3
    clocks = [ww.datasets.varying_clock(rng, n, 0.2) for n in rng.integers(40, 60, 30)]
    return [curves[kind](t) + rng.normal(0, 0.1, (len(t), 2)) for kind, t in zip(kinds, clocks)], kinds


def test_the_classifier_in_a_grid_search(shapes):
    grid = {"n_neighbors": [1, 3], "band": [None, 9], "weights": ["uniform", "distance"]}
    best = GridSearchCV(NeighborsClassifier(), grid, cv=3, error_score="raise").fit(*shapes)
    assert best.best_score_ == 1
    assert np.array_equal(pickle.loads(pickle.dumps(best)).predict(shapes[0]), shapes[1])


@parametrize_with_checks(
    [NeighborsClassifier(), ShapeKMeans(), ShapeTimeSplitter()], expected_failed_checks=expected_failed_checks
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_neighbours_come_as_in_scikit_learn():
    fitted = NeighborsClassifier(2).fit([[0], [0], [3], [7]], list("aabb"))
    distances, indices = fitted.kneighbors([[6]])
    assert (distances.tolist(), indices.tolist()) == ([[1, 3]], [[3, 2]])
    assert fitted.kneighbors(n_neighbors=1, return_distance=False).ravel().tolist() == [1, 0, 0, 2]


def test_the_band_follows_what_tells_the_classes_apart(rng):
    kinds, t = np.arange(40) % 2, np.arange(100)

    def bumps(places, widths):
        return np.exp(-np.square((t - places[:, None]) / widths[:, None])) + rng.normal(0, 0.02, (40, 100))

    by_place = bumps(45 + 10 * kinds + rng.normal(size=40), np.full(40, 5))
    by_height = bumps(rng.uniform(15, 85, 40), np.full(40, 2)) * (1 + kinds[:, None])
    assert NeighborsClassifier().fit(by_place, kinds).band_ < 10
    assert NeighborsClassifier().fit(by_height, kinds).band_ in (None, 20)
    assert NeighborsClassifier(band=7).fit(by_place, kinds).band_ == 7
    assert NeighborsClassifier().fit(by_place[:2], kinds[:2]).band_ is None


def test_estimators_take_padded_arrays_and_keep_their_own_copy(shapes):
    series, kinds = shapes
    padded = np.array([np.pad(own, ((0, 60 - len(own)), (0, 0)), constant_values=np.nan) for own in series])
    assert cross_val_score(NeighborsClassifier(), padded, kinds, cv=2).mean() == 1
    with pytest.raises(ww.WarpwiseError, match="aeon"):
        ShapeKMeans().fit(padded.mT)
    even = padded[:, :40].copy()
    fitted, kept = NeighborsClassifier().fit(even, kinds), even.copy()
    even[:] = 0
    assert fitted.score(kept, kinds) == 1


def test_k_means_on_more_clusters_than_kinds():
    fitted = ShapeKMeans(3).fit([[0, 1, 0]] * 4 + [[5, 5, 9, 5]] * 4)
    assert fitted.labels_[0] != fitted.labels_[-1] and fitted.inertia_ == pytest.approx(0, abs=1e-9)


def test_votes_can_be_weighed_by_distance():
    fitted = NeighborsClassifier(3, weights="distance").fit([[1], [4], [4]], list("abb"))
    assert fitted.predict_proba([[0], [1]]) == pytest.approx(np.array([[2 / 3, 1 / 3], [1, 0]]))


def test_k_means_finds_the_kinds_and_their_neutral_shapes(shapes):
    series, kinds = shapes
    fitted = ShapeKMeans(3).fit(series)
    assert adjusted_rand_score(kinds, fitted.labels_) == 1 and np.array_equal(fitted.predict(series), fitted.labels_)
    assert np.abs(fitted.cluster_centers_[fitted.labels_[0]] - ww.separate(series[::3]).shape).mean() < 0.1
    assert fitted.set_output(transform="pandas").transform(series).shape == (30, 3)
    assert fitted.score(series) == pytest.approx(-fitted.inertia_)
    assert GridSearchCV(ShapeKMeans(n_init=1), {"n_clusters": [1, 3]}, cv=2).fit(series).best_params_["n_clusters"] == 3


def test_the_splitter_keeps_timing_out_of_shape(rng):
    curve, hurried = ww.datasets.smooth_curve(rng, 9, 1), np.arange(40) % 2
    series = [
        curve(np.linspace(0, 1, 80) ** (0.85 if early else 1.15)) + rng.normal(0, 0.05, (80, 1)) for early in hurried
    ]
    pipeline = make_pipeline(ShapeTimeSplitter("timing", length=10), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, series, hurried, cv=2).mean() == 1
    table = ShapeTimeSplitter(length=20).set_output(transform="pandas").fit_transform(series)
    means = table.groupby(hurried).mean().diff().iloc[1].abs()
    assert means.filter(like="shape").max() < 0.2 < 5 < means.filter(like="timing").max()
    assert ShapeTimeSplitter("distances").fit_transform(series).shape == (40, 2)


def test_gunpoint_has_its_published_error(data):
    train, test = (ww.read_collection(data / f"ucr/GunPoint_{part}.ts") for part in ("TRAIN", "TEST"))
    fitted = NeighborsClassifier(band=None).fit(train.series, list(train.classes.values()))
    assert fitted.score(test.series, list(test.classes.values())) == pytest.approx(1 - 0.0933, abs=1e-3)


def test_more_neighbours_than_series_are_refused():
    fitted = NeighborsClassifier(n_neighbors=4).fit([[1, 2], [2, 3], [5, 5]], [0, 0, 1])
    with pytest.raises(ww.WarpwiseError, match="only 3 series"):
        fitted.predict([[1, 2]])
