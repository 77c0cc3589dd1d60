"""A result that is not reliable carries nothing unless the user insists, and the commands say so by their status."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sessions import smooth_noise

import warpwise as ww


@pytest.fixture(scope="module")
def noise():
    return ww.align(*np.random.default_rng(0).normal(size=(2, 200, 1)))


@pytest.mark.parametrize("carry", ["to_x", "to_y", "table"])
def test_nothing_is_carried_unless_the_user_insists(noise, carry):
    values = () if carry == "table" else (np.arange(200.0),)
    with pytest.raises(ww.WarpwiseError, match=r"not reliable.*insist=True"):
        getattr(noise, carry)(*values)
    assert len(getattr(noise, carry)(*values, insist=True)) == 200


def test_no_sound_is_saved(noise, tmp_path):
    with pytest.raises(ww.WarpwiseError, match="not reliable"):
        noise.save_sound(tmp_path / "a.wav")
    assert not list(tmp_path.iterdir())


def test_its_indices_stay(noise):
    assert np.isfinite(noise.x_index).all() and len(noise.path_table()) == len(noise.path)


@pytest.fixture
def files(command, rng):
    shared = smooth_noise(rng, 900, 4)[:, 0]
    for name, values in {"a": shared[:800], "b": shared[100:], "noise": rng.normal(size=200)}.items():
        pd.DataFrame({"time [s]": np.arange(len(values)) / 50, "v": values}).to_csv(f"{name}.csv", index=False)


def test_align_keeps_its_path_and_picture_and_withholds_its_table(command, files):
    Path("out.csv").write_text("earlier")
    line = "align", "a.csv", "noise.csv", "--out", "out.csv"
    ran = command(*line, "--path", "path.csv", "--plot", "p.png")
    assert ran.code == 3 and "--insist" in ran.out and "from an earlier run" in ran.out
    assert Path("out.csv").read_text() == "earlier" and Path("path.csv").exists() and Path("p.png").exists()
    assert command(*line, "--insist").code == 3 and len(pd.read_csv("out.csv")) == 800


def test_a_method_that_gives_no_verdict_carries_and_exits_0(command, files):
    assert command("align", "a.csv", "noise.csv", "--method", "dtw", "--out", "out.csv").code == 0
    assert len(pd.read_csv("out.csv")) == 800


def test_sync_exits_3_if_any_device_is_not_placed(command, files):
    assert command("sync", "a.csv", "b.csv").code == 0
    assert command("sync", "a.csv", "b.csv", "noise.csv", "--out", "out.csv", "--json").code == 3
    assert list(pd.read_csv("out.csv")) == ["time [s]", "a v", "b v"]
