"""Dates and times that are spread over columns, or spelt in loggers' own ways."""

import numpy as np
import pandas as pd
import pytest

import warpwise as ww

HALF_HOURS = pd.date_range("2024-03-13 09:00", periods=480, freq="30min")
STAMPS = HALF_HOURS.delete(slice(100, 196))  # Two whole days are lost, which the times of day do not show.
VALUES = np.random.default_rng(0).normal(size=len(STAMPS)).round(3)
EVES = STAMPS - pd.Timedelta(1, "s")
SPELLINGS = {
    "a date and a time": {"Date": STAMPS.strftime("%Y-%m-%d"), "Time": STAMPS.strftime("%H:%M")},
    "the time first": {"Zeit": STAMPS.strftime("%H:%M:%S"), "Datum": STAMPS.strftime("%d.%m.%Y")},
    "twelve hours": {"Date": STAMPS.strftime("%m/%d/%Y"), "Time": STAMPS.strftime("%I:%M %p")},
    "midnight as 24:00": {
        "Date": EVES.strftime("%Y-%m-%d"),
        "Time": STAMPS.strftime("%H:%M").str.replace("00:00", "24:00"),
    },
    "a column for each part": {
        part: getattr(STAMPS, part.lower()) for part in ["Year", "Month", "Day", "Hour", "Minute"]
    },
    "twelve digits": {"TIMESTAMP": STAMPS.strftime("%Y%m%d%H%M")},
}


@pytest.fixture
def read(tmp_path):
    def saved_and_read(columns, rows=slice(None), **options):
        pd.DataFrame(columns)[rows].to_csv(tmp_path / "a.csv", index=False)
        return ww.read(tmp_path / "a.csv", **options)

    return saved_and_read


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_is_one_clock_that_shows_the_gap(read, spelling, order):
    recording = read(SPELLINGS[spelling] | {"T": VALUES}, slice(None, None, order))
    assert recording.names == ["T"] and recording.clock.began == STAMPS[0].timestamp()
    assert recording.step == 1800 and [gap.samples for gap in recording.gaps] == [96]


def test_a_workbooks_dates_and_times_are_joined(tmp_path):
    pd.DataFrame({"Date": STAMPS.date, "Time": STAMPS.time, "T": VALUES}).to_excel(tmp_path / "a.xlsx", index=False)
    assert ww.read(tmp_path / "a.xlsx").length == len(HALF_HOURS)


def test_one_date_for_a_whole_file_is_that_of_its_start(read):
    recording = read({"Date": "2024-03-13", "Time": STAMPS[:90].strftime("%H:%M"), "T": VALUES[:90]})
    assert recording.clock.began == STAMPS[0].timestamp() and recording.duration == 89 * 1800


def test_a_stopwatch_is_not_joined_to_the_date(read):
    elapsed = (pd.Timestamp(0) + (STAMPS[:40] - STAMPS[0])).strftime("%H:%M:%S")
    recording = read({"Date": STAMPS[:40].strftime("%Y-%m-%d"), "Elapsed": elapsed, "T": VALUES[:40]})
    assert recording.duration == 39 * 1800 and not recording.clock.absolute


def test_sync_writes_the_joined_dates(read):
    recording = read(SPELLINGS["a date and a time"] | {"T": VALUES})
    assert list(ww.sync({"a": recording, "b": recording}).table()["date"]) == list(HALF_HOURS)


def test_years_and_months_are_an_even_clock_and_no_channels(read):
    months = np.r_[0:100, 130:300]
    recording = read({"year": 1970 + months // 12, "month": months % 12 + 1, "T": VALUES[: len(months)]})
    assert recording.names == ["T"] and np.allclose(recording.places, months)


@pytest.mark.parametrize(("name", "step"), [("Time (mm:ss)", 1), ("t [min:sec]", 1), ("Time (hh:mm)", 60)])
def test_the_heading_says_whether_minutes_come_first(read, name, step):
    assert read({name: [f"{k // 60:02}:{k % 60:02}" for k in range(200)], "HR": VALUES[:200]}).step == step


def test_a_step_back_is_explained(read):
    with pytest.raises(ww.WarpwiseError, match="stacked"):
        read({"time": np.tile(np.arange(50) / 10, 3), "force": VALUES[:150]})
    local = pd.date_range("2024-10-26", periods=150, freq="15min", tz="Europe/Berlin").tz_localize(None)
    with pytest.raises(ww.WarpwiseError, match="summer time"):
        read({"when": local, "T": VALUES[:150]})
