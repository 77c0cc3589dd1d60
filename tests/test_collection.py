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
from warpwise.collection import task
from warpwise.elastic.names import STEPS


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
        monkeypatch.setattr(task, "CELLS_A_JOB", cells)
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
    started, interrupted, work = [], threading.Event(), task.distances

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


@pytest.mark.parametrize("ending", ["csv", "txt", "xlsx", "parquet"])
@pytest.mark.parametrize("k", [1, 3])
def test_matches_written_into_the_database_do_not_become_a_series(command, rng, ending, k):
    Path("held").mkdir()
    for name, series in enumerate(walks(rng, 4, (20, 30))):
        pd.DataFrame(series, columns=["a", "b"]).to_csv(f"held/{name}.csv", index=False)
    assert command("find", "held/1.csv", "held/1.csv", "--out", f"held/places.{ending}").code == 0
    runs = [command("search", "held/1.csv", "held", "-k", k, "--out", f"held/o.{ending}", "--json") for _ in range(2)]
    first, second = (json.loads(ran.out) for ran in runs)
    assert first["matches"] == second["matches"] and second["database"] == 4
    assert "is an input" in command("search", "held/1.csv", "held", "--out", "held/2.csv").err
    assert "table of matches" in command("search", f"held/o.{ending}", "held").err


@pytest.mark.parametrize("cost", ["sqeuclidean", "euclidean", "cosine"])
def test_search_is_exact_under_other_costs_and_steps(rng, cost):
    for run in range(10):
        lengths, channels = [(8, 25), (17, 18)][run % 2], [2, 1 + (cost == "cosine"), 7][run % 3]
        queries, database = walks(rng, 2, lengths, channels), walks(rng, 45, lengths, channels)
        options = {"band": [None, 2][run // 5], "penalty": 0.4 * (run % 3), "steps": STEPS[run % len(STEPS)]}
        slow = np.array([[naive.least_by_moves(naive.costs(q, s, cost), **options) for s in database] for q in queries])
        slow = np.sqrt(slow) if cost == "sqeuclidean" else slow
        assert ww.pairwise(queries, database, cost=cost, **options) == pytest.approx(slow)
        for k in (2, 45):
            found = ww.search(queries, database, k=k, cost=cost, **options)
            assert np.array_equal(found.indices, slow.argsort(1, kind="stable")[:, :k])
    with pytest.raises(ww.WarpwiseError, match="ctw takes no `cost`"):
        ww.pairwise(queries, method="ctw", penalty=1)


@pytest.mark.parametrize("channels", [1, 2, 6])
@pytest.mark.parametrize("options", [{}, {"band": 2}, {"penalty": 0.1}, {"standardise": "each"}], ids=str)
def test_ties_go_by_index_whatever_k_is(rng, monkeypatch, channels, options):
    monkeypatch.setattr(task, "CELLS_A_JOB", 2e4)
    kinds, which = walks(rng, 9, (9, 20), channels), rng.integers(9, size=150)
    queries, database = walks(rng, 3, (9, 20), channels), [kinds[k] for k in which]
    expected = ww.pairwise(queries, kinds, **options)[:, which].argsort(1, kind="stable")
    for k in (1, 2, 5, 40, 150):
        assert np.array_equal(ww.search(queries, database, k=k, **options).indices, expected[:, :k])
    assert ww.search([[0, 1]], [[0, 0, 1, 1], [0, 1], [0, 0, 1]], k=1).indices == 0


def test_other_libraries_arrays(rng):
    series, padded = walks(rng, 5, (9, 20)), np.full((5, 22, 2), np.nan)
    for own, row in zip(series, padded):
        row[: len(own)] = own
    assert np.array_equal(ww.pairwise(padded), ww.pairwise(series))
    assert np.array_equal(ww.separate(padded).shape, ww.separate(series).shape)
    padded[3, 2] = np.nan
    with pytest.raises(ww.WarpwiseError, match=r"\[3\] has NaN at sample 2"):
        ww.pairwise(padded)
    channels_first = rng.normal(size=(5, 6, 100))
    for job in (ww.pairwise, ww.separate):
        with pytest.raises(ww.WarpwiseError, match="aeon"):
            job(channels_first)
    assert np.array_equal(ww.pairwise(ww.wide(channels_first)), ww.pairwise(map(ww.wide, channels_first)))


def test_the_commands_take_costs_and_steps(command, rng):
    Path("held").mkdir()
    series = [rng.normal(size=(n, 2)).round(3) for n in (20, 25, 70)]
    for name, own in enumerate(series):
        pd.DataFrame(own, columns=["a", "b"]).to_csv(f"held/{name}.csv", index=False)
    flags = "--cost", "Euclidean", "--penalty", 0.5, "--steps", "symmetricp1"
    expected = pytest.approx(ww.dtw_distance(*series[:2], cost="euclidean", penalty=0.5, steps="symmetricP1"))
    matches = json.loads(command("search", "held/0.csv", "held", *flags, "--json").out)["matches"]
    assert [match["distance"] for match in matches] == [0, expected]
    aligned = command("align", "held/0.csv", "held/1.csv", "--method", "dtw", *flags, "--json")
    assert json.loads(aligned.out)["distance"] == expected
    assert "Choose other --steps" in command("align", "held/0.csv", "held/2.csv", "--method", "dtw", *flags).err
    assert "--cost does not go with" in command("align", "held/0.csv", "held/1.csv", *flags).err


def test_files_at_another_rate_are_searched_at_the_usual_one(rng, command):
    Path("held").mkdir()
    curves = [ww.datasets.smooth_curve(rng, 7, 1) for _ in range(8)]
    for name, curve, rate in (
        ("query", curves[0], 25),
        *((f"held/{k}", own, 25 if k else 200) for k, own in enumerate(curves)),
    ):
        times = np.arange(4 * rate) / rate
        pd.DataFrame({"time [s]": times, "a": rng.normal(curve(times / 4)[:, 0], 0.4)}).to_csv(
            f"{name}.csv", index=False
        )
    assert json.loads(command("search", "query.csv", "held", "--json").out)["matches"][0]["index"] == 0
    assert isinstance(next(iter(ww.read_collection("held").series.values())).mean(), float)


def test_a_list_of_one_shape_with_more_channels_than_samples_is_refused(rng):
    arrays = list(rng.normal(size=(3, 6, 100)))
    for call in (ww.pairwise, ww.separate):
        with pytest.raises(ww.WarpwiseError, match=r"shape \(6, 100\)"):
            call(arrays)
    skeletons = [ww.joint_distances(own) for own in rng.normal(size=(3, 20, 15, 3))]
    for fine in (skeletons, [np.array(own[: 15 + k]) for k, own in enumerate(skeletons)], list(map(ww.wide, arrays))):
        assert ww.pairwise(fine).shape == (3, 3)
