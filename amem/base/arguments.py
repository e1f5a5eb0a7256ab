"""What callers of the Python API may give in more than one form."""

import os
from collections.abc import Sequence


def several(value: str | Sequence[str] | None) -> list[str]:
    """A lone string is one item, never its letters. A pathlib path is taken as its text."""
    return [os.fspath(item) for item in ([value] if isinstance(value, str | os.PathLike) else value or ())]
