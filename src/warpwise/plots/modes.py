"""The picture of the main ways in which trials vary."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.separation.modes import Modes, Variation

MODES, DEVIATIONS = 4, 2  # the most that are drawn, and how far along each
NUMBERED = 40  # trials, up to which each one's number is written beside its scores


def draw_modes(figure: Figure, modes: Modes) -> None:
    """A shape's mode is shown in the channel that it changes most, and a timing's by what it does to that shape."""
    count = int(np.clip(max(len(modes.shape.shares), len(modes.timing.shares)), 1, MODES))
    figure.set_size_inches(3.3 * (count + 1), 6)
    shapes, timings = figure.subplots(2, count + 1)
    mean = modes.shape.mean
    percent, spreads = np.linspace(0, 100, len(mean)), mean.std(0) + 1e-300
    for k, (axes, component) in enumerate(zip(shapes[:count], modes.shape.components)):
        c = int((np.square(component).sum(0) / spreads**2).argmax())
        sides = [(percent, mean[:, c] + sign * DEVIATIONS * component[:, c]) for sign in (1, -1)]
        _draw_mode(axes, modes, c, sides, f"Shape {k + 1}: {modes.shape.shares[k]:.0%} of the variance")
    for k, (axes, component) in enumerate(zip(timings[:count], modes.timing.components)):
        sides = [(percent + sign * DEVIATIONS * component, mean[:, 0]) for sign in (1, -1)]
        _draw_mode(axes, modes, 0, sides, f"Timing {k + 1}: {modes.timing.shares[k]:.0%} of the variance")
    for row, variation, name in ((shapes, modes.shape, "shape"), (timings, modes.timing, "timing")):
        for axes in row[len(variation.shares) : count]:
            axes.set_axis_off()
        _draw_scores(row[-1], variation, name)
    if len(modes.shape.shares):
        legend_above(shapes[0])


def _draw_mode(axes: Axes, modes: Modes, c: int, sides: list[tuple[np.ndarray, np.ndarray]], text: str) -> None:
    axes.plot(np.linspace(0, 100, len(modes.shape.mean)), modes.shape.mean[:, c], color=INK, lw=1.5)
    for side, colour, sign in zip(sides, (ORANGE, BLUE), "+−"):
        axes.plot(*side, color=colour, lw=1.1, label=f"{sign}{DEVIATIONS} deviations")
    axes.set(xlabel="% of the curve", ylabel=literal(modes.channels[c], 24) if modes.channels else f"channel {c}")
    title(axes, text)


def _draw_scores(axes: Axes, variation: Variation, name: str) -> None:
    first, second = np.pad(variation.scores, ((0, 0), (0, 2))).T[:2]
    axes.scatter(first, second, s=12, color=BLUE)
    for k, place in enumerate(zip(first, second)) if len(first) <= NUMBERED else ():
        axes.annotate(str(k), place, (3, 2), textcoords="offset points", fontsize=7, color=GREY)
    axes.set(xlabel=f"{name} 1", ylabel=f"{name} 2")
    title(axes, "Each trial's scores")
