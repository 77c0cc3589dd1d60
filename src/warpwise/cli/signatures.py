"""`warpwise enroll`, `warpwise verify` and `warpwise evaluate`."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer

import warpwise as ww
from warpwise.cli.report import Json, Plot, Summary, Workers, note_lines, report, some
from warpwise.core.errors import WarpwiseError
from warpwise.core.shell import command_line


class Rejected(Exception):
    """`verify` has reported a rejection. Nothing else makes the command exit 1."""


class Method(StrEnum):
    default = "default"
    sts = "sts"


class Strictness(StrEnum):
    strict = "strict"
    default = "default"
    loose = "loose"


Threshold = Annotated[float | None, typer.Option(help="The largest score to accept, as evaluate --false-accept gives.")]


def _files(sources: list[Path]) -> list[Path]:
    from warpwise.io.collection import listed_files
    from warpwise.signatures.formats import ENDINGS

    return listed_files(sources, ENDINGS)


def _untimed(signatures: list[ww.signatures.Signature]) -> list[str]:
    """HWR files have no stamps, but a known rate."""
    guessed = [s.name for s in signatures if not s.timed and not s.name.lower().endswith(".hwr")]
    return [f"{some(guessed, 3)}: no column of times, so 100 points a second were assumed."] if guessed else []


def _one_sitting(template: ww.signatures.Template, file: Path) -> list[str]:
    from warpwise.signatures.template import ONE_SITTING

    adding = command_line(["warpwise", "enroll", "FILES", "--add", "--out", file])
    return [f"{ONE_SITTING}: {adding}"] if template.sittings == 1 else []


def enroll(
    out: Annotated[Path, typer.Option(help="The template to write.", metavar="TEMPLATE")],
    signatures: Annotated[
        list[Path] | None, typer.Argument(help="Genuine signatures of one writer. Five are advised.")
    ] = None,
    method: Annotated[Method | None, typer.Option(case_sensitive=False, help="sts is the published method.")] = None,
    threshold: Threshold = None,
    add: Annotated[bool, typer.Option("--add", help="Take these into the existing template.")] = False,
    insist: Annotated[bool, typer.Option("--insist", help="Add them even if the template would reject them.")] = False,
    remove: Annotated[
        list[str] | None,
        typer.Option(help="Take a reference out, by its name or its number from 0. Repeatable.", metavar="REFERENCE"),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an existing template.")] = False,
    as_json: Json = False,
) -> None:
    """Make a writer's template from a few genuine signatures."""
    from warpwise.core.writing import check_outputs

    files, editing = _files(signatures or []), bool(add or remove)
    check_outputs([(out, ())], files)
    if editing and (replace or method):
        raise WarpwiseError("--add and --remove keep the template and its method, so give no --replace or --method.")
    if bool(files) != (add or not remove):
        raise WarpwiseError("Give signatures to enrol, or to --add. To take one out, give only --remove and --out.")
    references = [ww.signatures.read(file) for file in files]
    with ww.signatures.locked(out):
        if editing:
            template = ww.signatures.load(out)
            template = template if threshold is None else template.with_threshold(threshold)
            template = template.without(int(own) if own.isdecimal() else own for own in remove) if remove else template
            template = template.updated(references, insist=insist) if add else template
        elif out.exists() and not replace:
            raise WarpwiseError(
                f"{out} exists. Give --add to take these signatures into it, or --replace to start afresh."
            )
        else:
            template = ww.signatures.enroll(references, method=method or "default", threshold=threshold)
        template.save(out)
    summary: Summary = {
        "references": len(template.references),
        "names": [Path(own.name).name for own in template.references],
        "sittings": template.sittings,
        "method": template.method,
        "channels": ["x", "y", "time", *template.channels],
        "threshold": template.limit(),
        "odd": [template.references[k].name for k in template.odd],
        "notes": template.notes + _untimed(references) + _one_sitting(template, out),
        "written": [str(out)],
    }
    heading = f"Enrolled {summary['references']} references, with {', '.join(summary['channels'])}."
    listing = "   " + ", ".join(f"{k}: {name}" for k, name in enumerate(summary["names"]))
    report(summary, [heading, *[listing] * editing, *note_lines(summary["notes"])], as_json)


