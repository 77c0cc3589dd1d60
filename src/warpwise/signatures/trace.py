"""A signature on one clock and one scale, so that place, size, units and sampling rate no longer count."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d, median_filter

from warpwise.core.arrays import standardised
from warpwise.core.errors import WarpwiseError
from warpwise.core.types import Array
from warpwise.signatures.signature import Signature

RATE = 100  # samples a second
FEWEST_POINTS, SHORTEST, LONGEST = 10, 0.15, 120.0  # seconds
# Time in the air varies more than time on the paper, so it is shortened to this share, and to at most this long.
AIR_SHARE, LONGEST_AIR = 0.4, 0.3
LIFT_STEPS, LIFT_SECONDS = 3.5, 0.055  # A gap in time longer than both is a lift, and not a dropped point or two.
CLOCK_RESET = 3600  # Seconds. A longer step is a clock that was set.
REPEATED_STAMPS, STAMP_WIDTH = 0.01, 3  # Beyond this share of repeats, the steps are smoothed over this many points.
SHORTEST_STEP = 1 / 4  # of the usual one, so that a late stamp makes no spike of speed
FEWEST_SAMPLES = 8
VELOCITY_WIDTH, VALUE_WIDTH = 1.6, 1.0  # of smoothing, in half samples, to hide a tablet's rounding


class Trace(NamedTuple):
    """At RATE samples a second, with the pen going straight from each stroke to the next."""

    position: Array  # (n, 2), centred, at a root mean square radius of 1
    velocity: Array
    down: Array  # whether the pen is on the paper
    extras: Array  # (n, optional channels), standardised
    seconds: float  # from the first point to the last, with no lift counted for more than a second


def is_scribble(signature: Signature) -> bool:
    """A dot, or too few points or too brief to be anyone's signature."""
    on = _on_paper(signature)
    still = not (on.any() and (np.ptp(signature.x[on]) or np.ptp(signature.y[on])))
    return bool(on.sum() < FEWEST_POINTS or still or np.ptp(signature.time[on]) < SHORTEST)


def trace_of(signature: Signature, channels: tuple[str, ...]) -> Trace:
    on = np.flatnonzero(_on_paper(signature))
    position = np.c_[signature.x[on], signature.y[on]]
    position = position - position.mean(0)
    position /= np.sqrt(np.square(position).sum(1).mean())
    # The median mends a single wild stamp, and leaves a rising clock as it is.
    steps = np.diff(median_filter(signature.time[on], 3, mode="nearest"))
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 1 / RATE
    steps[(steps < 0) | (steps > CLOCK_RESET)] = usual  # The clock wrapped, or was set.
    lifts = (np.diff(on) > 1) | (steps > max(LIFT_STEPS * usual, LIFT_SECONDS))
    if signature.stroke is not None:
        lifts |= np.diff(signature.stroke[on]) != 0
    seconds = float(np.minimum(steps, 1).sum())
    if (
        np.mean(steps[~lifts] == 0 if not lifts.all() else 0) > REPEATED_STAMPS
    ):  # The clock is coarser than the sampling.
        steps[~lifts] = gaussian_filter1d(steps[~lifts], STAMP_WIDTH)
    steps = np.where(lifts, np.clip(AIR_SHARE * steps, 1 / RATE, LONGEST_AIR), np.maximum(steps, usual * SHORTEST_STEP))
    times = np.r_[0, steps.cumsum()]
    if times[-1] > LONGEST:
        raise WarpwiseError(
            f"{signature.name or 'The signature'} lasts {times[-1]:,.0f} s, and the limit is {LONGEST:.0f} s."
        )

    fine = np.linspace(0, times[-1], 2 * max(round(times[-1] * RATE), FEWEST_SAMPLES) + 1)
    recorded = np.column_stack([position, *(_unwrapped(name, getattr(signature, name)[on]) for name in channels)])
    values = PchipInterpolator(times, recorded)(fine)
    down = ~lifts[np.minimum(np.searchsorted(times, fine, "right"), len(lifts)) - 1]
    if "pressure" in channels:
        values[~down, 2] = 0
    velocity = gaussian_filter1d(values[:, :2], VELOCITY_WIDTH, axis=0, order=1, mode="nearest")[::2] * 2 * RATE
    values = gaussian_filter1d(values, VALUE_WIDTH, axis=0, mode="nearest")[::2]

    extras = standardised(values[:, 2:]) if channels else values[:, 2:]
    return Trace(values[:, :2], velocity, down[::2], extras, max(seconds, SHORTEST))


def _on_paper(signature: Signature) -> Array:
    pressure = signature.pressure
    return pressure > 0 if pressure is not None and (pressure > 0).any() else np.ones(len(signature), bool)


def _unwrapped(name: str, values: Array) -> Array:
    """Azimuth goes round, in radians, degrees or tenths of one."""
    if name != "azimuth":
        return values
    return np.unwrap(values, period=next((turn for turn in (2 * np.pi, 360) if np.abs(values).max() <= turn), 3600))
