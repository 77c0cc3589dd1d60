"""What `warpwise align` says of its result."""

from typing import Any

import numpy as np

from warpwise.alignment.result import Alignment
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
            starts = [clock.times[0] * (clock.stated_unit or 1) for clock in (x.clock, y.clock)]
            origins = [clock.origin.timestamp() if clock.origin else 0 for clock in (x.clock, y.clock)]
            summary["y_starts_after_seconds"] = found.offset * x.step
            summary["offset_seconds"] = origins[0] - origins[1] + starts[0] - starts[1] + found.offset * x.step
            summary["drift"] = (1 + found.drift) * x.step / y.step - 1
    return summary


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
    if "offset_seconds" in summary:
        lines.append(
            f"Offset: y starts {summary['y_starts_after_seconds']:.4f} s after x does; "
            f"its clock then reads {summary['offset_seconds']:.4f} s less than x's."
        )
        lines.append(
            f"Drift: x's clock gains {1e6 * summary['drift']:,.0f} ppm ({100 * summary['drift']:.3f}%) on y's."
        )
    elif "offset_samples" in summary:
        lines.append(f"Offset: y starts at sample {summary['offset_samples']:.2f} of x.")
        lines.append(f"Drift: x takes {1 + summary['drift_samples']:.6f} samples for each of y's.")
    if method == "align" and summary["reliable"]:
        lines.append(f"Reliable. A typical time has a standard deviation of {summary['typical_std']:.2g} rows of y.")
    elif method == "align":
        lines.append("NOT RELIABLE: very different timings fit about as well. An --anchor would settle which is right.")
    return lines
