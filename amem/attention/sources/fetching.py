"""A GET that is bounded in time and size, and whose credentials stay with their own host."""

import base64
import ssl
import threading
import time
import zlib
from collections.abc import Mapping
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib import request

import httpx

from amem.attention.sources import addresses
from amem.attention.sources.model import SourceError
from amem.base.times import DAY
from amem.version import VERSION

MAX_BYTES = 20 * 1024 * 1024
_MAX_REDIRECTS = 5
_CHECK = "Check the address and the network."


class Answer(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    next_page: str

    def conditions(self) -> dict[str, str]:
        """The headers that ask for this again only if it has changed."""
        asked = {"If-None-Match": self.headers.get("ETag"), "If-Modified-Since": self.headers.get("Last-Modified")}
        return {name: value for name, value in asked.items() if value and value.isascii()}

    def number(self, header: str) -> int:
        value = self.headers.get(header, "").strip()
        return int(value) if value.isascii() and value.isdigit() and len(value) < 12 else 0

    def failure(self, now: float) -> SourceError:
        date = parsedate_tz(self.headers.get("Retry-After", ""))
        wait = min(mktime_tz(date) - now if date else self.number("Retry-After"), DAY)
        said = f"The server answered {self.status} {httpx.codes.get_reason_phrase(self.status)}".strip() + "."
        if self.status == 429 or self.status >= 500:
            return SourceError("source_unavailable", said, "Try again later.", wait=wait)
        return SourceError("source_refused", said, "Check the address, which may have been withdrawn.", wait=wait)


def too_large() -> SourceError:
    return SourceError("too_large", f"It is larger than {MAX_BYTES >> 20} MiB.", "Use a source with less history.")


def same_origin(own: str | httpx.URL, other: str | httpx.URL) -> bool:
    """A move from HTTP to HTTPS on the usual ports counts as the same."""
    old, new = httpx.URL(own), httpx.URL(other)
    is_upgrade = (old.scheme, new.scheme, old.port) == ("http", "https", None)
    return (old.host, old.port) == (new.host, new.port) and (old.scheme == new.scheme or is_upgrade)


def _unpacked(body: bytes, encoding: str) -> bytes:
    if encoding not in ("gzip", "x-gzip", "deflate"):
        return body
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with either header
    body = unpacker.decompress(body, MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise too_large()
    if not unpacker.eof:
        raise zlib.error
    return body


def _cause(error: BaseException) -> str:
    """The system's words, since httpx's may quote the URL."""
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, OSError) and inner.strerror:
            return inner.strerror
        inner = inner.__cause__ or inner.__context__
    return "its answer was broken or cut short"


class Fetcher:
    """All of its requests together end within `seconds`."""

    def __init__(self, env: Mapping[str, str], seconds: float) -> None:
        self._proxies = {
            name.lower().removesuffix("_proxy"): value for name, value in env.items() if name.lower().endswith("_proxy")
        }
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def get(self, url: str, headers: Mapping[str, str], *, token: str = "") -> Answer:
        # A socket's timeout starts again with each byte and does not cover the name lookup, so a thread does the work.
        outcome: Future[Answer] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._follow(httpx.URL(url), headers, token))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(self._left())
        except (TimeoutError, httpx.TimeoutException):
            raise SourceError("source_unreachable", f"No whole answer came in {self._seconds:g} s.", _CHECK) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, zlib.error) as error:
            raise SourceError("source_unreachable", f"It could not be fetched: {_cause(error)}.", _CHECK) from None

    def _left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _follow(self, own: httpx.URL, headers: Mapping[str, str], token: str) -> Answer:
        login = base64.b64encode(f"{own.username}:{own.password}".encode()).decode()
        credentials = f"Bearer {token}" if token else f"Basic {login}" if own.userinfo else ""
        url = own
        for _ in range(_MAX_REDIRECTS + 1):
            authorization = {"Authorization": credentials} if credentials and same_origin(own, url) else {}
            answer = self._once(url, {**headers, **authorization})
            if answer.status not in (301, 302, 303, 307, 308) or "Location" not in answer.headers:
                return answer
            url = url.join(answer.headers["Location"])
            if url.scheme not in ("http", "https"):
                break
        raise SourceError("source_refused", "Its redirects lead nowhere.", "Give the address at which it is now.")

    def _proxy(self, url: httpx.URL) -> str | None:
        is_direct = request.proxy_bypass_environment(url.host, self._proxies)  # type: ignore[attr-defined]
        proxy = None if is_direct or addresses.is_loopback(url.host) else self._proxies.get(url.scheme)
        return (proxy if addresses.is_url(proxy) else f"http://{proxy}") if proxy else None

    def _once(self, url: httpx.URL, headers: Mapping[str, str]) -> Answer:
        asked = httpx.Request(
            "GET",
            url,
            headers={"User-Agent": f"amem/{VERSION}", "Accept": "*/*", "Accept-Encoding": "gzip", **headers},
            extensions={"timeout": httpx.Timeout(self._left()).as_dict()},
        )
        # Plain HTTP is spared the loading of certificates.
        verify = url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # Not a Client, which logs each URL, and reads and unpacks bodies without a limit.
        with httpx.HTTPTransport(verify=verify, proxy=self._proxy(url)) as transport:
            response, body = transport.handle_request(asked), bytearray()
            next_page = response.links.get("next", {}).get("url", "")
            if response.status_code != 200:
                return Answer(response.status_code, response.headers, b"", "")
            for piece in response.iter_raw():
                body += piece
                self._left()
                if len(body) > MAX_BYTES:
                    raise too_large()
        unpacked = _unpacked(bytes(body), response.headers.get("Content-Encoding", "").strip().lower())
        return Answer(200, response.headers, unpacked, next_page and str(url.join(next_page)))
