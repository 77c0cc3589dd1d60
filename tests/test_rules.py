"""For each rule of the clock search and its judge that no other test needs, pairs that go wrong without it."""

import pytest
from hard_pairs import (
    alike_at_the_ends,
    metronomes,
    mirrored,
    other_heartbeats,
    real,
    strangers,
    strides,
    swaying,
    weak,
)

HONEST = "right", "within its spread"


@pytest.mark.parametrize("seed", range(2))
def test_a_short_overlap_pays_a_price(seed):
    assert alike_at_the_ends(seed, 150).outcome() == "not placed"


@pytest.mark.parametrize("starts", [(769, 1353), (621, 1130)])
def test_a_stretch_that_was_picked_meets_rivals_that_are_picked_for_it(data, starts):
    assert other_heartbeats(data, *starts).outcome() == "not placed"


@pytest.mark.parametrize("pair", [metronomes(0, 3), metronomes(1, 3), strangers(4, 0.5), strangers(10, 0.5)])
def test_the_start_of_a_recording_is_no_event(pair):
    assert pair.outcome() == "not placed"


def test_a_block_in_which_chance_reaches_further_counts_for_less():
    assert strides(0, turning=True).losing(0.46, 1.23).outcome() in HONEST


@pytest.mark.parametrize(("share", "seconds"), [(0.24, 1.88), (0.31, 0.69)])
def test_the_outer_blocks_of_a_stretch_may_lie_beyond_a_jump(data, share, seconds):
    assert real(data, "limbs/opensense_pelvis_tibia").losing(share, seconds).outcome() in HONEST


@pytest.mark.parametrize(("share", "seconds"), [(0.307, 0.22), (0.444, 0.4)], ids=["half unmeasured", "a false drift"])
def test_the_spread_allows_for_a_slipped_cycle_of_fast_shaking(data, share, seconds):
    assert real(data, "motion/broad_07").losing(share, seconds).outcome() in HONEST


def test_lags_that_no_clock_follows_widen_the_spread():
    assert swaying(0, 0.06, 6).outcome() in HONEST


@pytest.mark.parametrize("seed", [1, 3])
def test_the_spread_reaches_a_second_answer_that_is_nearly_as_good(seed):
    assert mirrored(seed).outcome() == "within its spread"


@pytest.mark.parametrize(("seed", "share", "seconds"), [(1, 0.66, 0.61), (12, 0.51, 0.99)])
def test_a_path_is_also_followed_under_a_relation_that_changes(seed, share, seconds):
    assert strides(seed, turning=True).losing(share, seconds).outcome() == "right"


def test_the_relation_comes_from_the_half_that_fits_closer():
    assert weak(11).losing(0.65, 0.72).losing(0.26, 0.72).outcome() == "right"


def test_blocks_beyond_the_other_recording_do_not_steer_the_path():
    assert strides(10, turning=True).losing(0.46, 0.21).outcome() == "right"


def test_a_peak_between_two_lags_counts_at_its_full_height():
    assert weak(9).losing(0.61, 0.38).losing(0.23, 1.46).outcome() == "right"


def test_a_block_that_is_more_loosely_related_may_have_another_delay():
    assert weak(4).losing(0.48, 0.26).losing(0.38, 0.2).outcome() == "right"
