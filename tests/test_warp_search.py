"""The rules by which a warp is searched for, each on the smallest case that needs it."""

from dataclasses import replace

import numpy as np
import pytest
from sessions import smooth_noise

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.core.gaps import Observed
from warpwise.datasets import non_gaussian, smooth_curve, varying_clock
from warpwise.features.views import views
from warpwise.timing.warps import learned, search
from warpwise.timing.warps.averaging import averaged
from warpwise.timing.warps.beam import _Beam, beam_warp
from warpwise.timing.warps.candidate import started
from warpwise.timing.warps.delay import _let_go
from warpwise.timing.warps.models import LINEAR, Model
from warpwise.timing.warps.priors import OpenEnds, SharedEnds
from warpwise.timing.warps.problem import problem_of
from warpwise.timing.warps.refine import refined, relation_of
from warpwise.timing.warps.request import Request
from warpwise.timing.warps.warp import Warp

N = 400
S = np.linspace(0, N - 1, 65)
CONTEXT = Model("context")


def run(work, items):
    return list(map(work, items))


def problem_for(x, y, prior=SharedEnds):
    return problem_of(*next(views(Observed(x), Observed(y))), prior(len(x), len(y)), 1.0)


@pytest.fixture
def problem(rng):
    x = smooth_noise(rng, N, 6, 2)
    return problem_for(x, x, OpenEnds)


def candidate(problem, offset, nats, model=LINEAR, correlation=0.9):
    warp = Warp(S, offset + 0 * S, np.full(len(S), 0.1))
    return started(problem, model, warp)._replace(log_bayes_factor=nats, correlations=np.array([correlation]))


def offsets(candidates):
    return [float(one.warp.d[0]) for one in candidates]


# Ranking


def test_a_flexible_relation_must_explain_more_than_a_plain_one(problem):
    assert candidate(problem, 0, 100).score > candidate(problem, 0, 110, CONTEXT).score


def test_a_wiggle_costs_a_flexible_relation_most_of_its_evidence_and_a_plain_one_little(problem):
    wiggle = 3 * np.sin(S / 5)
    assert candidate(problem, wiggle, 100, CONTEXT).score < 20 < 50 < candidate(problem, wiggle, 100).score < 80


def test_an_intricate_relation_pays_half_its_penalty_at_first(problem):
    assert offsets(search._leading(problem, [candidate(problem, 0, 85), candidate(problem, 9, 100, CONTEXT)])) == [9, 0]


def test_the_leaders_are_distinct_and_strong_but_one_may_explain_the_other_way(problem):
    found = [candidate(problem, offset, nats) for offset, nats in ((0, 100), (0.01, 99), (20, 10))]
    found.append(candidate(problem, 40, 5, Model("context", from_y=True)))
    assert offsets(search._leading(problem, found)) == [0, 40]


# Averaging


def test_a_far_rival_widens_the_spread_and_leaves_the_mean(problem):
    warp = averaged(problem, [candidate(problem, 0, 100), candidate(problem, 50, 98)])
    assert np.abs(warp.d).max() < 0.01 and warp.std.min() > 20


def test_among_relations_that_may_hold_a_delay_the_closest_fit_weighs_most(problem):
    found = [candidate(problem, 0, 200, CONTEXT, 0.8), candidate(problem, 2, 100, CONTEXT, 0.99)]
    assert averaged(problem, found).d.mean() > 1.5


@pytest.mark.parametrize("looser", [{"correlation": 0.5}, {"model": CONTEXT, "correlation": 0.999}])
def test_a_loose_or_lagged_relation_may_shift_every_time(problem, looser):
    close = averaged(problem, [candidate(problem, 0, 100, correlation=0.999)])
    assert averaged(problem, [candidate(problem, 0, 100, **looser)]).std.min() > 5 * close.std.max()


# Priors


def test_with_open_ends_a_short_overlap_pays_and_every_likely_rate_is_tried():
    prior = OpenEnds(1001, 3001)
    assert prior.log_prior_of_overlap(0.25) < -5 and prior.log_prior_of_overlap(1.0) == 0
    assert prior.likely_rates(None, 0.4) == [3, 1, 0.4] and prior.likely_rates(None, 1.1) == [3, 1]


