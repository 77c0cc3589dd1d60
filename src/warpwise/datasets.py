"""Generated recordings whose true timing is known, for trying and measuring the methods."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from warpwise.alignment.paths import path_through
from warpwise.core.events import Events
from warpwise.core.recording import Recording
from warpwise.core.types import Array

Seed = int | np.random.Generator


class Pair(NamedTuple):
    """Two series, and for each sample of y its true fractional index in x."""

    x: Array
    y: Array
    x_index: Array

    @property
    def path(self) -> Array:
        """The true path."""
        return path_through(self.x_index, np.arange(len(self.y), dtype=float))


class Recorded(NamedTuple):
    """What one device recorded, the rate that it states, and the true time of each row."""

    values: Array
    rate: float
    times: Array


def smooth_curve(rng: np.random.Generator, bends: int, channels: int) -> CubicSpline:
    """A random smooth function on [0, 1], of about unit size."""
    return CubicSpline(np.linspace(0, 1, bends), rng.normal(size=(bends, channels)))


def varying_clock(rng: np.random.Generator, length: int, unsteadiness: float = 0.35) -> Array:
    """Rising times from 0 to 1, whose log speed wanders with the given standard deviation."""
    log_speed = unsteadiness * smooth_curve(rng, 6, 1)(np.linspace(0, 1, length - 1))[:, 0]
    elapsed = np.r_[0, np.exp(log_speed).cumsum()]
    return elapsed / elapsed[-1]


def multimodal() -> Pair:
    """Make a non-linear pair in which x takes some values three times, and y once.

    Returns
    -------
    Pair
        `x` and `y`, with the true `x_index` and `path`.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 4.2.
    """
    z = np.arange(1, 1001) / 1000
    return Pair((z + 0.4 * np.sin(2 * np.pi * z))[:, None], z[::2, None], np.linspace(0, 999, 500))


def non_gaussian(noise: float = 2.4, *, length: int = 300, seed: Seed = 0) -> Pair:
    """Make two affine views of a plane curve: a random spline with a bend every twenty samples.

    Parameters
    ----------
    noise : float
        The size of the exponential noise, where the signal is about 4.
    length : int
        Of x. y is up to a fifth longer or shorter.
    seed : int or numpy.random.Generator

    Returns
    -------
    Pair
        `x` and `y`, with the true `x_index` and `path`.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 4.2.
    The paper does not give its curve.
    """
    rng = np.random.default_rng(seed)
    curve = smooth_curve(rng, max(length // 20, 6), 2)
    clock = varying_clock(rng, int(length * rng.uniform(0.8, 1.2)))

    def view(times: Array) -> Array:
        angle = rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        clean = curve(times) * rng.uniform(2.5, 5.5, 2) @ turn + rng.uniform(-5, 5, 2)
        return clean + noise * (rng.exponential(size=clean.shape) - 1)

    return Pair(view(np.linspace(0, 1, length)), view(clock), clock * (length - 1))


def camera_and_wrist(*, seed: Seed = 0) -> Pair:
    """Make a hand's position in centimetres, and a repeat of the gesture as a three-axis wrist sensor feels it.

    Parameters
    ----------
    seed : int or numpy.random.Generator

    Returns
    -------
    Pair
        `x` and `y`, with the true `x_index` and `path`.
    """
    rng = np.random.default_rng(seed)
    hand = smooth_curve(rng, 22, 2)
    clock = varying_clock(rng, 520)
    position = 20 * hand(np.linspace(0, 1, 600)) + rng.normal(0, 0.5, (600, 2))
    felt = 2 * np.sin(hand(clock) @ rng.normal(0, 0.6, (2, 3)))  # gravity, on axes that tilt as the hand moves
    return Pair(position, felt + rng.normal(0, 0.06, felt.shape), clock * 599)


def two_performances(*, seed: Seed = 0) -> Pair:
    """Make the twelve pitch classes of a tune, 20 times a second. The second player repeats a passage and cuts another.

    Parameters
    ----------
    seed : int or numpy.random.Generator

    Returns
    -------
    Pair
        `x` and `y`, with the true `x_index`. It steps back at the repeat, so the pair has no one `path`.
    """
    rng = np.random.default_rng(seed)
    chords, lengths = rng.random((120, 12)) ** 4, rng.integers(6, 15, 120)
    x, order = np.repeat(chords, lengths, 0), np.r_[0:50, 25:80, 100:120]
    played = np.rint(lengths[order] * np.exp(rng.normal(0.05, 0.15, len(order)))).astype(int)
    starts = np.cumsum(lengths) - lengths
    x_index = np.concatenate([starts[k] + (np.arange(n) + 0.5) * lengths[k] / n - 0.5 for k, n in zip(order, played)])
    y = np.repeat(chords[order], played, 0)
    return Pair(x + 0.1 * rng.random(x.shape), y + 0.1 * rng.random(y.shape), x_index)


def _walk(rng: np.random.Generator) -> CubicSpline:
    """The heel's pitch in degrees, over 70 seconds of strides that vary a little."""
    seconds = 70
    t = np.linspace(0, seconds, 200 * seconds)
    pace, vigour = np.exp(0.08 * smooth_curve(rng, seconds, 2)(t / seconds)).T
    stride = 2 * np.pi * np.cumsum(0.9 * pace) * t[1]
    pitch = vigour * (25 * np.sin(stride) + 12 * np.sin(2 * stride + 1) + 4 * np.sin(3 * stride))
    return CubicSpline(t, pitch + smooth_curve(rng, 12 * seconds, 1)(t / seconds)[:, 0])


