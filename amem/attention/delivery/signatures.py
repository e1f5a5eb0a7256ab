"""Standard Webhooks 1.0.0: https://www.standardwebhooks.com"""

import base64
import binascii
import hmac
import os

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(os.urandom(32)).decode()


def key_of(secret: str) -> bytes:
    """Empty if the secret is not base64, with or without its prefix."""
    encoded = secret.removeprefix(_PREFIX).rstrip("=")
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except (binascii.Error, ValueError):
        return b""


def sign(key: bytes, id: str, timestamp: str, body: bytes) -> str:
    signed = f"{id}.{timestamp}.".encode() + body
    return "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
