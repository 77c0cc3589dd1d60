"""The picture of groups that were compared."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.plots.canvas import BLUE, GREEN, GREY, INK, ORANGE, RED, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.comparison.result import Comparison

CHANNELS = 6  # the most that are drawn, those that differ first
COLOURS = BLUE, ORANGE, GREEN, RED, INK, GREY


def draw_comparison(figure: Figure, found: Comparison) -> None:
    differing = {region.channel for region in found.regions}
    drawn = sorted(sorted(range(len(found.channels)), key=lambda c: found.channels[c] not in differing)[:CHANNELS])
    figure.set_size_inches(12, max(5.4, 2.1 * len(drawn)))
    rows = [[f"shape{c}", "lag" if k < len(drawn) else "pace"] for k, c in enumerate(np.repeat(drawn, 2))]
    axes = figure.subplot_mosaic(rows)  # type: ignore[arg-type]
    for c in drawn:
        mean, std = (own[..., c] for own in found.shapes)
        _draw_groups(axes[f"shape{c}"], found, mean, std, "shape", found.channels[c])
        axes[f"shape{c}"].set_ylabel(literal(found.channels[c], 24))
    for part, band, label in (("lag", found.lags, "lag, % of the duration"), ("pace", found.paces, "pace")):
        _draw_groups(axes[part], found, *band, part, None)
        axes[part].set_ylabel(label)
    first = axes[f"shape{drawn[0]}"]
    title(first, f"Shape, p = {found.shape_p:.2g}. Bands are one deviation, and grey marks a difference")
    title(axes["lag"], f"Timing, p = {found.timing_p:.2g}")
    legend_above(first)
    for name in (f"shape{drawn[-1]}", "pace"):
        axes[name].set_xlabel("% of the curve")


def _draw_groups(
    axes: Axes, found: Comparison, means: np.ndarray, spreads: np.ndarray, part: str, channel: str | None
) -> None:
    percent = found.separation.percent
    for name, count, mean, std, colour in zip(found.groups, found.counts, means, spreads, cycle(COLOURS)):
        axes.fill_between(percent, mean - std, mean + std, color=colour, alpha=0.2, lw=0)
        axes.plot(percent, mean, color=colour, lw=1.6, label=f"{literal(name, 20)} ({count})")
    for region in found.regions:
        if (region.part, region.channel) == (part, channel):
            half = percent[1] / 2
            axes.axvspan(region.start - half, region.stop + half, color=GREY, alpha=0.22, lw=0, zorder=0)
    axes.set_xlim(0, 100)
