import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import warpwise as ww
from warpwise.comparison.permutations import Design, corrected_p
from warpwise.datasets import smooth_curve, two_clinics, varying_clock


def group(rng, curve, count=10, size=1.0, delay=0.0, length=60):
    clocks = [varying_clock(rng, length + int(rng.integers(4)), 0.1) for _ in range(count)]
    gains = size * rng.normal(1, 0.1, count)
    return [g * curve(c - delay * np.sin(np.pi * c)) + rng.normal(0, 0.02, (len(c), 1)) for g, c in zip(gains, clocks)]


@pytest.fixture
def curve(rng):
    return smooth_curve(rng, 9, 1)


def p_of(curves, design, most=5000):
    return corrected_p(curves, design, design.relabellings(most, 0), 1.0)


@pytest.mark.parametrize("paired", [False, True])
def test_the_p_is_scipys_exact_one_for_the_largest_t(paired, rng):
    a, b = rng.normal(size=(7 if paired else 5, 4)), rng.normal(0.8, 1.5, (7, 4))

    def largest_t(a, b):
        found = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
        return ((found.df - 0.5) * np.log1p(found.statistic**2 / found.df)).max()

    rows = np.arange(len(a)), len(a) + np.arange(len(b))
    both, kind = np.r_[a, b], "samples" if paired else "independent"
    exact = stats.permutation_test(
        rows, lambda i, j: largest_t(both[i], both[j]), permutation_type=kind, alternative="greater", vectorized=False
    )
    curves = np.stack([a, b], axis=1).reshape(-1, 4) if paired else both
    design = Design(np.tile([0, 1], 7) if paired else np.repeat([0, 1], [5, 7]), paired)
    assert p_of(curves, design).min() == pytest.approx(exact.pvalue, abs=0.003)


@pytest.mark.parametrize(
    "design", [Design(np.repeat([0, 1, 2], [6, 9, 12]), False), Design(np.tile([0, 1, 2], 9), True)]
)
def test_chance_passes_one_time_in_twenty_along_a_whole_curve(design, rng):
    def curves():
        own = rng.normal(size=(27, 30)).cumsum(1)
        return np.where(rng.random(own.shape) < 0.02, np.nan, own)

    assert 0.025 < np.mean([p_of(curves(), design, 199).min() < 0.05 for _ in range(600)]) < 0.07


@pytest.mark.parametrize(
    ("change", "differ"),
    [
        ({}, (False, False)),
        ({"size": 0.6}, (True, False)),
        ({"delay": 0.06}, (False, True)),
        ({"length": 75}, (False, True)),
    ],
)
def test_each_kind_of_difference_is_found_as_itself(change, differ, curve, rng):
    found = [ww.compare({"a": group(rng, curve), "b": group(rng, curve, **change)}) for _ in range(3)]
    assert tuple(np.median([(own.shape_p, own.timing_p) for own in found], axis=0) < 0.05) == differ
    assert ("duration:" in found[1].describe()) == ("length" in change)


def test_the_regions_lie_where_the_groups_differ():
    found = ww.compare(two_clinics(), length=101)
    widest = max((own for own in found.regions if own.part == "shape"), key=lambda own: own.stop - own.start)
    assert (widest.channel, widest.highest) == ("channel 0", "control") and 55 < widest.start < 72 < widest.stop < 92
    assert widest.difference == pytest.approx(9, abs=2) and found.shapes.mean.shape == (2, 101, 2)
    assert {own.highest for own in found.regions if own.part == "lag"} == {"patients"}
    assert len(found.table()) == 6 * 2 * 101 and len(found.plot().axes) == 6


def test_many_trials_of_one_person_are_not_many_people(curve, rng):
    sizes = {"a": [0.8, 1.3, 1.1, 1.4], "b": [1.2, 0.7, 1.0, 0.75]}
    groups = {name: [t for size in own for t in group(rng, curve, 10, size)] for name, own in sizes.items()}
    found = ww.compare(groups, units={name: np.repeat(range(4), 10) for name in groups})
    assert ww.compare(groups).shape_p < 0.05 < found.shape_p and found.counts == [4, 4] and found.permutations == 70


