import numpy as np
import pandas as pd
import pytest

import warpwise as ww


@pytest.fixture
def found():
    return ww.dtw([0, 0, 5, 9], [0, 5, 5, 9])


def test_times_run_both_ways(found):
    assert found.y_index.tolist() == [0, 0, 1.5, 3]
    assert found.x_index.tolist() == [0.5, 2, 2, 3]


def test_numbers_and_times_are_interpolated(found):
    assert found.to_x(np.array([40, 30, 20, 10], np.uint8)).tolist() == [40, 40, 25, 10]
    assert found.to_y([[0, 1], [2, 3], [4, 5], [6, 7]])[0].tolist() == [1, 2]
    assert found.to_x(np.arange(4).astype("M8[s]"))[2] == np.datetime64(1500, "ms")


def test_masks_and_time_zones_are_kept(found):
    assert np.isnan(found.to_x(np.ma.masked_equal([1, -999, 3, 4], -999))).tolist() == [False, False, True, False]
    stamps = pd.date_range("2024-03-05", periods=4, freq="s", tz="Europe/Paris")
    assert found.to_x(stamps)[2] == stamps[0] + pd.Timedelta("1.5s")


def test_labels_go_by_nearest_sample(found):
    assert found.to_x(list("abbc")).tolist() == list("aabc")
    assert found.to_x([1, 3, 7, 2], labels=True).tolist() == [1, 1, 7, 2]
    assert found.to_x(pd.Series([1, 3, 7, 2], dtype="category")).tolist() == [1, 1, 7, 2]
    assert found.to_x(pd.DataFrame({"v": [0, 1, 2, 3], "s": list("abbc")}))[2].tolist() == [1.5, "b"]


def test_values_of_the_wrong_length_are_refused(found):
    with pytest.raises(ww.WarpwiseError, match="y's 4 samples"):
        found.to_x([1, 2])


def test_the_plot_shows_the_path(found, tmp_path):
    figure = found.plot(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert any(np.array_equal(line.get_xydata(), found.path) for axes in figure.axes for line in axes.lines)
