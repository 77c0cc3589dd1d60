"""Video and M4A, by PyAV. A video's seconds count from its first frame."""

import re
from typing import Any

import av
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import serial_blas
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.core.video import SOUND, FrameClock
from warpwise.io.clock import STATED_NAME, steady
from warpwise.io.files import named_part, require_room
from warpwise.io.table import Column, Contents, Opening, Table
from warpwise.io.video.decoding import Decoder, Samples, Shrinker, Track, first_frame, opened, pictures_of, sounds_of
from warpwise.io.video.picture import HEIGHT, WIDTH, Picture

PICTURE = "picture"
THINNED_RATE = 12_000  # Hz, of the sound beside a picture. It holds all that is compared.
MISSED = 0.5  # Seconds. A file that ends no sooner before its stated end is whole.
Pieces = list[tuple[int, Array]]


def read(opening: Opening) -> Contents:
    file = opening.file
    with opened(file) as container:
        pictures, sounds = pictures_of(container), sounds_of(container)
        tracks = {name: own[0] for name, own in ((PICTURE, pictures), (SOUND, sounds)) if own}
        if not tracks:
            raise WarpwiseError(f"{file} has no picture and no sound that can be read.")
        wanted = [named_part(file, "stream", opening.part, list(tracks))] if opening.part else list(tracks)
        reading = _Reading(opening, container, {name: tracks[name] for name in wanted})
        with serial_blas(), progress("Decoding", container.size or 1) as advance:
            for track, frame, stamp in reading.decoder.frames(advance):
                reading.add(track, frame, stamp)
        streams = reading.streams(first_frame(file)[1] if pictures and PICTURE not in wanted else None)
        others = len(pictures[1:]) + len(sounds[1:])
        streams[0].notes[:0] = reading.damage() + [f"has {others} further track(s), which are not read"] * bool(others)
    return Contents(streams, format="video" if pictures else "compressed sound")


class _Reading:
    def __init__(self, opening: Opening, container: Any, tracks: dict[str, Track]) -> None:
        self.file, self.container, self.decoder = opening.file, container, Decoder(container, list(tracks.values()))
        self.picture, self.shrunk, self.stamps = Picture(), Shrinker(HEIGHT, WIDTH), list[float]()
        self.tracks, self.pieces, self.reached = tracks, Pieces(), 0.0
        self.own_rate = tracks[SOUND].codec_context.sample_rate if SOUND in tracks else THINNED_RATE
        self.samples = Samples(min(self.own_rate, THINNED_RATE) if PICTURE in tracks else self.own_rate)
        if SOUND in tracks:
            values = self.stated * self.samples.rate * tracks[SOUND].codec_context.channels
            require_room(4 * values, self.file)

    @property
    def stated(self) -> float:
        """The seconds that the header says that it lasts."""
        return (self.container.duration or 0) / av.time_base

    def add(self, track: Track, frame: Any, stamp: float) -> None:
        self.reached = max(self.reached, stamp)
        if track.type == "audio":
            self.pieces += self.samples.of(frame)
        elif not self.stamps or stamp > self.stamps[-1]:
            self.stamps.append(stamp)
            self.picture.add(self.shrunk(frame))
        else:
            self.decoder.damaged += 1

    def streams(self, zero: float | None) -> list[Table]:
        """`zero` is the stamp of the first frame, if the picture was not read."""
        self.pieces += self.samples.of(None)
        if len(self.stamps) < 2 if PICTURE in self.tracks else not self.pieces:
            what = f"only {len(self.stamps)} frame(s)" if PICTURE in self.tracks else "no sound"
            raise WarpwiseError(f"{self.file} is damaged or too short: {what} could be read.")
        rate = self.samples.rate
        if PICTURE not in self.tracks:
            first = self.pieces[0][0]
            stop = max(start + piece.shape[1] for start, piece in self.pieces)
            return [self._sound(first, stop, 0.0 if zero is None else first / rate - zero)]
        times = np.array(self.stamps) - self.stamps[0]
        signals, notes = self.picture.signals(times)
        columns = [Column(name, values, part="channel") for name, values in signals.items()]
        streams = [Table(columns, FrameClock(times, 1.0, name=STATED_NAME), PICTURE, notes=notes)]
        if self.pieces:
            first = round(self.stamps[0] * rate)
            streams.append(self._sound(first, first + round(times[-1] * rate) + 1, 0.0))
            if rate < self.own_rate:
                streams[1].notes.append(f"thinned from {self.own_rate:,} Hz; FILE:{SOUND} is read at that rate")
        return streams

    def _sound(self, first: int, stop: int, start: float) -> Table:
        """From one sample to another, with NaN where the track has none."""
        channels = len(self.pieces[0][1])
        require_room(4 * channels * (stop - first), self.file)
        values = np.full((channels, stop - first), np.nan, np.float32)
        for at, piece in self.pieces:
            low, high = max(at, first), min(at + piece.shape[1], stop)
            if low < high:
                values[:, low - first : high - first] = piece[:, low - at : high - at]
        columns = [Column("", channel, part="channel") for channel in values]
        return Table(columns, steady(stop - first, self.samples.rate, start), SOUND, named=False)

    def damage(self) -> list[str]:
        """Only the longest track need last as long as the file says, and its last frame may be shown for long."""
        read = self.reached - (self.container.start_time or 0) / av.time_base
        if self.decoder.restarted:
            return [f"was READ ONLY IN PART: its time stamps start again after {read:,.1f} s, as in joined files"]
        stated = max(map(self._stated_of, self.tracks.values()))
        longest_frame = np.diff(self.stamps).max() if len(self.stamps) > 1 else 0
        if read < stated - MISSED - longest_frame:
            return [f"is DAMAGED or CUT SHORT: only {read:,.1f} s of its {stated:,.1f} s could be read"]
        skipped = self.decoder.damaged
        return [f"is DAMAGED: {read:,.1f} s were read, less {skipped:,} or more frames that could not be"] * bool(
            skipped
        )

    def _stated_of(self, track: Track) -> float:
        """AVI's index, which gives the lengths, is lost with its end. Its header still counts the frames."""
        if self.container.format.name == "avi" and track.type == "video":
            return float(track.frames * track.time_base)
        if track.duration:
            return float(track.duration * track.time_base)
        if tag := re.fullmatch(r"(\d+):(\d+):([\d.]+)", track.metadata.get("DURATION", "")):  # Matroska's last stamp
            return (
                float(np.array(tag.groups(), float) @ [3600, 60, 1]) - (self.container.start_time or 0) / av.time_base
            )
        return self.stated if len(self.tracks) >= len(self.container.streams) else 0.0
