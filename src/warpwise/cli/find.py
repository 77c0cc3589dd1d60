"""`warpwise find`."""

from pathlib import Path
from typing import Annotated

import typer

import warpwise as ww
from warpwise.cli.report import (
    Clock,
    Columns,
    Cost,
    Json,
    Labels,
    Plot,
    Rate,
    Standardise,
    StepsName,
    Wide,
    Workers,
    listed,
    recording_lines,
    report,
)


def find(
    pattern: Annotated[str, typer.Argument(help="A short recording of what to look for.")],
    recording: Annotated[str, typer.Argument(help="Where to look: a table, or an instrument's file.")],
    k: Annotated[int, typer.Option("-k", min=1, help="How many places to find.")] = 3,
    columns: Columns = None,
    labels: Labels = None,
    clock: Clock = None,
    rate: Rate = None,
    band: Annotated[
        int | None,
        typer.Option(min=0, help="Match windows of the pattern's length, warped by at most so many samples."),
    ] = None,
    cost: Cost = None,
    steps: Annotated[
        StepsName | None,
        typer.Option(case_sensitive=False, help="By default typeIb: half to twice the pace. symmetric1: any."),
    ] = None,
    standardise: Standardise = False,
    standardise_each: Annotated[
        bool, typer.Option("--standardise-each", help="Match windows of the pattern's length, at any level and size.")
    ] = False,
    wide: Wide = False,
    workers: Workers = None,
    out: Annotated[Path | None, typer.Option(help="Write the matches to this table.", metavar="FILE")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Find the places where a pattern occurs in a long recording."""
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.export import TABLES, table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked, read_pair

    check_outputs([(out, TABLES), (plot, PICTURES)], [split_source(file)[0] for file in (pattern, recording)])
    asked = Asked(listed(columns), listed(labels), wide, clock, rate)
    pair = read_pair((pattern, recording), (asked, asked))
    found = ww.find(
        *pair,
        k=k,
        band=band,
        cost=cost or "sqeuclidean",
        steps=steps,
        standardise="each" if standardise_each else standardise,
        workers=workers,
    )

    writers = {out: table_writer(found.table())} if out else {}
    if plot:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.matches import draw_matches

        writers[plot] = picture_writer(lambda figure: draw_matches(figure, found))
    write_all(writers)
    summary = found.summary()
    lines = recording_lines("Pattern: ", summary["pattern"]) + recording_lines("Recording: ", summary["recording"])
    report(summary | {"written": [str(file) for file in writers]}, lines + found.describe().splitlines(), as_json)
