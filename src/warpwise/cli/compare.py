"""`warpwise compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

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
        list[Path], typer.Argument(help="A folder for each group. The trials in one subfolder count as one person's.")
    ],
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
    """Test whether groups of trials differ in shape or in timing, and where."""
    from warpwise.comparison.folders import group_names, require_distinct, units_in
    from warpwise.comparison.tables import tables
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.collection import listed_files, read_alike
    from warpwise.io.export import table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked
    from warpwise.separation.trials import trials_of

    if len(groups) < 2:
        raise WarpwiseError("It takes two or more groups, as in: warpwise compare control patients")
    names, files = group_names(groups), [listed_files([group]) for group in groups]
    require_distinct(files, names)
    tabled = [out / name for name in OUTPUTS] if out else []
    inputs = [split_source(file)[0] for own in files for file in own]
    check_outputs([*((file, ()) for file in tabled), (plot, PICTURES)], inputs)
    cut = cut_of(None, cut_by, cut_peaks)
    codes = listed(labels) + ([cut.labels] if cut.labels else [])
    collections = read_alike(files, Asked(listed(columns), codes, wide, clock, rate), keep=True)

    series, units, notes = {}, {}, []
    for name, source, own_files, collection in zip(names, groups, files, collections):
        trials = trials_of(collection, cut)
        series[name], units[name] = trials.series, units_in(source, own_files, trials.sources)
        notes += collection.notes + trials.notes
    options = {"length": length, "standardise": standardise, "keep_area": keep_area, "workers": workers}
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
