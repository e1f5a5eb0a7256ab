"""One POST that ends by a deadline, whatever the server does."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from typing import NamedTuple
from urllib import request

MAX_BYTES = 256 * 1024


class Response(NamedTuple):
    status: int
    retry_after: str
    # Longer than MAX_BYTES if the server had more to send.
    body: bytes


def proxy_in(env: Mapping[str, str]) -> str:
    return env.get("https_proxy") or env.get("HTTPS_PROXY", "")


def _exchange(asked: request.Request, proxy: str, deadline: float) -> Response:
    # Built by hand, since the usual opener follows redirects and would take the key along.
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler({"https": proxy} if proxy else {}))
    opener.add_handler(request.HTTPHandler())
    if asked.type == "https":
        opener.add_handler(request.HTTPSHandler())
    with opener.open(asked, timeout=max(deadline - time.monotonic(), 0.001)) as response:
        body = bytearray()
        while len(body) <= MAX_BYTES and (piece := response.read1(MAX_BYTES)):
            body += piece
            if time.monotonic() > deadline:
                raise TimeoutError
        return Response(response.status, response.headers.get("Retry-After", ""), bytes(body))


def post(url: str, headers: Mapping[str, str], body: bytes, proxy: str, deadline: float) -> Response:
    """Raises TimeoutError at the deadline, a time on the monotonic clock."""
    # A socket's timeout starts again with each byte and does not cover the name lookup, so a thread does the waiting.
    outcome: Future[Response] = Future()

    def run() -> None:
        try:
            outcome.set_result(_exchange(request.Request(url, body, dict(headers)), proxy, deadline))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(deadline - time.monotonic())
