"""The picture of devices on one clock."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpwise.core.arrays import sample_at, standardised
from warpwise.core.events import Events, misses, short_interval
from warpwise.core.signals import time_scale
from warpwise.core.video import view_of
from warpwise.plots.cameras import cameras_of, draw_cameras
from warpwise.plots.canvas import BLUE, GREY, INK, ORANGE, RED, legend_above, literal, shade_confirmed, title

if TYPE_CHECKING:
    from warpwise.core.recording import Recording
    from warpwise.core.timemap import TimeMap
    from warpwise.timing.results.synchronisation import Synchronisation

DEVICES, CHANNELS = 8, 24  # the most that get a row each, and that are compared for a close view
END = 0.25  # A close view lies within this share of the confirmed span from its end,
WINDOWS = 40  # and is the liveliest of so many there.
CLOSE_SCALES, CLOSE_SAMPLES = 40, (120, 1500)  # its length: in time scales, within these samples of the slower
PEAKS_APART = 12  # widths of the peak that is drawn for an event, in a short interval
BAND_ROOM = 2.5  # times the usual error band, to each side of an offset
PLAINER = 0.85  # A rate of change is drawn only if it correlates better by this factor.


def draw_sync(figure: Figure, found: Synchronisation) -> None:
    linked = [k for k, placement in enumerate(found.placements) if placement.link][:DEVICES]
    top = 0.9 + 0.28 * len(found.names)
    cameras = cameras_of(found)
    shots = [[*cameras[first : first + 4], ".", ".", "."][:4] for first in range(0, len(cameras), 4)]
    figure.set_size_inches(15, top + 2.3 * len(linked) + 2.6 * len(shots))
    layout = [["spans"] * 4, *shots] + [
        [f"{name}{k}" for name in ("offset", "start", "end", "weakest")] for k in linked
    ]
    heights = [top - 0.6, *[2.3] * len(shots), *[1.9] * len(linked)]
    axes: dict = figure.subplot_mosaic(layout, height_ratios=heights)  # type: ignore[arg-type]
    _draw_spans(axes["spans"], found)
    if cameras:
        axes["spans"].axvline(draw_cameras([axes[k] for k in cameras], found), color=INK, lw=1, ls=":")
    for k in linked:
        _draw_offset(axes[f"offset{k}"], found, k)
        for name, (heading, windows) in _close_views(found, k).items():
            _draw_close_view(axes[f"{name}{k}"], found, k, windows)
            title(axes[f"{name}{k}"], heading)


def _draw_spans(axes: Axes, found: Synchronisation) -> None:
    for k, (recording, time_map, jumps) in enumerate(zip(found.recordings, found.time_maps, found.jumps)):
        if not found.reliable[k]:
            axes.text(0.01, k, "not placed", color=RED, va="center", transform=axes.get_yaxis_transform())
            continue
        first, last = time_map(recording.start + np.array([0, recording.duration]))
        axes.barh(k, last - first, 0.6, first, color=ORANGE if k else BLUE, alpha=0.3)
        starts, stops = time_map(found.confirmed[k]).T
        axes.barh([k] * len(starts), stops - starts, 0.6, starts, color=ORANGE if k else BLUE)
        for gap in (gap for gap in recording.gaps if not gap.channels and gap.seconds):
            start, stop = time_map(
                recording.times[gap.row] + np.array([-1, 0] if recording.resampled else [0, 1]) * gap.seconds
            )
            axes.barh(k, stop - start, 0.6, start, color="white")
        axes.plot(time_map([jump.at for jump in jumps]), [k] * len(jumps), "|", color=INK, ms=12)
    axes.set_yticks(range(len(found.names)), [literal(name, 24) for name in found.names])
    axes.set(ylim=(len(found.names) - 0.5, -0.5), xlabel=f"seconds on the clock of {literal(found.names[0], 30)}")
    title(
        axes, "When each device ran: dark where the signals confirm it" + ", with its jumps marked" * any(found.jumps)
    )


def _draw_offset(axes: Axes, found: Synchronisation, k: int) -> None:
    """The axis fits the confirmed stretches, beyond which the band may be a thousand times as wide."""
    recording, time_map, confirmed = found.recordings[k], found.time_maps[k], found.confirmed[k]
    ends = recording.start + np.array([0, recording.duration])
    knots = np.r_[ends[0], time_map.source[(time_map.source > ends[0]) & (time_map.source < ends[1])], ends[1]]
    times, reach = time_map(knots), 2e3 * time_map.std_at(knots)
    offsets = 1e3 * (times - knots - (times[0] - knots[0]))
    shade_confirmed(axes, time_map(confirmed))
    axes.fill_between(times, offsets - reach, offsets + reach, color=ORANGE, alpha=0.3, lw=0)
    axes.plot(times, offsets, color=INK, lw=1.3)
    axes.axhline(0, color=GREY, lw=1, ls="--")
    room = BAND_ROOM * 2e3 * np.median(time_map.std_at(confirmed.mean(1)) if len(confirmed) else time_map.std.min())
    room += np.ptp(offsets) / 10
    axes.set(xlabel="seconds", ylabel="change in offset, ms", ylim=(offsets.min() - room, offsets.max() + room))
    if len(confirmed):
        legend_above(axes)
    title(axes, f"{literal(found.names[k], 24)}: its offset ± 2 SD" + ", a guess" * (not found.reliable[k]))


def _parts(found: Synchronisation, k: int) -> list[tuple[Recording, TimeMap]]:
    """The one that placed it and itself, as they were compared."""
    placement = found.placements[k]
    assert placement.link
    devices = zip((placement.through or 0, k), placement.link.views)
    return [(view_of(found.recordings[device], view), found.time_maps[device]) for device, view in devices]


def _close_views(found: Synchronisation, k: int) -> dict[str, tuple[str, np.ndarray]]:
    """The title of each, and the (windows, times) on the first clock that it chooses among."""
    link, start = found.placements[k].link, found.recordings[k].start
    assert link
    overlap, confirmed, weakest = (
        found.time_maps[k](start + span) for span in (link.overlap, link.confirmed, link.weakest)
    )
    slower, slower_map = max(_parts(found, k), key=lambda part: _step(part[0]))
    step, first, last = _step(slower), confirmed.min(), confirmed.max()
    scale = time_scale(_at(slower, slower_map, (first + last) / 2 + step * np.arange(CLOSE_SAMPLES[1])))
    length = min(np.clip(CLOSE_SCALES * scale, *CLOSE_SAMPLES) * step, END * np.ptp(overlap))
    room, elapsed = max(END * (last - first) - length, 0), np.arange(0, length, step / 2)
    starts = {
        "start": ("Near the start of what is confirmed", first, first + room),
        "end": ("Near its end", last - length - room, last - length),
        "weakest": ("The least convincing stretch", *np.sort([weakest[0], weakest[1] - length])),
    }
    return {
        name: (heading, np.linspace(low, high, WINDOWS).clip(overlap[0], overlap[1] - length)[:, None] + elapsed)
        for name, (heading, low, high) in starts.items()
    }


def _step(recording: Recording) -> float:
    return short_interval(recording.elapsed) / PEAKS_APART if isinstance(recording, Events) else recording.step or 1


def _draw_close_view(axes: Axes, found: Synchronisation, k: int, windows: np.ndarray) -> None:
    """Of the liveliest window."""
    parts = _parts(found, k)
    times = windows[np.prod([_liveliness(_at(*part, windows)) for part in parts], axis=0).argmax()]
    a, b = (_with_rates(_at(*part, times)) for part in parts)
    correlations = a.T @ b
    favour = np.outer(*(np.repeat([1, PLAINER], columns.shape[1] // 2) for columns in (a, b)))
    i, j = np.unravel_index((favour * np.abs(correlations)).argmax(), correlations.shape)
    sign = -1 if correlations[i, j] < 0 else 1
    label = _label(found.names[found.placements[k].through or 0], parts[0][0], int(i), a.shape[1] // 2)
    axes.plot(times, a[:, i], color=BLUE, lw=2.2, label=label)
    label = "−" * (sign < 0) + _label(found.names[k], parts[1][0], int(j), b.shape[1] // 2)
    axes.plot(times, sign * b[:, j], color=ORANGE, lw=1, label=label)
    axes.set(xlabel="seconds", yticks=[])
    axes.locator_params(axis="x", nbins=5)
    legend_above(axes, 1)


def _liveliness(windows: np.ndarray) -> np.ndarray:
    """Of (windows, time, channels). One that stands still for long lies partly in a gap."""
    return windows.std(1).sum(1) * np.diff(windows, axis=1).any(2).mean(1) ** 8


def _with_rates(values: np.ndarray) -> np.ndarray:
    """One sensor often feels the rate of change of what another sees."""
    return standardised(np.c_[values, np.gradient(values, axis=0)])


def _label(name: str, recording: Recording, column: int, channels: int) -> str:
    channel = f" {recording.names[column % channels]}" if recording.named else ""
    return literal("rate of " * (column >= channels) + name + channel, 32)


def _at(recording: Recording, time_map: TimeMap, times: np.ndarray) -> np.ndarray:
    """At times on the first clock. A list has a narrow peak at each event."""
    if isinstance(recording, Events):
        own = np.interp(times, time_map.target, time_map.source) - recording.start
        return np.exp(-np.square(misses(recording.elapsed, own) / _step(recording)))[..., None]
    places = (np.interp(times, time_map.target, time_map.source) - recording.start) / (recording.step or 1)
    return np.nan_to_num(sample_at(np.asarray(recording.values)[:, :CHANNELS], places))
