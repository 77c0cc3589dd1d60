"""`separate` on trials as people hold them: in any units, long, as sound, stacked, or over other ranges."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import warpwise as ww
from warpwise.core.arrays import sample_at
from warpwise.datasets import smooth_curve, varying_clock
from warpwise.elastic.soft import expectations
from warpwise.separation import guided


def disagreement(clocks, timings):
    """In percent of the length."""
    phases = np.array([sample_at(clock, timing) for clock, timing in zip(clocks, timings)])
    return 100 * np.abs(phases - phases.mean(0)).mean()


def scatter(marks, timings):
    places = np.array([np.interp(own, timing, np.linspace(0, 1, len(timing))) for own, timing in zip(marks, timings)])
    return np.abs(places - np.median(places, 0)).mean()


def test_a_loud_switch_of_its_own_timing_does_not_rule_and_units_do_not_matter(rng):
    curve, clocks = smooth_curve(rng, 9, 2), [varying_clock(rng, 120, 0.1) for _ in range(10)]
    switches = [np.searchsorted(rng.normal([0.2, 0.5, 0.8], 0.04), clock) % 2 for clock in clocks]
    series = [np.c_[rng.normal(curve(clock), 0.02), switch] for clock, switch in zip(clocks, switches)]
    found, other = (ww.separate([own * units for own in series]) for units in ([1, 1, 1e4], [1e3, 1e-2, 1]))
    assert disagreement(clocks, found.timings) < 0.3 and found.timings == pytest.approx(other.timings, abs=0.05)
    assert found.project(series[0] * [1, 1, 1e4]).timing == pytest.approx(found.timings[0], abs=1)


def test_guided_soft_alignment_is_the_whole_one(rng, monkeypatch):
    curve, clock = smooth_curve(rng, 120, 1), varying_clock(rng, 1100, 0.2)
    shape, series = curve(np.linspace(0, 1, 1000)), rng.normal(curve(clock), 0.05)
    monkeypatch.setattr(guided, "MOST_CELLS", 100**2)
    whole, near = (align(shape, series, 10.0, None) for align in (expectations, guided.guided_expectations))
    assert np.abs(whole.times - near.times).mean() < 0.3


def test_long_trials_with_fine_detail(rng):
    curve, clocks = smooth_curve(rng, 200, 1), [varying_clock(rng, 5000, 0.1) for _ in range(3)]
    found = ww.separate([rng.normal(curve(clock), 0.05) for clock in clocks])
    assert disagreement(clocks, found.timings) * 50 < 0.2


def test_landmarks_of_real_sets_gather_and_are_covered(data):
    for name in ("lip", "nylon", "valves", "wells"):
        held = np.load(data / f"trials/set_{name}.npz")
        series, marks = np.split(held["values"].astype(float), held["lengths"].cumsum()[:-1]), held["marks"]
        found, even = ww.separate(series), np.linspace(0, 1, round(held["lengths"].mean()))
        places = np.median([np.interp(own, timing, even) for own, timing in zip(marks, found.timings)], axis=0)
        at, std = (
            np.array([np.interp(places, even, one) for one in own]) for own in (found.timings, found.timings_std)
        )
        assert np.mean(np.abs(at - marks) <= 2 * std + held["doubt"]) > 0.85
        assert scatter(marks, found.timings) < held["target"] * scatter(marks, [[0, len(own) - 1] for own in series])


def test_forces_that_grow_with_speed_are_not_warped_apart(data):
    steps = np.load(data / "trials/walking.npz")["values"].reshape(-1, 101).astype(float)
    peaks = np.c_[12 + steps[:, 12:38].argmax(1), 35 + steps[:, 35:62].argmin(1), 62 + steps[:, 62:90].argmax(1)]
    assert scatter(peaks, ww.separate(steps).timings) < 0.9 * scatter(peaks, [[0, 100]] * len(steps))


def sung(rng, lengths, pitch, rate=8000):
    """Vowels of these many seconds, each a buzz through its own resonance."""
    parts = []
    for seconds, hertz in zip(lengths, (500, 2200, 900, 1600, 300, 2800)):
        buzz = (np.arange(round(seconds * rate)) % round(rate / pitch) == 0) + rng.normal(
            0, 0.02, round(seconds * rate)
        )
        parts.append(lfilter([1], [1, -1.9 * np.cos(2 * np.pi * hertz / rate), 0.9025], buzz))
    return np.concatenate([part / part.std() for part in parts])


def test_sound_is_separated_and_found_on_its_spectrum(rng):
    lengths = rng.uniform(0.12, 0.3, (4, 6))
    sounds = [ww.Recording(sung(rng, own, pitch), rate=8000) for own, pitch in zip(lengths, (100, 115, 130, 145))]
    found, marks = ww.separate(sounds), 8000 * lengths.cumsum(1)[:, :-1]
    assert scatter(marks, found.timings) < 0.25 * scatter(marks, [[0, len(own) - 1] for own in sounds])
    assert found.shape.shape[1] == len(found.columns) and found.timings[:, -1] == pytest.approx(
        [len(s) - 1 for s in sounds]
    )
    assert found.project(sounds[0]).timing == pytest.approx(found.timings[0], abs=300)
    word = ww.Recording(sounds[0].rows[round(marks[0, 1]) : round(marks[0, 3])], rate=8000)
    match = ww.find(word, sounds[2], k=1)
    assert np.searchsorted(marks[2], [match.starts[0] + 200, match.stops[0] - 200]).tolist() == [2, 3]  # Its vowels.
    assert "spectral frames" in match.describe() and len(match.plot().axes) == 2


def stack(rng, **columns):
    curve = smooth_curve(rng, 6, 2)
    values = np.vstack([curve(varying_clock(rng, 40, 0.1)) for _ in range(3)])
    pd.DataFrame(values, columns=["a", "b"]).assign(**columns).to_csv("a.csv", index=False)


IDS, CLOCK = np.repeat([7, 3, 12], 40), np.tile(np.arange(40), 3)


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"Trial": IDS}, ["7", "3", "12"]),
        ({"Lot": [f"L{k}" for k in IDS], "time [s]": 30 * CLOCK}, ["L7", "L3", "L12"]),
        (
            {"subject": np.repeat([1, 1, 2], 40), "trial": np.repeat([1, 2, 1], 40), "frame": CLOCK},
            ["1/1", "1/2", "2/1"],
        ),
        ({"who": [f"p{k}" for k in IDS], "time": CLOCK / 100}, ["p7", "p3", "p12"]),
        ({"time [ms]": 10 * CLOCK}, ["0", "1", "2"]),
        ({"time [s]": np.arange(120), "stage": IDS}, []),
        ({"packet": CLOCK}, []),
    ],
)
def test_a_stacked_table_is_its_trials(rng, command, columns, names):
    stack(rng, **columns)
    read = ww.read_collection("a.csv")
    assert list(read.series) == ([f"a.csv#{name}" for name in names] or ["a.csv"])
    assert not names or (read.model.names == ["a", "b"] and len(read.series[f"a.csv#{names[1]}"]) == 40)


def test_a_column_of_trials_that_is_named_as_a_label_parts_nothing(rng, command):
    stack(rng, trial=IDS)
    assert len(ww.read_collection("a.csv", labels=["trial"]).series) == 1
    assert "Separated 3 trial(s)" in command("separate", "a.csv").out


def scans(rng, ranges, name="wavelength [nm]"):
    for k, nm in enumerate(ranges):
        peaks = np.exp(-np.square(np.subtract.outer(nm, rng.normal([520, 610], 0.5)) / 12)).sum(1)
        pd.DataFrame({name: nm, "absorbance": rng.normal(peaks, 0.005)}).to_csv(f"{k}.csv", index=False)
    return [f"{k}.csv" for k in range(len(ranges))]


def test_spectra_are_cut_to_their_shared_range_and_keep_their_axis(rng, command):
    files = scans(rng, [np.arange(400, 701.0), np.arange(440, 741.0, 2), np.arange(740, 419.0, -1)])
    found = ww.separate([ww.read(file) for file in files])
    assert found.axis == "wavelength [nm]" and found.positions[[0, -1]].tolist() == [440, 700]
    assert found.timings[:, 0] == pytest.approx([40, 0, 300]) and np.abs(found.lags).max() < 1
    assert ww.separate(ww.read_collection(files).series).shape == pytest.approx(found.shape)
    assert (
        "cut to the wavelength [nm] that all share" in command("separate", *files, "--out", "o", "--plot", "a.png").out
    )
    shape = pd.read_csv("o/shape.csv", index_col="wavelength [nm]")["absorbance"]
    assert shape.loc[:560].idxmax() == pytest.approx(520, abs=2)


def test_clocks_that_cannot_be_related_are_refused(rng, command):
    with pytest.raises(ww.WarpwiseError, match="share too little"):
        ww.separate([ww.read(file) for file in scans(rng, [np.arange(400, 560.0), np.arange(540, 700.0)])])
    for name, step in ("s", 0.01), ("ms", 20):
        pd.DataFrame({"time": step * np.arange(50), "knee": np.sin(np.arange(50) / 5)}).to_csv(
            f"{name}.csv", index=False
        )
    assert "that of ms.csv is in no known unit" in command("separate", "s.csv", "ms.csv").err
