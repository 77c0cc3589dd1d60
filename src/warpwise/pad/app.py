"""The pad's routes. Each takes JSON and gives JSON."""

from collections.abc import Callable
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
from warpwise.pad.guard import Guard
from warpwise.pad.writers import Taken, Writers
from warpwise.signatures import Signature, Template, enroll, load
from warpwise.signatures.signature import as_signature
from warpwise.signatures.trace import is_scribble, trace_of
from warpwise.signatures.verdict import Drawing

Body = dict[str, Any]


def create_app(folder: Path, port: int) -> ASGIApp:
    writers = Writers(folder)

    def names(body: Body) -> Body:
        return {"names": list(writers.files())}

    def show(body: Body) -> Body:
        file = writers.file(_field(body, "name", str))
        template = load(file)
        recorded = [{key: values.tolist() for key, values in r.columns().items()} for r in template.references]
        return _habit(template) | {"file": str(file), "signatures": recorded}

    def save(body: Body) -> Body:
        writers.save(_field(body, "name", str), enroll(_signatures(body)), body.get("replace") is True)
        return names(body)

    def add(body: Body) -> Body:
        writers.add(_field(body, "name", str), as_signature(_field(body, "signature", dict)))
        return show(body)

    def delete(body: Body) -> Body:
        writers.delete(_field(body, "name", str))
        return names(body)

    def verify(body: Body) -> Body:
        template = load(writers.file(_field(body, "name", str)))
        verdict = template.verify(_field(body, "signature", dict), strictness=body.get("strictness"))
        answer: Body = {"accepted": verdict.accepted, "reason": verdict.reason, "threshold": verdict.threshold}
        if np.isfinite(verdict.score):
            answer |= {"score": verdict.score, "shape": verdict.shape, "timing": verdict.timing}
        if details := verdict.details:
            curves = {"departure": details.departure, "times": details.timing, "habit": details.habit}
            answer |= {"questioned": _drawing(details.questioned)} | {k: v.round(3).tolist() for k, v in curves.items()}
        return answer

    routes: list[BaseRoute] = [_route(work) for work in (names, preview, show, save, add, delete, verify)]
    page = Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return Guard(Starlette(routes=[*routes, page]), port)


def preview(body: Body) -> Body:
    """The neutral shape of the signatures so far, with nothing saved."""
    signatures = _signatures(body)
    if len(signatures) != 1:
        return _habit(enroll(signatures))
    if is_scribble(signatures[0]):
        raise WarpwiseError("That is too little to be a signature.")
    trace = trace_of(signatures[0], ())
    return {"neutral": _drawing(Drawing(trace.position, trace.down)), "references": [], "notes": [], "odd": []}


def _route(work: Callable[[Body], Body]) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return JSONResponse(await run_in_threadpool(work, await request.json()))
        except (ValueError, OverflowError, RecursionError, OSError) as error:
            return JSONResponse(
                {"error": str(error).encode(errors="replace").decode()}, 409 if isinstance(error, Taken) else 400
            )

    return Route(f"/api/{work.__name__}", answer, methods=["POST"])


def _field(body: Any, key: str, kind: type) -> Any:
    if not isinstance(body, dict) or not isinstance(body.get(key), kind):
        raise WarpwiseError(f"The request needs {key!r}, as a {kind.__name__}.")
    return body[key]


def _signatures(body: Body) -> list[Signature]:
    given = map(as_signature, _field(body, "signatures", list))
    return [Signature(**signature.columns(), name=f"Signature {k}") for k, signature in enumerate(given, 1)]


def _drawing(drawing: Drawing) -> Body:
    return {"points": drawing.position.round(3).tolist(), "down": drawing.down.tolist()}


def _habit(template: Template) -> Body:
    references = [_drawing(drawing) for drawing in template.drawings]
    return {
        "neutral": _drawing(template.neutral),
        "references": references,
        "notes": template.notes,
        "odd": template.odd,
    }
