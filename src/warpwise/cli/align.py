"""`warpwise align`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import warpwise as ww
from warpwise.cli.report import Band, Json, Labels, Plot, Wide, listed, recording_lines, report
from warpwise.errors import WarpwiseError

if TYPE_CHECKING:
    from warpwise.plots.alignment import Side


class Method(StrEnum):
    dtw = "dtw"
    ctw = "ctw"
    lsdtw = "lsdtw"


def align(
    x: Annotated[str, typer.Argument(help="The recording whose clock is kept: CSV, TSV, text, xlsx, npy or mat.")],
    y: Annotated[str, typer.Argument(help="The recording to bring onto that clock.")],
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to align.")] = Method.lsdtw,
    x_columns: Annotated[
        str | None, typer.Option(help="X's channels, by name or number from 0.", metavar="A,B")
    ] = None,
    y_columns: Annotated[str | None, typer.Option(help="Y's channels.", metavar="A,B")] = None,
    labels: Labels = None,
    band: Band = None,
    wide: Wide = False,
    out: Annotated[Path | None, typer.Option(help="Write both recordings on X's clock.", metavar="FILE")] = None,
    path: Annotated[Path | None, typer.Option(help="Write the path, as pairs of row indices.", metavar="FILE")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Find which moment of one recording belongs with which moment of another."""
    from warpwise.alignment.tables import joined_table, path_table
    from warpwise.files.formats import split_source
    from warpwise.files.output import PICTURES, TABLES, check_outputs, table_writer, write_all

    check_outputs([(out, TABLES), (path, TABLES), (plot, PICTURES)], [split_source(x)[0], split_source(y)[0]])
    first, second = _read_pair((x, y), (listed(x_columns), listed(y_columns)), listed(labels), wide)
    found = _aligned(first, second, method, {"band": band})

    writers = {}
    if out:
        writers[out] = table_writer(joined_table(found, first, second))
    if path:
        writers[path] = table_writer(path_table(found, first, second))
    if plot:
        from warpwise.plots.alignment import draw_alignment
        from warpwise.plots.canvas import picture_writer

        writers[plot] = picture_writer(lambda figure: draw_alignment(figure, found, _side(first), _side(second)))
    write_all(writers)

    summary = {"x": first.summary(), "y": second.summary(), **_outcome(found), "written": [str(f) for f in writers]}
    lines = recording_lines("x: ", summary["x"]) + recording_lines("y: ", summary["y"]) + _outcome_lines(summary)
    report(summary, lines, as_json)


def _read_pair(
    sources: tuple[str, str], columns: tuple[list[str], list[str]], labels: list[str], wide: bool
) -> tuple[ww.Recording, ww.Recording]:
    from warpwise.files.recording import recording_of
    from warpwise.files.table import read_table

    tables = {source: read_table(source) for source in dict.fromkeys(sources)}
    for name in labels:
        if not any(table.find(name) for table in tables.values()):
            tables[sources[1]].require(name)
    x, y = (
        recording_of(tables[source], chosen, [found for name in labels if (found := tables[source].find(name))], wide)
        for source, chosen in zip(sources, columns)
    )
    if not columns[1]:
        return x, y.in_order_of(x)
    return (x if columns[0] else x.in_order_of(y)), y  # An order that the user gave is kept.


def _aligned(x: ww.Recording, y: ww.Recording, method: Method, options: dict[str, Any]) -> ww.Alignment:
    try:
        found = getattr(ww, method.value)(x.values, y.values, **options)
    except WarpwiseError as error:
        raise WarpwiseError(f"{error} (x is {x.table.file}, y is {y.table.file})") from None
    return found.at_rows(x.rows, x.places, y.rows, y.places) if x.resampled or y.resampled else found


def _side(recording: ww.Recording) -> Side:
    from warpwise.plots.alignment import Side

    clock = recording.clock
    if clock is None:
        return Side(recording.name, recording.names)
    if clock.column.kind == "time":
        return Side(recording.name, recording.names, clock.times - clock.times[0], "seconds")
    return Side(
        recording.name,
        recording.names,
        clock.times,
        "row" if clock.column.name.isdigit() and clock.counts_rows else clock.column.name,
    )


def _outcome(found: ww.Alignment) -> dict[str, Any]:
    import numpy as np

    uniform = np.linspace(0, len(found.y) - 1, len(found.x))
    return {
        "method": found.method,
        "parameters": found.parameters,
        "history": found.history,
        "distance": found.distance if found.method == "dtw" else None,
        "largest_shift": float(np.nanmax(np.abs(found.y_index - uniform))),
    }


def _outcome_lines(summary: dict[str, Any]) -> list[str]:
    method, chosen, history = summary["method"], summary["parameters"], summary["history"]
    if method == "dtw":
        detail = f"distance {summary['distance']:.6g}"
    elif method == "ctw":
        detail = "canonical correlations " + ", ".join(f"{value:.2f}" for value in chosen["correlations"][:5])
    else:
        detail = (
            f"SMI {history[0]:.3f} at the {chosen['start']} start, {history[-1]:.3f} after {len(history) - 1} update(s)"
        )
    return [
        f"Aligned by {method}: {detail}.",
        f"The path strays up to {summary['largest_shift']:.1f} rows of y from the uniform stretch.",
    ]
