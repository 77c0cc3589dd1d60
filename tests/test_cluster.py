"""A real Dask cluster on loopback."""

import os
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import warpwise as ww
from warpwise.collection import task
from warpwise.core.cluster import Cluster

SERIES = ww.datasets.gait_cycles(150)


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def test_the_cluster_gives_the_same_results(client):
    assert np.array_equal(ww.pairwise(SERIES, executor=client), ww.pairwise(SERIES))
    assert np.array_equal(ww.search(SERIES[:9], SERIES, executor=client), ww.search(SERIES[:9], SERIES))
    assert np.array_equal(ww.separate(SERIES[:8], executor=client).shape, ww.separate(SERIES[:8]).shape)


def test_each_block_is_sent_once_however_many_rounds_use_it(client, monkeypatch):
    submit, sent = client.submit, []

    def spy(work, *arguments, **options):
        sent.extend(argument for argument in arguments if isinstance(argument, bytes | list))
        return submit(work, *arguments, **options)

    monkeypatch.setattr(client, "submit", spy)
    assert len(ww.separate(SERIES[:8], method="sts", executor=client).inertia) > 1
    assert 1 < sum(map(len, sent)) / sum(series.nbytes for series in SERIES[:8]) < 1.2


def test_the_commands_take_a_scheduler(client, command):
    Path("a.ts").write_text("@data\n" + "\n".join(",".join(map(str, series[:, 0])) for series in SERIES[:6]))
    for words in (["search", "a.ts", "a.ts"], ["separate", "a.ts"]):
        assert command(*words, "--scheduler", client.scheduler.address) == command(*words)


def test_a_worker_may_die_mid_run(client, tmp_path, monkeypatch):
    expected, died, work = ww.pairwise(SERIES), tmp_path / "died", task.distances

    def fatal_once(a, b, *options):
        if a.starts[-1] != b.starts[-1] and not died.exists():
            died.touch()
            os._exit(1)
        return work(a, b, *options)

    monkeypatch.setattr("warpwise.collection.pairwise.distances", fatal_once)
    assert np.array_equal(ww.pairwise(SERIES, executor=client), expected) and died.exists()


@pytest.fixture
def own_client():
    with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def test_a_worker_with_another_version_or_none_is_named(own_client):
    own_client.run(lambda: setattr(__import__("warpwise"), "__version__", "0.0.1"))
    with pytest.raises(ww.WarpwiseError, match=r"worker at .* has warpwise 0\.0\.1"):
        ww.pairwise(SERIES[:3], executor=own_client)
    own_client.run(lambda: __import__("sys").modules.update(warpwise=None))
    with pytest.raises(ww.WarpwiseError, match="has no warpwise"):
        ww.pairwise(SERIES[:3], executor=own_client)


def test_a_cluster_with_no_worker_left_is_given_up(own_client, monkeypatch, caplog):
    monkeypatch.setattr("warpwise.core.cluster.PATIENCE", 0)
    own_client.cluster.scale(0)
    own_client.retire_workers(list(own_client.nthreads()), close_workers=True)
    with pytest.raises(ww.WarpwiseError, match="no worker"):
        ww.pairwise(SERIES[:3], executor=own_client)
    assert "no worker" in caplog.text


def test_a_job_may_end_just_as_the_poll_does(client, monkeypatch):
    monkeypatch.setattr("warpwise.core.cluster.LOOK_EVERY", 0.004)
    cluster = Cluster(client)
    assert [cluster.result(cluster.submit(abs, -k)) for k in range(100)] == list(range(100))
