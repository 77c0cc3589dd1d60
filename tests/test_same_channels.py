"""The rules of the relation "y is x" and of its route, each on the smallest case that needs it."""

from types import SimpleNamespace

import numpy as np
import pytest
from sessions import smooth_noise

from warpwise.core.arrays import sample_at
from warpwise.core.gaps import Observed
from warpwise.core.parallel import Runner
from warpwise.datasets import varying_clock
from warpwise.features.prepared import Prepared
from warpwise.timing.warps import pieces
from warpwise.timing.warps.edits import _between_edits, _filled, _without_strangers
from warpwise.timing.warps.free import ROUGHNESSES
from warpwise.timing.warps.identity import described, fit_identity
from warpwise.timing.warps.priors import OpenEnds, SharedEnds
from warpwise.timing.warps.renditions import closest_rendition
from warpwise.timing.warps.request import Request
from warpwise.timing.warps.route import loose_pairings, pairings_under
from warpwise.timing.warps.takes import Take, _best_take, _working_lengths, best_starts, same_channels, take_near
from warpwise.timing.warps.warp import Warp

N = 600


def shifted(offset):
    return Warp(np.arange(float(N)), np.full(N, offset / 2), np.zeros(N))


def relation_of(x, y, offset=0, seen=None):
    return fit_identity(described(Observed(x), Observed(y, seen)), shifted(offset), (0, N - 1))


# The description