def test_pairs_show_what_differences_between_people_hide(curve, rng):
    before = {f"p{k}": own for k, own in enumerate(size * group(rng, curve, 1)[0] for size in rng.uniform(0.5, 2, 8))}
    after = {name: 1.1 * before[name] + rng.normal(0, 0.02, before[name].shape) for name in reversed(before)}
    groups = {"before": before, "after": after}
    assert ww.compare(groups, paired=True).shape_p < 0.05 < ww.compare(groups).shape_p


def test_identical_groups_do_not_differ(curve, rng):
    same = group(rng, curve, 7)
    for groups in ({"a": same, "b": same}, {"a": [same[0]] * 7, "b": [same[0]] * 7}):
        for paired in (False, True):
            found = ww.compare(groups, paired=paired)
            assert found.shape_p == found.timing_p == 1 and not found.regions


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ((8,), {}, "two or more groups"),
        ((3, 3), {}, "a has 3 .* b has 3"),
        ((1, 30), {}, "a has 1"),
        ((5, 5), {"paired": True}, "six pairs"),
        ((7, 8), {"paired": True}, "a lacks number 7"),
        ((6, 6), {"units": {"a": range(6)}}, "for each of the groups"),
        ((6, 6), {"units": {"a": range(6), "b": range(5)}}, "each of the 6 trials of b"),
        ((6, 6), {"units": {"a": [1, 2] * 3, "b": [1, 2] * 3}}, "Too few units"),
    ],
)
def test_bad_requests_are_named(counts, options, message, curve, rng):
    with pytest.raises(ww.WarpwiseError, match=message):
        ww.compare({name: group(rng, curve, count) for name, count in zip("ab", counts)}, **options)


def test_groups_with_different_channels_are_named(curve, rng):
    a, b = group(rng, curve, 5), group(rng, curve, 5)
    with pytest.raises(ww.WarpwiseError, match=r"b\[0\] has 2 channels, but a\[0\] has 1"):
        ww.compare({"a": a, "b": [np.tile(own, 2) for own in b]})
    named = {name: [pd.DataFrame(own, columns=[c]) for own in a] for name, c in (("a", "knee"), ("b", "hip"))}
    with pytest.raises(ww.WarpwiseError, match="a has knee; b has hip"):
        ww.compare(named)


def test_the_command_takes_subfolders_for_people_and_pairs_them(curve, rng, command):
    for name, size in (("slow", 1), ("=fast", 0.6)):
        for k, trial in enumerate(group(rng, curve, 14, size)):
            (folder := Path(name, f"p{k // 2}")).mkdir(parents=True, exist_ok=True)
            pd.DataFrame(trial, columns=["knee"]).to_csv(folder / f"{k % 2}.csv", index=False)
    summary = json.loads(command("compare", "slow", "=fast", "--paired", "--out", "o", "--plot", "p.png", "--json").out)
    assert [(own["trials"], own["units"]) for own in summary["groups"]] == [(14, 7)] * 2
    assert summary["shape_p"] == pytest.approx(2 / 2**7) and summary["paired"] and Path("p.png").exists()
    trials = pd.read_csv("o/trials.csv")
    assert set(trials["group"]) == {"slow", "'=fast"} and trials["unit"].tolist()[:3] == ["p0", "p0", "p1"]
    assert set(pd.read_csv("o/regions.csv")["channel"].dropna()) == {"knee"}
    assert "given twice" in command("compare", "slow", "slow").err
    assert "is in both" in command("compare", "slow", "slow/p1").err


def test_a_small_group_that_varies_more_seldom_seems_to_differ(rng):
    design, spreads = Design(np.repeat([0, 1], [20, 4]), False), np.repeat([1, 3], [20, 4])[:, None]
    found = [p_of(spreads * rng.normal(size=(24, 40)), design, 199).min() < 0.05 for _ in range(200)]
    assert np.mean(found) < 0.2
