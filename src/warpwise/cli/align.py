"""`warpwise align`."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Annotated

import typer

from warpwise.cli.report import (
    NOT_RELIABLE,
    Band,
    Cost,
    Json,
    KeepArea,
    Labels,
    Method,
    Penalty,
    Plot,
    Steps,
    Wide,
    Workers,
    as_flags,
    left_as_they_were,
    listed,
    recording_lines,
    report,
)
from warpwise.core.errors import WarpwiseError
from warpwise.methods import METHODS, takers_of

ALIGN = Method("align")


def align(
    x: Annotated[str, typer.Argument(help="The recording whose clock is kept: a table, or an instrument's file.")],
    y: Annotated[str, typer.Argument(help="The recording to bring onto that clock.")],
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to align.")] = ALIGN,
    x_columns: Annotated[
        str | None, typer.Option(help="X's channels, by name or number from 0.", metavar="A,B")
    ] = None,
    y_columns: Annotated[str | None, typer.Option(help="Y's channels.", metavar="A,B")] = None,
    labels: Labels = None,
    clock: Annotated[
        str | None, typer.Option(help="The column that orders the rows: one name, or X's and Y's.", metavar="COLUMN")
    ] = None,
    rate: Annotated[
        str | None,
        typer.Option(help="Samples a second, for files without times: one rate, or X's and Y's.", metavar="HZ"),
    ] = None,
    open_ends: Annotated[
        bool, typer.Option("--open-ends", help="Insist that either may start late or stop early.")
    ] = False,
    shared_ends: Annotated[
        bool, typer.Option("--shared-ends", help="Insist that both start and stop together.")
    ] = False,
    rigid: Annotated[
        bool, typer.Option("--rigid", help="Insist on two steady clocks: only an offset and a drift.")
    ] = False,
    no_edits: Annotated[
        bool, typer.Option("--no-edits", help="Insist on one unbroken warp, with no cuts, insertions or repeats.")
    ] = False,
    anchor: Annotated[
        list[str] | None, typer.Option(help="Rows of X and Y, from 0, known to match. Repeatable.", metavar="I,J")
    ] = None,
    anchor_time: Annotated[
        list[str] | None, typer.Option(help="The same, as times on each file's clock.", metavar="T,U")
    ] = None,
    band: Band = None,
    cost: Cost = None,
    penalty: Penalty = None,
    steps: Steps = None,
    keep_area: KeepArea = False,
    wide: Wide = False,
    workers: Workers = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write both recordings on X's clock, or to a sound file Y's sound.", metavar="FILE"),
    ] = None,
    time_map: Annotated[
        Path | None, typer.Option("--map", help="Save the map from Y's times to X's, as JSON.", metavar="FILE")
    ] = None,
    insist: Annotated[
        bool, typer.Option("--insist", help="Write --out and --map even if the result is not reliable.")
    ] = False,
    path: Annotated[Path | None, typer.Option(help="Write the path, as pairs of row indices.", metavar="FILE")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Find which moment of one recording belongs with which moment of another. Exits 3 if that is not reliable."""
    from warpwise.alignment.sound import SOUNDS, sound_writer
    from warpwise.core.timemap import map_writer
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.export import TABLES, table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked, read_pair

    if shared_ends and (open_ends or rigid):
        raise WarpwiseError(
            "--shared-ends cannot go with --open-ends or --rigid. Give one, or none to let the data decide."
        )
    asked: dict[str, object] = {"band": band, "cost": cost, "penalty": penalty, "steps": steps}
    asked |= {"anchors": anchor or anchor_time, "rigid": rigid or None, "workers": workers}
    if open_ends or (shared_ends and "open_ends" in METHODS[method].options):  # The other methods always share them.
        asked["open_ends"] = open_ends
    if no_edits and "edits" in METHODS[method].options:  # The other methods never look for any.
        asked["edits"] = False
    options: dict[str, object] = {name: value for name, value in asked.items() if value is not None}
    for name in options:
        if name not in METHODS[method].options:
            flag = "--anchor" if name == "anchors" else f"--{name.replace('_', '-')}"
            raise WarpwiseError(f"{flag} does not go with --method {method}. It needs {' or '.join(takers_of(name))}.")
    outputs = [(out, TABLES + SOUNDS), (time_map, (".json",)), (path, TABLES), (plot, PICTURES)]
    check_outputs(outputs, [split_source(x)[0], split_source(y)[0]])
    x_asked, y_asked = (
        Asked(listed(columns), listed(labels), wide, clock_column, _rate(hertz))
        for columns, clock_column, hertz in zip((x_columns, y_columns), _for_each(clock), _for_each(rate))
    )
    try:
        first, second = read_pair((x, y), (x_asked, y_asked))
    except WarpwiseError as error:
        raise WarpwiseError(as_flags(str(error), columns="--x-columns or --y-columns")) from None
    if "anchors" in options:
        by_time = [(first.row_at(t), second.row_at(u)) for t, u in map(_anchor, anchor_time or ())]
        options["anchors"] = [*map(_anchor, anchor or ()), *by_time]
    try:
        found = METHODS[method].function(first, second, **options)
    except WarpwiseError as error:
        raise WarpwiseError(f"{error} (x is {first.title}, y is {second.title})") from None

    writers, withheld = {}, found.reliable is False and not insist
    if out and not withheld:
        sound = out.suffix.lower() in SOUNDS
        writers[out] = sound_writer(found) if sound else table_writer(found.table(keep_area=keep_area, insist=True))
    if time_map and not withheld:
        writers[time_map] = map_writer(found.time_map)
    if path:
        writers[path] = table_writer(found.path_table())
    if plot:
        from warpwise.plots.alignment import draw_alignment
        from warpwise.plots.canvas import picture_writer

        writers[plot] = picture_writer(lambda figure: draw_alignment(figure, found))
    write_all(writers)

    summary = found.summary()
    lines = recording_lines("x: ", summary["x"]) + recording_lines("y: ", summary["y"])
    lines += as_flags(found.describe()).splitlines()
    for file in filter(None, (out, time_map) if withheld else ()):
        lines += [f"{file} was not written. To have it all the same, give --insist.", *left_as_they_were([file])]
    report(summary | {"written": [str(file) for file in writers]}, lines, as_json)
    if found.reliable is False:
        raise typer.Exit(NOT_RELIABLE)


def _for_each(text: str | None) -> list[str | None]:
    """One value for both files, or two with a comma between, either of which may be left out."""
    parts = [part.strip() or None for part in next(csv.reader([text or ""]), [])] or [None]
    if len(parts) > 2:
        raise WarpwiseError(f"--clock and --rate take one value, or X's and Y's with a comma between, not {text!r}.")
    return (parts * 2)[:2]


def _rate(text: str | None) -> float | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        raise WarpwiseError(f"--rate must be a number of samples a second, not {text!r}.") from None


def _anchor(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
    except ValueError:
        raise WarpwiseError(f"An anchor is two numbers and a comma, such as 250,200, not {text!r}.") from None
    return first, second
