"""What `compare` returns, and how it is put in words."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.comparison.study import LEVEL, Band, Study
from warpwise.core.arrays import runs
from warpwise.core.types import Array, File, Json
from warpwise.separation.result import Separation

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

TABLE_COLUMNS = "part", "channel", "group", "percent", "mean", "std", "p"
LISTED = 8  # regions of each part


class Curves(NamedTuple):
    shapes: Array
    lags: Array
    log_paces: Array
    log_durations: Array
    plain: Array  # stretched evenly to one length


class Slopes(NamedTuple):
    shape: Array
    lag: Array
    pace: Array
    plain: Array


class Region(NamedTuple):
    """A stretch along which the groups differ, from `start` to `stop` in percent of the curve."""

    part: str  # "shape", "lag", "pace" or "plain"
    channel: str | None
    start: float
    stop: float
    p: float  # the least within it
    highest: str  # the group whose mean is, there
    difference: float  # between the highest and the lowest mean there: in the channel's unit, or in percent
    axis_start: float  # on the separation's `axis`, or in samples if it has none
    axis_stop: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Whether groups differ, and where. Every p is corrected for the whole curve, within shape and within timing.

    Attributes
    ----------
    separation : Separation
        Of all the trials, group by group or in the design's order.
    noise_matched : bool
        Whether the quieter trials were given more noise for the tests. The curves are without it.
    """

    separation: Separation
    _study: Study
    _curves: Curves
    _p: Curves
    noise_matched: bool

    @property
    def groups(self) -> list[str]:
        """Their names. For a number, its 10th and 90th percentiles, at which the curves are given."""
        return self._study.groups

    @property
    def permutations(self) -> int:
        """The relabellings that were used, the true one included."""
        return self._study.relabellings

    @property
    def plain_p(self) -> float:
        """As `shape_p`, with no warping: on the trials stretched evenly to one length."""
        return float(self._p.plain.min())

    @cached_property
    def slopes(self) -> Slopes | None:
        """If a number was tested: by how much the `shape`, `lag`, `pace` and `plain` curves change for one more."""
        curves = self._curves.shapes, self._curves.lags, np.exp(self._curves.log_paces), self._curves.plain
        shape, lag, pace, plain = map(self._study.slopes, curves)
        return None if shape is None else Slopes(shape, lag, pace, plain)  # type: ignore[arg-type]

    @property
    def shape_p(self) -> float:
        """The chance of so large a difference anywhere in any channel, if the groups' shapes and sizes are alike."""
        return float(self._p.shapes.min())

    @property
    def timing_p(self) -> float:
        """The same for the lag, the pace and the duration."""
        return float(min(self._p.lags.min(), self._p.log_paces.min(), self.duration_p))

    @property
    def duration_p(self) -> float:
        return float(self._p.log_durations)

    @property
    def counts(self) -> list[int]:
        """The units of each group."""
        return self._study.counts

    @property
    def members(self) -> list[tuple[str, str]]:
        """The group and the unit of each trial."""
        return self._study.members

    @property
    def channels(self) -> list[str]:
        return list(self.separation.columns) or [f"channel {c}" for c in range(self.separation.shape.shape[1])]

    @cached_property
    def shapes(self) -> Band:
        """`mean` and `std`, as (groups, n, channels)."""
        return self._study.band(self._curves.shapes)

    @cached_property
    def lags(self) -> Band:
        """`mean` and `std`, as (groups, n): by how many percent of its duration a group is behind the common shape."""
        return self._study.band(self._curves.lags)

    @cached_property
    def paces(self) -> Band:
        """`mean` and `std`, as (groups, n): above 1 where a group runs faster than the common shape."""
        return self._study.band(np.exp(self._curves.log_paces))

    @cached_property
    def durations(self) -> Band:
        """`mean` and `std` of each group: in seconds if every trial has a clock, and else in samples."""
        return self._study.band(np.exp(self._curves.log_durations))

    @cached_property
    def plain(self) -> Band:
        """As `shapes`, with no warping."""
        return self._study.band(self._curves.plain)

    def _parts(self) -> list[tuple[str, str | None, Band, Array]]:
        """Each curve that was tested: its part, its channel, its band and its p."""
        shapes, plain = (
            [(part, name, Band(*(own[..., c] for own in band)), p[:, c]) for c, name in enumerate(self.channels)]
            for part, band, p in (("shape", self.shapes, self._p.shapes), ("plain", self.plain, self._p.plain))
        )
        return [*shapes, ("lag", None, self.lags, self._p.lags), ("pace", None, self.paces, self._p.log_paces), *plain]

    @cached_property
    def regions(self) -> list[Region]:
        """Where p is under 0.05. See `Region`."""
        found, percent = [], self.separation.percent
        for part, channel, band, p in self._parts():
            gaps = (np.fmax.reduce(band.mean) - np.fmin.reduce(band.mean)) * (100 if part == "pace" else 1)
            for start, stop in runs(p < LEVEL):
                k = start + int(gaps[start:stop].argmax())
                first, last = percent[[start, stop - 1]].tolist()
                highest = self.groups[np.nanargmax(band.mean[:, k])]
                least, ends = float(p[start:stop].min()), self.separation.positions[[start, stop - 1]].tolist()
                found.append(Region(part, channel, first, last, least, highest, float(gaps[k]), *ends))
        return found

    def table(self) -> pd.DataFrame:
        """List every curve that was tested.

        Returns
        -------
        DataFrame
            ``part``, ``channel``, ``group``, ``percent``, the group's ``mean`` and ``std``, and the groups' ``p``;
            and the place on the trials' own axis, if they have one.
        """
        import pandas as pd

        percent, axis = self.separation.percent, self.separation.axis
        along = {axis: self.separation.positions} if axis and axis not in TABLE_COLUMNS else {}
        return pd.concat(
            (
                pd.DataFrame(
                    {"part": part, "channel": channel or "", "group": group, "percent": percent}
                    | {"mean": band.mean[k], "std": band.std[k], "p": p}
                    | along
                )
                for part, channel, band, p in self._parts()
                for k, group in enumerate(self.groups)
            ),
            ignore_index=True,
        )

    def summary(self) -> Json:
        """Gather what was found.

        Returns
        -------
        dict
            What ``warpwise compare --json`` prints.
        """
        counts = Counter(group for group, _ in self.members)
        trials = [counts[group] if self.slopes is None else len(self.members) for group in self.groups]
        each = zip(self.groups, trials, self.counts, self.durations.mean.tolist())
        return {
            "groups": [dict(zip(("name", "trials", "units", "duration"), own)) for own in each],
            "paired": self._study.paired,
            **self._study.facts(),
            "permutations": self.permutations,
            "shape_p": self.shape_p,
            "timing_p": self.timing_p,
            "plain_p": self.plain_p,
            "noise_matched": self.noise_matched,
            "axis": self.separation.axis,
            "duration_p": self.duration_p,
            "regions": [region._asdict() for region in self.regions],
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            A few lines, as ``warpwise compare`` prints them.
        """
        lines = [self._study.headline()]
        lines += ["Their noise differs, so the quieter were given as much for the tests."] * self.noise_matched
        lines += [_verdict("Shape", self.shape_p), *self._region_lines("shape"), _verdict("Timing", self.timing_p)]
        if self.duration_p < LEVEL:
            unit = "s" if all(trial.step for trial in self.separation.trials) else "samples"
            each = ", ".join(f"{mean:.3g} {unit} for {group}" for group, mean in zip(self.groups, self.durations.mean))
            lines.append(f"   duration: {each} (p = {self.duration_p:.2g})")
        timing = self._region_lines("lag") + self._region_lines("pace")
        return "\n".join(
            lines + timing + [_verdict("With no warping, the curve", self.plain_p), *self._region_lines("plain")]
        )

    def _region_lines(self, part: str) -> list[str]:
        own = [region for region in self.regions if region.part == part]
        longest = sorted(own, key=lambda region: region.start - region.stop)[:LISTED]
        how, unit = {"lag": ("later", "% of the duration"), "pace": ("faster", "%")}.get(part, ("higher", ""))
        lines = [
            f"   {region.channel or part}, {_stretch(region, self.separation)}: {region.highest} {how} by up to "
            f"{region.difference:.3g}{unit} (p = {region.p:.2g})"
            for region in own
            if region in longest
        ]
        return lines + [f"   and {len(own) - LISTED} shorter regions"] * (len(own) > LISTED)

    def plot(self, file: File | None = None) -> Figure:
        """Draw each group's shape, lag, pace and plain curve with bands, and mark where they differ.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.comparison import draw_comparison

        return picture(file, lambda figure: draw_comparison(figure, self))

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.groups)}: shape p = {self.shape_p:.2g}, timing p = {self.timing_p:.2g}>"


def _stretch(region: Region, separation: Separation) -> str:
    first, last = round(region.start), round(region.stop)
    share = f"{first} to {last}%" if last > first else f"at {first}%"
    if not (axis := separation.axis):
        return share
    decimals = max(0, 2 - int(np.floor(np.log10(np.ptp(separation.positions)))))
    ends = " to ".join(dict.fromkeys(f"{end:.{decimals}f}" for end in (region.axis_start, region.axis_stop)))
    return f"{ends} s ({share})" if axis == "seconds" else f"{axis} {ends} ({share})"


def _verdict(part: str, p: float) -> str:
    return f"{part} differs (p = {p:.2g}):" if p < LEVEL else f"{part} shows no difference (p = {p:.2g})."
