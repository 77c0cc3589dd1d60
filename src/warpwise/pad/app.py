"""The pad's routes. Each takes JSON and gives JSON."""

import mimetypes
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from warpwise.core.errors import WarpwiseError
from warpwise.core.shell import command_line
from warpwise.pad.guard import Guard
from warpwise.pad.writers import Changed, Taken, Writers, version_of
from warpwise.signatures import Signature, Template, enroll
from warpwise.signatures.signature import as_signature
from warpwise.signatures.template import ONE_SITTING
from warpwise.signatures.trace import is_scribble, trace_of
from warpwise.signatures.verdict import Drawing

Body = dict[str, Any]
# Windows takes these from its registry, where another program may have called a script plain text.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
STATUSES: dict[type, int] = {Taken: 409, Changed: 412}


def create_app(folder: Path, port: int, secret: str) -> ASGIApp:
    writers = Writers(folder)
    for ending, kind in TYPES.items():
        mimetypes.add_type(kind, ending)
    options = ["--port", str(port), "--templates", str(folder.resolve()), "--no-browser"]
    words = [sys.executable, "-m", "warpwise", "pad", *options]
    restart = command_line(words)

    def names(body: Body) -> Body:
        return {"names": list(writers.files()), "restart": restart}

    def show(body: Body) -> Body:
        name = _field(body, "name", str)
        template = writers.template(name)
        recorded = [{key: values.tolist() for key, values in r.columns().items()} for r in template.references]
        stored = {"file": str(writers.file(name)), "signatures": recorded, "version": version_of(template)}
        habit = _habit(template)
        if template.sittings == 1:
            habit["notes"].append(f"{ONE_SITTING}. On that day sign here, press Check, and then Add to references.")
        return habit | stored

    def save(body: Body) -> Body:
        name = writers.save(_field(body, "name", str), enroll(_signatures(body)), body.get("replace") is True)
        return names(body) | {"name": name}

    def add(body: Body) -> Body:
        columns, insist = as_signature(_field(body, "signature", dict)).columns(), body.get("insist") is True

        def added(template: Template) -> Template:
            return template.updated([Signature(**columns, name=_free_name(template))], insist=insist)

        writers.change(_field(body, "name", str), _field(body, "version", str), added)
        return show(body)

    def remove(body: Body) -> Body:
        number = _field(body, "number", int)
        writers.change(_field(body, "name", str), _field(body, "version", str), lambda own: own.without(number))
        return show(body)

    def delete(body: Body) -> Body:
        writers.delete(_field(body, "name", str), body.get("version"))
        return names(body)

    def verify(body: Body) -> Body:
        template = writers.template(_field(body, "name", str), body.get("version"))
        verdict = template.verify(_field(body, "signature", dict), strictness=body.get("strictness"))
        answer: Body = {"accepted": verdict.accepted, "reason": verdict.reason, "threshold": verdict.threshold}
        answer["usually_accepted"] = bool(verdict.score <= template.limit())
        if np.isfinite(verdict.score):
            answer |= {"score": verdict.score, "shape": verdict.shape, "timing": verdict.timing}
        if details := verdict.details:
            curves = {"departure": details.departure, "times": details.timing, "habit": details.habit}
            answer |= {"questioned": _drawing(details.questioned)} | {k: v.round(3).tolist() for k, v in curves.items()}
        return answer

    routes: list[BaseRoute] = [_route(work) for work in (names, preview, show, save, add, remove, delete, verify)]
    page = Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return Guard(Starlette(routes=[*routes, page]), port, secret)


def preview(body: Body) -> Body:
    """The neutral shape of the signatures so far, with nothing saved."""
    signatures = _signatures(body)
    if any(map(is_scribble, signatures)):
        raise WarpwiseError("Too little to be a signature. Press Clear, and sign as you always do.")
    if len(signatures) != 1:
        return _habit(enroll(signatures))
    trace = trace_of(signatures[0], ())
    return {"neutral": _drawing(Drawing(trace.position, trace.down)), "references": [], "notes": [], "odd": []}


def _route(work: Callable[[Body], Body]) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return JSONResponse(await run_in_threadpool(work, await request.json()))
        except (ValueError, OverflowError, RecursionError, OSError) as error:
            message = str(error).replace(", with `without`", "").encode(errors="replace").decode()
            return JSONResponse({"error": message}, STATUSES.get(type(error), 400))

    return Route(f"/api/{work.__name__}", answer, methods=["POST"])


def _field(body: Any, key: str, kind: type) -> Any:
    if not isinstance(body, dict) or not isinstance(body.get(key), kind):
        raise WarpwiseError(f"The request needs {key!r}, as a {kind.__name__}.")
    return body[key]


def _signatures(body: Body) -> list[Signature]:
    given = map(as_signature, _field(body, "signatures", list))
    return [Signature(**signature.columns(), name=f"Signature {k}") for k, signature in enumerate(given, 1)]


def _free_name(template: Template) -> str:
    taken = {own.name for own in template.references}
    return next(name for k in count(len(template.references) + 1) if (name := f"Signature {k}") not in taken)


def _drawing(drawing: Drawing) -> Body:
    return {"points": drawing.position.round(3).tolist(), "down": drawing.down.tolist()}


def _habit(template: Template) -> Body:
    references = [_drawing(drawing) for drawing in template.drawings]
    odd = [  # The page numbers them by their places, whatever their files were called.
        f"Signature {k + 1} does not resemble the rest{', and is set aside' * (k in template.aside)}."
        for k in template.odd
    ]
    return {
        "neutral": _drawing(template.neutral),
        "references": references,
        "notes": odd + template.notes[len(odd) :],
        "odd": template.odd,
    }
