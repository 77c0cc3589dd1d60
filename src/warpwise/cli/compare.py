"""`warpwise compare`."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

import warpwise as ww
from warpwise.cli.report import (
    Clock,
    Columns,
    Json,
    KeepArea,
    Labels,
    Length,
    Plot,
    Rate,
    Standardise,
    Wide,
    Workers,
    collection_lines,
    listed,
    report,
)
from warpwise.cli.separate import CutBy, CutPeaks, cut_of
from warpwise.core.errors import WarpwiseError

OUTPUTS = ("curves.csv", "regions.csv", "trials.csv")


def compare(
    groups: Annotated[
        list[Path],
        typer.Argument(help="A folder for each group, with a subfolder for each person. With --design, the trials."),
    ],
    design: Annotated[
        Path | None, typer.Option(help="A table with a row for each trial, which names its file.", metavar="TABLE")
    ] = None,
    by: Annotated[str | None, typer.Option(help="Its column to test: a group or a number.", metavar="COLUMN")] = None,
    adjust: Annotated[str | None, typer.Option(help="Its columns to allow for.", metavar="A,B")] = None,
    unit: Annotated[str | None, typer.Option(help="Its column of whose each trial is.", metavar="COLUMN")] = None,
    paired: Annotated[
        bool, typer.Option("--paired", help="The groups are conditions, whose files or subfolders pair up by name.")
    ] = False,
    columns: Columns = None,
    labels: Labels = None,
    clock: Clock = None,
    rate: Rate = None,
    cut_by: CutBy = None,
    cut_peaks: CutPeaks = None,
    length: Length = None,
    keep_area: KeepArea = False,
    standardise: Standardise = False,
    permutations: Annotated[int, typer.Option(help="How many relabellings to draw.")] = 4999,
    wide: Wide = False,
    workers: Workers = None,
    out: Annotated[Path | None, typer.Option(help="Write the tables into this folder.", metavar="FOLDER")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Test whether trials differ by group or by a number, in shape or in timing, and where."""
    from warpwise.comparison.design_file import read_design, rows_for
    from warpwise.comparison.folders import group_names, require_distinct, units_in
    from warpwise.comparison.tables import tables
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.collection import listed_files, read_alike
    from warpwise.io.export import table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked
    from warpwise.separation.trials import Cut, trials_of

    if (design is None) != (by is None) or ((adjust or unit) and not design) or (design and paired):
        raise WarpwiseError("--design and --by go together, with --adjust and --unit, and not with --paired.")
    if len(groups) < 2 and not design:
        raise WarpwiseError("It takes two or more groups, as in: warpwise compare control patients. Or give --design.")
    names, files = group_names(groups), [listed_files([group]) for group in groups]
    if design:  # It may lie among the trials.
        table, own = read_design(design, by or ""), split_source(design)[0].resolve()
        names, files = ["trials"], [[file for file in listed_files(groups) if file.resolve() != own]]
    require_distinct(files, names)
    tabled = [out / name for name in OUTPUTS] if out else []
    inputs = [split_source(file)[0] for file in (*chain(*files), design) if file]
    check_outputs([*((file, ()) for file in tabled), (plot, PICTURES)], inputs)
    cut = cut_of(None, cut_by, cut_peaks)
    codes = listed(labels) + ([cut.labels] if cut.labels else [])
    collections = read_alike(files, Asked(listed(columns), codes, wide, clock, rate), keep=True)

    cuts = [trials_of(collection, cut) for collection in collections]
    notes = [note for both in zip(collections, cuts) for part in both for note in part.notes]
    options: dict[str, Any] = {"length": length, "standardise": standardise, "keep_area": keep_area, "workers": workers}
    if design:
        rows, whose = rows_for(table, cuts[0].sources, str(design)), unit
        if whose is None and cut != Cut():  # The cycles of one file are not so many people.
            rows[whose := "their files"] = cuts[0].sources
        options |= {"design": rows, "by": by, "adjust": listed(adjust), "unit": whose}
        found = ww.compare(cuts[0].series, permutations=permutations, **options)
    else:
        units = dict(zip(names, map(units_in, groups, files, (trials.sources for trials in cuts))))
        series = {name: trials.series for name, trials in zip(names, cuts)}
        found = ww.compare(series, paired=paired, units=units, permutations=permutations, **options)  # type: ignore[arg-type]

    writers = {file: table_writer(table) for file, table in zip(tabled, tables(found))}
    if plot:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.comparison import draw_comparison

        writers[plot] = picture_writer(lambda figure: draw_comparison(figure, found))
    write_all(writers)

    summary = found.summary() | {"first_file": collections[0].first_file(), "notes": notes + found.separation.notes}
    summary["written"] = [str(file) for file in writers]
    report(summary, [*collection_lines(summary), *found.describe().splitlines()], as_json)
