import naive
import numpy as np
import pytest

import warpwise as ww
from warpwise.elastic import sweep
from warpwise.elastic.names import COSTS, STEPS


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


@pytest.mark.parametrize("cost", COSTS)
def test_costs_and_steps_equal_the_table_of_moves(rng, strips, cost):
    for run in range(60):
        n, channels = rng.integers(1, 25), rng.integers(1 + (cost == "cosine"), 11)
        x, y = rng.normal(size=(n, channels)), rng.normal(size=(rng.integers(n // 3 + 1, 2 * n + 2), channels))
        options = {"band": [None, 1, 4][run % 3], "penalty": 0.7 * (run % 2), "steps": STEPS[run % len(STEPS)]}
        matrix = naive.costs(x, y, cost)
        least = naive.least_by_moves(matrix, **options)
        calls = (
            lambda: ww.dtw(x, y, cost=cost, **options).distance ** (1 + (cost == "sqeuclidean")),  # noqa: B023
            lambda: ww.dtw_distance(x, y, cost=cost, **options) ** (1 + (cost == "sqeuclidean")),  # noqa: B023
            lambda: ww.dtw_of_costs(matrix, **options).distance,  # noqa: B023
        )
        for call in calls:
            if least < np.inf:
                assert call() == pytest.approx(least)
            else:
                with pytest.raises(ww.WarpwiseError, match="No path"):
                    call()
        assert least == np.inf or naive.is_path(ww.dtw(x, y, cost=cost, **options).path, n, len(y))


@pytest.mark.parametrize("strip", [40, 100, 512])
def test_pruning_changes_nothing_on_nearly_equal_series(rng, monkeypatch, strip):
    monkeypatch.setattr(sweep, "STRIP", strip)
    for run in range(60):
        monkeypatch.setattr(sweep, "KEPT_STEPS", run % 2 * 10**9)
        n, band = rng.integers(100, 700), [None, None, 0, 9, 70][run % 5]
        x = np.repeat(rng.normal(size=n).cumsum(), rng.geometric(0.5, n) ** rng.integers(3))[:n]  # with rests
        y = np.interp(np.linspace(0, n - 1, n + run % 3 * rng.integers(-50, 50)), np.arange(n), x)
        y += rng.normal(0, rng.choice([0, 0.01, 0.3, 2]), len(y))
        options = {"band": band} | ({"penalty": 0.01, "steps": "symmetric2"} if run % 4 == 0 else {})
        unpruned = ww.dtw_of_costs(naive.costs(x, y), **options).distance
        found = ww.dtw(x, y, **options).distance, ww.dtw_distance(x, y, **options)
        assert np.square(found) == pytest.approx(unpruned)


def test_the_normalised_distance_does_not_grow_with_length():
    for n in (4, 40):
        x, y = np.zeros(n), np.full(n, 3.0)
        assert ww.dtw(x, y).normalised_distance == ww.dtw(x, y, cost="cityblock").normalised_distance == 3
        assert ww.dtw(x, y, cost="euclidean", steps="symmetric2").normalised_distance == 3 * (2 * n - 1) / (2 * n)


def test_a_distance_is_the_same_by_every_way_on_an_uneven_clock(rng):
    times = np.delete(np.arange(40), [5, 6, 20])
    x, y = ww.Recording(rng.normal(size=37), time=times), rng.normal(size=30)
    for options in ({}, {"penalty": 1, "steps": "symmetric2"}):
        assert ww.dtw(x, y, **options).distance == pytest.approx(ww.dtw_distance(x, y, **options))
    assert ww.ctw(x, y).distance == pytest.approx(ww.pairwise([x], [y], method="ctw")[0, 0])


def test_silence_has_a_cosine_cost():
    assert ww.dtw_distance([[0, 0], [2, 0]], [[0, 0], [0, 0], [5, 0]], cost="cosine") == 0
    assert ww.dtw_distance([[0, 0]], [[1, 2]], cost="cosine") == pytest.approx(1)


def test_own_costs_may_be_negative_or_barred(rng, tmp_path):
    matrix = rng.normal(size=(30, 40))
    matrix[5:25, 20] = np.inf
    found = ww.dtw_of_costs(np.asfortranarray(matrix))
    assert found.distance == pytest.approx(naive.least_sum(matrix)) and found.to_x(np.arange(40)).shape == (30,)
    assert len(found.plot(tmp_path / "a.png").axes[0].images) == 1
    matrix[:, 20] = np.inf
    for steps in ("symmetric1", "symmetricP1"):
        with pytest.raises(ww.WarpwiseError, match="infinite"):
            ww.dtw_of_costs(matrix, steps=steps)
    matrix[3, 4] = np.nan
    with pytest.raises(ww.WarpwiseError, match="nan at row 3, column 4"):
        ww.dtw_of_costs(matrix)


@pytest.mark.parametrize("options", [{"cost": "l2"}, {"penalty": -1}, {"penalty": np.nan}, {"steps": "asymmetric"}])
def test_bad_charges_are_named(options):
    with pytest.raises(ww.WarpwiseError, match=next(iter(options))):
        ww.dtw([1, 2], [1, 2], **options)


@pytest.mark.parametrize("noise", [0, 0.3])
def test_open_ends_find_an_excerpt_in_a_long_walk(rng, noise):
    long = rng.normal(size=100_000).cumsum().round()  # Rounding makes values repeat, and so paths tie.
    for start in rng.integers(len(long) - 200, size=4):
        excerpt = long[start : start + 200] + rng.normal(0, noise, 200)
        expected = pytest.approx((start, start + 199), abs=20 * noise)
        assert ww.dtw(excerpt, long, open_ends=True).y_range == expected
    assert ww.dtw(long, excerpt, open_ends=True, cost="cityblock").x_range == expected


def test_open_ends_find_a_short_noisy_overlap_though_any_two_wiggles_can_be_warped_to_fit(rng):
    for late in range(300, 450, 15):
        curve = ww.datasets.smooth_curve(rng, 70, 1)
        x, y = (rng.normal(curve(np.arange(start, start + 600) / 1200), 0.15) for start in (0, late))
        assert np.median(np.abs(np.subtract(*ww.dtw(x, y, open_ends=True).path.T) - late)) < 10


def test_stated_rates_are_heeded_and_the_path_counts_each_ones_own_rows(rng):
    curve = ww.datasets.smooth_curve(rng, 6, 1)
    slow, fast = (ww.Recording(curve(np.linspace(0, 1, 4 * rate + 1)), rate=rate) for rate in (25, 100))
    found = ww.dtw(slow, fast)
    assert (
        found.distance == pytest.approx(ww.dtw_distance(slow, fast)) == pytest.approx(ww.pairwise([slow, fast])[0, 1])
    )
    assert found.distance < 0.2 * ww.dtw_distance(slow.rows, fast.rows)
    assert found.path[-1].tolist() == [100, 400] and np.abs(found.y_index - 4 * np.arange(101)).max() < 3
