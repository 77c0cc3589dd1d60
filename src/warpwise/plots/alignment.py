"""The picture of an alignment: both series, the path, and the overlay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.arrays import sample_at
from warpwise.core.recording import Recording
from warpwise.core.signals import NOT_ZERO, smoothed
from warpwise.core.types import Array
from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, RED, legend_above, literal, shade_confirmed, title

if TYPE_CHECKING:
    from warpwise.alignment.result import Alignment

MOST_LINES = 8  # A series with more channels is drawn as a heat map.
NAMED_ROWS = 16  # of a heat map, at the most
STRAIGHT = 0.03  # Of its own length. A path that strays less from a line is drawn as its departure from it.
DRAWN = 300_000  # samples of either series, at the most
DETAIL, CLOSE = 1500, 500  # Samples. A longer overlay always gets a close-up, of so many.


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
    confirmed, weakest, whole = alignment.confirmed, alignment.weakest, len(alignment.x_recording)
    alignment = alignment.thinned(DRAWN)
    thinning = round(whole / len(alignment.x))
    x, y = Side.of(alignment.x_recording, "x"), Side.of(alignment.y_recording, "y")
    close = len(alignment.x) > DETAIL or weakest is not None
    figure.set_size_inches(12, 8.6 if close else 7)
    layout = [["x", "path"], ["y", "path"], ["overlay", "overlay"]] + [["detail", "detail"]] * close
    axes = figure.subplot_mosaic(layout, width_ratios=[1.7, 1])  # type: ignore[arg-type]
    _draw_series(axes["x"], alignment.x, x)
    _draw_series(axes["y"], alignment.y, y)
    if confirmed is not None:
        for name in ("path", "overlay"):
            shade_confirmed(axes[name], x.at(confirmed / thinning))
    _draw_path(axes["path"], alignment, x, y)

    times = x.at(np.arange(len(alignment.x)))
    curve, carried, what = _comparable(alignment, x, y)
    rows = _close_rows(alignment, None if weakest is None else weakest / thinning)
    for name, shown in [("overlay", slice(None)), ("detail", rows)][: 1 + close]:
        axes[name].plot(times[shown], curve[shown], color=BLUE, lw=1.1, label=literal(x.name))
        label = f"{literal(y.name)}, aligned"
        axes[name].plot(times[shown], carried[shown], color=ORANGE, lw=1.1, alpha=0.85, label=label)
        axes[name].set_xlabel(literal(x.axis))
    title(axes["overlay"], f"On one clock: {what}")
    legend_above(axes["overlay"])
    if close:
        title(axes["detail"], "Close-up" if weakest is None else "The least convincing stretch")


def _close_rows(alignment: Alignment, weakest: Array | None) -> slice:
    """Around the least convincing stretch, or else the middle of the path."""
    middle = alignment.path[len(alignment.path) // 2, 0] if weakest is None else weakest.mean()
    length = int(min(CLOSE, max(len(alignment.x) / 4, 2)))
    first = int(np.clip(middle - length / 2, 0, len(alignment.x) - length))
    return slice(first, first + length)


def draw_costs(figure: Figure, costs: Array, path: Array) -> None:
    figure.set_size_inches(8, 6.5)
    axes, (rows, columns) = figure.subplots(), path[-1] + 0.5
    image = axes.imshow(costs.T, origin="lower", aspect="auto", cmap="Blues_r", extent=(-0.5, rows, -0.5, columns))
    figure.colorbar(image, label="cost")
    axes.plot(path[:, 0], path[:, 1], color=ORANGE, lw=1.6)
    axes.set(xlabel="x: row of the matrix", ylabel="y: column of the matrix")
    title(axes, "The path through the costs")


def _draw_series(axes: Axes, series: Array, side: Side) -> None:
    axes.set_xlabel(literal(side.axis))
    if series.shape[1] > MOST_LINES:
        _draw_heat_map(axes, series, side)
        return
    for k, channel in enumerate(series.T):
        axes.plot(side.at(np.arange(len(series))), channel, lw=0.9, label=side.channel(k))
    title(axes, literal(side.name))
    if side.channels:
        legend_above(axes)


def _draw_heat_map(axes: Axes, series: Array, side: Side) -> None:
    """Each channel is scaled to its own range, so that channels in any units show."""
    low, high = np.fmin.reduce(series), np.fmax.reduce(series)
    scaled = (series - low) / np.where(high > low, high - low, 1)
    first, last = side.at(np.array([0, len(series) - 1]))
    if side.times is not None:  # An image has even columns.
        elapsed = np.abs(side.times - first)
        scaled = sample_at(scaled, np.interp(np.linspace(0, elapsed[-1], len(series)), elapsed, np.arange(len(series))))
    channels = series.shape[1]
    axes.imshow(scaled.T, origin="lower", aspect="auto", cmap="Blues", extent=(first, last, -0.5, channels - 0.5))
    if side.channels and channels <= NAMED_ROWS:
        axes.set_yticks(range(channels), [side.channel(k) for k in range(channels)])
    title(axes, f"{literal(side.name)} ({channels} channels, each from its least to its most)")


def _draw_path(axes: Axes, alignment: Alignment, x: Side, y: Side) -> None:
    matched = np.flatnonzero(np.isfinite(alignment.y_index))
    x_times, y_times, edited = x.at(matched), y.at(alignment.y_index[matched]), len(alignment.pieces) > 1
    line = _straight_line(x_times, y_times) if alignment.y_index_std is not None and not edited else None
    for k, piece in enumerate(alignment.pieces):
        _draw_band(axes, piece, x, y, 0.0 if line is None else line, labelled=not k)
    y_label = f"{literal(y.name, 30)}: {literal(y.axis)}"
    if line is None:
        ends = np.array([[0, len(alignment.x) - 1], [0, len(alignment.y) - 1]])
        axes.plot(x.at(ends[0]), y.at(ends[1]), color=GREY, lw=1, ls="--", label="uniform stretch")
        for k, piece in enumerate(alignment.pieces):
            style: dict[str, Any] = {"marker": "o", "markersize": 4, "markevery": [0, -1]} if edited else {}
            label = None if k else alignment.method
            axes.plot(x.at(piece.path[:, 0]), y.at(piece.path[:, 1]), color=INK, lw=1.4, label=label, **style)
        title(axes, f"The path, in {len(alignment.pieces)} segments" if edited else "The path")
    else:
        axes.axhline(0, color=GREY, lw=1, ls="--", label="straight line")
        axes.plot(x_times, y_times - line, color=INK, lw=1.4, label=alignment.method)
        axes.margins(y=0.3)
        title(axes, "The path, less a straight line")
        y_label += " from the line"
    axes.set(xlabel=f"{literal(x.name, 30)}: {literal(x.axis)}", ylabel=y_label)
    axes.legend(fontsize=8, loc="upper left")
    if alignment.reliable is False:
        axes.set_title("not reliable", loc="right", color=RED, fontsize=10.5, fontweight="bold")


def _draw_band(axes: Axes, piece: Alignment, x: Side, y: Side, base: Array | float, labelled: bool) -> None:
    if piece.y_index_std is not None:
        matched = np.flatnonzero(np.isfinite(piece.y_index))
        index, reach = piece.y_index[matched], 2 * piece.y_index_std[matched]
        low, high = (y.at(np.clip(index + sign * reach, 0, len(piece.y) - 1)) - base for sign in (-1, 1))
        axes.fill_between(x.at(matched), low, high, color=BLUE, alpha=0.3, lw=0, label="± 2 SD" if labelled else None)


def _straight_line(x_times: Array, y_times: Array) -> Array | None:
    """The line that fits a path, if the two would look the same."""
    if len(x_times) < 3 or not np.ptp(x_times):
        return None
    line = np.polynomial.Polynomial.fit(x_times, y_times, 1)(x_times)
    return line if np.abs(y_times - line).max() <= STRAIGHT * np.ptp(y_times) else None


def _comparable(alignment: Alignment, x: Side, y: Side) -> tuple[Array, Array, str]:
    """One curve from each series to lay over the other, and what they are."""
    carried = alignment.to_x(alignment.y, insist=True)
    if alignment.method == "dtw":
        k = int(alignment.x.std(0).argmax())
        return alignment.x[:, k], carried[:, k], f"{x.channel(k)} and {y.channel(k)}"
    if np.isnan(carried).all():
        return alignment.x[:, 0], carried[:, 0], "nothing matched"
    of_x, of_y = _curves(alignment.x, x, alignment), _curves(carried, y, alignment)
    columns = (np.ma.column_stack([curve for _, curve in side]).filled(0) for side in (of_x, of_y))
    correlations = next(columns).T @ next(columns)
    if alignment.parameters.get("same_channels"):
        correlations = np.diag(correlations.diagonal().clip(0))
    a, b = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    (x_name, x_curve), (y_name, y_curve), sign = of_x[a], of_y[b], -1 if correlations[a, b] < 0 else 1
    what = f"{x_name} and {'−' * (sign < 0)}{y_name}, standardised"
    return x_curve.filled(np.nan), sign * y_curve.filled(np.nan), what


def _curves(series: Array, side: Side, alignment: Alignment) -> list[tuple[str, np.ma.MaskedArray]]:
    """The standardised channels by name, and their rates of change where the relation uses those."""
    curves = [(side.channel(k), channel) for k, channel in enumerate(series.T)]
    if "rates of change" in (alignment.relation or ""):
        curves += [(f"the rate of change of {name}", smoothed(channel, 1.0, order=1)) for name, channel in curves]
    masked = ((name, np.ma.masked_invalid(curve)) for name, curve in curves)
    return [(name, (curve - curve.mean()) / (curve.std() + NOT_ZERO)) for name, curve in masked]
