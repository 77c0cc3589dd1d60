import json

import naive
import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.collection import windows
from warpwise.core.arrays import standardised
from warpwise.elastic import subsequence
from warpwise.elastic.names import STEPS


def one_after_another(distances, k):
    """Of {(start, stop): distance}, the best, then the best that does not overlap it, and so on."""
    chosen = []
    for start, stop in sorted(distances, key=distances.get):
        if len(chosen) < k and all(stop <= first or last <= start for first, last, _ in chosen):
            chosen.append((start, stop, distances[start, stop]))
    return np.array(chosen)


def as_rows(found):
    return np.c_[found.starts, found.stops, found.distances]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(subsequence, "PIECE", 20)
    monkeypatch.setattr(subsequence, "LEAST_PIECE", 1)
    monkeypatch.setattr(subsequence, "CACHED", 7)
    monkeypatch.setattr(subsequence, "LEAST_SPANS", 0)
    monkeypatch.setattr(windows, "VALUES_A_JOB", 150)


@pytest.mark.parametrize("steps", STEPS)
def test_matches_of_any_length_equal_trying_every_stretch(rng, steps):
    for run in range(6):
        options = {"steps": steps, "cost": "euclidean" if run == 5 else "sqeuclidean"}  # Costs that do not tie.
        channels, m = 1 + run % 2, rng.integers(1, 9)
        pattern, series = rng.normal(size=(m, channels)).cumsum(0), rng.normal(size=(90, channels))
        if run % 3 == 0:  # One match is far longer than the pattern.
            series[10 : 10 + 9 * m] = pattern.repeat(9, axis=0) + rng.normal(0, 0.01, (9 * m, channels))
        spans = [(a, b) for b in range(91) for a in range(b)]
        distances = ww.pairwise([pattern], [series[a:b] for a, b in spans], **options)[0]
        every = {span: distance for span, distance in zip(spans, distances) if distance < np.inf}
        for k, workers in ((1, 1), (6, 3), (200, 1)):
            found = ww.find(pattern, series, k=k, workers=workers, **options)
            assert as_rows(found) == pytest.approx(one_after_another(every, k))


def test_by_default_a_noisy_pattern_is_not_pressed_against_a_few_samples(rng):
    curve = ww.datasets.smooth_curve(rng, 100, 1)
    for start in range(100, 2800, 300):
        pattern, series = (rng.normal(curve(np.arange(*rows) / 3000), 0.3) for rows in ((start, start + 200), (3000,)))
        found = ww.find(pattern, series, k=5)
        assert abs(found.starts[0] - start) < 40 and (found.stops - found.starts >= 100).all()


def test_no_match_reaches_across_a_break_in_an_index(rng):
    whole = pd.Series(rng.normal(size=900).cumsum(), pd.date_range("2024", periods=900, freq="10ms"))
    found = ww.find(whole.to_numpy()[np.r_[270:300, 500:530]], whole.drop(whole.index[300:500]), k=9)
    assert ((found.stops <= 300) | (found.starts >= 300)).all()


@pytest.mark.parametrize(("standardise", "band"), [("each", None), ("each", 0), ("each", 3), (False, 2), (True, 2)])
def test_windows_equal_trying_every_one(rng, standardise, band):
    for channels, m in ((1, 3), (1, 21), (2, 14), (6, 9)):
        pattern, series = rng.normal(size=(m, channels)).cumsum(0), rng.normal(size=(700, channels)).cumsum(0)
        scaled = {"each": standardised, True: lambda own, series=series: own / series.std(0), False: np.asarray}
        x, cut = scaled[standardise](pattern), [scaled[standardise](series[a : a + m]) for a in range(701 - m)]
        every = {(a, a + m): ww.dtw_distance(x, own, band=band) for a, own in enumerate(cut)}
        assert every[0, m] == pytest.approx(naive.dtw_distance(x, cut[0], band))
        for k, workers in ((1, 1), (4, 3), (1000, 1)):
            found = ww.find(pattern, series, k=k, band=band, standardise=standardise, workers=workers)
            assert as_rows(found) == pytest.approx(one_after_another(every, k))


def test_a_quiet_match_is_found_beside_loud_and_flat_stretches(rng):
    pattern, series = rng.normal(size=30).cumsum(), 1e9 * rng.normal(size=500)
    series[100:300] = 1e3
    series[250:280] += 1e-5 * pattern
    found = ww.find(pattern, series, k=1, standardise="each", band=2)
    assert found.starts == 250 and found.distances < 1e-5


@pytest.mark.parametrize("standardise", [False, True, "each"])
def test_no_match_reaches_across_a_gap(rng, standardise):
    series = rng.normal(size=(400, 2)).cumsum(0)
    pattern, series[100:150, 1] = series[90:130].copy(), np.nan
    found = ww.find(pattern, series, k=50, standardise=standardise)
    assert ((found.stops <= 100) | (found.starts >= 150)).all() and np.isfinite(found.distances).all()


