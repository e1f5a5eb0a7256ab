"""A space's keys: their printed form, where they are kept, and which one its remote is encrypted with.

No error here quotes a key, or anything that was given as one.
"""

import base64
import hashlib
import hmac
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from amem.base import files
from amem.base.environment import KEY_VARIABLE
from amem.base.home import Space
from amem.errors import InputError, RefusedError

PREFIX = "amem-key-"
_SECRET_BYTES = 32
_CHECKSUM_BYTES = 3


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    @classmethod
    def make(cls) -> "Key":
        return cls(os.urandom(_SECRET_BYTES))

    @property
    def printed(self) -> str:
        checksum = hashlib.sha256(self.secret).digest()[:_CHECKSUM_BYTES]
        return PREFIX + base64.b32encode(self.secret + checksum).decode().lower()

    @property
    def check(self) -> str:
        """A public name for the key. It needs only the standard library, so an idle sync loads no cipher."""
        return hmac.digest(self.secret, b"amem 1 key check", "sha256").hex()


def _parse(text: str) -> Iterator[Key | None]:
    """Each key in a text, whatever lies between them. None stands for one that is mistyped."""
    for printed in re.findall(PREFIX + "[a-z0-9]*", text.lower()):
        body = printed.removeprefix(PREFIX)
        key = Key(base64.b32decode(body.upper())[:_SECRET_BYTES]) if re.fullmatch("[a-z2-7]{56}", body) else None
        yield key if key and key.printed == printed else None


def _read(path: str) -> str:
    return files.read(path).replace(b"\0", b"").decode(errors="replace")  # the NULs of a file saved as UTF-16


def stored(space: Space) -> list[Key]:
    """The key in use comes first. Earlier ones are kept, since an earlier remote cannot be read without them."""
    return list(filter(None, _parse(_read(space.key))))


def pending(space: Space) -> list[Key]:
    """Keys that were made for a remote which is not known to have taken their marker."""
    return list(filter(None, _parse(_read(space.new_key))))


def write(path: str, keys: list[Key]) -> None:
    files.replace(path, "".join(f"{key.printed}\n" for key in dict.fromkeys(keys)).encode(), durable=True)


def expected_check(space: Space) -> str | None:
    """The check of the key that the space is encrypted with; None only if it has never been encrypted here."""
    if not space.is_encrypted:
        return None
    recorded = re.search("[0-9a-f]{64}", _read(space.key_check))
    return recorded[0] if recorded else next((key.check for key in stored(space)), "")


def record_check(space: Space, key: Key) -> None:
    files.replace(space.key_check, f"{key.check}\n".encode(), durable=True)


class Keyring:
    """The keys on offer for one space: those that the caller gave, or else the stored ones and AMEM_KEY's."""

    def __init__(self, space: Space, env: Mapping[str, str], given: str | None = None) -> None:
        self._space = space
        self.is_given = bool(given and given.strip())
        self._source = "The key that was given" if self.is_given else f"The key in {KEY_VARIABLE}"
        text = (given if self.is_given else env.get(KEY_VARIABLE)) or ""
        self._offered = list(_parse(text)) or [None] * bool(text.strip())
        held = [] if self.is_given else [*stored(space), *pending(space)]
        self.keys = [*held, *filter(None, self._offered)]

    def find(self, check: str) -> Key:
        for key in self.keys:
            if key.check == check:
                return key
        raise self.refusal()

    def refusal(self) -> InputError | RefusedError:
        """Why none of the keys fits."""
        source = f"`amem space key {self._space.name}` prints the key on a machine that has it."
        if None in self._offered:
            message = f"{self._source} is mistyped or incomplete. A key is {PREFIX} and 56 letters and digits."
            return InputError("invalid_key", message, f"Copy it again. {source}")
        lost = "If it is lost, use a new, empty remote with --encrypt."
        if self.is_given:
            return RefusedError("wrong_key", f"{self._source} is not this remote's key.", f"{source} {lost}")
        # AMEM_KEY may be there for another remote, so a key can still be asked for.
        having = f"no key in {KEY_VARIABLE} fits it" if self._offered else "this machine does not have its key"
        return RefusedError(
            "key_required",
            f"The remote needs a key, and {having}.",
            f"{source} Put it in {KEY_VARIABLE}, or run {init_command(self._space)} and give it at the prompt or on "
            f"stdin. {lost}",
        )


def init_command(space: Space) -> str:
    """The command that gives this space a remote."""
    if space.is_personal:
        return "`amem sync init URL`"
    return f"`amem space add {space.name} --remote URL`"
