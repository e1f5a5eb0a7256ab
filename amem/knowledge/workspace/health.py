"""Churn and troubled notes, by area of the repository."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import fields

from amem.knowledge.notes.note import Note
from amem.knowledge.workspace.model import Area

ROOT = "."
# A folder with this share of all files is told apart by its own folders.
_NEARLY_ALL = 0.6
_RECURRING = 2


def divided_folders(paths: Collection[str]) -> set[str]:
    """The folders that are no area as a whole, such as a `src` that holds nearly everything."""
    under: Counter[str] = Counter()
    for path in paths:
        parts = path.split("/")
        under.update("/".join(parts[:length]) for length in range(1, len(parts)))
    # The root's own files are mostly settings, and would hide that a small project is all in one folder.
    in_folders = sum("/" in path for path in paths)
    return {folder for folder, number in under.items() if number >= _NEARLY_ALL * in_folders}


def _area_of(folders: Sequence[str], divided: set[str]) -> str:
    area = ROOT
    for length in range(1, len(folders) + 1):
        if (area := "/".join(folders[:length])) not in divided:
            break
    return area


def _folders(anchor: str, root: str) -> list[str]:
    if os.path.isabs(anchor):
        return []
    if os.path.isdir(os.path.join(root, anchor)):
        return anchor.split("/")
    return re.split(r"[*?]", anchor)[0].split("/")[:-1]


def of_project(found: Sequence[Note]) -> list[Note]:
    """Each once, as a plain note, and without the shared ones."""
    names = [field.name for field in fields(Note)]
    return [*{n.id: Note(**{name: getattr(n, name) for name in names}) for n in found if n.project}.values()]


def areas(root: str, tracked: Collection[str], commits: list[list[str]], notes: Sequence[Note]) -> list[Area]:
    changed = {path for paths in commits for path in paths}
    divided = divided_folders(tracked or changed)
    area_of = {path: _area_of(path.split("/")[:-1], divided) for path in changed}
    churn = Counter(name for paths in commits for name in {area_of[path] for path in paths})
    found = {name: Area(name, churn[name], number) for name, number in Counter(area_of.values()).items()}
    for note in notes:
        for name in {_area_of(_folders(path, root), divided) for path in note.paths} or {ROOT}:
            area = found.setdefault(name, Area(name))
            area.failures += [note.id] * (note.kind == "fail")
            area.stale += [note.id] * note.stale
            area.disputed += [note.id] * (note.status == "disputed")
    placed = {note.id for note in notes if note.paths}
    for area in found.values():
        area.recurring = len(placed.intersection(area.failures)) >= _RECURRING
    return sorted(found.values(), key=lambda a: (-len({*a.failures, *a.stale, *a.disputed}), -a.commits, a.path))
