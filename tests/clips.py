"""Generated scenes, and files of them."""

from fractions import Fraction

import av
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter, map_coordinates

HEIGHT, WIDTH, RATE = 48, 64, 16_000
DOWN, ACROSS = np.mgrid[:HEIGHT, :WIDTH]


def wandering(seed, channels=2, pace=0.4):
    """A smooth function of seconds, from about 0 to 1."""
    rng = np.random.default_rng(seed)
    turns = np.cumsum(rng.uniform(pace / 3, 1.7 * pace, 400)) - 1
    return CubicSpline(turns, rng.uniform(0.15, 0.85, (len(turns), channels)))


def ball(places):
    """Before a fixed camera."""
    return np.array([40 + 180 * (5 - np.hypot(ACROSS - x, DOWN - y)).clip(0, 1) for x, y in places * [WIDTH, HEIGHT]])


def wall(places):
    """As a camera sees it that turns right and down by so many of its widths."""
    pattern = gaussian_filter(np.random.default_rng(0).normal(size=(200, 200)), 1.5)
    seen = [map_coordinates(pattern, [DOWN + y, ACROSS + x], order=1) for x, y in WIDTH * places]
    return (128 + 40 * np.array(seen) / pattern.std()).clip(0, 255)


def numbered(count):
    """Each frame shows its number in eight bars."""
    bars = (np.arange(count)[:, None] >> np.arange(8)) % 2
    return np.broadcast_to(30 + 190 * bars.repeat(WIDTH // 8, 1)[:, None], (count, HEIGHT, WIDTH))


def numbers_in(file):
    """The numbers that its frames show, and their stamps."""
    with av.open(str(file)) as clip:
        frames = list(clip.decode(video=0))
    bars = [frame.to_ndarray(format="gray")[HEIGHT // 2, WIDTH // 16 :: WIDTH // 8] > 128 for frame in frames]
    return np.array(bars) @ 2 ** np.arange(8), np.array([frame.time for frame in frames])


def noise(seconds, seed=0, rate=RATE):
    return gaussian_filter(np.random.default_rng(seed).normal(0, 0.3, round(seconds * rate)), rate / RATE)


def write(file, times=(), frames=(), sound=None, late=0.0, codecs=("libx264", "aac"), turned=0, rate=RATE, **options):
    """`times` are the frames' stamps, and the sound starts `late` seconds after the first."""
    tick = Fraction(1, 30 if file.suffix == ".avi" else 30_000)
    options |= {"movie_timescale": "48000"} if file.suffix.lower() in (".mp4", ".mov", ".m4a") else {}
    with av.open(str(file), "w", options=options) as clip:
        if len(frames):
            quick = {"preset": "superfast"} if codecs[0].startswith("libx") else {}
            picture = clip.add_stream(codecs[0], 30, quick)
            context = picture.codec_context
            (context.height, context.width), context.time_base = frames[0].shape, tick
            context.pix_fmt = "yuvj420p" if codecs[0] == "mjpeg" else "yuv420p"
            if turned:
                picture.set_display_rotation(turned)
        if sound is not None:
            track = clip.add_stream(codecs[1], rate, layout="mono")
            piece = av.AudioFrame.from_ndarray(np.float32(sound)[None], "fltp", "mono")
            piece.sample_rate, piece.time_base = rate, Fraction(1, rate)
            piece.pts = round(((times[0] if len(times) else 0) + late) * rate)
            clip.mux(track.encode(piece) + track.encode())
        for time, pixels in zip(times, frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "gray")
            frame.time_base, frame.pts = tick, round(time / tick)
            clip.mux(picture.encode(frame) + (picture.encode() if time == times[-1] else []))
    return file
