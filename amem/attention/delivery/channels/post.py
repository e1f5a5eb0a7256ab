"""The one HTTP request that a channel makes."""

import json
import string
import time
from collections.abc import Mapping
from http.client import HTTPException
from urllib.error import URLError
from urllib.parse import quote, urlsplit

from amem.attention.delivery.model import ChannelError
from amem.base import http
from amem.version import VERSION


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _as_sent(url: str) -> str:
    """In ASCII, as a browser would send what it shows."""
    parts = urlsplit(url)
    return quote(parts._replace(netloc=parts.netloc.encode("idna").decode()).geturl(), safe=string.punctuation)


def post_json(
    url: str, body: bytes, headers: Mapping[str, str], env: Mapping[str, str], seconds: float
) -> http.Response:
    """Any answer is returned. Without one, ChannelError says why, and never quotes the URL, which may be a secret."""
    headers = {"Content-Type": "application/json", "User-Agent": f"amem/{VERSION}", **headers}
    try:
        return http.post(_as_sent(url), headers, body, http.proxy_in(env), time.monotonic() + seconds)
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            raise ChannelError(f"no answer in {seconds:g} s") from None
        raise ChannelError(getattr(cause, "strerror", None) or type(cause).__name__) from None
