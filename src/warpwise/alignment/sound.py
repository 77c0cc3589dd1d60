"""y's sound on x's clock, as a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.resampling import places_at, resampled_at
from warpwise.core.timemap import TimeMap
from warpwise.core.video import Video
from warpwise.core.writing import Writer

if TYPE_CHECKING:
    from warpwise.alignment.result import Alignment

SOUNDS = (".wav", ".flac", ".ogg")
LEAST_RATE = 4000  # Hz
AT_ONCE, WRITTEN_AT_ONCE = 1 << 21, 1 << 16  # Samples. The Vorbis encoder overflows its stack on more.


def sound_writer(alignment: Alignment) -> Writer:
    """As long as x, at x's rate if it is sound too, and silent where y was not running."""
    x, y = alignment.x_recording, alignment.y_recording
    if not (x.step and y.step and y.step <= 1 / LEAST_RATE):
        remedy = f"Give y as {y.name}:sound" if isinstance(y, Video) and y.sound else "Write a table"
        raise WarpwiseError(f"A sound file needs a clock in x, and at least {LEAST_RATE:,} Hz in y. {remedy}.")
    if not alignment.by_clocks:
        raise WarpwiseError(
            "No steady clocks were found, and a sound that is warped changes its pitch. Write a table or the path."
        )
    try:
        import soundfile
    except ModuleNotFoundError:
        raise WarpwiseError(
            'Writing sound needs soundfile. In the project\'s folder, run: pip install ".[formats]"'
        ) from None
    rate, y_step = round(1 / (x.step if x.step <= 1 / LEAST_RATE else y.step)), y.step
    to_x = TimeMap(alignment.time_map.source - y.start, alignment.time_map.target - x.start)
    count, loudest = round(x.duration * rate) + 1, max(np.nanmax(y.given), -np.nanmin(y.given), 1.0)

    def write(file: Path) -> None:
        subtype = "VORBIS" if file.suffix == ".ogg" else "PCM_24"
        long = file.suffix == ".wav" and 3 * count * len(y.names) >= 2**32 - 1024
        with (
            soundfile.SoundFile(file, "w", rate, len(y.names), subtype, format="RF64" if long else None) as sound,
            Runner(None) as runner,
            progress("Writing", count) as advance,
        ):
            for start in range(0, count, AT_ONCE):
                times = np.arange(start, min(start + AT_ONCE, count)) / rate
                places = np.where(
                    (times < to_x.target[0]) | (times > to_x.target[-1]), np.nan, places_at(to_x, times, y)
                )
                samples = np.nan_to_num(resampled_at(y, places, 1 / rate / y_step, runner, band_limited=True)) / loudest
                for first in range(0, len(samples), WRITTEN_AT_ONCE):
                    sound.write(samples[first : first + WRITTEN_AT_ONCE].clip(-1, 1))
                advance(len(times))

    return write