def three_devices(*, seed: Seed = 0) -> list[Recorded]:
    """Make a minute's walk as a camera, a gyroscope on the shoe and a goniometer on the ankle record it.

    The shoe's sensor is switched on 3.2 s after the camera, whose clock gains 110 ppm on it. The goniometer starts
    7.5 s after the camera, its clock runs 60 ppm fast, and it loses half a second after 25 s.

    Parameters
    ----------
    seed : int or numpy.random.Generator

    Returns
    -------
    list of Recorded
        Each has `values`, its stated `rate`, and the true `times` of its rows on the camera's clock.
    """
    rng = np.random.default_rng(seed)
    heel = _walk(rng)
    seen_at = np.arange(6000) / 100
    felt_at = 3.2 + np.arange(60 * 128) / 128 * (1 + 110e-6)
    bent_at = 7.5 + np.delete(np.arange(3000), slice(1250, 1275)) / 50 * (1 - 60e-6)
    seen = np.c_[heel(seen_at), 60 + 2.1 * np.abs(heel(seen_at))] + rng.normal(0, [0.1, 0.5], (6000, 2))
    felt = heel(felt_at, 1)[:, None] * [0.95, 0.3] + rng.normal(0, 2, (len(felt_at), 2))
    bent = 90 - 0.4 * heel(bent_at)[:, None] + rng.normal(0, 0.1, (len(bent_at), 1))
    return [Recorded(seen, 100, seen_at), Recorded(felt, 128, felt_at), Recorded(bent, 50, bent_at)]


def pulses_and_licks(*, seed: Seed = 0) -> tuple[Recording, Events]:
    """Make two minutes of pulses at random intervals, as a rig samples them and as a box lists them among its licks.

    The box misses a tenth of the pulses. Its clock reads 12.5 s more than the rig's, and runs 80 ppm fast.

    Parameters
    ----------
    seed : int or numpy.random.Generator

    Returns
    -------
    Recording, Events
        The line in volts at 500 Hz, and the list with its labels under ``event``.
    """
    rng = np.random.default_rng(seed)
    pulses = np.cumsum(rng.uniform(0.2, 1.4, 150))
    high = np.searchsorted(np.add.outer(pulses, [0, 0.05]).ravel(), np.arange(60_000) / 500) % 2
    listed, licks = pulses[rng.random(len(pulses)) > 0.1], rng.uniform(0, 120, 25)
    times, kinds = np.r_[listed, licks], np.repeat(["pulse", "lick"], [len(listed), len(licks)])
    log = Events(12.5 + (1 + 80e-6) * np.sort(times), {"event": kinds[np.argsort(times)]})
    return Recording(3.3 * high + rng.normal(0, 0.03, len(high)), rate=500, names=["TTL [V]"]), log


def ellipse(angles: Array, a: float = 2.0, b: float = 1.0) -> Array:
    """Marteau's ellipse, centred on (1, 0.5)."""
    return np.c_[1 + a * np.cos(angles), 0.5 + b * np.sin(angles)]


