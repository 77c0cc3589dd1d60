"""`warpwise info`."""

from typing import Annotated

import typer

import warpwise as ww
from warpwise.cli.report import Clock, Json, Labels, Rate, Summary, Wide, listed, note_lines, report, some
from warpwise.core.names import with_unit

SHOWN = 40  # columns of each stream


def info(
    file: Annotated[str, typer.Argument(help="A recording, or a file of many series.")],
    labels: Labels = None,
    clock: Clock = None,
    rate: Rate = None,
    wide: Wide = False,
    as_json: Json = False,
) -> None:
    """Show what is understood of a file: its streams, the part that each column plays, its rate and its gaps."""
    summary = ww.info(file, labels=listed(labels), clock=clock, rate=rate, wide=wide)
    lines = [f"{summary['file']}: {summary['format']}"]
    if "series" in summary:
        lines.append("{:,} series of {:,} to {:,} samples".format(summary["series"], *summary["lengths"]))
    if "channels" in summary:
        classes = f", and the classes {some(summary['classes'])}" * bool(summary["classes"])
        lines[-1] += f", with {summary['channels']} channel(s){classes}"
    for stream in summary["streams"]:
        title = f"Stream {stream['name']!r}: " if len(summary["streams"]) > 1 else "The first: " * ("series" in summary)
        lines += ["", title + _timing(stream), *_column_lines(stream["columns"]), *note_lines(stream["notes"])]
    events = [f"{name} ({count:,})" for name, count in summary["events"].items()]
    lines += ["", f"Events, which become labels: {some(events)}"] * bool(events)
    lines += ["", f"Others that can follow a colon: {some(summary['others'])}"] * bool(summary["others"])
    report(summary, lines, as_json)


def _timing(stream: Summary) -> str:
    rows = f"{stream['rows']:,} rows"
    began = f", from {stream['began']}" * bool(stream["began"])
    if stream.get("list"):
        return f"A list of {stream['rows']:,} events, lasting {round(stream['seconds'], 6):,.10g} s{began}"
    if stream["rate"]:
        return f"{rows} at {stream['rate']:.6g} Hz, lasting {round(stream['seconds'], 6):,.10g} s{began}"
    if stream["clock"]:
        return "{}, with {} from {:.10g} to {:.10g}".format(rows, stream["clock"], *stream["span"])
    return f"{rows}, with no clock. --rate or --clock gives one."


def _column_lines(columns: list[Summary]) -> list[str]:
    lines = []
    for column in columns[:SHOWN]:
        lines.append(f"{column['number']:>6}  {column['part']:<8} {with_unit(column['name'], column['unit'])}")
    return lines + [f"   and {len(columns) - SHOWN:,} more, which --json lists"] * (len(columns) > SHOWN)
