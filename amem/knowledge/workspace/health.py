"""The health report: recent commits, and failed, stale and disputed notes, by area of the repository."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

from amem.base import files
from amem.base.git import command
from amem.base.git.repository import Repository
from amem.errors import SyncError
from amem.knowledge.notes.model import Note
from amem.knowledge.workspace.model import Area, HistoryRead

MAX_COMMITS = 5000
# The repository's settings must neither start a program nor change what is printed.
_LOG = (
    "-c", "log.showSignature=false", "-c", "log.showRoot=true", "-c", "core.fsmonitor=false", "log", "-z",
    "--no-merges", "--no-renames", "--no-color", "--name-only", "--ignore-missing", "--format=/%H",
)  # fmt: skip


class Churn(NamedTuple):
    # The paths of each commit.
    commits: list[list[str]]
    history: HistoryRead


def tracked(root: str, env: Mapping[str, str], *patterns: str) -> list[str]:
    listing = command.ask(root, env, "-c", "core.fsmonitor=false", "ls-files", "-z", "--", *patterns) or ""
    return [path for path in listing.split("\0") if path]


def read_churn(repository: Repository, env: Mapping[str, str], since: int) -> Churn:
    period = [f"--max-age={since}"] if since > 0 else []
    arguments = [*_LOG, f"--max-count={MAX_COMMITS + 1}", *period, "HEAD", "--"]
    try:
        result = command.run(arguments, {**env, "GIT_NO_LAZY_FETCH": "1"}, cwd=repository.root)
    except SyncError:
        return Churn([], "unreadable")
    if not (result.stdout or repository.commit() or repository.uses_reftable):
        return Churn([], "none")
    if result.returncode:
        if refused := command.ownership_error(result.stderr.decode(errors="replace")):
            raise refused
        return Churn([], "unreadable")
    commits: dict[str, list[str]] = {}
    paths: list[str] = []
    for entry in result.stdout.decode(errors="replace").split("\0"):
        if entry.startswith("/"):  # a commit's line, since no path starts so
            paths = commits[entry[1:]] = []
        elif entry:
            paths.append(entry if paths else entry.removeprefix("\n"))
    if len(commits) > MAX_COMMITS:
        return Churn([*commits.values()][:MAX_COMMITS], "limited")
    # Where a shallow clone's history ends, a commit seems to add every file.
    cut = set(files.read(os.path.join(repository.common_dir, "shallow")).decode(errors="replace").split())
    kept = [paths for commit, paths in commits.items() if commit not in cut]
    return Churn(kept, "complete" if len(kept) == len(commits) else "shallow")


ROOT = "."
# A folder with this share of all files is split into its subfolders.
_SPLIT_SHARE = 0.6
_RECURRING_FAILURES = 2


def divided_folders(paths: Collection[str]) -> set[str]:
    """Return the folders that are too big to be one area, such as a `src` that holds nearly everything."""
    under: Counter[str] = Counter()
    for path in paths:
        parts = path.split("/")
        under.update("/".join(parts[:length]) for length in range(1, len(parts)))
    # The root's own files are mostly settings, and would hide that a small project is all in one folder.
    in_folders = sum("/" in path for path in paths)
    return {folder for folder, number in under.items() if number >= _SPLIT_SHARE * in_folders}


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


def project_notes(found: Sequence[Note]) -> list[Note]:
    """Return each note once, as a plain `Note`, and leave out the shared ones."""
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
        area.recurring = len(placed.intersection(area.failures)) >= _RECURRING_FAILURES
    return sorted(found.values(), key=lambda a: (-len({*a.failures, *a.stale, *a.disputed}), -a.commits, a.path))
