"""Features of skeletons for retrieval (Yamada et al., section 4.3)."""

from typing import Any

import numpy as np

from warpwise.errors import WarpwiseError
from warpwise.series import Array, as_numbers, as_series, wide


def joint_distances(skeletons: Any) -> Array:
    """The distance between every two joints in each frame, which does not depend on where the camera stands.

    `skeletons` is (frames, joints, 2 or 3 coordinates). Fifteen joints give the paper's 105 channels.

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
    return np.linalg.norm(joints[:, a] - joints[:, b], axis=2)
