"""What one series offers for explaining another: its channels, their context in time, and functions of both."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from warpwise.core.gaps import Observed
from warpwise.core.signals import NOT_ZERO, evened, principal, smoothed
from warpwise.core.types import Array

CHANNELS = 8  # principal components kept of a series
FEATURES = 28  # and of a richer description of it
MULTIPLIED = 4  # Leading components whose products are taken. More would crowd out the components themselves.

SMOOTH_WIDTH = 1 / 3  # Time scales. It is as wide as it can be without taking the signal with the noise.

KERNELS = 40
KERNEL_WIDTH = 0.7  # standard deviations of the points


class Features:
    """Descriptions of one denoised series. `scale` is the time scale that the pair shares, in samples."""

    def __init__(self, channels: Array, scale: float, seen: Array | None = None) -> None:
        self.channels, self.scale, self.seen = channels, scale, seen

    def __len__(self) -> int:
        return len(self.channels)

    def named(self, kind: str) -> Observed:
        return Observed(getattr(self, kind), self.seen)

    @cached_property
    def plain(self) -> Array:
        return principal(evened(principal(self.channels, CHANNELS)), CHANNELS)

    @cached_property
    def smooth(self) -> Array:
        return principal(smoothed(self.plain, self.scale * SMOOTH_WIDTH), CHANNELS)

    @cached_property
    def slopes(self) -> Array:
        return smoothed(self.plain, max(self.scale * SMOOTH_WIDTH, 1), order=1)

    @cached_property
    def context(self) -> Array:
        """The channels with their first and second derivatives."""
        curvatures = smoothed(self.slopes, max(self.scale * SMOOTH_WIDTH, 1), order=1)
        return _joined(self.plain, self.slopes, curvatures)

    @cached_property
    def quadratic(self) -> Array:
        """The channels and their products, which are damped so that large values do not rule the fit."""
        main = self.plain[:, :MULTIPLIED]
        a, b = np.triu_indices(main.shape[1])
        products = main[:, a] * main[:, b] * np.where(a == b, 1, np.sqrt(2))
        return _joined(self.plain, products / np.sqrt(1 + np.square(main).sum(1, keepdims=True)))

    @cached_property
    def curved_context(self) -> Array:
        """Any smooth function of the channels and their motion."""
        return _joined(self.context, _kernel_features(_joined(self.smooth, self.slopes)))


def _kernel_features(points: Array) -> Array:
    """Gaussian kernels about points that are evenly spread in time."""
    centres = points[np.linspace(0, len(points) - 1, min(KERNELS, len(points))).astype(int)]
    variance = KERNEL_WIDTH**2 * points.var(0).sum()
    kernels = np.exp(-cdist(points, centres, "sqeuclidean") / (2 * variance + NOT_ZERO))
    return evened(principal(kernels, FEATURES))


def _joined(*parts: Array) -> Array:
    """The leading components of several descriptions, each of which weighs the same."""
    return principal(np.hstack([part / np.sqrt(part.var(0).sum() + NOT_ZERO) for part in parts]), FEATURES)
