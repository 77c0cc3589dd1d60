"""What is called reliable, which stretches are confirmed, and what one event proves."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sessions import DAMAGE, FINE, Device, device, misses, smooth_noise, synced, world

import warpwise as ww

UNRELATED = {
    "on and off": lambda rng, n: np.repeat(np.arange(99) % 2, rng.integers(40, 160, 99))[:n] + rng.normal(0, 0.02, n),
    "hum": lambda rng, n: np.sin(np.pi * np.arange(n) / 10 + rng.uniform(0, 6.3)) + rng.normal(0, 0.5, n),
    **{name: lambda rng, n, harm=harm: harm(rng, smooth_noise(rng, n, 4)) for name, harm in DAMAGE.items()},
}


def at_100_hz(*series):
    return [ww.Recording(values, rate=100) for values in series]


@pytest.mark.parametrize("kind", UNRELATED)
def test_sync_trusts_no_signals_that_share_only_their_kind(kind, rng):
    assert not any(ww.sync(at_100_hz(*(UNRELATED[kind](rng, n) for n in (3000, 2600)))).reliable[1] for _ in range(8))


@pytest.mark.parametrize("kind", ["on and off", "hum", "a step"])
@pytest.mark.parametrize("seed", range(2))
def test_align_trusts_no_signals_that_share_only_their_kind(kind, seed):
    rng = np.random.default_rng(seed)
    found = ww.align(*at_100_hz(*(UNRELATED[kind](rng, n) for n in (900, 800))))
    assert found.reliable is False and not len(found.confirmed)


def test_the_same_switching_is_trusted(rng):
    switch = UNRELATED["on and off"](rng, 3300)
    found = ww.sync(at_100_hz(switch[:3000], switch[400:] + rng.normal(0, 0.05, 2900)))
    assert found.reliable[1] and found.offsets[1] == pytest.approx(4, abs=0.005)


@pytest.fixture(scope="module")
def parting():
    """y starts 5 s after x, and shares only its first 30 s."""
    rng = np.random.default_rng(0)
    source = smooth_noise(rng, 6000, 4)
    return at_100_hz(source + rng.normal(0, 0.1, source.shape), np.r_[source[500:3500], smooth_noise(rng, 2500, 4)])


def test_a_good_first_half_does_not_vouch_for_the_second(parting):
    found = ww.sync(parting)
    assert found.reliable[1] and found.times[1][1000] == pytest.approx(15, abs=0.002)
    assert found.confirmed[1] == pytest.approx(np.array([[0, 30]]), abs=2.5)
    assert found.confirmed[0] == pytest.approx(found.confirmed[1] + 5, abs=0.01)
    assert found.times_std[1][1000] < 0.01 and found.times_std[1][3200:].min() >= 1
    assert found.summary()["devices"][1]["confirmed"] == found.confirmed[1].tolist()
    assert "may have lost samples unseen" in found.describe()


def test_align_confirms_the_same_stretch_in_rows(parting):
    found = ww.align(*parting)
    assert found.reliable and found.confirmed == pytest.approx(np.array([[500, 3500]]), abs=250)
    assert found.x_index_std[1000] < 1 and found.x_index_std[3200:5400].min() >= 100
    assert found.summary()["confirmed"] == found.confirmed.tolist() and "Confirmed over rows" in found.describe()


@pytest.mark.parametrize("function", [ww.sync, lambda both: ww.align(*both)], ids=["sync", "align"])
def test_the_picture_shades_what_is_confirmed_and_shows_the_weakest_stretch(parting, function):
    every = function(parting).plot().axes
    assert any("confirmed" in axes.get_legend_handles_labels()[1] for axes in every)
    assert any("least convincing" in axes.get_title("left") for axes in every)


@pytest.mark.parametrize("lost", [0, 40])
def test_align_and_sync_give_the_same_times(lost, rng):
    signal = world(rng, 70)
    x, y = device(rng, signal, 0, 60, 100), device(rng, signal, 6, 59, 64, 90, order=1).without(1500, lost)
    assert ww.align(x.recording, y.recording).x_index / 100 == pytest.approx(synced(x, y).times[1], abs=5e-4)


def test_the_strength_of_the_same_channels_is_held_out(rng):
    x = smooth_noise(rng, 1500, 3, 8)
    found = ww.align(x[:1400] + rng.normal(0, 1, (1400, 8)), x[100:] + rng.normal(0, 1, (1400, 8)), rigid=False)
    assert found.relation == "the same channels" and 0.4 < found.strength < 0.9


def one_event(rng, kind):
    """Two sensors at rest, but for one event at 20 s. The second starts 4 s later."""
    t = np.arange(50 * FINE)[:, None] / FINE - 20
    shapes = {
        "switch": 1 / (1 + np.exp(np.clip(-t / 0.02, -50, 50))),
        "knock": np.exp(-np.square(t / 0.03)),
        "shake": smooth_noise(rng, len(t), 4) * np.exp(-np.square(t / 1.5)),
    }
    return device(rng, shapes[kind], 0, 45, 100, noise=0.03), device(rng, shapes[kind], 4, 49, 100, noise=0.03)


def dated(one, start):
    return ww.Recording(
        one.values, time=pd.Timestamp(start) + pd.to_timedelta(np.arange(len(one.true)) / one.rate, "s")
    )


@pytest.mark.parametrize("kind", ["switch", "knock"])
def test_one_featureless_event_is_a_guess_until_the_user_vouches_for_it(kind, rng):
    devices = one_event(rng, kind)
    guess = synced(*devices)
    anchor = guess.guessed_anchor(1)
    assert not guess.reliable[1] and guess.offsets[1] == pytest.approx(4, abs=0.01) and not len(guess.confirmed[1])
    assert anchor == pytest.approx((20, 16), abs=1) and f"anchors={{1: [{anchor}]}}" in guess.describe()
    dates = [dated(one, start) for one, start in zip(devices, ["2024-03-05 10:00:00", "2024-03-05 10:00:06"])]
    for found in synced(*devices, anchors={1: [anchor]}), synced(*devices, max_offset=6), ww.sync(dates):
        assert found.reliable[1] and found.offsets[1] == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_one_event_shows_no_drift(seed):
    found = synced(*one_event(np.random.default_rng(seed), "switch"), max_offset=6)
    assert found.reliable[1] and abs(found.drifts[1]) < 3e-4


def test_dates_of_another_day_do_not_vouch_for_one_event(rng):
    found = ww.sync([dated(one, day) for one, day in zip(one_event(rng, "knock"), ["2024-03-05", "2024-03-07"])])
    assert not found.reliable[1] and "CHECK THE DATES" in found.describe() and "2.0 days" in found.describe()


def test_one_shake_whose_details_match_is_enough(rng):
    devices, other = one_event(rng, "shake"), one_event(rng, "shake")[1]
    found = synced(*devices)
    assert found.reliable[1] and found.offsets[1] == pytest.approx(4, abs=0.01)
    assert found.confirmed[1].min() < 16 < found.confirmed[1].max() < 30
    assert not synced(devices[0], other).reliable[1]


@pytest.mark.parametrize("name", ["sync", "align"])
def test_the_command_prints_an_anchor_that_it_accepts(name, command, rng):
    for file, one in zip(("a.csv", "my b.csv"), one_event(rng, "knock")):
        pd.DataFrame({"time [s]": one.recording.times, file[-5]: one.values[:, 0]}).to_csv(file, index=False)
    guess = command(name, "a.csv", "my b.csv")
    anchor = shlex.split(guess.out[guess.out.index("--anchor") :].splitlines()[0])
    accepted = command(name, "a.csv", "my b.csv", *anchor, "--json")
    assert (guess.code, accepted.code) == (3, 0)
    summary = json.loads(accepted.out)
    late = summary["devices"][1]["offset"] if name == "sync" else summary["y_starts_after_seconds"]
    assert late == pytest.approx(4, abs=0.015)


@pytest.mark.parametrize(("second", "warned"), [("10:00:09", False), ("11:00:06", True)])
def test_dates_that_no_clock_would_miss_by_are_pointed_out(second, warned, rng):
    signal = world(rng, 40)
    x, y = dated(device(rng, signal, 0, 30, 50), "2024-03-05 10:00"), device(rng, signal, 6, 38, 50)
    y = dated(y, f"2024-03-05 {second}")
    for found in ww.sync([x, y]), ww.align(x, y):
        assert ("CHECK THE DATES" in found.describe()) == ("1.0 hours earlier" in found.describe()) == warned


def test_one_stride_over_plates_is_refined_within_the_bound(rng):
    """Markers see positions for under three seconds, and plates feel some of their accelerations."""
    limbs = smooth_noise(rng, 6 * FINE, 25, 12)
    plates = device(rng, limbs[:, :3] + 0.4 * limbs[:, 3:6], 1, 4, 1000, order=2)
    markers = device(rng, limbs, 1.2, 3.8, 60, noise=0.002)
    found = synced(plates, markers, anchors={1: [(1.32, 1.0)]}, max_offset=0.2)
    assert found.reliable[1] and misses(found, (plates, markers), 1).max() < min(0.02, 2 * found.offsets_std[1])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("count", [12, 120])
def test_samples_lost_from_a_weak_relation_never_mislead(seed, count):
    rng = np.random.default_rng(seed)
    signal = world(rng, 90, 1)
    x, y = device(rng, signal, 0, 80, 60, noise=1), device(rng, signal, 5, 80, 60, 80, noise=1)
    y = y.without(rng.integers(1000, 3500), count)
    found = synced(x, y)
    errors = misses(found, (x, y), 1)
    assert found.reliable[1] and np.mean(errors < 0.02) > 0.9 and np.mean(errors > 3 * found.times_std[1] + 0.02) < 0.01


def test_a_loop_that_the_first_played_twice_is_not_placed(rng):
    loop = smooth_noise(rng, 1500, 4)
    x, y = (values + rng.normal(0, 0.1, values.shape) for values in (np.r_[loop, loop], loop[200:1300]))
    assert not synced(Device(x, 100, None), Device(y, 100, None)).reliable[1]
