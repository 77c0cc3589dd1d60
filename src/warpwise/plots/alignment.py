"""The picture of an alignment: both series, the path, and the overlay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.recording import Recording
from warpwise.core.types import Array
from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, RED, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.alignment.result import Alignment

SHOWN = 6  # channels of each series
DETAIL = 1500  # A longer overlay also gets a close-up.


class Side(NamedTuple):
    """How to label one series."""

    name: str
    channels: Sequence[str] = ()
    times: Array | None = None
    axis: str = "sample"

    @classmethod
    def of(cls, recording: Recording, name: str) -> Side:
        side = cls(recording.name or name, recording.names if recording.named or recording.source else ())
        return side._replace(times=recording.clock.shown, axis=recording.clock.axis) if recording.clock else side

    def at(self, indices: Array) -> Array:
        return indices if self.times is None else sample_at(self.times, indices)

    def channel(self, k: int) -> str:
        return literal(self.channels[k], 24) if self.channels else f"channel {k}"


def draw_alignment(figure: Figure, alignment: Alignment) -> None:
    x, y = Side.of(alignment.x_recording, "x"), Side.of(alignment.y_recording, "y")
    long = len(alignment.x) > DETAIL
    figure.set_size_inches(12, 8.6 if long else 7)
    layout = [["x", "path"], ["y", "path"], ["overlay", "overlay"]] + [["detail", "detail"]] * long
    axes = figure.subplot_mosaic(layout, width_ratios=[1.7, 1])  # type: ignore[arg-type]
    _draw_series(axes["x"], alignment.x, x)
    _draw_series(axes["y"], alignment.y, y)
    _draw_path(axes["path"], alignment, x, y)

    times = x.at(np.arange(len(alignment.x)))
    own, carried, what = _comparable(alignment, x, y)
    for name in ["overlay", "detail"][: 1 + long]:
        axes[name].plot(times, own, color=BLUE, lw=1.1, label=literal(x.name))
        axes[name].plot(times, carried, color=ORANGE, lw=1.1, alpha=0.85, label=f"{literal(y.name)}, aligned")
        axes[name].set_xlabel(literal(x.axis))
    title(axes["overlay"], f"On one clock: {what}")
    legend_above(axes["overlay"])
    if long:
        middle = int(np.clip(alignment.path[len(alignment.path) // 2, 0], 250, len(times) - 251))
        axes["detail"].set_xlim(times[middle - 250], times[middle + 250])
        title(axes["detail"], "Close-up")


def _draw_series(axes: Axes, series: Array, side: Side) -> None:
    for k, channel in enumerate(series.T[:SHOWN]):
        axes.plot(side.at(np.arange(len(series))), channel, lw=0.9, label=side.channel(k))
    more = f" (first {SHOWN} of {series.shape[1]} channels)" if series.shape[1] > SHOWN else ""
    title(axes, literal(side.name) + more)
    axes.set_xlabel(literal(side.axis))
    if side.channels:
        legend_above(axes)


def _draw_path(axes: Axes, alignment: Alignment, x: Side, y: Side) -> None:
    ends = np.array([[0, len(alignment.x) - 1], [0, len(alignment.y) - 1]])
    axes.plot(x.at(ends[0]), y.at(ends[1]), color=GREY, lw=1, ls="--", label="uniform stretch")
    if alignment.y_index_std is not None:
        low, high = (alignment.y_index + sign * 2 * alignment.y_index_std for sign in (-1, 1))
        matched = np.flatnonzero(np.isfinite(low))
        low, high = (y.at(np.clip(side[matched], 0, len(alignment.y) - 1)) for side in (low, high))
        axes.fill_between(x.at(matched), low, high, color=BLUE, alpha=0.3, lw=0, label="two standard deviations")
    axes.plot(x.at(alignment.path[:, 0]), y.at(alignment.path[:, 1]), color=INK, lw=1.4, label=alignment.method)
    axes.set(xlabel=f"{literal(x.name, 30)}: {literal(x.axis)}", ylabel=f"{literal(y.name, 30)}: {literal(y.axis)}")
    axes.legend(fontsize=8, loc="upper left")
    title(axes, "The path")
    if alignment.reliable is False:
        axes.set_title("not reliable", loc="right", color=RED, fontsize=10.5, fontweight="bold")


def _comparable(alignment: Alignment, x: Side, y: Side) -> tuple[Array, Array, str]:
    """One curve from each series to lay over the other, and what they are."""
    matched = np.isfinite(alignment.y_index)
    carried = alignment.to_x(alignment.y)
    if alignment.method == "dtw":
        k = int(alignment.x.std(0).argmax())
        return alignment.x[:, k], carried[:, k], f"{x.channel(k)} and {y.channel(k)}"
    own = standardised(alignment.x)
    if not matched.any():
        return own[:, 0], carried[:, 0], "nothing matched"
    carried[matched] = standardised(carried[matched])
    correlations = standardised(own[matched]).T @ carried[matched]
    a, b = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    flipped = correlations[a, b] < 0
    what = f"{x.channel(int(a))} and {y.channel(int(b))}{', upside down' if flipped else ''}, standardised"
    return own[:, a], -carried[:, b] if flipped else carried[:, b], what
