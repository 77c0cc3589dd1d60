"""Video and M4A are encoded again, since a copy could start only at a key frame. Every frame keeps its spacing."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.progress import progress
from warpwise.core.types import Array
from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.table import Table
from warpwise.io.video.decoding import (
    Decoder,
    Samples,
    Track,
    first_frame,
    opened,
    pictures_of,
    pixel_aspect,
    sounds_of,
)

# For each codec that is kept, its encoder, at a quality where the loss is hard to see.
FINEST = {"qmin": "2", "qmax": "2"}
ENCODERS = {
    "h264": ("libx264", {"crf": "17", "preset": "veryfast"}),
    "hevc": ("libx265", {"crf": "18", "preset": "superfast", "x265-params": "log-level=none"}),
    "vp9": ("libvpx-vp9", {"crf": "18", "b": "0", "deadline": "realtime", "cpu-used": "6"}),
    "mpeg4": ("mpeg4", FINEST),
    "mjpeg": ("mjpeg", FINEST),
    "prores": ("prores", {}),
    "ffv1": ("ffv1", {}),
    "rawvideo": ("rawvideo", {}),
}
SOUND_ENCODERS = {"aac": "aac", "mp3": "libmp3lame", "opus": "libopus", "ac3": "ac3", "flac": "flac", "alac": "alac"}
MOVIES = ".mp4", ".mov", ".m4v", ".m4a"
COLOURS = "color_range", "colorspace", "color_primaries", "color_trc"
BITS_A_CHANNEL = 96_000  # a second, at the least
OPUS_RATE = 48_000  # Hz
RUN_UP = 1.0  # seconds that are decoded before the start, which a sound's decoder needs
STAMP = 1e-6  # Seconds. A frame this near to an end is at it.


def cut(kept: Kept, table: Table) -> Cutting:
    with opened(kept.file) as container:
        pictures, sounds = pictures_of(container)[:1], sounds_of(container)
        notes = ["re-encoded"]
        for track in (*pictures, *sounds):
            if (codec := _codec(track, kept.file)) != _own_codec(track):
                notes.append(f"its {_own_codec(track)} became {codec}")
        if dropped := len(container.streams) - len(pictures) - len(sounds):
            notes.append(f"left out {dropped} other track(s), such as subtitles, time code or telemetry")

    def write(draft: Path) -> None:
        try:
            _write(kept, draft)
        except (av.FFmpegError, ValueError) as error:
            raise WarpwiseError(f"Cannot write the cut of {kept.file}: {getattr(error, 'strerror', error)}.") from None

    return Cutting(write, tuple(notes))


def _own_codec(track: Track) -> str:
    return track.codec_context.codec.canonical_name


def _codec(track: Track, file: Path) -> str:
    """Its own, if it can be. AVI cannot say by how much a compressed sound is late."""
    own, suffix = _own_codec(track), file.suffix.lower()
    if track.type == "video":
        return own if own in ENCODERS else "vp9" if suffix == ".webm" else "h264"
    if own.startswith("pcm_") and suffix not in (".mts", ".m2ts"):
        return own if re.fullmatch(r"pcm_[suf]\d+([lb]e)?", own) else "pcm_s16le"
    return "pcm_s16le" if suffix == ".avi" else own if own in SOUND_ENCODERS else "opus" if suffix == ".webm" else "aac"


def _write(kept: Kept, draft: Path) -> None:
    first, zero = first_frame(kept.file)
    start, stop = zero + kept.start, zero + kept.stop
    options = {"movie_timescale": "48000"} if draft.suffix in MOVIES else {}  # By default it has only milliseconds.
    with opened(kept.file) as source, av.open(str(draft), "w", options=options) as target:
        target.metadata.update({key: text for key, text in source.metadata.items() if "time" not in key.lower()})
        parts: dict[int, Any] = {own.index: _Picture(own, target, first, kept.file) for own in pictures_of(source)[:1]}
        parts |= {own.index: _Sound(own, target, kept.file) for own in sounds_of(source)}
        decoder, running = Decoder(source, [source.streams[index] for index in parts]), set(parts)
        with progress("Cutting", stop - start) as advance:
            reached = start
            for track, frame, stamp in decoder.frames_from(start - RUN_UP):
                if stamp > stop + RUN_UP:
                    running.discard(track.index)
                if not running:
                    break
                parts[track.index].add(frame, stamp, start, stop)
                advance(max(min(stamp, stop) - reached, 0))
                reached = max(reached, stamp)
        for part in parts.values():
            part.finish(start, stop)


class _Picture:
    def __init__(self, track: Track, target: Any, first: Any, file: Path) -> None:
        encoder, options = ENCODERS[_codec(track, file)]
        self.target, self.tick, self.last = target, Fraction(track.time_base), -1
        if file.suffix.lower() == ".avi":  # It has no stamps to put frames back in their order by.
            options = options | {"bf": "0"}
        if encoder == "mpeg4":  # It takes no finer ticks.
            self.tick = max(self.tick, Fraction(1, 60_000))
        self.stream = target.add_stream(encoder, track.average_rate or track.guessed_rate, options)
        own, context = track.codec_context, self.stream.codec_context
        context.width, context.height, context.thread_type = first.width, first.height, "AUTO"
        self.stream.time_base = context.time_base = self.tick
        formats = [known.name for known in context.codec.video_formats or [first.format]]
        context.pix_fmt = first.format.name if first.format.name in formats else formats[0]
        if first.format.has_palette and encoder == "rawvideo":  # The palette would be lost.
            context.pix_fmt = "bgr24"
        if encoder == "libx264" and (first.width % 2 or first.height % 2):  # It halves the colours only of even sizes.
            context.pix_fmt = "yuv444p"
        for name in COLOURS:
            setattr(context, name, getattr(own, name))
        context.sample_aspect_ratio = pixel_aspect(track)
        if own.codec_tag == "hvc1":  # Apple's players take HEVC by no other name.
            context.codec_tag = own.codec_tag
        if matrix := first.side_data.get("DISPLAYMATRIX"):
            self.stream.set_display_matrix(np.frombuffer(matrix, np.int32).tolist())

    def add(self, frame: Any, stamp: float, start: float, stop: float) -> None:
        if start - STAMP <= stamp <= stop + STAMP and (ticks := round((stamp - start) / self.tick)) > self.last:
            frame.duration = round(frame.duration * frame.time_base / self.tick) if frame.time_base else 0
            frame.pts, frame.time_base, frame.pict_type, self.last = ticks, self.tick, 0, ticks
            self.target.mux(self.stream.encode(frame))

    def finish(self, start: float, stop: float) -> None:
        self.target.mux(self.stream.encode())


class _Sound:
    """It is silent wherever the track had nothing, so that it starts with the picture."""

    def __init__(self, track: Track, target: Any, file: Path) -> None:
        own, codec = track.codec_context, _codec(track, file)
        self.target, self.rate = target, OPUS_RATE if codec == "opus" else own.sample_rate
        self.samples = Samples(self.rate, "dblp")
        self.layout = av.AudioLayout(f"{own.channels}c") if "channels" in own.layout.name else own.layout
        self.stream = target.add_stream(SOUND_ENCODERS.get(codec, codec), self.rate, layout=self.layout)
        self.stream.metadata.update(
            {key: track.metadata[key] for key in ("language", "title") if key in track.metadata}
        )
        context, self.written = self.stream.codec_context, 0
        context.bit_rate = max(own.bit_rate or 0, BITS_A_CHANNEL * own.channels * min(self.rate, 48_000) // 48_000)
        if own.format.name in [known.name for known in context.codec.audio_formats or ()]:
            context.format = own.format

    def add(self, frame: Any, stamp: float, start: float, stop: float) -> None:
        first, count = round(start * self.rate), round((stop - start) * self.rate) + 1
        for at, piece in self.samples.of(frame):
            while (silence := min(at - first, count) - self.written) > 0:
                self._encode(np.zeros((len(piece), min(silence, self.rate))))
            self._encode(piece[:, self.written - (at - first) :][:, : count - self.written])

    def finish(self, start: float, stop: float) -> None:
        self.add(None, stop, start, stop)
        self.target.mux(self.stream.encode())

    def _encode(self, samples: Array) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "dblp", self.layout)
            frame.sample_rate, frame.time_base, frame.pts = self.rate, Fraction(1, self.rate), self.written
            self.written += frame.samples
            self.target.mux(self.stream.encode(frame))
