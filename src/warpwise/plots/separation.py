"""Pictures of a soft alignment and of a separation."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, RED, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.elastic.soft import SoftAlignment
    from warpwise.separation.result import Separation

CHANNELS, SERIES = 4, 200  # the most that are drawn
CELLS = 4e6  # A larger posterior is drawn as its mean and spread alone.


def draw_soft_alignment(figure: Figure, soft: SoftAlignment) -> None:
    figure.set_size_inches(11, 4.6)
    posterior, overlay = figure.subplots(1, 2, width_ratios=[1, 1.5])
    samples = np.arange(len(soft.x))
    if len(soft.x) * len(soft.y) <= CELLS:
        posterior.imshow(np.sqrt(soft.probabilities.T), origin="lower", aspect="auto", cmap="Blues")
    else:
        reach = 2 * soft.y_index_std
        posterior.fill_between(samples, soft.y_index - reach, soft.y_index + reach, color=BLUE, alpha=0.3, lw=0)
    posterior.plot(samples, soft.y_index, color=INK, lw=0.8)
    posterior.set(xlabel="x", ylabel="y")
    title(posterior, f"Where the path may go (ν = {soft.nu:.3g})")
    for values, colour, name in ((soft.x, BLUE, "x"), (soft.expected_values, ORANGE, "expected of y")):
        overlay.plot(values[:, :CHANNELS], color=colour, lw=1)[0].set_label(name)
    overlay.set_xlabel("sample of x")
    title(overlay, "On x's clock")
    legend_above(overlay)


def draw_separation(figure: Figure, found: Separation, channels: Sequence[str]) -> None:
    count = min(found.shape.shape[1], CHANNELS)
    figure.set_size_inches(13, max(4.4, 2.1 * count))
    axes = figure.subplot_mosaic([[f"raw{c}", f"aligned{c}", "timings"] for c in range(count)])
    odd = {*found.odd_in_shape, *found.odd_in_timing}
    drawn = sorted({*range(0, len(found.series), -(-len(found.series) // SERIES)), *odd}, key=lambda k: k in odd)
    samples, faint = (
        found.positions if found.axis else np.arange(len(found.shape)),
        {"lw": 0.7, "alpha": float(np.clip(8 / len(drawn), 0.2, 0.7))},
    )

    def style(k: int, singled_out: Container[int]) -> dict[str, Any]:
        return {"color": RED, "lw": 0.9, "alpha": 0.8} if k in singled_out else {"color": BLUE, **faint}

    for c in range(count):
        raw, aligned = axes[f"raw{c}"], axes[f"aligned{c}"]
        for k in drawn:
            first, last = (found.axis and found.trials[k].ends) or (0, len(found.series[k]) - 1)
            raw.plot(np.linspace(first, last, len(found.series[k])), found.series[k][:, c], **style(k, odd))
            aligned.plot(samples, found.aligned[k, :, c], **style(k, found.odd_in_shape))
        middle, spread = found.shape[:, c], found.shape_std[:, c]
        aligned.fill_between(samples, middle - spread, middle + spread, color=ORANGE, alpha=0.35, lw=0, zorder=3)
        aligned.plot(samples, middle, color=INK, lw=1.8, zorder=4)
        aligned.sharey(raw)
        raw.set_ylabel(literal(str(channels[c]), 24) if channels else f"channel {c}")
    more = f", first {count} channels" if found.shape.shape[1] > count else ""
    title(axes["raw0"], f"{len(found.series)} recordings{more}" + (" (odd ones in red)" if odd else ""))
    title(axes["aligned0"], "Aligned, with the neutral shape and its spread")
    axis = literal(found.axis or "sample", 30)
    raw.set_xlabel(axis)
    aligned.set_xlabel(f"{axis} of the shape")

    step = np.ptp(samples) / np.ptp(found.clock) if found.axis else 1
    for k in drawn:
        axes["timings"].plot(samples, step * (found.even_timings[k] - found.clock), **style(k, found.odd_in_timing))
    axes["timings"].axhline(0, color=GREY, lw=1, ls="--")
    axes["timings"].set(xlabel=f"{axis} of the shape", ylabel=f"{axis if found.axis else 'samples'} behind the shape")
    title(axes["timings"], "Timings: rising is slow, falling is fast")
