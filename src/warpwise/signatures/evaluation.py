"""Running a benchmark's protocol."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.parallel import Runner
from warpwise.core.progress import progress
from warpwise.core.series import as_choice, as_count
from warpwise.core.types import Array, File, Json
from warpwise.signatures.formats import read
from warpwise.signatures.layouts import Layout, Writer, find_layout
from warpwise.signatures.rates import equal_error_rate, nearest_equal, rates_at, threshold_for
from warpwise.signatures.signature import Signature
from warpwise.signatures.template import METHODS, Template, enroll
from warpwise.signatures.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STRANGERS = 9  # Random forgeries are two genuine signatures from each of the next nine writers.


class Trial(NamedTuple):
    """One writer's scores under one choice of references. What could not be judged scores infinity."""

    writer: str
    genuine: Array
    skilled: Array
    random: Array


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The scores of a labelled set of signatures under its protocol.

    Attributes
    ----------
    method : str
    trials : list
        One for each writer and choice of references, with its `genuine`, `skilled` and `random` scores.
    """

    layout: Layout
    method: str
    seed: int
    trials: list[Trial]

    def scores(self, kind: str) -> Array:
        """Gather every score of one kind.

        Parameters
        ----------
        kind : {"genuine", "skilled", "random"}

        Returns
        -------
        ndarray
        """
        return np.concatenate([getattr(trial, kind) for trial in self.trials])

    def threshold_for(self, false_accept: float) -> float:
        """Find a threshold for this device.

        Parameters
        ----------
        false_accept : float
            The share of skilled forgeries that may pass.

        Returns
        -------
        float
        """
        return threshold_for(self.scores("skilled"), false_accept)

    def summary(self) -> Json:
        """Work out the error rates.

        Returns
        -------
        dict
            The rates as shares, for skilled and for random forgeries.
        """
        genuine, writers = self.scores("genuine"), len(self.layout.writers)
        summary: Json = {
            "set": self.layout.name,
            "method": self.method,
            "protocol": f"{self.layout.references or 'all'} references, {self.layout.protocol}",
            "writers": writers,
            "draws": len(self.trials) // writers,
            "genuine": len(genuine),
        }
        for kind in ("skilled", "random"):
            if len(forged := self.scores(kind)):
                own = [(t.genuine, getattr(t, kind)) for t in self.trials if len(t.genuine) and len(getattr(t, kind))]
                named = METHODS[self.method].THRESHOLDS
                summary[kind] = {
                    "count": len(forged),
                    "eer": equal_error_rate(genuine, forged),
                    "eer_per_writer": float(np.mean([equal_error_rate(*pair) for pair in own])) if own else np.nan,
                    "nearest_eer": nearest_equal(genuine, forged)._asdict(),
                    **{name: rates_at(genuine, forged, threshold)._asdict() for name, threshold in named.items()},
                }
        return summary

    def plot(self, file: File | None = None) -> Figure:
        """Draw the DET curves.

        Parameters
        ----------
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture

        return picture(file, self.draw)

    def plot_writer(self, writer: str | int, file: File | None = None) -> Figure:
        """Draw Marteau's Figure 2 for one writer: the neutral shape, the timings, and shape against time.

        Parameters
        ----------
        writer : str or int
        file : path, optional
            Where to save the picture.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from warpwise.plots.canvas import picture

        return picture(file, lambda figure: self.draw_writer(figure, writer))

    def draw(self, figure: Figure) -> None:
        from warpwise.plots.signatures import draw_det
        from warpwise.signatures.rates import tradeoff

        summary, genuine = self.summary(), self.scores("genuine")
        curves: dict[str, tuple[Array, Array]] = {
            kind: tradeoff(genuine, self.scores(kind))[1:] for kind in ("skilled", "random") if kind in summary
        }
        draw_det(figure, curves, summary)

    def draw_writer(self, figure: Figure, writer: str | int) -> None:
        from warpwise.plots.signatures import draw_writer

        name = writer_named(self.layout, writer)
        references, genuine = _split(self.layout, name, self.seed, 0)
        template = enroll(map(read, references), method=self.method)
        groups = (
            [_judged(template, read(file)) for file in files] for files in (genuine, self.layout.writers[name].forged)
        )
        draw_writer(figure, name, template, *groups)


def writer_named(layout: Layout, writer: str | int) -> str:
    found = [name for name in layout.writers if name.lstrip("0") == str(writer).lstrip("0")]
    if not found:
        raise WarpwiseError(f"The set has no writer {writer!r}. Its writers are: {', '.join(layout.writers)}.")
    return found[0]


def evaluate(
    folder: File,
    *,
    method: str = "default",
    references: int | None = None,
    draws: int = 3,
    seed: int = 0,
    workers: int | None = None,
) -> Evaluation:
    """Run the protocol of the SVC2004, SigComp2011 or MOBISIG set in a folder, or of a set of your own.

    Parameters
    ----------
    folder : path
    method : {"default", "sts"}
    references : int, optional
        How many to enrol, in place of the protocol's number.
    draws, seed : int
        Where the protocol draws references at random: how often, and from which seed.
    workers : int, optional
        The number of threads. By default, one for each core.

    Returns
    -------
    Evaluation

    Raises
    ------
    WarpwiseError
        If the layout is not known, or a writer has too few signatures.
    """
    layout, method = find_layout(Path(folder)), as_choice(method, "method", list(METHODS))
    if references is not None:
        layout = layout._replace(references=as_count(references, "references", 2))
    draws, names = as_count(draws, "draws", 1) if layout.drawn else 1, list(layout.writers)
    for name, own in layout.writers.items():
        if len(own.pool) < 2:
            raise WarpwiseError(f"Writer {name} in {folder} has {len(own.pool)} reference(s), and needs at least 2.")
    tested = {name: _split(layout, name, seed, 0)[1] for name in names}
    if not any(tested.values()):
        raise WarpwiseError(f"No genuine signature in {folder} is left to test. Add some, or take fewer references.")

    def run(k: int) -> list[Trial]:
        name = names[k]
        own: Writer = layout.writers[name]
        loaded = {file: read(file) for files in own for file in files}
        strangers = [s for other in (names[k + 1 :] + names[:k])[:STRANGERS] for s in samples[other]]
        trials = []
        for draw in range(draws):
            chosen, genuine = _split(layout, name, seed, draw)
            template = enroll([loaded[file] for file in chosen], method=method)
            groups = [loaded[file] for file in genuine], [loaded[file] for file in own.forged], strangers
            trials.append(Trial(name, *(np.array([_judged(template, s).score for s in group]) for group in groups)))
        return trials

    trials = []
    with Runner(workers) as runner, progress("Evaluating", len(names)) as advance:
        samples = {name: [read(file) for file in files[:2]] for name, files in tested.items()}
        for own_trials in runner.map(run, zip(range(len(names)))):
            trials += own_trials
            advance()
    return Evaluation(layout, method, seed, trials)


def _split(layout: Layout, name: str, seed: int, draw: int) -> tuple[list[Path], list[Path]]:
    """A writer's references and genuine tests."""
    pool, genuine, _ = layout.writers[name]
    order = np.random.default_rng([seed, draw, list(layout.writers).index(name)]).permutation(len(pool))
    chosen = ([pool[k] for k in order] if layout.drawn else pool)[: layout.references]
    return chosen, genuine + [file for file in pool if file not in chosen] * layout.spare_tested


def _judged(template: Template, signature: Signature) -> Verdict:
    try:
        return template.verify(signature)
    except WarpwiseError as error:
        return Verdict(np.inf, np.inf, np.inf, template.limit(), str(error))
