"""MIDI, by mido, as a piano roll: a channel for each key, in which a note starts at its velocity and fades."""

from collections.abc import Iterator
from typing import NamedTuple

import mido
import numpy as np

from warpwise.core.notes import NOTES
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.table import Column, Contents, Opening, Table

RATE = 50  # rows a second
KEYS = range(NOTES.index("A0"), NOTES.index("C8") + 1)  # a piano's
FADING = 1.0  # seconds in which a held note falls by a factor of e
LOUDEST = 127
DRUMS = 9  # the channel whose notes are no pitches


class Note(NamedTuple):
    key: int
    start: float
    stop: float
    velocity: int


def read(opening: Opening) -> Contents:
    played = list(_notes(mido.MidiFile(opening.file, clip=True)))
    notes = [note for note in played if note.key in KEYS]
    if not notes:
        return Contents([])
    length = round(max(note.stop for note in notes) * RATE) + 2
    require_room(8 * length * len(KEYS), opening.file)
    roll = np.zeros((len(KEYS), length))
    for key, start, stop, velocity in notes:
        first = round(start * RATE)
        held = np.arange(max(round(stop * RATE) - first, 1))
        roll[key - KEYS[0], first + held] += velocity / LOUDEST * np.exp(-held / RATE / FADING)
    columns = [Column(NOTES[key], channel, part="channel") for key, channel in zip(KEYS, roll)]
    left_out = len(played) - len(notes)
    remarks = [f"left out {left_out:,} note(s) beyond a piano's keys"] * bool(left_out)
    return Contents([Table(columns, steady(length, RATE), notes=remarks)])


def _notes(midi: mido.MidiFile) -> Iterator[Note]:
    """A note lasts until it is let go or struck again, or else to the end."""
    now, sounding = 0.0, dict[tuple[int, int], Note]()
    for message in midi:
        now += message.time
        if message.type not in ("note_on", "note_off") or message.channel == DRUMS:
            continue
        if note := sounding.pop((message.channel, message.note), None):
            yield note._replace(stop=now)
        if message.type == "note_on" and message.velocity:
            sounding[message.channel, message.note] = Note(message.note, now, now, message.velocity)
    yield from (note._replace(stop=now) for note in sounding.values())
