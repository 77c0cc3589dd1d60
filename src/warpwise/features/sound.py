"""Sound as spectral frames. Two takes share their notes or their words, and not their waves."""

import numpy as np
from scipy.fft import next_fast_len, rfft
from scipy.signal.windows import hann

from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.recording import Recording
from warpwise.core.signals import NOT_ZERO, time_scale
from warpwise.core.types import Array

LEAST_RATE, MOST_CHANNELS, SHORTEST = 7000, 8, 0.5  # Hz, channels and seconds of what may be sound
BUZZING = 2e-3  # Seconds. A time scale this short is a wave's, from about 80 Hz up.
JUDGED = 200_000  # samples
BRIEF = 20  # Seconds. So short a take is likely speech, whose sounds are brief too.
HOP, BRIEF_HOP, WINDOW_HOPS = 0.02, 0.01, 3.2  # seconds between frames, and the hops that a frame lasts
LOWEST, HIGHEST = 80.0, 5000.0  # Hz
NARROW, BROAD = 12, 2  # bands in an octave: for notes, and for the sounds of speech at any pitch
QUIET = 0.03  # Of the loud bands' size. Below it lies the room's noise, which the logarithm must not bring up.
FRAMES_A_JOB = 2000


def is_sound(recording: Recording) -> bool:
    step, length = recording.step, recording.length
    if not step or step > 1 / LEAST_RATE or len(recording.names) > MOST_CHANNELS or length * step < SHORTEST:
        return False
    middle = np.asarray(recording.values)[max(length - JUDGED, 0) // 2 :][:JUDGED]
    middle = middle[~np.isnan(middle).any(1)]
    return len(middle) > 2 and time_scale(middle / (np.abs(middle).max() + NOT_ZERO)) * step < BUZZING


def frames_of(sound: Recording, among: list[Recording], runner: Runner) -> tuple[Array, Array]:
    """Log spectra with their rises, on a hop and bands that suit all of some sounds, and which of them are missing.

    The first frame is centred on the first sample, and the last on the last.
    """
    hop = BRIEF_HOP if max(other.duration for other in among) < BRIEF else HOP
    highest = min(HIGHEST, *(0.45 / (other.step or 1) for other in among))
    assert sound.step
    values, size = np.asarray(sound.values), round(WINDOW_HOPS * hop / sound.step)
    middles = np.linspace(0, len(values) - 1, round(len(values) * sound.step / hop) + 1).round().astype(np.int64)
    length, window = next_fast_len(size, True), hann(size).astype(np.float32)
    hertz = np.fft.rfftfreq(length, sound.step)
    bands = np.hstack([_bands(hertz[hertz <= 2 * highest], highest, count) for count in (NARROW, BROAD)])
    loudest = max(np.nanmax(values), -np.nanmin(values))

    def some(part: slice) -> Array:
        first, stop = middles[part][0] - size // 2, middles[part][-1] - size // 2 + size
        stretch = np.zeros(stop - first, np.float32)
        stretch[max(-first, 0) : len(values) - first] = values[max(first, 0) : stop].mean(1) / loudest
        windows = np.lib.stride_tricks.sliding_window_view(stretch, size)[middles[part] - middles[part][0]]
        return np.abs(rfft(windows * window, length)[:, : len(bands)]) @ bands

    sizes = np.vstack(list(runner.map(some, zip(blocks_of(len(middles), 1, FRAMES_A_JOB))))).astype(float)
    levels = np.log1p(sizes / (QUIET * np.nanpercentile(sizes[:: len(sizes) // JUDGED * 100 + 1], 95) + NOT_ZERO))
    features = np.c_[levels, np.maximum(np.diff(levels, axis=0, prepend=levels[:1]), 0)]
    return features, np.isnan(features) | sound.missing[middles].any(1, keepdims=True)


def _bands(hertz: Array, highest: float, in_an_octave: int) -> Array:
    """(bins, bands): triangles that are even in pitch, none narrower than a bin."""
    centres = LOWEST * 2 ** np.arange(0, np.log2(highest / LOWEST), 1 / in_an_octave)
    widths = np.maximum(centres * (2 ** (1 / in_an_octave) - 1), hertz[1])
    weights = np.maximum(1 - np.abs(hertz[:, None] - centres) / widths, 0)
    return (weights / np.sqrt(weights.sum(0))).astype(np.float32)
