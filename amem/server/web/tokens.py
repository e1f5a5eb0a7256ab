"""The two bearer tokens, and the one-time codes that can be exchanged for the user's token."""

import hmac
import re
import secrets
import time

from amem.base import files
from amem.base.actor import PERSON
from amem.base.home import Home
from amem.base.text import decode

PUSHER = "pusher"
FILES = {PERSON: "serve.token", PUSHER: "serve-push.token"}
# The characters that RFC 6750 allows in a bearer token, and at least 16 of them.
_USABLE = re.compile(rb"[A-Za-z0-9._~+/=-]{16,}")
_CODE_SECONDS = 120


class Tokens:
    """The tokens in the home. Their files are read for each request, so deleting one revokes its token at once."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._spent: set[str] = set()

    def _stored(self, role: str) -> bytes:
        token = decode(files.read(self._home.path(FILES[role])), FILES[role], "replace").strip().encode()
        return token if _USABLE.fullmatch(token) else b""

    def ensure(self) -> None:
        for role, name in FILES.items():
            if not self._stored(role):
                files.replace(self._home.path(name), secrets.token_urlsafe(32).encode() + b"\n", durable=True)

    def of(self, role: str) -> str:
        return self._stored(role).decode()

    def role_of(self, given: str) -> str | None:
        sent = given.encode(errors="replace")
        matches = [role for role in FILES if (stored := self._stored(role)) and hmac.compare_digest(sent, stored)]
        return matches[0] if matches else None

    def _proof(self, claim: str) -> str:
        return hmac.digest(self._stored(PERSON), claim.encode(errors="replace"), "sha256").hex()

    def new_code(self) -> str:
        """A one-time code to pass on a browser's command line, where other users of the machine could read a token."""
        claim = f"{int(time.time())}-{secrets.token_hex(8)}"
        return f"{claim}.{self._proof(claim)}"

    def redeem(self, code: str) -> str | None:
        claim, _, proof = code.partition(".")
        is_ours = self._stored(PERSON) and hmac.compare_digest(
            proof.encode(errors="replace"), self._proof(claim).encode()
        )
        if not is_ours or claim in self._spent or abs(time.time() - int(claim.partition("-")[0])) > _CODE_SECONDS:
            return None
        self._spent.add(claim)
        return self.of(PERSON)
