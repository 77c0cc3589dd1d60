import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import warpwise as ww


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int64, np.float16, np.float32, np.longdouble, object])
def test_every_numeric_type_gives_the_float64_answer(kind):
    assert ww.dtw_distance(np.array([0, 0], kind), np.array([200, 200], kind)) == pytest.approx(80000**0.5, rel=1e-15)


def test_lists_and_tables_are_series():
    assert ww.dtw_distance([Decimal(1), True], pd.Series([1, 1], dtype="Int64")) == 0
    table = pd.DataFrame({"a": [1, 2, 3], "b": [9, 8, 7]})
    assert ww.dtw_distance(table, table[["b", "a"]]) == ww.dtw_distance(ww.wide(table), ww.wide(table[["b", "a"]])) == 0
    assert ww.pairwise(iter([table]), [table[["b", "a"]]]) == ww.pairwise({0: table}.values(), [table[["b", "a"]]]) == 0


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ([1, np.nan, 2], "NaN at sample 1"),
        ([1, 2, None], "NaN at sample 2"),
        (pd.Series([1, None], dtype="Int64"), "NaN at sample 1"),
        (np.ma.array([1, 2], mask=[0, 1]), "NaN at sample 1"),
        ([np.inf, 1], "infinity at sample 0"),
        ([], "empty"),
        (["1", "2"], "text"),
        ([1j, 2], "complex"),
        (np.arange(3).astype("M8[s]"), "datetime"),
        ([[1, 2], [3]], "different lengths"),
        (np.ones((2, 2, 2)), "shape"),
        (np.ones((2, 40)), "transposed"),
        ([1e200, 1], "other units"),
        (np.ones((4, 2)), "2 channels"),
    ],
)
def test_bad_input_is_named(bad, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.dtw(bad, [1, 2])


def test_wide_series_can_be_insisted_on():
    assert ww.dtw_distance(ww.wide(np.ones((1, 49))), ww.wide(np.zeros((1, 49)))) == 7


def test_a_job_too_large_for_memory_is_refused():
    with pytest.raises(ww.WarpwiseError, match="GB of memory"):
        ww.lsdtw(np.arange(3e6), np.arange(3e6))


def test_results_do_not_share_memory_with_input():
    x = np.array([[0.0], [1.0]])
    found = ww.dtw(x, x)
    x[:] = 5
    assert found.x.ravel().tolist() == [0, 1]


def test_importing_does_not_load_numba():
    code = "import sys, warpwise.cli; sys.exit('numba' in sys.modules or 'pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
