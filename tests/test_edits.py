"""Cuts, insertions, repeats and moves, and what only looks like one."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import two_performances, varying_clock

FOREIGN = np.full(250, np.nan)
EDITS = {  # y's rows of an unedited take of 1,200, its segments, and words of the summary
    "cut": (np.r_[0:500, 750:1200], 2, "Only x has"),
    "insertion": (np.r_[0:500, FOREIGN, 500:1200], 2, "Only y has"),
    "repeat": (np.r_[0:600, 350:1200], 2, "y repeats"),
    "move": (np.r_[0:200, 450:900, 200:450, 900:1200], 4, "out of order"),
    "last passage repeated": (np.r_[0:1200, 950:1200], 2, "y repeats"),
}


def noise(rng, length, channels=4):
    return gaussian_filter1d(rng.normal(size=(length, channels)), 3, axis=0) * 3


def edited(rng, rows, x=None):
    """x, a take of it at a varying speed with those rows, and each one's true row of x."""
    x = noise(rng, 1200) if x is None else x
    truth = np.where(np.isnan(rows), np.nan, (1199 * varying_clock(rng, 1200, 0.15))[np.nan_to_num(rows).astype(int)])
    y = np.where(np.isnan(truth)[:, None], noise(rng, len(rows), x.shape[1]), sample_at(x, np.nan_to_num(truth)))
    return x, y + rng.normal(0, 0.2, y.shape), truth


def right(index, truth):
    return np.mean(np.where(np.isnan(truth), np.isnan(index), np.abs(index - truth) < 2))


