"""Channels that are pitches, a semitone apart: chroma, a piano roll, or a sound's narrow bands."""

import numpy as np

from warpwise.core.notes import NOTES
from warpwise.core.recording import Recording
from warpwise.core.signals import NOT_ZERO
from warpwise.core.types import Array

OCTAVE = 12
PITCH_COUNTS = OCTAVE, 88, len(NOTES)  # of chroma, of a piano, and of MIDI
LIKELY_KEYS = 3
SILENT = 0.03  # of the usual loudness, below which a frame is not turned up


def is_score(recording: Recording) -> bool:
    """Whether it is a piano roll in seconds, as a MIDI file is read."""
    return bool(recording.step) and set(recording.names) <= set(NOTES) and len(recording.names) > OCTAVE


def may_be_pitches(values: Array, missing: Array) -> bool:
    return values.shape[1] in PITCH_COUNTS and not (values < 0)[~missing].any()


def at_one_loudness(values: Array) -> Array:
    loudness = np.sqrt(np.nansum(np.square(values), axis=1, keepdims=True))
    return values / (loudness + SILENT * loudness.mean() + NOT_ZERO)


def transposed(channels: int, semitones: list[slice], key: int) -> Array:
    """The order of the channels that raises each run of semitones by `key`."""
    order = np.arange(channels)
    for run in semitones:
        order[run] = np.roll(order[run], key)
    return order


def likely_keys(x: Array, y: Array, semitones: list[slice] | None) -> list[int]:
    """The shifts of y, within an octave, that bring its usual pitches closest to x's, if any rival no shift."""
    a, b = (series[:, (semitones or [slice(None)])[0]].mean(0) for series in (x, y))
    reach = min(OCTAVE, len(a) // 2)
    a, b = (profile - (np.roll(profile, 1) + np.roll(profile, -1)) / 2 for profile in (a, b))  # Notes, and not timbre.
    fits = {key: float(a @ np.roll(b, key)) for key in range(-reach, reach + 1)}
    return [
        key for key in sorted(fits, key=fits.__getitem__, reverse=True)[:LIKELY_KEYS] if fits[key] > fits[0] / 2 and key
    ]
