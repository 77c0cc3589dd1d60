"""WAV, FLAC, OGG, MP3 and AIFF, by soundfile."""

import soundfile

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.table import Column, Contents, Opening, Table

MOSTLY = 0.9  # of a file's bytes are sound
FINER_THAN_SINGLES = ("PCM_32", "DOUBLE")


def read(opening: Opening) -> Contents:
    with opening.file.open("rb") as stream, soundfile.SoundFile(stream) as sound:
        require_room(4 * sound.frames * sound.channels, opening.file)
        samples = sound.read(
            sound.frames, dtype="float64" if sound.subtype in FINER_THAN_SINGLES else "float32", always_2d=True
        )
        if sound.format == "MP3" and stream.tell() < MOSTLY * opening.file.stat().st_size:
            raise WarpwiseError(f"{opening.file} does not state its length, so only a part is decoded. Save it as WAV.")
        columns = [Column("", channel, part="channel") for channel in samples.T]
        notes = ["is shorter than its header states"] * ("should be" in sound.extra_info)
        table = Table(columns, steady(len(samples), sound.samplerate), named=False, notes=notes)
        return Contents([table] if len(samples) else [])
