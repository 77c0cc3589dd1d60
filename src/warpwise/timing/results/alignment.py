"""What `align` returns, and how it is put in words."""

from dataclasses import dataclass

import numpy as np

from warpwise.alignment.result import Alignment
from warpwise.core.recording import Recording
from warpwise.core.types import Array, Json
from warpwise.timing.clocks.scan import Line
from warpwise.timing.results.answers import Answer
from warpwise.timing.results.finding import Caveat, Finding
from warpwise.timing.results.words import LISTED, dates_warning, decimals_for, spans_in_words
from warpwise.timing.warps.proposal import SAME_CHANNELS

_CAVEATS: dict[Caveat, str] = {
    "none found": "no relation between them is stronger than chance. The times are only an even "
    "stretch. Try other columns or `anchors`, and check any anchors or ends that you insisted on.",
    "clocks only": "the signals do not show how the two line up. The times are only what the two clocks say.",
    "weak": "the signals seem related, but have too little detail to show that these moments match.",
    "cycle": "very different timings fit about as well, as where a signal repeats. One match in `anchors` would settle "
    "which is right, and so would `open_ends=False` if both start and stop together.",
    "event": "only one event lines up, and any two knocks or switches look alike. If it is the same event, accept it "
    "with `anchors=[({:.0f}, {:.0f})]`",
    "unsteady": "no one offset and drift fit throughout, as after lost packets. Drop `rigid`, or use sync.",
}
SHOWN_STEPS = 0.3  # A shift along an axis is rounded to about this share of a step.
SHOWN_DRIFT = 2  # Standard deviations. A smaller drift is not told from none.


@dataclass(frozen=True, eq=False, repr=False)
class WarpedAlignment(Alignment):
    """An alignment by `align` in which the speed wanders."""

    method = "align"
    WIDER_BEYOND = " Beyond them, the spread is wider."
    finding: Finding
    spreads: Array  # some of `y_index_std`, evenly along the matched stretch

    @property
    def open_ends(self) -> bool:
        return self.finding.open_ends

    @property
    def rigid(self) -> bool:
        return self.finding.rigid

    @property
    def reliable(self) -> bool:
        return self.finding.caveat is None

    @property
    def relation(self) -> str:
        relation, delay = self.finding.relation or "none found", self.finding.delay
        return relation + f", with y {abs(delay):.1f} samples {'behind' if delay > 0 else 'ahead'}" * bool(delay)

    @property
    def strength(self) -> float:
        return self.finding.strength

    @property
    def confirmed(self) -> Array:
        return np.sort(self.x_recording.rows_of(self.finding.confirmed), axis=None).reshape(-1, 2).round().astype(int)

    @property
    def weakest(self) -> Array | None:
        return None if self.finding.weakest is None else np.sort(self.x_recording.rows_of(self.finding.weakest))

    @property
    def parameters(self) -> Json:
        found, chosen = self.finding, dict[str, object](open_ends=self.open_ends, rigid=self.rigid)
        if found.evidence is not None:
            chosen |= {"evidence": found.evidence}
        if found.relation:
            chosen["same_channels"] = found.relation == SAME_CHANNELS
        if found.knot_spacing and not self.rigid:
            chosen["knot_spacing"] = found.knot_spacing
        chosen |= {f"{name}_view": view for name, view in found.views._asdict().items() if view}
        return chosen | ({"delay": found.delay} if found.delay else {})

    @property
    def typical_std(self) -> float | None:
        """The median of `y_index_std` over the matched stretch."""
        return float(np.median(self.spreads)) if len(self.spreads) else None

    @property
    def y_starts_after_seconds(self) -> float | None:
        if not (self.finding.relation and self.x_recording.step and self.y_recording.step):
            return None
        return self._apart(0)

    def summary(self) -> Json:
        names = "reliable", "relation", "strength", "typical_std", "open_ends", "rigid"
        summary = super().summary() | {name: getattr(self, name) for name in names}
        late = self.y_starts_after_seconds
        summary |= {"decided": self.decided, "confirmed": self.confirmed.tolist()}
        return summary | ({} if late is None else {"y_starts_after_seconds": late})

    @property
    def decided(self) -> str:
        """What was decided about the timing, in plain words."""
        if not self.finding.relation:
            return "nothing, since no relation was found"
        if not self.open_ends:
            return "they start and stop together, and the speed varies"
        return f"y {self._end_in_words('starts', 0)} and {self._end_in_words('stops', 1)}, and the speed varies"

    def _apart(self, end: int) -> float:
        """How much later than x y starts, or stops: in seconds where both tell them, and else in rows."""
        x, y = self.x_recording, self.y_recording

        def spare(recording: Recording, rows: tuple[int, int]) -> float:
            pair = [range(len(recording))[recording.forwards][-end], list(rows)[recording.forwards][end]]
            if not (x.step and y.step):
                return abs(pair[0] - pair[1])
            return float(np.ptp(recording.places[pair] if recording.resampled else pair) * (recording.step or 1))

        x_spare, y_spare = spare(x, self.x_range), spare(y, self.y_range)
        return float(y_spare - x_spare if end else x_spare - y_spare)

    def _end_in_words(self, verb: str, end: int) -> str:
        timed = self.x_recording.step and self.y_recording.step
        decimals, unit = (self._decimals, "s") if timed else (0, "row(s)")
        if not (late := round(self._apart(end), decimals)):
            return f"{verb} with x"
        return f"{verb} {abs(late):,.{decimals}f} {unit} {'after' if late > 0 else 'before'} x"

    @property
    def _decimals(self) -> int:
        """As many as a time in seconds is known to."""
        return decimals_for((self.typical_std or 1) * (self.y_recording.step or 1))

    def _headline(self) -> str:
        return f"Aligned: {self.relation} (correlation {self.strength:.2f})."

    def _view_lines(self) -> list[str]:
        compared = " with ".join(
            name + f"'s {view}" * bool(view) for name, view in self.finding.views._asdict().items()
        )
        return [f"Compared {compared}."] * any(self.finding.views)

    def _timing_lines(self) -> list[str]:
        return []

    def _confirmed_lines(self) -> list[str]:
        if not len(confirmed := self.confirmed):
            return []
        partly = confirmed[0, 0] > self.x_range[0] + 1 or confirmed[-1, 1] < self.x_range[1] - 1
        return [f"Confirmed over rows {spans_in_words(confirmed, 0)} of x." + self.WIDER_BEYOND * bool(partly)]

    def _lines(self) -> list[str]:
        if caveat := self.finding.caveat:
            recordings = self.x_recording, self.y_recording
            rows = [
                recording.rows_of(np.array(place)) for recording, place in zip(recordings, self.finding.event or ())
            ]
            verdict = f"NOT RELIABLE: {_CAVEATS[caveat].format(*rows)}"
        else:
            verdict = f"Reliable. A typical time has a standard deviation of {self.typical_std:.2g} rows of y."
        if not self.finding.relation:
            return [verdict]
        headline, *matched = super()._lines()
        return [
            headline,
            *self._view_lines(),
            f"{'Best guess' if caveat else 'Timing'}: {self.decided}.",
            *matched,
            *self._timing_lines(),
            *self._confirmed_lines(),
            *dates_warning("y", self.finding.dates_off),
            verdict,
        ]