def test_matches_count_the_recordings_own_rows_at_its_own_rate(rng):
    curve = ww.datasets.smooth_curve(rng, 60, 1)
    times = np.delete(np.arange(2000) / 100, np.s_[300:700])
    recording = ww.Recording(curve(times / 20), time=times)
    pattern = ww.Recording(curve((12 + np.arange(801) / 400) / 20), rate=400)
    for standardise in (False, "each"):
        best = ww.find(pattern, recording, standardise=standardise).table().iloc[0]
        assert best[["start", "stop"]].tolist() == pytest.approx([800, 1001], abs=2)
        assert best[["start_time", "end_time"]].tolist() == pytest.approx([12, 14], abs=0.021)


@pytest.mark.parametrize("options", [{}, {"band": 5}, {"standardise": "each"}], ids=str)
def test_what_was_filled_in_is_no_match(rng, options):
    walk, times = rng.normal(size=5000).cumsum(), np.arange(5000) / 100
    ramp, kept = np.linspace(walk[999], walk[1200], 202)[50:100], np.r_[:1000, 1200:5000]
    found = ww.find(ramp, ww.Recording(walk[kept], time=times[kept]), k=20, **options)
    assert ((found.stops <= 1000) | (found.starts >= 1000)).all()
    assert (np.sort(found.stops)[:-1] <= np.sort(found.starts)[1:]).all()
    pattern = walk[3000:3050].copy()
    walk[1000:1200] = walk[3020:3023] = np.nan
    found = ww.find(ramp, walk, k=20, **options)
    assert ((found.stops <= 1000) | (found.starts >= 1200)).all()
    assert ww.find(pattern, walk, **options).starts[0] == 3000


def test_a_pattern_with_a_short_gap_is_brought_to_another_rate(rng):
    curve = ww.datasets.smooth_curve(rng, 40, 1)
    pattern = curve(np.arange(200, 245) / 500)
    pattern[10:15] = np.nan
    found = ww.find(ww.Recording(pattern, rate=50), ww.Recording(curve(np.arange(1000) / 1000), rate=100), band=3)
    assert (found.starts[0], found.stops[0]) == (400, 489) and np.isfinite(found.distances).all()


def test_breaks_in_an_index_are_not_taken_for_a_rate(command, rng):
    prices = pd.Series(rng.normal(size=300).cumsum(), pd.bdate_range("2020-01-01", periods=300), name="price")
    for start in range(100, 110):
        for length in (4, 10):
            best = ww.find(prices[start : start + length], prices, standardise="each").table().iloc[0]
            assert (best.start, pd.Timestamp(best.start_date)) == (start, prices.index[start])
    prices.to_csv("all.csv", index_label="date")
    prices[100:120].to_csv("some.csv", index_label="date")
    assert "rows 100 to 119, 2020-05-20 to 2020-06-16" in command("find", "some.csv", "all.csv").out


def test_a_falling_depth_and_another_step(command, rng):
    log = pd.DataFrame(
        {"depth": 900 - np.arange(800) / 2, "gamma": ww.datasets.smooth_curve(rng, 60, 1)(np.arange(800) / 800)[:, 0]}
    )
    log.to_csv("log.csv", index=False)
    for part in (log[300:391], log[300:391][["gamma"]], log[300:391:3]):
        part.to_csv("part.csv", index=False)
        assert "rows 300 to 390, depth 750 to 705" in command("find", "part.csv", "log.csv", "--band", 2).out


def test_bad_requests_are_named():
    holed = np.where(np.arange(300) % 30 < 20, np.nan, np.arange(300.0))
    for pattern, series, options, words in (
        ([1, 2, 3], [1, 2], {}, "longer than the recording"),
        ([[1, 2], [3, 4]], [1, 2, 3], {}, "2 channels"),
        ([1, np.nan], [1, 2, 3], {}, "pattern has NaN"),
        ([1, 1], [1, 2, 3], {"standardise": "each"}, "constant"),
        ([1, 2], [1, 2, 3], {"band": 1, "cost": "cityblock"}, "take no `cost`"),
        ([1, 2], [1, 2, 3], {"k": 0}, "k must"),
        (ww.Recording([1, 2, 4], rate=100), ww.Recording([1, 2, 3], rate=1), {}, "within one step"),
        (np.arange(40), holed, {}, "without a gap"),
    ):
        with pytest.raises(ww.WarpwiseError, match=words):
            ww.find(pattern, series, **options)


def test_the_command(command, rng):
    table = pd.DataFrame(rng.normal(size=(900, 2)).cumsum(0), pd.Index(np.arange(900) / 50, name="time"), ["a", "$b"])
    table.to_csv("long.csv")
    (3 * table[400:450] + 7)[["$b", "a"]].to_csv("short.csv", sep=";")
    ran = command("find", "short.csv", "long.csv", "--standardise-each", "--out", "o.csv", "--plot", "o.png")
    assert ran.code == 0 and "rows 400 to 449, time 8 to 8.98" in ran.out
    assert pd.read_csv("o.csv").iloc[0].tolist() == pytest.approx([1, 400, 450, 8, 8.98, 0], abs=1e-6)
    assert len(json.loads(command("find", "short.csv", "long.csv", "-k", 5, "--json").out)["matches"]) == 5
    assert "Give the pattern first" in command("find", "long.csv", "short.csv").err
