"""Turning the ImportError of a missing optional dependency into an error that names the extra to install."""

from collections.abc import Iterator
from contextlib import contextmanager

from amem.errors import AmemError


@contextmanager
def requiring_extra(extra: str, what: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise AmemError(
            "missing_extra",
            f"{what} needs amem's extra `{extra}` ({error}).",
            f'Install amem again with it. In its clone: `uv tool install --force ".[{extra}]"`, '
            f'or `pip install ".[{extra}]"`.',
        ) from error
