"""Pairs of devices that are hard to place, each with the true time of y's rows. Strangers have none."""

from typing import NamedTuple

import numpy as np
from sessions import FINE, device, smooth_noise

import warpwise as ww


class Pair(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    rates: tuple[float, float]
    true: np.ndarray | None = None
    slack: float = 0.02  # seconds by which a time may be missed
    delay: float = 0.0  # and by which the sensors may shift all alike
    bound: float | None = None

    def losing(self, share, seconds):
        lost = int(share * len(self.y)) + np.arange(round(seconds * self.rates[1]))
        return self._replace(y=np.delete(self.y, lost, 0), true=np.delete(self.true, lost))

    def apart(self, share):
        """x up to a moment, and y from a little after it. A negative share has y come first."""
        moment = abs(share) * len(self.x) / self.rates[0]
        x_first = np.arange(len(self.x)) / self.rates[0] < moment
        if share > 0:
            return self._replace(x=self.x[x_first], y=self.y[self.true > 1.1 * moment], true=None)
        return self._replace(x=self.x[~x_first], y=self.y[self.true < 0.9 * moment], true=None)

    def outcome(self):
        recordings = [ww.Recording(values, rate=rate) for values, rate in zip((self.x, self.y), self.rates)]
        found = ww.sync(recordings, max_offset=self.bound, workers=1)
        if not found.reliable[1] or self.true is None:
            return "misled" if found.reliable[1] else "not placed"
        shared = (self.true > 0) & (self.true < len(self.x) / self.rates[0])
        errors, std = (found.times[1] - self.true)[shared], found.times_std[1][shared]
        misses = np.abs(errors - np.clip(np.median(errors), -self.delay, self.delay))
        if np.mean(misses > 3 * std + self.slack) > 0.02:
            return "misled"
        return "right" if np.mean(misses < 2 * self.slack) > 0.8 else "within its spread"


def real(data, name):
    stored = np.load(data / f"field/devices/{name}.npz")
    x, y, rates, delay = stored["x"].astype(float), stored["y"].astype(float), stored["rates"], stored["delay"]
    true = np.interp(np.arange(len(y)) / rates[1], *stored["knots"])
    return Pair(x, y, tuple(rates), true, stored["slack"] + delay / 4 + 1.5 / min(rates), delay)


def other_heartbeats(data, x_start, y_start):
    leads = np.load(data / "devices/holter.npz")["leads"]
    x, y = (leads[int(360 * start) :][: 360 * 400, [k]] for k, start in enumerate((x_start, y_start)))
    return Pair(x.astype(float), y.astype(float), (360, 360))


def _of(x, y):
    return Pair(x.values, y.values, (x.rate, y.rate), y.true - x.true[0])


def weak(seed):
    rng = np.random.default_rng(seed)
    signal = smooth_noise(rng, 70 * FINE, 8)
    return _of(device(rng, signal, 0, 60, 50, noise=1.5), device(rng, signal, 5, 65, 50, 80, noise=1.5))


def strides(seed, turning=False):
    """Each differs a little from the last. A walker who turns round changes how the two sensors are related."""
    rng = np.random.default_rng(seed)
    phase = np.cumsum(1 + 0.02 * smooth_noise(rng, 70 * FINE, 100), axis=0) * 2 * np.pi / FINE
    legs = np.sin(phase * [1, 2, 3]) + 0.05 * smooth_noise(rng, len(phase), 10, 3)
    seen = np.where((np.arange(len(legs)) > 35 * FINE)[:, None] & turning, -legs[:, ::-1], legs)
    return _of(device(rng, legs, 0, 60, 100), device(rng, seen, 5, 65, 64, 80, order=1))


def mirrored(seed):
    """x has y's passage twice, first upside down and a little clearer."""
    rng = np.random.default_rng(seed)
    passage = smooth_noise(rng, 1500, 4)
    x = np.r_[-passage + rng.normal(0, 0.3, passage.shape), passage + rng.normal(0, 0.32, passage.shape)]
    return Pair(x, passage[200:1300], (100, 100), 17 + np.arange(1100) / 100)


def swaying(seed, size, seconds):
    """No clock's error comes and goes so fast."""
    rng = np.random.default_rng(seed)
    signal, elapsed = smooth_noise(rng, 6000, 6), np.arange(5000) / 100
    true = 5 + elapsed + size * np.sin(elapsed / seconds)
    return Pair(signal + rng.normal(0, 0.3, signal.shape), signal[np.rint(100 * true).astype(int)], (100, 100), true)


def metronomes(seed, bound=None):
    rng = np.random.default_rng(seed)
    beat = np.sin(2 * np.pi * np.arange(120 * FINE)[:, None] / FINE) ** 9
    x, y = device(rng, beat, 0, 100, 100, noise=0.1), device(rng, beat, 0.1, 110, 80, noise=0.1)
    return _of(x, y)._replace(bound=bound, slack=0.003)


def strangers(seed, bound=None):
    rng = np.random.default_rng(seed)
    x, y = (smooth_noise(rng, 3000, rng.choice([2, 5, 30]), 2) for _ in range(2))
    return Pair(x, y, (100, 100), bound=bound)


def alike_at_the_ends(seed, rows):
    """So much of x's end is like y's start, as two strides of any two walks are."""
    rng = np.random.default_rng(seed)
    x, y = smooth_noise(rng, 4000, 2), smooth_noise(rng, 4000, 2)
    y[:rows] = x[-rows:] + rng.normal(0, 0.3, (rows, 1))
    return Pair(x, y, (100, 100))
