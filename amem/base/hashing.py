"""Hashes for the hot paths. hashlib loads OpenSSL, which takes longer than hashing the few rows of a command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# OpenSSL hashes several times as fast, which repays loading it once this many bytes have been hashed.
_WORTH_OPENSSL_BYTES = 200_000


def _built_in(name: str, *modules: str) -> Any:
    """The hash from the built-in modules that hashlib itself falls back on, or from hashlib if Python lacks them."""
    for module in modules:
        try:
            return getattr(import_module(module), name)
        except ImportError:
            continue
    return getattr(import_module("hashlib"), name)


if TYPE_CHECKING:
    from hashlib import blake2b as blake2b
else:
    blake2b = _built_in("blake2b", "_blake2")

_sha256 = _built_in("sha256", "_sha2", "_sha256")
_bytes_left = _WORTH_OPENSSL_BYTES


def sha256_hex(data: bytes | memoryview) -> str:
    global _sha256, _bytes_left
    if _bytes_left > 0 and (_bytes_left := _bytes_left - len(data)) <= 0:
        _sha256 = _built_in("sha256")
    digest: str = _sha256(data).hexdigest()
    return digest
