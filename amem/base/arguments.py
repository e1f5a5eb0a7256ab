"""Normalising arguments that the Python API accepts in more than one form."""

import os
from collections.abc import Sequence


def several(value: str | Sequence[str] | None) -> list[str]:
    """One value or many, as a list. A lone string is one item, and a pathlib path is converted to a string."""
    return [os.fspath(item) for item in ([value] if isinstance(value, str | os.PathLike) else value or ())]