@dataclass(frozen=True, eq=False, repr=False)
class FollowedAlignment(WarpedAlignment):
    """An alignment by `align` of two clocks that jump, or whose drift wanders."""

    by_clocks = True

    @property
    def parameters(self) -> Json:
        return super().parameters | {"jumps": [{"at": at, "lost": lost} for at, lost in self.finding.jumps or ()]}

    @property
    def decided(self) -> str:
        jumps = self.finding.jumps
        fault = f"with {len(jumps)} jump(s)" if jumps else "whose drift wanders"
        return f"two clocks, {fault}; y {self._end_in_words('starts', 0)}"

    def _timing_lines(self) -> list[str]:
        step, lines = self.y_recording.step, []
        for at, lost in (self.finding.jumps or ())[:LISTED]:
            size = f"{abs(lost) * step:.{self._decimals}f} s" if step else f"{abs(lost):,.0f} of y's samples"
            row = self.y_recording.rows_of(np.array(at))
            lines.append(f"Near row {row:,.0f} of y, {'y' if lost > 0 else 'x'} lost {size}.")
        return lines


@dataclass(frozen=True, eq=False, repr=False)
class SteadyAlignment(WarpedAlignment):
    """An alignment by `align` of two steady clocks."""

    by_clocks = True
    line: Line

    @property
    def offset(self) -> float:
        return self.line.offset

    @property
    def drift(self) -> float:
        return self.line.slope - 1

    def _apart(self, end: int) -> float:
        x_step = self.x_recording.step
        return self.offset * x_step if x_step and self.y_recording.step and not end else super()._apart(end)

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
            "drift": self.clock_drift,
            "offset_seconds": self.offset_seconds,
        }
        known = {name: value for name, value in seconds.items() if value is not None}
        return super().summary() | {"offset_samples": self.offset, "drift_samples": self.drift} | known

    @property
    def decided(self) -> str:
        start = f"two steady clocks; y {self._end_in_words('starts', 0)}"
        if self.clock_drift is None:
            return f"{start}, and x takes {self.line.slope:.6f} samples for each of y's"
        if abs(self.clock_drift) < SHOWN_DRIFT * self.finding.drift_std:
            return f"{start}, and no drift shows"
        verb = "gains" if self.clock_drift > 0 else "loses"
        return f"{start}, and x's clock {verb} {abs(1e6 * self.clock_drift):,.0f} ppm on y's"

    def _timing_lines(self) -> list[str]:
        if (ahead := self.offset_seconds) is None:
            return self._shift_lines()
        more = "less" if ahead > 0 else "more"
        return [f"At its first row, y's clock reads {abs(ahead):.{self._decimals}f} s {more} than x's."]

    def _shift_lines(self) -> list[str]:
        """Along an axis that both have, such as a depth."""
        x, y = self.x_recording.clock, self.y_recording.clock
        if not (x and y) or x.step or x.counts or x.spacing[0] != y.spacing[0]:
            return []
        decimals = max(0, round(-np.log10(SHOWN_STEPS * y.spacing[1])))
        shift = round(y.earliest - x.earliest - self.offset * x.spacing[1], decimals)
        return [f"At its start, y's {y.name} reads {abs(shift):g} {'less' if shift < 0 else 'more'} than x's."]


def alignment_of(x: Recording, y: Recording, answer: Answer) -> WarpedAlignment:
    course, finding = answer.course, answer.finding
    parts = x, y, course, finding, course.spreads() * (len(y) - 1) / max(y.length - 1, 1)
    if finding.rigid and finding.relation:
        x_times, y_times = course.curve
        line = Line(float(np.interp(0, y_times, x_times)), float(np.ptp(x_times) / np.ptp(y_times)))
        return SteadyAlignment(*parts, line).between_rows()
    return (WarpedAlignment if finding.jumps is None else FollowedAlignment)(*parts).between_rows()
