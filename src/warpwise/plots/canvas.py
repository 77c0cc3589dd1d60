"""What all pictures share: the figure, the colours, saving, and keeping users' text as text."""

import warnings
from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.types import Array, File
from warpwise.core.writing import PICTURES, Writer, check_outputs, write_all

Draw = Callable[[Figure], None]
BLUE, ORANGE, GREEN, RED, GREY, INK = "#1f6fb2", "#e07b1a", "#2a9d6f", "#c8372d", "#9aa0a6", "#1d2329"


def picture(file: File | None, draw: Draw) -> Figure:
    """Draw on a new figure: one that pyplot can show, or with a file, one that is saved there."""
    if file is None:
        from matplotlib import pyplot

        return _drawn(pyplot.figure(layout="constrained"), draw)
    check_outputs([(Path(file), PICTURES)])
    figure = _drawn(Figure(layout="constrained"), draw)
    write_all({Path(file): lambda draft: _save(figure, draft)})
    return figure


def picture_writer(draw: Draw) -> Writer:
    return lambda file: _save(_drawn(Figure(layout="constrained"), draw), file)


def literal(text: str, longest: int = 60) -> str:
    """Users' text, made safe from Matplotlib's reading of dollar signs and leading underscores."""
    text = "".join(c if c.isprintable() else " " for c in text)
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return (" " + text if text.startswith("_") else text).replace("$", r"\$")


def title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=10.5)


def shade_confirmed(axes: Axes, spans: Array) -> None:
    for k, (start, stop) in enumerate(spans):
        axes.axvspan(start, stop, color=GREEN, alpha=0.13, lw=0, label=None if k else "confirmed")


def legend_above(axes: Axes, columns: int = 3) -> None:
    """A legend in room made for it above the data."""
    rows = -(-len(axes.get_legend_handles_labels()[0]) // columns)
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.16 * rows * (high - low))
    axes.legend(fontsize=8, ncols=columns, loc="upper right", frameon=False, borderaxespad=0)


def _drawn(figure: Figure, draw: Draw) -> Figure:
    draw(figure)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8.5)
    return figure


def _save(figure: Figure, file: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The picture shows a box; the tables have the name.
        figure.savefig(file, dpi=120)
