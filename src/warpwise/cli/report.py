"""What the commands share: common options, and printing for a person or a program."""

import json
import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from warpwise.elastic.names import COSTS, STEPS
from warpwise.methods import METHODS

Method = StrEnum("Method", list(METHODS))  # type: ignore[misc]
CostName = StrEnum("CostName", COSTS)  # type: ignore[misc]
StepsName = StrEnum("StepsName", {name: name for name in STEPS})  # type: ignore[misc]
Summary = dict[str, Any]
NOT_RELIABLE = 3  # The exit status. 1 is a rejected signature, and 2 an error.

Json = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]
Plot = Annotated[Path | None, typer.Option(help="Draw a picture to this png, svg, pdf or jpg file.", metavar="FILE")]
Labels = Annotated[str | None, typer.Option(help="Columns of codes: carried along, never aligned.", metavar="A,B")]
Wide = Annotated[bool, typer.Option("--wide", help="Insist that a table with far more columns than rows is right.")]
Columns = Annotated[str | None, typer.Option(help="The channels, by name or number from 0.", metavar="A,B")]
Clock = Annotated[str | None, typer.Option(help="The column that orders the rows, such as a depth.", metavar="COLUMN")]
Rate = Annotated[float | None, typer.Option(help="Samples a second, in place of any times.", metavar="HZ")]
Standardise = Annotated[bool, typer.Option("--standardise", help="Weigh channels in different units alike.")]
Length = Annotated[int | None, typer.Option(help="Give results at so many samples: 101 for 0 to 100%.", metavar="N")]
KeepArea = Annotated[bool, typer.Option("--keep-area", help="Scale carried values so that each peak keeps its area.")]
Workers = Annotated[int | None, typer.Option(min=1, help="The number of threads. By default, one for each core.")]
Band = Annotated[int | None, typer.Option(min=0, help="Keep within this many samples of the uniform stretch.")]
Cost = Annotated[CostName | None, typer.Option(case_sensitive=False, help="For dtw: by default, sqeuclidean.")]
Penalty = Annotated[float | None, typer.Option(min=0, help="For dtw: what each step that is not diagonal costs.")]
Steps = Annotated[
    StepsName | None, typer.Option(case_sensitive=False, help="For dtw: by default symmetric1. P limits the slope.")
]


# The library's messages give its arguments in backticks.
_ALIKE = ["columns", "labels", "clock", "rate", "wide", "nu", "band", "rigid", "threshold", "references"]
_ALIKE += ["length", "reference", "permutations", "cost", "penalty", "steps", "design", "by", "adjust", "unit"]
FLAGS = {name: f"--{name}" for name in _ALIKE} | {
    "anchors": "--anchor",
    "events": "--cut-at",
    "false_accept": "--false-accept",
    "insist=True": "--insist",
    "trim": "--trim",
    "without": "--remove",
    "max_offset": "--max-offset",
    "open_ends": "--open-ends",
    "open_ends=False": "--shared-ends",
}


def as_flags(message: str, **instead: str) -> str:
    """With each argument of the library as the flag that gives it."""
    message = re.sub(r"`anchors=\[\((\d+), (\d+)\)\]`", r"--anchor \1,\2", message)
    return re.sub(r"`([\w=]+)`", lambda found: instead.get(found[1]) or FLAGS.get(found[1], found[0]), message)


def listed(names: str | None) -> list[str]:
    """Names separated by commas. One that holds a comma goes in double quotes."""
    import csv

    return [name.strip() for name in next(csv.reader([names or ""], skipinitialspace=True), []) if name.strip()]


def printable(text: str) -> str:
    """Control characters in users' text would be commands to a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def recording_lines(title: str, summary: Summary) -> list[str]:
    lines = [f"{title}{summary['file']}, {summary['rows']:,} rows"]
    lines += [
        f"   {part}: {some(summary[part])}" for part in ("channels", "clock", "labels", "unused") if summary[part]
    ]
    return lines + note_lines(summary["notes"])


def collection_lines(summary: Summary) -> list[str]:
    lines = recording_lines("First file: ", summary["first_file"]) if summary["first_file"] else []
    return lines + note_lines(summary["notes"])


def note_lines(notes: list[str], most: int = 8) -> list[str]:
    more = [f"and {len(notes) - most} more, which --json lists"] * (len(notes) > most)
    return [f"   note: {note}" for note in notes[:most] + more]


def left_as_they_were(files: Iterable[Path]) -> list[str]:
    """Of files that were asked for and not written, so that an old one is not taken for this run's."""
    return [f"{file} is from an earlier run, and was left as it was." for file in files if file.exists()]


def report(summary: Summary, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        # The round trip turns NaN and infinity, which JSON lacks, into null.
        plain = json.loads(json.dumps(summary, default=lambda value: value.tolist()), parse_constant=lambda _: None)
        print(json.dumps(plain, indent=2))
        return
    for line in lines:
        print(printable(line))
    if summary.get("written"):
        print(printable(f"Wrote {some(summary['written'])}"))
