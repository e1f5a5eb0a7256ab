"""Short digests by which a source's items are known again."""

import hashlib
from collections.abc import Iterable

_KEPT_BEYOND_CURRENT = 5000


def mark(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def remembered(current: Iterable[str], earlier: Iterable[str]) -> list[str]:
    """Those that have left are kept for a while, since a stale cache may bring them back."""
    present = list(dict.fromkeys(current))
    return list(dict.fromkeys([*present, *earlier]))[: len(present) + _KEPT_BEYOND_CURRENT]
