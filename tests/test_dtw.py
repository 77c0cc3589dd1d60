import naive
import numpy as np
import pytest

import warpwise as ww
from warpwise.elastic import sweep


@pytest.fixture(params=["one strip", "many strips", "checkpoints"])
def strips(request, monkeypatch):
    if request.param != "one strip":
        monkeypatch.setattr(sweep, "STRIP", 3)
    if request.param == "checkpoints":
        monkeypatch.setattr(sweep, "KEPT_STEPS", 0)


def test_distance_and_path_equal_the_plain_recurrence(rng, strips):
    for run in range(120):
        n, m, channels = *rng.integers(1, 50, 2), rng.integers(1, 11)
        band = int(rng.integers(0, 8)) if run % 2 else None
        x, y = rng.normal(size=(n, channels)), rng.normal(size=(m, channels))
        found, expected = ww.dtw(x, y, band=band), naive.dtw_distance(x, y, band)
        assert naive.is_path(found.path, n, m)
        assert naive.in_band(n, m, band)[*found.path.T].all()
        assert (found.distance, ww.dtw_distance(x, y, band=band)) == pytest.approx((expected, expected), rel=1e-12)


def test_long_paths_cost_what_the_distance_says(rng):
    x, y = rng.normal(size=1700).cumsum(), rng.normal(size=1300).cumsum()
    distances = [ww.dtw_distance(x, y, band=band) for band in (0, 5, 200, None)]
    assert distances == sorted(distances, reverse=True)
    assert [ww.dtw(y, x, band=band).distance for band in (0, 5, 200, None)] == pytest.approx(distances)


def test_a_band_makes_a_very_long_path_possible(rng):
    x = rng.normal(size=300_000)
    found = ww.dtw(x, np.r_[x[0], x], band=3)
    assert found.distance == ww.dtw_distance(x, np.r_[x[0], x], band=3) == 0


def test_equal_series_take_the_diagonal():
    assert ww.dtw([1, 1, 1], [1, 1, 1]).path.tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize("band", [-1, 0.1, "3", True, np.nan])
def test_a_band_is_a_count_of_samples(band):
    with pytest.raises(ww.WarpwiseError, match="band"):
        ww.dtw([1, 2], [1, 2], band=band)
