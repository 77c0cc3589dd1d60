"""Features of skeletons for retrieval (Yamada et al., section 4.3)."""

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import as_series
from warpwise.core.series import as_numbers, marked_wide, wide
from warpwise.core.types import Array


def joint_distances(skeletons: ArrayLike) -> Array:
    """Measure the distance between every two joints in each frame, which does not depend on where the camera stands.

    Parameters
    ----------
    skeletons : array_like
        (frames, joints, 2 or 3 coordinates).

    Returns
    -------
    ndarray
        (frames, pairs of joints). Fifteen joints give the paper's 105 channels.

    Raises
    ------
    WarpwiseError
        If the shape is another, or a value is not finite.

    References
    ----------
    Yamada et al. (2012), Dependence Maximizing Temporal Alignment via Squared-Loss Mutual Information, section 4.3.

    Examples
    --------
    >>> joint_distances([[[0, 0], [3, 4], [3, 0]]]).tolist()
    [[5.0, 3.0, 4.0]]
    """
    joints = as_numbers(skeletons, "skeletons")
    if joints.ndim != 3 or joints.shape[1] < 2 or joints.shape[2] not in (2, 3):
        raise WarpwiseError(
            f"skeletons must be (frames, joints, 2 or 3 coordinates), not {joints.shape}. Transpose it."
        )
    as_series(wide(joints.reshape(len(joints), joints.shape[1] * joints.shape[2])), "skeletons")
    a, b = np.triu_indices(joints.shape[1], 1)
    return marked_wide(np.linalg.norm(joints[:, a] - joints[:, b], axis=2))
