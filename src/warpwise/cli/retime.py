"""`warpwise retime`."""

from pathlib import Path
from typing import Annotated

import typer

import warpwise as ww
from warpwise.cli.report import Clock, Json, Labels, listed, note_lines, recording_lines, report


def retime(
    time_map: Annotated[Path, typer.Argument(help="From `sync --maps` or `align --map`.", metavar="MAP")],
    file: Annotated[str, typer.Argument(help="Another table or list from that device, such as annotations.")],
    out: Annotated[Path, typer.Option(help="Write its rows, with the corrected times in front.", metavar="FILE")],
    labels: Labels = None,
    clock: Clock = None,
    rate: Annotated[
        float | None, typer.Option(help="Samples or frames a second, if the file counts those.", metavar="HZ")
    ] = None,
    as_json: Json = False,
) -> None:
    """Apply a saved time map to another file from the same device."""
    import numpy as np

    from warpwise.core.writing import check_outputs, write_all
    from warpwise.io.export import TABLES, table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked
    from warpwise.io.timed_rows import read_timed_rows
    from warpwise.timing.retime import retimed

    check_outputs([(out, TABLES)], [time_map, split_source(file)[0]])
    loaded = ww.TimeMap.load(time_map)
    recording = read_timed_rows(file, Asked(labels=listed(labels), clock=clock, rate=rate))
    table, std, notes = retimed(loaded, recording)
    write_all({out: table_writer(table)})

    usual, worst = float(np.nanmedian(std)), float(np.nanmax(std))
    summary = recording.summary()
    lines = recording_lines("", summary) + note_lines(notes)
    spread = f"to a standard deviation of {usual:.2g} s, and {worst:.2g} s at worst"
    lines.append(f"Retimed {np.isfinite(std).sum():,} rows, {spread}.")
    summary |= {"notes": summary["notes"] + notes, "typical_std": usual, "worst_std": worst, "written": [str(out)]}
    report(summary, lines, as_json)
