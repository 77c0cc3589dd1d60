import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.core.writing import write_all

DTW = ("align", "a.csv", "b.csv", "--method", "dtw")


@pytest.fixture
def files(command):
    Path("a.csv").write_text("time,knee\n0,0\n1,0\n2,0\n3,5\n4,9\n")
    Path("b.csv").write_text("time,knee,phase,code\n10,0,=1+1,1\n20,5,b,7\n30,5,b,7\n40,9,@c,2\n")


def test_out_has_both_recordings_on_the_first_clock(command, files):
    ran = command(*DTW, "--labels", "code", "--out", "out.csv")
    assert ran.code == 0 and "clock: time" in ran.out and "labels: phase, code" in ran.out
    assert pd.read_csv("out.csv").to_dict("list") == {
        "time": [0, 1, 2, 3, 4],
        "knee": [0, 0, 0, 5, 9],
        "time_y": [10, 10, 10, 25, 40],
        "knee_y": [0, 0, 0, 5, 9],
        "phase": ["'=1+1"] * 3 + ["b", "'@c"],
        "code": [1, 1, 1, 7, 2],
    }


def test_text_stays_text_in_workbooks_pictures_and_the_terminal(command, files):
    Path("a.csv").write_text("=cmd $\\bad{$ [red]\n0\n5\n4\n9\n")
    ran = command(*DTW, "--labels", "code", "--out", "out.xlsx", "--plot", "p.png")
    assert ran.code == 0 and "[red]" in ran.out
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook("out.xlsx").active for cell in row)


@pytest.mark.parametrize("method", ["align", "dtw", "ctw", "dmtw", "lsdtw"])
def test_the_command_agrees_with_the_library(command, method):
    pair = ww.datasets.non_gaussian(0.5, length=80)
    pd.DataFrame(pair.x, columns=["u", "v"]).to_csv("a.csv")
    pd.DataFrame(pair.y[:, ::-1], columns=["V [mm]", "U [mm]"]).to_csv("b.csv")
    ran = command("align", "a.csv", "b.csv", "--method", method, "--path", "path.csv", "--json")
    assert json.loads(ran.out)["y"]["channels"] == ["U [mm]", "V [mm]"]
    assert np.array_equal(pd.read_csv("path.csv").iloc[:, :2], getattr(ww, method)(pair.x, pair.y).path)


def test_indices_count_the_files_own_rows_on_an_uneven_clock(command):
    kept = np.delete(np.arange(100), [30, 31, 32, 70])
    pd.DataFrame({"time": kept, "v": np.sin(kept / 70)}).to_csv("a.csv", index=False)
    pd.DataFrame({"time": np.arange(100), "w": np.sin(np.arange(100) / 70)}).to_csv("b.csv", index=False)
    assert "uneven clock" in command(*DTW, "--out", "out.csv", "--path", "path.csv").out
    assert pd.read_csv("out.csv").time_y.to_numpy() == pytest.approx(kept)
    assert pd.read_csv("path.csv").iloc[-1].tolist()[:2] == [95, 99]


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (["--out", "a.csv"], "is an input"),
        (["--out", "link.csv"], "is an input"),
        (["--out", "o.csv", "--path", "o.csv"], "two outputs"),
        (["--out", "o.csv", "--plot", "p.doc"], "must end in"),
        (["--out", "o.csv", "--labels", "nope"], "no column 'nope'"),
        (["--out", "o.csv"], "1 channels and y has 2"),
    ],
)
def test_a_failed_run_changes_nothing(command, files, extra, words):
    Path("o.csv").write_text("earlier")
    Path("link.csv").hardlink_to("b.csv")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    ran = command(*DTW, *extra)
    assert ran.code == 2 and words in ran.err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_no_output_appears_unless_all_can(tmp_path):
    def full(file):
        raise OSError(28, "No space left on device")

    with pytest.raises(ww.WarpwiseError, match="No space"):
        write_all({tmp_path / "a": lambda file: file.write_text("new"), tmp_path / "b": full})
    assert not list(tmp_path.iterdir())


def test_the_demo_leaves_its_files_and_keeps_earlier_ones(command):
    Path("warpwise-demo").mkdir()
    Path("warpwise-demo/camera.csv").write_text("mine")
    assert command("demo").code == 0
    assert Path("warpwise-demo/camera.csv").read_text() == "mine"
    assert {"aligned.csv", "aligned.png", "separated.png", "verified.png"} <= {
        file.name for file in Path("warpwise-demo-2").iterdir()
    }


def test_rigid_mode_reports_seconds(command):
    x = ww.datasets.non_gaussian(0.2, length=600).x
    y = sample_at(x, 100 + 0.505 * np.arange(700))
    pd.DataFrame({"time [s]": 10 + np.arange(600) / 50, "a": x[:, 0], "b": x[:, 1]}).to_csv("a.csv", index=False)
    pd.DataFrame({"ms": 10 * np.arange(700), "c": y.sum(1)}).to_csv("b.csv", index=False)
    found = json.loads(command("align", "a.csv", "b.csv", "--rigid", "--json", "--out", "o.csv", "--plot", "p.png").out)
    assert (found["y_starts_after_seconds"], found["offset_seconds"]) == pytest.approx((2, 12), abs=0.01)
    assert found["drift"] == pytest.approx(0.01, abs=0.002)
    assert pd.read_csv("o.csv").c.notna()[[50, 300, 550]].tolist() == [False, True, False]
    assert "ppm" in command("align", "a.csv", "b.csv", "--rigid", "--anchor-time", "12,0").out


def test_the_command_says_when_it_cannot_know(command, rng):
    for name in ("a.csv", "b.csv"):
        pd.DataFrame({"v": rng.normal(size=100)}).to_csv(name, index=False)
    ran = command("align", "a.csv", "b.csv", "--anchor", "30,60", "--path", "path.csv")
    assert ran.code == 3 and "NOT RELIABLE" in ran.out
    path = pd.read_csv("path.csv").set_index(["x_index", "y_index"])
    assert path.y_index_std[30, 60] < 0.1 < path.y_index_std.median()
    assert "needs align" in command(*DTW, "--rigid").err
    assert "outside a.csv" in command("align", "a.csv", "b.csv", "--anchor", "300,60").err
