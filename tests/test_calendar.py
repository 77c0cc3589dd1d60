"""Dates and times that are spread over columns, or spelt in loggers' own ways."""

from datetime import timedelta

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
    "hours as h": {"when": STAMPS.strftime("%m/%d/%y %Hh%Mmin%Ss")},
    "p. m.": {"when": STAMPS.strftime("%d/%m/%Y %I:%M:%S %p").str.replace("AM", "a. m.").str.replace("PM", "p. m.")},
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
        read({"when": local - pd.Timedelta(days=2), "T": VALUES[:150]})


def column(read, name, cells):
    return read({name: cells, "T": VALUES[: len(cells)]})


def written(recording):
    return ww.dtw(recording, recording).table()[f"{recording.clock.name}_y"]


@pytest.mark.parametrize("day", ["2024-03-30 12:00", "2024-10-26 12:00"], ids=["spring", "autumn"])
@pytest.mark.parametrize("minutes", [10, 60])
@pytest.mark.parametrize("zone", ["", "%z", " %Z"])
def test_summer_time_moves_no_step_and_is_written_back(read, day, minutes, zone):
    local = pd.date_range(day, periods=150, freq=f"{minutes}min", tz="Europe/Paris")
    recording = column(read, "when", local.strftime(f"%Y-%m-%d %H:%M:%S{zone}"))
    assert recording.step == 60 * minutes and recording.length == 150
    assert list(map(str, written(recording))) == list(map(str, local if zone else local.tz_localize(None)))


@pytest.mark.parametrize(
    ("day", "lost"), [("2024-03-30", [26, 60]), ("2024-03-16", [26])], ids=["twice", "another night"]
)
def test_a_lost_hour_stays_lost(read, day, lost):
    hours = pd.date_range(day, periods=150, freq="h").delete(lost)
    assert column(read, "when", hours).length == 150


def test_a_zone_whose_name_is_ambiguous_is_noted(read):
    recording = column(read, "when", HALF_HOURS[:50].strftime("%Y-%m-%d %H:%M IST"))
    assert recording.clock.first_date == HALF_HOURS[0] and "zone IST" in recording.notes[0]


def test_a_clock_with_no_zone_keeps_the_others(read):
    texts = HALF_HOURS[:50].strftime("%Y-%m-%d %H:%M")
    local, zoned, headed, utc = (
        column(read, name, texts + zone).clock
        for name, zone in (("when", ""), ("when", "-05:00"), ("Date Time, GMT-05:00", ""), ("when", "Z"))
    )
    assert [zoned.reads_ahead_of(other) for other in (local, headed, utc)] == [0, 0, 5 * 3600]


@pytest.mark.parametrize("late", [700, 1300], ids=["two minutes past", "twelve minutes past"])
def test_a_device_that_starts_after_midnight_is_on_the_same_night(read, late):
    hours, noise = pd.date_range("2024-03-05 23:50", periods=3000, freq="s"), np.random.default_rng(1).normal(size=3000)
    a, b = (read({"time": hours[k:].strftime("%H:%M:%S"), "T": noise[k:]}) for k in (0, late))
    assert ww.sync([a, b], max_offset=30).times[1][0] == pytest.approx(late, abs=0.1)
    assert ww.align(a, b).offset_seconds == pytest.approx(0, abs=0.1) and written(a).iloc[-1].startswith("00:39:59")


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d"])
def test_two_digit_years_may_come_first_or_last(read, spelling):
    stamps = pd.date_range("2023-05-29 09:00", periods=200, freq="30min")
    recording = column(read, "when", stamps.strftime(f"{spelling} %H:%M"))
    assert recording.step == 1800 and recording.clock.first_date == stamps[0] and not recording.notes


def test_a_date_that_could_be_read_another_way_is_noted(read):
    recording = column(read, "when", [f"17/05/23 10:{minute:02}" for minute in range(50)])
    assert recording.clock.first_date.year == 2023 and "could be year first" in recording.notes[0]


@pytest.mark.parametrize("epoch", [25569, 719529], ids=["a spreadsheet's", "MATLAB's"])
def test_days_as_numbers_are_dates_or_a_doubt(read, epoch):
    days = epoch + HALF_HOURS[0].timestamp() / 86400 + np.arange(99) / 1440
    dated, bare = column(read, "Date", days), column(read, "Time", days)
    assert dated.step == pytest.approx(60) and dated.clock.began == pytest.approx(HALF_HOURS[0].timestamp(), abs=1e-3)
    assert bare.step is None and "could count days" in bare.notes[0]
    assert column(read, "Time", days[0] + np.arange(99) / 100).step == pytest.approx(0.01)


def test_cells_may_hold_their_unit_of_time(read):
    assert column(read, "time", [f"{t} ms" if t < 1000 else f"{t / 1000} s" for t in range(0, 2000, 20)]).step == 0.02


def test_durations_may_pass_a_day(read):
    assert column(read, "Time", [str(timedelta(hours=23, minutes=k)) for k in range(99)]).step == 60


def test_bare_numbers_take_their_unit_and_start_from_a_clock_beside_them(read):
    seconds = pd.date_range("2024-03-05 09:30", periods=300, freq="20ms").floor("s")
    recording = read({"Timestamp": 3 + 20 * np.arange(300), "when": seconds[:300], "T": VALUES[:300]}, slice(251))
    assert recording.step == pytest.approx(0.02) and recording.clock.first_date == seconds[0]


def test_beats_are_in_seconds_and_a_jittering_logger_in_no_known_unit(read):
    beats, ticks = np.cumsum(0.9 + 0.1 * np.sin(np.arange(200) / 9)), np.arange(200) + 0.02 * VALUES[:200]
    assert column(read, "time", beats).step == pytest.approx(0.9, abs=0.03) and column(read, "time", ticks).step is None


@pytest.mark.parametrize("name", ["0", "gaze_timestamp"])
def test_stamps_out_of_order_are_no_channel(read, name):
    stamps = (1.7e9 if name == "0" else 50) + 0.03 * np.arange(200) + 0.135 * (np.arange(200) % 4 == 0)
    with pytest.raises(ww.WarpwiseError, match="earlier than the time before"):
        read({name: stamps, "1" if name == "0" else "x": VALUES[:200]})
