"""Who may talk to the pad: its own page, opened at the address that has its secret."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_REQUEST = 4_000_000  # bytes
_SENT_WITH_ALL = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
NO_SECRET = "The secret in this address is missing or out of date. Open the whole address that `warpwise pad` printed."


class Guard:
    def __init__(self, app: ASGIApp, port: int, secret: str) -> None:
        self.app, self.port, self.authorization = app, port, f"Bearer {secret}".encode()
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SENT_WITH_ALL)
            await send(message)

        refusal = self._refusal(scope, Headers(scope=scope))
        await (JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host")
        if host not in self.hosts:  # Another site can point its own name at 127.0.0.1.
            return 403, f"The pad answers only as http://127.0.0.1:{self.port}/."
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and scope["path"] != "/"
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "The pad answers only its own page."
        static = scope["method"] in ("GET", "HEAD") and not scope["path"].startswith("/api")
        if not static and not secrets.compare_digest(headers.get("authorization", "").encode(), self.authorization):
            return 403, NO_SECRET
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return 413, f"A request may have at most {LARGEST_REQUEST:,} bytes."
        if scope["method"] == "POST" and headers.get("content-type", "").partition(";")[0] != "application/json":
            return 415, "A request must be JSON."
        return None
