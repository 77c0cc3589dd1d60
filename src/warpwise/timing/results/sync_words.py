"""What `sync` found, in words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from warpwise.core.events import Events
from warpwise.core.types import Array
from warpwise.features.events import is_periodic
from warpwise.timing.results.words import LISTED, dates_warning, decimals_for, spans_in_words

if TYPE_CHECKING:
    from warpwise.timing.results.synchronisation import Synchronisation
    from warpwise.timing.results.trimming import Trimmed

# From a recording's number, a time on the first clock, and the same time on that recording's.
AnchorSpelling = Callable[[int, float, float], str]
OTHER_UNIT = 100  # times
FEW_EVENTS = 20
SHOWN_ERROR = 5e-5  # seconds
SHOWN_WANDER = 2.0  # standard deviations of the offset
_UNRELIABLE = {
    "nothing": "NOT PLACED: no relation to the others is stronger than chance. "
    "Try other `columns`, `max_offset` or `anchors`.",
    "clocks": "NOT PLACED: the signals do not show how it lines up. Its times are only what the clocks' dates say.",
    "contradicted": "NOT RELIABLE: the devices disagree around a loop, as when one is a cycle off. Give `anchors`.",
}


def described(found: Synchronisation, spelt: AnchorSpelling) -> str:
    lines = [f"On the clock of {found.names[0]}:"]
    for k, name in enumerate(found.names[1:], 1):
        first, *rest = _placed(found, k) if found.reliable[k] else _not_placed(found, k, spelt)
        lines += [f"{name}: {first}", *(f"   {line}" for line in rest + dates_warning("it", found.dates_off(k)))]
    return "\n".join(lines)


def trimmed_lines(found: Synchronisation, cuts: list[Trimmed]) -> list[str]:
    if not cuts:
        return ["Nothing was cut, since no two were placed."]
    who = "all" if all(found.reliable) else "those that were placed"
    lines = [f"Cut to the {cuts[0].stop - cuts[0].start:,.3f} s that {who} share:"]
    for cut in cuts:
        lines.append(
            f"{cut.file}: kept {cut.start:,.3f} to {cut.stop:,.3f} s" + "".join(f"; {own}" for own in cut.notes) + "."
        )
        left = [f"{_too(cut.start_error)} at its start"] * (abs(cut.start_error) >= SHOWN_ERROR)
        if abs(cut.worst_error - cut.start_error) >= SHOWN_ERROR:
            cause = "drift" + f" and {cut.jumps} jump(s)" * bool(cut.jumps)
            left.append(f"up to {_too(cut.worst_error)} from its {cause}, which cutting does not undo")
        lines += [f"   Its events come {', and '.join(left)}."] * bool(left)
    return lines


def _too(error: float) -> str:
    return f"{1e3 * abs(error):,.1f} ms too {'early' if error > 0 else 'late'}"


def _not_placed(found: Synchronisation, k: int, spelt: AnchorSpelling) -> list[str]:
    placement = found.placements[k]
    if anchor := found.guessed_anchor(k):
        return [
            "NOT RELIABLE: only one event lines up, and any two knocks or switches look alike.",
            f"If it is the same event, it {_starts(found, k)}. To accept that, give {spelt(k, *anchor)}",
        ]
    if placement.overruled is not None:
        off = placement.overruled
        return [f"NOT PLACED: the signals put it {off:+,.3f} s from where it was expected, beyond `max_offset`."]
    lists = [own for own in (k, 0) if isinstance(found.recordings[own], Events)]
    for own in lists if placement.how != "contradicted" else ():
        if cause := _cause(found.recordings[own].times):
            return [f"NOT PLACED: {found.names[own] if own != k else 'it'} {cause}."]
    durations = found.recordings[k].duration, found.recordings[0].duration
    if lists and placement.how == "nothing" and max(durations) > OTHER_UNIT * min(durations):
        return [
            _UNRELIABLE["nothing"],
            "One lasts far longer than the other. If a list is not in seconds, name its unit.",
        ]
    if found.recordings[k].resampled and placement.how == "nothing":
        return [_UNRELIABLE["nothing"], "If its rows are events, name all its columns but the time in `labels`."]
    return [_UNRELIABLE[placement.how]]


def _cause(times: Array) -> str:
    """Why a list could be placed by nothing, if the list itself shows it."""
    if len(times) < FEW_EVENTS:
        return f"has only {len(times)} event(s), which would fit somewhere by chance. Give `anchors`"
    if is_periodic(times):
        return "is a steady train, which fits at every period. Give `anchors`, or a `max_offset` of under half a period"
    return ""


def _confirmed_std(found: Synchronisation, k: int) -> float:
    """Of its times where they are surest."""
    placement = found.placements[k]
    assert placement.map
    surest = placement.link.confirmed.mean(1) if placement.link else np.zeros(1)
    return float(placement.map.std_at(surest).min())


def _starts(found: Synchronisation, k: int) -> str:
    offset, std = found.offsets[k] or 0.0, _confirmed_std(found, k)
    decimals = decimals_for(std)
    return f"starts {abs(offset):,.{decimals}f} ± {std:.{decimals}f} s {'later' if offset >= 0 else 'earlier'}"


def _placed(found: Synchronisation, k: int) -> list[str]:
    placement, std = found.placements[k], _confirmed_std(found, k)
    headline, decimals = _starts(found, k), decimals_for(std)
    if placement.drift is not None and placement.drift_std is not None:
        pace = f"{abs(1e6 * placement.drift):,.0f} ± {max(1e6 * placement.drift_std, 1):,.0f} ppm"
        headline += f", and its clock runs {pace} {'slow' if placement.drift > 0 else 'fast'}"
    lines = [f"{headline}."]
    for jump in found.jumps[k][:LISTED]:
        what = "it lost" if jump.size > 0 else "its clock was set forward, or the other lost,"
        lines.append(
            f"Between its {jump.earliest:,.2f} and {jump.latest:,.2f} s {what} {abs(jump.size):.{decimals}f} s."
        )
    if len(placement.jumps) > LISTED:
        lines.append(f"It has {len(placement.jumps) - LISTED:,} more jumps.")
    if (link := placement.link) is None or placement.through is None:
        off = placement.overruled
        check = "" if off is None else f" CHECK THEM: the signals put it {off:+,.3f} s from there."
        moved = placement.refined
        how = "alone" if moved is None else f"and then moved {moved:+.{decimals}f} s by the signals, within the bound"
        return [*lines, f"Placed by the anchors {how}.{check}"]
    if link.wander > SHOWN_WANDER * link.std:
        lines.append(f"Its drift wanders, by up to {link.wander:.{decimals}f} s.")
    if placement.disagreement > std:
        lines.append(f"The devices disagree about it by up to {placement.disagreement:.{decimals}f} s.")
    by = found.names[placement.through] + f"'s {link.views.x}" * bool(link.views.x)
    by += f" and its own {link.views.y}" * bool(link.views.y)
    by += " from one event" * (link.event is not None)
    spans = spans_in_words(found.confirmed[k], decimals_for(np.ptp(link.overlap) / 100))
    fit = f"correlation {link.correlation:.2f}"
    if link.counts:
        fit = "{:,} events matched, {:,} missed and {:,} extra".format(*link.counts)
    lines.append(f"Placed by {by} ({fit}), and confirmed over {spans} s on {found.names[k]}'s clock.")
    if placement.overruled is not None:
        lines.append(
            f"It was then moved to its anchors. CHECK THEM: the signals put it {placement.overruled:+,.3f} s from "
            "there, so either an anchor is wrong or one signal is delayed."
        )
    if link.edges:
        lines.append(f"The list was paired with the {link.edges.kind} edges of {link.edges.channel}.")
    if link.edges and link.edges.width:
        lines[-1] += (
            f" The opposite edges, {link.edges.width:.4g} s away, fit as well. If the list holds those, give `anchors`."
        )
    if link.confirmed.min() > link.overlap[0] or link.confirmed.max() < link.overlap[1]:
        lines.append(f"That is {link.support:.0%} of their overlap. Beyond it, it may have lost samples unseen.")
    return lines
