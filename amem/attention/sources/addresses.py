"""Validating and hiding the addresses of sources. Any part of a URL except its host may be a secret."""

import os
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from amem.base.text import without_bom
from amem.errors import invalid

_SECRET_PARAMETER = re.compile(r"token|key|secret|auth|sig|pass", re.IGNORECASE)
_RANDOM_RUN = re.compile(r"(?<![a-zA-Z\d])(?=[a-zA-Z]*\d)[a-zA-Z\d]{16,}")
_LEAST_SECRET_LENGTH = 6


def is_url(address: str) -> bool:
    return "://" in address


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", host))


def url(given: str) -> str:
    address = re.sub(r"(?i)^webcals?://", "https://", without_bom(given.strip()).strip("<>\"'"))
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and address.isprintable():
            return address
    except ValueError:
        pass
    raise invalid("That is not a web address.", "Give one that starts with https://, http:// or webcal://.")


def url_or_path(given: str) -> str:
    if is_url(given):
        return url(given)
    if not os.path.isfile(path := os.path.abspath(os.path.expanduser(given))):
        raise invalid("That is neither a file nor a web address.", "Give an .ics file, or a URL with its https://.")
    return path


def api(given: str) -> str:
    parts = urlsplit(address := url(given))
    if parts.scheme != "https" and not is_loopback(parts.hostname or ""):
        raise invalid("A token is not sent over plain HTTP.", "Give the API's https:// address.")
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise invalid("That is not an API's base URL.", "For GitHub Enterprise Server it is https://HOST/api/v3.")
    return address.rstrip("/")


def place(address: str) -> str:
    """The part of an address that is safe to show: a URL's host and port, or a file's path."""
    return urlsplit(address).netloc.rpartition("@")[2] if is_url(address) else address


def without_secrets(text: str, address: str) -> str:
    """Blank the address and its secrets in `text`, since a private feed often repeats its key in its links."""
    parts = urlsplit(address)
    secrets = [value for name, value in parse_qsl(parts.query) if _SECRET_PARAMETER.search(name)]
    secrets += [unquote(parts.password or ""), *_RANDOM_RUN.findall(f"{parts.username} {parts.path} {parts.query}")]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _LEAST_SECRET_LENGTH:
            text = text.replace(secret, "…")
    return re.sub(rf"{re.escape(address)}(?![\w/?-])", "…", text)
