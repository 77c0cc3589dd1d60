"""Opening a video, and decoding its tracks with every frame and every sample at its own time stamp."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array

# FFmpeg goes by the content, and would also follow a playlist to other files and to the network.
CONTAINERS = "mov,matroska,avi,mpegts"
BREAK = 0.02  # Seconds. A sound's stamps that stray less from its count of samples are only rounded.
RESTART = 1.0  # Seconds. Stamps that step back so far are those of another file, joined on.
Track = Any  # One of PyAV's streams. Its versions differ in their types.


@contextmanager
def opened(file: Path) -> Iterator[InputContainer]:
    try:
        container = av.open(str(file.absolute()), options={"format_whitelist": CONTAINERS})
    except av.FFmpegError as error:
        raise WarpwiseError(
            f"{file} is damaged, cut short or misnamed, and none of it could be read ({error.strerror}). "
            "A camera writes its index last, so a recording that was interrupted needs a repair program."
        ) from None
    with container:
        yield container


def pictures_of(container: InputContainer) -> list[Track]:
    """A cover or a thumbnail is none."""
    return [track for track in container.streams.video if Disposition.attached_pic not in track.disposition]


def sounds_of(container: InputContainer) -> list[Track]:
    """Those that can be decoded. A phone adds one for spatial sound that cannot."""
    return [track for track in container.streams.audio if track.codec_context and track.codec_context.sample_rate]


class Decoder:
    """Gives each track's frames with their stamps in seconds, and goes on past damage, which it counts."""

    def __init__(self, container: InputContainer, tracks: Sequence[Track]) -> None:
        self.container, self.tracks, self.damaged = container, tracks, 0
        self.restarted = False  # whether it stopped where the stamps start again
        self._counts = Counter[int]()
        for track in tracks:
            if track.codec_context is None:
                raise WarpwiseError(f"{container.name} has a {track.type} track in a codec that cannot be decoded.")
            track.codec_context.thread_type = "AUTO"

    def frames(self, advance: Callable[[float], None] = lambda _: None) -> Iterator[tuple[Track, Any, float]]:
        """`advance` is told of the bytes that are read."""
        latest: dict[int, float] = {}
        for packet in self._packets():
            advance(packet.size)
            try:
                decoded = packet.decode()
            except av.FFmpegError:
                self.damaged += 1
                continue
            for frame in decoded:
                self.damaged += frame.is_corrupt
                if (stamp := self._stamp(packet.stream, frame)) is not None and not frame.is_corrupt:
                    if stamp < latest.get(packet.stream.index, stamp) - RESTART:
                        self.restarted = True
                        return
                    latest[packet.stream.index] = stamp
                    yield packet.stream, frame, stamp

    def frames_from(self, stamp: float) -> Iterator[tuple[Track, Any, float]]:
        """From that stamp or before. MPEG-TS has no index of its key frames, and a palette comes with the first."""
        formats = [track.codec_context.format for track in self.tracks if track.type == "video"]
        if self.container.format.name != "mpegts" and not any(own and own.has_palette for own in formats):
            with suppress(av.FFmpegError):
                self.container.seek(round(max(stamp, 0) * av.time_base))
        return self.frames()

    def _packets(self) -> Iterator[Any]:
        try:
            yield from self.container.demux(*self.tracks)
        except av.FFmpegError:
            self.damaged += 1

    def _stamp(self, track: Track, frame: Any) -> float | None:
        """AVI stamps its packets in the order of decoding, and the last frames that come out have none."""
        if track.type != "video" or self.container.format.name != "avi":
            return None if frame.pts is None else float(frame.pts * track.time_base)
        stamp = self._counts[track.index] if frame.dts is None else frame.dts
        self._counts[track.index] = stamp + max(round(1 / (track.guessed_rate * track.time_base)), 1)
        return float(stamp * track.time_base)


class Shrinker:
    """Frames as small arrays, the right way up."""

    def __init__(self, height: int, width: int, colours: str = "gray") -> None:
        self.size, self.colours, self.reformatter = (width, height), colours, VideoReformatter()
        self.turns: int | None = None

    def __call__(self, frame: Any) -> Array:
        if self.turns is None:
            self.turns = quarter_turns(frame)
        width, height = self.size[:: -1 if self.turns % 2 else 1]
        small = self.reformatter.reformat(frame, width, height, self.colours, interpolation="AREA", threads=1)
        return np.rot90(small.to_ndarray(), self.turns)


def pixel_aspect(track: Track) -> Fraction:
    with warnings.catch_warnings(action="ignore"):  # PyAV warns that it will prefer the container's, as we do.
        return Fraction(track.sample_aspect_ratio or 1)


def quarter_turns(frame: Any) -> int:
    """Anticlockwise, as its rotation flag asks."""
    return round(frame.rotation / 90) % 4


class Samples:
    """One track's sound as (channels, samples) pieces, each with its first sample's number by the stamps."""

    def __init__(self, rate: int, precision: str = "fltp") -> None:
        self.rate, self.precision = rate, precision
        self._resampler: Any = None
        self._layout: Any = None
        self._shape: tuple = ()
        self._next: int | None = None

    def of(self, frame: Any) -> Iterator[tuple[int, Array]]:
        """None, in place of a frame, gives what is left. A track may change its channels or its rate as it goes."""
        shape = frame and (frame.format.name, frame.layout.name, frame.sample_rate)
        if shape != self._shape and self._resampler:
            yield from self._placed(self._resampler.resample(None))
        if frame and shape != self._shape:
            self._layout = self._layout or frame.layout
            self._resampler = av.AudioResampler(self.precision, self._layout, self.rate)
        self._shape = shape
        if frame:
            yield from self._placed(self._resampler.resample(frame))

    def _placed(self, pieces: list[Any]) -> Iterator[tuple[int, Array]]:
        for piece in pieces:
            first = round(piece.time * self.rate)
            if self._next is not None and abs(first - self._next) < BREAK * self.rate:
                first = self._next
            self._next = first + piece.samples
            yield first, piece.to_ndarray()


def first_frame(file: Path) -> tuple[Any, float]:
    """With its stamp, from which the file's seconds count. It is the picture's, if there is one."""
    with opened(file) as container:
        for _, frame, stamp in Decoder(container, (pictures_of(container) or sounds_of(container))[:1]).frames():
            return frame, stamp
    raise WarpwiseError(f"{file} is damaged: not one frame could be read.")


def frame_at(file: Path, seconds: float, height: int) -> Array:
    """The frame that is nearest to so many seconds after the first, in colour."""
    (best, zero), miss = first_frame(file), seconds
    with opened(file) as container:
        track = pictures_of(container)[0]
        for _, frame, stamp in Decoder(container, [track]).frames_from(zero + seconds):
            if abs(stamp - zero - seconds) < miss:
                best, miss = frame, abs(stamp - zero - seconds)
            if stamp - zero >= seconds:
                break
        aspect = best.width * float(pixel_aspect(track)) / best.height
    width = height / aspect if quarter_turns(best) % 2 else height * aspect
    return Shrinker(height, max(round(width), 1), "rgb24")(best)
