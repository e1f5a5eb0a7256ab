"""The JSON POST that the webhook and Telegram channels share."""

import json
import time
from collections.abc import Mapping

from amem.attention.delivery.model import ChannelError
from amem.base import http


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def post_json(
    url: str, body: bytes, headers: Mapping[str, str], env: Mapping[str, str], seconds: float
) -> http.Response:
    """Returns the response, whatever its status.

    If there is no response, raises a ChannelError that says why. It never quotes the URL, which may be a secret.
    """
    try:
        return http.request(
            "POST",
            url,
            headers={"Content-Type": "application/json", **headers},
            body=body,
            proxy=http.proxy_for(url, env),
            deadline=time.monotonic() + seconds,
        )
    except http.RequestError as error:
        raise ChannelError(f"no answer in {seconds:g} s" if error.is_timeout else str(error)) from None