def test_only_anchors_that_lie_apart_give_the_rate():
    far, near = (OpenEnds(1001, 1001, np.array([[0, 0], [step, 2 * step]])) for step in (400, 5))
    assert far.likely_rates(None, 1) == [2] and near.likely_rates(None, 1) == [1]


def test_a_warp_that_is_brought_to_an_anchor_does_not_run_backwards():
    prior = OpenEnds(N, N, np.array([[100.0, 100], [110, 110]]))
    warp = prior.nearest(Warp(np.array([0, 100, 105, 110, 399.0]), np.array([0, 0, 30, 0, 0.0]), np.zeros(5)))
    assert (np.abs(np.diff(warp.d)) <= np.diff(warp.s) + 1e-9).all()


# The beam


@pytest.mark.parametrize("backwards", [False, True])
def test_a_beam_keeps_every_start_until_the_relation_shows(backwards, rng):
    y = smooth_noise(rng, 6000, 4, 2)
    x = y[3000:3500] @ [[1, 2], [-1, 1]] + rng.normal(0, 0.3, (500, 2))
    problem = problem_for(x, y, OpenEnds)
    warp = beam_warp(problem.prior, problem.x.plain, problem.y.smooth, False, backwards)
    assert np.median(warp.d) == pytest.approx(-1500, abs=3)


def test_a_beam_that_sees_nothing_still_reaches_its_pins(rng):
    problem = problem_for(*smooth_noise(rng, 2 * N, 4, 2).reshape(2, N, 2))
    prior = SharedEnds(N, N, np.array([[200.0, 140]]))
    warp = beam_warp(prior, problem.x.plain, problem.y.smooth, False, False)
    assert warp.at(prior.pinned.s) == pytest.approx(prior.pinned.d, abs=12)


def test_a_beam_prefers_a_start_that_leaves_a_long_overlap(rng):
    x = smooth_noise(rng, N, 4, 2)
    beam = _Beam(x, x, np.empty((0, 2)), OpenEnds(N, N))
    assert beam.log_priors[0] > beam.log_priors[-1] + 5


def test_every_kind_of_relation_grows_beams_but_fewer_on_a_derived_view(problem, monkeypatch):
    kinds = []
    monkeypatch.setattr(search, "_by_beam", lambda problem, model, backwards: kinds.append(model.kind))
    for factor, count in ((1, 4), (4, 2)):
        kinds.clear()
        search.leaders(replace(problem, evidence_factor=factor), run, [candidate(problem, 0, 1)])
        assert len(set(kinds)) == count


def test_an_unlike_sensor_at_the_same_rate_is_found_within_a_far_longer_one(rng):
    x, truth = smooth_noise(rng, 2400, 4, 2), 900 + 420 * varying_clock(rng, N, 0.15)
    found = ww.align(x, sample_at(x, truth) @ [[3, 1, 2], [-2, 2, 1]] + rng.normal(0, 0.3, (N, 3)), rigid=False)
    assert found.reliable and np.abs(found.x_index - truth).mean() < 1


def test_a_relation_in_a_derived_view_counts_for_less(rng, monkeypatch):
    x, shares = Observed(smooth_noise(rng, N, 4, 2)), []
    for factor in (1, 4):
        view = replace(next(views(x, x))[0], evidence_factor=factor)
        monkeypatch.setattr(learned, "views", lambda *given, view=view: [(view, view)])
        shares.append(learned.learned_relation(x, x, Request(SharedEnds(N, N), None), run).share)
    assert shares[1] == pytest.approx(shares[0] / 2)


def test_what_only_the_open_search_finds_is_tried_between_shared_ends_too(monkeypatch):
    x, y, truth = non_gaussian(0.3, length=1500)
    monkeypatch.setattr(SharedEnds, "starting_places", lambda prior, places: places[-1:])
    found = ww.align(x, y, rigid=False)
    assert not found.open_ends and np.abs(found.x_index - truth).mean() < 1


# The ends, and a delay


def test_a_warp_that_is_let_go_comes_to_rest_where_the_data_points(rng):
    x = smooth_noise(rng, N + 16, 4, 2)
    problem = problem_for(x[:N], x[16:] + rng.normal(0, 0.05, (N, 2)))
    held = candidate(problem, np.r_[0, np.full(len(S) - 2, 8), 0], 100)
    assert _let_go(problem, held).d[[0, -1]] == pytest.approx(8, abs=0.6)


