"""The picture of groups that were compared."""

from __future__ import annotations

from itertools import cycle, product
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
    figure.set_size_inches(16, max(5.4, 2.1 * len(drawn)))
    rows = [[f"shape{c}", "lag" if k < len(drawn) else "pace", f"plain{c}"] for k, c in enumerate(np.repeat(drawn, 2))]
    axes = figure.subplot_mosaic(rows)  # type: ignore[arg-type]
    for c, (part, band) in product(drawn, (("shape", found.shapes), ("plain", found.plain))):
        _draw_groups(axes[f"{part}{c}"], found, band.mean[..., c], band.std[..., c], part, found.channels[c])
        axes[f"{part}{c}"].set_ylabel(literal(found.channels[c], 24))
    for part, band, label in (("lag", found.lags, "lag, % of the duration"), ("pace", found.paces, "pace")):
        _draw_groups(axes[part], found, *band, part, None)
        axes[part].set_ylabel(label)
    first = axes[f"shape{drawn[0]}"]
    title(first, f"Shape, p = {found.shape_p:.2g}")
    figure.supxlabel("Bands are one standard deviation, and grey marks a difference", fontsize=9)
    title(axes["lag"], f"Timing, p = {found.timing_p:.2g}")
    title(axes[f"plain{drawn[0]}"], f"With no warping, p = {found.plain_p:.2g}")
    legend_above(first)
    for name in (f"shape{drawn[-1]}", "pace", f"plain{drawn[-1]}"):
        axes[name].set_xlabel(literal(found.separation.axis or "% of the curve", 30))


def _draw_groups(
    axes: Axes, found: Comparison, means: np.ndarray, spreads: np.ndarray, part: str, channel: str | None
) -> None:
    along = found.separation.positions if found.separation.axis else found.separation.percent
    for name, count, mean, std, colour in zip(found.groups, found.counts, means, spreads, cycle(COLOURS)):
        axes.fill_between(along, mean - std, mean + std, color=colour, alpha=0.2, lw=0)
        axes.plot(along, mean, color=colour, lw=1.6, label=literal(name, 20) + f" ({count})" * (found.slopes is None))
    for region in found.regions:
        if (region.part, region.channel) == (part, channel):
            start, stop = np.interp([region.start, region.stop], found.separation.percent, along)
            half = (along[1] - along[0]) / 2
            axes.axvspan(start - half, stop + half, color=GREY, alpha=0.22, lw=0, zorder=0)
    axes.set_xlim(along[0], along[-1])