def verify(
    template: Annotated[Path, typer.Argument(help="A template from enroll.")],
    signatures: Annotated[list[Path], typer.Argument(help="The signatures to judge.")],
    strictness: Annotated[Strictness | None, typer.Option(case_sensitive=False, help="A ready threshold.")] = None,
    threshold: Threshold = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Accept or reject signatures. Exits 0 if all are accepted, 1 if any is rejected, and 2 for an error."""
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.signatures.template import CARRIED

    files = _files(signatures)
    check_outputs([(plot, PICTURES)], [template, *files])
    loaded = ww.signatures.load(template)
    asked = [ww.signatures.read(file) for file in files]
    verdicts = {s.name: loaded.verify(s, strictness=strictness, threshold=threshold) for s in asked}
    if plot:
        from warpwise.plots.canvas import picture_writer
        from warpwise.plots.signatures import draw_verdicts

        named = {
            Path(name).name if len({f.name for f in files}) == len(files) else name: v for name, v in verdicts.items()
        }
        write_all({plot: picture_writer(lambda figure: draw_verdicts(figure, named))})
    parts = ("accepted", "score", "shape", "timing", "threshold", "reason")
    rows = [{"file": name} | {part: getattr(verdict, part) for part in parts} for name, verdict in verdicts.items()]
    lines = [
        f"{name}: {'ACCEPTED' if v.accepted else 'REJECTED'}, {v.reason}"
        + f" (shape {v.shape:.1f} + timing {v.timing:.1f}, threshold {v.threshold:.1f})" * isfinite(v.score)
        for name, v in verdicts.items()
    ]
    accepted = all(verdicts.values())
    notes = _untimed(asked) + [note for note in loaded.notes if note == CARRIED and threshold is None]
    if any(isfinite(v.score) and not v.accepted for v in verdicts.values()):  # A replay or a dot has no score.
        notes += _one_sitting(loaded, template)
    summary: Summary = {
        "accepted": accepted,
        "verdicts": rows,
        "notes": notes,
        "written": [str(plot)] if plot else [],
    }
    report(summary, lines + note_lines(summary["notes"]), as_json)
    if not accepted:
        raise Rejected


def evaluate(
    folder: Annotated[Path, typer.Argument(help="SVC2004, SigComp2011, MOBISIG, or WRITER/genuine and WRITER/forged.")],
    method: Annotated[Method, typer.Option(case_sensitive=False, help="sts is the published method.")] = Method.default,
    references: Annotated[int | None, typer.Option(min=2, help="How many, instead of the protocol's.")] = None,
    draws: Annotated[int, typer.Option(min=1, help="How often random references are drawn.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="For the draws.")] = 0,
    false_accept: Annotated[
        float | None, typer.Option(help="Find the threshold at which this share of forgeries passes.", metavar="0.05")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the DET curves to this file.", metavar="FILE")] = None,
    writer: Annotated[str | None, typer.Option(help="The writer for --writer-plot. By default, the first.")] = None,
    writer_plot: Annotated[
        Path | None, typer.Option(help="Draw one writer's shape and timings.", metavar="FILE")
    ] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Measure the error rates on a labelled set of signatures, under the set's own protocol."""
    from warpwise.core.writing import PICTURES, check_outputs, write_all
    from warpwise.plots.canvas import picture_writer
    from warpwise.signatures.evaluation import writer_named
    from warpwise.signatures.layouts import find_layout
    from warpwise.signatures.rates import rates_at

    check_outputs([(plot, PICTURES), (writer_plot, PICTURES)])
    if writer and not writer_plot:
        raise WarpwiseError("--writer chooses whom --writer-plot draws, so give that too.")
    layout = find_layout(folder)
    name = writer_named(layout, writer or next(iter(layout.writers)))
    found = ww.signatures.evaluate(
        folder, method=method, references=references, draws=draws, seed=seed, workers=workers
    )
    summary = found.summary()
    if false_accept is not None:
        threshold = found.threshold_for(false_accept)
        summary["chosen"] = rates_at(found.scores("genuine"), found.scores("skilled"), threshold)._asdict()
    pictures = ((plot, found.draw), (writer_plot, lambda figure: found.draw_writer(figure, name)))
    writers = {file: picture_writer(draw) for file, draw in pictures if file}
    write_all(writers)
    report(summary | {"written": [str(file) for file in writers]}, _evaluation_lines(summary), as_json)


def _evaluation_lines(summary: Summary) -> list[str]:
    kinds = [kind for kind in ("skilled", "random") if kind in summary]

    def row(title: str, cells: Iterable[str]) -> str:
        return f"{title:<26}" + "".join(f"{cell:>20}" for cell in cells)

    def pair(rates: dict[str, float]) -> str:
        return f"{rates['false_accept']:.1%} / {rates['false_reject']:.1%}"

    lines = [
        f"{summary['set']}: {summary['writers']} writers, {summary['method']} method, {summary['draws']} draw(s).",
        f"Protocol: {summary['protocol']}.",
        "",
        row("", (f"{kind} forgeries" for kind in kinds)),
        row(f"tests ({summary['genuine']:,} genuine)", (f"{summary[kind]['count']:,}" for kind in kinds)),
        row("EER, one threshold", (f"{summary[kind]['eer']:.1%}" for kind in kinds)),
        row("EER, per writer", (f"{summary[kind]['eer_per_writer']:.1%}" for kind in kinds)),
        row("FAR / FRR nearest the EER", (pair(summary[kind]["nearest_eer"]) for kind in kinds)),
        *(row(f"FAR / FRR, {level}", (pair(summary[kind][level]) for kind in kinds)) for level in Strictness),
    ]
    if chosen := summary.get("chosen"):
        lines += ["", f"With --threshold {chosen['threshold']:.4f} to enroll or verify, FAR / FRR is {pair(chosen)}."]
    return lines
