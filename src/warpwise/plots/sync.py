"""The picture of devices on one clock."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.signals import time_scale
from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, RED, legend_above, literal, title

if TYPE_CHECKING:
    from warpwise.core.recording import Recording
    from warpwise.core.timemap import TimeMap
    from warpwise.synchronise.result import Synchronisation

DEVICES, CHANNELS = 8, 24  # the most that get a row of their own, and that are compared for a close view
END, WINDOWS = (
    0.25,
    40,
)  # A close view is the liveliest of so many windows, within this share of the overlap from its end.
CLOSE_SCALES, CLOSE_SAMPLES = 100, (150, 1500)  # its length: in time scales, within these samples of the slower


def draw_sync(figure: Figure, found: Synchronisation) -> None:
    linked = [k for k, own in enumerate(found.placements) if own.through is not None][:DEVICES]
    top = 0.9 + 0.28 * len(found.names)
    figure.set_size_inches(13, top + 2.3 * len(linked))
    layout = [["spans"] * 3] + [[f"offset{k}", f"start{k}", f"end{k}"] for k in linked]
    axes = figure.subplot_mosaic(layout, height_ratios=[top - 0.6, *[1.9] * len(linked)])  # type: ignore[arg-type]
    _draw_spans(axes["spans"], found)
    for k in linked:
        _draw_offset(axes[f"offset{k}"], found, k)
        for end, name in enumerate(("start", "end")):
            _draw_close_view(axes[f"{name}{k}"], found, k, end)


def _draw_spans(axes: Axes, found: Synchronisation) -> None:
    for k, (recording, own, time_map) in enumerate(zip(found.recordings, found.placements, found.time_maps)):
        if not own.reliable:
            axes.text(0.01, k, "not placed", color=RED, va="center", transform=axes.get_yaxis_transform())
            continue
        first, last = time_map(recording.start + np.array([0, recording.duration]))
        axes.barh(k, last - first, 0.6, first, color=ORANGE if k else BLUE)
        for gap in (gap for gap in recording.gaps if not gap.channels and gap.seconds):
            start, stop = time_map(
                recording.times[gap.row] + np.array([-1, 0] if recording.resampled else [0, 1]) * gap.seconds
            )
            axes.barh(k, stop - start, 0.6, start, color="white")
        axes.plot(time_map([jump.at for jump in found.jumps[k]]), [k] * len(own.jumps), "|", color=INK, ms=12)
    axes.set_yticks(range(len(found.names)), [literal(name, 24) for name in found.names])
    axes.set(ylim=(len(found.names) - 0.5, -0.5), xlabel=f"seconds on the clock of {literal(found.names[0], 30)}")
    title(axes, "When each device ran" + ", with its jumps marked" * any(found.jumps))


def _draw_offset(axes: Axes, found: Synchronisation, k: int) -> None:
    recording, time_map = found.recordings[k], found.time_maps[k]
    ends = recording.start + np.array([0, recording.duration])
    own = np.r_[ends[0], time_map.source[(time_map.source > ends[0]) & (time_map.source < ends[1])], ends[1]]
    times, reach = time_map(own), 2e3 * time_map.std_at(own)
    offsets = 1e3 * (times - own - (times[0] - own[0]))
    axes.fill_between(times, offsets - reach, offsets + reach, color=ORANGE, alpha=0.3, lw=0)
    axes.plot(times, offsets, color=INK, lw=1.3)
    axes.axhline(0, color=GREY, lw=1, ls="--")
    axes.set(xlabel="seconds", ylabel="ms since its start")
    title(axes, f"{literal(found.names[k], 24)}: its offset, within two deviations")


def _draw_close_view(axes: Axes, found: Synchronisation, k: int, end: int) -> None:
    pair = found.placements[k].through or 0, k
    parts = [(found.recordings[own], found.time_maps[own]) for own in pair]
    spans = np.array([time_map(own.start + np.array([0, own.duration])) for own, time_map in parts])
    first, last = spans[:, 0].max(), spans[:, 1].min()
    step = max(own.step or 1 for own, _ in parts)
    slower, slower_map = max(parts, key=lambda part: part[0].step or 1)
    scale = time_scale(_at(slower, slower_map, (first + last) / 2 + step * np.arange(CLOSE_SAMPLES[1])))
    length = min(np.clip(CLOSE_SCALES * scale, *CLOSE_SAMPLES) * step, END * (last - first))
    room = END * (last - first) - length
    starts = np.linspace(0, room, WINDOWS) + (last - length - room if end else first)
    windows = starts[:, None] + np.arange(0, length, step / 2)
    liveliness = np.prod([_at(*part, windows).std(1).sum(1) for part in parts], axis=0)
    times = windows[liveliness.argmax()]
    a, b = (standardised(_at(*part, times)) for part in parts)
    correlations = a.T @ b
    chosen = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    flipped = bool(correlations[chosen] < 0)
    for own, values, c, colour, sign in zip(
        pair, (a, -b if flipped else b), chosen, (BLUE, ORANGE), ("", "−" * flipped)
    ):
        channel = f" {found.recordings[own].names[c]}" * found.recordings[own].named
        axes.plot(times, values[:, c], color=colour, lw=1, label=literal(f"{sign}{found.names[own]}{channel}", 28))
    axes.set(xlabel="seconds", yticks=[])
    axes.locator_params(axis="x", nbins=5)
    title(axes, f"Near the {'end' if end else 'start'} of their overlap")
    legend_above(axes)


def _at(recording: Recording, time_map: TimeMap, times: np.ndarray) -> np.ndarray:
    """At times on the first clock."""
    places = (np.interp(times, time_map.target, time_map.source) - recording.start) / (recording.step or 1)
    return np.nan_to_num(sample_at(np.asarray(recording.values)[:, :CHANNELS], places))
