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
AIR_SHARE, LONGEST_AIR = 0.8, 0.3
LIFT_STEPS, LIFT_SECONDS = 3.5, 0.055  # A gap in time longer than both is a lift, and not a dropped point or two.
CLOCK_RESET = 3600  # Seconds. A longer step is a clock that was set.
REPEATED_STAMPS, STAMP_WIDTH = 0.01, 3  # Beyond this share of repeats, the steps are smoothed over this many points.
SHORTEST_STEP = 1 / 4  # of the usual one, so that a late stamp makes no spike of speed
FEWEST_SAMPLES = 8
VELOCITY_WIDTH, VALUE_WIDTH = 1.6, 1.0  # of smoothing, in half samples, to hide a tablet's rounding


class Trace(NamedTuple):
    """At even steps, usually RATE a second, with the pen going straight from each stroke to the next."""

    position: Array  # (n, 2), centred, at a root mean square radius of 1
    velocity: Array
    down: Array  # whether the pen is on the paper
    extras: Array  # (n, optional channels), standardised
    points: Array  # the positions as they were recorded
    pressure_spread: float  # on the paper, its standard deviation over its mean; 0 if it is not among the extras


def is_scribble(signature: Signature) -> bool:
    """A dot, or too few points or too brief to be anyone's signature."""
    on = _on_paper(signature)
    still = not (on.any() and (np.ptp(signature.x[on]) or np.ptp(signature.y[on])))
    return bool(on.sum() < FEWEST_POINTS or still or np.ptp(signature.time[on]) < SHORTEST)


def seconds_of(signature: Signature) -> float:
    """How long its trace lasts."""
    return float(_times(signature)[0][-1])


def _times(signature: Signature) -> tuple[Array, Array]:
    """Of the points on the paper, and whether the pen was lifted after each."""
    on = np.flatnonzero(_on_paper(signature))
    # The median mends a single wild stamp, and leaves a rising clock as it is.
    steps = np.diff(median_filter(signature.time[on], 3, mode="nearest"))
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 1 / RATE
    steps[(steps < 0) | (steps > CLOCK_RESET)] = usual  # The clock wrapped, or was set.
    gaps = steps > max(LIFT_STEPS * usual, LIFT_SECONDS)
    # Where strokes are numbered, a gap within one is a pen at rest, for which a browser sends nothing.
    lifts = (np.diff(on) > 1) | (np.diff(signature.stroke[on]) != 0 if signature.stroke is not None else gaps)
    moving = ~lifts & ~gaps
    if moving.any() and np.mean(steps[moving] == 0) > REPEATED_STAMPS:  # The clock is coarser than the sampling.
        steps[moving] = gaussian_filter1d(steps[moving], STAMP_WIDTH)
    steps = np.where(
        lifts,
        np.clip(AIR_SHARE * steps, 1 / RATE, LONGEST_AIR),
        steps.clip(usual * SHORTEST_STEP, max(LONGEST_AIR, usual)),
    )
    times = np.r_[0, steps.cumsum()]
    if times[-1] > LONGEST:
        raise WarpwiseError(
            f"{signature.name or 'The signature'} lasts {times[-1]:,.0f} s, and the limit is {LONGEST:.0f} s."
        )

    return times, lifts


def trace_of(signature: Signature, channels: tuple[str, ...], rate: float = RATE) -> Trace:
    on, (times, lifts) = _on_paper(signature), _times(signature)
    position = np.c_[signature.x[on], signature.y[on]]
    position = position - position.mean(0)
    position /= np.sqrt(np.square(position).sum(1).mean())
    fine = np.linspace(0, times[-1], 2 * max(round(times[-1] * rate), FEWEST_SAMPLES) + 1)
    recorded = np.column_stack([position, *(_unwrapped(name, getattr(signature, name)[on]) for name in channels)])
    values = PchipInterpolator(times, recorded)(fine)
    down = ~lifts[np.minimum(np.searchsorted(times, fine, "right"), len(lifts)) - 1]
    if "pressure" in channels:
        values[~down, 2] = 0
    velocity = gaussian_filter1d(values[:, :2], VELOCITY_WIDTH, axis=0, order=1, mode="nearest")[::2] * 2 * rate
    values = gaussian_filter1d(values, VALUE_WIDTH, axis=0, mode="nearest")[::2]

    extras = standardised(values[:, 2:]) if channels else values[:, 2:]
    spread = recorded[:, 2].std() / recorded[:, 2].mean() if "pressure" in channels else 0.0
    return Trace(values[:, :2], velocity, down[::2], extras, position, float(spread))


def _on_paper(signature: Signature) -> Array:
    pressure = signature.pressure
    return pressure > 0 if pressure is not None and (pressure > 0).any() else np.ones(len(signature), bool)


def _unwrapped(name: str, values: Array) -> Array:
    """Azimuth goes round, in radians, degrees or tenths of one."""
    if name != "azimuth":
        return values
    return np.unwrap(values, period=next((turn for turn in (2 * np.pi, 360) if np.abs(values).max() <= turn), 3600))