def noisy_ellipses(count: int = 20, *, seed: Seed = 0) -> tuple[list[Array], list[Array]]:
    """Make ellipses of two turns at about 1 Hz, sampled at 400 Hz, with noise of 1.5.

    Parameters
    ----------
    count : int
    seed : int or numpy.random.Generator

    Returns
    -------
    noisy, clean : list of ndarray

    References
    ----------
    Marteau (2019), On the separation of shape and temporal patterns in time series, Figure 1.
    """
    rng = np.random.default_rng(seed)
    clean = []
    for _ in range(count):
        angles = np.linspace(0, 4 * np.pi, round(800 / rng.uniform(0.9, 1.1))) + rng.uniform(-0.25, 0.25)
        clean.append(ellipse(angles, rng.uniform(1, 3), rng.uniform(0.5, 1.5)))
    return [series + rng.normal(0, 1.5, series.shape) for series in clean], clean


def _stride(rng: np.random.Generator, t: Array, swing: float) -> Array:
    knee = 5 + 16 * np.exp(-(((t - 0.15) / 0.07) ** 2)) + swing * np.exp(-(((t - 0.72) / 0.11) ** 2))
    hip = 10 + rng.normal(22, 1) * np.cos(2 * np.pi * (t + 0.03))
    return np.c_[knee, hip] + rng.normal(0, 1.5, (len(t), 2))


def gait_cycles(count: int = 20, *, seed: Seed = 0) -> list[Array]:
    """Make knee and hip angles over single strides. Stride 4 has a stiff knee, and stride 11 is slow.

    Parameters
    ----------
    count : int
    seed : int or numpy.random.Generator

    Returns
    -------
    list of ndarray
        Each is (time, 2), in degrees.
    """
    rng, strides = np.random.default_rng(seed), []
    for k in range(count):
        t = varying_clock(rng, int(rng.integers(100, 125) * (1.7 if k == 11 else 1)), 0.12)
        strides.append(_stride(rng, t, rng.normal(55, 2) * (0.45 if k == 4 else 1)))
    return strides


def two_clinics(count: int = 12, *, seed: Seed = 0) -> dict[str, list[Array]]:
    """Make one stride of each of some controls and patients. The patients bend the knee less, and do so later.

    Parameters
    ----------
    count : int
        In each group.
    seed : int or numpy.random.Generator

    Returns
    -------
    dict
        Under "control" and "patients", a list of knee and hip angles, each (time, 2) in degrees.
    """
    rng = np.random.default_rng(seed)

    def stride(swing: float, delay: float) -> Array:
        t = varying_clock(rng, int(rng.integers(100, 125)), 0.12)
        return _stride(rng, t - delay * np.sin(np.pi * t), rng.normal(swing, 2))

    return {
        "control": [stride(55, 0) for _ in range(count)],
        "patients": [stride(46, 0.045) for _ in range(count)],
    }


def signatures(count: int = 10, *, seed: Seed = 0) -> tuple[list[dict[str, Array]], list[dict[str, Array]]]:
    """Make an invented writer's signatures, and forgeries that copy the line well but slowly.

    Parameters
    ----------
    count : int
        Of each kind.
    seed : int or numpy.random.Generator

    Returns
    -------
    genuine, forged : list of dict
        Each has the columns x, y, time and pressure.
    """
    rng = np.random.default_rng(seed)
    letters, pressing = smooth_curve(rng, 13, 4), smooth_curve(rng, 14, 1)
    loops = rng.uniform(7, 10)

    def signed(seconds: float, unsteadiness: float, care: float, pressure: CubicSpline) -> dict[str, Array]:
        t = varying_clock(rng, round(100 * seconds), unsteadiness)
        habit = letters(t) + care * smooth_curve(rng, 13, 4)(t)
        angle = 2 * np.pi * loops * t + 0.6 * habit[:, 0]
        height = 0.55 * np.exp(0.45 * habit[:, 1]) * (1 + 1.6 * np.exp(-((t / 0.1) ** 2)))
        y = height * np.sin(angle) + 0.15 * habit[:, 2]
        x = 8 * t + 0.4 * np.exp(0.3 * habit[:, 3]) * np.cos(angle) + 0.3 * y
        pressed = np.where(
            np.abs(t - 0.42) < 0.025, 0, np.clip(500 + 130 * pressure(t)[:, 0] + 40 * habit[:, 2], 20, None)
        )
        ink = (np.c_[x, y] * rng.uniform(500, 700) + rng.uniform(2000, 4000, 2)).round()
        return {"x": ink[:, 0], "y": ink[:, 1], "time": 10.0 * np.arange(len(t)), "pressure": pressed.round()}

    genuine = [signed(rng.uniform(2.1, 2.4), 0.1, 0.25, pressing) for _ in range(count)]
    return genuine, [signed(rng.uniform(3.2, 5), 0.35, 0.4, smooth_curve(rng, 14, 1)) for _ in range(count)]
