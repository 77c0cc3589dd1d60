from pathlib import Path

import numpy as np
import pytest

import warpwise as ww
from warpwise import TimeMap


def random_map(rng):
    source, target = rng.uniform(0.1, 1, (2, 12)).cumsum(1)
    return TimeMap(source, target, rng.uniform(0, 0.01, 12))


def test_inverting_and_composing_equal_calling_in_turn(rng):
    for _ in range(50):
        a, b, times = random_map(rng), random_map(rng), rng.uniform(0, 8, 40)
        assert a.then(b)(times) == pytest.approx(b(a(times)), nan_ok=True)
        inside = times[np.isfinite(a(times))]
        assert a.inverse()(a(inside)) == pytest.approx(inside)


def test_deviations_follow_the_slope():
    double = TimeMap([0, 5, 10], [0, 10, 20], 0.6)
    assert double.inverse().std_at(10) == pytest.approx(0.3)
    assert double.then(TimeMap([0, 20], [0, 10], 0.4)).std_at(5) == pytest.approx(0.5)


def test_jumps_and_pauses():
    jump = TimeMap([0, 1, 1, 2], [0, 1, 3, 4])
    assert jump([0.5, 1, 1.5]).tolist() == [0.5, 2, 3.5]
    assert jump.inverse()([1.5, 2.9]).tolist() == [1, 1]
    assert jump.then(jump.inverse())([0.5, 1, 1.5]).tolist() == [0.5, 1, 1.5]
    assert np.isnan(jump.then(TimeMap([9, 10], [0, 1]))(1))


def test_carrying_invents_nothing():
    late = TimeMap([0, 2], [10, 12])
    assert late.carry([0, 10, 40], [0, 1, 2], [9, 10.5, 12]) == pytest.approx([np.nan, 5, 40], nan_ok=True)
    assert late.carry([*"abc"], [0, 1, 2], [10.9, 13]).tolist() == ["b", None]


def test_saved_maps_open_exactly(rng, tmp_path):
    (own := random_map(rng)).save(tmp_path / "map.json")
    opened = TimeMap.load(tmp_path / "map.json")
    assert np.array_equal([opened.source, opened.target, opened.std], [own.source, own.target, own.std])


def test_version_1_opens_and_damage_is_named(tmp_path):
    kept = Path(__file__).parent / "time_maps/version1.json"
    assert TimeMap.load(kept)([5, 20]).tolist() == [8, 25.5]
    text = kept.read_text()
    for content, words in ((text[:-9], "damaged"), (text.replace(": 1,", ": 3,"), "newer"), ("[]", "damaged")):
        (tmp_path / "a").write_text(content)
        with pytest.raises(ww.WarpwiseError, match=words):
            TimeMap.load(tmp_path / "a")
    with pytest.raises(ww.WarpwiseError, match="backwards"):
        TimeMap([0, 1], [1, 0])


def test_pieces_may_leave_holes_overlap_and_step_back(tmp_path):
    edited = TimeMap.of_pieces(
        [TimeMap([0, 10], [0, 10], 0.1), TimeMap([10, 20], [5, 15], 0.2), TimeMap([30, 40], [20, 30])]
    )
    assert edited([4, 12, 25, 35]) == pytest.approx([4, 7, np.nan, 25], nan_ok=True)
    assert edited.inverse()([7, 12, 17]) == pytest.approx([7, 17, np.nan], nan_ok=True)
    assert edited.inverse().std_at([7, 12, 17]) == pytest.approx([0.1, 0.2, np.nan], nan_ok=True)
    doubled = edited.then(TimeMap([0, 12], [0, 24]))
    assert len(doubled.pieces) == 2 and doubled([4, 12, 19]) == pytest.approx([8, 14, np.nan], nan_ok=True)
    assert edited.carry(np.arange(41.0), np.arange(41), [7, 17, 22]) == pytest.approx([7, np.nan, 32], nan_ok=True)
    edited.save(tmp_path / "a.json")
    again = TimeMap.load(tmp_path / "a.json")
    assert again.breaks.tolist() == [2, 4] and again.target.tolist() == edited.target.tolist()
    assert "3 pieces" in repr(again)


def test_version_2_opens():
    assert TimeMap.load(Path(__file__).parent / "time_maps/version2.json")([5, 15]).tolist() == [8, 13]


@pytest.mark.parametrize("breaks", [[0], [4], [1.5], [2, 2], 2])
def test_breaks_must_be_knots(breaks):
    with pytest.raises(ww.WarpwiseError, match="breaks"):
        TimeMap([0, 1, 2, 3], [0, 1, 2, 3], breaks=breaks)
