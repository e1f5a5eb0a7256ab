"""A GET that is bounded in time and size, and whose credentials stay with their own host."""

import re
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from amem.attention.sources import addresses
from amem.attention.sources.model import GONE, SourceError
from amem.base import http
from amem.base.times import DAY

MAX_BYTES = 20 * 1024 * 1024
_MAX_REDIRECTS = 5
_CHECK = "Check the address and the network."
_BROKEN = "its answer was broken or cut short"


class Answer(NamedTuple):
    status: int
    # Returns a header's value by its name, or "".
    header: Callable[[str], str]
    body: bytes
    next_page: str

    def conditions(self) -> dict[str, str]:
        """The headers for a conditional request, which fetches this resource again only if it has changed."""
        asked = {"If-None-Match": self.header("ETag"), "If-Modified-Since": self.header("Last-Modified")}
        return {name: value for name, value in asked.items() if value and value.isascii()}

    def number(self, header: str) -> int:
        value = self.header(header)
        return int(value) if value.isascii() and value.isdigit() and len(value) < 12 else 0

    def failure(self, now: float) -> SourceError:
        wait = min(http.retry_after(self.header("Retry-After"), now), DAY)
        said = f"The server answered {self.status} {http.phrase(self.status)}".strip() + "."
        if self.status == 410:
            return SourceError(GONE, said, "It was withdrawn for good. Remove the source, or add its new address.")
        if self.status in (408, 429) or self.status >= 500:
            return SourceError("source_unavailable", said, "Try again later.", wait=wait)
        return SourceError("source_refused", said, "Check the address, which may have been withdrawn.", wait=wait)


def too_large() -> SourceError:
    return SourceError("too_large", f"It is larger than {MAX_BYTES >> 20} MiB.", "Use a source with less history.")


def same_origin(own: str, other: str) -> bool:
    """Whether two URLs have the same origin. An upgrade from HTTP to HTTPS on the default ports counts as the same."""
    try:
        old, new = http.Origin.of(own), http.Origin.of(other)
    except ValueError:
        return False
    return old == new or (old, new) == (("http", old.host, 80), ("https", old.host, 443))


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


def _next_page(links: str) -> str:
    for target, parameters in re.findall(r"<([^<>]*)>([^<]*)", links):
        if re.search(r"""(?i);\s*rel\s*=\s*["']?next["']?\s*(?:[;,]|$)""", parameters):
            return str(target).strip()
    return ""


class Fetcher:
    """Makes the GET requests of one poll, which together must end within `seconds`."""

    def __init__(self, env: Mapping[str, str], seconds: float) -> None:
        self._env = env
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def get(self, url: str, headers: Mapping[str, str], *, token: str = "") -> Answer:
        try:
            return self._follow(url, headers, token)
        except http.RequestError as error:
            said = f"It could not be fetched: {error.strerror or _BROKEN}."
            if error.is_timeout:
                said = f"No whole answer came in {self._seconds:g} s."
        except (ValueError, EOFError, zlib.error):
            said = f"It could not be fetched: {_BROKEN}."
        raise SourceError("source_unreachable", said, _CHECK)

    def _follow(self, own: str, headers: Mapping[str, str], token: str) -> Answer:
        credentials = f"Bearer {token}" if token else http.basic_login(own)
        url = own
        for _ in range(_MAX_REDIRECTS + 1):
            authorization = {"Authorization": credentials} if credentials and same_origin(own, url) else {}
            answer = self._once(url, {**headers, **authorization}, is_api=bool(token))
            if answer.status not in (301, 302, 303, 307, 308) or not answer.header("Location"):
                return answer
            url = urljoin(url, answer.header("Location"))
            if urlsplit(url).scheme not in ("http", "https"):
                break
        raise SourceError("source_refused", "Its redirects lead nowhere.", "Give the address at which it is now.")

    def _once(self, url: str, headers: Mapping[str, str], *, is_api: bool) -> Answer:
        """The body of a failure is read only from an API, which may give its reason nowhere else."""
        is_local = addresses.is_loopback(urlsplit(url).hostname or "")
        response = http.request(
            "GET",
            url,
            headers={"Accept": "*/*", "Accept-Encoding": "gzip", **headers},
            proxy="" if is_local else http.proxy_for(url, self._env, also_http=True),
            deadline=self._deadline,
            max_bytes=MAX_BYTES,
            body_only_if_ok=not is_api,
        )
        encoding = response.header("Content-Encoding").lower()
        if response.status != 200:
            reason = b""
            with suppress(zlib.error, SourceError):
                reason = _unpacked(response.body, encoding)
            return Answer(response.status, response.header, reason, "")
        if len(response.body) > MAX_BYTES:
            raise too_large()
        if response.is_partial:
            raise EOFError
        body = _unpacked(response.body, encoding)
        next_page = _next_page(response.header("Link"))
        return Answer(200, response.header, body, next_page and urljoin(url, next_page))
