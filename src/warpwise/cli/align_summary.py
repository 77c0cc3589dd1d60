"""What `warpwise align` says of its result."""

from typing import Any

import numpy as np

from warpwise.alignment.result import Alignment
from warpwise.files.clock import Clock
from warpwise.files.recording import Recording


def outcome(found: Alignment, x: Recording, y: Recording) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "method": found.method,
        "parameters": found.parameters,
        "history": found.history,
        "x_range": found.x_range,
        "y_range": found.y_range,
    }
    if found.method == "dtw":
        summary["distance"] = found.distance
    if found.y_index_std is not None:
        matched = found.y_index_std[found.x_range[0] : found.x_range[1] + 1]
        summary |= {"reliable": found.reliable, "relation": found.relation, "strength": found.strength}
        summary["typical_std"] = float(np.nanmedian(matched)) if np.isfinite(matched).any() else None
    if found.offset is not None and found.drift is not None:
        summary |= {"offset_samples": found.offset, "drift_samples": found.drift}
        if x.clock and y.clock and x.step and y.step:
            summary["y_starts_after_seconds"] = found.offset * x.step
            summary["drift"] = (1 + found.drift) * x.step / y.step - 1
            if (ahead := _reads_ahead(x.clock, y.clock)) is not None:
                summary["offset_seconds"] = ahead + found.offset * x.step
    elif not found.parameters.get("open_ends") and x.clock and y.clock and x.clock.began and y.clock.began and x.step:
        late, duration = y.clock.began - x.clock.began, x.step * len(x.values)
        if 0.01 * duration < abs(late) < duration:
            summary["clocks_start_apart"] = abs(late)
    return summary


def _reads_ahead(x: Clock, y: Clock) -> float | None:
    """How many seconds more x's clock reads at its first row than y's at its own, if the two can be compared."""
    if x.began is not None and y.began is not None:
        return x.began - y.began
    if any(clock.began is not None or clock.origin is not None for clock in (x, y)):
        return None
    return float(x.times[0] * (x.stated_unit or 1) - y.times[0] * (y.stated_unit or 1))


def _rigid_lines(summary: dict[str, Any]) -> list[str]:
    if "drift" not in summary:
        return [
            f"Offset: y starts at sample {summary['offset_samples']:.2f} of x.",
            f"Drift: x takes {1 + summary['drift_samples']:.6f} samples for each of y's.",
        ]
    late, ahead, drift = summary["y_starts_after_seconds"], summary.get("offset_seconds"), summary["drift"]
    reads = (
        "" if ahead is None else f" Its clock then reads {abs(ahead):.4f} s {'less' if ahead > 0 else 'more'} than x's."
    )
    return [
        f"Offset: y starts {abs(late):.4f} s {'after' if late >= 0 else 'before'} x does.{reads}",
        f"Drift: x's clock {'gains' if drift >= 0 else 'loses'} {abs(1e6 * drift):,.0f} ppm on y's, which comes to "
        f"{abs(drift) * np.ptp(summary['y_range']):.1f} rows of y over the match.",
    ]


def outcome_lines(summary: dict[str, Any]) -> list[str]:
    method, chosen, history = summary["method"], summary["parameters"], summary["history"]
    if method == "align" and not summary["strength"]:
        return [
            "NOT RELIABLE: no relation was found that unrelated recordings would not fit as well.",
            "The times given are only an even stretch. Try other columns or --anchor"
            + ("." if chosen["open_ends"] else ", or --open-ends if the two do not start and stop together."),
        ]
    if method == "align":
        detail = f"{summary['relation']} (correlation {summary['strength']:.2f} on held-out stretches)"
    elif method == "dtw":
        detail = f"distance {summary['distance']:.6g}"
    elif method == "dmtw":
        detail = "matched places along each recording's own curve"
    elif method == "ctw":
        detail = "canonical correlations " + ", ".join(f"{value:.2f}" for value in chosen["correlations"][:5])
    else:
        detail = (
            f"SMI {history[0]:.3f} at the {chosen['start']} start, {history[-1]:.3f} after {len(history) - 1} update(s)"
        )
    lines = [f"Aligned{'' if method == 'align' else f' by {method}'}: {detail}."]
    if chosen.get("open_ends"):
        lines.append("Rows {} to {} of x match rows {} to {} of y.".format(*summary["x_range"], *summary["y_range"]))
    if "offset_samples" in summary:
        lines += _rigid_lines(summary)
    if "clocks_start_apart" in summary:
        lines.append(
            f"CHECK: both were taken to start together, but their clocks overlap and start "
            f"{summary['clocks_start_apart']:.3g} s apart. If that is so, give --rigid or --open-ends."
        )
    if method == "align" and summary["reliable"]:
        lines.append(f"Reliable. A typical time has a standard deviation of {summary['typical_std']:.2g} rows of y.")
    elif method == "align":
        lines.append("NOT RELIABLE: very different timings fit about as well. An --anchor would settle which is right.")
    return lines
