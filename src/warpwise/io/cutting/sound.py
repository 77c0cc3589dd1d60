"""Sound keeps its rate, its channels and its depth."""

from pathlib import Path

import soundfile

from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.table import Table

AT_ONCE = 1 << 16  # Samples. The Vorbis encoder overflows its stack on more.
NOT_CUT = "GSM", "G72", "NMS", "DWVW"  # They cannot seek.
ONLY_READ = "MPEG_LAYER_I", "MPEG_LAYER_II"
EXACT = "PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW"


def cut(kept: Kept, table: Table) -> Cutting | None:
    own = soundfile.info(kept.file)
    if own.subtype.startswith(NOT_CUT) or own.subtype in ONLY_READ:
        return None
    exact = own.subtype.startswith(EXACT)

    def write(draft: Path) -> None:
        kind = "int32" if own.subtype.startswith(("PCM", "ULAW", "ALAW")) else "float64"
        with (
            soundfile.SoundFile(kept.file) as whole,
            soundfile.SoundFile(draft, "w", own.samplerate, own.channels, own.subtype, own.endian, own.format) as part,
        ):
            for name, text in whole.copy_metadata().items():
                setattr(part, name, text)
            whole.seek(int(kept.rows[0]))
            for block in whole.blocks(AT_ONCE, frames=len(kept.rows), dtype=kind):
                part.write(block)

    return Cutting(write, () if exact else ("was compressed again",))
