"""Pictures of verdicts and of an evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import ndtri

from warpwise.core.types import Array, Json
from warpwise.plots.canvas import BLUE, GREEN, GREY, INK, ORANGE, RED, literal, title

if TYPE_CHECKING:
    from warpwise.signatures.template import Template
    from warpwise.signatures.verdict import Drawing, Verdict

VERDICTS = 8  # the most that are drawn
_DEPARTURE = LinearSegmentedColormap.from_list("departure", [BLUE, ORANGE, RED])


def _draw_ink(axes: Axes, drawing: Drawing, **style: Any) -> None:
    axes.plot(*np.where(drawing.down[:, None], drawing.position, np.nan).T, **style)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def _draw_timings(axes: Axes, habit: Array, timings: Iterable[Array], **style: Any) -> None:
    for k, timing in enumerate(timings):
        axes.plot(habit.mean(0), timing, **(style | {"label": None} if k else style))
    axes.set(xlabel="seconds into the neutral shape", ylabel="seconds into the signature")


def draw_verdicts(figure: Figure, verdicts: Mapping[str, Verdict]) -> None:
    shown = list(verdicts.items())[:VERDICTS]
    figure.set_size_inches(12, 3.8 * len(shown))
    if len(verdicts) > VERDICTS:
        figure.suptitle(f"The first {VERDICTS} of {len(verdicts)}")
    for (name, verdict), (trace, timing) in zip(
        shown, figure.subplots(len(shown), 2, width_ratios=[2, 1], squeeze=False)
    ):
        heading = f"{'Accepted' if verdict.accepted else 'Rejected'}: {verdict.reason}"
        trace.set_title(
            literal(f"{name}  {heading}".strip(), 110),
            loc="left",
            fontsize=10.5,
            color=GREEN if verdict.accepted else RED,
        )
        if (details := verdict.details) is None:
            trace.set_axis_off()
            timing.set_axis_off()
            continue
        _draw_ink(trace, details.neutral, color="0.87", lw=6, solid_capstyle="round", label="neutral shape")
        points, down = details.questioned.position, details.questioned.down[1:] & details.questioned.down[:-1]
        segments = list(np.stack([points[:-1], points[1:]], axis=1)[down])
        ink = LineCollection(
            segments, array=details.departure[1:][down], cmap=_DEPARTURE, norm=Normalize(1, 3), lw=2.2, zorder=3
        )
        ink.set_capstyle("round")
        trace.add_collection(ink)
        trace.legend(fontsize=8, loc="lower left", frameon=False)
        figure.colorbar(ink, ax=trace, shrink=0.7, ticks=[1, 2, 3], label="times the writer's usual departure")
        _draw_timings(timing, details.habit, details.habit, color=GREY, lw=1, label="references")
        _draw_timings(timing, details.habit, [details.timing], color=INK, lw=2, label="this signature")
        timing.legend(fontsize=8)
        title(timing, f"Shape {verdict.shape:.1f} + timing {verdict.timing:.1f}, threshold {verdict.threshold:.1f}")


def draw_det(figure: Figure, curves: Mapping[str, tuple[Array, Array]], summary: Json) -> None:
    def scaled(rates: ArrayLike) -> Array:
        return ndtri(np.clip(rates, 1e-3, 0.999))

    figure.set_size_inches(6.4, 6)
    axes, ticks = figure.subplots(), np.array([0.1, 0.5, 1, 2, 5, 10, 20, 40])
    for (kind, (accepted, rejected)), colour in zip(curves.items(), (BLUE, ORANGE)):
        axes.plot(
            scaled(accepted), scaled(rejected), color=colour, label=f"{kind} forgeries: EER {summary[kind]['eer']:.1%}"
        )
        usual = summary[kind]["default"]
        axes.plot(scaled(usual["false_accept"]), scaled(usual["false_reject"]), "o", color=colour, clip_on=False)
    axes.plot([], [], "o", color=GREY, label="default verdict")
    axes.axline((0, 0), slope=1, color=GREY, lw=0.8, ls="--")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(scaled(ticks / 100), [f"{tick:g}" for tick in ticks])
    limits = scaled([0, 0.6])
    axes.set(xlim=limits, ylim=limits, xlabel="forgeries accepted (%)", ylabel="genuine rejected (%)")
    axes.grid(alpha=0.25)
    axes.legend(fontsize=9, loc="upper right")
    title(axes, f"{summary['set']}, {summary['method']} method")


def draw_writer(
    figure: Figure, name: str, template: Template, genuine: Sequence[Verdict], forged: Sequence[Verdict]
) -> None:
    figure.set_size_inches(14, 4.4)
    shape, timings, parts = figure.subplots(1, 3, width_ratios=[1.4, 1, 1])
    for drawing in template.drawings:
        _draw_ink(shape, drawing, color=BLUE, lw=0.7, alpha=0.45)
    _draw_ink(shape, template.neutral, color=INK, lw=2)
    title(shape, f"Writer {literal(name)}: the neutral shape over its references")
    for label, verdicts, colour in (("forged", forged, RED), ("genuine", genuine, BLUE)):
        judged = [verdict for verdict in verdicts if verdict.details]
        if details := [verdict.details for verdict in judged if verdict.details]:
            _draw_timings(timings, details[0].habit, [own.timing for own in details], color=colour, lw=0.8, label=label)
            parts.plot([v.timing for v in judged], [v.shape for v in judged], "o", color=colour, ms=4, label=label)
    parts.axline((0, template.limit()), slope=-1, color=GREY, lw=1, ls="--", label="default verdict")
    parts.set(xlabel="timing part", ylabel="shape part")
    parts.legend(fontsize=8)
    title(timings, "Genuine and forged timings")
    title(parts, "Shape against time")
