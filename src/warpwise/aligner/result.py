"""What `align` returns, and how it is put in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warpwise.alignment.result import Alignment
from warpwise.core.types import Json

STARTS_APART = 0.01  # of x's duration


class Finding(NamedTuple):
    """The relation that was found, and the evidence for it in nats."""

    reliable: bool = False
    evidence: float | None = None  # None if the series are too short to search
    chance: float | None = None  # the evidence that surrogates reached, where they were needed
    relation: str | None = None
    correlations: tuple[float, ...] = ()
    knot_spacing: float | None = None  # samples of x
    delay: float = 0.0  # samples by which y is behind


class Line(NamedTuple):
    offset: float
    drift: float


@dataclass(frozen=True, eq=False, repr=False)
class WarpedAlignment(Alignment):
    """An alignment by `align` in which the speed wanders."""

    method = "align"
    finding: Finding
    opened: bool

    @property
    def open_ends(self) -> bool:
        return self.opened

    @property
    def reliable(self) -> bool:
        return self.finding.reliable

    @property
    def relation(self) -> str:
        relation, delay = self.finding.relation or "none found", self.finding.delay
        return relation + f", with y {abs(delay):.1f} samples {'behind' if delay > 0 else 'ahead'}" * bool(delay)

    @property
    def strength(self) -> float:
        return max(self.finding.correlations, default=0.0)

    @property
    def parameters(self) -> Json:
        found, chosen = self.finding, dict[str, object](open_ends=self.open_ends, rigid=self.rigid)
        if found.evidence is not None:
            chosen |= {"evidence": found.evidence, "chance": found.chance}
        if found.relation:
            chosen["correlations"] = list(found.correlations)
            chosen |= {} if self.rigid else {"knot_spacing": found.knot_spacing}
        return chosen | ({"delay": found.delay} if found.delay else {})

    @property
    def typical_std(self) -> float | None:
        """The median of `y_index_std` over the matched stretch."""
        assert self.y_index_std is not None
        matched = self.y_index_std[self.x_range[0] : self.x_range[1] + 1]
        return float(np.nanmedian(matched)) if np.isfinite(matched).any() else None

    def summary(self) -> Json:
        summary = super().summary()
        summary |= {name: getattr(self, name) for name in ("reliable", "relation", "strength", "typical_std")}
        return summary | ({"clocks_start_apart": late} if (late := self._clocks_start_apart()) else {})

    def _clocks_start_apart(self) -> float | None:
        x, y = self.x_recording, self.y_recording
        if self.open_ends or not (x.clock and y.clock and x.clock.began and y.clock.began and x.step):
            return None
        late, duration = abs(y.clock.began - x.clock.began), x.step * len(x.values)
        return late if STARTS_APART * duration < late < duration else None

    def _headline(self) -> str:
        return f"Aligned: {self.relation} (correlation {self.strength:.2f} on held-out stretches)."

    def _timing_lines(self) -> list[str]:
        if not (late := self._clocks_start_apart()):
            return []
        return [
            f"CHECK: both were taken to start together, but their clocks overlap and start {late:.3g} s apart. If that "
            "is so, give --rigid or --open-ends."
        ]

    def _lines(self) -> list[str]:
        if not self.strength:
            return [
                "NOT RELIABLE: no relation was found that unrelated recordings would not fit as well.",
                "The times given are only an even stretch. Try other columns or --anchor"
                + ("." if self.open_ends else ", or --open-ends if the two do not start and stop together."),
            ]
        verdict = "NOT RELIABLE: very different timings fit about as well. An --anchor would settle which is right."
        if self.reliable:
            verdict = f"Reliable. A typical time has a standard deviation of {self.typical_std:.2g} rows of y."
        return [*super()._lines(), *self._timing_lines(), verdict]


@dataclass(frozen=True, eq=False, repr=False)
class SteadyAlignment(WarpedAlignment):
    """An alignment by `align` of two steady clocks."""

    line: Line

    @property
    def rigid(self) -> bool:
        return True

    @property
    def offset(self) -> float:
        return self.line.offset

    @property
    def drift(self) -> float:
        return self.line.drift

    @property
    def y_starts_after_seconds(self) -> float | None:
        x_step = self.x_recording.step
        return self.offset * x_step if x_step and self.y_recording.step else None

    @property
    def clock_drift(self) -> float | None:
        x_step, y_step = self.x_recording.step, self.y_recording.step
        return (1 + self.drift) * x_step / y_step - 1 if x_step and y_step else None

    @property
    def offset_seconds(self) -> float | None:
        x, y, late = self.x_recording.clock, self.y_recording.clock, self.y_starts_after_seconds
        ahead = x.reads_ahead_of(y) if x and y else None
        return None if ahead is None or late is None else ahead + late

    def summary(self) -> Json:
        seconds = {
            "y_starts_after_seconds": self.y_starts_after_seconds,
            "drift": self.clock_drift,
            "offset_seconds": self.offset_seconds,
        }
        known = {name: value for name, value in seconds.items() if value is not None}
        return super().summary() | {"offset_samples": self.offset, "drift_samples": self.drift} | known

    def _timing_lines(self) -> list[str]:
        late, ahead, drift = self.y_starts_after_seconds, self.offset_seconds, self.clock_drift
        if late is None or drift is None:
            return [
                f"Offset: y starts at sample {self.offset:.2f} of x.",
                f"Drift: x takes {1 + self.drift:.6f} samples for each of y's.",
            ]
        reads = (
            ""
            if ahead is None
            else f" Its clock then reads {abs(ahead):.4f} s {'less' if ahead > 0 else 'more'} than x's."
        )
        return [
            f"Offset: y starts {abs(late):.4f} s {'after' if late >= 0 else 'before'} x does.{reads}",
            f"Drift: x's clock {'gains' if drift >= 0 else 'loses'} {abs(1e6 * drift):,.0f} ppm on y's, which comes to "
            f"{abs(drift) * np.ptp(self.y_range):.1f} rows of y over the match.",
        ]
