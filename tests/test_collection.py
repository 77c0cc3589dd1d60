import json
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.alignment.paths import distance_along, uniform_path
from warpwise.collection import blocks


def walks(rng, count, lengths=(1, 30), channels=2):
    return [rng.normal(size=(rng.integers(*lengths), channels)).cumsum(0) for _ in range(count)]


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("band", [None, 0, 3])
@pytest.mark.parametrize("lengths", [(1, 30), (17, 18)])
def test_pairwise_and_search_equal_pair_by_pair(rng, monkeypatch, channels, band, lengths):
    queries, database = walks(rng, 12, lengths, channels), walks(rng, 150, lengths, channels)
    database[90:93] = database[5], queries[3], queries[3]
    slow = np.array([[ww.dtw_distance(q, s, band=band) for s in database] for q in queries])
    assert slow[0, :9] == pytest.approx([naive.dtw_distance(queries[0], s, band) for s in database[:9]])
    assert ww.pairwise(queries, database, band=band) == pytest.approx(slow)
    assert ww.pairwise(queries + database, band=band)[:12, 12:] == pytest.approx(slow)
    for cells in (5e8, 2e4):
        monkeypatch.setattr(blocks, "CELLS_A_JOB", cells)
        for k in (1, 7, 500):
            found = ww.search(queries, database, k=k, band=band)
            assert found.distances == pytest.approx(np.sort(slow, 1)[:, :k])
            assert np.take_along_axis(slow, found.indices, 1) == pytest.approx(found.distances)
        assert found.indices[3, :2].tolist() == [91, 92]


def test_long_series_mix_with_short_ones(rng):
    series = walks(rng, 10, channels=1) + walks(rng, 2, (1100, 1200), 1)
    slow = np.array([[ww.dtw_distance(a, b) for b in series] for a in series])
    assert ww.pairwise(series) == pytest.approx(slow)
    assert np.array_equal(ww.search(series, series, k=3).indices, slow.argsort(1)[:, :3])


@pytest.mark.parametrize("method", ["ctw", "dmtw", "lsdtw", "align"])
def test_every_method_measures_along_its_own_path(rng, method):
    curve, clocks = ww.datasets.smooth_curve(rng, 8, 2), [ww.datasets.varying_clock(rng, n) for n in range(60, 66)]
    queries, database = [curve(clocks[0])], [curve(t) + rng.normal(0, 0.1, (len(t), 2)) for t in clocks[1:]]
    options = {"open_ends": False} if method == "align" else {}
    slow = np.array([[getattr(ww, method)(q, s, **options).distance for s in database] for q in queries])
    stretched = [distance_along(queries[0], s, uniform_path(60, len(s))) for s in database]
    assert (slow > ww.pairwise(queries, database)).all() and (slow < stretched).all()
    assert ww.pairwise(queries, database, method=method) == pytest.approx(slow)
    assert np.array_equal(ww.search(queries, database, k=2, method=method).indices, slow.argsort(1)[:, :2])


def test_standardising(rng):
    series = walks(rng, 6, (9, 20))
    assert ww.pairwise([s * [1, 1e5] for s in series], standardise=True) == pytest.approx(
        ww.pairwise(series, standardise=True)
    )
    assert ww.search([7 * series[4] + 3], series, k=1, standardise="each").distances == pytest.approx(0)


def test_a_bad_series_is_named_before_work_starts(rng):
    good = walks(rng, 3, (9, 20))
    for bad, method, words in (
        ([[1, np.nan]], "dtw", "NaN"),
        (np.ones((9, 3)), "dtw", "3 channels"),
        (np.ones((9, 2)), "ctw", "constant"),
    ):
        with pytest.raises(ww.WarpwiseError, match=rf"database\[3\].*{words}"):
            ww.search(good, [*good, bad], method=method)
    with pytest.raises(ww.WarpwiseError, match="one series"):
        ww.search([1.0, 2.0], good)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_threads_survive_a_fork_and_a_callers_pool(rng):
    series = walks(rng, 80)
    alone = ww.pairwise(series, workers=1)
    assert np.array_equal(ww.pairwise(series, workers=3), alone)
    for pool in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("fork"))):
        with pool:
            assert all(np.array_equal(found, alone) for found in pool.map(ww.pairwise, [series] * 3, timeout=60))
            assert np.array_equal(ww.pairwise(series, executor=pool), alone)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_leaves_most_of_the_work_undone(rng, monkeypatch):
    started, interrupted, work = [], threading.Event(), blocks.distances

    def counted(*job):
        started.append(job)
        if len(started) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(30)
        return work(*job)

    monkeypatch.setattr("warpwise.collection.pairwise.distances", counted)
    with pytest.raises(KeyboardInterrupt):
        ww.pairwise(walks(rng, 300), workers=2)
    interrupted.set()
    assert len(started) <= 2


def test_dmtw_follows_a_curve_into_other_channels(rng):
    curve, clock = ww.datasets.smooth_curve(rng, 10, 2), ww.datasets.varying_clock(rng, 250)
    y = 3 * curve(clock) @ np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]
    assert np.abs(ww.dmtw(curve(np.linspace(0, 1, 300)), y).x_index - 299 * clock).mean() < 1


def test_joint_distances_ignore_the_camera(rng):
    joints = rng.normal(size=(9, 15, 3))
    moved = joints @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + 5
    assert ww.joint_distances(joints).shape == (9, 105)
    assert ww.joint_distances(moved) == pytest.approx(ww.joint_distances(joints))


def test_the_command_searches_folders_and_ts_files(command, rng):
    Path("held").mkdir()
    for k, series in enumerate(walks(rng, 12, (20, 30))):
        pd.DataFrame(series, columns=["a", "b"]).to_csv(f"held/{k}.csv", index=False)
    pd.read_csv("held/10.csv")[["b", "a"]].to_csv("query.csv", sep=";")
    assert command("search", "query.csv", "held", "-k", 2, "--out", "o.csv").code == 0
    assert pd.read_csv("o.csv").iloc[0].tolist() == ["query.csv", 1, str(Path("held/10.csv")), 10, pytest.approx(0)]
    Path("held/3.csv").write_text("a,b\n1,2\n4,oops\n2,2\n")
    assert "3.csv, line 3" in command("search", "query.csv", "held").err

    Path("a.ts").write_text("# note\n@classLabel true up down\n@data\n0,1,2:5,5,5:up\n2,1,0,NaN:5,5,5,NaN:down\n")
    matches = json.loads(command("search", "a.ts", "a.ts", "--json").out)["matches"]
    assert [match["match_class"] for match in matches] == ["up", "down", "down", "up"]
    Path("a.ts").write_text("@data\n0,1,2\n2,?,0\n")
    assert "a.ts#1: filled 1 missing" in command("search", "a.ts", "a.ts").out
