"""Choosing nu, which decides everything in soft alignment: too large aligns the noise, too small blurs the shape."""

from collections.abc import Sequence

import numpy as np

from warpwise.core.types import Array

# A fifth of the 1 / (2 variance) of a Gaussian likelihood, because a path visits many cells for one decision.
SHARPNESS = 0.1
# A difference that lasts from sample to sample does not average out, so it counts for more than noise. Much less
# pinches real curves into plateaus, and much more blurs them.
LASTING = 1.5


def stiffness(series: Sequence[Array], aligned: Array) -> float:
    """nu, from the series' noise and from how they still differ as `aligned`: (series, time, channels)."""
    residuals = aligned - aligned.mean(0)
    scale = len(aligned) / max(len(aligned) - 1, 1)
    left = scale * float(np.median(np.square(residuals).mean((1, 2))))
    lag = min(2, aligned.shape[1] - 1)
    lasting = scale * float(np.median((residuals[:, lag:] * residuals[:, : aligned.shape[1] - lag]).mean((1, 2))))
    rough = [np.square(np.diff(s, 2, axis=0)).mean() / 6 for s in series if len(s) > 2]
    # Roughness that all the series share is detail, and no noise.
    noise = min(float(np.median(rough)), 4 * left) if rough else left
    least = 1e-12 * float(aligned.var(1).mean()) or 1e-290
    return SHARPNESS / max(noise + LASTING * max(lasting, 0), least)
