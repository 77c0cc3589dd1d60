"""Which explanation answers: two clocks or a warp, and the same channels or a learned relation."""

from types import SimpleNamespace

import numpy as np
import pytest
from sessions import smooth_noise

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import non_gaussian, varying_clock
from warpwise.timing.judge.choice import Clocks
from warpwise.timing.judge.verdict import Judgement
from warpwise.timing.selection import _carries_on
from warpwise.timing.warps import explain
from warpwise.timing.warps.explain import JudgedWarp
from warpwise.timing.warps.proposal import Timing
from warpwise.timing.warps.warp import Warp

SURE = Clocks(evidence=100, at_stated_rate=False, support=1, std=0.1, wobble=0)


@pytest.mark.parametrize("doubt", [{"support": 0.6}, {"evidence": 10}, {"std": 5}, {"wobble": 1}])
def test_any_doubt_of_the_clocks_leaves_room_for_a_warp(doubt):
    assert SURE.leave_no_room and not SURE._replace(**doubt).leave_no_room


def test_keeping_to_the_stated_rate_makes_up_for_evidence():
    assert SURE._replace(evidence=10, at_stated_rate=True).leave_no_room


def test_a_warp_must_add_more_the_looser_its_relation_and_the_surer_the_clocks():
    assert SURE.give_way(0.5, 2, strength=0.98) and not SURE.give_way(0.5, 2, strength=0.7)
    assert SURE._replace(support=0.5).give_way(0.5, 2, strength=0.7)
    assert not SURE.give_way(6, 6.3, strength=1)


def warp(evidence, merit, open_ends=True, linear=True, rivalled=False, **kinship):
    timing = SimpleNamespace(prior=SimpleNamespace(open_ends=open_ends))
    proposal = SimpleNamespace(merit=merit, linear=linear, timing=timing)
    return JudgedWarp(proposal, Judgement(evidence, rivalled=rivalled), **kinship)


@pytest.mark.parametrize(
    ("found", "better"),
    [
        (warp(1, 3), True),
        (warp(-5, 10), False),
        (warp(-5, 10, open_ends=False), True),
        (warp(-5, 3, open_ends=False), False),
        (warp(-5, 60), True),
        (warp(-20, 0, look_alike=True), True),
    ],
)
def test_which_paths_are_a_better_guess_than_the_even_stretch(found, better):
    assert found.better_than_even == better


@pytest.mark.parametrize(
    ("same", "learned", "wins"),
    [
        (warp(20, 50, look_alike=True), warp(200, 400), "same"),
        (warp(20, 50, look_alike=True), warp(40, 100, linear=False), "same"),
        (warp(20, 50, look_alike=True), warp(0, 400, linear=False), "same"),
        (warp(20, 50, look_alike=True), warp(200, 400, linear=False), "learned"),
        (warp(20, 50), warp(0, 400, rivalled=True), "learned"),
        (warp(20, 50), warp(0, 400), "same"),
        (warp(-9, 5, akin=True), warp(-3, 20), "same"),
        (warp(-9, 5), warp(-3, 20), "learned"),
    ],
)
def test_the_same_channels_against_a_learned_relation(same, learned, wins):
    assert explain._best(same, learned) is {"same": same, "learned": learned}[wins]


@pytest.mark.parametrize("channels", [2, 12])
def test_plain_takes_are_not_searched_for_another_relation(channels, rng, monkeypatch):
    monkeypatch.delattr(explain, "learned_relation")
    if channels > 8:
        monkeypatch.delattr(explain, "learned_near")
    x = smooth_noise(rng, 600, 4, channels)
    y = sample_at(x, 599 * varying_clock(rng, 550) + 3 * smooth_noise(rng, 550, 6)[:, 0])
    assert ww.align(x, y + rng.normal(0, 0.02, y.shape), rigid=False).relation == "the same channels"


def test_unlike_sensors_are_not_refined_as_the_same_channels(monkeypatch):
    monkeypatch.delattr(explain, "same_channels")
    assert ww.align(*non_gaussian(0.6, length=1000, seed=3)[:2]).reliable


def test_two_sounds_are_not_searched_for_another_relation(rng, monkeypatch):
    monkeypatch.delattr(explain, "learned_relation")
    assert not ww.align(*(ww.Recording(smooth_noise(rng, 8000, 1), rate=8000) for _ in "xy"), rigid=False).reliable


def test_a_doubt_of_the_cycle_stands_whichever_explanation_raised_it(monkeypatch):
    same, x = warp(-9, 5)._replace(judgement=Judgement(-9, ambiguous=True)), SimpleNamespace(values=np.zeros((9, 1)))
    learned = warp(1, 20).proposal
    learned.judged = lambda pinned: Judgement(1)
    monkeypatch.setattr(explain, "_as_same_channels", lambda *given: same)
    monkeypatch.setattr(explain, "learned_relation", lambda *given: learned)
    found = explain.best_warp(x, x, SimpleNamespace(pinned=False), map, explain.Kinship.UNKNOWN)
    assert found.proposal is learned and found.judgement.ambiguous


@pytest.mark.parametrize(("slip", "carries_on"), [(2, True), (60, False)])
def test_a_doubtful_warp_displaces_clocks_only_on_their_own_cycle(slip, carries_on):
    doubtful, rows = warp(0, 400), np.array([0.0, 1000])
    doubtful.proposal.timing, doubtful.proposal.scale = Timing(None, np.ones(2), Warp.through(rows + slip, rows)), 8
    clocks = SimpleNamespace(confirmed=np.array([[100.0, 600]]), map=lambda times: times)
    assert _carries_on(doubtful, SimpleNamespace(x_step=1, y_step=1), clocks) == carries_on