def late(rng, rows):
    """An unlike sensor that is so many rows behind, and the true row of x for each of its own."""
    signal, truth = smooth_noise(rng, 640, 6, 2), 599 * varying_clock(rng, 560, 0.15)
    y = sample_at(signal, 20 + truth - rows) @ [[3, 1, 2], [-2, 2, 1]]
    return signal[20:620] + rng.normal(0, 0.05, (600, 2)), y + rng.normal(0, 0.1, y.shape), truth


def test_an_offset_at_both_ends_is_a_delay_only_if_the_user_says_that_they_are_shared(rng):
    x, y, truth = late(rng, 9)
    told, untold = ww.align(x, y, open_ends=False), ww.align(x, y, rigid=False)
    assert np.abs(told.x_index - truth).mean() < 2 and told.parameters["delay"] == pytest.approx(9, abs=2)
    assert untold.open_ends and np.nanmean(np.abs(untold.x_index - truth + 9)) < 1


def lagging(rng, rows):
    """A velocity that is so many rows behind a position."""
    curve, clock = smooth_curve(rng, 40, 2), varying_clock(rng, 560, 0.15)
    x, y = curve(np.linspace(0.05, 0.95, 600)), curve(0.05 + 0.9 * (clock - rows / 599), 1) / 60
    return x + rng.normal(0, 0.05, x.shape), y + rng.normal(0, 0.05, y.shape), 599 * clock


@pytest.mark.parametrize("seed", range(2))
def test_shared_ends_tell_a_lagged_relations_delay_from_the_warp(seed):
    x, y, truth = lagging(np.random.default_rng(seed), 8)
    assert np.abs(ww.align(x, y, open_ends=False).x_index - truth).mean() < 2


def test_shared_ends_that_are_far_off_alike_were_a_late_start(problem):
    near, far = (learned.Solution(problem, [candidate(problem, 0, 50)._replace(lag=lag)]) for lag in (1, 20))
    assert learned._undelayed(near) and not learned._undelayed(far)


def test_with_open_ends_nothing_tells_a_lagged_relations_delay(problem):
    start = refined(problem, candidate(problem, 0, 100, CONTEXT))
    assert search._polished(problem, start).lag_std > 1


def test_a_delay_must_prove_itself(rng):
    assert not ww.align(*late(rng, 0)[:2], open_ends=False).parameters.get("delay")


# The spread


def test_in_a_long_rest_the_spread_outgrows_a_fine_lattice(rng):
    x = smooth_noise(rng, 900, 4, 2)
    x[300:600] = 0
    problem = problem_for(x + rng.normal(0, 0.01, x.shape), x + rng.normal(0, 0.01, x.shape))
    fine = refined(problem, started(problem, LINEAR, Warp.through(*problem.prior.pins.T)), 3)
    assert search._polished(problem, fine).warp.std_at(450) > 2 * fine.warp.std_at(450)


def test_a_relation_is_fitted_as_loosely_as_the_warp_is_known(problem):
    sure = candidate(problem, 0, 100)
    unsure = sure._replace(warp=sure.warp._replace(std=np.full(len(S), 3.0)))
    assert relation_of(problem, unsure).correlations.max() < 0.9 < relation_of(problem, sure).correlations.min()


# What is not searched


@pytest.mark.parametrize("cut", [0, 60], ids=["shared ends", "started apart"])
def test_a_close_linear_relation_ends_the_search(cut, monkeypatch):
    tried, posterior = set(), search.refined
    monkeypatch.setattr(search, "refined", lambda *a, **k: tried.add(a[1].model.kind) or posterior(*a, **k))
    monkeypatch.setattr(learned, "views", lambda x, y: [next(views(x, y)), (None, None)])
    monkeypatch.delattr(learned, "_at_likely_rates")
    x, y, _ = non_gaussian(0.3, length=600)
    assert ww.align(x, y[cut:], rigid=False).reliable and tried == {"plain", "curved_context"}


def test_an_unrelated_pair_is_not_polished(rng, monkeypatch):
    monkeypatch.delattr(learned, "finalists")
    assert not ww.align(smooth_noise(rng, N, 3), smooth_noise(rng, N, 3, 2), open_ends=False).reliable
