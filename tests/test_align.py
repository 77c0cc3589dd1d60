import naive
import numpy as np
import pytest

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import non_gaussian, smooth_curve, varying_clock
from warpwise.elastic.open_ends import shared_path
from warpwise.elastic.sweep import Sweep


def views(rng, see, n=400, noise=0.1):
    """A plane curve, and `see(curve, times)` on another clock."""
    curve, clock = smooth_curve(rng, max(n // 20, 8), 2), varying_clock(rng, n * 9 // 10)
    x, y = curve(np.linspace(0, 1, n)), see(curve, clock)
    y = y / y.std(0)
    return x + rng.normal(0, noise, x.shape), y + rng.normal(0, noise, y.shape), clock * (n - 1)


def check(found, truth, within):
    miss = np.abs(found.x_index - truth)
    assert found.reliable and miss.mean() < within
    assert np.mean(miss <= np.maximum(2 * found.x_index_std, 0.5)) > 0.75
    assert naive.is_path(found.path, len(found.x), len(found.y))
    assert (np.diff(found.x_index) >= 0).all() and (np.diff(found.y_index) >= 0).all()


@pytest.mark.parametrize(
    ("see", "relation"),
    [
        (lambda curve, t: curve(t) @ [[1, 2, 0], [-1, 1, 3]], "y is a linear function of x"),
        (lambda curve, t: np.c_[np.abs(curve(t)), curve(t).prod(1)], "y is a non-linear function of x"),
        (lambda curve, t: curve(t, 1), "linear function of"),
    ],
    ids=["affine", "non-linear", "velocity"],
)
def test_relations_are_found_and_named(rng, see, relation):
    x, y, truth = views(rng, see)
    found = ww.align(x, y)
    check(found, truth, 2)
    assert relation in found.relation and found.strength > 0.9


def test_thirty_samples_and_a_hundred_channels(rng):
    x, y, truth = views(rng, lambda curve, t: curve(t)[:, ::-1], n=30, noise=0.03)
    check(ww.align(x, y), truth, 0.5)
    x, y, truth = views(rng, lambda curve, t: curve(t) @ rng.normal(size=(2, 100)), noise=0.5)
    check(ww.align(x @ rng.normal(size=(2, 100)), y), truth, 1.5)


def test_pauses_are_followed(rng):
    curve = smooth_curve(rng, 25, 2)(np.linspace(0, 1, 300))
    truth = np.r_[np.arange(120), np.full(40, 120), np.arange(120, 300)]
    check(ww.align(curve, curve[truth] + rng.normal(0, 0.03, (340, 2))), truth, 0.5)


def test_a_long_pause_is_not_drawn_to_a_turning_point():
    misses = []
    for rng in map(np.random.default_rng, range(8)):
        curve, clock = smooth_curve(rng, 50, 1)(np.linspace(0, 1, 400)), varying_clock(rng, 260) * 399
        truth = np.r_[clock[:100], np.full(100, clock[100]), clock[100:]]
        found = ww.align(curve, sample_at(curve, truth) + rng.normal(0, 0.03, (360, 1)))
        misses.append(np.abs(found.x_index - truth)[100:200].mean())
    assert max(misses) < 4


def test_a_buzzing_signal_is_aligned_by_its_intensity(rng):
    force, clock = np.exp(smooth_curve(rng, 30, 1)(np.linspace(0, 1, 3000))), varying_clock(rng, 500)
    found = ww.align(force * rng.normal(size=force.shape), sample_at(force, clock * 2999))
    assert found.reliable and "intensity of x" in found.relation
    assert np.abs(found.x_index - clock * 2999).mean() < 15


def test_a_wild_sample_does_no_harm():
    x, y, truth = non_gaussian(0.6)
    x[-1, 0], y[100] = 1e7, -9999
    check(ww.align(x, y), truth, 1)


def test_anchors_close_together():
    x = non_gaussian(0.1, length=500).x
    assert ww.align(x, x, anchors=[(100, 1), (101, 398)]).y_index[100:102] == pytest.approx([1, 398], abs=0.01)
    assert ww.align(x[:400], x[100:], rigid=True, anchors=[(200, 100), (205, 104)]).offset == pytest.approx(
        100, abs=0.5
    )


def test_units_order_and_threads_do_not_matter():
    x, y, _ = non_gaussian(0.6)
    found = ww.align(x, y, workers=1)
    assert np.array_equal(ww.align(x, y, workers=3).x_index, found.x_index)
    assert ww.align(x * [1e6, -1e-6] + [5, 0], y + 1e6).x_index == pytest.approx(found.x_index, abs=0.05)
    assert np.abs(ww.align(y, x).y_index - found.x_index).mean() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_sensors_get_the_uniform_stretch(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 300, 2)).cumsum(1)
    found = ww.align(x, 10 * y[:250])
    assert not found.reliable and found.relation == "none found"
    assert found.x_index == pytest.approx(np.linspace(0, 299, 250))
    assert found.x_index_std[125] > 10


@pytest.mark.parametrize("options", [{}, {"open_ends": True}, {"rigid": True}, {"anchors": [(1, 1)]}])
def test_odd_shapes_give_an_answer(rng, options):
    for n, m in [(3, 3), (4, 90), (60, 9), (12, 12)]:
        found = ww.align(np.c_[rng.normal(size=n), np.ones(n)], np.arange(m) > m / 2, **options)
        assert naive.has_unit_steps(found.path) and not found.reliable


def test_open_ends_match_only_the_shared_stretch():
    x, y, truth = non_gaussian(0.6, length=500)
    found, truth = ww.align(x[:420], y[80:], open_ends=True), truth[80:]
    assert np.abs(found.x_index - truth)[truth < 410].mean() < 1.5
    assert found.x_range == pytest.approx((truth[0], 419), abs=4)
    assert np.isnan(found.to_y(x[:420])[truth > 425]).all()
    assert found.to_x(["a"] * len(truth))[[0, -1]].tolist() == [None, "a"]


def test_open_ends_on_a_repeating_signal_need_an_anchor(rng):
    phase = 2 * np.pi * 30 * varying_clock(rng, 1500, 0.05)
    x, y = (wave + rng.normal(0, 0.1, 1500) for wave in (np.sin(phase) + np.sin(2 * phase) / 2, np.sin(phase)))
    unsure, anchored = (ww.align(x[:1000], y[400:], open_ends=True, anchors=a) for a in (None, [(600, 200)]))
    assert not unsure.reliable and np.nanmin(unsure.x_index_std) > 100
    assert anchored.reliable and anchored.x_index[50] == pytest.approx(450, abs=3)


@pytest.mark.parametrize("open_ends", [False, True])
def test_anchors_are_met(rng, open_ends):
    x, y, truth = non_gaussian(0.6)
    anchors = [(truth[50], 50), (truth[200], 200)]
    found = ww.align(x, y, anchors=anchors, open_ends=open_ends)
    assert found.x_index[[50, 200]] == pytest.approx(truth[[50, 200]], abs=0.01)
    assert np.nanmean(np.abs(found.x_index - truth)) < 1
    unrelated = ww.align(*rng.normal(size=(2, 200)), anchors=[(40, 150)], open_ends=open_ends)
    assert unrelated.y_index[40] == pytest.approx(150, abs=0.01) and not unrelated.reliable


@pytest.mark.parametrize(("step", "anchored"), [(1.02, False), (0.51, False), (1.02, True)])
def test_rigid_mode_finds_offset_and_drift(step, anchored):
    x = non_gaussian(0.3, length=600).x
    clock = 71.3 + step * np.arange(400)
    found = ww.align(x, np.tanh(sample_at(x, clock) / 5), rigid=True, anchors=[(clock[99], 99)] * anchored)
    assert (found.offset, 400 * (1 + found.drift)) == pytest.approx((71.3, 400 * step), abs=0.8)
    assert found.x_index == pytest.approx(found.offset + (1 + found.drift) * np.arange(400))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"anchors": [(5, 200)]}, "outside"),
        ({"anchors": [(5, 9), (7, 8)]}, "forwards"),
        ({"anchors": [5, 9]}, "pairs"),
        ({"rigid": "yes"}, "True, False, or None"),
        ({"rigid": True, "open_ends": False}, "cannot go with"),
        ({"anchors": [(0, 9)], "open_ends": False}, "Open the ends"),
        ({"anchors": [(5, 5), (20, 35), (40, 40)], "rigid": True}, "straight line"),
        ({"rate": -1}, "rate"),
    ],
)
def test_bad_requests_are_named(options, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.align(np.arange(50), np.arange(50), **options)


def test_too_long_or_constant_series_are_refused():
    with pytest.raises(ww.WarpwiseError, match="at most 10,000,000"):
        ww.align(np.arange(10_000_001), np.arange(50))
    with pytest.raises(ww.WarpwiseError, match="constant"):
        ww.align(np.ones(50), np.arange(50))


def test_priced_ends_equal_the_plain_recurrence(rng, monkeypatch):
    monkeypatch.setattr("warpwise.elastic.sweep.STRIP", 7)
    for _ in range(60):
        (n, m), skip = rng.integers(1, 30, 2), rng.uniform(0, 2)
        x, y = rng.normal(size=(n, 1)), rng.normal(size=(m, 1))
        path, cost = Sweep(x, y, skip=skip).path(), naive.costs(x, y)
        left_out = path[0].sum() + n + m - 2 - path[-1].sum()
        assert cost[*path.T].sum() + skip * left_out == pytest.approx(naive.least_sum(cost, skip=skip))


@pytest.mark.parametrize("noise", [0, 0.05, 0.2])
def test_open_dtw_finds_a_short_series_and_an_overlap(rng, noise):
    long = smooth_curve(rng, 100, 2)(np.linspace(0, 1, 1500))
    noisy = long + rng.normal(0, noise, long.shape)
    assert ww.dtw(noisy[600:760:2], long, open_ends=True).y_range == pytest.approx((600, 758), abs=4)
    assert ww.dtw(long, noisy[600:760], open_ends=True).x_range == pytest.approx((600, 759), abs=4)
    assert shared_path(long[:900], noisy[500:])[[0, -1]].ravel() == pytest.approx([500, 0, 899, 399], abs=8)
