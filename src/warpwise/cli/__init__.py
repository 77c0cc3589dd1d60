"""The `warpwise` command. Its modules import the library only when they run, so that `--help` is instant."""

import io
import sys
import traceback
from typing import Annotated

import typer

import warpwise
from warpwise.cli import align, demo, pad, search, separate, signatures
from warpwise.cli.report import printable
from warpwise.errors import WarpwiseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    align.align,
    separate.separate,
    search.search,
    signatures.enroll,
    signatures.verify,
    signatures.evaluate,
    pad.pad,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"warpwise {warpwise.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Align, average, verify and search recordings of one thing made at different speeds."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="warpwise")
    except (WarpwiseError, MemoryError) as error:
        print(f"warpwise: {printable(str(error) or 'Out of memory.')}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(2)  # Python's own 1 would read as a rejected signature.
