"""The default way to separate, and the forms in which its results come."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import cholesky_banded

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import gait_cycles, smooth_curve, varying_clock
from warpwise.kernels.timing import ORDERS, fit_along, inverse_band
from warpwise.separation.newton import Along, step_of


def disagreement(clocks, found):
    """In percent of the length."""
    phases = np.array([sample_at(clock, timing) for clock, timing in zip(clocks, found.timings)])
    return 100 * np.abs(phases - phases.mean(0)).mean()


def trials(rng, bends=12, length=150, size=0.5, level=0.2, count=12):
    curve, clocks = smooth_curve(rng, bends, 1), [varying_clock(rng, length, 0.2) for _ in range(count)]
    gains = [np.exp(size * rng.normal()) * (1 + 0.15 * smooth_curve(rng, 3, 1)(c)) for c in clocks]
    series = [gain * curve(c) + level * smooth_curve(rng, 4, 1)(c) for gain, c in zip(gains, clocks)]
    return [own + rng.normal(0, 0.02, own.shape) for own in series], clocks


def test_the_inverses_band_is_the_dense_inverses(rng):
    lower = np.tril(np.triu(rng.normal(size=(9, 9)), -2)) + 3 * np.eye(9)
    matrix = lower @ lower.T
    found = inverse_band(cholesky_banded([np.pad(np.diag(matrix, -k), (0, k)) for k in range(3)], lower=True))
    for k in range(3):
        assert found[k, : 9 - k] == pytest.approx(np.diag(np.linalg.inv(matrix), -k))


def test_a_step_is_the_dense_gauss_newton_step(rng):
    """On a straight shape, whose slope is exact. The oracle takes its derivatives numerically."""
    shape, count, starts = np.outer(np.arange(20.0), [0.1, -0.3]), 6, np.array([0, 17, 40])
    values, weights = rng.normal(size=(40, 2)), rng.uniform(0.5, 2, (40, 2))
    knots = np.linspace(0, 19, count) + np.pad(rng.normal(0, 0.5, (2, count - 2)), ((0, 0), (1, 1)))
    sizes, turns = rng.normal(0, 0.1, (2, 2, 2 * ORDERS)), rng.uniform(1, 3, (2, count - 2))
    precisions = rng.uniform(1, 9, (2, 2 * ORDERS))
    along = Along(*fit_along(values, starts, knots, sizes, shape))
    step = step_of(starts, along, weights, shape, knots, sizes, turns, precisions)

    for k, rows in enumerate((slice(0, 17), slice(17, 40))):

        def misfits(unknowns, k=k, rows=rows):
            own, size = np.r_[0, unknowns[: count - 2], 19], unknowns[count - 2 :].reshape(2, 2, ORDERS)
            t = np.linspace(0, 1, len(values[rows]))
            gain, level = np.einsum("tq,ckq->ktc", np.polynomial.legendre.legvander(2 * t - 1, ORDERS - 1), size)
            left = values[rows] - level - (1 + gain) * sample_at(shape, np.interp(t, np.linspace(0, 1, count), own))
            priors = np.sqrt(turns[k]) * np.diff(own, 2), np.sqrt(precisions).ravel() * size.ravel()
            return np.concatenate([(np.sqrt(weights[rows]) * left).ravel(), *priors])

        now = np.r_[knots[k, 1:-1], sizes[k].ravel()]
        slopes = np.array([misfits(now + 1e-5 * e) - misfits(now - 1e-5 * e) for e in np.eye(len(now))]).T / 2e-5
        covariance = np.linalg.inv(slopes.T @ slopes)
        move = -covariance @ slopes.T @ misfits(now)
        assert np.r_[step.knots[k, 1:-1], step.sizes[k].ravel()] == pytest.approx(move, abs=1e-6)
        assert np.r_[step.knot_variances[k, 1:-1], step.size_variances[k].ravel()] == pytest.approx(
            covariance.diagonal()
        )
        bend = np.diff(np.eye(count), 2, axis=0)[:, 1:-1]
        assert step.turn_variances[k] == pytest.approx(
            (bend @ covariance[: count - 2, : count - 2] @ bend.T).diagonal()
        )


@pytest.mark.parametrize("seed", range(3))
def test_size_does_not_pass_for_timing(seed):
    series, clocks = trials(np.random.default_rng(seed))
    assert disagreement(clocks, ww.separate(series)) < 0.25 < disagreement(clocks, ww.separate(series, method="sts"))


def test_smaller_copies_have_the_same_timing_and_keep_their_size():
    strides = gait_cycles(6)
    found = ww.separate([*strides, *(0.75 * stride for stride in strides)])
    assert found.timings[6:] == pytest.approx(found.timings[:6], abs=1e-4)
    assert found.aligned[6:] == pytest.approx(0.75 * found.aligned[:6], abs=1e-3)
    assert found.project(3 * strides[0] + 40).timing == pytest.approx(found.timings[0], abs=1)


def test_a_wandering_baseline_does_not_mislead_the_start(rng):
    series, clocks = trials(rng, bends=100, length=700, size=0, level=1.5, count=5)
    assert disagreement(clocks, ww.separate(series)) < 0.03


def test_the_stated_spread_covers_the_truth(rng):
    series, clocks = trials(rng, count=20)
    found = ww.separate(series)
    phases = np.array([sample_at(clock, timing) for clock, timing in zip(clocks, found.timings)]).mean(0)
    truth = np.array([np.interp(phases, clock, np.arange(len(clock))) for clock in clocks])
    assert np.mean(np.abs(found.timings - truth) <= 2 * found.timings_std + 1e-9) > 0.85


def test_a_band_and_a_small_nu_hold_the_timings_back(rng):
    series, _ = trials(rng)
    assert np.abs(ww.separate(series, band=2).timings - np.arange(150)).max() < 3
    assert np.abs(ww.separate(series, nu=0).timings - np.arange(150)).max() < 1


@pytest.mark.parametrize("method", ["size", "sts"])
def test_results_at_a_chosen_length_and_on_a_references_clock(method):
    strides = {f"s{k}": stride for k, stride in enumerate(gait_cycles(6))}
    cycle = ww.separate(strides, method=method, length=101)
    assert (
        cycle.aligned.shape == (6, 101, 2)
        and cycle.percent[30] == 30
        and cycle.project(strides["s1"]).values.shape == (101, 2)
    )
    for reference in ("s2", 2, strides["s2"]):
        found = ww.separate(strides, method=method, reference=reference)
        assert found.timings[2][2:-2] == pytest.approx(np.arange(len(strides["s2"]))[2:-2], abs=0.5)
        assert np.median(found.paces[2]) == pytest.approx(1, abs=0.01)
    with pytest.raises(ww.WarpwiseError, match="none of the 6"):
        ww.separate(strides, reference="s9")


def peaks(rng):
    t = varying_clock(rng, int(rng.integers(500, 600)))
    return sum(height * np.exp(-(((t - at) / 0.012) ** 2)) for at, height in ((0.2, 1), (0.45, 3), (0.6, 2), (0.85, 1)))


def areas(run):
    return np.array([part.sum() for part in np.split(run, np.flatnonzero(np.diff((run > 1e-4) * 1) == 1))[1:]])


def test_peaks_keep_their_areas_only_when_asked(rng):
    runs = [peaks(rng) for _ in range(5)]
    for run, kept, plain in zip(runs, *(ww.separate(runs, keep_area=own).aligned for own in (True, False))):
        assert areas(kept[:, 0]) == pytest.approx(areas(run), rel=1e-3)
        assert areas(plain[:, 0]) != pytest.approx(areas(run), rel=0.02)
    assert areas(ww.dtw(runs[0], runs[1]).to_x(runs[1], keep_area=True)) == pytest.approx(areas(runs[1]), rel=1e-3)
    assert areas(ww.dtw(runs[0], runs[1]).to_y(runs[0], keep_area=True)) == pytest.approx(areas(runs[0]), rel=1e-3)


def test_the_command_keeps_areas_over_time(rng, command):
    for name, step in (("a", 0.1), ("b", 0.25)):
        run = peaks(rng)
        pd.DataFrame({"time": step * np.arange(len(run)), name: run}).to_csv(f"{name}.csv", index=False)
    command("align", "a.csv", "b.csv", "--method", "dtw", "--keep-area", "--out", "o.csv")
    assert 0.1 * pd.read_csv("o.csv")["b"].sum() == pytest.approx(0.25 * run.sum())


def test_the_modes_are_the_ways_in_which_the_trials_were_made(rng):
    t, curve = np.linspace(0, 1, 120), smooth_curve(rng, 10, 2)
    heights, delays = rng.normal(1, 0.2, 15), rng.normal(0, 0.03, 15)
    found = ww.separate([height * curve(t - delay * np.sin(np.pi * t)) for height, delay in zip(heights, delays)])
    modes = found.modes(2)
    for variation, cause in ((modes.shape, heights), (modes.timing, delays)):
        assert variation.shares[0] > 0.98 and abs(np.corrcoef(variation.scores[:, 0], cause)[0, 1]) > 0.99
    rebuilt = modes.shape.mean + np.tensordot(modes.shape.scores, modes.shape.components, 1)
    assert rebuilt == pytest.approx(found.aligned, abs=0.02) and len(modes.plot().axes) == 6
    assert not ww.separate([curve(t)] * 4).modes().timing.shares.size
    with pytest.raises(ww.WarpwiseError, match="It takes 3 trials"):
        ww.separate([curve(t)] * 2).modes()


def test_the_commands_options(command):
    Path("trials").mkdir()
    for k, stride in enumerate(gait_cycles(6)):
        pd.DataFrame(stride, columns=["knee", "hip"]).to_csv(f"trials/{k}.csv" if k else "norm.csv", index=False)
    ran = command(
        "separate", "trials", "--length", 101, "--method", "STS", "--out", "a", "--plot-modes", "m.png", "--json"
    )
    assert json.loads(ran.out)["method"] == "sts" and pd.read_csv("a/shape.csv")["percent"].tolist() == list(range(101))
    assert {"shape_mode1", "timing_mode3"} <= set(pd.read_csv("a/trials.csv")) and Path("m.png").exists()
    for reference in ("norm.csv", "trials/3.csv"):
        command("separate", "trials", "--reference", reference, "--out", "b")
        assert len(pd.read_csv("b/shape.csv")) == len(pd.read_csv(reference))
