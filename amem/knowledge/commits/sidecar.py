"""A checkout's prebuilt warnings, and asking for new ones. Hooks import this, so it runs no git and opens no database.

The file's first line says what it was built from. Each further line is a path, a tab, and its warning as JSON.
"""

from __future__ import annotations

import json
import os
import zlib

from amem.base import files
from amem.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from amem.base.git.repository import Repository
    from amem.base.home import Home

JOB = "commits"
_WARNINGS, _WANTED = ".warnings", ".wanted"


def _path(home: Home, repository: Repository, suffix: str) -> str:
    return os.path.join(home.commits, f"{zlib.crc32(os.fsencode(repository.root)):08x}{suffix}")


def stamp(home: Home, repository: Repository) -> bytes:
    """Changes when HEAD moves, a shallow clone deepens, or the settings change. Empty before the first commit."""
    head = repository.commit()
    if not head and repository.uses_reftable:
        folders = (repository.common_dir, repository.git_dir)
        head = " ".join(files.signature(os.path.join(folder, "reftable", "tables.list")) for folder in folders)
    if not head:
        return b""
    shallow = files.signature(os.path.join(repository.common_dir, "shallow"))
    return f"{VERSION} {head} {shallow} {files.signature(home.config)}".encode()


def _first_line(built_from: bytes, body: bytes) -> bytes:
    return b"%s %08x" % (built_from, zlib.crc32(body))


def read(home: Home, repository: Repository, built_from: bytes) -> bytes | None:
    """None if the warnings are missing, damaged or out of date."""
    try:
        first, newline, rest = files.read(_path(home, repository, _WARNINGS)).partition(b"\n")
    except OSError:
        return None
    return newline + rest if first == _first_line(built_from, newline + rest) else None


def write(home: Home, repository: Repository, built_from: bytes, warnings: Mapping[str, Sequence[object]]) -> None:
    body = "".join(f"\n{json.dumps(path)}\t{json.dumps(warning)}" for path, warning in warnings.items()).encode()
    files.replace(_path(home, repository, _WARNINGS), _first_line(built_from, body) + body)


def current(home: Home, repository: Repository | None, env: Mapping[str, str]) -> bytes:
    """The warnings for HEAD. If they are not built yet there are none, and a detached job builds them."""
    if not repository or not (built_from := stamp(home, repository)):
        return b""
    if (warnings := read(home, repository, built_from)) is None:
        request(home, repository, env)
    return warnings or b""


def about(warnings: bytes, paths: Sequence[str]) -> list[tuple[str, list[Any]]]:
    """Each of these paths that has a warning, with the fields of its `FileWarning`."""
    lines = ((path, warnings.partition(f"\n{json.dumps(path)}\t".encode())[2]) for path in paths)
    return [(path, json.loads(rest.partition(b"\n")[0])) for path, rest in lines if rest]


def request(home: Home, repository: Repository, env: Mapping[str, str]) -> None:
    from amem.base import jobs

    try:
        files.replace(_path(home, repository, _WANTED), os.fsencode(repository.root))
    except OSError:
        return  # a read-only home has no background work
    jobs.request(home, env, JOB)


def requested(home: Home) -> Iterator[str]:
    """The checkouts that wait for the job. If it is killed, the next hook asks again."""
    for name in files.names_in(home.commits):
        if name.endswith(_WANTED):
            root = os.fsdecode(files.read(entry := os.path.join(home.commits, name)))
            files.remove(entry)
            yield root
