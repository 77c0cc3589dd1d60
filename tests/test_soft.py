import naive
import numpy as np
import pytest

import warpwise as ww


def test_the_posterior_equals_the_log_space_recurrence(rng, monkeypatch):
    monkeypatch.setattr("warpwise.elastic.soft.CELLS_A_CALL", 1000)
    for run in range(60):
        n, m, channels = *rng.integers(1, 70, 2), rng.integers(1, 5)
        x, y = rng.normal(size=(n, channels)).cumsum(0), rng.normal(size=(m, channels)).cumsum(0)
        nu, band = 10.0 ** rng.integers(-4, 3), int(rng.integers(0, 6)) if run % 2 else None
        visits, log_kernel = naive.soft_posterior(x, y, nu, band)
        rows, soft = visits / visits.sum(1, keepdims=True), ww.soft_align(x, y, nu=nu, band=band)
        times = rows @ np.arange(m)
        assert soft.log_kernel == pytest.approx(log_kernel, rel=1e-10)
        assert soft.y_index == pytest.approx(times, abs=1e-6)
        assert soft.y_index_std**2 == pytest.approx(rows @ np.arange(m) ** 2 - times**2, abs=1e-5)
        assert soft.expected_values == pytest.approx(rows @ y, abs=1e-6)
        assert soft.probabilities == pytest.approx(visits, abs=1e-7)


@pytest.mark.parametrize("nu", [1e9, 1e30, 1e200])
def test_great_stiffness_gives_dtw_at_any_length(rng, nu):
    x, y = rng.normal(size=(3000, 2)).cumsum(0), rng.normal(size=(2500, 2)).cumsum(0)
    soft, hard = ww.soft_align(x, y, nu=nu), ww.dtw(x, y)
    assert soft.y_index == pytest.approx(hard.y_index, abs=1e-4)
    assert soft.log_kernel == pytest.approx(-nu * hard.distance**2, rel=1e-6)


def test_the_chosen_nu_follows_the_units(rng):
    x, y = np.sin(np.linspace(0, 9, 200)) + rng.normal(0, 0.2, (2, 200))
    soft, scaled = ww.soft_align(x, y), ww.soft_align(1e4 * x, 1e4 * y)
    assert scaled.nu == pytest.approx(soft.nu / 1e8)
    assert np.abs(soft.y_index - np.arange(200)).mean() < 3
    assert ww.soft_align(x, x).y_index == pytest.approx(np.arange(200))


def test_bad_requests_are_named():
    for nu in (-1, np.nan, "soft"):
        with pytest.raises(ww.WarpwiseError, match="`nu` must"):
            ww.soft_align([1, 2], [1, 2], nu=nu)
    with pytest.raises(ww.WarpwiseError, match="do without it"):
        _ = ww.soft_align(np.zeros(10**6), np.zeros(10**6), nu=1).probabilities


def test_the_plot_shows_the_posterior(tmp_path):
    assert ww.soft_align([0, 1, 3], [0, 1, 1, 3]).plot(tmp_path / "a.png").axes[0].images[0].get_size() == (4, 3)
