"""Orientations as angular velocity, which relates linearly to a gyroscope and to any other pose of the same body.

Their own numbers do not: a quaternion flips its sign, and an angle wraps.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warpwise.core.types import Array

ROUNDING = 3e-3  # by which a rotation that was written to three decimals may miss unit length
MOSTLY = 90  # percent of the rows, which must be rotations
SAMPLED = 500  # rows
TURNS = (2 * np.pi, 360.0)
NEARLY_A_TURN = 0.9


class Layout(NamedTuple):
    """One way to write a rotation in neighbouring channels."""

    width: int
    error: Callable[[Array], Array]  # how far each row, along the last axis, is from being a rotation


def _matrix_error(rows: Array) -> Array:
    matrices = rows.reshape(*rows.shape[:-1], 3, 3)
    return np.abs(matrices @ matrices.mT - np.eye(3)).max((-1, -2))


MATRIX = Layout(9, _matrix_error)
QUATERNION = Layout(4, lambda rows: np.abs(np.linalg.norm(rows, axis=-1) - 1))


def with_angular_velocity(values: Array, missing: Array) -> tuple[Array, Array]:
    """Each rotation's channels give way to its angular velocity, and angles are unwrapped. Others stay as they are."""
    stride = len(values) // SAMPLED + 1
    some = np.where(missing[::stride], np.nan, values[::stride])
    rest, rates = np.ones(values.shape[1], bool), []
    for layout in (MATRIX, QUATERNION):
        for channels in _rotations(some, layout, rest):
            rates.append(_angular_velocity(values[:, channels], missing[:, channels], layout))
    values = _unwrapped(values, missing, some)
    if not rates:
        return values, missing
    return np.hstack([values[:, rest], *rates]), np.hstack([missing[:, rest], *map(np.isnan, rates)])


def _rotations(some: Array, layout: Layout, free: Array) -> list[slice]:
    """The channels of each, among those that are free. They are then free no longer."""
    if some.shape[1] < layout.width:
        return []
    windows = sliding_window_view(some, layout.width, axis=1)
    errors = np.array([_usual_error(windows[:, first], layout) for first in range(windows.shape[1])])
    found = []
    for first in np.argsort(errors)[: np.sum(errors < ROUNDING)]:
        if free[channels := slice(first, first + layout.width)].all():
            free[channels] = False
            found.append(channels)
    return sorted(found, key=lambda channels: channels.start)


def _usual_error(rows: Array, layout: Layout) -> float:
    rows = rows[~np.isnan(rows).any(1)]
    if (rows == np.rint(rows)).all():  # Flags, one of which is set at a time, have unit length too.
        return np.inf
    return float(np.percentile(layout.error(rows), MOSTLY))


def _angular_velocity(rows: Array, missing: Array, layout: Layout) -> Array:
    """In the body's frame and in the world's, by central differences, and NaN where it is not known.

    Another order of a quaternion's parts, or a transposed matrix, only turns the two frames or swaps them.
    """
    from scipy.spatial.transform import Rotation

    valid = ~missing.any(1) & (layout.error(rows) < 10 * ROUNDING)
    if layout is MATRIX:
        valid[valid] = np.linalg.det(rows[valid].reshape(-1, 3, 3)) > 0
    rates = np.full((len(rows), 6), np.nan)
    known = 1 + np.flatnonzero(valid[:-2] & valid[1:-1] & valid[2:])
    if len(known):
        before, after = (
            Rotation.from_matrix(part.reshape(-1, 3, 3)) if layout is MATRIX else Rotation.from_quat(part)
            for part in (rows[known - 1], rows[known + 1])
        )
        rates[known] = np.c_[(before.inv() * after).as_rotvec(), (after * before.inv()).as_rotvec()] / 2
    return rates


def _unwrapped(values: Array, missing: Array, some: Array) -> Array:
    """An angle that wraps spans one turn, and now and then leaps by all of it."""
    spans, unwrapped = np.fmax.reduce(some) - np.fmin.reduce(some), values
    for turn in TURNS:
        for channel in np.flatnonzero((spans > NEARLY_A_TURN * turn) & (spans <= (1 + ROUNDING) * turn)):
            if np.fmax.reduce(values[:, channel]) - np.fmin.reduce(values[:, channel]) > (1 + ROUNDING) * turn:
                continue
            seen = ~missing[:, channel]
            steps = np.abs(np.diff(values[seen, channel])) / turn
            wraps = steps > 1 / 2
            if wraps.any() and np.median(steps[wraps]) > NEARLY_A_TURN:
                unwrapped = values.copy() if unwrapped is values else unwrapped
                unwrapped[seen, channel] = np.unwrap(values[seen, channel], period=turn)
    return unwrapped
