"""`warpwise sync`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import warpwise as ww
from warpwise.cli.report import (
    NOT_RELIABLE,
    Json,
    Labels,
    Plot,
    Workers,
    as_flags,
    left_as_they_were,
    listed,
    recording_lines,
    report,
)
from warpwise.core.errors import WarpwiseError
from warpwise.core.shell import command_line

Each = list[str] | None


def sync(
    files: Annotated[list[str], typer.Argument(help="Recordings, videos or lists. The first one's clock is kept.")],
    columns: Annotated[Each, typer.Option(help="One file's channels. Repeatable.", metavar="FILE=A,B")] = None,
    file_rate: Annotated[
        Each, typer.Option(help="The rate of a file without times. Repeatable.", metavar="FILE=HZ")
    ] = None,
    labels: Labels = None,
    max_offset: Annotated[
        float | None,
        typer.Option(
            help="The most that a file may lie off its anchor, its date, or else the first one's start.",
            metavar="SECONDS",
        ),
    ] = None,
    anchor: Annotated[
        Each,
        typer.Option(help="Seconds on the first clock and on a file's own that match. Repeatable.", metavar="FILE=T,U"),
    ] = None,
    workers: Workers = None,
    rate: Annotated[
        float | None, typer.Option(help="Rows a second in --out. By default, the first's.", metavar="HZ")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write one table of them all.", metavar="FILE")] = None,
    retime: Annotated[
        Path | None, typer.Option(help="Write each one's own rows with corrected times.", metavar="FOLDER")
    ] = None,
    maps: Annotated[
        Path | None, typer.Option(help="Save each one's time map, for `warpwise retime`.", metavar="FOLDER")
    ] = None,
    trim: Annotated[
        Path | None, typer.Option(help="Cut each file to the span that all share, in its own format.", metavar="FOLDER")
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Put devices that recorded one session on one clock. Exits 3 if any of them is not reliably placed."""
    from warpwise.core.clock import as_rate
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.io.export import TABLES, table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked
    from warpwise.io.session import read_session
    from warpwise.timing.results.files import map_files, trimmed_file
    from warpwise.timing.results.sync_words import described, trimmed_lines
    from warpwise.timing.results.trimming import trimmed_files
    from warpwise.timing.sync import names_of

    inputs, outputs = [split_source(file)[0] for file in files], [(out, TABLES), (plot, PICTURES)]
    check_outputs(outputs + [(trim / file.name, ()) for file in inputs[:1] if trim], inputs)
    if rate is not None:
        as_rate(rate)
    rates, chosen = dict(_by_file("--file-rate", file_rate, files)), _by_file("--columns", columns, files)
    anchors: dict = {}
    for k, text in _by_file("--anchor", anchor, files):
        anchors.setdefault(k, []).append(_numbers("--anchor", text, 2))
    asked = [
        Asked(
            [name for file, text in chosen if file == k for name in listed(text)],
            listed(labels),
            rate=_numbers("--file-rate", rates[k], 1)[0] if k in rates else None,
        )
        for k in range(len(files))
    ]
    try:
        recordings = read_session(files, asked)
        names = names_of(recordings)
        retimed = [retime / f"{name}.csv" for name in names] if retime else []
        planned = retimed + (map_files(recordings, names, maps) if maps else [])
        uncut = [trimmed_file(recordings, names, k, trim) for k in range(len(names))] if trim else []
        check_outputs([*outputs, *((file, ()) for file in planned + uncut)], inputs)
        found = ww.sync(recordings, max_offset=max_offset, anchors=anchors, workers=workers)
    except WarpwiseError as error:
        raise WarpwiseError(as_flags(str(error), rate="--file-rate FILE=HZ")) from None

    cuts = list(trimmed_files(found, trim)) if trim else []
    check_outputs([*outputs, *((file, ()) for file in planned + [cut.file for cut, _ in cuts])], inputs)
    writers = {file: table_writer(found.retimed(k)) for k, file in enumerate(retimed) if found.reliable[k]}
    writers |= (found.map_writers(maps) if maps else {}) | {cut.file: writer for cut, writer in cuts}
    if out:
        writers[out] = table_writer(found.table(rate))
    if plot:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.sync import draw_sync

        writers[plot] = picture_writer(lambda figure: draw_sync(figure, found))
    write_all(writers)

    summary = found.summary()
    lines = [line for device in summary["devices"] for line in recording_lines("", device)]
    lines += as_flags(described(found, lambda k, first, other: _anchor_flag(files[k], first, other))).splitlines()
    if trim:
        summary["trimmed"] = [cut._asdict() | {"file": str(cut.file)} for cut, _ in cuts]
        lines += trimmed_lines(found, [cut for cut, _ in cuts])
    lines += left_as_they_were(file for file in planned + uncut if file not in writers)
    report(summary | {"written": [str(file) for file in writers]}, lines, as_json)
    if not all(found.reliable):
        raise typer.Exit(NOT_RELIABLE)


def _anchor_flag(file: str, first: float, other: float) -> str:
    return command_line(["--anchor", f"{file}={first},{other}"])


def _by_file(flag: str, texts: Each, files: list[str]) -> list[tuple[int, str]]:
    """A file may be given as it was listed, by its name, by that without its ending, or by its folder."""
    found = []
    for text in texts or ():
        name, _, value = text.rpartition("=")
        spellings = [
            (file, Path(file).name, Path(file).name.partition(".")[0], Path(file).parent.name) for file in files
        ]
        matches = [k for k, names in enumerate(spellings) if name and name in names]
        if len(matches) > 1:
            raise WarpwiseError(f"{flag} has {name!r}, which fits several files. Give the file as you listed it.")
        if not matches:
            raise WarpwiseError(f"{flag} takes one of the files, then = and a value, not {text!r}.")
        found.append((matches[0], value))
    return found


def _numbers(flag: str, text: str, count: int) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise WarpwiseError(f"{flag} takes {count} number(s) after the file and =, not {text!r}.")
    return numbers
