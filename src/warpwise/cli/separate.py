"""`warpwise separate`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import warpwise as ww
from warpwise.cli.cluster import Scheduler, connected
from warpwise.cli.report import (
    Band,
    Clock,
    Columns,
    Json,
    KeepArea,
    Labels,
    Length,
    Plot,
    Rate,
    Standardise,
    Summary,
    Wide,
    Workers,
    collection_lines,
    listed,
    report,
    some,
)
from warpwise.core.errors import WarpwiseError

if TYPE_CHECKING:
    from warpwise.separation.trials import Cut, Trials

OUTPUTS = ("shape.csv", "aligned.csv", "timings.csv", "trials.csv")
LONE = (
    "one trial is its own shape, and its columns are its channels. Give each repetition its own file, or cut this one "
    "with --cut-peaks, --cut-by or --cut-at"
)
CutBy = Annotated[
    str | None, typer.Option(help="Cut by a column of labels, or where it turns to one.", metavar="COLUMN[=LABEL]")
]
CutPeaks = Annotated[str | None, typer.Option(help="Cut at a column's main peaks.", metavar="COLUMN")]


class Way(StrEnum):
    SIZE = "size"
    STS = "sts"


def separate(
    files: Annotated[list[Path], typer.Argument(help="Recordings of one thing: files, folders, or a file of many.")],
    columns: Columns = None,
    labels: Labels = None,
    clock: Clock = None,
    rate: Rate = None,
    cut_at: Annotated[str | None, typer.Option(help="Cut into cycles at these rows, from 0.", metavar="I,J,K")] = None,
    cut_by: CutBy = None,
    cut_peaks: CutPeaks = None,
    method: Annotated[
        Way, typer.Option(case_sensitive=False, help="Let each trial have its own size, or use the paper's method.")
    ] = Way.SIZE,
    length: Length = None,
    reference: Annotated[
        Path | None, typer.Option(help="Give results on this trial's clock, or another file's.", metavar="FILE")
    ] = None,
    keep_area: KeepArea = False,
    standardise: Standardise = False,
    nu: Annotated[float | None, typer.Option(help="The stiffness. By default it is chosen from the data.")] = None,
    band: Band = None,
    wide: Wide = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Annotated[Path | None, typer.Option(help="Write the tables into this folder.", metavar="FOLDER")] = None,
    plot: Plot = None,
    plot_modes: Annotated[
        Path | None, typer.Option(help="Draw the main ways in which the trials vary.", metavar="FILE")
    ] = None,
    as_json: Json = False,
) -> None:
    """Split repetitions into the typical movement, how it varies, and where each ran fast or slow."""
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.collection import listed_files, read_collection
    from warpwise.io.export import table_writer
    from warpwise.io.files import split_source
    from warpwise.separation.trials import tables, trials_of

    cut = cut_of(cut_at, cut_by, cut_peaks)
    files = listed_files(files)
    tabled = [out / name for name in OUTPUTS] if out else []
    inputs = [split_source(file)[0] for file in (*files, reference) if file]
    check_outputs([*((file, ()) for file in tabled), (plot, PICTURES), (plot_modes, PICTURES)], inputs)
    codes = listed(labels) + ([cut.labels] if cut.labels else [])
    asked: dict[str, Any] = {"columns": listed(columns), "labels": codes, "clock": clock, "rate": rate, "wide": wide}
    read = read_collection(files, keep=True, **asked)
    trials = trials_of(read, cut)
    options: dict[str, Any] = {"length": length, "keep_area": keep_area, "band": band, "standardise": standardise}
    if reference:
        options["reference"] = _among(trials, reference) or ww.read(reference, **asked)
    with connected(scheduler) as executor:
        options |= {"workers": workers, "executor": executor}
        found = ww.separate(trials.series, method=method, nu="auto" if nu is None else nu, **options)

    channels = read.model.names if read.model else [f"channel {c}" for c in range(found.shape.shape[1])]
    channels = list(found.columns) if found.sampling.sounds else channels
    writers = (
        {file: table_writer(table) for file, table in zip(tabled, tables(found, trials.file_rows, channels))}
        if out
        else {}
    )
    if plot:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.separation import draw_separation

        writers[plot] = picture_writer(lambda figure: draw_separation(figure, found, channels))
    if plot_modes:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.modes import draw_modes

        modes = found.modes()
        writers[plot_modes] = picture_writer(lambda figure: draw_modes(figure, modes))
    write_all(writers)

    summary = _summary(found) | {
        "notes": read.notes + trials.notes + found.notes + [LONE] * (len(found.trials) == 1),
        "written": [str(file) for file in writers],
    }
    summary["first_file"] = read.first_file()
    report(summary, _lines(summary), as_json)


def cut_of(cut_at: str | None, cut_by: str | None, cut_peaks: str | None) -> Cut:
    from warpwise.separation.trials import Cut

    if sum(way is not None for way in (cut_at, cut_by, cut_peaks)) > 1:
        raise WarpwiseError("Give only one of --cut-at, --cut-by and --cut-peaks.")
    by, _, start = (cut_by or "").partition("=")
    return Cut(_rows(cut_at), by or None, start or None, cut_peaks)


def _among(trials: Trials, file: Path) -> str | None:
    return next((name for name in trials.series if Path(name).resolve() == file.resolve()), None)


def _rows(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(row) for row in listed(text)]
    except ValueError:
        raise WarpwiseError(f"--cut-at takes row numbers, such as 0,120,245, not {text!r}.") from None


def _summary(found: ww.Separation) -> Summary:
    trials, lengths = found.trials, [len(series) for series in found.series]
    return {
        "trials": len(trials),
        "method": found.method,
        "lengths": [min(lengths), max(lengths)],
        "shape_length": len(found.shape),
        "nu": found.nu,
        "converged": found.converged,
        "inertia": found.inertia,
        "odd_in_shape": [trials[k].name for k in found.odd_in_shape],
        "odd_in_timing": [trials[k].name for k in found.odd_in_timing],
    }


def _lines(summary: Summary) -> list[str]:
    (shortest, longest), state = summary["lengths"], "converged" if summary["converged"] else "NOT converged"
    return [
        *collection_lines(summary),
        f"Separated {summary['trials']} trial(s) of {shortest} to {longest} samples into a shape of "
        f"{summary['shape_length']} (nu {summary['nu']:.3g}, {state}).",
        f"Odd in shape: {some(summary['odd_in_shape'], 20) or 'none'}",
        f"Odd in timing: {some(summary['odd_in_timing'], 20) or 'none'}",
    ]
