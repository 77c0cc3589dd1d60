"""Sound as spectral frames. Two takes share their notes or their words, and not their waves."""

import numpy as np
from scipy.fft import next_fast_len, rfft

from warpwise.core.notes import hertz_of
from warpwise.core.parallel import Runner, blocks_of
from warpwise.core.recording import Recording
from warpwise.core.signals import NOT_ZERO, time_scale
from warpwise.core.types import Array
from warpwise.features.pitch import OCTAVE, at_one_loudness, is_score

LEAST_RATE, MOST_CHANNELS, SHORTEST = 7000, 8, 0.5  # Hz, channels and seconds of what may be sound
BUZZING = 2e-3  # Seconds. A time scale this short is a wave's, from about 80 Hz up.
JUDGED = 200_000  # samples
BRIEF = 20  # Seconds. So short a take is likely speech, whose sounds are brief too.
HOP, BRIEF_HOP, WINDOW_HOPS = 0.02, 0.01, 3.2  # seconds between frames, and the hops that a frame lasts
LOWEST, HIGHEST = hertz_of("E2"), 5000.0  # Hz
NARROW, BROAD = 12, 2  # bands in an octave: for notes, and for the sounds of speech at any pitch
QUIET = 0.03  # Of the loud bands' size. Below it lies the room's noise, which the logarithm must not bring up.
CHROMA_COPIES = 3  # So many weigh about as much as the bands. Chroma is the same for voices an octave apart.
HARMONICS = 6  # of a score's notes
FRAMES_A_JOB = 2000


def is_sound(recording: Recording) -> bool:
    step, length = recording.step, recording.length
    if not step or step > 1 / LEAST_RATE or len(recording.names) > MOST_CHANNELS or length * step < SHORTEST:
        return False
    middle = np.asarray(recording.values)[max(length - JUDGED, 0) // 2 :][:JUDGED]
    middle = middle[~np.isnan(middle).any(1)]
    return len(middle) > 2 and time_scale(middle / (np.abs(middle).max() + NOT_ZERO)) * step < BUZZING


def frames_of(recording: Recording, sounds: list[Recording], runner: Runner) -> tuple[Array, Array]:
    """Log spectra, chroma and their rises, on a hop and bands that suit some sounds, and which are missing.

    The recording is one of those, or a score. The first frame is centred on its first sample, and the last on the last.
    """
    levels, missing = levels_of(recording, sounds, runner)
    narrow = semitones(sounds)[0]
    chroma = at_one_loudness(levels[:, narrow] @ np.eye(OCTAVE)[np.arange(narrow.stop) % OCTAVE])
    levels = np.hstack([levels, *[chroma] * _copies(sounds)])
    features = np.c_[levels, np.maximum(np.diff(levels, axis=0, prepend=levels[:1]), 0)]
    return features, np.isnan(features) | missing.any(1, keepdims=True)


def levels_of(recording: Recording, sounds: list[Recording], runner: Runner) -> tuple[Array, Array]:
    """The log spectra alone, in the bands that `band_names` gives."""
    assert recording.step
    hop = BRIEF_HOP if _brief(sounds) else HOP
    count = round(recording.length * recording.step / hop) + 1
    middles = np.linspace(0, recording.length - 1, count).round().astype(np.int64)
    if is_score(recording):
        sizes = _played(recording, middles, _highest(sounds))
    else:
        sizes = _heard(recording, middles, round(WINDOW_HOPS * hop / recording.step), _highest(sounds), runner)
    levels = np.log1p(sizes / (QUIET * np.nanpercentile(sizes[:: len(sizes) // JUDGED * 100 + 1], 95) + NOT_ZERO))
    return levels, np.isnan(levels) | recording.missing[middles].any(1, keepdims=True)


def band_names(sounds: list[Recording]) -> list[str]:
    kinds = ("narrow", NARROW), ("broad", BROAD)
    return [f"{kind} {hertz:.0f} Hz" for kind, count in kinds for hertz in _centres(_highest(sounds), count)]


def semitones(sounds: list[Recording]) -> list[slice]:
    """The runs of a frame's features that rise by a semitone each: the narrow bands, chroma, and their rises."""
    narrow, broad = (len(_centres(_highest(sounds), count)) for count in (NARROW, BROAD))
    levels = [(0, narrow), *((narrow + broad + OCTAVE * k, OCTAVE) for k in range(_copies(sounds)))]
    rises = narrow + broad + OCTAVE * _copies(sounds)
    return [slice(shift + start, shift + start + count) for shift in (0, rises) for start, count in levels]


def _brief(sounds: list[Recording]) -> bool:
    return max(sound.duration for sound in sounds) < BRIEF


def _copies(sounds: list[Recording]) -> int:
    return 0 if _brief(sounds) else CHROMA_COPIES


def _highest(sounds: list[Recording]) -> float:
    return min(HIGHEST, *(0.45 / (sound.step or 1) for sound in sounds))


def _played(score: Recording, middles: Array, highest: float) -> Array:
    """(frames, bands), if each note were a plain tone with fading overtones."""
    harmonics = np.arange(1, HARMONICS + 1)
    hertz = np.outer([hertz_of(note) for note in score.names], harmonics)
    bands = _bands(hertz.ravel(), highest, 0.0).reshape(*hertz.shape, -1)
    return np.asarray(score.values)[middles] @ (bands / harmonics[:, None]).sum(1)


def _heard(sound: Recording, middles: Array, size: int, highest: float, runner: Runner) -> Array:
    """(frames, bands), from windows of so many samples."""
    values, length, window = np.asarray(sound.values), next_fast_len(size, True), np.hanning(size).astype(np.float32)
    hertz = np.fft.rfftfreq(length, sound.step or 1)
    bands = _bands(hertz[hertz <= 2 * highest], highest, hertz[1])
    bands /= np.sqrt(bands.sum(0))
    loudest = max(np.nanmax(values), -np.nanmin(values))

    def some(part: slice) -> Array:
        first, stop = middles[part][0] - size // 2, middles[part][-1] - size // 2 + size
        stretch = np.zeros(stop - first, np.float32)
        stretch[max(-first, 0) : len(values) - first] = values[max(first, 0) : stop].mean(1) / loudest
        windows = np.lib.stride_tricks.sliding_window_view(stretch, size)[middles[part] - middles[part][0]]
        return np.abs(rfft(windows * window, length)[:, : len(bands)]) @ bands

    return np.vstack(list(runner.map(some, zip(blocks_of(len(middles), 1, FRAMES_A_JOB))))).astype(float)


def _centres(highest: float, in_an_octave: int) -> Array:
    return LOWEST * 2 ** np.arange(0, np.log2(highest / LOWEST), 1 / in_an_octave)


def _bands(hertz: Array, highest: float, narrowest: float) -> Array:
    """(frequencies, bands): narrow triangles and then broad ones, even in pitch."""
    triangles = []
    for in_an_octave in (NARROW, BROAD):
        centres = _centres(highest, in_an_octave)
        widths = np.maximum(centres * (2 ** (1 / in_an_octave) - 1), narrowest)
        triangles.append(np.maximum(1 - np.abs(hertz[:, None] - centres) / widths, 0))
    return np.hstack(triangles).astype(np.float32)
