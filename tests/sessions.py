"""Generated devices that watch one movement, each on its own clock."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

import warpwise as ww

FINE = 200  # Hz, at which the world is made


class Device(NamedTuple):
    values: np.ndarray
    rate: float
    true: np.ndarray

    def without(self, start, count):
        lost = np.arange(start, start + count)
        return Device(np.delete(self.values, lost, axis=0), self.rate, np.delete(self.true, lost))

    @property
    def recording(self):
        return ww.Recording(self.values, rate=self.rate)


def smooth_noise(rng, length, width, channels=1):
    noise = gaussian_filter1d(rng.normal(size=(length, channels)), width, axis=0)
    return noise / noise.std(0)


def world(rng, seconds, channels=2):
    return smooth_noise(rng, FINE * seconds, 5, channels)


def device(rng, signal, start, stop, rate, ppm=0, wander=0, order=0, noise=0.05):
    """It feels the signal, or one of its derivatives. `wander` is the swing of its drift, in ppm."""
    elapsed = np.arange(int((stop - start) * rate)) / rate
    swing = 1e-6 * wander * elapsed[-1] / (2 * np.pi) * np.sin(2 * np.pi * elapsed / elapsed[-1])
    true = start + elapsed * (1 + 1e-6 * ppm) + swing
    values = CubicSpline(np.arange(len(signal)) / FINE, signal)(true, order)
    return Device(values + noise * values.std(0) * rng.normal(size=values.shape), rate, true)


def synced(*devices, **options):
    return ww.sync([one.recording for one in devices], **options)


def misses(found, devices, k):
    """In seconds, for each row of device k."""
    return np.abs(found.times[k] - (devices[k].true - devices[0].true[0]))


def with_a_step(rng, values):
    values = values.copy()
    values[rng.integers(len(values) // 10, len(values) * 9 // 10) :, 0] += 20 * values[:, 0].std()
    return values


def with_zeros(rng, values):
    values = values + 30 * values.std(0)
    values[rng.integers(len(values) // 10, len(values) * 8 // 10) :][:60] = 0
    return values


def with_wild_samples(rng, values):
    values = values.copy()
    values[[0, rng.integers(len(values))]] -= 300 * values.std(0)
    return values


DAMAGE = {"a step": with_a_step, "zeros": with_zeros, "wild samples": with_wild_samples}
