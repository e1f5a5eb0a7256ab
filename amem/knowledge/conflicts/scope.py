"""Whether two notes hold in the same place, which they must to conflict."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from amem.knowledge.notes.vocabulary import EVERY_FILE


def reach_of(rule: Mapping[str, Any]) -> tuple[frozenset[str], str | None]:
    """A rule's files, if it is for certain ones, and its profile."""
    paths = frozenset(rule.get("paths", ()))
    return paths if paths.isdisjoint(EVERY_FILE) else frozenset(), rule.get("profile")


def _covers(wide: str, path: str) -> bool:
    return wide in (".", path) or path.startswith(f"{wide}/") or fnmatchcase(path, wide.replace("**/", "*"))


def paths_meet(first: Sequence[str], second: Sequence[str]) -> bool:
    """What names no file may be about any."""
    return not (first and second) or any(_covers(a, b) or _covers(b, a) for a in first for b in second)


def notes_meet(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """A preference for certain files or for a profile overrides a general one there, which is no conflict."""
    if first["kind"] == second["kind"] == "preference":
        return reach_of(first) == reach_of(second)
    return first.get("profile") == second.get("profile") and paths_meet(first.get("paths", ()), second.get("paths", ()))
