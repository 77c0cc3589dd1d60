"""Whatever is written reads back with the same names, units, clock and labels, and a failure leaves nothing."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.io.clock import steady
from warpwise.io.export import TABLES, table_writer
from warpwise.io.reader import Asked, recording_of
from warpwise.io.streams import starting_at
from warpwise.io.table import Column, Contents, Table

N = 60
NAMES = ["left foot", "Hüfte, links", "a;b", "=sum", "# of steps", 'the "knee"', "x|y", "EMG (left)"]
UNITS = ["", "N", "m/(s^2)", "°C", "µV", "%"]
TEXTS = ["Trial 1", "#N/A", "# rest", "=1+1", "'=kept", "-", "a,b;c", 'say "go"', "two\nlines", "é", "1 2", ""]
DATES = pd.date_range("2024-03-31 01:30", periods=N, freq="1min", tz="Europe/Paris")
CLOCKS = {
    "seconds": lambda: Column("time", 5 + np.arange(N) / 4, "s"),
    "milliseconds": lambda: Column("t", 20 * np.arange(N), "ms"),
    "Unix time": lambda: Column("timestamp", 1_700_000_000_000 + 40 * np.arange(N)),
    "dates": lambda: Column("when", pd.date_range("2024-03-05 09:30", periods=N, freq="2500us").to_numpy()),
    "zoned dates": lambda: Column("when", DATES.astype(str).to_numpy(object)),
    "times of day": lambda: Column(
        "clock", (DATES - pd.Timedelta("2h")).tz_convert(None).strftime("%X").to_numpy(object)
    ),
    "nanoseconds": lambda: Column("time", np.arange(N) * 5e-10, "s"),
    "a stated date": lambda: DATES[0].to_pydatetime(),
    "a stated time of day": lambda: DATES[0].time(),
}


def recording(rng, clock):
    channels = [
        Column(str(name), rng.normal(size=N).round(4), str(rng.choice(UNITS))) for name in rng.permutation(NAMES)[:3]
    ]
    texts = np.array(["walk"] * (N // 2) + list(rng.choice(TEXTS, N // 2)), object)
    columns = [*channels, Column("phase", rng.permutation(texts))]
    if isinstance(time := CLOCKS[clock](), Column):
        table = Table([[time, *columns][k] for k in rng.permutation(len(columns) + 1)])
    else:
        table = starting_at([Table(columns, steady(N, 50))], time)[0]
    return recording_of(Contents([table]), Path("given.csv"), Asked())


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("ending", TABLES)
def test_a_joined_table_reads_back(ending, clock, tmp_path):
    for seed in range(3):
        given = recording(np.random.default_rng([seed, len(clock), ord(ending[2])]), clock)
        table_writer(ww.dtw(given, given).table())(file := tmp_path / f"out{ending}")
        back = ww.read(file)
        assert back.units == given.units * 2 and back.values == pytest.approx(np.tile(given.values, 2))
        assert all(own.startswith(name) for own, name in zip(back.names, given.names * 2, strict=True))
        assert [own.tolist() for own in back.labels.values()] == [given.labels["phase"].tolist()] * 2
        assert back.step == pytest.approx(given.step) and back.times == pytest.approx(given.times)
        assert (back.clock.first_date, back.clock.time_of_day) == (given.clock.first_date, given.clock.time_of_day)


@pytest.mark.parametrize("ending", TABLES)
def test_the_tables_of_sync_read_back(ending, rng, tmp_path):
    given = recording(rng, "a stated date")
    found = ww.sync({"a": given, "b": given}, anchors={"b": [(0, 0), (1, 1)]})
    for copies, table in ((2, found.table()), (1, found.retimed(1))):
        table_writer(table)(file := tmp_path / f"out{ending}")
        back = ww.read(file)
        assert back.units == given.units * copies and len(back.labels) == copies
        assert back.clock.first_date == given.clock.first_date and back.step == pytest.approx(given.step)


def test_a_joined_table_keeps_to_xs_clock_though_ys_is_finer(rng, tmp_path):
    values, dates = rng.normal(size=100), pd.date_range("2024-03-05", periods=100, freq="100ms").floor("s")
    pd.DataFrame({"when": dates, "a": values}).to_csv(tmp_path / "x.csv", index=False)
    pd.DataFrame({"t [s]": 0.07 * np.arange(100), "a": values}).to_csv(tmp_path / "y.csv", index=False)
    table_writer(ww.dtw(ww.read(tmp_path / "x.csv"), ww.read(tmp_path / "y.csv")).table())(tmp_path / "out.csv")
    assert ww.read(tmp_path / "out.csv").clock.name == "when"


def test_parquet_keeps_numeric_codes_as_labels(rng, tmp_path):
    given = ww.Recording(rng.normal(size=N), labels={"stage": rng.integers(3, size=N)})
    table_writer(ww.dtw(given, given).table())(file := tmp_path / "out.parquet")
    assert list(ww.read(file).labels) == ["stage", "stage_y"]


def writing(tmp_path, before, writer):
    code = f"""
import os, resource, signal, sys, pathlib, numpy
from warpwise import WarpwiseError
from warpwise.core.writing import write_all
from warpwise.io.export import table_writer
{before}
try:
    write_all({{pathlib.Path("out.xlsx"): {writer}}})
except WarpwiseError as error:
    sys.exit(str(error))
"""
    return subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="it has neither the limit nor the signal")
def test_a_workbook_that_does_not_fit_and_a_terminated_write_leave_nothing(tmp_path):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
    full = writing(tmp_path, limit, "table_writer({'a': numpy.random.rand(9000)})")
    assert full.stderr == "Cannot write out.xlsx: File too large.\n"
    ended = writing(tmp_path, "", "lambda file: (file.write_text('half'), os.kill(os.getpid(), signal.SIGTERM))")
    assert ended.returncode == -signal.SIGTERM and not ended.stderr and not list(tmp_path.iterdir())
