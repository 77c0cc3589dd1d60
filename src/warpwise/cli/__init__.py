"""The `warpwise` command. Its modules import the library only when they run, so that `--help` is instant."""

import io
import sys
import traceback
from typing import Annotated

import typer

import warpwise
from warpwise.cli import align, compare, demo, find, info, pad, retime, search, separate, signatures, sync
from warpwise.cli.report import as_flags, printable
from warpwise.core.errors import WarpwiseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    info.info,
    align.align,
    sync.sync,
    retime.retime,
    separate.separate,
    compare.compare,
    search.search,
    find.find,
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
    except signatures.Rejected:
        sys.exit(1)
    except (
        SystemExit
    ) as stop:  # Typer exits 1 for a closed pipe or an end of input, and that would read as a rejection.
        sys.exit(2 if stop.code == 1 else stop.code)
    except (WarpwiseError, MemoryError) as error:
        print(f"warpwise: {printable(as_flags(str(error)) or 'Out of memory.')}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(2)
