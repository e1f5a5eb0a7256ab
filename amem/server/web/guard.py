"""Middleware that checks each request's Host, Origin and size, and adds security headers to each response."""

import re

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from amem.server.web import failures

MAX_BODY_BYTES = 1 << 20
# Any port is allowed, so that `ssh -L` works. Any other host name could be DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def _too_large() -> Response:
    answer = failures.response(413, "too_large", "A request is limited to 1 MiB.", "Shorten it.")
    answer.headers["connection"] = "close"  # the rest of the body is never read
    return answer


def _refusal(headers: Headers) -> Response | None:
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        return failures.response(403, "bad_host", "The Host is not this machine.", "Use 127.0.0.1 or localhost.")
    if any(origin.lower() != f"http://{hosts[0].lower()}" for origin in headers.getlist("origin")):
        return failures.response(403, "bad_origin", "Other sites may not call amem.", "Use amem's own console.")
    length = headers.get("content-length", "")
    if length.isdecimal() and (len(length) > 20 or int(length) > MAX_BODY_BYTES):
        return _too_large()
    return None


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        if refusal := _refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send_guarded)
        # A chunked body declares no length, so it is counted as it comes.
        body, more = bytearray(), True
        while more:
            piece = await receive()
            if piece["type"] == "http.disconnect":
                return None
            body += piece.get("body", b"")
            more = piece.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                return await _too_large()(scope, receive, send_guarded)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_guarded)
