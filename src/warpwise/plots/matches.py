"""The picture of a pattern's matches: where they lie in the recording, and the best of them close up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.types import Array
from warpwise.plots.alignment import Side
from warpwise.plots.canvas import BLUE, GREEN, GREY, INK, ORANGE, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.collection.matches import Matches

DRAWN = 6000  # points of the whole recording
CLOSE_UPS, IN_A_ROW, NUMBERED = 6, 3, 20
COLOURS = (BLUE, ORANGE, GREEN)  # of the channels in which the pattern varies most


def draw_matches(figure: Figure, matches: Matches) -> None:
    shown, side = min(len(matches), CLOSE_UPS), Side.of(matches.recording, "the recording")
    rows, columns = -(-shown // IN_A_ROW), min(shown, IN_A_ROW)
    figure.set_size_inches(12, 3 + 2.8 * rows)
    spreads = matches.sought.std(0) / (1 if matches.scales is None else matches.scales)
    grid, channels = figure.add_gridspec(1 + rows, columns), sorted(np.argsort(-spreads)[: len(COLOURS)].tolist())
    _draw_overview(figure.add_subplot(grid[0, :]), matches, side, [0] if matches.in_frames else channels)
    for rank in range(shown):
        axes = figure.add_subplot(grid[1 + rank // columns, rank % columns])
        _draw_close_up(axes, matches, rank, side, channels)
        if rank == 0:
            legend_above(axes)


def _times(matches: Matches, side: Side, places: Array) -> Array:
    return side.at(matches.recording.rows_of(places) if matches.recording.resampled else places)


def _draw_overview(axes: Axes, matches: Matches, side: Side, channels: list[int]) -> None:
    step = matches.recording.length // DRAWN + 1
    outline = matches.recording.peaks(step).given
    times = _times(matches, side, step * np.arange(len(outline)))
    for channel, colour in zip(channels, COLOURS):
        axes.plot(times, outline[:, channel], color=colour, lw=0.7, label=side.channel(channel))
    spans = np.sort(_times(matches, side, matches.spans), axis=1)
    upright = axes.get_xaxis_transform()
    axes.broken_barh([(a, b - a) for a, b in spans], (0, 1), transform=upright, color=GREY, alpha=0.45, lw=1.2)
    for rank, middle in enumerate(spans[:NUMBERED].mean(1), 1):
        axes.text(middle, 0.98, str(rank), transform=upright, ha="center", va="top", color=INK, fontweight="bold")
    axes.margins(x=0.01, y=0.15)
    axes.set_xlabel(literal(side.axis))
    title(axes, f"{literal(matches.pattern.name or 'The pattern')} in {literal(side.name)}")
    axes.legend(
        fontsize=8, ncols=len(COLOURS), loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0
    )


def _draw_close_up(axes: Axes, matches: Matches, rank: int, side: Side, channels: list[int]) -> None:
    pattern, match, path = matches.compared(rank)
    first, last = matches.spans[rank]
    times = _times(matches, side, np.linspace(first, last, len(match)))
    for channel, colour in zip(channels, COLOURS):
        axes.plot(times, match[:, channel], color=colour, lw=1.8)
    warped = axes.plot(times[path[:, 1]], pattern[path[:, 0]][:, channels], color=INK, lw=0.7)
    warped[0].set_label("the pattern, warped")
    axes.ticklabel_format(axis="x", useOffset=False, style="plain")
    axes.locator_params(axis="x", nbins=4)
    axes.set(xlabel=literal(side.axis), ylabel="standardised" if matches.standardise == "each" else "")
    title(axes, f"{rank + 1}: distance {matches.distances[rank]:.3g}")
