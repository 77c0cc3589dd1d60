"""The notes of MIDI, by their numbers."""

PITCH_CLASSES = "C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"
NOTES = [f"{name}{octave}" for octave in range(-1, 10) for name in PITCH_CLASSES][:128]


def hertz_of(note: str) -> float:
    return 440 * 2 ** ((NOTES.index(note) - NOTES.index("A4")) / 12)
