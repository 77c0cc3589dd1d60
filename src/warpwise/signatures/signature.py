"""A signature as a device records it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_numbers, checked
from warpwise.core.types import Array

OPTIONAL = ("pressure", "azimuth", "altitude")
MOST_POINTS = 200_000
USUAL_RATE, SLOWEST_RATE, FASTEST_RATE = 100.0, 5, 2000  # points a second
LONGEST_STEP = 0.5  # Seconds. From this to a thousandth of it spans exactly one step between units of time.
FEWEST_STEPS = 8
MOST_BACKWARDS = 0.2  # Of the steps. A few are a faulty clock, and more are points out of order.


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Signature:
    """The points of one signature. Every channel may be in any unit.

    Parameters
    ----------
    x, y : array_like
        The position.
    time : array_like, optional
        Stamps in seconds, milliseconds, microseconds or nanoseconds, which their spacing tells apart. Afterwards `time`
        is in seconds from the first point.
    pressure : array_like, optional
        Points of pressure 0 are in the air.
    azimuth, altitude : array_like, optional
        The pen's direction and lean.
    stroke : array_like, optional
        A number that changes wherever the pen was lifted. A gap in time shows a lift as well.
    rate : float
        Points a second, if there is no `time`.
    name : str
        What to call it in messages.
    signed : datetime, optional
        When it was signed, which tells sittings apart. By default that is now, and `read` gives the file's date.

    Raises
    ------
    WarpwiseError
        If the channels differ in length or are not finite, or the time does not run forwards.
    """

    x: Array
    y: Array
    time: Array
    pressure: Array | None
    azimuth: Array | None
    altitude: Array | None
    stroke: Array | None
    name: str
    signed: datetime
    timed: bool  # whether time stamps were given

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        time: ArrayLike | None = None,
        pressure: ArrayLike | None = None,
        *,
        azimuth: ArrayLike | None = None,
        altitude: ArrayLike | None = None,
        stroke: ArrayLike | None = None,
        rate: float = USUAL_RATE,
        name: str = "",
        signed: datetime | None = None,
    ) -> None:
        if not isinstance(rate, int | float | np.number) or not SLOWEST_RATE <= rate <= FASTEST_RATE:
            raise WarpwiseError(f"rate must be from {SLOWEST_RATE} to {FASTEST_RATE:,} points a second, not {rate!r}.")
        if not isinstance(signed, datetime | None):
            raise WarpwiseError(f"signed must be a datetime, not {signed!r}.")
        given = {"x": x, "y": y, "time": time, "pressure": pressure, "azimuth": azimuth, "altitude": altitude}
        fields = vars(self)
        fields["name"] = name = "" if name is None else str(name)
        fields["signed"] = (signed or datetime.now(UTC)).astimezone(UTC)
        fields["timed"] = time is not None
        for key, values in (given | {"stroke": stroke}).items():
            if values is None and key not in ("x", "y"):
                fields[key] = None
                continue
            what = f"{name or 'The signature'}: {key}"
            channel = checked(values, what)
            if channel.shape != (len(fields.get("x", channel)), 1):
                raise WarpwiseError(
                    f"{what} has shape {np.asarray(values).shape}. Each channel needs one value for every point."
                )
            if len(channel) > MOST_POINTS:
                raise WarpwiseError(f"{what} has {len(channel):,} points, and a signature at most {MOST_POINTS:,}.")
            fields[key] = channel[:, 0]
        fields["time"] = np.arange(len(self)) / rate if time is None else _in_seconds(self.time, name)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def channels(self) -> tuple[str, ...]:
        """The optional channels that were recorded. A mouse's constant pressure is no recording."""
        pressed = self.pressure is not None and len(np.unique(self.pressure[self.pressure > 0])) > 1
        tilted = (
            self.azimuth is not None and self.altitude is not None and np.ptp(self.azimuth) + np.ptp(self.altitude) > 0
        )
        return OPTIONAL[:1] * pressed + OPTIONAL[1:] * bool(tilted)

    def has(self, channel: str) -> bool:
        """Whether a template that uses the channel can judge this. A pen may well keep one tilt throughout."""
        steady = channel != "pressure" and self.azimuth is not None and self.altitude is not None
        return steady or channel in self.channels

    def columns(self) -> dict[str, Any]:
        """The recorded channels by name: as a table, `read` takes them back."""
        return {key: values for key, values in vars(self).items() if isinstance(values, np.ndarray)}

    def __repr__(self) -> str:
        return f"<Signature {self.name!r} of {len(self)} points, {self.time[-1]:.1f} s>"


def _in_seconds(time: Array, name: str) -> Array:
    steps = np.diff(time)
    if len(steps) < FEWEST_STEPS:
        return (time - time[0]) / 1000  # Too short to be a signature in any unit.
    if not (steps > 0).any() or np.mean(steps < 0) > MOST_BACKWARDS:
        raise WarpwiseError(f"{name or 'The signature'}: time does not run forwards. Give the points in order.")
    return (time - time[0]) / 1000.0 ** max(np.ceil(np.log10(np.median(steps[steps > 0]) / LONGEST_STEP) / 3), 0)


SignatureLike = Signature | Mapping[str, ArrayLike] | ArrayLike


def as_signature(value: Any) -> Signature:
    """A Signature; a table or dict with its channels' names; or an array of x, y and perhaps time and pressure."""
    if isinstance(value, Signature):
        return value
    if hasattr(value, "keys"):
        named = {str(key).lower(): value[key] for key in value}
        if not {"x", "y"} <= set(named):
            raise WarpwiseError(f"A signature needs the columns x and y, and this has {', '.join(named)}.")
        return Signature(**{key: named[key] for key in ("x", "y", "time", *OPTIONAL, "stroke") if key in named})
    if isinstance(value, str) or hasattr(value, "__fspath__"):
        raise WarpwiseError(f"{value} is a file's name. Read it first, with warpwise.signatures.read(file).")
    array = as_numbers(value, "The signature")
    if array.ndim != 2 or not 2 <= array.shape[1] <= 4:
        raise WarpwiseError(
            f"A signature's array has the columns x, y and perhaps time and pressure, not shape {array.shape}."
        )
    return Signature(*array.T)
