"""What `compare` returns, and how it is put in words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.comparison.units import LEVEL, Units
from warpwise.core.arrays import runs
from warpwise.core.types import Array, File, Json
from warpwise.separation.result import Separation

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

LISTED = 8  # regions of each part


class Curves(NamedTuple):
    shapes: Array
    lags: Array
    log_paces: Array
    log_durations: Array


class Region(NamedTuple):
    """A stretch along which the groups differ, from `start` to `stop` in percent of the curve."""

    part: str  # "shape", "lag" or "pace"
    channel: str | None
    start: float
    stop: float
    p: float  # the least within it
    highest: str  # the group whose mean is, there
    difference: float  # between the highest and the lowest mean there: in the channel's unit, or in percent


class Band(NamedTuple):
    """Each is (groups, ...)."""

    mean: Array
    std: Array  # between the units


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Whether groups differ, and where. Every p is corrected for the whole curve, within shape and within timing.

    Attributes
    ----------
    groups : list of str
    separation : Separation
        Of all the trials, group by group.
    permutations : int
        The relabellings that were used, the true one included.
    """

    groups: list[str]
    separation: Separation
    _units: Units
    _curves: Curves
    _p: Curves
    permutations: int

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
        return self._units.design.sizes

    @property
    def members(self) -> list[tuple[str, str]]:
        """The group and the unit of each trial."""
        return [(self.groups[self._units.design.groups[k]], self._units.names[k]) for k in self._units.of_trials]

    @property
    def channels(self) -> list[str]:
        return list(self.separation.columns) or [f"channel {c}" for c in range(self.separation.shape.shape[1])]

    @cached_property
    def shapes(self) -> Band:
        """`mean` and `std`, as (groups, n, channels)."""
        return self._band(self._curves.shapes)

    @cached_property
    def lags(self) -> Band:
        """`mean` and `std`, as (groups, n): by how many percent of its duration a group is behind the common shape."""
        return self._band(self._curves.lags)

    @cached_property
    def paces(self) -> Band:
        """`mean` and `std`, as (groups, n): above 1 where a group runs faster than the common shape."""
        return self._band(np.exp(self._curves.log_paces))

    @cached_property
    def durations(self) -> Band:
        """`mean` and `std` of each group: in seconds if every trial has a clock, and else in samples."""
        return self._band(np.exp(self._curves.log_durations))

    def _band(self, curves: Array) -> Band:
        own = [np.ma.masked_invalid(curves[self._units.design.groups == k]) for k in range(len(self.groups))]
        means, spreads = zip(*((part.mean(0), part.std(0, ddof=1)) for part in own))
        return Band(*(np.array([np.ma.filled(one, np.nan) for one in both]) for both in (means, spreads)))

    def _parts(self) -> list[tuple[str, str | None, Band, Array]]:
        """Each curve that was tested: its part, its channel, its band and its p."""
        shapes = [
            ("shape", name, Band(*(own[..., c] for own in self.shapes)), self._p.shapes[:, c])
            for c, name in enumerate(self.channels)
        ]
        return [*shapes, ("lag", None, self.lags, self._p.lags), ("pace", None, self.paces, self._p.log_paces)]

    @cached_property
    def regions(self) -> list[Region]:
        """Where p is under 0.05. Each has `part`, `channel`, `start`, `stop`, `p`, `highest` and `difference`."""
        found, percent = [], self.separation.percent
        for part, channel, band, p in self._parts():
            gaps = (np.fmax.reduce(band.mean) - np.fmin.reduce(band.mean)) * (100 if part == "pace" else 1)
            for start, stop in runs(p < LEVEL):
                k = start + int(gaps[start:stop].argmax())
                first, last = percent[[start, stop - 1]].tolist()
                highest = self.groups[np.nanargmax(band.mean[:, k])]
                found.append(Region(part, channel, first, last, float(p[start:stop].min()), highest, float(gaps[k])))
        return found

    def table(self) -> pd.DataFrame:
        """List every curve that was tested.

        Returns
        -------
        DataFrame
            ``part``, ``channel``, ``group``, ``percent``, the group's ``mean`` and ``std``, and the groups' ``p``.
        """
        import pandas as pd

        percent = self.separation.percent
        return pd.concat(
            (
                pd.DataFrame(
                    {"part": part, "channel": channel or "", "group": group, "percent": percent}
                    | {"mean": band.mean[k], "std": band.std[k], "p": p}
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
        trials = np.bincount(self._units.design.groups[self._units.of_trials]).tolist()
        each = zip(self.groups, trials, self.counts, self.durations.mean.tolist())
        return {
            "groups": [dict(zip(("name", "trials", "units", "duration"), own)) for own in each],
            "paired": self._units.design.paired,
            "permutations": self.permutations,
            "shape_p": self.shape_p,
            "timing_p": self.timing_p,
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
        sizes = [
            f"{own['name']} ({own['trials']} trials"
            + f" of {own['units']} units" * (own["units"] < own["trials"])
            + ")"
            for own in self.summary()["groups"]
        ]
        paired = ", in pairs" * self._units.design.paired
        lines = [f"Compared {', '.join(sizes[:-1])} and {sizes[-1]}{paired}, by {self.permutations:,} relabellings."]
        lines += [_verdict("Shape", self.shape_p), *self._region_lines("shape"), _verdict("Timing", self.timing_p)]
        if self.duration_p < LEVEL:
            unit = "s" if all(trial.step for trial in self.separation.trials) else "samples"
            each = ", ".join(f"{group} {mean:.3g} {unit}" for group, mean in zip(self.groups, self.durations.mean))
            lines.append(f"   duration: {each} (p = {self.duration_p:.2g})")
        return "\n".join(lines + self._region_lines("lag") + self._region_lines("pace"))

    def _region_lines(self, part: str) -> list[str]:
        own = [region for region in self.regions if region.part == part]
        longest = sorted(own, key=lambda region: region.start - region.stop)[:LISTED]
        how, unit = {"shape": ("higher", ""), "lag": ("later", "% of the duration"), "pace": ("faster", "%")}[part]
        lines = [
            f"   {region.channel or part}, {_stretch(region)}: {region.highest} {how} by up to "
            f"{region.difference:.3g}{unit} (p = {region.p:.2g})"
            for region in own
            if region in longest
        ]
        return lines + [f"   and {len(own) - LISTED} shorter regions"] * (len(own) > LISTED)

    def plot(self, file: File | None = None) -> Figure:
        """Draw each group's shape, lag and pace with bands, and mark where they differ.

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


def _stretch(region: Region) -> str:
    first, last = round(region.start), round(region.stop)
    return f"{first} to {last}%" if last > first else f"at {first}%"


def _verdict(part: str, p: float) -> str:
    return f"{part} differs (p = {p:.2g}):" if p < LEVEL else f"{part}: no difference shows (p = {p:.2g})."