@pytest.mark.parametrize("swapped", [False, True], ids=["y edited", "x edited"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_followed_and_named(edit, swapped, rng):
    rows, count, words = EDITS[edit]
    x, y, truth = edited(rng, rows)
    found = ww.align(y, x) if swapped else ww.align(x, y)
    assert found.reliable and len(found.segments) == count
    assert right(found.y_index if swapped else found.x_index, truth) > 0.97
    assert (
        words.translate(str.maketrans("xy", "yx")).replace("Onlx", "Only") if swapped else words
    ) in found.describe()


@pytest.mark.parametrize("edit", ["repeat", "move"])
def test_an_exact_copy_that_steps_back_is_edited_and_has_no_jumping_clock(edit, rng):
    x, (rows, count, words) = noise(rng, 1200), EDITS[edit]
    found = ww.align(x, x[rows])
    assert len(found.segments) == count and words in found.describe() and right(found.x_index, rows) > 0.98


def test_an_edit_between_unlike_sensors(rng):
    x, y, truth = edited(rng, EDITS["cut"][0])
    found = ww.align(x, y @ rng.normal(size=(4, 3)))
    assert found.reliable and len(found.segments) == 2 and right(found.x_index, truth) > 0.95


def test_each_series_may_repeat_a_passage_of_its_own(rng):
    x, y, _ = edited(rng, np.r_[0:400, 200:1200])
    words = ww.align(x[np.r_[0:1000, 800:1200]], y).describe()
    assert "y repeats" in words and "x repeats" in words and "3 segments" in words


@pytest.mark.parametrize("kind", ["pause", "dropout", "other content", "lost samples"])
def test_what_is_no_edit(kind, rng):
    x, y, _ = edited(rng, np.r_[0:500, np.full(250 * (kind == "pause"), 500), 500:1200])
    if kind == "dropout":
        y[500:750] = np.nan
    elif kind == "other content":
        y[500:750] = noise(rng, 250)
    elif kind == "lost samples":
        y = np.delete(x, np.s_[500:600], 0) + rng.normal(0, 0.05, (1100, 4))
    found = ww.align(x, y)
    assert found.reliable and len(found.segments) == 1


def test_a_piece_that_repeats_itself_stays_whole_even_where_one_stops_early(rng):
    theme, other = noise(rng, 300), noise(rng, 300)
    x, y, truth = edited(rng, np.arange(1050.0), np.r_[theme, other, theme, other])
    found = ww.align(x + rng.normal(0, 0.2, x.shape), y, anchors=[(truth[50], 50)])
    assert len(found.segments) == 1 and right(found.x_index, truth) > 0.97


def test_a_passage_that_only_resembles_another_is_no_repeat(rng):
    x = noise(rng, 1200)
    x[700:950] = 0.97 * x[100:350] + 0.25 * noise(rng, 250)
    _, y, truth = edited(rng, np.arange(1200.0), x)
    found = ww.align(x, y[(truth < 700) | (truth >= 950)])
    assert len(found.segments) == 2 and np.isnan(found.y_index[720:930]).all()


@pytest.mark.parametrize("seed", range(2))
def test_an_unrelated_half_is_not_pieced_together(seed):
    rng = np.random.default_rng(seed)
    x = noise(rng, 4000, 1)
    y = np.r_[sample_at(x, 2000 * varying_clock(rng, 2000, 0.1)), noise(rng, 1500, 1)]
    found = ww.align(x + rng.normal(0, 0.05, x.shape), y)
    assert len(found.segments) == 1 and np.diff(found.confirmed.clip(2200)).sum() < 300


def test_the_user_may_insist_on_one_warp_or_on_anchors(rng):
    x, y, truth = edited(rng, EDITS["repeat"][0])
    whole = ww.align(x, y, edits=False)
    assert len(whole.segments) == 1 and (np.diff(whole.path, axis=0) >= 0).all()
    anchored = ww.align(x, y, anchors=[(truth[1000], 1000)], open_ends=False)
    assert len(anchored.segments) == 2 and anchored.x_index[1000] == pytest.approx(truth[1000], abs=0.01)
    with pytest.raises(ww.WarpwiseError, match="edits must be"):
        ww.align(x, y, edits="no")


@pytest.fixture(scope="module")
def performances():
    x, y, truth = two_performances()
    return ww.align(ww.Recording(x, rate=20), ww.Recording(y, rate=20)), truth


def test_a_row_with_several_partners_gets_the_first_and_one_with_none_carries_nothing(performances):
    found, _ = performances
    first, second, third = found.segments
    twice, cut = np.arange(second.x_start + 3, first.x_stop - 3), slice(second.x_stop, third.x_start)
    assert (found.y_index[twice] < first.y_stop).all() and (found.pieces[1].y_index[twice] >= second.y_start).all()
    assert np.isnan(found.y_index[cut]).all() and found.table().iloc[cut, -1].isna().all()
    areas = found.to_x(np.ones(len(found.y)), keep_area=True)
    assert (
        np.nansum(areas[third.x_start :]) == pytest.approx(third.y_stop - third.y_start, abs=2) and np.nanmax(areas) < 4
    )


def test_the_map_and_the_path_hold_the_pieces(performances):
    found, truth = performances
    assert len(found.time_map.pieces) == 3 and right(20 * found.time_map(np.arange(len(truth)) / 20), truth) > 0.95
    assert np.allclose(20 * found.time_map.inverse()(np.arange(100, 400) / 20), found.y_index[100:400], atol=0.5)
    assert (np.abs(np.diff(found.path, axis=0)).max(1) > 1).sum() == 2
    again = pickle.loads(pickle.dumps(found))
    assert again.segments == found.segments and again.describe() == found.describe()
    assert len(found.thinned(300).pieces) == 3 and len(found.thinned(300).x_index) <= 300


def test_edits_count_the_rows_of_an_uneven_clock(rng):
    x, y, truth = two_performances()
    times = np.arange(len(y)) / 20 + rng.uniform(-0.01, 0.01, len(y))
    found = ww.align(ww.Recording(x, rate=20), ww.Recording(y, time=times))
    assert len(found.segments) == 3 and right(found.x_index, truth) > 0.93 and "y repeats" in found.describe()


def test_the_command_saves_the_map_and_draws_the_pieces(command, rng):
    for name, take in zip(("a.csv", "b.csv"), two_performances()):
        pd.DataFrame(take).add_prefix("c").assign(**{"time [s]": np.arange(len(take)) / 20}).to_csv(name, index=False)
    ran = command("align", "a.csv", "b.csv", "--map", "map.json", "--plot", "edited.svg")
    assert ran.code == 0 and "y repeats 1" in ran.out and len(ww.TimeMap.load("map.json").pieces) == 3
    assert len(json.loads(command("align", "a.csv", "b.csv", "--no-edits", "--json").out)["segments"]) == 1
    pd.DataFrame({"other": rng.normal(size=300)}).to_csv("c.csv", index=False)
    withheld = command("align", "a.csv", "c.csv", "--map", "none.json")
    assert withheld.code == 3 and "none.json was not written" in withheld.out


def test_clocks_that_no_warp_displaces_do_not_give_way_to_edits(data):
    stored = np.load(next(data.glob("field/devices/*/twist_gyro.npz")))
    found = ww.align(*(ww.Recording(stored[name], rate=500) for name in "xy"))
    assert found.reliable and found.rigid and len(found.segments) == 1
