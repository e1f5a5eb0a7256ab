"""Sealing the lines of a remote's files with AES-SIV (RFC 5297). docs/format.md specifies the result.

Sealing is deterministic, so a segment that grew is still an append for git, and equal segments are equal blobs.
"""

from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from amem.sync.keys import Key

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

_NUMBER_BYTES = 4


class Opened(NamedTuple):
    lines: list[bytes]  # in the order in which they were sealed
    failed: int  # how many lines failed authentication
    is_in_order: bool  # False if lines were moved, repeated, or taken out before the last


class Cipher:
    def __init__(self, key: Key) -> None:
        self.key = key

    @cached_property
    def _siv(self) -> "AESSIV":
        from cryptography.hazmat.primitives.ciphers.aead import AESSIV
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.kdf.hkdf import HKDF

        return AESSIV(HKDF(SHA256(), length=64, salt=None, info=b"amem 1 lines").derive(self.key.secret))

    def seal(self, writer: str, name: str, lines: Iterable[bytes]) -> bytes:
        """A file's contents. A line's number is sealed inside it, so that losing one line costs no other."""
        encrypt, place = self._siv.encrypt, [f"{writer}/{name}".encode()]
        return b"".join(
            b2a_base64(encrypt(number.to_bytes(_NUMBER_BYTES) + line, place)) for number, line in enumerate(lines)
        )

    def open(self, writer: str, name: str, sealed: Iterable[bytes]) -> Opened:
        from cryptography.exceptions import InvalidTag

        decrypt, place = self._siv.decrypt, [f"{writer}/{name}".encode()]
        # A dict, so that a line which is repeated many times costs no memory.
        found: dict[bytes, None] = {}
        failed, is_in_order = 0, True
        for position, line in enumerate(sealed):
            try:
                numbered = decrypt(a2b_base64(line.rstrip(b"\n"), strict_mode=True), place)
            except (InvalidTag, ValueError):
                failed += 1
                continue
            found[numbered] = None
            is_in_order = is_in_order and int.from_bytes(numbered[:_NUMBER_BYTES]) == position
        ordered = found if is_in_order else sorted(found)
        return Opened([numbered[_NUMBER_BYTES:] for numbered in ordered], failed, is_in_order)
