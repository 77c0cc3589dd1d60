"""The camera's own motion, by phase correlation of each half of the picture."""

import numpy as np
from scipy.fft import irfft2, rfft2

from warpwise.core.types import Array

MOTIONS = "pan", "tilt", "roll", "zoom"
WHITENING = 0.75  # the power of the cross-spectrum's size that is divided out
NOT_ZERO = 1e-6
TOGETHER = 0.6  # the least correlation of the two halves' shifts, down or across, if the camera moves


def half_shifts(frames: Array) -> Array:
    """From each frame to the next, in picture widths: the left half's shift down and across, then the right half's."""
    return np.hstack([_shifts(half) / frames.shape[2] for half in np.split(frames, 2, axis=2)])


def camera_motion(shifts: Array) -> Array:
    """Right and up in picture widths, clockwise in radians, and closer as a share. A fixed camera has none.

    A camera's motion shifts both halves at once. What moves before a fixed one shifts each half on its own.
    """
    left, right = np.split(shifts, 2, axis=1)
    together = np.abs((left * right).sum(0)) > TOGETHER * np.linalg.norm(left, axis=0) * np.linalg.norm(right, axis=0)
    if not together.any():
        return np.zeros((len(shifts), len(MOTIONS)))
    (down, across), (turned, apart) = (left + right).T / 2, (right - left).T * 2
    return np.c_[-across, down, -turned, apart]


def _shifts(frames: Array) -> Array:
    """(down, across), in pixels."""
    _, height, width = frames.shape
    window = np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]).astype(np.float32)
    spectra = rfft2((frames - frames.mean((1, 2), keepdims=True)) * window)
    cross = spectra[1:] * spectra[:-1].conj()
    frequencies = np.square(np.fft.fftfreq(height))[:, None] + np.square(np.fft.rfftfreq(width))
    bell = np.exp(-2 * np.pi**2 * frequencies, dtype=np.float32)  # It makes the peak a Gaussian of one pixel.
    return _peaks(irfft2(cross * (bell / (np.abs(cross) ** WHITENING + NOT_ZERO)), (height, width)))


def _peaks(surfaces: Array) -> Array:
    """Where each has its own, as a Gaussian through the highest pixel and its neighbours does."""
    size = np.array(surfaces.shape[1:])
    peaks = np.array(np.divmod(surfaces.reshape(len(surfaces), -1).argmax(1), size[1])).T

    def log_height(step: Array) -> Array:
        down, across = ((peaks + step) % size).T
        return np.log(np.maximum(surfaces[np.arange(len(surfaces)), down, across], NOT_ZERO))

    top = log_height(np.zeros(2, int))
    before, after = (np.array([log_height(way * step) for step in np.eye(2, dtype=int)]) for way in (-1, 1))
    fractions = (after - before) / (2 * (2 * top - before - after) + NOT_ZERO)
    return (peaks + size // 2) % size - size // 2 + fractions.T
