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
END = 0.25  # A close view lies within this share of the overlap from its end,
WINDOWS = 40  # and is the liveliest of so many there.
CLOSE_SCALES, CLOSE_SAMPLES = 40, (120, 1500)  # its length: in time scales, within these samples of the slower
PLAINER = 0.85  # A rate of change is drawn only if it correlates better by this factor.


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
    liveliness = np.prod([_liveliness(_at(*part, windows)) for part in parts], axis=0)
    times = windows[liveliness.argmax()]
    a, b = (_with_rates(_at(*part, times)) for part in parts)
    correlations = a.T @ b
    favour = np.outer(*(np.repeat([1, PLAINER], own.shape[1] // 2) for own in (a, b)))
    i, j = np.unravel_index((favour * np.abs(correlations)).argmax(), correlations.shape)
    sign = -1 if correlations[i, j] < 0 else 1
    axes.plot(times, a[:, i], color=BLUE, lw=2.2, label=_label(found, pair[0], int(i), a.shape[1] // 2))
    label = "−" * (sign < 0) + _label(found, k, int(j), b.shape[1] // 2)
    axes.plot(times, sign * b[:, j], color=ORANGE, lw=1, label=label)
    axes.set(xlabel="seconds", yticks=[])
    axes.locator_params(axis="x", nbins=5)
    title(axes, f"Near the {'end' if end else 'start'} of their overlap")
    legend_above(axes)


def _liveliness(windows: np.ndarray) -> np.ndarray:
    """Of (windows, time, channels). One that stands still for long lies partly in a gap."""
    return windows.std(1).sum(1) * np.diff(windows, axis=1).any(2).mean(1) ** 8


def _with_rates(values: np.ndarray) -> np.ndarray:
    """One sensor often feels the rate of change of what another sees."""
    return standardised(np.c_[values, np.gradient(values, axis=0)])


def _label(found: Synchronisation, k: int, column: int, channels: int) -> str:
    recording = found.recordings[k]
    channel = f" {recording.names[column % channels]}" * recording.named
    return literal("rate of " * (column >= channels) + found.names[k] + channel, 28)


def _at(recording: Recording, time_map: TimeMap, times: np.ndarray) -> np.ndarray:
    """At times on the first clock."""
    places = (np.interp(times, time_map.target, time_map.source) - recording.start) / (recording.step or 1)
    return np.nan_to_num(sample_at(np.asarray(recording.values)[:, :CHANNELS], places))
