"""The main ways in which trials vary, in shape and in timing: principal components of each."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_count
from warpwise.core.signals import TINY
from warpwise.core.types import Array, File

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from warpwise.separation.result import Separation

FEWEST = 3  # trials


class Variation(NamedTuple):
    """A trial is about `mean` plus the sum of its scores times the components."""

    mean: Array
    components: Array  # (modes, ...): each is the change for one standard deviation
    scores: Array  # (trials, modes), in standard deviations
    shares: Array  # of the variance between the trials


class Modes(NamedTuple):
    """How trials vary.

    Attributes
    ----------
    shape : Variation
        Of the aligned values, as (n, channels) in the trials' units.
    timing : Variation
        Of the lags, as (n,) in percent of each trial's own duration.
    """

    shape: Variation
    timing: Variation
    channels: tuple[str, ...] = ()

    def plot(self, file: File | None = None) -> Figure:
        """Draw the shape two standard deviations to each side along every mode, and the trials' scores.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture
        from warpwise.plots.modes import draw_modes

        return picture(file, lambda figure: draw_modes(figure, self))


def modes_of(found: Separation, count: int) -> Modes:
    count = as_count(count, "count", 1)
    if len(found.trials) < FEWEST:
        names = ", ".join(trial.name for trial in found.trials)
        raise WarpwiseError(
            f"It takes {FEWEST} trials to tell the ways in which they vary, and there are only {names}."
        )
    aligned = np.where(np.isnan(found.aligned), found.shape, found.aligned)  # A gap varies in no way.
    return Modes(_variation(aligned, found.scales, count), _variation(found.lags, np.ones(1), count), found.columns)


def _variation(curves: Array, scales: Array, count: int) -> Variation:
    mean, freedom = curves.mean(0), len(curves) - 1
    left, sizes, axes = np.linalg.svd(((curves - mean) / scales).reshape(len(curves), -1), full_matrices=False)
    count = min(count, int(np.sum(sizes > TINY * np.abs(curves / scales).max() * np.sqrt(curves.size))))
    signs = np.sign([axis[np.abs(axis).argmax()] for axis in axes[:count]])  # Each mode's largest change is upwards.
    components = (axes[:count] * (signs * sizes[:count])[:, None]).reshape(count, *mean.shape)
    shares = np.square(sizes[:count]) / np.square(sizes).sum() if count else np.empty(0)
    return Variation(mean, components * scales / np.sqrt(freedom), left[:, :count] * signs * np.sqrt(freedom), shares)
