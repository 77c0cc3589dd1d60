"""`warpwise align`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import warpwise as ww
from warpwise.cli.report import Band, Json, Labels, Method, Plot, Wide, listed, recording_lines, report
from warpwise.errors import WarpwiseError

if TYPE_CHECKING:
    from warpwise.plots.alignment import Side


TAKEN_BY = {"band": "dtw ctw dmtw lsdtw", "open_ends": "align dtw", "anchors": "align", "rigid": "align"}


def align(
    x: Annotated[str, typer.Argument(help="The recording whose clock is kept: CSV, TSV, text, xlsx, npy or mat.")],
    y: Annotated[str, typer.Argument(help="The recording to bring onto that clock.")],
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to align.")] = Method.align,
    x_columns: Annotated[
        str | None, typer.Option(help="X's channels, by name or number from 0.", metavar="A,B")
    ] = None,
    y_columns: Annotated[str | None, typer.Option(help="Y's channels.", metavar="A,B")] = None,
    labels: Labels = None,
    open_ends: Annotated[bool, typer.Option("--open-ends", help="Either may start late or stop early.")] = False,
    rigid: Annotated[bool, typer.Option("--rigid", help="Find only an offset and a steady drift.")] = False,
    anchor: Annotated[
        list[str] | None, typer.Option(help="Rows of X and Y, from 0, known to match. Repeatable.", metavar="I,J")
    ] = None,
    anchor_time: Annotated[
        list[str] | None, typer.Option(help="The same, as times on each file's clock.", metavar="T,U")
    ] = None,
    band: Band = None,
    wide: Wide = False,
    out: Annotated[Path | None, typer.Option(help="Write both recordings on X's clock.", metavar="FILE")] = None,
    path: Annotated[Path | None, typer.Option(help="Write the path, as pairs of row indices.", metavar="FILE")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Find which moment of one recording belongs with which moment of another."""
    from warpwise.alignment.tables import joined_table, path_table
    from warpwise.cli.align_summary import outcome, outcome_lines
    from warpwise.files.formats import split_source
    from warpwise.files.output import PICTURES, TABLES, check_outputs, table_writer, write_all

    asked = {"band": band, "open_ends": open_ends or None, "anchors": anchor or anchor_time, "rigid": rigid or None}
    options: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    for name in options:
        if method not in (takers := TAKEN_BY[name].split()):
            flag = "--anchor" if name == "anchors" else f"--{name.replace('_', '-')}"
            raise WarpwiseError(f"{flag} does not go with --method {method}. It needs {' or '.join(takers)}.")
    check_outputs([(out, TABLES), (path, TABLES), (plot, PICTURES)], [split_source(x)[0], split_source(y)[0]])
    first, second = _read_pair((x, y), (listed(x_columns), listed(y_columns)), listed(labels), wide)
    if "anchors" in options:
        given = [(text, False) for text in anchor or ()] + [(text, True) for text in anchor_time or ()]
        options["anchors"] = [_anchor(text, by_time, first, second) for text, by_time in given]
    if method == Method.align and first.step and second.step:
        options["rate"] = first.step / second.step
    found = _aligned(first, second, method, options)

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

    summary = {"x": first.summary(), "y": second.summary(), **outcome(found, first, second)}
    lines = recording_lines("x: ", summary["x"]) + recording_lines("y: ", summary["y"]) + outcome_lines(summary)
    report(summary | {"written": [str(file) for file in writers]}, lines, as_json)


def _anchor(text: str, by_time: bool, x: ww.Recording, y: ww.Recording) -> list[float]:
    try:
        first, second = map(float, text.split(","))
    except ValueError:
        raise WarpwiseError(f"An anchor is two numbers and a comma, such as 250,200, not {text!r}.") from None
    return [x.place_of(first, by_time), y.place_of(second, by_time)]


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
    name = "row" if clock.column.name.isdigit() and clock.counts_rows else clock.column.name
    return Side(recording.name, recording.names, clock.shown, "seconds" if clock.column.kind == "time" else name)
