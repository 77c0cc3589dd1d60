import naive
import numpy as np
import pytest

import warpwise as ww
from warpwise.alignment.paths import path_through, uniform_path
from warpwise.kernels import lsmi as kernels
from warpwise.published.lsdtw import most_dependent_path
from warpwise.published.lsmi import PUBLISHED, fit_ratio


def test_the_fast_exponential_is_accurate():
    squares = np.linspace(0, 600, 5001)[None]
    assert kernels.gaussian(squares, 1.0) == pytest.approx(np.exp(-squares / 2), rel=1e-11, abs=0)
    assert kernels.gaussian(np.array([[1e250]]), 1.0) == 0


def test_lsmi_solves_the_papers_equations(rng):
    x, y = rng.normal(size=(2, 40, 2))
    ratio = fit_ratio(x, y, uniform_path(40, 40), (1.0, 2.0), PUBLISHED)
    big, small = naive.lsmi_terms(x, y, x, y, (ratio.x_width, ratio.y_width))
    alpha = np.linalg.solve(big + ratio.ridge * np.eye(40), small)
    assert ratio.alpha == pytest.approx(alpha)
    assert ratio.smi == pytest.approx(alpha @ small / 2 - 0.5)


def test_cross_validation_scores_each_fold_on_the_others(rng):
    x, y = rng.normal(size=(2, 30, 2))
    rows, folds = np.arange(30), np.array([0, 9, 20, 30])
    sums = kernels.fold_sums(x, y, rows, rows, folds, x[:7], y[:7], np.array([[0.8, 1.3]]))
    expected = 0
    for held in np.split(rows, folds[1:-1]):
        rest = np.setdiff1d(rows, held)
        (big, small), (held_big, held_small) = (
            naive.lsmi_terms(x[k], y[k], x[:7], y[:7], (0.8, 1.3)) for k in (rest, held)
        )
        alpha = np.linalg.solve(big + 0.05 * np.eye(7), small)
        expected += alpha @ held_big @ alpha / 2 - held_small @ alpha
    assert kernels.cross_validate(*sums, folds, np.full(7, -1), np.array([0.05])) == pytest.approx(expected)


@pytest.mark.parametrize("band", [None, 4])
def test_the_update_takes_the_path_of_greatest_ratio(rng, band):
    x, y = rng.normal(size=(90, 2)), rng.normal(size=(70, 1))
    ratio = fit_ratio(x, y, uniform_path(90, 70), (1.0, 1.0), PUBLISHED)
    on_x = np.exp(-naive.costs(x, ratio.x_centres) / (2 * ratio.x_width**2))
    gains = on_x * ratio.alpha @ np.exp(-naive.costs(y, ratio.y_centres) / (2 * ratio.y_width**2)).T
    path = most_dependent_path(x, y, ratio, band)
    assert naive.is_path(path, 90, 70)
    assert gains[*path.T].sum() == pytest.approx(-naive.least_sum(-gains, band))


def test_smi_measures_dependence_in_any_units(rng):
    u, v = rng.normal(size=(2, 1500))
    assert ww.smi(u, v) < 0.02
    assert ww.smi(u, 0.5 * u + 0.75**0.5 * v) == pytest.approx(1 / 6, abs=0.05)
    assert ww.smi(1e6 * u, u**2 + 0.1 * v) == pytest.approx(ww.smi(u, u**2 + 0.1 * v), rel=1e-3)
    assert ww.smi(u, np.ones(1500)) == 0
    with pytest.raises(ww.WarpwiseError, match="paired"):
        ww.smi(u, v[1:])


@pytest.mark.parametrize("method", [ww.ctw, ww.lsdtw])
def test_affine_views_are_aligned(method):
    """Both are local searches, so they start twelve samples off the truth, and every pair must come closer."""
    for seed in range(8):
        x, y, truth = pair = ww.datasets.non_gaussian(0.1, seed=seed)
        start = path_through(
            truth + 12 * np.sin(np.linspace(0, np.pi, len(y))).round(9), np.arange(len(y), dtype=float)
        )
        before, after = (ww.alignment_error(pair.path, path) for path in (start, method(x, y, init=start)))
        assert after < (0.15 if method is ww.ctw else 0.65) * before


@pytest.mark.parametrize("method", [ww.ctw, ww.lsdtw])
def test_awkward_shapes_give_a_path_or_an_error(rng, method):
    for n, p, m, q in [(2, 1, 2, 1), (2, 3, 40, 1), (6, 30, 25, 4)]:
        assert naive.is_path(method(rng.normal(size=(n, p)), rng.normal(size=(m, q))).path, n, m)
    with pytest.raises(ww.WarpwiseError, match="y is constant"):
        method([1, 2, 3], [4, 4])
    with pytest.raises(ww.WarpwiseError, match="init must run"):
        method([1, 2, 3], [4, 5], init=[(0, 0), (1, 1)])


def test_lsdtw_beats_dtw_on_the_multimodal_data():
    pair = ww.datasets.multimodal()
    found = ww.lsdtw(pair.x, pair.y, init=pair.path)
    assert len(found.history) > 1 and (np.diff(found.history) > 0).all()
    assert found.parameters["lambda"] in (0.1, 0.01)
    assert ww.alignment_error(pair.path, found) < 0.75 * ww.alignment_error(pair.path, ww.dtw(pair.x, pair.y))


def test_curves_become_proper_paths(rng):
    for _ in range(200):
        n, m = rng.integers(1, 40, 2)
        knots = np.sort(rng.integers(0, 2 * np.array([n, m]) - 1, (5, 2)) / 2, axis=0)
        assert naive.is_path(path_through(*np.r_[[(0, 0)], knots, [(n - 1, m - 1)]].T), n, m)
        assert naive.is_path(uniform_path(n, m), n, m)
