"""Pairs on which the judge is fitted: real ones, the same with damage, and strangers. Each belongs to a field."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from align_accuracy import CASES
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d

from warpwise.core.arrays import sample_at
from warpwise.datasets import varying_clock

GENERATED, REPLAYS, LONGEST_TAKE = 6, 20, 1500  # strangers of each kind, pairs of unlike sensors, and rows


class Case(NamedTuple):
    field: str
    kind: str
    x: np.ndarray
    y: np.ndarray
    marks: np.ndarray | None = None  # (row of x, row of y) that match. Strangers have none.
    slack: float = 0.0  # rows of x by which a mark may be missed
    delay: float = 0.0  # rows of x by which the sensors may shift all marks alike
    rates: tuple[float, float] = (100, 100)


def with_a_step(rng, values, rate):
    later = np.arange(len(values)) > rng.uniform(0.1, 0.9) * len(values)
    return values + np.outer(later, 20 * np.nanstd(values, 0) * rng.permutation(np.eye(values.shape[1])[0]))


def with_zeros(rng, values, rate):
    seconds = (np.arange(len(values)) - rng.uniform(0.1, 0.8) * len(values)) / rate
    return np.where(((seconds > 0) & (seconds < 1))[:, None], 0, values + 30 * np.nanstd(values, 0))


def with_wild_samples(rng, values, rate):
    return values + np.outer(np.isin(range(len(values)), [0, rng.integers(len(values))]), 300 * np.nanstd(values, 0))


DAMAGE = {"a step": with_a_step, "zeros": with_zeros, "wild samples": with_wild_samples}


def damaged(rng, case, kind):
    x, y = (DAMAGE[kind](rng, values, rate) for values, rate in zip((case.x, case.y), case.rates))
    return case._replace(kind=kind if case.marks is not None else case.kind, x=x, y=y)


def with_a_loss(rng, case):
    """Of 0.2 to 2 s of y, unmarked."""
    first = int(np.quantile(case.marks[:, 1], rng.uniform(0.1, 0.9)))
    count = round(np.exp(rng.uniform(np.log(0.2), np.log(2))) * case.rates[1])
    marks = case.marks[(case.marks[:, 1] < first) | (case.marks[:, 1] >= first + count)]
    marks = marks - np.outer(marks[:, 1] >= first, [0, count])
    return case._replace(kind="lost samples", y=np.delete(case.y, np.s_[first : first + count], 0), marks=marks)


def real_devices(data):
    for file in sorted(data.glob("field/devices/*/*.npz")):
        stored = np.load(file)
        (x_rate, y_rate), x, y = stored["rates"], stored["x"].astype(float), stored["y"].astype(float)
        rows = np.arange(0, len(y), len(y) // 2000 + 1)
        marks = np.c_[x_rate * np.interp(rows / y_rate, *stored["knots"]), rows]
        marks = marks[(marks[:, 0] > 0) & (marks[:, 0] < len(x) - 1)]
        slack = x_rate * (stored["slack"] + stored["delay"] / 4 + 1.5 / min(x_rate, y_rate))
        yield Case(file.parent.name, "as they came", x, y, marks, slack, x_rate * stored["delay"], (x_rate, y_rate))


def devices(data, rng):
    """One featureless event is meant to be no more than a guess, so that its field only gives strangers."""
    real = list(real_devices(data))
    lasting = [case for case in real if case.field != "events" and len(case.y) > 20 * case.rates[1] > 180]
    yield from (case for case in real if case.field != "events")
    for case in lasting:
        yield from [with_a_loss(rng, case), with_a_loss(rng, case), *(damaged(rng, case, kind) for kind in DAMAGE)]
        i, j = case.marks[len(case.marks) // 2].astype(int)
        for x, y in (case.x[: i * 9 // 10], case.y[j:]), (case.x[i:], case.y[: j * 9 // 10]):
            stranger = case._replace(kind="strangers", x=x, y=y, marks=None)
            yield from [stranger, damaged(rng, stranger, rng.choice(list(DAMAGE)))]
    for a, b in pairwise(case for case in real if case.field == "motion"):  # Each is a session of its own.
        yield a._replace(kind="strangers", y=b.y, marks=None, rates=(a.rates[0], b.rates[1]))
    yield from generated_strangers(rng, 3000)


def generated_strangers(rng, length):
    def smooth():
        return gaussian_filter1d(rng.normal(size=(length, 1)), 4, axis=0)

    kinds = [
        lambda: np.cumsum(rng.random(length) < 0.01) % 2 + rng.normal(0, 0.02, length),  # on and off
        lambda: np.sin(0.3 * np.arange(length) + 7 * rng.random()) + rng.normal(0, 0.5, length),  # hum
        lambda: rng.normal(size=(length, 2)).cumsum(0),
        lambda: with_a_step(rng, smooth(), 100),
    ]
    for make in kinds * GENERATED:
        yield Case("generated", "strangers", make(), make()[: length * 9 // 10])


def takes(data, rng):
    """Strangers are other sentences, and a take against another played backwards."""
    for file in sorted(data.glob("field/takes/*/*.npz")):
        stored = np.load(file)
        x, y = stored["x"].astype(float), stored["y"].astype(float)
        if max(len(x), len(y)) <= LONGEST_TAKE:
            yield Case(file.parent.name, "as they came", x, y, stored["marks"], stored["slack"] * len(x) / len(y))
            if file.parent.name != "heartbeats":  # One beat backwards is still one beat.
                yield Case(file.parent.name, "strangers", x, y[::-1])
    speech = np.load(data / "takes/speech.npz")
    for k in range(20):
        x, y, *others = (
            dct(speech[name].astype(float), norm="ortho")[:, :13]
            for name in (f"man{k}", *(f"woman{(k + later) % 20}" for later in (0, 3, 7)))
        )
        yield Case("sentences", "as they came", x, y, speech[f"marks{k}"].T, 6)
        yield from (Case("sentences", "strangers", x, other) for other in others)
    yield from generated_strangers(rng, 800)
    yield from (replayed(rng, *CASES["Kinect arm, wrist sensor"](rng, data)) for _ in range(REPLAYS))


def replayed(rng, x, y):
    """Unlike sensors from one clock. x stops early, and y starts late and runs at a varying speed."""
    clock, stop = varying_clock(rng, len(x))[len(x) // 8 :], len(x) * 7 // 8
    marks = np.c_[(len(x) - 1) * clock, np.arange(len(clock))]
    return Case(
        "gestures", "as they came", x[:stop], sample_at(y, (len(y) - 1) * clock), marks[marks[:, 0] < stop - 5], 5
    )
