"""Signing and verifying requests according to Standard Webhooks 1.0.0: https://www.standardwebhooks.com"""

import base64
import binascii
import hmac
import os
import re
from collections.abc import Mapping, Sequence

from amem.errors import RefusedError

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(os.urandom(32)).decode()


def key_of(secret: str) -> bytes:
    """The key that a secret decodes to, or empty bytes if it is not base64. The prefix is optional."""
    encoded = secret.removeprefix(_PREFIX).rstrip("=")
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except (binascii.Error, ValueError):
        return b""


def sign(key: bytes, id: str, timestamp: str, body: bytes) -> str:
    signed = f"{id}.{timestamp}.".encode() + body
    return "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()


TOLERANCE_SECONDS = 5 * 60
_FEWEST_KEY_BYTES = 12


def _refusal(message: str, hint: str) -> RefusedError:
    return RefusedError("bad_signature", message, hint)


def _keys(secrets: Sequence[str]) -> list[bytes]:
    """Both keys for each secret: the standard uses the decoded secret, and Composio uses the secret's own text."""
    return [key for secret in secrets for key in (key_of(secret), secret.encode()) if len(key) >= _FEWEST_KEY_BYTES]


def verified_id(secrets: Sequence[str], headers: Mapping[str, str], body: bytes, now: float) -> str:
    """The message's id, if it is recent and one of its signatures was made with one of the secrets."""
    id, timestamp, signatures = (headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    if not (id and id.isascii() and signatures and re.fullmatch("[0-9]{1,12}", timestamp)):
        raise _refusal(
            "A header of the signature is missing or malformed.",
            "Send webhook-id, webhook-timestamp in Unix seconds, and webhook-signature.",
        )
    if abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        raise _refusal("The timestamp is over 5 minutes from now.", "Sign each attempt anew, and check both clocks.")
    expected = [sign(key, id, timestamp, body).encode() for key in _keys(secrets)]
    given = signatures.encode(errors="replace").split()
    if not any(hmac.compare_digest(one, other) for one in expected for other in given):
        raise _refusal("No signature matches.", "Put the sender's secret in the setting inbound.secrets.")
    return id
