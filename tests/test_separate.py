import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.core.arrays import resampled, sample_at
from warpwise.datasets import ellipse, gait_cycles, noisy_ellipses, smooth_curve, varying_clock


def test_the_papers_ellipses():
    noisy, clean = noisy_ellipses()
    found = ww.separate(noisy)
    truth = np.mean([resampled(series, len(found.shape)) for series in clean], axis=0)
    assert np.sqrt(np.square(found.shape - truth).sum(1).mean()) < 0.15
    assert found.converged and (np.diff(found.inertia) < 0).all()

    fast = found.project(ellipse(np.linspace(0, 4 * np.pi, 400)))
    assert np.abs(fast.timing - np.linspace(0, 399, len(found.shape))).mean() < 6
    assert fast.time_distance == pytest.approx(0.25, abs=0.03)
    assert fast.shape_distance < found.shape_distances.mean()


def test_fine_detail_survives_in_any_units(rng):
    curve, clocks = smooth_curve(rng, 30, 2), [varying_clock(rng, n) for n in rng.integers(250, 350, 8)]
    series = [curve(clock) + rng.normal(0, 0.1, (len(clock), 2)) for clock in clocks]
    found = ww.separate(series, workers=1)
    phases = np.array([sample_at(clock, timing) for clock, timing in zip(clocks, found.timings)])
    assert 300 * phases.std(0).mean() < 0.4
    assert np.abs(found.shape - curve(phases.mean(0))).mean() < 0.05
    assert np.array_equal(ww.separate(series, workers=3).shape, found.shape)
    assert ww.separate([1e-5 * s for s in series]).timings == pytest.approx(found.timings, abs=1e-5)


def test_standardised_results_come_back_in_the_users_units():
    strides = gait_cycles(8)
    tables = [pd.DataFrame(stride * [1, 1e6], columns=["knee", "hip"]) for stride in strides]
    plain, scaled = ww.separate(strides, standardise=True), ww.separate(tables, standardise=True)
    assert scaled.shape == pytest.approx(plain.shape * [1, 1e6])
    assert scaled.project(tables[2][["hip", "knee"]]).values == pytest.approx(
        plain.project(strides[2]).values * [1, 1e6]
    )


@pytest.mark.parametrize("copies", [1, 4])
def test_identical_series_are_their_own_shape(rng, copies):
    series = rng.normal(size=(40, 2))
    found = ww.separate([series] * copies)
    assert found.shape == pytest.approx(series) and found.timings[0] == pytest.approx(np.arange(40))
    assert found.shape_std == pytest.approx(0) and found.odd_in_shape == found.odd_in_timing == []
    assert ww.separate(np.ones((copies, 9))).shape == pytest.approx(1)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (np.ones((3, 2)), r"\[2\] has 3 sample"),
        (np.ones((99, 3)), r"\[2\] has 3 channels"),
        (np.full((30, 2), np.nan), r"\[2\] has NaN"),
    ],
)
def test_a_bad_series_is_named(bad, words):
    with pytest.raises(ww.WarpwiseError, match=words):
        ww.separate([*gait_cycles(2), bad])


@pytest.mark.parametrize(
    ("labels", "start", "bounds"),
    [
        ("1112233", None, [(0, 2), (3, 4), (5, 6)]),
        ("0011122", None, [(0, 1), (2, 4), (5, 6)]),
        ("aabaabab", None, [(3, 6)]),
        ("aabaabab", "B", [(2, 5), (5, 7)]),
        ("0100100010", None, [(1, 4), (4, 8)]),
        ("h  h  h ", None, [(0, 3), (3, 6)]),
        (" 11 222 ", None, [(1, 2), (4, 6)]),
    ],
)
def test_cutting_by_labels(labels, start, bounds):
    assert ww.cycles(np.arange(len(labels)), labels=list(labels), start=start).bounds == bounds


def test_cutting_at_the_same_one_of_two_like_peaks(rng):
    phase = np.arange(1200) / 60
    signal = sum(np.exp(-(((phase % 1 - at) / 0.06) ** 2)) * rng.normal(1, 0.1, 20).repeat(60) for at in (0.2, 0.55))
    found = ww.cycles(pd.DataFrame({"other": phase, "v": signal}), peaks="v")
    assert len(found) >= 18 and {len(cycle) for cycle in found} == {61}
    with pytest.raises(ww.WarpwiseError, match="does not repeat"):
        ww.cycles(rng.normal(size=3000), peaks=0)


def test_the_command_lists_odd_trials_and_writes_tables(command):
    Path("trials").mkdir()
    for k, stride in enumerate(gait_cycles()):
        table = pd.DataFrame(stride, columns=["knee", "hip"]).assign(time=np.arange(len(stride)) / 100)
        table[["hip", "time", "knee"] if k % 2 else list(table)][:: 2 if k == 7 else 1].to_csv(
            f"trials/{k}.csv", index=False
        )
    summary = json.loads(command("separate", "trials", "--out", "out", "--plot", "p.png", "--json").out)
    assert [Path(name).stem for name in summary["odd_in_shape"]] == ["4"]
    assert "11" in [Path(name).stem for name in summary["odd_in_timing"]] and len(summary["odd_in_timing"]) <= 2
    assert "50 Hz" in summary["notes"][0]
    shape, timings = pd.read_csv("out/shape.csv"), pd.read_csv("out/timings.csv")
    assert (
        list(shape) == ["sample", "seconds", "knee", "knee_std", "hip", "hip_std", "percent"]
        and 50 < shape.knee.max() < 62
    )
    assert timings.groupby("trial").pace.median().idxmin().endswith("11.csv")

    Path("trials/9.csv").write_text("ankle,hip\n1,2\n4,1\n2,7\n")
    assert "9.csv has the channels ankle" in command("separate", "trials").err


@pytest.mark.parametrize("cut", [["--cut-by", "stride"], ["--cut-peaks", "knee", "--labels", "stride"]])
def test_the_command_cuts_a_long_recording(command, cut):
    strides = gait_cycles(4) * 2
    number = np.repeat(range(1, 9), [len(stride) for stride in strides])
    pd.DataFrame(np.vstack(strides), columns=["knee", "hip"]).assign(stride=number).to_csv("walk.csv", index=False)
    summary = json.loads(command("separate", "walk.csv", *cut, "--json").out)
    assert summary["trials"] == (8 if "--cut-by" in cut else 7) and summary["first_file"]["channels"] == ["knee", "hip"]
    assert "2 cycles" in command("separate", "walk.csv", "--cut-at", "0,110,220").out


def test_real_strides(data):
    strides = ww.cycles(ww.read(data / "daphnet/S06R02E0.csv", columns=[1, 2, 3]).values, peaks=1)
    assert np.mean([abs(len(stride) - 67) < 8 for stride in strides]) > 0.85
