"""A saved map, applied to other files from its device."""

import clips
import numpy as np
import pandas as pd
import pytest

import warpwise as ww

WAVE, OWN = clips.wandering(0, pace=0.1), np.arange(1500) / 100


def saved(folder, time, first_time=OWN):
    """The map of a device that starts 2 s after the first."""
    found = ww.sync({"first": ww.Recording(WAVE(OWN), time=first_time), "own": ww.Recording(WAVE(OWN + 2), time=time)})
    return found.save_maps(folder)[1]


def dates(start):
    return pd.Timestamp(start) + pd.to_timedelta(OWN, "s")


def retimed(folder, time_map, text):
    (folder / "notes.csv").write_text(text)
    return ww.retime(time_map, folder / "notes.csv")


@pytest.mark.parametrize(
    "text",
    [
        "time,note\n509,b\n503.5,a\n",
        "time [ms];note\n509000;b\n503500;a\n",
        "note\tonset\tduration\nb\t509\t1\na\t503.5\t2\n",
        "start,end,note\n509,510,b\n503.5,505.5,a\n",
    ],
)
def test_rows_keep_their_order_and_ends_move_too(tmp_path, text):
    table = retimed(tmp_path, saved(tmp_path, 500 + OWN), text)
    assert table.iloc[:, 0].tolist() == pytest.approx([11, 5.5], abs=1e-3) and table["note"].tolist() == ["b", "a"]
    assert "time" in text[:4] or table["end [s]"].tolist() == pytest.approx([12, 7.5], abs=1e-3)


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-05T14:00:03.5+01:00", "2024-03-05T13:00:09Z"),
        ("14:00:03.5", "14:00:09"),
        ("00:00:03.5", "00:00:09"),
        (3.5, 9),
    ],
)
def test_dates_are_put_on_the_maps_clock_whichever_row_is_first(tmp_path, cells):
    time_map = saved(tmp_path, dates("2024-03-05 14:00+01:00"), dates("2024-03-05 09:00"))
    table = retimed(tmp_path, time_map, "time,note\n{},a\n{},b\n".format(*cells))
    assert table["time [s]"].tolist() == pytest.approx([5.5, 11], abs=1e-3)
    assert pd.Timestamp(table["date"][1]).round("10ms") == pd.Timestamp("2024-03-05 09:00:11")


def test_a_second_export_and_the_map_of_align(tmp_path, command):
    for name, start, late, rows in (
        ("x", 0, 0, slice(None)),
        ("y", 500, 2, slice(None)),
        ("more", 500, 2, slice(300, 900)),
    ):
        table = pd.DataFrame(WAVE(OWN + late), pd.Index(start + OWN, name="time [s]"), ["a", "=b"])
        table.iloc[rows].to_csv(f"{name}.csv")
    assert command("align", "x.csv", "y.csv", "--map", "y.json").code == 0
    assert "Retimed 600 rows" in command("retime", "y.json", "more.csv", "--out", "moved.csv").out
    moved = pd.read_csv("moved.csv")
    assert list(moved) == ["time [s]", "own time [s]", "a", "'=b"] and np.allclose(
        moved.iloc[:, 0], 2 + OWN[300:900], atol=1e-3
    )
    assert "is an input" in command("retime", "y.json", "more.csv", "--out", "more.csv").err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time,note\n3,a\n9,b\n", "one device and one session"),
        ("time,note\n2024-03-05 14:00:03,a\n2024-03-05 14:00:09,b\n", "gives dates, and the map's clock does not"),
        ("knee,hip\n1,5\n4,3\n2,4\n", "has no times"),
    ],
)
def test_times_that_cannot_be_the_devices_are_refused(tmp_path, text, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        retimed(tmp_path, saved(tmp_path, 500 + OWN), text)


def test_a_clock_that_was_reset_leaves_a_time_in_doubt(tmp_path, command):
    for name, times, late in ("x", OWN, 0), ("y", OWN % 8, 2):
        pd.DataFrame(WAVE(OWN + late), pd.Index(times, name="time [s]"), ["a", "b"]).to_csv(f"{name}.csv")
    assert command("sync", "x.csv", "y.csv", "--maps", "maps").code == 0
    assert np.allclose(ww.retime("maps/y.json", "y.csv")["time [s]"], OWN + 2, atol=2e-3)
    with pytest.raises(ww.WarpwiseError, match="was reset"):
        retimed(tmp_path, "maps/y.json", "time,note\n3,a\n")


def test_a_map_keeps_its_clocks_when_it_is_turned_round(tmp_path):
    back = ww.TimeMap.load(saved(tmp_path, 500 + OWN, dates("2024-03-05 09:00"))).inverse()
    assert retimed(tmp_path, back, "time,note\n2024-03-05 09:00:05,a\n")["time [s]"][0] == pytest.approx(503, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("frame,score\n90,1\n35,2\n", ["--rate", 10]),
        ("start_frame,end_frame,label\n90,100,a\n35,55,b\n", ["--rate", 10]),
        ("start_ms,end_ms,label\n9000,10000,a\n3500,5500,b\n", []),
        ("Selection\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\n1\t9\t10\t100\n2\t3.5\t5.5\t150\n", []),
        ("Tier\tBegin Time - ss.msec\tEnd Time - ss.msec\ng\t9\t10\ng\t3.5\t5.5\n", []),
        ("tmin,text,tmax\n9,a,10\n3.5,b,5.5\n", []),
    ],
)
def test_annotations_as_programs_export_them(tmp_path, command, text, options):
    ww.TimeMap([0, 20], [2, 22]).save("map.json")
    (tmp_path / "notes.txt").write_text(text)
    assert command("retime", "map.json", "notes.txt", "--out", "moved.csv", *options).code == 0
    moved = pd.read_csv("moved.csv")
    assert moved["time [s]"].tolist() == [11, 5.5] and ("score" in text or moved["end [s]"].tolist() == [12, 7.5])


def test_players_labels_frames_and_time_codes(tmp_path):
    time_map = saved(tmp_path, OWN)
    assert retimed(tmp_path, time_map, "time,note\n00:03,a\n00:09,b\n").iloc[:, 0].round(2).tolist() == [5, 11]
    assert retimed(tmp_path, time_map, "1.5\t2.5\tclap\n9\t9\tdoor\n")["end [s]"].round(2).tolist() == [4.5, 11]
    for text, words in ("frame,note\n5,a\n12,b\n", "Give their `rate`"), ("time,note\n00:00:05:09,a\n", "time code"):
        with pytest.raises(ww.WarpwiseError, match=words):
            retimed(tmp_path, time_map, text)


def test_times_of_day_after_midnight_are_no_stopwatch(tmp_path):
    table = retimed(tmp_path, saved(tmp_path, dates("2024-03-05 23:59:55")), "time,note\n00:00:04,a\n00:00:06,b\n")
    assert table.iloc[:, 0].round(2).tolist() == [11, 13]