def test_series_in_one_unit_keep_it_and_others_are_brought_to_one(rng):
    x = smooth_noise(rng, N, 8)
    paused = described(Observed(x), Observed(np.r_[x, np.full((N // 2, 1), 1.5)]))
    louder = described(Observed(x), Observed(50 * x + 900))
    assert paused.y.values[: N - 20] == pytest.approx(paused.x.values[:-20], abs=0.02)
    assert louder.y.values == pytest.approx(louder.x.values)


def test_a_small_peak_counts_beside_a_large_one_which_keeps_its_shape():
    rows = np.arange(N)[:, None]
    x = 100 * np.exp(-np.square((rows - 150) / 5)) + 3 * np.exp(-np.square((rows - 400) / 5))
    compressed, whole = described(Observed(x), Observed(x)).x.values[:, :2].T
    assert compressed[400] > compressed[150] / 5 and whole[400] < whole[150] / 20


def test_very_many_channels_are_mixed_down(rng):
    x = smooth_noise(rng, N, 4, 5) @ rng.normal(size=(5, 300))
    assert described(Observed(x), Observed(x)).x.values.shape[1] < 100


def test_a_few_samples_at_one_rate_keep_their_own_and_a_long_slow_series_is_thinned():
    assert _working_lengths(SharedEnds(500, 550), 1.1, 5, 5) == (500, 550)
    assert max(_working_lengths(SharedEnds(20_000, 20_000), 1, 100, 100)) < 10_000


# The fit


def test_what_was_not_seen_is_not_fitted(rng):
    x, seen = smooth_noise(rng, N, 4), np.arange(N) < N // 2
    y = np.where(seen[:, None], x, smooth_noise(rng, N, 4))
    assert relation_of(x, y, seen=seen.astype(float)).correlations[0] > 0.98


def test_the_looser_the_takes_agree_the_further_their_difference_may_move_a_time(rng):
    x = smooth_noise(rng, N, 8, 2)
    take = take_near(Observed(x), Observed(x + 0.8 * smooth_noise(rng, N, 30, 2)), shifted(0))
    assert np.median(take.warp_with_misfit().std - take.warp.std) > 0.02


def test_in_a_long_rest_the_spread_outgrows_the_cells(rng):
    x = smooth_noise(rng, 3000, 4, 2)
    x[500:2500] = 0
    assert take_near(Observed(x), Observed(x), Warp.through(*np.full((2, 2), [0.0, 2999]))).warp.std_at(1500) > 20


def test_chroma_is_brought_to_one_loudness_only_where_that_helps(rng):
    notes, swell = np.repeat(rng.random((60, 12)) ** 4, 5, axis=0), np.exp(2 * smooth_noise(rng, 300, 10))
    x, y = (Prepared(values, np.isnan(values), Runner(1)) for values in (notes * swell, notes / swell))
    even = Prepared(notes / np.linalg.norm(notes, axis=1, keepdims=True), x.missing, Runner(1))
    assert closest_rendition(even, even, None)[0] is even
    assert np.ptp(np.linalg.norm(closest_rendition(x, y, None)[0].values, axis=1)) < 1


def proposal_for(x, y):
    request, run = Request(None, OpenEnds(len(x), len(y))), lambda work, items: list(map(work, items))
    starts = best_starts(Observed(x), Observed(y), request, run)
    return starts[0], same_channels(starts, request, run)


def test_slow_changes_count_as_evidence_though_they_place_no_time(rng):
    slow = smooth_noise(rng, 1500, 60, 3)
    start, proposal = proposal_for(*(slow + 0.7 * smooth_noise(rng, 1500, 1.5, 3) for _ in "xy"))
    assert proposal.log_bayes_factor > start.again(ROUGHNESSES).evidence + 10


@pytest.mark.parametrize("channels", [2, 40])
def test_what_also_matches_backwards_is_no_evidence(rng, channels):
    x = smooth_noise(rng, N // 2, 4, channels)
    x = np.r_[x, x[::-1]]
    proposal = proposal_for(x, x + rng.normal(0, 0.1, x.shape))[1]
    assert proposal.by_chance > 0.8 * proposal.log_bayes_factor


def test_the_route_is_found_again_once_the_channels_that_agree_are_known(rng):
    shared, truth = smooth_noise(rng, N, 3, 2), 599 * varying_clock(rng, N)
    x, y = (np.c_[own, smooth_noise(rng, N, 3, 10)] for own in (shared, sample_at(shared, truth)))
    i, j = proposal_for(x, y)[1].timing.times()
    assert np.abs(np.interp(np.arange(N), j, i) - truth).mean() < 0.3


def test_one_large_peak_does_not_add_observations(rng):
    x = smooth_noise(rng, N, 20) + 100 * np.exp(-np.square((np.arange(N)[:, None] - 150) / 2))
    takes = described(Observed(x), Observed(x + 0.5 * smooth_noise(rng, N, 20)))
    weights = [fit_identity(own, shifted(0), (0, N - 1)).weight for own in (takes, takes._replace(channels=2))]
    assert weights[0] < 0.7 * weights[1]


# Long series


def test_a_buzz_is_thinned_to_its_loudness_and_so_is_its_namesake(rng, monkeypatch):
    monkeypatch.setattr(pieces, "COARSEST", 500)
    buzz, slow = (Prepared(own, np.isnan(own), Runner(1)) for own in (smooth_noise(rng, 9000, w) for w in (0.3, 90)))
    assert [own.values.shape[1] for pair in ((buzz, slow), (slow, slow)) for own in pieces.coarsest(*pair)] == [
        2,
        2,
        1,
        1,
    ]


def test_where_the_detail_is_unrelated_the_coarser_warp_stands(rng):
    x, y = (Prepared(own, np.isnan(own), Runner(1)) for own in (smooth_noise(rng, N, 2) for _ in "xy"))
    assert not pieces._piece(x, y, shifted(0), np.ones(2), True, 0, N - 1).d.any()


def test_a_miss_at_a_corner_moves_no_time_far_from_it(rng, monkeypatch):
    x = smooth_noise(rng, N, 4, 2)
    request, run = Request(SharedEnds(N, N), None), lambda work, items: list(map(work, items))
    start = best_starts(Observed(x), Observed(np.r_[x[12:], x[-12:]]), request, run)
    monkeypatch.setattr(Take, "warp_with_misfit", lambda take: shifted(12))
    assert same_channels(start, request, run).timing.warp.at(np.array([100, 300, 500])) == pytest.approx(6, abs=0.1)


# The route


def test_a_pairing_that_was_not_seen_scores_nothing(rng):
    x, seen = smooth_noise(rng, N, 4), (np.arange(N) < N // 2).astype(float)
    assert not loose_pairings(Observed(x), Observed(x, seen)).scores[:, N // 2 :].any()


def test_a_rest_stretches_freely(rng):
    x = smooth_noise(rng, N, 4, 2)
    y = np.r_[x[:300], np.repeat(x[[300]], 200, 0), x[300:]]
    activity = loose_pairings(Observed(x), Observed(y)).activities[1]
    assert activity[320:480].max() < 0.01 and np.median(activity[:300]) > 0.9


def test_exact_takes_still_match_where_their_samples_fall_between_each_other(rng):
    fine = smooth_noise(rng, 2 * N, 5, 3)
    relation = relation_of(fine[::2], fine[::2] + rng.normal(0, 1e-3, (N, 3)))
    between = (relation.u[:, 1:] + relation.u[:, :-1]) / 2
    scores = pairings_under(relation._replace(v=between)).scores
    assert np.percentile(np.maximum(scores.diagonal(), scores[1:].diagonal()), 5) > 2


@pytest.mark.parametrize(
    ("offset", "gain", "opened"),
    [(0, 30, False), (40, 30, True), (400, 15, False)],
    ids=["at the corners", "apart", "on a short overlap"],
)
def test_open_ends_must_gain_by_leaving_the_corners(offset, gain, opened):
    shared = SimpleNamespace(prior=SharedEnds(N, N), warp=shifted(0), evidence=100)
    free = SimpleNamespace(prior=OpenEnds(N, N), warp=shifted(offset), evidence=100 + gain)
    assert _best_take([shared, free]) is (free if opened else shared)


# Edits


def diagonal(i, j, length):
    return np.c_[i + np.arange(length), j + np.arange(length)]


@pytest.fixture
def x(rng):
    return smooth_noise(rng, N, 3, 4)


def test_a_piece_through_unrelated_stretches_or_a_brief_one_between_long_skips_is_dropped(x, rng):
    y = np.r_[x[:400], smooth_noise(rng, 200, 3, 4)] + rng.normal(0, 0.1, x.shape)
    pairings = loose_pairings(Observed(x), Observed(y))
    route = [diagonal(0, 0, 150), diagonal(200, 200, 20), diagonal(270, 270, 120), diagonal(410, 410, 190)]
    assert [piece[0, 0] for piece in _without_strangers(route, pairings)] == [0, 270]


@pytest.mark.parametrize(
    ("second", "at_rest", "swing", "passages"),
    [((400, 300), False, 0, 2), ((400, 300), True, 0, 1), ((400, 370), False, 0, 1), ((400, 300), False, 45, 1)],
    ids=["a cut", "a pause", "takes that differ", "takes that swing as far"],
)
def test_which_skips_are_edits(x, second, at_rest, swing, passages):
    x[300:400] *= not at_rest
    first = diagonal(0, 0, 300)
    first[:, 1] -= np.rint(swing * np.sin(np.pi * np.arange(300) / 150) ** 2).astype(int)
    route = [first, diagonal(*second, 200)]
    assert len(_between_edits(route, loose_pairings(Observed(x), Observed(x)))) == passages


def filled(x, y, boxes):
    """The boxes, as (y, x), after a search for the rows that they leave out."""
    pairings = pairings_under(relation_of(y, x)._replace(u=y[None], v=x[None], power=4))
    route = [diagonal(*first, last[0] - first[0] + 1) for first, last in boxes]
    return _filled(np.array(boxes), route, pairings, 20).tolist()


def test_a_passage_that_is_played_again_at_once_is_a_repeat_only_if_it_fits(x, rng):
    boxes = [[[0, 0], [299, 299]], [[400, 300], [699, 599]]]
    again, other = (
        np.r_[x[:300], middle, x[300:]] for middle in (x[200:300], x[200:300] + 0.55 * smooth_noise(rng, 100, 3, 4))
    )
    assert len(found := filled(x, again, boxes)) == 2 and found[1][0][0] - found[0][1][0] == 1
    assert filled(x, other, boxes) == boxes


@pytest.mark.parametrize(
    ("stretch", "found"),
    [
        (lambda x, rng: x[50:150], True),
        (lambda x, rng: x[50:150] + 0.15 * smooth_noise(rng, 100, 3, 4), False),
        (lambda x, rng: np.r_[x[570:], smooth_noise(rng, 70, 3, 4)], False),
    ],
    ids=["a repeat", "a variation", "a part of it"],
)
def test_an_inserted_stretch_must_match_wholly_and_as_closely_as_the_rest(x, stretch, found, rng):
    boxes = [[[0, 0], [399, 399]], [[500, 400], [699, 599]]]
    assert len(filled(x, np.r_[x[:400], stretch(x, rng), x[400:]], boxes)) == 2 + found


@pytest.mark.parametrize(("first", "found"), [(500, True), (200, False)])
def test_what_follows_the_others_end_repeats_only_its_last_passage(x, first, found):
    assert len(filled(x, np.r_[x, x[first : first + 100]], [[[0, 0], [599, 599]]])) == 1 + found


def test_a_long_repeat_covers_the_little_that_the_route_skipped_of_the_other(x):
    boxes = [[[0, 0], [279, 279]], [[520, 320], [799, 599]]]
    again = np.r_[x[:450], x[250:]]
    assert len(filled(x, again, boxes)) == len(filled(again, x, np.flip(boxes, 2))) == 2


def test_a_pause_is_no_repeat_of_another(x):
    x[100:200] = 0
    boxes = [[[0, 0], [399, 399]], [[500, 400], [699, 599]]]
    assert filled(x, np.r_[x[:400], x[100:200], x[400:]], boxes) == boxes
